/* The lines that EXT_mesh_primitive_edge_visibility and CESIUM_primitive_outline mark on triangles.
 * A hard edge becomes an edge line, and a silhouette a conditional line. In our own exports they
 * were creases and pairs, so those that the bake will find again are left to it. */
#include "mesh/adjacency.h"
#include "read/gltf/reader.h"

enum {
    HIDDEN,
    SILHOUETTE,
    HARD,
    HARD_AGAIN
};

static float crease_cosine(const gltf_reader *reader)
{
    return (float)cos(EW_RADIANS(reader->source->crease_degrees + EW_CREASE_MARGIN_DEGREES));
}

/* Leaves the material as it is if the owner has none. */
static ew_status take_material(uint32_t *material, gltf_reader *reader, const json_t *owner)
{
    const json_t *given = ew_gltf_follow(reader, owner, "material", GLTF_MATERIALS);
    return given ? ew_material_of_color(material, &reader->importer.materials,
                                        ew_rgba_of_light(ew_gltf_line_color(reader, given)))
                 : EW_OK;
}

/* The control points lie that way from the middle, at the line's own length. */
static ew_status add_conditional(ew_importer *importer, const gltf_side *side,
                                 const ew_vec3 directions[2])
{
    ew_vec3 from = importer->points.items[side->point[0]];
    ew_vec3 to = importer->points.items[side->point[1]];
    ew_soup_line line = {{side->point[0], side->point[1]}, side->material};
    for (int k = 0; k < 2; k++) {
        ew_vec3 control = ew_add(ew_lerp(from, to, 0.5f),
                                 ew_scale(ew_unit(directions[k]), ew_length(ew_sub(to, from))));
        if (!(ew_length(control) <= EW_MAX_COORDINATE))
            return EW_OK;
        line.point[2 + k] = (uint32_t)importer->points.count;
        EW_PUSH(importer->points, importer->scratch, control);
    }
    EW_TRY(ew_importer_add_line(importer, line.point[0], line.point[1], line.material));
    importer->lines.items[importer->lines.count - 1] = line;
    return EW_OK;
}

/* ---- The marks of one primitive ---- */

/* The normals are those of the faces on either side. */
static ew_status add_silhouette(gltf_reader *reader, const gltf_side *side,
                                const ew_vec3 normals[2])
{
    const ew_vec3 *at = reader->importer.points.items;
    ew_vec3 along = ew_unit(ew_sub(at[side->point[1]], at[side->point[0]]));
    return add_conditional(&reader->importer, side,
                           (ew_vec3[]){ew_cross(normals[0], along), ew_cross(along, normals[1])});
}

static bool is_within(const ew_vec3 normals[2], float cosine)
{
    float lengths = sqrtf(ew_dot(normals[0], normals[0]) * ew_dot(normals[1], normals[1]));
    return ew_dot(normals[0], normals[1]) >= cosine * lengths;
}

/* False if its triangle has a bad vertex. */
static bool find_side(gltf_side *side, const gltf_reader *reader, const gltf_primitive *primitive,
                      size_t corner)
{
    const uint32_t *triangle = primitive->corners + (corner - corner % 3);
    uint32_t points[3];
    for (size_t k = 0; k < 3; k++) {
        uint32_t place = triangle[(corner + k) % 3];
        points[k] = primitive->first_point + place;
        if (place == EW_NONE || isnan(reader->importer.points.items[points[k]].x))
            return false;
    }
    *side = (gltf_side){{points[0], points[1]}, points[2], side->visibility, side->material};
    return true;
}

/* The stated normals do not suit a mesh that is deformed, so the bake finds its pairs. In LDraw's
 * parts, a silhouette may lie where no two faces share an edge. */
