/* Maps are drawn by the CPU's rasteriser, whichever back end draws the picture. Transparent layers
 * are peeled only where all in front was clear, as at the holes of a cut-out. */
#include "render/shadow/depth_map.h"

#include "render/raster/cpu.h"

#define BORDER 2          /* empty texels round a map, which stand for all beyond it */
#define ROOM_BELOW 0.125f /* of the range of heights, so that an empty texel shades nothing */
#define MAX_PEELS 16
#define CLEAR_ALPHA 0.02f
#define OPAQUE_ALPHA 0.99f

/* A pane casts this share of the shadow that its alpha alone would, and is as dyed besides. */
#define GLASS_DIMMING 0.6f

/* No usual edge of a model runs along it, so none runs along the rows of many maps. */
#define ASKEW ((ew_vec3){0.5377f, 0.3188f, 0.7805f})

typedef struct {
    float low, high;
} interval;

static interval extent_along(const ew_map_region *region, ew_vec3 axis)
{
    ew_vec3 size = ew_sub(region->box.max, region->box.min);
    float half = ew_dot(size, (ew_vec3){fabsf(axis.x), fabsf(axis.y), fabsf(axis.z)}) / 2;
    float box = ew_dot(ew_box_centre(region->box), axis), ball = ew_dot(region->centre, axis);
    float low = ew_max(box - half, ball - region->radius);
    return (interval){low, ew_max(ew_min(box + half, ball + region->radius), low)};
}

ew_depth_map ew_depth_map_over(const ew_map_region *region, ew_vec3 direction, float texel)
{
    ew_vec3 across = ew_unit(ew_cross(direction, ASKEW));
    const ew_vec3 axes[] = {across, ew_cross(across, direction), direction};
    ew_depth_map map = {.direction = direction, .texel = texel};
    float sides[3];
    for (int i = 0; i < 3; i++) {
        interval extent = extent_along(region, axes[i]);
        float first = floorf(extent.low / texel) - BORDER;
        sides[i] = ceilf(extent.high / texel) + BORDER + 1 - first;
        if (i == 2) {
            map.floor = ceilf(ROOM_BELOW * sides[i]) + BORDER;
            first -= map.floor;
        }
        ew_vec3 row = ew_scale(axes[i], 1 / texel);
        memcpy(map.to_map.row[i], (float[]){row.x, row.y, row.z, -first}, sizeof *map.to_map.row);
    }
    map.columns = (int32_t)sides[0];
    map.rows = (int32_t)sides[1];
    map.ceiling = map.floor + sides[2];
    map.height_step = map.ceiling / UINT16_MAX;
    return map;
}

/* It has a sample at each texel. */
static ew_camera camera_of(const ew_depth_map *map)
{
    float texel = map->texel;
    ew_affine to_eye = {{{texel, 0, 0, texel * (0.5f - 0.5f * map->columns)},
                         {0, -texel, 0, texel * (0.5f * map->rows - 0.5f)},
                         {0, 0, texel, -texel * map->ceiling}}};
    return (ew_camera){ew_affine_multiply(&to_eye, &map->to_map),
                       .direction = ew_scale(map->direction, -1),
                       .focal = 1 / texel,
                       .far = texel * map->ceiling,
                       .width = (uint32_t)map->columns,
                       .height = (uint32_t)map->rows,
                       .ortho = true};
}

typedef struct {
    const ew_depth_map *map;
    ew_glass_points *glass;
    ew_map_canvas *canvas;
    ew_cpu_rasteriser rasteriser;
    ew_affine from_map;
    float gain, offset; /* from reversed Z to steps of height */
    ew_error error;
} map_drawing;

static uint16_t height_of(const map_drawing *at, float reversed_z)
{
    return (uint16_t)ew_min(ew_max(reversed_z * at->gain + at->offset, 0), UINT16_MAX);
}

static uint16_t *row_of_tile(const ew_depth_map *map, ew_rect tile, int32_t y)
{
    return &map->heights[(size_t)(tile.top + y) * map->columns + tile.left];
}

static void take_opaque(const map_drawing *at, const ew_visibility_buffer *buffer)
{
    ew_rect window = buffer->job.window;
    for (int32_t y = 0; y < window.bottom; y++) {
        uint16_t *row = row_of_tile(at->map, buffer->job.tile, y);
        if (buffer->is_empty) {
            memset(row, 0, window.right * sizeof *row);
            continue;
        }
        const float *depths = &buffer->depth[EW_SAMPLE_INDEX(0, y)];
        for (int32_t x = 0; x < window.right; x++)
            row[x] = height_of(at, depths[EW_SAMPLE_INDEX(x, 0)]);
    }
}

