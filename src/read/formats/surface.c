#include "read/formats/surface.h"

#include "mesh/polygon.h"
#include "scene/color.h"
#include "scene/origin.h"

#include <assert.h>
#include <stdlib.h>

/* Points are welded across the rounding of a float, which goes with the size of the mesh. The
 * second bound keeps the detail of a small thing on a vast ground. */
#define WELD_PER_DIAGONAL 1e-6f
#define WELD_PER_TYPICAL_SIDE 1e-3f
#define SAMPLED_SIDES 63

#define POINTS_BETWEEN_LOOKS 1024

#define FLAT_COSINE 0.9999985f /* 0.1 degrees */

ew_status ew_surface_start(ew_surface *surface, ew_source *source, ew_up up, float metres_per_unit)
{
    ew_model *model = source->builder->model;
    *surface = (ew_surface){source, source->scratch, {source}, model->origin};
    model->up = up;
    model->metres_per_unit = metres_per_unit;
    uint32_t material;
    EW_TRY(ew_material_add(&material, &surface->materials, EW_INHERITED, (ew_texture){0},
                           EW_TWO_SIDED));
    return ew_material_add(&material, &surface->materials, EW_INHERITED_EDGE, (ew_texture){0},
                           EW_TWO_SIDED);
}

ew_status ew_surface_add_bad_point(ew_surface *surface, ew_double3 point)
{
    surface->bad_point_count++;
    surface->bad_point = point;
    EW_PUSH(surface->points, surface->scratch, (ew_vec3){NAN, NAN, NAN});
    return EW_OK;
}

static bool is_bad(const ew_surface *surface, uint32_t point)
{
    return isnan(surface->points.items[point].x);
}

static ew_status note_bad_point(ew_surface *surface)
{
    return EW_SOURCE_NOTE(surface->source, EW_NOTE_INCOMPLETE,
                          "left out what uses a vertex that is not three numbers within %.0f",
                          EW_MAX_COORDINATE);
}

/* Brings the lists that go with the faces up to their length. */
static ew_status pad_uvs(ew_surface *surface)
{
    size_t missing = 4 * surface->faces.count - surface->face_uvs.count;
    EW_RESERVE(surface->face_uvs, surface->scratch, missing);
    while (missing--)
        surface->face_uvs.items[surface->face_uvs.count++] = (ew_uv){0};
    return EW_OK;
}

static ew_status pad_normals(ew_surface *surface)
{
    size_t missing = 4 * surface->faces.count - surface->face_normals.count;
    EW_RESERVE(surface->face_normals, surface->scratch,
               4 * surface->faces.capacity - surface->face_normals.count);
    while (missing--)
        surface->face_normals.items[surface->face_normals.count++] = (ew_vec3){0};
    return EW_OK;
}

static ew_status set_uvs(ew_surface *surface, const ew_corner *corners, size_t count,
                         const ew_file_material *material)
{
    EW_TRY(pad_uvs(surface));
    ew_uv *uvs = surface->face_uvs.items + surface->face_uvs.count - 4;
    for (size_t k = 0; k < count; k++) {
        ew_uv uv = corners[k].uv == EW_NONE ? (ew_uv){0} : surface->uvs.items[corners[k].uv];
        uv = (ew_uv){uv.u * material->uv_scale.u + material->uv_offset.u,
                     uv.v * material->uv_scale.v + material->uv_offset.v};
        if (fabsf(uv.u) <= EW_MAX_COORDINATE && fabsf(uv.v) <= EW_MAX_COORDINATE)
            uvs[k] = uv;
    }
    return EW_OK;
}

/* Normals are turned to the side from which their face runs anticlockwise. */
static ew_status set_normals(ew_surface *surface, const ew_corner *corners, size_t count)
{
    EW_TRY(pad_normals(surface));
    ew_vec3 *normals = surface->face_normals.items + surface->face_normals.count - 4;
    ew_vec3 sum = {0};
    for (size_t k = 0; k < count; k++)
        if (corners[k].normal != EW_NONE) {
            normals[k] = surface->normals.items[corners[k].normal];
            sum = ew_add(sum, normals[k]);
        }
    const ew_vec3 *at = surface->points.items;
    ew_vec3 front =
        ew_area_normal(at[corners[0].point], at[corners[1].point], at[corners[2].point]);
    if (ew_dot(sum, front) < 0)
        for (size_t k = 0; k < count; k++)
            normals[k] = ew_scale(normals[k], -1);
    return EW_OK;
}

