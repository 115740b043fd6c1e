/* Buffers, lists and maps that end the program when memory runs out. */
#ifndef EW_CLI_BUFFER_H
#define EW_CLI_BUFFER_H

#include "base/map.h"
#include "cli/messages.h"

#include <string.h>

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

typedef struct {
    const char **items;
    size_t count;
} string_list;

void string_list_add(string_list *list, const char *text);

#define FORMAT_IN(arena, ...) ((char *)must(ew_arena_printf(arena, __VA_ARGS__)))

static inline ew_digest digest_add_string(ew_digest before, const char *text)
{
    return ew_digest_chain(before, text, strlen(text));
}

typedef struct {
    ew_map entries;
    ew_arena arena;
} digest_map;

/* NULL for a key that is absent, so no value is NULL. */
const void *map_get(const digest_map *map, ew_digest key);

/* Returns the value that it replaces. */
const void *map_put(digest_map *map, ew_digest key, const void *value);

/* These use the map as a set of strings, which it does not keep. Adding says if the text is new. */
bool set_add(digest_map *set, const char *text);
bool set_has(const digest_map *set, const char *text);

void map_free(digest_map *map);

/* Names for a message: the first few, as "a, b, ...", and how many there are in all. */
typedef struct {
    buffer text;
    size_t count;
} name_sample;

void name_sample_add(name_sample *names, const char *name);

#endif
