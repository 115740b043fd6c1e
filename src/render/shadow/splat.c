/* Point splatting: each surfel raises the one texel that it falls in. */
#include "base/f32xn.h"
#include "render/shadow/surfels.h"

void EW_WIDE(ew_splat_surfels)(const ew_depth_map *map, const ew_surfels *surfels)
{
    uint16_t *heights = map->heights;
    uint32_t *glass = map->glass;
    if (surfels->filters)
        memset(glass, 0, ew_depth_map_size(map) * sizeof *glass);
    else
        memset(heights, 0, ew_depth_map_size(map) * sizeof *heights);
    float steps = 1 / map->height_step;
    for (size_t i = 0; i < surfels->count; i += EW_WIDTH) {
        ew_vec3xn point = {*(const ew_f32xn *)&surfels->x[i], *(const ew_f32xn *)&surfels->y[i],
                           *(const ew_f32xn *)&surfels->z[i]};
        point = ew_vec3xn_transform(point, &map->to_map);
        uint32_t texels[EW_WIDTH], levels[EW_WIDTH];
        *(ew_i32xn *)texels =
            EW_INTS(ew_f32xn_clamp(point.y + 0.5f, 1, map->rows - 2)) * map->columns +
            EW_INTS(ew_f32xn_clamp(point.x + 0.5f, 1, map->columns - 2));
        *(ew_i32xn *)levels =
            EW_INTS(ew_f32xn_clamp(point.z * steps, 0, UINT16_MAX)) & ~EW_UNDER_GLASS;
        __asm__("" : "+m"(texels), "+m"(levels)); /* or GCC extracts each lane from a register */
        if (surfels->filters) {
            for (size_t lane = 0; lane < EW_WIDTH; lane++) {
                if (levels[lane] <= heights[texels[lane]])
                    continue;
                heights[texels[lane]] |= EW_UNDER_GLASS;
                uint32_t word = levels[lane] << 16 | surfels->filters[i + lane];
                glass[texels[lane]] = word > glass[texels[lane]] ? word : glass[texels[lane]];
            }
            continue;
        }
        EW_UNROLLED
        for (size_t lane = 0; lane < EW_WIDTH; lane++) {
            uint32_t held = heights[texels[lane]];
            heights[texels[lane]] = (uint16_t)(levels[lane] > held ? levels[lane] : held);
        }
    }
}