static ew_status check_size(ew_surface *surface)
{
    if (surface->baked_count + surface->faces.count + surface->lines.count < EW_MAX_SOUP_PRIMITIVES)
        return EW_OK;
    return EW_SOURCE_FAIL(surface->source, EW_OVER_LIMIT, "has more than %d faces and lines",
                          EW_MAX_SOUP_PRIMITIVES);
}

static bool is_textured(const ew_surface *surface, uint32_t material)
{
    return surface->materials.list.items[material].texture.bytes;
}

/* A triangle or a flat, convex quad. */
static inline ew_status add_face(ew_surface *surface, const ew_corner *corners, size_t count,
                                 uint32_t material)
{
    EW_TRY(check_size(surface));
    EW_PUSH(surface->faces, surface->scratch,
            (ew_soup_face){{corners[0].point, corners[1].point, corners[2].point,
                            count == 4 ? corners[3].point : EW_NONE},
                           material});
    if (is_textured(surface, material))
        EW_TRY(set_uvs(surface, corners, count, &surface->materials.list.items[material]));
    return corners[0].normal == EW_NONE ? EW_OK : set_normals(surface, corners, count);
}

static ew_status add_split(ew_surface *surface, const ew_corner *corners, uint32_t count,
                           uint32_t material)
{
    EW_RESERVE(surface->outline, surface->scratch, count);
    EW_RESERVE(surface->pieces, surface->scratch, count);
    for (uint32_t k = 0; k < count; k++)
        surface->outline.items[k] = corners[k].point;
    EW_TRY(ew_polygon_triangulate(surface->pieces.items, surface->points.items,
                                  surface->outline.items, count, surface->scratch));
    for (uint32_t t = 0; t + 2 < count; t++) {
        const uint32_t *at = surface->pieces.items[t].vertex;
        ew_corner piece[3] = {corners[at[0]], corners[at[1]], corners[at[2]]};
        EW_TRY(add_face(surface, piece, 3, material));
    }
    return EW_OK;
}

/* The diagonal of a warped quad is an edge like any other, which a silhouette may follow. */
static ew_status add_quad(ew_surface *surface, const ew_corner *corners, uint32_t material)
{
    ew_vec3 a = surface->points.items[corners[0].point];
    ew_vec3 b = surface->points.items[corners[1].point];
    ew_vec3 c = surface->points.items[corners[2].point];
    ew_vec3 d = surface->points.items[corners[3].point];
    float cosine = ew_dot(ew_unit(ew_area_normal(a, b, c)), ew_unit(ew_area_normal(a, c, d)));
    if (!(cosine > 0 && ew_dot(ew_area_normal(b, c, d), ew_area_normal(b, d, a)) > 0))
        return add_split(surface, corners, 4, material);
    if (cosine > FLAT_COSINE)
        return add_face(surface, corners, 4, material);
    EW_TRY(add_face(surface, corners, 3, material));
    return add_face(surface, (ew_corner[]){corners[0], corners[2], corners[3]}, 3, material);
}

static ew_status take_point_colors(uint32_t *material, ew_surface *surface,
                                   const ew_corner *corners, size_t count)
{
    size_t r = count / 2, g = r, b = r, a = r;
    for (size_t k = 0; k < count; k++) {
        if (corners[k].point >= surface->colors.count)
            return EW_OK;
        ew_rgba color = surface->colors.items[corners[k].point];
        r += color.r, g += color.g, b += color.b, a += color.a;
    }
    /* Some programs write 0 for an alpha that they do not use. */
    return ew_material_of_color(
        material, &surface->materials,
        (ew_rgba){r / count, g / count, b / count, a < count ? 255 : a / count});
}

static ew_status choose_material(uint32_t *material, ew_surface *surface, const ew_corner *corners,
                                 size_t count)
{
    if (is_textured(surface, *material)) {
        if (corners[0].uv != EW_NONE)
            return EW_OK;
        EW_TRY(ew_material_of_color(material, &surface->materials,
                                    surface->materials.list.items[*material].color.face));
    }
    return surface->colors.count ? take_point_colors(material, surface, corners, count) : EW_OK;
}

