/* An arena (bump) allocator, whose memory is freed all at once. A zeroed arena is ready for use. */
#ifndef EW_BASE_ARENA_H
#define EW_BASE_ARENA_H

#include "base/status.h"

#include <string.h>

typedef struct ew_chunk ew_chunk;

typedef struct {
    ew_chunk *chunk; /* the one being filled, which links to the older ones */
    ew_chunk *spare; /* rewound chunks: reusing them saves the page faults */
    size_t used;     /* of chunk */
    size_t held;     /* by all chunks but the spare ones */
    /* For large arrays that are made once. It saves page faults, but takes more memory. */
    bool prefers_huge_pages;
} ew_arena;

typedef struct {
    ew_chunk *chunk;
    size_t used;
} ew_mark;

/* Aligned to 16 and not cleared; NULL only when memory runs out, even for a count of 0. */
void *ew_arena_alloc(ew_arena *arena, size_t count, size_t item_size);
void *ew_arena_zeroed(ew_arena *arena, size_t count, size_t item_size);
void *ew_arena_copy(ew_arena *arena, const void *items, size_t count, size_t item_size);
char *ew_arena_string(ew_arena *arena, const char *text, size_t length);
char *ew_arena_printf(ew_arena *arena, const char *format, ...) EW_PRINTF(2);

ew_mark ew_arena_mark(const ew_arena *arena);
void ew_arena_rewind(ew_arena *arena, ew_mark mark);
void ew_arena_reset(ew_arena *arena);
void ew_arena_free(ew_arena *arena);

/* Resets the arena, and frees it if it has come to hold more than so many bytes. */
void ew_arena_trim(ew_arena *arena, size_t most);

/* Asks the kernel to back what it can of a block with huge pages. For a block that is mostly used,
 * that saves more time in page faults than is spent on clearing. */
void ew_prefer_huge_pages(void *memory, size_t size);

/* The first address from there on with that alignment. Allocate so many bytes more to allow it. */
static inline void *ew_align_up(void *memory, size_t alignment)
{
    return (char *)memory + -(uintptr_t)memory % alignment;
}

#define EW_ITEM_SIZE(pointer) sizeof(__typeof__(*(pointer)))

/* These return EW_NO_MEMORY from the calling function. */
#define EW_ALLOCATED(pointer, allocation)                                                          \
    do {                                                                                           \
        (pointer) = (allocation);                                                                  \
        if (!(pointer))                                                                            \
            return EW_NO_MEMORY;                                                                   \
    } while (0)
#define EW_NEW(pointer, arena, count)                                                              \
    EW_ALLOCATED(pointer, ew_arena_alloc(arena, count, EW_ITEM_SIZE(pointer)))
#define EW_NEW_ZEROED(pointer, arena, count)                                                       \
    EW_ALLOCATED(pointer, ew_arena_zeroed(arena, count, EW_ITEM_SIZE(pointer)))
/* For indices, or structs of them: each starts as EW_NONE. */
#define EW_NEW_NONE(pointer, arena, count)                                                         \
    do {                                                                                           \
        size_t count_ = (count);                                                                   \
        EW_NEW(pointer, arena, count_);                                                            \
        memset(pointer, 0xFF, count_ *EW_ITEM_SIZE(pointer));                                      \
    } while (0)
#define EW_NEW_COPY(pointer, arena, items, count)                                                  \
    EW_ALLOCATED(pointer, ew_arena_copy(arena, items, count, EW_ITEM_SIZE(pointer)))

/* A growing array in an arena; a zeroed one is empty. Growing may move its items, and must not
 * happen between a later mark and its rewind. */
#define EW_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* The items with room for `wanted` in all, or NULL. */
void *ew_list_grow(ew_arena *arena, void *items, size_t count, size_t *capacity, size_t wanted,
                   size_t item_size);

#define EW_RESERVE(list, arena, extra)                                                             \
    do {                                                                                           \
        if (!(list).items || (list).capacity - (list).count < (size_t)(extra)) {                   \
            size_t capacity_ = (list).capacity;                                                    \
            void *grown_ = ew_list_grow(arena, (list).items, (list).count, &capacity_,             \
                                        (list).count + (extra), EW_ITEM_SIZE((list).items));       \
            if (!grown_)                                                                           \
                return EW_NO_MEMORY;                                                               \
            (list).items = grown_;                                                                 \
            (list).capacity = capacity_;                                                           \
        }                                                                                          \
    } while (0)

#define EW_PUSH(list, arena, ...)                                                                  \
    do {                                                                                           \
        EW_RESERVE(list, arena, 1);                                                                \
        (list).items[(list).count] = (__VA_ARGS__);                                                \
        (list).count++;                                                                            \
    } while (0)

#define EW_APPEND(list, arena, more, more_count)                                                   \
    do {                                                                                           \
        size_t added_ = (more_count);                                                              \
        EW_RESERVE(list, arena, added_);                                                           \
        if (added_)                                                                                \
            memcpy((list).items + (list).count, more, added_ * EW_ITEM_SIZE((list).items));        \
        (list).count += added_;                                                                    \
    } while (0)

#endif
