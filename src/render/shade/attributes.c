/* Fetches the vertex attributes of visible faces, a vector of faces at a time. They become planes
 * by homogeneous rasterisation (Olano and Greer, 1997), which needs no clipping. */
#include "render/shade/lighting.h"
#include "render/shade/shader.h"

/* Slots in which a surface is looked for, so that instances of one colour are shaded together. */
#define KNOWN_SURFACES 64

typedef struct {
    const ew_mesh *mesh;
    const ew_rgba *colors;
    const uint32_t *flat_marks;
    const ew_surface *surface;
    ew_affine to_eye; /* without the view's transform */
} placed_run;

typedef struct {
    ew_f32xn values[4];
} attribute_set;

typedef struct {
    ew_vec3xn first, sides[2]; /* in the mesh: a corner, and the steps to the others */
    attribute_set sets[3][3];  /* for each of EW_NORMAL_PLANES and so on, at each corner */
    ew_i32xn is_flat;
    ew_f32xn gloss;
} face_batch;

static placed_run place_run(const ew_visible_set *visible, uint32_t instance,
                            const ew_surface *surface)
{
    const ew_instance *placed = &visible->raster_scene->list.items[instance];
    const ew_mesh *mesh = &visible->raster_scene->model->meshes[placed->mesh];
    return (placed_run){mesh,
                        surface->flags & EW_SURFACE_VERTEX_COLORS ? ew_mesh_colors(mesh) : NULL,
                        visible->raster_scene->meshes[placed->mesh].flat_marks, surface,
                        ew_affine_multiply(&visible->viewport->camera.to_eye, &placed->matrix)};
}

/* ---- Fetching ---- */

static void fetch_uvs(attribute_set *out, const placed_run *run, const uint32_t *vertices)
{
    ew_f32xn u = {0}, v = {0};
    for (size_t lane = 0; lane < EW_WIDTH; lane++) {
        u[lane] = run->mesh->uvs[vertices[3 * lane]].u;
        v[lane] = run->mesh->uvs[vertices[3 * lane]].v;
    }
    *out = (attribute_set){{u, v}};
    for (int i = 0; run->surface->pbr && i < 2; i++) {
        const float *row = run->surface->pbr->uv_transform[i];
        out->values[i] = row[0] * u + row[1] * v + row[2];
    }
}

static void fetch_colors(attribute_set *out, const placed_run *run, const uint32_t *vertices)
{
    const float *srgb = ew_srgb_table();
    ew_linear_rgba colors[EW_WIDTH];
    for (size_t lane = 0; lane < EW_WIDTH; lane++)
        colors[lane] = ew_srgb_decode(srgb, run->colors[vertices[3 * lane]]);
    ew_gather_quads(out->values, colors, EW_LANE_INDEX);
}

EW_SIMD_INLINE ew_vec3xn unpack_normals(ew_u32xn packed)
{
    return (ew_vec3xn){EW_FLOATS((ew_i32xn)(packed << 22) >> 22),
                       EW_FLOATS((ew_i32xn)(packed << 12) >> 22),
                       EW_FLOATS((ew_i32xn)(packed << 2) >> 22)};
}

/* `vertices` has three for each lane. */
EW_SIMD_INLINE void fetch_faces(face_batch *out, const placed_run *run, const uint32_t *vertices)
{
    uint64_t flags = run->surface->flags;
    out->first = ew_vec3xn_gather(run->mesh->positions, vertices, 3);
    EW_UNROLLED
    for (int k = 0; k < 2; k++)
        out->sides[k] =
            ew_vec3xn_sub(ew_vec3xn_gather(run->mesh->positions, vertices + k + 1, 3), out->first);
    const uint32_t *normals = run->mesh->normals;
    ew_u32xn packed[3];
    for (int k = 0; k < 3; k++) {
#define NORMALS(q)                                                                                 \
    normals[vertices[3 * (q) + k]], normals[vertices[3 * (q) + 3 + k]],                            \
        normals[vertices[3 * (q) + 6 + k]], normals[vertices[3 * (q) + 9 + k]]
        packed[k] = (ew_u32xn){EW_EACH_QUAD(NORMALS)};
        ew_vec3xn normal = flags & EW_SURFACE_FLAT ? ew_vec3xn_cross(ew_vec3xn_unit(out->sides[0]),
                                                                     ew_vec3xn_unit(out->sides[1]))
                                                   : unpack_normals(packed[k]);
        normal = ew_vec3xn_transform_vector(normal, &run->to_eye);
        out->sets[EW_NORMAL_PLANES][k] =
            (attribute_set){{normal.x, normal.y, normal.z, ew_f32xn_splat(1)}};
        if (flags & EW_SURFACE_MAPPED)
            fetch_uvs(&out->sets[EW_UV_PLANES][k], run, vertices + k);
        if (run->colors)
            fetch_colors(&out->sets[EW_COLOR_PLANES][k], run, vertices + k);
    }
    bool is_smooth = !(flags & EW_SURFACE_FLAT) && flags & (EW_SURFACE_LIT | EW_SURFACE_NORMALS);
    out->is_flat = ((packed[0] == packed[1]) & (packed[0] == packed[2])) | -(int32_t)!is_smooth;
    out->gloss = ew_f32xn_splat(1);
    if (run->flat_marks) { /* a highlight would pale the whole of a flat face, and its print */
        const uint32_t *marks = run->flat_marks;
#define MARKS(q)                                                                                   \
    marks[vertices[3 * (q)]], marks[vertices[3 * (q) + 3]], marks[vertices[3 * (q) + 6]],          \
        marks[vertices[3 * (q) + 9]]
        out->gloss =
            ew_f32xn_and(((ew_u32xn){EW_EACH_QUAD(MARKS)} == 0) & -(int32_t)is_smooth, out->gloss);
    }
}