ew_status ew_surface_add_polygon(ew_surface *surface, const ew_corner *corners, size_t count,
                                 uint32_t material)
{
    if (count < 3)
        return EW_SOURCE_NOTE(surface->source, EW_NOTE_WARNING,
                              "ignored a face with fewer than three corners");
    if (count > EW_MAX_POLYGON_CORNERS)
        return EW_SOURCE_FAIL(surface->source, EW_OVER_LIMIT, "a face has more than %d corners",
                              EW_MAX_POLYGON_CORNERS);
    for (size_t k = 0; surface->bad_point_count && k < count; k++)
        if (is_bad(surface, corners[k].point))
            return note_bad_point(surface);
    EW_TRY(choose_material(&material, surface, corners, count));
    if (count == 3)
        return add_face(surface, corners, 3, material);
    if (count == 4)
        return add_quad(surface, corners, material);
    return add_split(surface, corners, (uint32_t)count, material);
}

ew_status ew_surface_add_line(ew_surface *surface, uint32_t from, uint32_t to, uint32_t material)
{
    if (is_bad(surface, from) || is_bad(surface, to))
        return note_bad_point(surface);
    EW_TRY(check_size(surface));
    EW_PUSH(surface->lines, surface->scratch,
            (ew_soup_line){{from, to, EW_NONE, EW_NONE},
                           material == EW_PLAIN_FACES ? EW_PLAIN_LINES : material});
    return EW_OK;
}

/* The points of a face, or of a line after the last face. They end with EW_NONE or at four. */
static inline uint32_t *points_of(ew_surface *surface, size_t index)
{
    return index < surface->faces.count ? surface->faces.items[index].point
                                        : surface->lines.items[index - surface->faces.count].point;
}

static ew_range used_points(ew_surface *surface, size_t count)
{
    uint32_t lowest = EW_NONE;
    uint32_t end = 0;
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 4; k++) {
            uint32_t point = points_of(surface, i)[k];
            lowest = point < lowest ? point : lowest;
            end = point + 1 > end ? point + 1 : end;
        }
    return (ew_range){lowest, end - lowest};
}

/* An object's points are mostly a stretch of the file's. Where they are not, they are copied, so
 * that many objects never cost their number times all the points. */
static ew_status gather_points(ew_soup *soup, ew_surface *surface)
{
    size_t count = surface->faces.count + surface->lines.count;
    ew_range used = used_points(surface, count);
    if (used.count <= 4 * count && !surface->bad_point_count) {
        soup->points = surface->points.items + used.first;
        soup->point_count = used.count;
        for (size_t i = 0; used.first && i < count; i++)
            for (int k = 0; k < 4 && points_of(surface, i)[k] != EW_NONE; k++)
                points_of(surface, i)[k] -= used.first;
        return EW_OK;
    }
    ew_vec3 *copies;
    EW_NEW(copies, surface->scratch, 4 * count);
    soup->points = copies;
    for (size_t i = 0; i < count; i++) {
        uint32_t *points = points_of(surface, i);
        for (int k = 0; k < 4 && points[k] != EW_NONE; k++) {
            copies[soup->point_count] = surface->points.items[points[k]];
            points[k] = (uint32_t)soup->point_count++;
        }
    }
    return EW_OK;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float weld_distance(const ew_soup *soup)
{
    size_t count = soup->face_count < SAMPLED_SIDES ? soup->face_count : SAMPLED_SIDES;
    if (!count)
        return 0;
    float sides[SAMPLED_SIDES];
    for (size_t i = 0; i < count; i++) {
        const uint32_t *point = soup->faces[i * soup->face_count / count].point;
        sides[i] = ew_length(ew_sub(soup->points[point[0]], soup->points[point[1]]));
    }
    qsort(sides, count, sizeof *sides, compare_floats);
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < soup->point_count; i++)
        box = ew_box_add(box, soup->points[i]);
    return ew_min(WELD_PER_DIAGONAL * ew_box_diagonal(box),
                  WELD_PER_TYPICAL_SIDE * sides[count / 2]);
}

