/* Polygons are triangulated and given materials as they come; each object is baked as it ends. */
#include "read/formats/importer.h"

#include "mesh/polygon.h"
#include "scene/origin.h"

#include <assert.h>
#include <stdlib.h>

/* The weld distance covers float rounding, which grows with the mesh's diagonal. It is capped by
 * the median of some sampled edges, to keep the detail of a small object on a vast ground plane. */
#define WELD_PER_DIAGONAL 1e-6f
#define WELD_PER_TYPICAL_SIDE 1e-3f
#define SAMPLED_SIDES 63

#define POINTS_BETWEEN_TESTS 1024

#define FLAT_COSINE 0.9999985f /* 0.1 degrees */

ew_status ew_importer_start(ew_importer *importer, ew_source *source, ew_up up,
                            float metres_per_unit)
{
    ew_model *model = source->builder->model;
    *importer = (ew_importer){source, source->scratch, .origin = model->origin,
                              .denoises = source->denoises, .name = ""};
    model->flags = EW_UNIT_ASSUMED | EW_UP_ASSUMED;
    model->up = up;
    model->metres_per_unit = metres_per_unit;
    return ew_materials_start(&importer->materials, source);
}

ew_status ew_importer_add_bad_point(ew_importer *importer, ew_double3 point)
{
    importer->bad_point_count++;
    importer->bad_point = point;
    EW_PUSH(importer->points, importer->scratch, (ew_vec3){NAN, NAN, NAN});
    return EW_OK;
}

static bool is_bad(const ew_importer *importer, uint32_t point)
{
    return isnan(importer->points.items[point].x);
}

static ew_status note_bad_point(ew_importer *importer)
{
    return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                          "left out what uses a vertex that is not three numbers within %.0f",
                          EW_MAX_COORDINATE);
}

/* Extends a list of attributes with zeros, to four items for each face. */
#define PAD(list)                                                                                  \
    do {                                                                                           \
        size_t missing = 4 * importer->faces.count - (list).count;                                 \
        EW_RESERVE(list, importer->scratch, 4 * importer->faces.capacity - (list).count);          \
        memset((list).items + (list).count, 0, missing * sizeof *(list).items);                    \
        (list).count += missing;                                                                   \
    } while (0)

static bool is_in_range(ew_uv uv)
{
    return fabsf(uv.u) <= EW_MAX_COORDINATE && fabsf(uv.v) <= EW_MAX_COORDINATE;
}

static ew_uv uv_of(const ew_importer *importer, ew_face_vertex corner)
{
    ew_uv uv = corner.uv == EW_NONE ? (ew_uv){0} : importer->uvs.items[corner.uv];
    return is_in_range(uv) ? uv : (ew_uv){0};
}

/* A decal has no transform of its own, so that is applied here. */
static ew_status set_uvs(ew_importer *importer, const ew_face_vertex *corners, size_t count,
                         const ew_file_material *material)
{
    PAD(importer->face_uvs);
    ew_uv *uvs = importer->face_uvs.items + importer->face_uvs.count - 4;
    for (size_t k = 0; k < count; k++) {
        ew_uv uv = uv_of(importer, corners[k]);
        uv = material->base.flags & EW_PBR ? uv : ew_pbr_uv(&material->pbr, uv);
        if (is_in_range(uv))
            uvs[k] = uv;
    }
    return EW_OK;
}

static ew_status set_colors(ew_importer *importer, const ew_face_vertex *corners, size_t count)
{
    PAD(importer->face_colors);
    ew_rgba *colors = importer->face_colors.items + importer->face_colors.count - 4;
    for (size_t k = 0; k < count; k++)
        colors[k] = importer->colors.items[corners[k].color];
    return EW_OK;
}

