/* Tests the conditional lines of a cluster, and turns the lines that show into triangles. */
#include "render/gathering.h"
#include "scene/color.h"

/* Lines are thinned until they ink no more than this share of a surface. */
#define MOST_INK 0.2f
#define FAINTEST 0.2f

/* In samples. A line that is wider gets round ends; a thinner one is only made a little longer. */
#define WIDEST_SQUARE_ENDED 5.0f
#define CAP_SEGMENTS 6

/* A face that is edge-on to within this angle, in radians, lets the lines on both its sides show;
 * else rounding might let neither. */
#define EDGE_ON 1e-5f

typedef struct {
    const ew_gathering *at;
    ew_rgba color;    /* premultiplied */
    float half_width; /* subsamples */
    ew_pull pull;
} pen;

ew_rgba ew_gather_line_color(const ew_instance *instance, const ew_material *material,
                             bool on_faces, const ew_render_style *style, float fade)
{
    ew_color color = ew_color_resolve(material->color, instance->color);
    if (on_faces)
        return ew_line_color(color.edge, &color.face, style->shading, fade);
    bool is_edge = material->color.source == EW_COLOR_INHERITED_EDGE;
    return ew_line_color(color.face, is_edge ? &instance->color.face : NULL, style->shading, fade);
}

static float width_in_samples(const ew_gathering *at, const ew_line_cluster *cluster)
{
    const ew_survey *survey = at->survey;
    const ew_lens *lens = at->lens;
    if (survey->style->line_width)
        return survey->style->line_width * lens->factor;
    float depth = -ew_transform(&at->placing.to_eye, ew_box_centre(cluster->bounds)).z;
    float scale = lens->camera.ortho ? lens->focal : lens->focal / ew_max(depth, lens->camera.near);
    float most = MOST_INK * survey->stage->line_spacing * scale;
    /* With one sample a pixel, a line is there in its own colour or not at all. */
    return ew_min(ew_max(most, lens->factor > 1 ? FAINTEST : 1), 2 * survey->half_line);
}

EW_WIDE_INLINE ew_status add_piece(const pen *with, ew_corner a, ew_corner b, ew_corner c)
{
    ew_gatherer *gatherer = with->at->gatherer;
    if (ew_corners_turn(a, b, c) <= 0 ||
        (with->at->culling && !ew_occlusion_shows(&gatherer->occlusion, (ew_corner[]){a, b, c})))
        return EW_OK;
    gatherer->sheet.has_faint_lines |= with->color.a < 255;
    EW_PUSH(
        gatherer->sheet.streams[EW_STREAM_LINES].triangles, &gatherer->arena,
        (ew_sheet_triangle){{ew_sheet_vertex_at(a, with->color), ew_sheet_vertex_at(b, with->color),
                             ew_sheet_vertex_at(c, with->color)}});
    return EW_OK;
}

EW_WIDE_INLINE ew_corner shifted(ew_corner corner, float x, float y)
{
    return (ew_corner){corner.x + (int32_t)x, corner.y + (int32_t)y, corner.nearness};
}

/* Half a disc round an end, in the direction x, y, which is as long as the radius. */
static ew_status add_cap(const pen *with, ew_corner end, float x, float y)
{
    ew_corner first = shifted(end, y, -x), last = first;
    for (int i = 1; i <= CAP_SEGMENTS; i++) {
        float angle = (float)M_PI * i / CAP_SEGMENTS;
        float out = i < CAP_SEGMENTS ? sinf(angle) : 0, side = cosf(angle);
        ew_corner next = shifted(end, out * x + side * y, out * y - side * x);
        EW_TRY(add_piece(with, first, last, next));
        last = next;
    }
    return EW_OK;
}

EW_WIDE_INLINE bool may_show(const pen *with, ew_corner a, ew_corner b)
{
    int32_t room = (int32_t)(EW_LINE_REACH * with->half_width) + 2;
    ew_rect samples = ew_samples_within(ew_min_int(a.x, b.x) - room, ew_min_int(a.y, b.y) - room,
                                        ew_max_int(a.x, b.x) + room, ew_max_int(a.y, b.y) + room);
    bool is_small = (samples.right - samples.left) * (samples.bottom - samples.top) < 400;
    return !is_small || ew_occlusion_shows_rect(&with->at->gatherer->occlusion, samples,
                                                ew_max(a.nearness, b.nearness));
}