/* The lanes after the last face repeat it. */
EW_SIMD_INLINE void fetch_vertices(uint32_t vertices[3 * EW_WIDTH], const ew_mesh *mesh,
                                   const uint32_t *triangles, size_t step, size_t count)
{
    EW_UNROLLED
    for (size_t lane = 0; lane < EW_WIDTH; lane++)
        memcpy(&vertices[3 * lane],
               &mesh->triangles[triangles[(lane < count ? lane : count - 1) * step]],
               sizeof(ew_triangle));
}

EW_SIMD_INLINE void turn_normals(face_batch *faces, ew_i32xn is_back)
{
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < 3; i++) {
            ew_f32xn *value = &faces->sets[EW_NORMAL_PLANES][k].values[i];
            *value = (ew_f32xn)((ew_i32xn)*value ^ (is_back & INT32_MIN));
        }
}

/* Homogeneous barycentric weights: the sum of all three, and those of the last two corners. */
typedef struct {
    ew_f32xn sum, second, third;
} corner_weights;

EW_SIMD_INLINE attribute_set interpolate(const attribute_set corners[3], corner_weights weights)
{
    attribute_set out;
    EW_UNROLLED
    for (int i = 0; i < 4; i++)
        out.values[i] = corners[0].values[i] * weights.sum +
                        (corners[1].values[i] - corners[0].values[i]) * weights.second +
                        (corners[2].values[i] - corners[0].values[i]) * weights.third;
    return out;
}

EW_SIMD_INLINE ew_vec3xn first_three(attribute_set set)
{
    return (ew_vec3xn){set.values[0], set.values[1], set.values[2]};
}

/* ---- Faces of a layer ---- */

/* The weights at a sample are the dot products of these with (x, y, 1). Returns the determinant,
 * which is positive where the corners run clockwise. */
EW_SIMD_INLINE ew_f32xn find_weights(ew_vec3xn planes[3], const face_batch *faces,
                                     const ew_affine *projection)
{
    ew_vec3xn first = ew_vec3xn_transform(faces->first, projection);
    ew_vec3xn a = ew_vec3xn_transform_vector(faces->sides[0], projection);
    ew_vec3xn b = ew_vec3xn_transform_vector(faces->sides[1], projection);
    /* At any scale of model, w is made about 1, so that no product leaves a float's range. */
    ew_f32xn scale = 1 / (ew_f32xn_abs(first.z) + ew_f32xn_abs(a.z) + ew_f32xn_abs(b.z));
    first = ew_vec3xn_scale(first, scale);
    a = ew_vec3xn_scale(a, scale);
    b = ew_vec3xn_scale(b, scale);
    planes[0] = ew_vec3xn_cross(a, b);
    ew_f32xn determinant = ew_vec3xn_dot(first, planes[0]);
    ew_f32xn inverse = ew_f32xn_clamp(1 / determinant, -1e12f, 1e12f);
    planes[0] = ew_vec3xn_scale(planes[0], inverse);
    planes[1] = ew_vec3xn_scale(ew_vec3xn_cross(b, first), inverse);
    planes[2] = ew_vec3xn_scale(ew_vec3xn_cross(first, a), inverse);
    return determinant;
}