ew_status ew_surface_bake(uint32_t *mesh, ew_surface *surface)
{
    assert(!ew_surface_is_empty(surface));
    ew_soup soup = {.faces = surface->faces.items,
                    .face_count = surface->faces.count,
                    .lines = surface->lines.items,
                    .line_count = surface->lines.count};
    if (surface->face_uvs.count) {
        EW_TRY(pad_uvs(surface));
        soup.uvs = surface->face_uvs.items;
    }
    if (surface->face_normals.count) {
        EW_TRY(pad_normals(surface));
        soup.normals = surface->face_normals.items;
    }
    ew_mark mark = ew_arena_mark(surface->scratch);
    EW_TRY(gather_points(&soup, surface));
    EW_TRY(ew_materials_compact(&soup, surface->faces.items, surface->lines.items,
                                &surface->materials));
    ew_mesh baked = {.totals.bounds = EW_EMPTY_BOX};
    ew_bake_options options = {surface->source->crease_degrees, weld_distance(&soup)};
    if (!surface->source->is_for_fingerprint)
        EW_TRY(ew_mesh_bake(&baked, &soup, options, surface->source->builder->arena,
                            surface->scratch));
    ew_arena_rewind(surface->scratch, mark);

    surface->baked_count += soup.face_count + soup.line_count;
    surface->faces.count = surface->lines.count = 0;
    surface->face_uvs.count = surface->face_normals.count = 0;
    return ew_builder_mesh(mesh, surface->source->builder, &baked);
}

ew_status ew_surface_place(ew_surface *surface, uint32_t mesh, const char *name,
                           const ew_affine *matrix)
{
    assert(mesh < surface->source->builder->meshes.count);
    ew_placement placement = {.matrix = EW_IDENTITY, .target = mesh};
    EW_TRY(ew_builder_color(&placement.color, surface->source->builder, EW_INHERITED));
    if (*name) {
        ew_placement inner = placement;
        placement.flags = EW_PLACES_GROUP;
        EW_TRY(ew_builder_group(&placement.target, surface->source->builder, name, EW_GROUP_PART,
                                &inner, 1, NULL, 0));
    }
    placement.matrix = *matrix;
    EW_PUSH(surface->placements, surface->scratch, placement);
    return EW_OK;
}

ew_status ew_surface_end_object(ew_surface *surface, const char *name)
{
    if (ew_surface_is_empty(surface))
        return EW_OK;
    uint32_t mesh;
    EW_TRY(ew_surface_bake(&mesh, surface));
    return ew_surface_place(surface, mesh, name, &EW_IDENTITY);
}

ew_status ew_surface_note_zero_tail(ew_surface *surface, ew_bytes faces)
{
    if (!ew_ends_in_zeros(faces, 64))
        return EW_OK;
    return EW_SOURCE_NOTE(surface->source, EW_NOTE_INCOMPLETE, "is cut short: it ends in zeros");
}

/* Most files are one object, which need not be baked to see that it lies far out. */
static bool finds_better_origin(ew_double3 *shift, const ew_surface *surface)
{
    if (surface->baked_count || ew_surface_is_empty(surface))
        return surface->bad_point_count && surface->bad_point_count == surface->points.count &&
               ew_origin_for(shift, surface->bad_point, surface->bad_point);
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < surface->points.count; i++) {
        box = is_bad(surface, (uint32_t)i) ? box : ew_box_add(box, surface->points.items[i]);
        /* A box that is near stays near, however it grows. */
        if (i % POINTS_BETWEEN_LOOKS == POINTS_BETWEEN_LOOKS - 1 && !ew_origin_for_box(shift, box))
            return false;
    }
    return ew_origin_for_box(shift, box);
}

ew_status ew_surface_finish(ew_surface *surface, const char *name)
{
    ew_builder *builder = surface->source->builder;
    builder->has_stopped = builder->may_stop && finds_better_origin(&builder->shift, surface);
    if (builder->has_stopped)
        return EW_OK;
    EW_TRY(ew_surface_end_object(surface, name));
    builder->has_points = !surface->baked_count && surface->points.count > surface->bad_point_count;
    uint32_t root;
    return ew_builder_group(&root, builder, surface->source->name, EW_GROUP_MODEL,
                            surface->placements.items, surface->placements.count, NULL, 0);
}
