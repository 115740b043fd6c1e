/* A list of chunks that grow geometrically. Under ASan, unused bytes are poisoned. */
#include "base/arena.h"

#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ALIGNMENT 16
#define SMALLEST_CHUNK ((size_t)32 << 10)
#define LARGEST_SHARED_CHUNK ((size_t)16 << 20)
#define HUGE_PAGE ((size_t)2 << 20)

/* An arena has huge pages up to this size. A virtual machine may hand its free ones back to its
 * host, and once the few that it still has are taken, they cost more than small pages do. */
#define MOST_IN_HUGE_PAGES ((size_t)48 << 20)

struct ew_chunk {
    ew_chunk *next;
    size_t size;
    alignas(ALIGNMENT) char bytes[];
};

static void free_chunks(ew_chunk *chunk)
{
    while (chunk) {
        ew_chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

static ew_chunk *take_spare(ew_arena *arena, size_t size)
{
    for (ew_chunk **link = &arena->spare; *link; link = &(*link)->next) {
        ew_chunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->next;
            return chunk;
        }
    }
    /* All are too small for this request; keeping them would let memory creep up. */
    free_chunks(arena->spare);
    arena->spare = NULL;
    return NULL;
}

void ew_prefer_huge_pages(void *memory, size_t size)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise((char *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

/* It has at least that size. */
static ew_chunk *new_chunk(const ew_arena *arena, size_t size)
{
    size_t total = sizeof(ew_chunk) + size;
    ew_chunk *chunk;
    bool is_huge =
        arena->prefers_huge_pages && size >= HUGE_PAGE && arena->held + size <= MOST_IN_HUGE_PAGES;
    if (!is_huge) {
        chunk = malloc(sizeof *chunk + size);
    } else {
        total = (total + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
        chunk = aligned_alloc(HUGE_PAGE, total);
    }
    if (!chunk)
        return NULL;
    if (is_huge)
        ew_prefer_huge_pages(chunk, total);
    chunk->size = total - sizeof *chunk;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    return chunk;
}

static bool add_chunk(ew_arena *arena, size_t size)
{
    ew_chunk *chunk = take_spare(arena, size);
    if (!chunk) {
        size_t usual = arena->held < LARGEST_SHARED_CHUNK ? arena->held : LARGEST_SHARED_CHUNK;
        usual += SMALLEST_CHUNK;
        chunk = new_chunk(arena, size > usual ? size : usual);
        if (!chunk)
            return false;
    }
    chunk->next = arena->chunk;
    arena->chunk = chunk;
    arena->used = 0;
    arena->held += chunk->size;
    return true;
}

void *ew_arena_alloc(ew_arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
        return NULL;
    size_t padded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if ((!arena->chunk || arena->chunk->size - arena->used < padded) && !add_chunk(arena, padded))
        return NULL;
    char *items = arena->chunk->bytes + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(items, size);
    return items;
}

void *ew_arena_zeroed(ew_arena *arena, size_t count, size_t item_size)
{
    void *items = ew_arena_alloc(arena, count, item_size);
    return items ? memset(items, 0, count * item_size) : NULL;
}

void *ew_arena_copy(ew_arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = ew_arena_alloc(arena, count, item_size);
    return copy && count ? memcpy(copy, items, count * item_size) : copy;
}

char *ew_arena_string(ew_arena *arena, const char *text, size_t length)
{
    char *copy = ew_arena_alloc(arena, length + 1, 1);
    if (!copy)
        return NULL;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *ew_arena_printf(ew_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    char *copy = ew_arena_string(arena, text, (size_t)length);
    free(text);
    return copy;
}

ew_mark ew_arena_mark(const ew_arena *arena)
{
    return (ew_mark){arena->chunk, arena->used};
}

void ew_arena_rewind(ew_arena *arena, ew_mark mark)
{
    while (arena->chunk && arena->chunk != mark.chunk) {
        ew_chunk *chunk = arena->chunk;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
        arena->chunk = chunk->next;
        arena->held -= chunk->size;
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    assert(arena->chunk == mark.chunk); /* else the mark is another arena's, or has been rewound */
    arena->used = mark.used;
}

void ew_arena_reset(ew_arena *arena)
{
    ew_arena_rewind(arena, (ew_mark){0});
}

void ew_arena_free(ew_arena *arena)
{
    ew_arena emptied = *arena; /* the arena may live in one of its own chunks */
    *arena = (ew_arena){0};
    free_chunks(emptied.chunk);
    free_chunks(emptied.spare);
}

void ew_arena_trim(ew_arena *arena, size_t most)
{
    ew_arena_reset(arena);
    size_t size = 0;
    for (const ew_chunk *chunk = arena->spare; chunk; chunk = chunk->next)
        size += chunk->size;
    if (size > most)
        ew_arena_free(arena);
}

void *ew_list_grow(ew_arena *arena, void *items, size_t count, size_t *capacity, size_t wanted,
                   size_t item_size)
{
    size_t room = 2 * *capacity > wanted ? 2 * *capacity : wanted;
    room = room < 8 ? 8 : room;
    void *grown = ew_arena_alloc(arena, room, item_size);
    if (!grown)
        return NULL;
    *capacity = room;
    return items ? memcpy(grown, items, count * item_size) : grown;
}
