/* Transforms the faces of passes, and clips, projects and strokes their lines. */
#include "render/passes/layout.h"

#include "lines/stroke/stroker.h"
#include "scene/camera.h"
#include "scene/color.h"
#include "scene/material.h"

#define MAX_PASS_TRIANGLES 16000000

#define PLASTIC_ROUGHNESS 0.5f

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
    const ew_mipmap *texture; /* of that pass, or NULL */
    EW_LIST(ew_stroke_point) polyline;
} pass_builder;

typedef struct {
    ew_vec3 position, normal;
    ew_uv uv;
    ew_rgba color;
} pass_vertex;

/* `screen` holds the corners in samples. A triangle that covers none is left out. */
static ew_status add_triangle(ew_pass_layout *layout, const pass_vertex corners[3], ew_box screen)
{
    int32_t width = layout->viewport.width, height = layout->viewport.height;
    float reach = 0.5f + EW_SNAPPING;
    ew_rect rect = {ew_clamp_to_grid(screen.min.x + 1 - reach, width),
                    ew_clamp_to_grid(screen.min.y + 1 - reach, height),
                    ew_clamp_to_grid(screen.max.x + reach, width),
                    ew_clamp_to_grid(screen.max.y + reach, height)};
    if (++layout->triangles_tried > MAX_PASS_TRIANGLES)
        return EW_FAIL(layout->error, EW_OVER_LIMIT,
                       "its passes draw more than the limit of %d triangles", MAX_PASS_TRIANGLES);
    if (ew_rect_is_empty(rect))
        return EW_OK;
    EW_PUSH(layout->rects, &layout->arena, rect);
    for (const pass_vertex *at = corners; at < corners + 3; at++) {
        EW_PUSH(layout->positions, &layout->arena, at->position);
        EW_PUSH(layout->normals, &layout->arena, ew_normal_pack(at->normal));
        EW_PUSH(layout->uvs, &layout->arena, at->uv);
        EW_PUSH(layout->colors, &layout->arena, at->color);
    }
    layout->runs.items[layout->runs.count - 1].triangles.count++;
    return EW_OK;
}

static float unit_range(float value)
{
    return value > 0 ? ew_min(value, 1) : 0;
}

/* In sRGB, from 0 to 1, and not premultiplied. */
static void vertex_color(float rgba[4], const pass_builder *t, uint32_t vertex)
{
    uint32_t given = t->pass->flags & EW_PASS_VERTEX_COLORS ? t->colors.size : 0;
    for (uint32_t c = 0; c < 4; c++)
        rgba[c] =
            c < given ? unit_range(t->colors.values[(size_t)vertex * t->colors.stride + c]) : 1;
}

