/* Transforms, culls (back-face and occlusion), clips and lights the triangles of a cluster, eight
 * at a time. */
#include "render/raster/instance.h"
#include "scene/color.h"

typedef struct {
    const ew_raster_instance *at;
    const ew_mesh *mesh;
    const ew_material *material;
    ew_color color;
    bool is_transparent, is_masked, is_textured;
    bool mirrored; /* fronts run clockwise on the screen */
    bool two_sided;

    /* The rest is set at the first visible triangle; many clusters have none. */
    ew_vertex_stream *stream;
    ew_shaded_surface surface;
    uint32_t map;
    ew_affine normal_matrix;
} face_state;

/* Eight triangles. */
typedef struct {
    const uint32_t *vertices[EW_LANES];
    ew_vec3x8 positions[3];
    ew_raster_vertices corners[3];
    ew_projected projected[3];
    ew_i32x8 back; /* all ones where the back is seen */
} triangle_batch;

typedef struct {
    ew_i32x8 colors[3];
    ew_f32x8 lights[3], u[3], v[3];
} vertex_attributes;

static void start_drawing(face_state *state)
{
    const ew_raster_instance *at = state->at;
    ew_color color = state->color;
    if (state->is_textured)
        color.finish = EW_FINISH_PLAIN;
    state->surface = ew_surface_of(color, at->visible->style->shading, at->fade);
    state->map = state->is_masked ? EW_NONE : state->surface.reflection;
    if (state->is_textured)
        state->map = EW_FINISH_COUNT + at->visible->raster_scene->meshes[at->instance->mesh]
                                           .textures[state->material->texture];
    ew_stream_kind kind = state->is_transparent ? EW_STREAM_TRANSPARENT : EW_STREAM_PLAIN;
    ew_draw_list *draw_list = &at->rasteriser->draw_list;
    state->stream = &draw_list->streams[kind + (state->map != EW_NONE)];
    if (state->is_transparent && color.face.a < draw_list->least_alpha)
        draw_list->least_alpha = color.face.a;
    state->normal_matrix = ew_affine_multiply(&at->viewport->camera.to_eye, &at->instance->matrix);
}

/* ---- Lighting ---- */

EW_SIMD_INLINE ew_vec3x8 smooth_normals(const face_state *state, const triangle_batch *of, int k)
{
#define NORMAL(lane) state->mesh->normals[of->vertices[lane][k]]
    typedef uint32_t words __attribute__((vector_size(sizeof(ew_f32x8))));
    words packed = EW_EACH_LANE(NORMAL);
    return (ew_vec3x8){EW_TO_FLOATS((ew_i32x8)(packed << 22) >> 22) * (1.0f / 511),
                       EW_TO_FLOATS((ew_i32x8)(packed << 12) >> 22) * (1.0f / 511),
                       EW_TO_FLOATS((ew_i32x8)(packed << 2) >> 22) * (1.0f / 511)};
}

static void find_flat_normals(ew_vec3x8 *normals, const ew_vec3x8 positions[3])
{
    for (size_t lane = 0; lane < EW_LANES; lane++)
        ew_vec3x8_set(normals, lane,
                      ew_unit(ew_area_normal(ew_vec3x8_get(&positions[0], lane),
                                             ew_vec3x8_get(&positions[1], lane),
                                             ew_vec3x8_get(&positions[2], lane))));
}

/* Sphere-map coordinates. The normal is turned as if the eye were straight ahead, so that a flat
 * mirror is not one tone. */
EW_SIMD_INLINE void sphere_map_uv(ew_f32x8 *u, ew_f32x8 *v, const ew_raster_instance *at,
                                  const ew_vec3x8 *normal, const ew_vec3x8 *position)
{
    ew_f32x8 x = normal->x, y = normal->y;
    if (!at->viewport->camera.ortho) {
        const ew_affine *to_eye = &at->model_view.to_eye;
        ew_f32x8 by_depth = normal->z / ew_f32x8_max(-ew_vec3x8_dot_row(position, to_eye->row[2]),
                                                     ew_f32x8_splat(FLT_MIN));
        x += ew_f32x8_clamp(ew_vec3x8_dot_row(position, to_eye->row[0]) * by_depth, -0.5f, 0.5f);
        y += ew_f32x8_clamp(ew_vec3x8_dot_row(position, to_eye->row[1]) * by_depth, -0.5f, 0.5f);
    }
    *u = 0.5f + 0.5f * x;
    *v = 0.5f - 0.5f * y;
}

