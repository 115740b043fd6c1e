/* Projects, culls and lights the triangles of a cluster, eight at a time. */
#include "render/raster/instance.h"
#include "scene/color.h"

typedef struct {
    const ew_raster_instance *at;
    const ew_mesh *mesh;
    const ew_material *material;
    ew_color color;
    bool is_glass, is_hole, is_printed;
    bool mirrored; /* fronts run clockwise on the screen */
    bool two_sided;

    /* The rest waits for the first triangle that shows; many clusters have none. */
    ew_stream *stream;
    ew_shaded_surface surface;
    uint32_t map;
    ew_affine turn; /* of normals, into the eye's space */
} face_work;

/* Eight triangles. */
typedef struct {
    const uint32_t *vertices[EW_LANES];
    ew_vec3x8 positions[3];
    ew_raster_vertices corners[3];
    ew_projected projected[3];
    ew_i32x8 back; /* all ones where the back is seen */
} batch;

typedef struct {
    ew_i32x8 colors[3];
    ew_f32x8 lights[3], u[3], v[3];
} looks;

static void start_drawing(face_work *work)
{
    const ew_raster_instance *at = work->at;
    ew_color color = work->color;
    if (work->is_printed)
        color.finish = EW_FINISH_PLAIN;
    work->surface = ew_surface_of(color, at->visible->style->shading, at->fade);
    work->map = work->is_hole ? EW_NONE : work->surface.reflection;
    if (work->is_printed)
        work->map =
            EW_FINISH_COUNT +
            at->visible->stage->meshes[at->instance->mesh].textures[work->material->texture];
    ew_stream_kind kind = work->is_glass ? EW_STREAM_GLASS : EW_STREAM_PLAIN;
    ew_draw_list *draw_list = &at->rasteriser->draw_list;
    work->stream = &draw_list->streams[kind + (work->map != EW_NONE)];
    if (work->is_glass && color.face.a < draw_list->least_glass_alpha)
        draw_list->least_glass_alpha = color.face.a;
    work->turn = ew_affine_multiply(&at->viewport->camera.to_eye, &at->instance->matrix);
}

/* ---- Lighting ---- */

EW_SIMD_INLINE ew_vec3x8 smooth_normals(const face_work *work, const batch *of, int k)
{
#define NORMAL(lane) work->mesh->normals[of->vertices[lane][k]]
    typedef uint32_t words __attribute__((vector_size(sizeof(ew_f32x8))));
    words packed = EW_EACH_LANE(NORMAL);
    return (ew_vec3x8){EW_TO_FLOATS((ew_i32x8)(packed << 22) >> 22) * (1.0f / 511),
                       EW_TO_FLOATS((ew_i32x8)(packed << 12) >> 22) * (1.0f / 511),
                       EW_TO_FLOATS((ew_i32x8)(packed << 2) >> 22) * (1.0f / 511)};
}

static void find_flat_normals(ew_vec3x8 *normals, const ew_vec3x8 positions[3])
{
    for (size_t lane = 0; lane < EW_LANES; lane++)
        ew_set_lane(
            normals, lane,
            ew_unit(ew_area_normal(ew_lane(&positions[0], lane), ew_lane(&positions[1], lane),
                                   ew_lane(&positions[2], lane))));
}

/* Looks the normal up as if the eye were straight ahead, so that a flat mirror is not one tone. */
EW_SIMD_INLINE void aim_reflection(ew_f32x8 *u, ew_f32x8 *v, const ew_raster_instance *at,
                                   const ew_vec3x8 *normal, const ew_vec3x8 *position)
{
    ew_f32x8 x = normal->x, y = normal->y;
    if (!at->viewport->camera.ortho) {
        const ew_affine *to_eye = &at->placing.to_eye;
        ew_f32x8 by_depth =
            normal->z / ew_f32x8_max(-ew_f32x8_row(position, to_eye->row[2]), ew_splat(FLT_MIN));
        x += ew_f32x8_clamp(ew_f32x8_row(position, to_eye->row[0]) * by_depth, -0.5f, 0.5f);
        y += ew_f32x8_clamp(ew_f32x8_row(position, to_eye->row[1]) * by_depth, -0.5f, 0.5f);
    }
    *u = 0.5f + 0.5f * x;
    *v = 0.5f - 0.5f * y;
}