static ew_rgba to_bytes(const float rgba[4])
{
    return (ew_rgba){
        (uint8_t)(unit_range(rgba[0]) * 255 + 0.5f), (uint8_t)(unit_range(rgba[1]) * 255 + 0.5f),
        (uint8_t)(unit_range(rgba[2]) * 255 + 0.5f), (uint8_t)(unit_range(rgba[3]) * 255 + 0.5f)};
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

/* In samples. A triangle that the near plane cuts may be anywhere. */
static ew_box on_screen(const ew_viewport *viewport, const ew_vec3 corners[3])
{
    ew_box screen = EW_EMPTY_BOX;
    int too_near = 0;
    for (int k = 0; k < 3; k++) {
        too_near += -corners[k].z < viewport->camera.near;
        screen = ew_box_add(
            screen, ew_scale(ew_eye_to_screen(&viewport->camera, corners[k]), viewport->factor));
    }
    return !too_near       ? screen
           : too_near == 3 ? EW_EMPTY_BOX
                           : (ew_box){{0, 0}, {viewport->width, viewport->height}};
}

/* Its normals are put on its front, whichever way the file has them. */
static ew_status add_face(const pass_builder *t, const uint32_t *vertex)
{
    const ew_vec3 at[] = {in_eye_space(t, vertex[0]), in_eye_space(t, vertex[1]),
                          in_eye_space(t, vertex[2])};
    ew_vec3 front = ew_area_normal(at[0], at[1], at[2]);
    pass_vertex corners[3];
    for (int k = 0; k < 3; k++) {
        ew_vec3 normal =
            ew_transform_vector(&t->to_eye, ew_normal_unpack(t->mesh->normals[vertex[k]]));
        float rgba[4];
        vertex_color(rgba, t, vertex[k]);
        corners[k] =
            (pass_vertex){at[k], ew_scale(ew_unit(normal), ew_dot(normal, front) < 0 ? -1 : 1),
                          uv_of(t, vertex[k]), to_bytes(rgba)};
    }
    return add_triangle(t->layout, corners, on_screen(&t->layout->viewport, at));
}

static ew_status add_faces(const pass_builder *t, ew_range triangles)
{
    for (uint32_t i = 0; i < triangles.count; i++)
        EW_TRY(add_face(t, t->mesh->triangles[triangles.first + i].vertex));
    return EW_OK;
}

/* ---- Lines ---- */

static ew_status add_stroke_triangle(void *context, const ew_stroke_point points[3])
{
    ew_pass_layout *layout = context;
    const ew_viewport *viewport = &layout->viewport;
    pass_vertex corners[3];
    ew_box screen = EW_EMPTY_BOX;
    for (int k = 0; k < 3; k++) {
        const float *attributes = points[k].attributes;
        ew_vec3 at = {(float)(points[k].x * viewport->factor),
                      (float)(points[k].y * viewport->factor)};
        screen = ew_box_add(screen, at);
        corners[k] = (pass_vertex){
            {at.x - 0.5f * viewport->width, 0.5f * viewport->height - at.y, attributes[REVERSED_Z]},
            {0, 0, 1},
            {attributes[U], attributes[V]},
            to_bytes(&attributes[RED])};
    }
    return add_triangle(layout, corners, screen);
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

static ew_status start_layer(const pass_builder *t, bool is_lines)
{
    ew_pass_layout *layout = t->layout;
    bool has_colors = t->pass->flags & EW_PASS_VERTEX_COLORS;
    ew_pbr material = ew_pbr_default();
    material.alpha_mode = EW_ALPHA_BLEND;
    material.roughness = PLASTIC_ROUGHNESS;
    material.unlit = is_lines || !(t->pass->flags & EW_PASS_LIT);
    EW_PUSH(layout->layers, &layout->arena, (ew_pass_layer){t->pass, is_lines});
    EW_PUSH(layout->textures, &layout->arena, (ew_run_textures){t->texture});
    EW_PUSH(layout->materials, &layout->arena, material);
    EW_PUSH(layout->runs, &layout->arena,
            (ew_run){{ew_color_direct(t->pass->color), EW_NONE,
                      EW_TWO_SIDED | EW_PBR | (has_colors ? EW_VERTEX_COLORS : 0)},
                     {(uint32_t)layout->rects.count}});
    return EW_OK;
}

static ew_status add_set(pass_builder *t, ew_pass_set set)
{
    ew_pass_layout *layout = t->layout;
    const ew_run *run = &t->mesh->runs[set.run];
    bool is_lines = !run->triangles.count || t->pass->flags & EW_PASS_SILHOUETTES;
    if (is_lines && layout->style->no_lines)
        return EW_OK;
    EW_TRY(start_layer(t, is_lines));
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
    const ew_mipmap **textures = layout->raster_scene->meshes[instance->mesh].pass_textures;
    ew_passes all = ew_mesh_passes(mesh);
    float widest = ew_max(ew_style_line_width(layout->style, camera->width, camera->height), 1);
    for (uint32_t p = 0; p < all.count; p++)
        widest = ew_max(widest, all.passes[p].line_width);
    pass_builder t = {layout, mesh, ew_affine_multiply(&camera->to_eye, &instance->matrix),
                      ew_mesh_attribute(mesh, "color"),
                      ew_viewport_depth_bias(&layout->viewport, EW_CONDITIONAL_DEPTH_BIAS * widest /
                                                                    2 * layout->viewport.factor)};
    for (uint32_t p = 0; p < all.count; p++) {
        t.pass = &all.passes[p];
        t.texture = textures ? textures[p] : NULL;
        for (uint32_t s = 0; s < t.pass->sets.count; s++)
            EW_TRY(add_set(&t, all.sets[t.pass->sets.first + s]));
    }
    return EW_OK;
}