static ew_filter filter_of(ew_linear_rgba color)
{
    const float light[] = {color.r, color.g, color.b};
    float dyed = ew_min(1.5f * color.a, 1);
    unsigned filter = 0;
    for (int c = 0; c < 3; c++) {
        float passed = (1 - GLASS_DIMMING * color.a) *
                       (1 - dyed + dyed * sqrtf(ew_min(light[c] / color.a, 1)));
        filter |= (unsigned)((1 - passed) * EW_FULL_FILTER + 0.5f) << 5 * c;
    }
    return (ew_filter)filter;
}

static ew_status take_transparent(bool *has_holes, map_drawing *at, const ew_layer *layer)
{
    const ew_visibility_buffer *buffer = &layer->buffer;
    ew_rect window = buffer->job.window, tile = buffer->job.tile;
    const ew_linear_rgba *color = at->canvas->colors;
    ew_layer_shade_samples(at->canvas->colors, layer, window);
    for (int32_t y = window.top; y < window.bottom; y++)
        for (int32_t x = window.left; x < window.right; x++, color++) {
            int32_t sample = EW_SAMPLE_INDEX(x, y);
            bool is_hole = buffer->faces[sample] && color->a < CLEAR_ALPHA;
            *has_holes |= at->canvas->is_open[sample] = is_hole;
            if (is_hole || !buffer->faces[sample])
                continue;
            uint16_t height = height_of(at, buffer->depth[sample]);
            ew_vec3 place = {(float)(tile.left + x), (float)(tile.top + y),
                             height * at->map->height_step};
            if (color->a >= OPAQUE_ALPHA)
                row_of_tile(at->map, tile, y)[x] = height;
            else if (at->glass && !((x | y) & 1))
                EW_PUSH(at->glass->points, &at->glass->arena,
                        (ew_glass_point){ew_transform(&at->from_map, place), filter_of(*color)});
        }
    return EW_OK;
}

static ew_status draw_tile(map_drawing *at, const ew_visible_set *visible, ew_rect tile)
{
    ew_layer *layers = at->canvas->layers;
    ew_visibility_buffer *opaque = &layers[2].buffer;
    ew_fill_job job = {visible, tile, ew_rect_relative(tile, tile), EW_LAYER_OPAQUE,
                       .slice = EW_NONE};
    ew_visibility_buffer_start(opaque, &job);
    EW_TRY(at->rasteriser.base.fill(opaque, &at->rasteriser.base, &at->error));
    take_opaque(at, opaque);
    job.kind = EW_LAYER_TRANSPARENT;
    job.opaque = opaque;
    job.window = opaque->transparent;
    bool has_holes = !ew_rect_is_empty(job.window);
    for (int peel = 0; has_holes && peel < MAX_PEELS; peel++) {
        ew_layer *layer = &layers[peel % 2];
        has_holes = false;
        EW_TRY(ew_layer_fill(layer, &at->rasteriser.base, &job, &at->error));
        if (layer->buffer.triangles.count)
            EW_TRY(take_transparent(&has_holes, at, layer));
        job.front = &layer->buffer;
        job.mask = at->canvas->is_open;
    }
    return EW_OK;
}

ew_status ew_depth_map_rasterise(const ew_depth_map *map, ew_glass_points *glass,
                                 const ew_casters *casters, ew_map_canvas *canvas)
{
    map_drawing at = {map, glass, canvas, ew_cpu_rasteriser_make(),
                      ew_affine_inverse(&map->to_map)};
    ew_render_style style = {.shading = EW_SHADING_NONE,
                             .samples = 1,
                             .no_lines = true,
                             .two_sided = casters->two_sided};
    ew_camera camera = camera_of(map);
    ew_viewport viewport;
    EW_TRY(ew_viewport_make(&viewport, &camera, &style, &at.error));
    float farthest = ew_reversed_z(&viewport, camera.far);
    at.gain = UINT16_MAX / (ew_reversed_z(&viewport, 0) - farthest);
    at.offset = 0.5f - farthest * at.gain;
    ew_visible_set visible;
    ew_arena_reset(&canvas->arena);
    EW_TRY(ew_visible_set_make(&visible, casters->scene, &viewport, &style, &casters->view,
                               &canvas->arena));
    ew_rect whole = {0, 0, map->columns, map->rows};
    for (int32_t top = 0; top < map->rows; top += EW_TILE_SIDE)
        for (int32_t left = 0; left < map->columns; left += EW_TILE_SIDE) {
            ew_rect tile = {left, top, left + EW_TILE_SIDE, top + EW_TILE_SIDE};
            EW_TRY(draw_tile(&at, &visible, ew_rect_intersect(tile, whole)));
        }
    return EW_OK;
}

void ew_map_canvas_free(ew_map_canvas *canvas)
{
    for (size_t i = 0; i < EW_COUNT(canvas->layers); i++)
        ew_arena_free(&canvas->layers[i].buffer.arena);
    ew_arena_free(&canvas->arena);
}