EW_SIMD_INLINE void store_planes(ew_attribute_planes *out, size_t step,
                                 const attribute_set corners[3], const ew_vec3xn weights[3])
{
    attribute_set sets[] = {
        interpolate(corners, (corner_weights){weights[0].x, weights[1].x, weights[2].x}),
        interpolate(corners, (corner_weights){weights[0].y, weights[1].y, weights[2].y}),
        interpolate(corners, (corner_weights){weights[0].z, weights[1].z, weights[2].z})};
    float *rows[] = {out->across, out->down, out->start};
    EW_UNROLLED
    for (int i = 0; i < 3; i++)
        ew_scatter_quads(rows[i], 3 * step, sets[i].values[0], sets[i].values[1], sets[i].values[2],
                         sets[i].values[3]);
}

typedef struct {
    ew_layer *layer;
    uint32_t known[KNOWN_SURFACES]; /* 1 + an index in the layer's surfaces */
    placed_run run;
    int32_t surface;
    ew_affine projection;
    bool is_mirrored;
} face_preparer;

static ew_status add_planes(face_preparer *at, const face_batch *faces, const ew_vec3xn weights[3],
                            size_t count)
{
    ew_layer *layer = at->layer;
    size_t step = ew_plane_count(at->run.surface);
    EW_RESERVE(layer->planes, &layer->buffer.arena, step * EW_WIDTH);
    ew_attribute_planes *next = &layer->planes.items[layer->planes.count];
    const bool has_set[] = {true, at->run.surface->flags & EW_SURFACE_MAPPED, at->run.colors};
    for (int set = 0; set < 3; set++)
        if (has_set[set])
            store_planes(next++, step, faces->sets[set], weights);
    layer->planes.count += step * count;
    return layer->planes.count < INT32_MAX / 3 ? EW_OK : EW_NO_MEMORY;
}

static ew_status prepare_batch(face_preparer *at, size_t first, size_t count)
{
    ew_layer *layer = at->layer;
    const ew_surface *surface = at->run.surface;
    uint32_t vertices[3 * EW_WIDTH];
    fetch_vertices(vertices, at->run.mesh, &layer->buffer.triangles.items[first], 1, count);
    face_batch faces;
    fetch_faces(&faces, &at->run, vertices);
    ew_vec3xn weights[3];
    turn_normals(&faces,
                 (find_weights(weights, &faces, &at->projection) > 0) ^ -(int32_t)at->is_mirrored);

    ew_i32xn is_constant = faces.is_flat & -(int32_t)!ew_surface_varies(surface);
    unsigned lanes = ew_first_lanes(count), constant = lanes & ew_mask_lanes(is_constant);
    ew_rgbaxn color = {0};
    if (constant) {
        ew_surface_points points;
        points.normal = first_three(faces.sets[EW_NORMAL_PLANES][0]);
        points.gloss = faces.gloss;
        EW_WIDE(ew_shade)(&color, surface, &points, constant);
    }
    ew_i32xn planes =
        (int32_t)layer->planes.count + EW_LANE_INDEX * (int32_t)ew_plane_count(surface);
    ew_scatter_quads(
        &layer->faces.items[1 + first], 1,
        ew_f32xn_select(is_constant, color.rgb.x, (ew_f32xn)planes),
        ew_f32xn_select(is_constant, color.rgb.y, (ew_f32xn)ew_i32xn_splat(at->surface)),
        ew_f32xn_select(is_constant, color.rgb.z, faces.gloss),
        ew_f32xn_select(is_constant, color.alpha, ew_f32xn_splat(-1)));
    return constant == lanes ? EW_OK : add_planes(at, &faces, weights, count);
}

static ew_status find_surface(face_preparer *at, const ew_surface *surface)
{
    ew_layer *layer = at->layer;
    float key = 997 * surface->base.r + 1999 * surface->base.g + 3001 * surface->base.b;
    uint32_t *slot = &at->known[((uint32_t)key + surface->flags) % KNOWN_SURFACES];
    if (!*slot || memcmp((const char *)&layer->surfaces.items[*slot - 1], (const char *)surface,
                         sizeof *surface) != 0) {
        EW_PUSH(layer->surfaces, &layer->buffer.arena, *surface);
        *slot = (uint32_t)layer->surfaces.count;
    }
    at->surface = (int32_t)*slot - 1;
    return EW_OK;
}

