#include "mesh/weld.h"

#include "base/vec.h"

#include <string.h>

#define DISTANCE_PER_DIAGONAL 5e-4f

/* With cells this much wider than the distance, most points are near no wall of theirs. */
#define CELL_PER_DISTANCE 15

/* While the table fits in a CPU's cache, an emptier one is faster: searches end where expected. */
#define SPARSE_COUNT 16384

/* The table of a large mesh is not in the CPU's cache, so slots are fetched this far ahead. */
#define LOOK_AHEAD 16

typedef struct {
    ew_weld *weld;
    uint32_t *slots; /* open addressing by cell; EW_NONE is free */
    size_t mask;
    double cells_per_unit;
} point_grid;

static size_t slot_of(const point_grid *grid, uint64_t x, uint64_t y, uint64_t z)
{
    uint64_t mixed = x * 0x9E3779B97F4A7C15u + y * 0xC2B2AE3D27D4EB4Fu + z * 0x165667B19E3779F9u;
    return (size_t)((mixed ^ mixed >> 29) * 0xD6E8FEB86659FD93u >> 32) & grid->mask;
}

/* The slot of a welded point near this one, or else the free slot that ends the search. */
static inline uint32_t *search(const point_grid *grid, size_t slot, ew_vec3 point)
{
    for (;; slot = (slot + 1) & grid->mask) {
        uint32_t *entry = &grid->slots[slot];
        if (*entry == EW_NONE)
            return entry;
        ew_vec3 gap = ew_sub(grid->weld->positions[*entry], point);
        if (ew_max(ew_max(fabsf(gap.x), fabsf(gap.y)), fabsf(gap.z)) <= grid->weld->distance)
            return entry;
    }
}

static uint64_t bits_of(float value)
{
    uint32_t bits;
    value += 0.0f; /* makes -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t *find_equal(const point_grid *grid, ew_vec3 point)
{
    return search(grid, slot_of(grid, bits_of(point.x), bits_of(point.y), bits_of(point.z)), point);
}

/* Cells are centred on multiples of a power of two, where round coordinates lie. The offset makes
 * truncation round down. */
#define CELL_OFFSET 0x1p40
static inline uint64_t cell_of(const point_grid *grid, double coordinate)
{
    return (uint64_t)(int64_t)(coordinate * grid->cells_per_unit + (CELL_OFFSET + 0.5));
}

static inline size_t home_slot(const point_grid *grid, ew_vec3 p)
{
    return slot_of(grid, cell_of(grid, p.x), cell_of(grid, p.y), cell_of(grid, p.z));
}

static uint32_t *find_near(const point_grid *grid, ew_vec3 p)
{
    uint32_t *home = search(grid, home_slot(grid, p), p);
    if (*home != EW_NONE)
        return home;
    double reach = grid->weld->distance;
    uint64_t low[3] = {cell_of(grid, p.x - reach), cell_of(grid, p.y - reach),
                       cell_of(grid, p.z - reach)};
    uint64_t high[3] = {cell_of(grid, p.x + reach), cell_of(grid, p.y + reach),
                        cell_of(grid, p.z + reach)};
    if (!((low[0] ^ high[0]) | (low[1] ^ high[1]) | (low[2] ^ high[2])))
        return home;
    for (uint64_t x = low[0]; x <= high[0]; x++)
        for (uint64_t y = low[1]; y <= high[1]; y++)
            for (uint64_t z = low[2]; z <= high[2]; z++) {
                uint32_t *entry = search(grid, slot_of(grid, x, y, z), p);
                if (*entry != EW_NONE)
                    return entry;
            }
    return home;
}

static void size_cells(point_grid *grid, const ew_vec3 *points, size_t count, float distance)
{
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < count; i++)
        box = ew_box_add(box, points[i]);
    distance = ew_min(distance, ew_length(ew_sub(box.max, box.min)) * DISTANCE_PER_DIAGONAL);
    if (!count || !(distance > 0))
        return;
    int exponent;
    frexpf(distance * CELL_PER_DISTANCE, &exponent);
    grid->cells_per_unit = ldexp(1, -exponent);
    /* So far out, floats are further apart than the distance. */
    float farthest = ew_max(ew_length(box.min), ew_length(box.max));
    if (farthest * grid->cells_per_unit < CELL_OFFSET / 2)
        grid->weld->distance = distance;
}

ew_status ew_weld_points(ew_weld *weld, const ew_vec3 *points, size_t count, float distance,
                         ew_arena *arena)
{
    *weld = (ew_weld){0};
    EW_NEW(weld->positions, arena, count + 1);
    EW_NEW(weld->welded, arena, count);
    ew_mark mark = ew_arena_mark(arena);
    point_grid grid = {.weld = weld, .mask = 15};
    while (grid.mask < (count < SPARSE_COUNT ? 8 : 4) * count)
        grid.mask = 2 * grid.mask + 1;
    EW_NEW(grid.slots, arena, grid.mask + 1);
    memset(grid.slots, 0xFF, (grid.mask + 1) * sizeof *grid.slots);
    if (distance > 0)
        size_cells(&grid, points, count, distance);

    for (size_t i = 0; i < count; i++) {
        if (count >= SPARSE_COUNT && i + LOOK_AHEAD < count && weld->distance > 0)
            __builtin_prefetch(&grid.slots[home_slot(&grid, points[i + LOOK_AHEAD])]);
        ew_vec3 point = ew_add(points[i], (ew_vec3){0});
        uint32_t *entry = weld->distance > 0 ? find_near(&grid, point) : find_equal(&grid, point);
        if (*entry == EW_NONE) {
            *entry = weld->count++;
            weld->positions[*entry] = point;
        }
        weld->welded[i] = *entry;
    }
    ew_arena_rewind(arena, mark);
    return EW_OK;
}
