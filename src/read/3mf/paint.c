/* Decodes painted colours. A triangle's string is a tree in hexadecimal, depth first from its last
 * digit. The low two bits of a node say how many sides are halved, and the high two which; in a
 * leaf, those give the filament. Neighbours are split on their own, so a first pass finds all the
 * midpoints, and the second also splits each leaf at those on its sides: no T-junction is left. */
#include "read/3mf/paint.h"

#include "read/3mf/layers.h"
#include "read/3mf/project.h"

#define MAX_DEPTH 64
#define MAX_FILAMENT 255

/* A side has two triangles, unless the mesh is not manifold. This bounds the work if it is not. */
#define SPLITS_PER_MIDPOINT 8

/* A point of the triangle being painted, and its barycentric coordinates. */
typedef struct {
    uint32_t point;
    ew_vec3 weights;
} corner;

struct ew_3mf_painter {
    ew_3mf_document *document;
    ew_importer *importer;
    bool is_from_prusa;
    const char **codes; /* for each triangle, or NULL */
    ew_map midpoints;   /* by the ends of their sides */
    bool *ends_a_split; /* for each of the shape's own points */
    size_t own_point_count, splits_left;
    ew_vec3 *normals;                     /* for each corner of the triangles, if any is split */
    uint32_t materials[MAX_FILAMENT + 1]; /* 0 until they are made */

    /* The current triangle. */
    uint32_t triangle;
    const ew_3mf_surface *surface; /* NULL in the first pass */
    const char *code;
    size_t digits_left;
    bool is_damaged;
};

/* ---- Midpoints ---- */

static ew_digest side_key(uint32_t a, uint32_t b)
{
    return ew_digest_of((uint32_t[]){a < b ? a : b, a < b ? b : a}, 2 * sizeof(uint32_t));
}

static bool may_end_a_split(const ew_3mf_painter *painter, uint32_t point)
{
    return point >= painter->own_point_count || painter->ends_a_split[point];
}

/* Its point is EW_NONE if the side is not split. */
static corner find_midpoint(const ew_3mf_painter *painter, corner a, corner b)
{
    const ew_value *known = may_end_a_split(painter, a.point) && may_end_a_split(painter, b.point)
                                ? ew_map_find(&painter->midpoints, side_key(a.point, b.point))
                                : NULL;
    return (corner){known ? (uint32_t)known->number : EW_NONE, ew_lerp(a.weights, b.weights, 0.5f)};
}

static ew_status make_midpoint(corner *middle, ew_3mf_painter *painter, corner a, corner b)
{
    *middle = find_midpoint(painter, a, b);
    if (middle->point != EW_NONE)
        return EW_OK;
    ew_importer *importer = painter->importer;
    middle->point = (uint32_t)importer->points.count;
    ew_vec3 at = ew_lerp(importer->points.items[a.point], importer->points.items[b.point], 0.5f);
    EW_PUSH(importer->points, importer->scratch, at);
    if (a.point < painter->own_point_count)
        painter->ends_a_split[a.point] = true;
    if (b.point < painter->own_point_count)
        painter->ends_a_split[b.point] = true;
    return ew_map_put(&painter->midpoints, &painter->document->temporary,
                      side_key(a.point, b.point), (ew_value){middle->point});
}

/* ---- Leaves ---- */

/* EW_NONE for a filament that leaves the triangle's own surface. A project with no colours at all
 * gets some of ours, or else its paint would not show. */
