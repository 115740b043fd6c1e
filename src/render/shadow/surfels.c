#include "render/shadow/surfels.h"

#include "base/f32xn.h"

#define WORD_BITS 32

static size_t count_words(const ew_surfel_grid *grid)
{
    return (size_t)grid->sides[0] * grid->sides[1] * grid->sides[2] / WORD_BITS + 1;
}

ew_status ew_surfel_grid_make(ew_surfel_grid *grid, ew_box box, float texel, ew_arena *arena)
{
    float scale = 1 / (EW_SURFEL_SPACING * texel);
    const float low[] = {box.min.x, box.min.y, box.min.z},
                high[] = {box.max.x, box.max.y, box.max.z};
    *grid = (ew_surfel_grid){0};
    for (int i = 0; i < 3; i++) {
        grid->sides[i] = (uint32_t)((high[i] - low[i]) * scale) + 2;
        grid->to_cells.row[i][i] = scale;
        grid->to_cells.row[i][3] = 0.5f * (grid->sides[i] - (high[i] + low[i]) * scale);
    }
    EW_NEW_ZEROED(grid->words, arena, count_words(grid));
    return EW_OK;
}

/* Returns whether the cell at that place was not marked before. */
static inline bool mark(const ew_surfel_grid *grid, ew_vec3 place)
{
    uint32_t x = (uint32_t)(int32_t)place.x, y = (uint32_t)(int32_t)place.y,
             z = (uint32_t)(int32_t)place.z;
    if (x >= grid->sides[0] || y >= grid->sides[1] || z >= grid->sides[2])
        return false;
    uint32_t cell = (z * grid->sides[1] + y) * grid->sides[0] + x, bit = 1u << cell % WORD_BITS;
    atomic_uint *word = &grid->words[cell / WORD_BITS];
    if (atomic_load_explicit(word, memory_order_relaxed) & bit)
        return false;
    atomic_fetch_or_explicit(word, bit, memory_order_relaxed);
    return true;
}

void ew_surfel_grid_mark(const ew_surfel_grid *grid, const ew_depth_map *map)
{
    ew_affine from_map = ew_affine_inverse(&map->to_map);
    ew_affine to_cells = ew_affine_multiply(&grid->to_cells, &from_map);
    for (int32_t y = 0; y < map->rows; y += 2)
        for (int32_t x = 0; x < map->columns; x += 2) {
            uint16_t height = map->heights[(size_t)y * map->columns + x];
            if (height)
                mark(grid, ew_transform(&to_cells,
                                        (ew_vec3){(float)x, (float)y, height * map->height_step}));
        }
}

static ew_status reserve(ew_surfels *surfels, size_t count, ew_arena *arena)
{
    *surfels = (ew_surfels){0};
    EW_NEW(surfels->x, arena, count + EW_MAX_WIDTH);
    EW_NEW(surfels->y, arena, count + EW_MAX_WIDTH);
    EW_NEW(surfels->z, arena, count + EW_MAX_WIDTH);
    return EW_OK;
}

static void put(const ew_surfels *surfels, size_t index, ew_vec3 point)
{
    surfels->x[index] = point.x;
    surfels->y[index] = point.y;
    surfels->z[index] = point.z;
}

static void pad(const ew_surfels *surfels)
{
    for (size_t i = surfels->count; i % EW_MAX_WIDTH; i++) {
        put(surfels, i, (ew_vec3){surfels->x[i - 1], surfels->y[i - 1], surfels->z[i - 1]});
        if (surfels->filters)
            surfels->filters[i] = surfels->filters[i - 1];
    }
}

ew_status ew_surfels_of_grid(ew_surfels *surfels, const ew_surfel_grid *grid, ew_arena *arena)
{
    size_t count = 0, word_count = count_words(grid);
    for (size_t i = 0; i < word_count; i++)
        count += (size_t)__builtin_popcount(grid->words[i]);
    EW_TRY(reserve(surfels, count, arena));
    ew_affine from_cells = ew_affine_inverse(&grid->to_cells);
    for (uint32_t i = 0; i < word_count; i++)
        for (unsigned bits = grid->words[i]; bits;) {
            uint32_t cell = i * WORD_BITS + ew_lanes_take(&bits), row = cell / grid->sides[0];
            uint32_t slab = row / grid->sides[1];
            ew_vec3 middle = {cell % grid->sides[0] + 0.5f, row % grid->sides[1] + 0.5f,
                              slab + 0.5f};
            put(surfels, surfels->count++, ew_transform(&from_cells, middle));
        }
    pad(surfels);
    return EW_OK;
}

ew_status ew_surfels_of_glass(ew_surfels *surfels, const ew_surfel_grid *grid,
                              const ew_glass_points *lists, size_t list_count, ew_arena *arena)
{
    EW_LIST(ew_glass_point) kept = {0};
    for (const ew_glass_points *list = lists; list < lists + list_count; list++)
        for (size_t i = 0; i < list->points.count; i++)
            if (mark(grid, ew_transform(&grid->to_cells, list->points.items[i].position)))
                EW_PUSH(kept, arena, list->points.items[i]);
    EW_TRY(reserve(surfels, kept.count, arena));
    EW_NEW(surfels->filters, arena, kept.count + EW_MAX_WIDTH);
    for (; surfels->count < kept.count; surfels->count++) {
        put(surfels, surfels->count, kept.items[surfels->count].position);
        surfels->filters[surfels->count] = kept.items[surfels->count].filter;
    }
    pad(surfels);
    return EW_OK;
}
