/* A shadow map (Williams, 1978): the heights of what a distant light meets first. Its texels lie on
 * a grid that is fixed in the model's space, whatever part of that it covers. */
#ifndef EW_RENDER_SHADOW_DEPTH_MAP_H
#define EW_RENDER_SHADOW_DEPTH_MAP_H

#include "render/shade/shader.h"

/* What maps cover: the part of a box that is within a ball. */
typedef struct {
    ew_box box;
    ew_vec3 centre;
    float radius;
} ew_map_region;

typedef struct {
    /* To a column, a row and a height, all in texels. Its last row points to the light. */
    ew_affine to_map;
    ew_vec3 direction;
    float weight; /* of its direction in the light */
    float texel;
    int32_t columns, rows;
    float floor, ceiling; /* the heights between which the region lies */
    float height_step;    /* in texels */
    uint16_t *heights;    /* in those steps; 0 where there is nothing */
    uint32_t *glass;      /* NULL, or the height of glass times 65536, plus its ew_filter */
} ew_depth_map;

/* In a map with glass, this bit of a height says that there is some above it. */
#define EW_UNDER_GLASS 1

/* The share of red, green and blue that glass stops, in five bits each, with red lowest. */
typedef uint16_t ew_filter;
#define EW_FULL_FILTER 31

typedef struct {
    ew_vec3 position;
    ew_filter filter;
} ew_glass_point;

typedef struct {
    EW_LIST(ew_glass_point) points;
    ew_arena arena;
} ew_glass_points;

/* What casts shadows. */
typedef struct {
    const ew_raster_scene *scene;
    ew_raster_view view;
    bool two_sided;
} ew_casters;

/* A thread's working memory. It is large, and ready for use when zeroed. */
typedef struct {
    ew_layer layers[3];
    uint8_t is_open[EW_PLANE_SIZE];
    ew_linear_rgba colors[EW_TILE_SIDE * EW_TILE_SIDE];
    ew_arena arena;
} ew_map_canvas;

/* Lays a map out, but leaves its texels to the caller. */
ew_depth_map ew_depth_map_over(const ew_map_region *region, ew_vec3 direction, float texel);

static inline size_t ew_depth_map_size(const ew_depth_map *map)
{
    return (size_t)map->columns * (size_t)map->rows;
}

/* Fills in the heights of opaque faces and of cut-outs. Unless `glass` is NULL, it gets points on
 * the nearest glass, one for each two by two texels. */
ew_status ew_depth_map_rasterise(const ew_depth_map *map, ew_glass_points *glass,
                                 const ew_casters *casters, ew_map_canvas *canvas);

void ew_map_canvas_free(ew_map_canvas *canvas);

#endif