static ew_status material_of(uint32_t *material, ew_3mf_painter *painter, uint32_t filament)
{
    static const uint32_t stand_ins[] = {0xD1495B, 0x2E86AB, 0xEDAE49, 0x3B8B5A,
                                         0x7B4B94, 0xF07F2E, 0x30323D, 0x7FD1B9};
    *material = painter->materials[filament];
    if (*material)
        return EW_OK;
    const ew_3mf_project *project = &painter->document->project;
    ew_rgba color = ew_3mf_filament_color(project, filament);
    if (filament > 1 && !project->filaments.count) {
        color = ew_rgba_opaque(stand_ins[(filament - 2) % EW_COUNT(stand_ins)]);
        EW_TRY(ew_3mf_note(painter->document, EW_3MF_UNKNOWN_FILAMENT));
    }
    *material = EW_NONE;
    if (color.a)
        EW_TRY(ew_material_of_color(material, &painter->importer->materials, color));
    painter->materials[filament] = *material;
    return EW_OK;
}

static ew_status interpolate_surface(ew_face_vertex *made, ew_3mf_painter *painter, ew_vec3 weights)
{
    ew_importer *importer = painter->importer;
    const ew_face_vertex *given = painter->surface->corners;
    if (given->uv != EW_NONE) {
        const ew_uv *uvs = importer->uvs.items;
        ew_uv uv = ew_3mf_mix_uvs((ew_uv[]){uvs[given[0].uv], uvs[given[1].uv], uvs[given[2].uv]},
                                  weights);
        made->uv = (uint32_t)importer->uvs.count;
        EW_PUSH(importer->uvs, importer->scratch, uv);
    }
    if (given->color != EW_NONE) {
        const ew_rgba *colors = importer->colors.items;
        ew_rgba color = ew_rgba_of_light(ew_3mf_mix_colors(
            (ew_rgba[]){colors[given[0].color], colors[given[1].color], colors[given[2].color]},
            weights));
        made->color = (uint32_t)importer->colors.count;
        EW_PUSH(importer->colors, importer->scratch, color);
    }
    return EW_OK;
}

static ew_status add_piece(ew_3mf_painter *painter, const corner *at, uint32_t material)
{
    ew_importer *importer = painter->importer;
    bool is_whole = at[0].weights.x == 1 && at[1].weights.y == 1 && at[2].weights.z == 1;
    if (is_whole && material == EW_NONE)
        return ew_importer_add_polygon(importer, painter->surface->corners, 3,
                                       painter->surface->material);
    ew_face_vertex corners[3];
    importer->normals.count = 0;
    for (uint32_t k = 0; k < 3; k++) {
        ew_vec3 weights = at[k].weights;
        corners[k] = (ew_face_vertex){at[k].point, EW_NONE, is_whole ? EW_NONE : k, EW_NONE};
        if (material == EW_NONE)
            EW_TRY(interpolate_surface(&corners[k], painter, weights));
        if (is_whole)
            continue;
        const ew_vec3 *normals = &painter->normals[3 * (size_t)painter->triangle];
        EW_PUSH(importer->normals, importer->scratch,
                ew_add(ew_add(ew_scale(normals[0], weights.x), ew_scale(normals[1], weights.y)),
                       ew_scale(normals[2], weights.z)));
    }
    return ew_importer_add_polygon(importer, corners, 3,
                                   material == EW_NONE ? painter->surface->material : material);
}

/* Bit k of `sides` is set if the side from corner k may have a midpoint. */
static ew_status add_leaf(ew_3mf_painter *painter, const corner *at, unsigned sides,
                          uint32_t material, int depth)
{
    for (int k = 0; k < 3 && depth < 3 * MAX_DEPTH && painter->splits_left; k++) {
        int next = (k + 1) % 3, last = (k + 2) % 3;
        if (!(sides >> k & 1))
            continue;
        corner middle = find_midpoint(painter, at[k], at[next]);
        if (middle.point == EW_NONE) {
            sides &= ~(1u << k);
            continue;
        }
        painter->splits_left--;
        EW_TRY(add_leaf(painter, (corner[]){at[last], at[k], middle}, 2 | (sides >> last & 1),
                        material, depth + 1));
        return add_leaf(painter, (corner[]){at[next], at[last], middle}, 4 | (sides >> next & 1),
                        material, depth + 1);
    }
    return add_piece(painter, at, material);
}