EW_SIMD_INLINE void light_corner(vertex_attributes *out, const face_state *state,
                                 const triangle_batch *of, int k, const ew_vec3x8 *own)
{
    ew_vec3x8 normal = ew_vec3x8_transform_vector(own, &state->normal_matrix);
    normal = ew_vec3x8_scale(&normal, EW_TO_FLOATS(of->back | 1));
    out->colors[k] = ew_shade(&out->lights[k], &state->surface, &normal);
    if (state->is_textured)
        for (int lane = 0; lane < EW_LANES; lane++) {
            out->u[k][lane] = state->mesh->uvs[of->vertices[lane][k]].u;
            out->v[k][lane] = state->mesh->uvs[of->vertices[lane][k]].v;
        }
    else if (state->map != EW_NONE)
        sphere_map_uv(&out->u[k], &out->v[k], state->at, &normal, &of->positions[k]);
}

EW_SIMD_KERNEL static void shade_batch(vertex_attributes *out, face_state *state,
                                       const triangle_batch *of)
{
    if (!state->stream)
        start_drawing(state);
    if (state->is_masked) {
        out->colors[0] = out->colors[1] = out->colors[2] = ew_splat_color(EW_MASK_COLOR);
        return;
    }
    bool flat = state->at->visible->style->shading == EW_SHADING_FLAT;
    ew_vec3x8 normals = {0};
    if (flat)
        find_flat_normals(&normals, of->positions);
    for (int k = 0; k < 3; k++) {
        if (!flat)
            normals = smooth_normals(state, of, k);
        light_corner(out, state, of, k, &normals);
    }
}

/* ---- Culling ---- */

/* Returns those of the lanes that need drawing, and tells the batch which side of each is seen. */
EW_SIMD_INLINE unsigned cull(const face_state *state, triangle_batch *of, unsigned lanes)
{
    ew_f32x8 area = ew_signed_area(of->corners);
    of->back = (area > 0) ^ -(int32_t)state->mirrored;
    lanes &= EW_F32X8_SIGNS((area != 0) & (~of->back | -(int32_t)state->two_sided));
    return ew_cull_occluded(state->at, of->corners, lanes, !state->is_transparent);
}

static ew_status add_texture_coords(const face_state *state, const triangle_batch *of,
                                    const vertex_attributes *shaded, unsigned lanes)
{
    ew_arena *arena = &state->at->rasteriser->arena;
    while (lanes) {
        unsigned lane = ew_lanes_take(&lanes);
        ew_mapped_triangle mapped;
        for (int k = 0; k < 3; k++) {
            float q = of->projected[k].q[lane];
            mapped.vertex[k] = (ew_texture_coords){shaded->u[k][lane] * q, shaded->v[k][lane] * q,
                                                   q, shaded->lights[k][lane], state->at->fade};
        }
        EW_PUSH(state->stream->texture_coords, arena, mapped);
        EW_PUSH(state->stream->maps, arena, state->map);
    }
    return EW_OK;
}

EW_SIMD_INLINE ew_status add_batch(const face_state *state, const triangle_batch *of,
                                   const vertex_attributes *shaded, unsigned lanes)
{
    EW_TRY(ew_vertex_stream_add(state->stream, &state->at->rasteriser->arena, of->corners,
                                shaded->colors, lanes));
    return state->map == EW_NONE ? EW_OK : add_texture_coords(state, of, shaded, lanes);
}

/* ---- Clipping ---- */

static ew_f32x8 interpolate(const ew_f32x8 values[3], const ew_f32x8 weights[3])
{
    return values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2];
}

static void interpolate_attributes(vertex_attributes *out, int k, const vertex_attributes *given,
                                   const ew_f32x8 weights[3])
{
    out->lights[k] = interpolate(given->lights, weights);
    out->u[k] = interpolate(given->u, weights);
    out->v[k] = interpolate(given->v, weights);
    out->colors[k] = given->colors[0] & ~0xFFFFFF;
    for (int shift = 0; shift < 24; shift += 8) {
        ew_f32x8 channel[3];
        for (int i = 0; i < 3; i++)
            channel[i] = EW_TO_FLOATS(given->colors[i] >> shift & 255);
        out->colors[k] |= EW_TO_INTS(interpolate(channel, weights) + 0.5f) << shift;
    }
}

