/* Assembles the triangles and lines of a mesh. A primitive converts only the vertices that it
 * uses, so many may share one large accessor. */
#include "read/gltf/reader.h"

/* Each colour of lines is a material. Past so many, their vertex colours are rounded. */
#define MAX_EXACT_LINE_COLORS 256
#define LINE_COLOR_STEP 17

/* More than this is given back before the bake. */
#define KEPT_TEMPORARY_BYTES ((size_t)1 << 20)

/* The elements that take as long as it does to look into one of these. */
#define PRIMITIVE_WORK 500
#define TARGET_WORK 50

/* Among renumbered indices, where EW_NONE is one that is out of range. */
#define RESTART (EW_NONE - 1)

gltf_mode ew_gltf_mode(gltf_reader *reader, const json_t *primitive)
{
    uint32_t mode = ew_gltf_size(reader, primitive, "mode", GLTF_TRIANGLES);
    if (!json_is_object(primitive))
        ew_gltf_describe(reader, primitive, "must be an object");
    if (mode > GLTF_TRIANGLE_FAN)
        ew_gltf_describe(reader, primitive, "has the unknown \"mode\" %u", mode);
    return mode > GLTF_TRIANGLE_FAN ? GLTF_POINTS : mode;
}

uint64_t ew_gltf_survey_shape(gltf_shape *shape, gltf_reader *reader)
{
    const json_t *primitives = ew_gltf_array(reader, shape->mesh, "primitives");
    uint64_t sum = 0;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        const json_t *counted = ew_gltf_follow(reader, primitive, "indices", GLTF_ACCESSORS);
        if (!counted)
            counted = ew_gltf_follow(reader, ew_gltf_object(reader, primitive, "attributes"),
                                     "POSITION", GLTF_ACCESSORS);
        gltf_mode mode = ew_gltf_mode(reader, primitive);
        uint32_t count = mode == GLTF_POINTS ? 0 : ew_gltf_size(reader, counted, "count", 0);
        count /= mode == GLTF_TRIANGLES ? 3 : mode == GLTF_LINES ? 2 : 1;
        shape->has_lines |= count && mode < GLTF_TRIANGLES;
        sum += count ? count : 1;
    }
    return sum;
}

/* ---- From indices to corners ---- */

static bool is_list(gltf_mode mode)
{
    return mode == GLTF_LINES || mode == GLTF_TRIANGLES;
}

static size_t corners_of(gltf_mode mode)
{
    return mode >= GLTF_TRIANGLES ? 3 : 2;
}

/* Turns the corners from vertices into places in `used`. Programs do use the highest index for a
 * vertex, so it restarts a strip only if there is no such vertex. */
static ew_status renumber(gltf_reader *reader, gltf_primitive *primitive, uint32_t restart)
{
    uint32_t vertex_count = primitive->vertex_count, used_count = 0;
    if (vertex_count > reader->vertex_numbers.count) {
        size_t added = vertex_count - reader->vertex_numbers.count;
        EW_RESERVE(reader->vertex_numbers, reader->scratch, added);
        memset(reader->vertex_numbers.items + reader->vertex_numbers.count, 0xFF,
               added * sizeof(uint32_t));
        reader->vertex_numbers.count = vertex_count;
    }
    size_t count = primitive->corner_count;
    EW_NEW(primitive->used, &reader->temporary, count < vertex_count ? count : vertex_count);
    uint32_t *numbers = reader->vertex_numbers.items, *corners = primitive->corners;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = corners[i];
        if (vertex >= vertex_count) {
            corners[i] = vertex == restart && !is_list(primitive->mode) ? RESTART : EW_NONE;
            continue;
        }
        if (numbers[vertex] == EW_NONE) {
            primitive->used[used_count] = vertex;
            numbers[vertex] = used_count++;
        }
        corners[i] = numbers[vertex];
    }
    primitive->used_count = used_count;
    return EW_OK;
}

/* Lists the lines or triangles of a strip, a loop or a fan, and returns their end. */
static uint32_t *unroll(uint32_t *to, const uint32_t *strip, size_t count, gltf_mode mode)
{
    size_t size = corners_of(mode);
    for (size_t i = 0; i + size <= count; i++, to += size) {
        memcpy(to, strip + i, size * sizeof *to);
        if (mode == GLTF_TRIANGLE_FAN)
            memcpy(to, (uint32_t[]){strip[i + 1], strip[i + 2], strip[0]}, size * sizeof *to);
        if (mode == GLTF_TRIANGLE_STRIP && i % 2)
            memcpy(to, (uint32_t[]){strip[i], strip[i + 2], strip[i + 1]}, size * sizeof *to);
    }
    if (mode == GLTF_LINE_LOOP && count > 2) {
        *to++ = strip[count - 1];
        *to++ = strip[0];
    }
    return to;
}

