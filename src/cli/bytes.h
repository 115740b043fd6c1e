/* Growing buffers, digests and sets of digests. They end the program when memory runs out. */
#ifndef EW_CLI_BYTES_H
#define EW_CLI_BYTES_H

#include "edgewise.h"

#include <xxhash.h>

typedef struct {
    char *data;
    size_t size, capacity;
} buffer;

void buffer_add(buffer *to, const void *bytes, size_t size);

/* Adds the NUL too, which makes the buffer a list of strings. */
void buffer_add_string(buffer *to, const char *text);

#define FOR_EACH_STRING(text, list)                                                                \
    for (const char *text = (list).data; (list).size && text < (list).data + (list).size;          \
         text += strlen(text) + 1)

/* A stream that adds to the buffer. */
FILE *buffer_stream(buffer *to);

ew_digest digest_bytes(const void *bytes, size_t size);
ew_digest digest_string(const char *text);
ew_digest digest_so_far(const XXH3_state_t *hash);

/* The digest of one digest followed by some bytes. */
ew_digest digest_add(ew_digest before, const void *bytes, size_t size);
ew_digest digest_add_string(ew_digest before, const char *text);

/* False if the path is no regular file that can be read. */
bool digest_file(ew_digest *digest, const char *path);
bool file_has_digest(const char *path, ew_digest wanted);

static inline bool digest_equal(ew_digest a, ew_digest b)
{
    return a.low == b.low && a.high == b.high;
}

typedef struct {
    struct map_slot *slots;
    size_t count, capacity;
} digest_map;

/* NULL for a key that is absent, so no value is NULL. */
const void *map_get(const digest_map *map, ew_digest key);

/* Returns the value that it replaces. */
const void *map_put(digest_map *map, ew_digest key, const void *value);
void map_free(digest_map *map);

#define MOST_ON_A_ROLL 10

/* Names for a message: the first few, as "a, b, ...", and how many there are in all. */
typedef struct {
    buffer text;
    size_t count;
} roll;

void roll_add(roll *names, const char *name);

#endif