/* Flips normals that disagree with their face's winding. */
static ew_status set_normals(ew_importer *importer, const ew_face_vertex *corners, size_t count)
{
    PAD(importer->face_normals);
    ew_vec3 *normals = importer->face_normals.items + importer->face_normals.count - 4;
    ew_vec3 sum = {0};
    for (size_t k = 0; k < count; k++)
        if (corners[k].normal != EW_NONE) {
            normals[k] = importer->normals.items[corners[k].normal];
            sum = ew_add(sum, normals[k]);
        }
    const ew_vec3 *at = importer->points.items;
    ew_vec3 front =
        ew_area_normal(at[corners[0].point], at[corners[1].point], at[corners[2].point]);
    if (ew_dot(sum, front) < 0)
        for (size_t k = 0; k < count; k++)
            normals[k] = ew_scale(normals[k], -1);
    return EW_OK;
}

static ew_status check_size(ew_importer *importer)
{
    if (importer->baked_count + importer->faces.count + importer->lines.count <
        EW_MAX_SOUP_PRIMITIVES)
        return EW_OK;
    return EW_SOURCE_FAIL(importer->source, EW_OVER_LIMIT, "has more than %d faces and lines",
                          EW_MAX_SOUP_PRIMITIVES);
}

/* A triangle or a flat, convex quad. */
static inline ew_status add_face(ew_importer *importer, const ew_face_vertex *corners, size_t count,
                                 uint32_t material)
{
    EW_TRY(check_size(importer));
    EW_PUSH(importer->faces, importer->scratch,
            (ew_soup_face){{corners[0].point, corners[1].point, corners[2].point,
                            count == 4 ? corners[3].point : EW_NONE},
                           material});
    const ew_material_entry *entry = &importer->materials.list.items[material];
    if (entry->has_textures)
        EW_TRY(set_uvs(importer, corners, count, &entry->given));
    if (entry->given.base.flags & EW_VERTEX_COLORS)
        EW_TRY(set_colors(importer, corners, count));
    return corners[0].normal == EW_NONE ? EW_OK : set_normals(importer, corners, count);
}

static ew_status add_triangulated(ew_importer *importer, const ew_face_vertex *corners,
                                  uint32_t count, uint32_t material)
{
    EW_RESERVE(importer->outline, importer->scratch, count);
    EW_RESERVE(importer->triangles, importer->scratch, count);
    for (uint32_t k = 0; k < count; k++)
        importer->outline.items[k] = corners[k].point;
    EW_TRY(ew_polygon_triangulate(importer->triangles.items, importer->points.items,
                                  importer->outline.items, count, importer->scratch));
    for (uint32_t t = 0; t + 2 < count; t++) {
        const uint32_t *at = importer->triangles.items[t].vertex;
        ew_face_vertex triangle[3] = {corners[at[0]], corners[at[1]], corners[at[2]]};
        EW_TRY(add_face(importer, triangle, 3, material));
    }
    return EW_OK;
}

/* The diagonal of a non-planar quad is an edge like any other, which a silhouette may follow. */
static ew_status add_quad(ew_importer *importer, const ew_face_vertex *corners, uint32_t material)
{
    ew_vec3 a = importer->points.items[corners[0].point];
    ew_vec3 b = importer->points.items[corners[1].point];
    ew_vec3 c = importer->points.items[corners[2].point];
    ew_vec3 d = importer->points.items[corners[3].point];
    float cosine = ew_dot(ew_unit(ew_area_normal(a, b, c)), ew_unit(ew_area_normal(a, c, d)));
    if (!(cosine > 0 && ew_dot(ew_area_normal(b, c, d), ew_area_normal(b, d, a)) > 0))
        return add_triangulated(importer, corners, 4, material);
    if (cosine > FLAT_COSINE)
        return add_face(importer, corners, 4, material);
    EW_TRY(add_face(importer, corners, 3, material));
    return add_face(importer, (ew_face_vertex[]){corners[0], corners[2], corners[3]}, 3, material);
}