static ew_status make_list(gltf_reader *reader, gltf_primitive *primitive)
{
    size_t count = primitive->corner_count, size = corners_of(primitive->mode);
    if (is_list(primitive->mode)) {
        primitive->corner_count -= count % size;
        return count % size ? EW_SOURCE_NOTE(reader->source, EW_NOTE_WARNING,
                                             "ignored vertices that make no whole triangle or line")
                            : EW_OK;
    }
    const uint32_t *strips = primitive->corners;
    EW_NEW(primitive->corners, &reader->temporary, size * count);
    uint32_t *to = primitive->corners;
    for (size_t first = 0, end = 0; end <= count; end++)
        if (end == count || strips[end] == RESTART) {
            to = unroll(to, strips + first, end - first, primitive->mode);
            first = end + 1;
        }
    primitive->corner_count = (size_t)(to - primitive->corners);
    return EW_OK;
}

static ew_status find_corners(gltf_reader *reader, gltf_primitive *primitive,
                              const gltf_accessor *indices)
{
    primitive->corner_count = indices->data ? indices->count : primitive->vertex_count;
    if (indices->data)
        EW_TRY(ew_gltf_indices(&primitive->corners, reader, indices));
    else
        EW_NEW(primitive->corners, &reader->temporary, primitive->corner_count);
    for (uint32_t i = 0; !indices->data && i < primitive->corner_count; i++)
        primitive->corners[i] = i;
    EW_TRY(renumber(reader, primitive, ew_gltf_restart_index(indices)));
    return make_list(reader, primitive);
}

/* ---- Into the importer ---- */

static ew_status note_bad_index(gltf_reader *reader)
{
    return EW_SOURCE_NOTE(reader->source, EW_NOTE_INCOMPLETE,
                          "left out what uses a vertex that its primitive does not have");
}

/* Strips are joined by triangles that repeat a vertex. */
static ew_status add_triangles(gltf_reader *reader, const gltf_primitive *primitive,
                               uint32_t material)
{
    ew_importer *importer = &reader->importer;
    uint32_t no_uv = importer->uvs.count ? 0 : EW_NONE;
    uint32_t no_normal = importer->normals.count ? 0 : EW_NONE;
    uint32_t no_color = importer->colors.count ? 0 : EW_NONE;
    bool has_bad_index = false;
    EW_RESERVE(importer->faces, importer->scratch, primitive->corner_count / 3);
    for (size_t i = 0; i < primitive->corner_count; i += 3) {
        const uint32_t *at = primitive->corners + i;
        bool is_bad = at[0] == EW_NONE || at[1] == EW_NONE || at[2] == EW_NONE;
        has_bad_index |= is_bad;
        if (is_bad || (primitive->mode == GLTF_TRIANGLE_STRIP &&
                       (at[0] == at[1] || at[1] == at[2] || at[2] == at[0])))
            continue;
        ew_face_vertex corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = (ew_face_vertex){primitive->first_point + at[k], at[k] | no_uv,
                                          at[k] | no_normal, at[k] | no_color};
        EW_TRY(ew_importer_add_polygon(importer, corners, 3, material));
    }
    return has_bad_index ? note_bad_index(reader) : EW_OK;
}

static uint8_t round_level(uint8_t level)
{
    return (uint8_t)((level + LINE_COLOR_STEP / 2) / LINE_COLOR_STEP * LINE_COLOR_STEP);
}

/* A line has one colour, so it takes the mean of those of its ends. */
static ew_rgba tint_line(const ew_importer *importer, ew_linear_rgba base, const uint32_t *ends)
{
    ew_linear_rgba a = ew_srgb_decode(ew_srgb_table(), importer->colors.items[ends[0]]);
    ew_linear_rgba b = ew_srgb_decode(ew_srgb_table(), importer->colors.items[ends[1]]);
    ew_rgba color = ew_rgba_of_light((ew_linear_rgba){
        base.r * (a.r + b.r) / 2, base.g * (a.g + b.g) / 2, base.b * (a.b + b.b) / 2, base.a});
    if (importer->materials.by_color.count < MAX_EXACT_LINE_COLORS)
        return color;
    return (ew_rgba){round_level(color.r), round_level(color.g), round_level(color.b), color.a};
}