EW_SIMD_INLINE void light_corner(looks *out, const face_work *work, const batch *of, int k,
                                 const ew_vec3x8 *own)
{
    ew_f32x8 side = EW_TO_FLOATS(of->back | 1);
    ew_vec3x8 normal = {ew_f32x8_dot(own, ew_affine_row(&work->turn, 0)) * side,
                        ew_f32x8_dot(own, ew_affine_row(&work->turn, 1)) * side,
                        ew_f32x8_dot(own, ew_affine_row(&work->turn, 2)) * side};
    out->colors[k] = ew_shade(&out->lights[k], &work->surface, &normal);
    if (work->is_printed)
        for (int lane = 0; lane < EW_LANES; lane++) {
            out->u[k][lane] = work->mesh->uvs[of->vertices[lane][k]].u;
            out->v[k][lane] = work->mesh->uvs[of->vertices[lane][k]].v;
        }
    else if (work->map != EW_NONE)
        aim_reflection(&out->u[k], &out->v[k], work->at, &normal, &of->positions[k]);
}

EW_SIMD_KERNEL static void find_looks(looks *out, face_work *work, const batch *of)
{
    if (!work->stream)
        start_drawing(work);
    if (work->is_hole) {
        int32_t hole;
        memcpy(&hole, &EW_HOLE, sizeof hole);
        out->colors[0] = out->colors[1] = out->colors[2] = (ew_i32x8){0} + hole;
        return;
    }
    bool flat = work->at->visible->style->shading == EW_SHADING_FLAT;
    ew_vec3x8 normals = {0};
    if (flat)
        find_flat_normals(&normals, of->positions);
    for (int k = 0; k < 3; k++) {
        if (!flat)
            normals = smooth_normals(work, of, k);
        light_corner(out, work, of, k, &normals);
    }
}

/* ---- Culling ---- */

/* Returns those of the lanes that need drawing, and tells the batch which side of each is seen. */
EW_SIMD_INLINE unsigned cull(const face_work *work, batch *of, unsigned lanes)
{
    ew_f32x8 turn = ew_corners_turn(of->corners);
    of->back = (turn > 0) ^ -(int32_t)work->mirrored;
    lanes &= EW_F32X8_SIGNS((turn != 0) & (~of->back | -(int32_t)work->two_sided));
    ew_depth_buffer *depth_buffer = &work->at->rasteriser->depth_buffer;
    if (!work->at->culling)
        return lanes;
    return work->is_glass ? ew_depth_buffer_shows(depth_buffer, of->corners, lanes)
                          : ew_depth_buffer_add(depth_buffer, of->corners, lanes);
}

static ew_status add_mappings(const face_work *work, const batch *of, const looks *seen,
                              unsigned lanes)
{
    ew_arena *arena = &work->at->rasteriser->arena;
    while (lanes) {
        unsigned lane = ew_take_lane(&lanes);
        ew_mapped_triangle mapped;
        for (int k = 0; k < 3; k++) {
            float q = of->projected[k].q[lane];
            mapped.vertex[k] = (ew_mapping){seen->u[k][lane] * q, seen->v[k][lane] * q, q,
                                            seen->lights[k][lane], work->at->fade};
        }
        EW_PUSH(work->stream->mappings, arena, mapped);
        EW_PUSH(work->stream->maps, arena, work->map);
    }
    return EW_OK;
}

EW_SIMD_INLINE ew_status add_batch(const face_work *work, const batch *of, const looks *seen,
                                   unsigned lanes)
{
    EW_TRY(ew_stream_add(work->stream, &work->at->rasteriser->arena, of->corners, seen->colors,
                         lanes));
    return work->map == EW_NONE ? EW_OK : add_mappings(work, of, seen, lanes);
}

/* ---- Clipping ---- */

static ew_f32x8 blend(const ew_f32x8 values[3], const ew_f32x8 weights[3])
{
    return values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2];
}

static void blend_looks(looks *out, int k, const looks *given, const ew_f32x8 weights[3])
{
    out->lights[k] = blend(given->lights, weights);
    out->u[k] = blend(given->u, weights);
    out->v[k] = blend(given->v, weights);
    out->colors[k] = given->colors[0] & ~0xFFFFFF;
    for (int shift = 0; shift < 24; shift += 8) {
        ew_f32x8 channel[3];
        for (int i = 0; i < 3; i++)
            channel[i] = EW_TO_FLOATS(given->colors[i] >> shift & 255);
        out->colors[k] |= EW_TO_INTS(blend(channel, weights) + 0.5f) << shift;
    }
}