static ew_status read_visibility(gltf_reader *reader, const gltf_primitive *primitive,
                                 const json_t *extension, uint32_t material)
{
    gltf_accessor bits, normals;
    EW_TRY(ew_gltf_index_accessor(&bits, reader, extension, "visibility"));
    EW_TRY(ew_gltf_accessor(&normals, reader, extension, "silhouetteNormals", 3, 3));
    if (!bits.data)
        return EW_OK;
    if (ew_gltf_component_size(bits.component) != 1 ||
        4 * (uint64_t)bits.count < primitive->corner_count)
        return EW_GLTF_REJECT(reader, extension, "must have two bits for each side of a triangle");
    bool finds_pairs = reader->is_own && !reader->is_from_ldraw;
    float cosine = crease_cosine(reader);
    uint32_t next_normal = 0;
    for (size_t corner = 0; corner < primitive->corner_count; corner++) {
        uint8_t byte = (uint8_t)bits.data[corner / 4 * bits.stride];
        gltf_side side = {.visibility = byte >> 2 * (corner % 4) & 3, .material = material};
        bool is_kept = side.visibility == HARD || !reader->is_own;
        if (side.visibility == SILHOUETTE && !primitive->is_deformed) {
            if (normals.count - next_normal < 2)
                return EW_GLTF_REJECT(reader, extension, "has too few \"silhouetteNormals\"");
            ew_vec3 pair[2];
            ew_gltf_convert((float *)pair, &normals, (uint32_t[]){next_normal, next_normal + 1}, 2);
            next_normal += 2;
            if (!(finds_pairs && is_within(pair, cosine)) &&
                find_side(&side, reader, primitive, corner))
                EW_TRY(add_silhouette(reader, &side, pair));
        }
        if (is_kept && find_side(&side, reader, primitive, corner))
            EW_PUSH(reader->sides, reader->scratch, side);
    }
    return EW_OK;
}

/* Adds a line from every index, or every other, to the next. */
static ew_status add_indexed_lines(gltf_reader *reader, const gltf_primitive *primitive,
                                   const json_t *owner, size_t step, uint32_t material)
{
    gltf_accessor accessor;
    uint32_t *indices;
    EW_TRY(ew_gltf_index_accessor(&accessor, reader, owner, "indices"));
    EW_TRY(ew_gltf_indices(&indices, reader, &accessor));
    uint32_t restart = step == 1 ? ew_gltf_restart_index(&accessor) : EW_NONE;
    for (size_t i = 0; i + 1 < accessor.count; i += step) {
        if (indices[i] == restart || indices[i + 1] == restart)
            continue;
        uint32_t ends[2];
        for (size_t k = 0; k < 2; k++)
            ends[k] = indices[i + k] < primitive->vertex_count
                          ? reader->vertex_numbers.items[indices[i + k]]
                          : EW_NONE;
        if (ends[0] == EW_NONE || ends[1] == EW_NONE)
            EW_TRY(EW_SOURCE_NOTE(reader->source, EW_NOTE_INCOMPLETE,
                                  "left out an edge whose vertex is on no triangle"));
        else
            EW_TRY(ew_importer_add_line(&reader->importer, primitive->first_point + ends[0],
                                        primitive->first_point + ends[1], material));
    }
    return EW_OK;
}

/* Edges with no material get the usual colour, since that of their faces would hide them. */
ew_status ew_gltf_mark_edges(gltf_reader *reader, const gltf_primitive *primitive)
{
    const json_t *outline = ew_gltf_extension(reader, primitive->json, "CESIUM_primitive_outline");
    const json_t *extension = ew_gltf_extension(reader, primitive->json, EW_GLTF_EDGE_VISIBILITY);
    if (!extension)
        return outline ? add_indexed_lines(reader, primitive, outline, 2, EW_PLAIN_LINES) : EW_OK;
    uint32_t material = EW_PLAIN_LINES;
    EW_TRY(take_material(&material, reader, extension));
    EW_TRY(read_visibility(reader, primitive, extension, material));
    const json_t *strings = ew_gltf_array(reader, extension, "lineStrings");
    for (size_t i = 0; i < json_array_size(strings); i++) {
        const json_t *string = json_array_get(strings, i);
        uint32_t own = material;
        EW_TRY(take_material(&own, reader, string));
        EW_TRY(add_indexed_lines(reader, primitive, string, 1, own));
    }
    return EW_OK;
}