EW_WIDE_INLINE ew_status add_line(const pen *with, ew_corner a, ew_corner b)
{
    a.nearness = ew_min(a.nearness * with->pull.gain + with->pull.offset, 0.999f);
    b.nearness = ew_min(b.nearness * with->pull.gain + with->pull.offset, 0.999f);
    if ((a.x == b.x && a.y == b.y) || (with->at->culling && !may_show(with, a, b)))
        return EW_OK;
    float x = b.x - a.x, y = b.y - a.y;
    float scale = with->half_width / sqrtf(x * x + y * y);
    x *= scale;
    y *= scale;
    if (with->half_width > WIDEST_SQUARE_ENDED * (EW_SUBSAMPLES / 2.0f)) {
        EW_TRY(add_cap(with, a, -x, -y));
        EW_TRY(add_cap(with, b, x, y));
    } else if (with->color.a == 255) {
        a = shifted(a, -x / 2, -y / 2);
        b = shifted(b, x / 2, y / 2);
    }
    EW_TRY(add_piece(with, shifted(a, y, -x), shifted(b, y, -x), shifted(b, -y, x)));
    return add_piece(with, shifted(a, y, -x), shifted(b, -y, x), shifted(a, -y, x));
}

static ew_status add_clipped(const pen *with, const ew_line_block *block, uint32_t lane)
{
    ew_vec3 points[] = {ew_lane(&block->end[0], lane), ew_lane(&block->end[1], lane)};
    ew_clipped ends[2];
    return ew_clip_line(ends, with->at, points) ? add_line(with, ends[0].corner, ends[1].corner)
                                                : EW_OK;
}

/* The eye in the instance's space, as a point times a weight, which is 0 in an orthographic view.
 * The side test needs neither its scale nor its sign. */
typedef struct {
    ew_vec3 point;
    float weight;
} own_eye;

static own_eye find_eye(const ew_gathering *at)
{
    const ew_affine *to_eye = &at->placing.to_eye;
    ew_affine cofactors = ew_affine_cofactors(to_eye);
    if (at->lens->camera.ortho)
        return (own_eye){ew_affine_row(&cofactors, 2), 0};
    ew_vec3 moved = ew_affine_column(to_eye, 3);
    return (own_eye){{ew_dot(ew_affine_column(&cofactors, 0), moved),
                      ew_dot(ew_affine_column(&cofactors, 1), moved),
                      ew_dot(ew_affine_column(&cofactors, 2), moved)},
                     -ew_determinant(to_eye)};
}

EW_WIDE_INLINE ew_wide_bits side_test(const ew_line_block *lines, const ew_side_block *sides,
                                      own_eye eye)
{
    const ew_points *start = &lines->end[0];
    ew_points view = {eye.point.x - start->x * eye.weight, eye.point.y - start->y * eye.weight,
                      eye.point.z - start->z * eye.weight};
    ew_wide a = ew_lanewise_dot(&sides->plane[0], &view);
    ew_wide b = ew_lanewise_dot(&sides->plane[1], &view);
    ew_wide slack = ew_lanewise_dot(&view, &view) * (EDGE_ON * EDGE_ON);
    return (a * b > 0) | (a * a <= slack) | (b * b <= slack);
}

EW_WIDE_KERNEL static ew_status add_cluster(const pen *with, const ew_line_cluster *cluster)
{
    own_eye eye = cluster->sides ? find_eye(with->at) : (own_eye){0};
    for (uint32_t b = 0; b * EW_LANES < cluster->line_count; b++) {
        const ew_line_block *block = &cluster->lines[b];
        ew_wide_bits wanted =
            (ew_wide_bits){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)(cluster->line_count - b * EW_LANES);
        if (cluster->sides)
            wanted &= side_test(block, &cluster->sides[b], eye);
        if (!ew_any(wanted))
            continue;
        ew_projected from, to;
        ew_project(&from, with->at, &block->end[0]);
        ew_project(&to, with->at, &block->end[1]);
        wanted &= (from.outside & to.outside) == 0;
        for (unsigned lanes = EW_WIDE_SIGNS(wanted); lanes;) {
            unsigned i = ew_take_lane(&lanes);
            if (from.outside[i] | to.outside[i])
                EW_TRY(add_clipped(with, block, i));
            else
                EW_TRY(add_line(with, (ew_corner){from.x[i], from.y[i], from.nearness[i]},
                                (ew_corner){to.x[i], to.y[i], to.nearness[i]}));
        }
    }
    return EW_OK;
}

ew_status ew_gather_lines(const ew_gathering *at, const ew_line_cluster *cluster)
{
    float width = width_in_samples(at, cluster), half = ew_max(width, 1) / 2;
    float strength = cluster->sides ? EW_CONDITIONAL_PULL : EW_EDGE_PULL;
    ew_pull pull = ew_lens_pull(at->lens, strength * width / 2);
    if (!ew_box_may_show(at, &cluster->bounds, EW_LINE_REACH * half, pull))
        return EW_OK;
    ew_rgba color = ew_gather_line_color(at->instance, cluster->material, cluster->on_faces,
                                         at->survey->style, at->fade);
    /* A line thinner than a sample would break up, so it is made fainter instead. */
    color.a = (uint8_t)(255 * ew_min(width, 1) + 0.5f);
    pen with = {at, ew_premultiply(color), half * EW_SUBSAMPLES, pull};
    return add_cluster(&with, cluster);
}