/* What is left of one triangle becomes a batch of its own: a fan, with one piece in each lane. */
static ew_status add_clipped(face_state *state, const uint32_t vertices[3])
{
    triangle_batch fan = {0};
    ew_vec3 points[3];
    for (int k = 0; k < 3; k++) {
        points[k] = state->mesh->positions[vertices[k]];
        for (size_t lane = 0; lane < EW_LANES; lane++) {
            fan.vertices[lane] = vertices;
            ew_vec3x8_set(&fan.positions[k], lane, points[k]);
        }
    }
    ew_clipped polygon[EW_MAX_CLIPPED];
    size_t count = ew_clip_triangle(polygon, state->at, points);
    ew_f32x8 weights[3][3] = {0};
    for (size_t lane = 0; lane + 2 < count; lane++)
        for (int k = 0; k < 3; k++) {
            const ew_clipped *point = &polygon[k ? lane + k : 0];
            ew_set_corner(&fan.corners[k], lane, point->corner);
            fan.projected[k].q[lane] = point->q;
            for (int i = 0; i < 3; i++)
                weights[k][i][lane] = point->weights[i];
        }
    unsigned lanes = count < 3 ? 0 : cull(state, &fan, ew_lanes_first(count - 2));
    if (!lanes)
        return EW_OK;
    vertex_attributes given = {0}, blended;
    shade_batch(&given, state, &fan);
    for (int k = 0; k < 3; k++)
        interpolate_attributes(&blended, k, &given, weights[k]);
    return add_batch(state, &fan, &blended, lanes);
}

/* ---- Clusters ---- */

EW_SIMD_INLINE void load_batch(triangle_batch *out, const face_state *state, uint32_t first,
                               uint32_t count)
{
    for (uint32_t lane = 0; lane < EW_LANES; lane++)
        out->vertices[lane] = state->mesh->triangles[first + (lane < count ? lane : 0)].vertex;
    for (int k = 0; k < 3; k++) {
#define POSITION(lane) &state->mesh->positions[out->vertices[lane][k]]
#define X(lane) of[lane]->x
#define Y(lane) of[lane]->y
#define Z(lane) of[lane]->z
        const ew_vec3 *of[] = EW_EACH_LANE(POSITION);
        out->positions[k] = (ew_vec3x8){EW_EACH_LANE(X), EW_EACH_LANE(Y), EW_EACH_LANE(Z)};
        ew_project(&out->corners[k], &out->projected[k], state->at, &out->positions[k]);
    }
}

EW_SIMD_KERNEL static ew_status add_cluster(face_state *state, ew_range triangles)
{
    for (uint32_t done = 0; done < triangles.count; done += EW_LANES) {
        triangle_batch of;
        load_batch(&of, state, triangles.first + done, triangles.count - done);
        ew_i32x8 a = of.projected[0].outside, b = of.projected[1].outside,
                 c = of.projected[2].outside;
        unsigned lanes = ew_lanes_first(triangles.count - done) & EW_F32X8_SIGNS((a & b & c) == 0);
        unsigned cut = lanes & EW_F32X8_SIGNS((a | b | c) != 0);
        lanes = cull(state, &of, lanes & ~cut);
        if (lanes) {
            vertex_attributes shaded;
            shade_batch(&shaded, state, &of);
            EW_TRY(add_batch(state, &of, &shaded, lanes));
        }
        while (cut)
            EW_TRY(add_clipped(state, of.vertices[ew_lanes_take(&cut)]));
    }
    return EW_OK;
}

ew_status ew_rasterise_faces(const ew_raster_instance *at, const ew_face_cluster *cluster)
{
    const ew_visible_set *visible = at->visible;
    const ew_material *material = cluster->material;
    face_state state = {at, &visible->raster_scene->model->meshes[at->instance->mesh], material,
                        ew_color_resolve(material->color, at->instance->color)};
    state.is_masked = state.color.face.a < 255 && visible->view.glass != EW_GLASS_BLENDED;
    state.is_transparent = state.color.face.a < 255 && !state.is_masked;
    state.is_textured = material->texture != EW_NONE && state.mesh->uvs && !state.is_masked;
    state.mirrored = ew_determinant(&at->model_view.to_eye) < 0;
    state.two_sided = material->flags & EW_TWO_SIDED || visible->style->two_sided ||
                      state.is_masked || (at->cut_open && !state.is_transparent);
    return state.color.face.a || state.is_masked || state.is_textured
               ? add_cluster(&state, cluster->triangles)
               : EW_OK;
}
