/* Vertex welding with a spatial hash: a uniform grid in an open-addressing table. */
#include "mesh/weld.h"

#include "base/digest.h"
#include "base/vec.h"

#include <string.h>

#define DISTANCE_PER_DIAGONAL 5e-4f

/* With cells this much wider than the distance, most points need only their own cell searched. */
#define CELL_PER_DISTANCE 15

/* While the table fits in a CPU's cache, an emptier one is faster: most probes take one step. */
#define SPARSE_COUNT 16384

/* The table of a large mesh is not in the CPU's cache, so slots are fetched this far ahead. */
#define LOOK_AHEAD 16

#define NEAR_BORDER 0x80000000u /* above every slot */

typedef struct {
    ew_vec3 *positions;
    float distance, diagonal;
    uint32_t *slots; /* open addressing by cell; EW_NONE is free */
    size_t mask;
    double cells_per_unit;
} point_grid;

static size_t slot_of(const point_grid *grid, uint64_t x, uint64_t y, uint64_t z)
{
    uint64_t mixed = ew_hash3(x, y, z);
    return (size_t)((mixed ^ mixed >> 29) * 0xD6E8FEB86659FD93u >> 32) & grid->mask;
}

/* The slot of a welded point near this one, or else the free slot that ends the search. */
static inline uint32_t *probe(const point_grid *grid, size_t slot, ew_vec3 point)
{
    for (;; slot = (slot + 1) & grid->mask) {
        uint32_t *entry = &grid->slots[slot];
        if (*entry == EW_NONE)
            return entry;
        ew_vec3 gap = ew_sub(grid->positions[*entry], point);
        if (ew_max(ew_max(fabsf(gap.x), fabsf(gap.y)), fabsf(gap.z)) <= grid->distance)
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

/* Cells are centred on multiples of a power of two, where round coordinates lie. The offset makes
 * truncation round down. */
#define CELL_OFFSET 0x1p40
static inline uint64_t cell_of(const point_grid *grid, double coordinate)
{
    return (uint64_t)(int64_t)(coordinate * grid->cells_per_unit + (CELL_OFFSET + 0.5));
}

/* A point's slot, with NEAR_BORDER if its neighbours may lie in another cell. */
static inline uint32_t home_slot(const point_grid *grid, ew_vec3 p)
{
    if (!(grid->distance > 0))
        return (uint32_t)slot_of(grid, bits_of(p.x), bits_of(p.y), bits_of(p.z));
    double reach = grid->distance;
    uint64_t differ = (cell_of(grid, p.x - reach) ^ cell_of(grid, p.x + reach)) |
                      (cell_of(grid, p.y - reach) ^ cell_of(grid, p.y + reach)) |
                      (cell_of(grid, p.z - reach) ^ cell_of(grid, p.z + reach));
    return (uint32_t)slot_of(grid, cell_of(grid, p.x), cell_of(grid, p.y), cell_of(grid, p.z)) |
           (differ ? NEAR_BORDER : 0);
}

static uint32_t probe_neighbours(point_grid grid, ew_vec3 p)
{
    double reach = grid.distance;
    for (uint64_t x = cell_of(&grid, p.x - reach); x <= cell_of(&grid, p.x + reach); x++)
        for (uint64_t y = cell_of(&grid, p.y - reach); y <= cell_of(&grid, p.y + reach); y++)
            for (uint64_t z = cell_of(&grid, p.z - reach); z <= cell_of(&grid, p.z + reach); z++) {
                uint32_t found = *probe(&grid, slot_of(&grid, x, y, z), p);
                if (found != EW_NONE)
                    return found;
            }
    return EW_NONE;
}

/* Slots are computed first, so that a mispredicted branch does not wait for arithmetic. */
static uint32_t weld_all(uint32_t *welded, point_grid grid, const ew_vec3 *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        welded[i] = home_slot(&grid, points[i]);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(
            &grid.slots[welded[i + LOOK_AHEAD < count ? i + LOOK_AHEAD : i] & grid.mask]);
        uint32_t *entry = probe(&grid, welded[i] & grid.mask, points[i]);
        uint32_t found = *entry;
        if (found == EW_NONE && welded[i] & NEAR_BORDER)
            found = probe_neighbours(grid, points[i]);
        if (found == EW_NONE) {
            found = *entry = kept++;
            grid.positions[found] = ew_add(points[i], (ew_vec3){0});
        }
        welded[i] = found;
    }
    return kept;
}

static void size_cells(point_grid *grid, const ew_vec3 *points, size_t count, float distance)
{
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < count; i++)
        box = ew_box_add(box, points[i]);
    grid->diagonal = ew_box_diagonal(box);
    distance = ew_min(distance, grid->diagonal * DISTANCE_PER_DIAGONAL);
    if (!count || !(distance > 0))
        return;
    int exponent;
    frexpf(distance * CELL_PER_DISTANCE, &exponent);
    grid->cells_per_unit = ldexp(1, -exponent);
    /* So far out, floats are further apart than the distance. */
    float farthest = ew_box_magnitude(box);
    if (farthest * grid->cells_per_unit < CELL_OFFSET / 2)
        grid->distance = distance;
}

ew_status ew_weld_points(ew_weld *weld, const ew_vec3 *points, size_t count, float distance,
                         ew_arena *arena)
{
    *weld = (ew_weld){0};
    EW_NEW(weld->positions, arena, count + 1);
    EW_NEW(weld->welded, arena, count);
    ew_mark mark = ew_arena_mark(arena);
    point_grid grid = {weld->positions, .mask = 15};
    while (grid.mask < (count < SPARSE_COUNT ? 8 : 4) * count && grid.mask < NEAR_BORDER - 1)
        grid.mask = 2 * grid.mask + 1;
    EW_NEW_NONE(grid.slots, arena, grid.mask + 1);
    if (distance > 0)
        size_cells(&grid, points, count, distance);

    weld->distance = grid.distance;
    weld->diagonal = grid.diagonal;
    weld->count = weld_all(weld->welded, grid, points, count);
    ew_arena_rewind(arena, mark);
    return EW_OK;
}
