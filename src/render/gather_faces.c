/* Projects, culls and lights the triangles of a cluster. */
#include "render/gathering.h"
#include "scene/color.h"

#include <string.h>

#define BLOCKS (EW_CLUSTER_VERTICES / EW_LANES)

/* Eight vertices as they look from one side of their faces. */
typedef struct {
    ew_wide_bits color;
    ew_wide light;
    ew_wide u, v; /* in a reflection map */
} lit_block;

typedef struct {
    const ew_gathering *at;
    const ew_face_cluster *cluster;
    ew_color color;
    bool is_glass, is_hole;
    ew_projected projected[BLOCKS];

    /* The rest waits for the first triangle that shows; many clusters have none. */
    ew_stream *stream;
    ew_surface surface;
    uint32_t map;
    ew_affine turn; /* of normals, into the eye's space */
    bool is_lit[2]; /* from the front, and from the back */
    lit_block lit[2][BLOCKS];
} face_work;

typedef struct {
    ew_rgba color;
    float light;
    ew_uv uv;
} vertex_look;

static void start_drawing(face_work *work)
{
    const ew_gathering *at = work->at;
    ew_color color = work->color;
    if (work->cluster->uvs)
        color.finish = EW_FINISH_PLAIN;
    work->surface = ew_surface_of(color, at->survey->style->shading, at->fade);
    work->map = work->surface.reflection;
    if (work->cluster->uvs)
        work->map =
            EW_FINISH_COUNT +
            at->survey->stage->meshes[at->instance->mesh].prints[work->cluster->material->texture];
    if (work->is_hole)
        work->map = EW_NONE;
    ew_stream_kind kind = work->is_glass ? EW_STREAM_GLASS : EW_STREAM_PLAIN;
    ew_sheet *sheet = &at->gatherer->sheet;
    work->stream = &sheet->streams[kind + (work->map != EW_NONE)];
    if (work->is_glass && color.face.a < sheet->least_glass_alpha)
        sheet->least_glass_alpha = color.face.a;
    work->turn = ew_affine_multiply(&at->lens->camera.to_eye, &at->instance->matrix);
}

/* Looks the normal up as if the eye were straight ahead, so that a flat mirror is not one tone. */
EW_WIDE_INLINE void aim_reflection(lit_block *out, const face_work *work, const ew_points *normal,
                                   const ew_points *position)
{
    ew_wide x = normal->x, y = normal->y;
    if (!work->at->lens->camera.ortho) {
        const ew_affine *to_eye = &work->at->placing.to_eye;
        ew_wide by_depth =
            normal->z / ew_wide_max(-ew_wide_row(position, to_eye->row[2]), ew_splat(FLT_MIN));
        x += ew_wide_clamp(ew_wide_row(position, to_eye->row[0]) * by_depth, -0.5f, 0.5f);
        y += ew_wide_clamp(ew_wide_row(position, to_eye->row[1]) * by_depth, -0.5f, 0.5f);
    }
    out->u = 0.5f + 0.5f * x;
    out->v = 0.5f - 0.5f * y;
}

EW_WIDE_KERNEL static void light_blocks(lit_block *out, const face_work *work,
                                        const ew_vertex_block *blocks, uint32_t count, bool back)
{
    ew_vec3 rows[3];
    for (int r = 0; r < 3; r++)
        rows[r] = ew_scale(ew_affine_row(&work->turn, r), back ? -1 : 1);
    for (uint32_t b = 0; b * EW_LANES < count; b++) {
        const ew_points *own = &blocks[b].normal;
        ew_points normal = {ew_wide_dot(own, rows[0]), ew_wide_dot(own, rows[1]),
                            ew_wide_dot(own, rows[2])};
        out[b].color = ew_shade(&out[b].light, &work->surface, &normal);
        if (work->surface.reflection != EW_NONE)
            aim_reflection(&out[b], work, &normal, &blocks[b].position);
    }
}

static ew_vec3 position_of(const face_work *work, uint32_t vertex)
{
    return ew_lane(&work->cluster->vertices[vertex / EW_LANES].position, vertex % EW_LANES);
}

