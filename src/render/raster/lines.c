/* Side-tests, clips, depth-biases and culls the lines of a cluster, eight at a time, and hands
 * those that remain to the tessellator. */
#include "lines/stroke/tessellate.h"
#include "render/raster/instance.h"
#include "scene/color.h"

/* Lines are thinned until they ink no more than this share of a surface. */
#define MOST_INK 0.2f
#define FAINTEST 0.2f /* samples: the least width, which is drawn as that opacity */

/* A line of more samples than this gets round caps. A thinner one closes its corners by overhanging
 * its ends, unless it is blended and would be darker there. */
#define WIDEST_UNCAPPED 5.0f
#define OVERHANG 0.5f      /* half widths */
#define CAP_ARC_STEP 0.53f /* radians: six chords to a cap */

#define NEAREST_LINE 0.999f /* in reversed Z, after the depth bias */

/* A face that is edge-on to within this angle, in radians, lets the lines on both its sides show;
 * else rounding might let neither. */
#define EDGE_ON 1e-5f

typedef struct {
    const ew_raster_instance *at;
    ew_rgba color;    /* premultiplied */
    float half_width; /* subsamples */
    ew_depth_bias bias;
} line_state;

ew_rgba ew_rasterise_line_color(const ew_instance *instance, const ew_material *material,
                                bool on_faces, const ew_render_style *style, float fade)
{
    ew_color color = ew_color_resolve(material->color, instance->color);
    if (on_faces)
        return ew_line_color(color.edge, &color.face, style->shading, fade);
    bool is_edge = material->color.source == EW_COLOR_INHERITED_EDGE;
    return ew_line_color(color.face, is_edge ? &instance->color.face : NULL, style->shading, fade);
}

static float width_in_samples(const ew_raster_instance *at, const ew_line_cluster *cluster)
{
    const ew_visible_set *visible = at->visible;
    const ew_viewport *viewport = at->viewport;
    if (visible->style->line_width)
        return visible->style->line_width * viewport->factor;
    float depth = -ew_transform(&at->model_view.to_eye, ew_box_centre(cluster->bounds)).z;
    float scale = viewport->camera.ortho ? viewport->focal
                                         : viewport->focal / ew_max(depth, viewport->camera.near);
    float most = MOST_INK * visible->raster_scene->line_spacing * scale;
    /* With one sample a pixel, a line is there in its own colour or not at all. */
    return ew_min(ew_max(most, viewport->factor > 1 ? FAINTEST : 1), 2 * visible->half_line_width);
}

/* Eight lines on their way through the tessellator. */
typedef struct {
    const line_state *state;
    const ew_raster_vertices *ends;
    unsigned lanes;
} line_batch;

EW_SIMD_INLINE ew_status add_triangles(void *context, const ew_stroke_corner offsets[3])
{
    const line_batch *batch = context;
    const line_state *state = batch->state;
    ew_raster_vertices corners[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        corners[k] = batch->ends[offsets[k].end];
        corners[k].x += EW_TO_INTS(offsets[k].along.x) + EW_TO_INTS(offsets[k].aside.x);
        corners[k].y += EW_TO_INTS(offsets[k].along.y) + EW_TO_INTS(offsets[k].aside.y);
    }
    ew_rasteriser *rasteriser = state->at->rasteriser;
    bool is_faint = state->color.a < 255;
    unsigned lanes = ew_cull_occluded(state->at, corners, batch->lanes, !is_faint);
    if (!lanes)
        return EW_OK;
    ew_i32x8 color = ew_splat_color(state->color);
    return ew_vertex_stream_add(&rasteriser->draw_list.streams[EW_STREAM_LINES + is_faint],
                                &rasteriser->arena, corners, (ew_i32x8[]){color, color, color},
                                lanes);
}

EW_SIMD_KERNEL static ew_status stroke_lines(const line_state *state,
                                             const ew_raster_vertices ends[2], unsigned lanes)
{
    ew_tessellator out = {add_triangles, &(line_batch){state, ends, lanes}, CAP_ARC_STEP};
    ew_vec2x8 span = {EW_TO_FLOATS(ends[1].x - ends[0].x), EW_TO_FLOATS(ends[1].y - ends[0].y)};
    bool is_wide = state->half_width > WIDEST_UNCAPPED * (EW_SUBSAMPLES / 2.0f);
    return ew_tessellate_segments(out, span, state->half_width,
                                  is_wide ? EW_CAP_ROUND : EW_CAP_BUTT,
                                  is_wide || state->color.a < 255 ? 0 : OVERHANG);
}

EW_SIMD_INLINE ew_status add_lines(const line_state *state, ew_raster_vertices ends[2],
                                   unsigned lanes)
{
    for (int i = 0; i < 2; i++)
        ends[i].reversed_z =
            ew_f32x8_min(ends[i].reversed_z * state->bias.gain + state->bias.offset,
                         ew_f32x8_splat(NEAREST_LINE));
    if (state->at->culling)
        lanes = ew_depth_buffer_test_lines(&state->at->rasteriser->depth_buffer, ends,
                                           (int32_t)(EW_LINE_REACH * state->half_width) + 2, lanes);
    return lanes ? stroke_lines(state, ends, lanes) : EW_OK;
}

