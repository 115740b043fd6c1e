#include "base/sort.h"

#include <assert.h>
#include <string.h>

#define FEW_ITEMS 48
#define DIGITS 4

static void insertion_sort(ew_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        ew_keyed item = items[i];
        size_t place = i;
        for (; place && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void radix_pass(ew_keyed *to, const ew_keyed *from, size_t count, uint32_t places[256],
                       int shift)
{
    for (uint32_t digit = 0, total = 0; digit < 256; digit++) {
        total += places[digit];
        places[digit] = total - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & 255]++] = from[i];
}

ew_status ew_sort_keyed(ew_keyed *items, size_t count, ew_arena *scratch)
{
    assert(count <= UINT32_MAX);
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count);
        return EW_OK;
    }
    ew_mark mark = ew_arena_mark(scratch);
    ew_keyed *from = items;
    ew_keyed *to;
    EW_NEW(to, scratch, count);
    uint32_t counts[DIGITS][256] = {0};
    for (size_t i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            counts[digit][items[i].key >> 8 * digit & 255]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        if (counts[digit][from->key >> 8 * digit & 255] == count)
            continue;
        radix_pass(to, from, count, counts[digit], 8 * digit);
        ew_keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