EW_WIDE_INLINE vertex_look look_of(const face_work *work, const lit_block *lit, uint32_t lane,
                                   uint32_t vertex)
{
    vertex_look look = {0};
    int32_t color = lit->color[lane];
    memcpy(&look.color, &color, sizeof color);
    if (work->map != EW_NONE) {
        look.light = lit->light[lane];
        look.uv =
            work->cluster->uvs ? work->cluster->uvs[vertex] : (ew_uv){lit->u[lane], lit->v[lane]};
    }
    return look;
}

static void look_flat(vertex_look looks[3], const face_work *work, const uint8_t vertex[3],
                      bool back)
{
    ew_vec3 normal = ew_unit(ew_area_normal(
        position_of(work, vertex[0]), position_of(work, vertex[1]), position_of(work, vertex[2])));
    ew_vertex_block block = {0};
    for (int k = 0; k < 3; k++) {
        ew_set_lane(&block.position, k, position_of(work, vertex[k]));
        ew_set_lane(&block.normal, k, normal);
    }
    lit_block lit;
    light_blocks(&lit, work, &block, 3, back);
    for (int k = 0; k < 3; k++)
        looks[k] = look_of(work, &lit, k, vertex[k]);
}

EW_WIDE_INLINE void find_looks(vertex_look looks[3], face_work *work, const uint8_t vertex[3],
                               bool back)
{
    if (!work->stream)
        start_drawing(work);
    if (work->is_hole) {
        looks[0] = looks[1] = looks[2] = (vertex_look){EW_HOLE};
        return;
    }
    if (work->at->survey->style->shading == EW_SHADING_FLAT) {
        look_flat(looks, work, vertex, back);
        return;
    }
    if (!work->is_lit[back])
        light_blocks(work->lit[back], work, work->cluster->vertices, work->cluster->vertex_count,
                     back);
    work->is_lit[back] = true;
    for (int k = 0; k < 3; k++)
        looks[k] =
            look_of(work, &work->lit[back][vertex[k] / EW_LANES], vertex[k] % EW_LANES, vertex[k]);
}

EW_WIDE_INLINE ew_status add_triangle(const face_work *work, const ew_corner corners[3],
                                      const float q[3], const vertex_look looks[3])
{
    ew_arena *arena = &work->at->gatherer->arena;
    ew_stream *stream = work->stream;
    EW_RESERVE(stream->triangles, arena, 1);
    ew_sheet_triangle *triangle = &stream->triangles.items[stream->triangles.count++];
    for (int k = 0; k < 3; k++)
        triangle->vertex[k] = ew_sheet_vertex_at(corners[k], looks[k].color);
    if (work->map == EW_NONE)
        return EW_OK;
    ew_mapped_triangle mapped;
    for (int k = 0; k < 3; k++)
        mapped.vertex[k] = (ew_mapping){looks[k].uv.u * q[k], looks[k].uv.v * q[k], q[k],
                                        looks[k].light, work->at->fade};
    EW_PUSH(stream->mappings, arena, mapped);
    EW_PUSH(stream->maps, arena, work->map);
    return EW_OK;
}

/* Whether a triangle that runs clockwise on the screen needs drawing. */
EW_WIDE_INLINE bool shows(const face_work *work, const ew_corner corners[3])
{
    ew_occlusion *occlusion = &work->at->gatherer->occlusion;
    if (!work->at->culling)
        return true;
    return work->is_glass ? ew_occlusion_shows(occlusion, corners)
                          : ew_occlusion_add(occlusion, corners);
}

static vertex_look blend_looks(const vertex_look looks[3], const float weights[3])
{
    float r = 0.5f, g = 0.5f, b = 0.5f;
    vertex_look blend = {0};
    for (int k = 0; k < 3; k++) {
        r += weights[k] * looks[k].color.r;
        g += weights[k] * looks[k].color.g;
        b += weights[k] * looks[k].color.b;
        blend.light += weights[k] * looks[k].light;
        blend.uv.u += weights[k] * looks[k].uv.u;
        blend.uv.v += weights[k] * looks[k].uv.v;
    }
    blend.color = (ew_rgba){(uint8_t)r, (uint8_t)g, (uint8_t)b, looks[0].color.a};
    return blend;
}

typedef struct {
    bool mirrored; /* the front runs clockwise on the screen */
    bool two_sided;
} sidedness;