static ew_status prepare_draw(face_preparer *at, ew_draw_record draw, size_t first)
{
    ew_layer *layer = at->layer;
    const ew_visible_set *visible = layer->buffer.job.visible;
    if (visible->view.glass != EW_GLASS_BLENDED &&
        ew_rules_of(visible, &visible->raster_scene->list.items[draw.instance], draw.run, false)
            .is_masked) {
        while (first < draw.end)
            layer->faces.items[++first].color = (ew_linear_rgba){.a = -0.0f};
        return EW_OK;
    }
    ew_surface surface = ew_surface_of(visible, draw.instance, draw.run);
    EW_TRY(find_surface(at, &surface));
    at->run = place_run(visible, draw.instance, &layer->surfaces.items[at->surface]);
    ew_affine to_eye = ew_affine_multiply(&visible->to_eye,
                                          &visible->raster_scene->list.items[draw.instance].matrix);
    at->projection = ew_tile_projection(&layer->buffer.job, &to_eye);
    at->is_mirrored = ew_determinant(&to_eye) < 0;
    for (; first < draw.end; first += EW_WIDTH)
        EW_TRY(prepare_batch(at, first, draw.end - first < EW_WIDTH ? draw.end - first : EW_WIDTH));
    return EW_OK;
}

ew_status EW_WIDE(ew_prepare_faces)(ew_layer *layer)
{
    ew_visibility_buffer *buffer = &layer->buffer;
    EW_RESERVE(layer->faces, &buffer->arena, 1 + buffer->triangles.count + EW_WIDTH);
    layer->faces.items[0].color = (ew_linear_rgba){0};
    layer->faces.count = 1 + buffer->triangles.count;
    face_preparer at = {layer};
    for (size_t i = 0; i < buffer->face_draws.count; i++)
        EW_TRY(prepare_draw(&at, buffer->face_draws.items[i],
                            i ? buffer->face_draws.items[i - 1].end : 0));
    return EW_OK;
}

/* ---- Ray hits ---- */

/* A ray has no footprint, and metal mirrors as the camera would see it there. */
static void find_hit_points(ew_surface_points *points, const placed_run *run,
                            const ew_camera *camera, const ew_surface_hit *hits, size_t count)
{
    uint32_t vertices[3 * EW_WIDTH];
    fetch_vertices(vertices, run->mesh, &hits->triangle, sizeof *hits / sizeof(uint32_t), count);
    face_batch faces;
    fetch_faces(&faces, run, vertices);
    ew_f32xn words[4];
    ew_gather_quads(words, hits, ew_i32xn_min(EW_LANE_INDEX, ew_i32xn_splat((int32_t)count - 1)));
    turn_normals(&faces, (ew_i32xn)words[3] != 0);
    corner_weights weights = {ew_f32xn_splat(1), words[1], words[2]};
    points->normal = first_three(interpolate(faces.sets[EW_NORMAL_PLANES], weights));
    points->gloss = faces.gloss;
    ew_vec3xn position =
        ew_vec3xn_add(faces.first, ew_vec3xn_add(ew_vec3xn_scale(faces.sides[0], weights.second),
                                                 ew_vec3xn_scale(faces.sides[1], weights.third)));
    points->view = camera->ortho ? ew_vec3xn_splat((ew_vec3){0, 0, -1})
                                 : ew_vec3xn_transform(position, &run->to_eye);
    if (run->surface->flags & EW_SURFACE_MAPPED) {
        attribute_set uv = interpolate(faces.sets[EW_UV_PLANES], weights);
        points->uv.middle = (ew_uvxn){uv.values[0], uv.values[1]};
        points->uv.across = points->uv.down = (ew_uvxn){0};
    }
    if (run->colors) {
        attribute_set color = interpolate(faces.sets[EW_COLOR_PLANES], weights);
        points->color = (ew_rgbaxn){first_three(color), color.values[3]};
    }
}

void EW_WIDE(ew_shade_surface_hits)(ew_linear_rgba *colors, const ew_visible_set *visible,
                                    uint32_t instance, const ew_surface *surface,
                                    const ew_surface_hit *hits, size_t count)
{
    placed_run run = place_run(visible, instance, surface);
    for (size_t first = 0; first < count; first += EW_WIDTH) {
        size_t taken = count - first < EW_WIDTH ? count - first : EW_WIDTH;
        ew_surface_points points;
        find_hit_points(&points, &run, &visible->viewport->camera, hits + first, taken);
        ew_rgbaxn color;
        EW_WIDE(ew_shade)(&color, surface, &points, ew_first_lanes(taken));
        ew_linear_rgba all[EW_WIDTH];
        ew_scatter_quads(all, 1, color.rgb.x, color.rgb.y, color.rgb.z, color.alpha);
        memcpy(colors + first, all, taken * sizeof *all);
    }
}
