/* Projects, lights and strokes what the passes of one instance draw. */
#include "lines/stroke/stroker.h"
#include "render/gl/passes.h"
#include "scene/camera.h"
#include "scene/color.h"

#define MAX_PASS_TRIANGLES 16000000

/* The attributes of an ew_stroke_point. */
enum {
    REVERSED_Z,
    U,
    V,
    RED /* and green, blue and alpha */
};

typedef struct {
    ew_pass_layout *layout;
    const ew_mesh *mesh;
    ew_affine to_eye;
    ew_attribute colors;
    ew_depth_bias bias; /* one for all passes, so that a narrow line can lie on a wide one */
    const ew_pass *pass;
    EW_LIST(ew_stroke_point) polyline;
} pass_builder;

static ew_status add_triangle(ew_pass_layout *layout, const ew_pass_vertex corners[3])
{
    if (++layout->triangle_count > MAX_PASS_TRIANGLES)
        return EW_FAIL(layout->error, EW_OVER_LIMIT,
                       "its passes draw more than the limit of %d triangles", MAX_PASS_TRIANGLES);
    ew_pass_layer *layer = &layout->layers.items[layout->layers.count - 1];
    ew_pass_batch *batch = layer->last;
    if (!batch || batch->count == EW_COUNT(batch->vertices)) {
        EW_NEW(batch, &layout->arena, 1);
        *batch = (ew_pass_batch){.bounds = EW_EMPTY_BOX};
        *(layer->last ? &layer->last->next : &layer->first) = batch;
        layer->last = batch;
    }
    for (const ew_pass_vertex *at = corners; at < corners + 3; at++) {
        batch->vertices[batch->count++] = *at;
        batch->bounds = at->w > 0
                            ? ew_box_add(batch->bounds, (ew_vec3){at->x / at->w, at->y / at->w})
                            : (ew_box){{-FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX}};
    }
    return EW_OK;
}

static float unit_range(float value)
{
    return value > 0 ? ew_min(value, 1) : 0;
}

/* From 0 to 1, and not premultiplied. */
static void vertex_color(float rgba[4], const pass_builder *t, uint32_t vertex)
{
    ew_rgba color = t->pass->color;
    const uint8_t channels[] = {color.r, color.g, color.b, color.a};
    uint32_t given = t->pass->flags & EW_PASS_VERTEX_COLORS ? t->colors.size : 0;
    for (uint32_t c = 0; c < 4; c++)
        rgba[c] =
            channels[c] / 255.0f *
            (c < given ? unit_range(t->colors.values[(size_t)vertex * t->colors.stride + c]) : 1);
}

static ew_rgba lit(const float rgba[4], float light)
{
    float alpha = 255 * unit_range(rgba[3]);
    return (ew_rgba){(uint8_t)(unit_range(rgba[0] * light) * alpha + 0.5f),
                     (uint8_t)(unit_range(rgba[1] * light) * alpha + 0.5f),
                     (uint8_t)(unit_range(rgba[2] * light) * alpha + 0.5f),
                     (uint8_t)(alpha + 0.5f)};
}

static ew_uv uv_of(const pass_builder *t, uint32_t vertex)
{
    return t->mesh->uvs ? t->mesh->uvs[vertex] : (ew_uv){0};
}

static ew_vec3 in_eye_space(const pass_builder *t, uint32_t vertex)
{
    return ew_transform(&t->to_eye, t->mesh->positions[vertex]);
}

/* Whether a triangle in the eye's space runs anticlockwise as the eye sees it. */
static bool faces_eye(const pass_builder *t, ew_vec3 a, ew_vec3 b, ew_vec3 c)
{
    ew_vec3 normal = ew_area_normal(a, b, c);
    return t->layout->viewport.camera.ortho ? normal.z > 0 : ew_dot(normal, a) < 0;
}

/* ---- Faces ---- */