static ew_status add_clipped(face_work *work, const uint8_t vertex[3], sidedness sides)
{
    ew_vec3 points[3];
    for (int k = 0; k < 3; k++)
        points[k] = position_of(work, vertex[k]);
    ew_clipped polygon[EW_MAX_CLIPPED];
    size_t count = ew_clip_triangle(polygon, work->at, points);
    for (size_t i = 2; i < count; i++) {
        int64_t turn = ew_corners_turn(polygon[0].corner, polygon[i - 1].corner, polygon[i].corner);
        bool back = (turn > 0) != sides.mirrored;
        const ew_clipped *fan[] = {polygon, &polygon[i - (turn > 0)], &polygon[i - (turn < 0)]};
        ew_corner corners[] = {fan[0]->corner, fan[1]->corner, fan[2]->corner};
        if (!turn || (back && !sides.two_sided) || !shows(work, corners))
            continue;
        vertex_look given[3], looks[3];
        find_looks(given, work, vertex, back);
        for (int k = 0; k < 3; k++)
            looks[k] = blend_looks(given, fan[k]->weights);
        EW_TRY(add_triangle(work, corners, (float[]){fan[0]->q, fan[1]->q, fan[2]->q}, looks));
    }
    return EW_OK;
}

#define OF_VERTEX(work, member, vertex)                                                            \
    (work)->projected[(vertex) / EW_LANES].member[(vertex) % EW_LANES]

EW_WIDE_INLINE ew_corner corner_of(const face_work *work, uint32_t vertex)
{
    return (ew_corner){OF_VERTEX(work, x, vertex), OF_VERTEX(work, y, vertex),
                       OF_VERTEX(work, nearness, vertex)};
}

EW_WIDE_INLINE ew_status add_whole(face_work *work, const uint8_t vertex[3], sidedness sides)
{
    ew_corner corners[] = {corner_of(work, vertex[0]), corner_of(work, vertex[1]),
                           corner_of(work, vertex[2])};
    int64_t turn = ew_corners_turn(corners[0], corners[1], corners[2]);
    bool back = (turn > 0) != sides.mirrored;
    if (!turn || (back && !sides.two_sided))
        return EW_OK;
    int second = turn > 0 ? 1 : 2, third = 3 - second;
    ew_corner clockwise[] = {corners[0], corners[second], corners[third]};
    if (!shows(work, clockwise))
        return EW_OK;
    vertex_look looks[3];
    find_looks(looks, work, vertex, back);
    float q[] = {OF_VERTEX(work, q, vertex[0]), OF_VERTEX(work, q, vertex[second]),
                 OF_VERTEX(work, q, vertex[third])};
    return add_triangle(work, clockwise, q, (vertex_look[]){looks[0], looks[second], looks[third]});
}

EW_WIDE_KERNEL static ew_status add_cluster(face_work *work)
{
    const ew_gathering *at = work->at;
    const ew_face_cluster *cluster = work->cluster;
    for (uint32_t b = 0; b * EW_LANES < cluster->vertex_count; b++)
        ew_project(&work->projected[b], at, &cluster->vertices[b].position);
    sidedness sides = {ew_determinant(&at->placing.to_eye) < 0,
                       cluster->material->flags & EW_TWO_SIDED || at->survey->style->two_sided ||
                           work->is_hole || (at->cut_open && !work->is_glass)};
    for (uint32_t t = 0; t < cluster->triangle_count; t++) {
        const uint8_t *vertex = cluster->triangles[t];
        int32_t a = OF_VERTEX(work, outside, vertex[0]), b = OF_VERTEX(work, outside, vertex[1]),
                c = OF_VERTEX(work, outside, vertex[2]);
        if (!(a | b | c))
            EW_TRY(add_whole(work, vertex, sides));
        else if (!(a & b & c))
            EW_TRY(add_clipped(work, vertex, sides));
    }
    return EW_OK;
}

ew_status ew_gather_faces(const ew_gathering *at, const ew_face_cluster *cluster)
{
    face_work work; /* too large to clear for every cluster */
    work.at = at;
    work.cluster = cluster;
    work.color = ew_color_resolve(cluster->material->color, at->instance->color);
    work.is_hole = work.color.face.a < 255 && at->survey->sight.glass != EW_GLASS_BLENDED;
    work.is_glass = work.color.face.a < 255 && !work.is_hole;
    work.stream = NULL;
    work.is_lit[0] = work.is_lit[1] = false;
    return work.color.face.a || cluster->uvs ? add_cluster(&work) : EW_OK;
}