/* What is left of one triangle becomes a batch of its own: a fan, with one piece in each lane. */
static ew_status add_clipped(face_work *work, const uint32_t vertices[3])
{
    batch fan = {0};
    ew_vec3 points[3];
    for (int k = 0; k < 3; k++) {
        points[k] = work->mesh->positions[vertices[k]];
        for (size_t lane = 0; lane < EW_LANES; lane++) {
            fan.vertices[lane] = vertices;
            ew_set_lane(&fan.positions[k], lane, points[k]);
        }
    }
    ew_clipped polygon[EW_MAX_CLIPPED];
    size_t count = ew_clip_triangle(polygon, work->at, points);
    ew_f32x8 weights[3][3] = {0};
    for (size_t lane = 0; lane + 2 < count; lane++)
        for (int k = 0; k < 3; k++) {
            const ew_clipped *point = &polygon[k ? lane + k : 0];
            ew_set_corner(&fan.corners[k], lane, point->corner);
            fan.projected[k].q[lane] = point->q;
            for (int i = 0; i < 3; i++)
                weights[k][i][lane] = point->weights[i];
        }
    unsigned lanes = count < 3 ? 0 : cull(work, &fan, ew_first_lanes(count - 2));
    if (!lanes)
        return EW_OK;
    looks given = {0}, blended;
    find_looks(&given, work, &fan);
    for (int k = 0; k < 3; k++)
        blend_looks(&blended, k, &given, weights[k]);
    return add_batch(work, &fan, &blended, lanes);
}

/* ---- Clusters ---- */

EW_SIMD_INLINE void load_batch(batch *out, const face_work *work, uint32_t first, uint32_t count)
{
    for (uint32_t lane = 0; lane < EW_LANES; lane++)
        out->vertices[lane] = work->mesh->triangles[first + (lane < count ? lane : 0)].vertex;
    for (int k = 0; k < 3; k++) {
#define POSITION(lane) &work->mesh->positions[out->vertices[lane][k]]
#define X(lane) of[lane]->x
#define Y(lane) of[lane]->y
#define Z(lane) of[lane]->z
        const ew_vec3 *of[] = EW_EACH_LANE(POSITION);
        out->positions[k] = (ew_vec3x8){EW_EACH_LANE(X), EW_EACH_LANE(Y), EW_EACH_LANE(Z)};
        ew_project(&out->corners[k], &out->projected[k], work->at, &out->positions[k]);
    }
}

EW_SIMD_KERNEL static ew_status add_cluster(face_work *work, ew_range triangles)
{
    for (uint32_t done = 0; done < triangles.count; done += EW_LANES) {
        batch of;
        load_batch(&of, work, triangles.first + done, triangles.count - done);
        ew_i32x8 a = of.projected[0].outside, b = of.projected[1].outside,
                 c = of.projected[2].outside;
        unsigned lanes = ew_first_lanes(triangles.count - done) & EW_F32X8_SIGNS((a & b & c) == 0);
        unsigned cut = lanes & EW_F32X8_SIGNS((a | b | c) != 0);
        lanes = cull(work, &of, lanes & ~cut);
        if (lanes) {
            looks seen;
            find_looks(&seen, work, &of);
            EW_TRY(add_batch(work, &of, &seen, lanes));
        }
        while (cut)
            EW_TRY(add_clipped(work, of.vertices[ew_take_lane(&cut)]));
    }
    return EW_OK;
}

ew_status ew_rasterise_faces(const ew_raster_instance *at, const ew_face_cluster *cluster)
{
    const ew_visible_set *visible = at->visible;
    const ew_material *material = cluster->material;
    face_work work = {at, &visible->stage->model->meshes[at->instance->mesh], material,
                      ew_color_resolve(material->color, at->instance->color)};
    work.is_hole = work.color.face.a < 255 && visible->sight.glass != EW_GLASS_BLENDED;
    work.is_glass = work.color.face.a < 255 && !work.is_hole;
    work.is_printed = material->texture != EW_NONE && work.mesh->uvs && !work.is_hole;
    work.mirrored = ew_determinant(&at->placing.to_eye) < 0;
    work.two_sided = material->flags & EW_TWO_SIDED || visible->style->two_sided || work.is_hole ||
                     (at->cut_open && !work.is_glass);
    return work.color.face.a || work.is_hole || work.is_printed
               ? add_cluster(&work, cluster->triangles)
               : EW_OK;
}