/* The bits that the colours of all the corners have; false unless all have one. */
static bool find_common_bits(ew_rgba *common, const ew_importer *importer,
                             const ew_face_vertex *corners, size_t count)
{
    ew_rgba bits = *common = EW_WHITE;
    for (size_t k = 0; k < count; k++) {
        if (corners[k].color == EW_NONE)
            return false;
        ew_rgba color = importer->colors.items[corners[k].color];
        bits = (ew_rgba){bits.r & color.r, bits.g & color.g, bits.b & color.b, bits.a & color.a};
    }
    *common = bits;
    return true;
}

static bool is_on_opaque_texels(const ew_importer *importer, const ew_material_entry *entry,
                                const ew_face_vertex *corners, size_t count)
{
    ew_uv min = {INFINITY, INFINITY}, max = {-INFINITY, -INFINITY};
    for (size_t k = 0; k < count; k++) {
        ew_uv uv = ew_pbr_uv(&entry->given.pbr, uv_of(importer, corners[k]));
        min = (ew_uv){ew_min(min.u, uv.u), ew_min(min.v, uv.v)};
        max = (ew_uv){ew_max(max.u, uv.u), ew_max(max.v, uv.v)};
    }
    return ew_texture_is_opaque_within(entry->blended_texture, min, max);
}

/* Many files blend a whole atlas for the sake of a few faces. The others are made opaque, so that
 * they hide lines and need no transparent layer. */
static ew_status choose_material(uint32_t *material, ew_importer *importer,
                                 const ew_face_vertex *corners, size_t count)
{
    const ew_material_entry *entry = &importer->materials.list.items[*material];
    const ew_material *base = &entry->given.base;
    bool is_textured = entry->has_textures && corners[0].uv != EW_NONE;
    ew_rgba common;
    bool is_colored = find_common_bits(&common, importer, corners, count);
    if (!(base->flags & EW_VERTEX_COLORS)) {
        if (is_colored && !is_textured) {
            *material = common.a == 255 ? EW_COLORED_FACES : EW_CLEAR_COLORED_FACES;
            return EW_OK;
        }
        common = EW_WHITE;
    }
    unsigned without = entry->has_textures && !is_textured ? EW_WITHOUT_TEXTURES : 0;
    if (base->flags & EW_VERTEX_COLORS && ew_rgba_equal(common, EW_WHITE))
        without |= EW_WITHOUT_VERTEX_COLORS;
    if (entry->given.pbr.alpha_mode == EW_ALPHA_BLEND && (base->color.face.a & common.a) == 255 &&
        (!is_textured || !entry->blended_texture ||
         is_on_opaque_texels(importer, entry, corners, count)))
        without |= EW_WITHOUT_BLENDING;
    return without ? ew_material_vary(material, &importer->materials, without) : EW_OK;
}

ew_status ew_importer_add_polygon(ew_importer *importer, const ew_face_vertex *corners,
                                  size_t count, uint32_t material)
{
    if (count < 3)
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_WARNING,
                              "ignored a face with fewer than three corners");
    if (count > EW_MAX_POLYGON_CORNERS)
        return EW_SOURCE_FAIL(importer->source, EW_OVER_LIMIT, "a face has more than %d corners",
                              EW_MAX_POLYGON_CORNERS);
    for (size_t k = 0; importer->bad_point_count && k < count; k++)
        if (is_bad(importer, corners[k].point))
            return note_bad_point(importer);
    if (material != EW_PLAIN_FACES || corners[0].color != EW_NONE)
        EW_TRY(choose_material(&material, importer, corners, count));
    if (count == 3)
        return add_face(importer, corners, 3, material);
    if (count == 4)
        return add_quad(importer, corners, material);
    return add_triangulated(importer, corners, (uint32_t)count, material);
}

ew_status ew_importer_add_line(ew_importer *importer, uint32_t from, uint32_t to, uint32_t material)
{
    if (is_bad(importer, from) || is_bad(importer, to))
        return note_bad_point(importer);
    EW_TRY(check_size(importer));
    EW_PUSH(importer->lines, importer->scratch,
            (ew_soup_line){{from, to, EW_NONE, EW_NONE},
                           material == EW_PLAIN_FACES ? EW_PLAIN_LINES : material});
    return EW_OK;
}