/* ---- The tree ---- */

static uint32_t next_digit(ew_3mf_painter *painter)
{
    uint32_t digit = 0;
    painter->is_damaged |=
        !painter->digits_left ||
        !ew_token_unsigned(&digit, (ew_bytes){painter->code + --painter->digits_left, 1}, 16);
    return digit;
}

/* Filaments from 3 on take another digit. The slicers differ on those from 17 on. */
static uint32_t read_filament(ew_3mf_painter *painter, uint32_t filament)
{
    if (filament < 3)
        return filament;
    uint32_t digit = next_digit(painter);
    if (painter->is_from_prusa && digit == 14) {
        uint32_t low = next_digit(painter);
        filament = 17 + low + 16 * next_digit(painter);
    } else {
        for (; digit == 15 && filament <= MAX_FILAMENT; digit = next_digit(painter))
            filament += 15;
        filament += digit;
    }
    painter->is_damaged |= filament > MAX_FILAMENT;
    return filament;
}

/* For one, two and three split sides, the children in the order that they are written. Their
 * corners are the parent's, from the one that the node names, and then the midpoints of its sides.
 */
static const struct {
    uint8_t sides, children[4][3];
} splits[] = {
    {2, {{4, 2, 0}, {0, 1, 4}}},
    {5, {{1, 2, 5}, {3, 1, 5}, {0, 3, 5}}},
    {7, {{3, 4, 5}, {4, 2, 5}, {3, 1, 4}, {0, 3, 5}}},
};

static ew_status walk(ew_3mf_painter *painter, const corner *at, int depth)
{
    uint32_t digit = next_digit(painter), side_count = digit & 3, first = digit >> 2;
    if (!side_count) {
        uint32_t filament = read_filament(painter, first), material;
        if (!painter->surface)
            return EW_OK;
        EW_TRY(material_of(&material, painter, filament));
        return add_leaf(painter, at, 7, material, 0);
    }
    painter->is_damaged |= first > 2 || depth == MAX_DEPTH;
    if (painter->is_damaged)
        return EW_OK;
    corner points[6] = {at[first], at[(first + 1) % 3], at[(first + 2) % 3]};
    for (int k = 0; k < 3; k++)
        if (splits[side_count - 1].sides >> k & 1)
            EW_TRY(make_midpoint(&points[3 + k], painter, points[k], points[(k + 1) % 3]));
    for (uint32_t i = 0; i <= side_count; i++) {
        const uint8_t *child = splits[side_count - 1].children[i];
        EW_TRY(walk(painter, (corner[]){points[child[0]], points[child[1]], points[child[2]]},
                    depth + 1));
    }
    return EW_OK;
}

static ew_status walk_triangle(ew_3mf_painter *painter, uint32_t triangle, ew_triangle points)
{
    painter->triangle = triangle;
    painter->code = painter->codes[triangle] ? painter->codes[triangle] : "0";
    painter->digits_left = strlen(painter->code);
    painter->is_damaged = false;
    const uint32_t *at = points.vertex;
    return walk(painter, (corner[]){{at[0], {1, 0, 0}}, {at[1], {0, 1, 0}}, {at[2], {0, 0, 1}}}, 0);
}

/* ---- The first pass ---- */

static bool is_sound(const ew_importer *importer, ew_triangle triangle)
{
    for (int k = 0; k < 3; k++)
        if (triangle.vertex[k] == EW_NONE || isnan(importer->points.items[triangle.vertex[k]].x))
            return false;
    return true;
}

/* The pieces of a triangle lie in its plane, so a curved surface would look faceted where it is
 * painted. They take the normals of the unsplit mesh, which is baked with the number of each corner
 * for its texture coordinates. */
