#include "cli/bytes.h"

#include "cli/messages.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void buffer_add(buffer *to, const void *bytes, size_t size)
{
    if (!size)
        return;
    if (size > to->capacity - to->size) {
        to->capacity = to->size + size + to->capacity / 2 + 256;
        to->data = must(realloc(to->data, to->capacity));
    }
    memcpy(to->data + to->size, bytes, size);
    to->size += size;
}

void buffer_add_string(buffer *to, const char *text)
{
    buffer_add(to, text, strlen(text) + 1);
}

static ssize_t write_to_buffer(void *to, const char *bytes, size_t size)
{
    buffer_add(to, bytes, size);
    return (ssize_t)size;
}

FILE *buffer_stream(buffer *to)
{
    return must(fopencookie(to, "w", (cookie_io_functions_t){.write = write_to_buffer}));
}

static ew_digest from_hash(XXH128_hash_t hash)
{
    return (ew_digest){hash.low64, hash.high64};
}

ew_digest digest_bytes(const void *bytes, size_t size)
{
    return from_hash(XXH3_128bits(bytes, size));
}

ew_digest digest_add(ew_digest before, const void *bytes, size_t size)
{
    ew_digest both[2] = {before, digest_bytes(bytes, size)};
    return digest_bytes(both, sizeof both);
}

ew_digest digest_add_string(ew_digest before, const char *text)
{
    return digest_add(before, text, strlen(text));
}

ew_digest digest_string(const char *text)
{
    return digest_bytes(text, strlen(text));
}

ew_digest digest_so_far(const XXH3_state_t *hash)
{
    return from_hash(XXH3_128bits_digest(hash));
}

static bool digest_descriptor(ew_digest *digest, int descriptor)
{
    struct stat facts;
    if (fstat(descriptor, &facts) || !S_ISREG(facts.st_mode))
        return false;
    XXH3_state_t *hash = must(XXH3_createState());
    XXH3_128bits_reset(hash);
    char block[128 << 10];
    off_t left = facts.st_size;
    for (ssize_t count; left > 0 && (count = read(descriptor, block, sizeof block)) > 0;) {
        XXH3_128bits_update(hash, block, (size_t)count);
        left -= count;
    }
    *digest = digest_so_far(hash);
    XXH3_freeState(hash);
    return !left;
}

bool digest_file(ew_digest *digest, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool whole = digest_descriptor(digest, descriptor);
    close(descriptor);
    return whole;
}

bool file_has_digest(const char *path, ew_digest wanted)
{
    ew_digest found;
    return digest_file(&found, path) && digest_equal(found, wanted);
}

struct map_slot {
    ew_digest key;
    const void *value;
};

static struct map_slot *find_slot(const digest_map *map, ew_digest key)
{
    for (size_t at = key.low;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value || digest_equal(slot->key, key))
            return slot;
    }
}

const void *map_get(const digest_map *map, ew_digest key)
{
    return map->count ? find_slot(map, key)->value : NULL;
}

static void grow_map(digest_map *map)
{
    digest_map old = *map;
    map->capacity = old.capacity ? old.capacity * 4 : 64;
    map->slots = must(calloc(map->capacity, sizeof *map->slots));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *find_slot(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

const void *map_put(digest_map *map, ew_digest key, const void *value)
{
    if (map->count >= map->capacity / 4 * 3)
        grow_map(map);
    struct map_slot *slot = find_slot(map, key);
    const void *replaced = slot->value;
    map->count += !replaced;
    *slot = (struct map_slot){key, value};
    return replaced;
}

void map_free(digest_map *map)
{
    free(map->slots);
    *map = (digest_map){0};
}

void roll_add(roll *names, const char *name)
{
    if (names->count++ > MOST_ON_A_ROLL)
        return;
    names->text.size -= names->text.size > 0; /* its NUL */
    buffer_add(&names->text, ", ", names->text.size ? 2 : 0);
    buffer_add_string(&names->text, names->count > MOST_ON_A_ROLL ? "..." : name);
}