/* ---- The sides of a whole shape ---- */

/* The faces on an edge. */
typedef struct {
    uint32_t count;
    uint32_t opposites[2]; /* the third points of the first two */
} edge_faces;

/* Bad points are on no face, but cannot be welded as they are. */
static ew_status find_faces(edge_faces **faces, ew_adjacency *adjacency, gltf_reader *reader)
{
    const ew_importer *importer = &reader->importer;
    ew_vec3 *points = importer->points.items;
    if (importer->bad_point_count)
        EW_NEW_COPY(points, &reader->temporary, points, importer->points.count);
    for (size_t i = 0; importer->bad_point_count && i < importer->points.count; i++)
        points[i] = isnan(points[i].x) ? (ew_vec3){0} : points[i];
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, points, importer->points.count, 0, &reader->temporary));
    EW_TRY(ew_adjacency_build(adjacency,
                              &EW_PRIMITIVES(reader->sides.items, reader->sides.count, 2), 1,
                              weld.welded, weld.count, &reader->temporary));
    EW_NEW_ZEROED(*faces, &reader->temporary, adjacency->edge_count);
    for (size_t f = 0; f < importer->faces.count; f++)
        for (int k = 0; k < 3; k++) {
            const uint32_t *point = importer->faces.items[f].point;
            uint32_t edge = ew_adjacency_find_vertices(adjacency, point[k], point[(k + 1) % 3]);
            if (edge != EW_NONE && (*faces)[edge].count++ < 2)
                (*faces)[edge].opposites[(*faces)[edge].count - 1] = point[(k + 2) % 3];
        }
    return EW_OK;
}

static bool is_crease(const gltf_reader *reader, const gltf_side *side, const edge_faces *faces)
{
    if (faces->count != 2)
        return false;
    const ew_vec3 *at = reader->importer.points.items;
    ew_vec3 from = at[side->point[0]], to = at[side->point[1]];
    const ew_vec3 normals[2] = {ew_unit(ew_area_normal(from, to, at[faces->opposites[0]])),
                                ew_unit(ew_area_normal(to, from, at[faces->opposites[1]]))};
    return !is_within(normals, crease_cosine(reader));
}

/* A conditional line that is flat never shows, and keeps the bake from making a crease. */
static ew_status hide_crease(gltf_reader *reader, const gltf_side *side)
{
    const ew_vec3 *at = reader->importer.points.items;
    ew_vec3 inward =
        ew_sub(at[side->opposite], ew_lerp(at[side->point[0]], at[side->point[1]], 0.5f));
    return add_conditional(&reader->importer, side, (ew_vec3[]){inward, ew_scale(inward, -1)});
}

ew_status ew_gltf_add_edges(gltf_reader *reader, const gltf_shape *shape)
{
    reader->importer.denoises = reader->source->denoises && !reader->is_own && !reader->sides.count;
    if (!reader->sides.count)
        return EW_OK;
    ew_adjacency adjacency;
    edge_faces *faces;
    EW_TRY(find_faces(&faces, &adjacency, reader));
    for (uint32_t e = 0; e < adjacency.edge_count; e++) {
        ew_edge edge = ew_adjacency_edge(&adjacency, e);
        const gltf_side *side = &reader->sides.items[edge.half_edges[0]];
        for (uint32_t i = 1; i < edge.count; i++)
            if (reader->sides.items[edge.half_edges[i]].visibility > side->visibility)
                side = &reader->sides.items[edge.half_edges[i]];
        bool is_found =
            reader->is_own && (faces[e].count > 2 || is_crease(reader, side, &faces[e]));
        if (side->visibility >= HARD && !is_found)
            EW_TRY(ew_importer_add_line(&reader->importer, side->point[0], side->point[1],
                                        side->material));
        if (side->visibility == HIDDEN && !shape->has_lines && is_crease(reader, side, &faces[e]))
            EW_TRY(hide_crease(reader, side));
    }
    reader->sides.count = 0;
    return EW_OK;
}
