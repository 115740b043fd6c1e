#include "cli/buffer.h"

#include <stdlib.h>

#define MOST_SAMPLED_NAMES 10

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

void string_list_add(string_list *list, const char *text)
{
    if (!(list->count & (list->count + 1))) /* the capacity is always one less than a power of 2 */
        list->items = must(realloc(list->items, (2 * list->count + 1) * sizeof *list->items));
    list->items[list->count++] = text;
}

const void *map_get(const digest_map *map, ew_digest key)
{
    return ew_map_get(&map->entries, key);
}

const void *map_put(digest_map *map, ew_digest key, const void *value)
{
    const void *replaced = map_get(map, key);
    if (ew_map_set(&map->entries, &map->arena, key, value) != EW_OK)
        must(NULL);
    return replaced;
}

bool set_add(digest_map *set, const char *text)
{
    return !map_put(set, ew_digest_string(text), set);
}

bool set_has(const digest_map *set, const char *text)
{
    return map_get(set, ew_digest_string(text));
}

void map_free(digest_map *map)
{
    ew_arena_free(&map->arena);
    *map = (digest_map){0};
}

void name_sample_add(name_sample *names, const char *name)
{
    if (names->count++ > MOST_SAMPLED_NAMES)
        return;
    names->text.size -= names->text.size > 0; /* its NUL */
    buffer_add(&names->text, ", ", names->text.size ? 2 : 0);
    buffer_add_string(&names->text, names->count > MOST_SAMPLED_NAMES ? "..." : name);
}