static ew_status add_face(const pass_builder *t, const uint32_t *vertex,
                          const ew_shaded_surface *surface)
{
    const ew_viewport *viewport = &t->layout->viewport;
    const ew_vec3 at[] = {in_eye_space(t, vertex[0]), in_eye_space(t, vertex[1]),
                          in_eye_space(t, vertex[2])};
    ew_vec3 front = ew_unit(ew_area_normal(at[0], at[1], at[2]));
    front = ew_scale(front, faces_eye(t, at[0], at[1], at[2]) ? 1 : -1);
    ew_vec3x8 normals = {0};
    for (int k = 0; k < 3; k++) {
        ew_vec3 normal =
            ew_transform_vector(&t->to_eye, ew_normal_unpack(t->mesh->normals[vertex[k]]));
        normal = ew_scale(normal, ew_dot(normal, front) < 0 ? -1 : 1);
        ew_vec3x8_set(&normals, k, t->layout->style->shading == EW_SHADING_FLAT ? front : normal);
    }
    ew_f32x8 light;
    ew_shade(&light, surface, &normals);

    ew_pass_vertex corners[3];
    for (int k = 0; k < 3; k++) {
        float w = viewport->camera.ortho ? 1 : -at[k].z;
        float rgba[4];
        vertex_color(rgba, t, vertex[k]);
        corners[k] =
            (ew_pass_vertex){0.5f * viewport->width * w + viewport->focal * at[k].x,
                             0.5f * viewport->height * w - viewport->focal * at[k].y,
                             viewport->camera.ortho ? ew_reversed_z(viewport, -at[k].z)
                                                    : viewport->gain + viewport->offset * w,
                             w,
                             uv_of(t, vertex[k]),
                             lit(rgba, light[k])};
    }
    return add_triangle(t->layout, corners);
}

static ew_status add_faces(const pass_builder *t, ew_range triangles)
{
    ew_shading shading = t->pass->flags & EW_PASS_LIT ? t->layout->style->shading : EW_SHADING_NONE;
    ew_shaded_surface surface = ew_surface_of(ew_color_direct(t->pass->color), shading, 0);
    for (uint32_t i = 0; i < triangles.count; i++)
        EW_TRY(add_face(t, t->mesh->triangles[triangles.first + i].vertex, &surface));
    return EW_OK;
}

/* ---- Lines ---- */

static ew_status add_stroke_triangle(void *context, const ew_stroke_point points[3])
{
    ew_pass_layout *layout = context;
    ew_pass_vertex corners[3];
    for (int k = 0; k < 3; k++) {
        const float *attributes = points[k].attributes;
        corners[k] = (ew_pass_vertex){(float)(points[k].x * layout->viewport.factor),
                                      (float)(points[k].y * layout->viewport.factor),
                                      attributes[REVERSED_Z],
                                      1,
                                      {attributes[U], attributes[V]},
                                      lit(&attributes[RED], 1)};
    }
    return add_triangle(layout, corners);
}

static ew_status end_polyline(pass_builder *t, const ew_pass *style)
{
    const ew_camera *camera = &t->layout->viewport.camera;
    ew_stroker stroker = {style, camera->width, camera->height, add_stroke_triangle, t->layout};
    size_t count = t->polyline.count;
    t->polyline.count = 0;
    return ew_stroke(&stroker, t->polyline.items, count);
}

static ew_status extend_polyline(pass_builder *t, ew_line line, float share)
{
    const ew_viewport *viewport = &t->layout->viewport;
    ew_vec3 at = ew_add(ew_scale(in_eye_space(t, line.vertex[0]), 1 - share),
                        ew_scale(in_eye_space(t, line.vertex[1]), share));
    at.z = ew_min(at.z, -viewport->camera.near);
    ew_vec3 screen = ew_eye_to_screen(&viewport->camera, at);
    ew_stroke_point point = {screen.x, screen.y};
    point.attributes[REVERSED_Z] =
        ew_min(t->bias.gain * ew_reversed_z(viewport, screen.z) + t->bias.offset, 1);
    for (int end = 0; end < 2; end++) {
        float weight = end ? share : 1 - share, rgba[4];
        vertex_color(rgba, t, line.vertex[end]);
        for (int c = 0; c < 4; c++)
            point.attributes[RED + c] += weight * rgba[c];
        point.attributes[U] += weight * uv_of(t, line.vertex[end]).u;
        point.attributes[V] += weight * uv_of(t, line.vertex[end]).v;
    }
    EW_PUSH(t->polyline, &t->layout->arena, point);
    return EW_OK;
}