/* The points of a face, or of a line after the last face. They end with EW_NONE or at four. */
static inline uint32_t *points_of(ew_importer *importer, size_t index)
{
    return index < importer->faces.count
               ? importer->faces.items[index].point
               : importer->lines.items[index - importer->faces.count].point;
}

static ew_range used_points(ew_importer *importer, size_t count)
{
    uint32_t lowest = EW_NONE;
    uint32_t end = 0;
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 4; k++) {
            uint32_t point = points_of(importer, i)[k];
            lowest = point < lowest ? point : lowest;
            end = point + 1 > end ? point + 1 : end;
        }
    return (ew_range){lowest, end - lowest};
}

/* An object's points are usually a contiguous range of the file's. Otherwise they are copied, or
 * else each of many objects would have to weld all the file's points. */
static ew_status select_points(ew_soup *soup, ew_importer *importer)
{
    size_t count = importer->faces.count + importer->lines.count;
    ew_range used = used_points(importer, count);
    if (used.count <= 4 * count && !importer->bad_point_count) {
        soup->points = importer->points.items + used.first;
        soup->point_count = used.count;
        for (size_t i = 0; used.first && i < count; i++)
            for (int k = 0; k < 4 && points_of(importer, i)[k] != EW_NONE; k++)
                points_of(importer, i)[k] -= used.first;
        return EW_OK;
    }
    ew_vec3 *copies;
    EW_NEW(copies, importer->scratch, 4 * count);
    soup->points = copies;
    for (size_t i = 0; i < count; i++) {
        uint32_t *points = points_of(importer, i);
        for (int k = 0; k < 4 && points[k] != EW_NONE; k++) {
            copies[soup->point_count] = importer->points.items[points[k]];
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

static void clear_primitives(ew_importer *importer)
{
    importer->faces.count = importer->lines.count = 0;
    importer->face_uvs.count = importer->face_normals.count = importer->face_colors.count = 0;
}

void ew_importer_clear(ew_importer *importer)
{
    clear_primitives(importer);
    importer->points.count = importer->bad_point_count = 0;
    importer->uvs.count = importer->normals.count = importer->colors.count = 0;
}

ew_status ew_importer_stretch(ew_importer *importer, const ew_affine *stretch)
{
    bool is_identity = true;
    for (int i = 0; i < 9; i++)
        is_identity &= stretch->row[i / 3][i % 3] == (i / 3 == i % 3);
    if (is_identity)
        return EW_OK;
    float farthest = 0;
    for (size_t i = 0; i < importer->points.count; i++) {
        ew_vec3 *point = &importer->points.items[i];
        if (is_bad(importer, (uint32_t)i))
            continue;
        *point = ew_transform_vector(stretch, *point);
        farthest = ew_max(farthest, (float)d3_largest(d3_of(*point)));
    }
    if (farthest > EW_MAX_COORDINATE) {
        clear_primitives(importer);
        return note_bad_point(importer);
    }
    ew_affine for_normals = ew_affine_cofactors(stretch);
    for (size_t i = 0; i < importer->face_normals.count; i++) {
        ew_vec3 *normal = &importer->face_normals.items[i];
        *normal = d3_round(d3_unit(d3_transform_vector(&for_normals, d3_of(*normal))));
    }
    return EW_OK;
}

ew_status ew_importer_bake(uint32_t *mesh, ew_importer *importer)
{
    assert(!ew_importer_is_empty(importer));
    ew_soup soup = {.faces = importer->faces.items,
                    .face_count = importer->faces.count,
                    .lines = importer->lines.items,
                    .line_count = importer->lines.count};
    if (importer->face_uvs.count) {
        PAD(importer->face_uvs);
        soup.uvs = importer->face_uvs.items;
    }
    if (importer->face_normals.count) {
        PAD(importer->face_normals);
        soup.normals = importer->face_normals.items;
    }
    if (importer->face_colors.count) {
        PAD(importer->face_colors);
        soup.colors = importer->face_colors.items;
        EW_TRY(ew_flatten_colors(&soup, importer->faces.items, &importer->materials));
    }
    ew_mark mark = ew_arena_mark(importer->scratch);
    EW_TRY(select_points(&soup, importer));
    EW_TRY(ew_materials_compact(&soup, importer->faces.items, importer->lines.items,
                                &importer->materials));
    ew_mesh baked = {.totals.bounds = EW_EMPTY_BOX};
    ew_bake_options options = {importer->source->crease_degrees, weld_distance(&soup),
                               importer->source->threads, importer->denoises};
    if (!importer->source->is_for_fingerprint)
        EW_TRY(ew_mesh_bake(&baked, &soup, options, importer->source->builder->arena,
                            importer->scratch));
    ew_arena_rewind(importer->scratch, mark);

    importer->source->builder->model->flags |= importer->source->denoises ? EW_DENOISED : 0;
    importer->baked_count += soup.face_count + soup.line_count;
    clear_primitives(importer);
    return ew_builder_mesh(mesh, importer->source->builder, &baked);
}

ew_status ew_importer_place(ew_importer *importer, uint32_t mesh, const char *name,
                            const ew_affine *matrix)
{
    assert(mesh < importer->source->builder->meshes.count);
    ew_placement placement = {.matrix = EW_IDENTITY, .target = mesh};
    EW_TRY(ew_builder_color(&placement.color, importer->source->builder, EW_INHERITED));
    if (*name) {
        ew_placement inner = placement;
        placement.flags = EW_PLACES_GROUP;
        EW_TRY(ew_builder_group(&placement.target, importer->source->builder, name, EW_GROUP_PART,
                                &inner, 1, NULL, 0));
    }
    placement.matrix = *matrix;
    EW_PUSH(importer->placements, importer->scratch, placement);
    return EW_OK;
}

ew_status ew_importer_next_object(ew_importer *importer, ew_bytes name)
{
    if (!ew_importer_is_empty(importer)) {
        uint32_t mesh;
        EW_TRY(ew_importer_bake(&mesh, importer));
        EW_TRY(ew_importer_place(importer, mesh, importer->name, &EW_IDENTITY));
    }
    EW_ALLOCATED(importer->name, ew_arena_string(importer->scratch, name.data, name.size));
    return EW_OK;
}

ew_status ew_importer_note_zero_tail(ew_importer *importer, ew_bytes faces)
{
    if (!ew_ends_in_zeros(faces, 64))
        return EW_OK;
    return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE, "is cut short: it ends in zeros");
}

/* Most files are one object, which need not be baked to see that it lies far out. */
static bool finds_better_origin(ew_double3 *shift, const ew_importer *importer)
{
    if (importer->baked_count || ew_importer_is_empty(importer))
        return importer->bad_point_count && importer->bad_point_count == importer->points.count &&
               ew_origin_for(shift, importer->bad_point, importer->bad_point);
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < importer->points.count; i++) {
        box = is_bad(importer, (uint32_t)i) ? box : ew_box_add(box, importer->points.items[i]);
        /* A box that needs no origin still needs none when it grows. */
        if (i % POINTS_BETWEEN_TESTS == POINTS_BETWEEN_TESTS - 1 && !ew_origin_for_box(shift, box))
            return false;
    }
    return ew_origin_for_box(shift, box);
}

ew_status ew_importer_finish(ew_importer *importer)
{
    ew_builder *builder = importer->source->builder;
    builder->has_stopped = builder->may_stop && finds_better_origin(&builder->shift, importer);
    if (builder->has_stopped)
        return EW_OK;
    EW_TRY(ew_importer_next_object(importer, ew_token_of("")));
    builder->has_points =
        !importer->baked_count && importer->points.count > importer->bad_point_count;
    uint32_t root;
    return ew_builder_group(&root, builder, importer->source->name, EW_GROUP_MODEL,
                            importer->placements.items, importer->placements.count, NULL, 0);
}