static ew_status add_lines(gltf_reader *reader, const gltf_primitive *primitive)
{
    ew_importer *importer = &reader->importer;
    const json_t *given = ew_gltf_follow(reader, primitive->json, "material", GLTF_MATERIALS);
    ew_linear_rgba base = ew_gltf_line_color(reader, given);
    uint32_t material = EW_PLAIN_LINES;
    if (given)
        EW_TRY(ew_material_of_color(&material, &importer->materials, ew_rgba_of_light(base)));
    bool has_bad_index = false;
    for (size_t i = 0; i < primitive->corner_count; i += 2) {
        const uint32_t *ends = primitive->corners + i;
        if (ends[0] == EW_NONE || ends[1] == EW_NONE) {
            has_bad_index = true;
            continue;
        }
        if (importer->colors.count)
            EW_TRY(ew_material_of_color(&material, &importer->materials,
                                        tint_line(importer, base, ends)));
        EW_TRY(ew_importer_add_line(importer, primitive->first_point + ends[0],
                                    primitive->first_point + ends[1], material));
    }
    return has_bad_index ? note_bad_index(reader) : EW_OK;
}

/* The format says to skip a primitive with no positions, but an extension may hold them. */
static ew_status note_no_positions(gltf_reader *reader, const gltf_primitive *primitive)
{
    const char *lacking = ew_gltf_lacking_extension(reader, primitive->json);
    return lacking ? EW_SOURCE_NOTE(reader->source, EW_NOTE_INCOMPLETE,
                                    "left out a primitive that needs %.100s", lacking)
                   : EW_SOURCE_NOTE(reader->source, EW_NOTE_WARNING,
                                    "ignored a primitive that has no POSITION");
}

static ew_status add_primitive(gltf_reader *reader, gltf_primitive *primitive)
{
    gltf_accessor positions, indices;
    EW_TRY(ew_gltf_decode_draco(&indices, reader, primitive));
    if (!primitive->draco)
        EW_TRY(ew_gltf_index_accessor(&indices, reader, primitive->json, "indices"));
    EW_TRY(ew_gltf_attribute(&positions, reader, primitive, "POSITION", 3, 3));
    if (!positions.data)
        return note_no_positions(reader, primitive);
    primitive->vertex_count = positions.count;
    EW_TRY(find_corners(reader, primitive, &indices));
    if (primitive->mode >= GLTF_TRIANGLES) {
        gltf_material material;
        EW_TRY(ew_gltf_face_material(&material, reader, primitive->json));
        EW_TRY(ew_gltf_add_vertices(reader, primitive, material.uv_set));
        EW_TRY(add_triangles(reader, primitive, material.number));
        EW_TRY(ew_gltf_mark_edges(reader, primitive));
    } else {
        EW_TRY(ew_gltf_add_vertices(reader, primitive, EW_NONE));
        EW_TRY(add_lines(reader, primitive));
    }
    for (size_t v = 0; v < primitive->used_count; v++)
        reader->vertex_numbers.items[primitive->used[v]] = EW_NONE;
    return EW_OK;
}

/* A mesh's primitives are baked as one, since they are the materials of one surface. */
ew_status ew_gltf_read_shape(void *context, uint32_t number)
{
    gltf_reader *reader = context;
    const gltf_shape *shape = &reader->shapes.items[number];
    const json_t *primitives = ew_gltf_array(reader, shape->mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *json = json_array_get(primitives, i);
        gltf_primitive primitive = {json, ew_gltf_object(reader, json, "attributes"), shape,
                                    ew_gltf_mode(reader, json)};
        EW_TRY(ew_gltf_count_work(
            reader, PRIMITIVE_WORK +
                        TARGET_WORK * json_array_size(ew_gltf_array(reader, json, "targets"))));
        reader->has_points |= primitive.mode == GLTF_POINTS;
        if (primitive.mode != GLTF_POINTS)
            EW_TRY(add_primitive(reader, &primitive));
        ew_arena_reset(&reader->temporary);
    }
    EW_TRY(ew_gltf_add_edges(reader, shape));
    ew_arena_trim(&reader->temporary, KEPT_TEMPORARY_BYTES);
    return reader->status;
}