/* Returns whether anything of the line is left. */
static bool clip_lane(ew_raster_vertices ends[2], const ew_raster_instance *at,
                      const ew_line_block *block, unsigned lane)
{
    ew_vec3 points[] = {ew_vec3x8_get(&block->end[0], lane), ew_vec3x8_get(&block->end[1], lane)};
    ew_clipped clipped[2];
    size_t count = ew_clip_line(clipped, at, points);
    for (size_t i = 0; i < count; i++)
        ew_set_corner(&ends[i], lane, clipped[i].corner);
    return count;
}

/* The eye in the instance's space, in homogeneous coordinates: the weight is 0 in an orthographic
 * view. The side test needs neither its scale nor its sign. */
typedef struct {
    ew_vec3 point;
    float weight;
} homogeneous_eye;

static homogeneous_eye find_eye(const ew_raster_instance *at)
{
    const ew_affine *to_eye = &at->model_view.to_eye;
    ew_affine cofactors = ew_affine_cofactors(to_eye);
    if (at->viewport->camera.ortho)
        return (homogeneous_eye){ew_affine_row(&cofactors, 2), 0};
    ew_vec3 moved = ew_affine_column(to_eye, 3);
    return (homogeneous_eye){{ew_dot(ew_affine_column(&cofactors, 0), moved),
                              ew_dot(ew_affine_column(&cofactors, 1), moved),
                              ew_dot(ew_affine_column(&cofactors, 2), moved)},
                             -ew_determinant(to_eye)};
}

EW_SIMD_INLINE ew_i32x8 side_test(const ew_line_block *lines, const ew_side_block *sides,
                                  homogeneous_eye eye)
{
    const ew_vec3x8 *start = &lines->end[0];
    ew_vec3x8 view = {eye.point.x - start->x * eye.weight, eye.point.y - start->y * eye.weight,
                      eye.point.z - start->z * eye.weight};
    ew_f32x8 a = ew_vec3x8_dot(&sides->plane[0], &view);
    ew_f32x8 b = ew_vec3x8_dot(&sides->plane[1], &view);
    ew_f32x8 slack = ew_vec3x8_dot(&view, &view) * (EDGE_ON * EDGE_ON);
    return (a * b > 0) | (a * a <= slack) | (b * b <= slack);
}

EW_SIMD_KERNEL static ew_status add_cluster(const line_state *state, const ew_line_cluster *cluster)
{
    homogeneous_eye eye = cluster->sides ? find_eye(state->at) : (homogeneous_eye){0};
    for (uint32_t b = 0; b * EW_LANES < cluster->line_count; b++) {
        const ew_line_block *block = &cluster->lines[b];
        unsigned lanes = ew_lanes_first(cluster->line_count - b * EW_LANES);
        if (cluster->sides)
            lanes &= EW_F32X8_SIGNS(side_test(block, &cluster->sides[b], eye));
        if (!lanes)
            continue;
        ew_raster_vertices ends[2];
        ew_projected from, to;
        ew_project(&ends[0], &from, state->at, &block->end[0]);
        ew_project(&ends[1], &to, state->at, &block->end[1]);
        lanes &= EW_F32X8_SIGNS((from.outside & to.outside) == 0);
        for (unsigned cut = lanes & EW_F32X8_SIGNS((from.outside | to.outside) != 0); cut;) {
            unsigned lane = ew_lanes_take(&cut);
            lanes ^= (unsigned)!clip_lane(ends, state->at, block, lane) << lane;
        }
        EW_TRY(add_lines(state, ends, lanes));
    }
    return EW_OK;
}

ew_status ew_rasterise_lines(const ew_raster_instance *at, const ew_line_cluster *cluster)
{
    float width = width_in_samples(at, cluster), half = ew_max(width, 1) / 2;
    float strength = cluster->sides ? EW_CONDITIONAL_DEPTH_BIAS : EW_EDGE_DEPTH_BIAS;
    ew_depth_bias bias = ew_viewport_depth_bias(at->viewport, strength * width / 2);
    if (!ew_box_may_show(at, &cluster->bounds, EW_LINE_REACH * half, bias))
        return EW_OK;
    ew_rgba color = ew_rasterise_line_color(at->instance, cluster->material, cluster->on_faces,
                                            at->visible->style, at->fade);
    /* A line thinner than a sample would break up, so it is made fainter instead. */
    color.a = (uint8_t)(255 * ew_min(width, 1) + 0.5f);
    line_state state = {at, ew_premultiply(color), half * EW_SUBSAMPLES, bias};
    return add_cluster(&state, cluster);
}