/* Clips a line to the near and far planes, and adds it to the polyline. */
static ew_status add_segment(pass_builder *t, const ew_pass *style, ew_line line, bool continues)
{
    const ew_camera *camera = &t->layout->viewport.camera;
    float depth = -in_eye_space(t, line.vertex[0]).z,
          rise = -in_eye_space(t, line.vertex[1]).z - depth;
    float near = (camera->near - depth) / rise, far = (camera->far - depth) / rise;
    float from = fmaxf(fminf(near, far), 0), to = fminf(fmaxf(near, far), 1);
    if (!continues || from > 0 || from >= to)
        EW_TRY(end_polyline(t, style));
    if (from >= to)
        return EW_OK;
    if (!t->polyline.count)
        EW_TRY(extend_polyline(t, line, from));
    return extend_polyline(t, line, to);
}

static ew_status add_lines(pass_builder *t, const ew_pass *style, const ew_line *lines,
                           ew_range range)
{
    const ew_vec3 *at = t->mesh->positions;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        bool continues =
            i > range.first && ew_same_point(at[lines[i - 1].vertex[1]], at[lines[i].vertex[0]]);
        EW_TRY(add_segment(t, style, lines[i], continues));
    }
    return end_polyline(t, style);
}

/* Silhouette edges are not chained, so round caps stand in for joins. */
static ew_status add_silhouettes(pass_builder *t, const ew_run *run)
{
    ew_pass style = {.line_width = t->pass->line_width, .join = EW_JOIN_ROUND, .cap = EW_CAP_ROUND};
    for (uint32_t i = 0; i < run->pairs.count; i++) {
        ew_pair pair = t->mesh->pairs[run->pairs.first + i];
        ew_vec3 p0 = in_eye_space(t, pair.p0), p1 = in_eye_space(t, pair.p1);
        if (faces_eye(t, p0, p1, in_eye_space(t, pair.a)) !=
            faces_eye(t, p1, p0, in_eye_space(t, pair.b)))
            EW_TRY(add_segment(t, &style, (ew_line){{pair.p0, pair.p1}}, false));
    }
    return add_lines(t, &style, t->mesh->creases, run->creases);
}

/* ---- Passes ---- */

static ew_status add_set(pass_builder *t, ew_pass_set set, uint32_t texture)
{
    ew_pass_layout *layout = t->layout;
    const ew_run *run = &t->mesh->runs[set.run];
    bool is_lines = !run->triangles.count || t->pass->flags & EW_PASS_SILHOUETTES;
    if (is_lines && layout->style->no_lines)
        return EW_OK;
    EW_PUSH(layout->layers, &layout->arena, (ew_pass_layer){t->pass, texture, is_lines});
    if (run->triangles.count)
        return is_lines ? add_silhouettes(t, run) : add_faces(t, run->triangles);
    ew_pass style = *t->pass;
    if (!set.is_wide) {
        style.line_width = ew_style_line_width(layout->style, layout->viewport.camera.width,
                                               layout->viewport.camera.height);
        style.join = EW_JOIN_BEVEL;
        style.cap = EW_CAP_BUTT;
    }
    return add_lines(t, &style, t->mesh->edges, run->edges);
}

ew_status ew_lay_out_passes(ew_pass_layout *layout, const ew_instance *instance)
{
    const ew_camera *camera = &layout->viewport.camera;
    const ew_mesh *mesh = &layout->raster_scene->model->meshes[instance->mesh];
    const uint32_t *textures = layout->raster_scene->meshes[instance->mesh].textures;
    ew_passes all = ew_mesh_passes(mesh);
    float widest = ew_max(ew_style_line_width(layout->style, camera->width, camera->height), 1);
    for (uint32_t p = 0; p < all.count; p++)
        widest = ew_max(widest, all.passes[p].line_width);
    pass_builder t = {layout, mesh, ew_affine_multiply(&camera->to_eye, &instance->matrix),
                      ew_mesh_attribute(mesh, "color"),
                      ew_viewport_depth_bias(&layout->viewport, EW_CONDITIONAL_DEPTH_BIAS * widest /
                                                                    2 * layout->viewport.factor)};
    for (t.pass = all.passes; t.pass < all.passes + all.count; t.pass++)
        for (uint32_t s = 0; s < t.pass->sets.count; s++)
            EW_TRY(add_set(&t, all.sets[t.pass->sets.first + s],
                           t.pass->texture == EW_NONE ? EW_NONE : textures[t.pass->texture]));
    return EW_OK;
}