static ew_status find_normals(ew_3mf_painter *painter, const ew_triangle *triangles, uint32_t count)
{
    ew_importer *importer = painter->importer;
    ew_arena *arena = &painter->document->temporary;
    ew_soup_face *faces;
    ew_uv *numbers;
    EW_NEW_ZEROED(painter->normals, arena, 3 * (size_t)count);
    if (importer->bad_point_count)
        return EW_OK;
    EW_NEW(faces, arena, count);
    EW_NEW(numbers, arena, 4 * (size_t)count);
    ew_soup soup = {importer->points.items,
                    faces,
                    .uvs = numbers,
                    .material_count = 1,
                    .materials = &importer->materials.list.items[EW_PLAIN_FACES].given.base,
                    .point_count = painter->own_point_count};
    for (uint32_t t = 0; t < count; t++) {
        const uint32_t *at = triangles[t].vertex;
        if (at[0] == EW_NONE)
            continue;
        for (uint32_t k = 0; k < 4; k++)
            numbers[4 * soup.face_count + k] =
                (ew_uv){(float)((3 * t + k % 3) >> 16), (float)((3 * t + k % 3) & 0xFFFF)};
        faces[soup.face_count++] = (ew_soup_face){{at[0], at[1], at[2], EW_NONE}};
    }
    ew_mesh mesh;
    EW_TRY(ew_mesh_bake(
        &mesh, &soup,
        (ew_bake_options){importer->source->crease_degrees, .denoises = importer->denoises}, arena,
        importer->scratch));
    for (uint32_t v = 0; mesh.uvs && v < mesh.vertex_count; v++)
        painter->normals[(size_t)mesh.uvs[v].u << 16 | (size_t)mesh.uvs[v].v] =
            ew_normal_unpack(mesh.normals[v]);
    return EW_OK;
}

static const ew_keyed *first_painted(const ew_3mf_painting *painting, uint32_t triangle)
{
    const ew_keyed *first = painting->triangles.items;
    for (size_t count = painting->triangles.count; count; count /= 2)
        if (first[count / 2].key < triangle)
            first += count - count / 2;
    return first;
}

ew_status ew_3mf_painter_new(ew_3mf_painter **result, ew_3mf_document *document,
                             const ew_3mf_shape *shape, const ew_triangle *triangles)
{
    const ew_3mf_painting *painting = shape->painting;
    ew_3mf_painter *painter;
    EW_NEW(painter, &document->temporary, 1);
    *painter = (ew_3mf_painter){document, &document->importer, painting->is_from_prusa,
                                .own_point_count = document->importer.points.count};
    *result = painter;
    EW_NEW_ZEROED(painter->codes, &document->temporary, shape->triangles.count);
    EW_NEW_ZEROED(painter->ends_a_split, &document->temporary, painter->own_point_count);
    const ew_keyed *end = first_painted(painting, shape->triangles.first + shape->triangles.count);
    for (const ew_keyed *at = first_painted(painting, shape->triangles.first); at < end; at++) {
        uint32_t t = at->key - shape->triangles.first;
        if (!is_sound(painter->importer, triangles[t]))
            continue;
        painter->codes[t] = painting->codes.items + at->value;
        EW_TRY(walk_triangle(painter, t, triangles[t]));
        if (painter->is_damaged) {
            painter->codes[t] = NULL;
            EW_TRY(ew_3mf_note(document, EW_3MF_BAD_PAINT));
        }
    }
    painter->splits_left = SPLITS_PER_MIDPOINT * painter->midpoints.count;
    return painter->splits_left ? find_normals(painter, triangles, shape->triangles.count) : EW_OK;
}

ew_status ew_3mf_paint_triangle(ew_3mf_painter *painter, uint32_t triangle,
                                const ew_3mf_surface *surface)
{
    const ew_face_vertex *at = surface->corners;
    painter->surface = surface;
    return walk_triangle(painter, triangle, (ew_triangle){{at[0].point, at[1].point, at[2].point}});
}
