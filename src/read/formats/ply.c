/* The body of a PLY file, as text or in either byte order. */
#include "read/formats/materials.h"
#include "read/formats/ply_header.h"
#include "read/formats/readers.h"
#include "scene/color.h"

#define NO_SUCH_POINT (EW_NONE - 1)

typedef struct {
    ew_surface surface;
    ply_header header;
    uint32_t material;
    size_t point_uv_count; /* the surface's other coordinates are those of the face at hand */

    /* The row at hand. */
    double values[PLY_UNUSED + 1];
    EW_LIST(ew_corner) corners;
    EW_LIST(float) uvs;
} ply_file;

/* May read up to eight bytes, which the padding allows. */
static inline double decode(const char *at, ply_type type, bool is_big_endian)
{
    union {
        uint64_t bits;
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        int32_t i32;
        uint32_t u32;
        float f32;
        double f64;
    } value;
    memcpy(&value, at, sizeof value);
    if (is_big_endian)
        value.bits = __builtin_bswap64(value.bits) >> (64 - 8 * ply_size_of(type));
    switch (type) {
    case PLY_INT8:
        return value.i8;
    case PLY_UINT8:
        return value.u8;
    case PLY_INT16:
        return value.i16;
    case PLY_UINT16:
        return value.u16;
    case PLY_INT32:
        return value.i32;
    case PLY_UINT32:
        return value.u32;
    case PLY_FLOAT:
        return value.f32;
    default:
        return value.f64;
    }
}

static inline __attribute__((always_inline)) ew_status read_value(double *value, ply_file *file,
                                                                  ply_type type)
{
    ply_header *header = &file->header;
    ew_surface *surface = &file->surface;
    if (header->encoding == PLY_TEXT)
        return ew_scan_value(value, &header->body, surface->source->path, surface->error);
    *value = decode(header->body.at, type, header->encoding == PLY_BIG_ENDIAN);
    header->body.at += ply_size_of(type);
    return header->body.at <= header->end ? EW_OK
                                          : EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "is cut short");
}

/* -1, which parts one strip from the next, gives EW_NONE. */
static inline uint32_t point_of(const ply_file *file, double index)
{
    if (index >= 0 && index < (double)(uint32_t)file->surface.points.count)
        return (uint32_t)index;
    return index == -1 ? EW_NONE : NO_SUCH_POINT;
}

static inline ew_corner corner_at(const ply_file *file, uint32_t point)
{
    return (ew_corner){point, point < file->point_uv_count ? point : EW_NONE,
                       point < file->surface.normals.count ? point : EW_NONE};
}

static ew_status read_list(ply_file *file, ply_property property)
{
    double length;
    EW_TRY(read_value(&length, file, property.count_type));
    if (!(length >= 0 && length <= (double)(file->header.end - file->header.body.at)))
        return EW_SURFACE_FAIL(&file->surface, EW_BAD_INPUT,
                               "is cut short or damaged: a list has a length of %.0f", length);
    for (int64_t left = (int64_t)length; left > 0; left--) {
        double value;
        EW_TRY(read_value(&value, file, property.type));
        if (property.role == PLY_INDICES)
            EW_PUSH(file->corners, file->surface.scratch, corner_at(file, point_of(file, value)));
        else if (property.role == PLY_UVS)
            EW_PUSH(file->uvs, file->surface.scratch, (float)value);
    }
    return EW_OK;
}

/* Reads "3 a b c" with plain numbers, or gives NULL. */
static inline const char *read_text_triangle(uint32_t indices[3], const char *at)
{
    if (*at++ != '3')
        return NULL;
    for (int k = 0; k < 3; k++) {
        if (*at++ != ' ')
            return NULL;
        const char *start = at;
        uint32_t index = 0;
        for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
            index = index * 10 + digit;
        if (at == start || at - start > 9)
            return NULL;
        indices[k] = index;
    }
    return ew_ends_word(*at) ? at : NULL;
}

/* Nearly every list is a triangle, written in one of two ways. False, with nothing read, for any
 * other list. */
static inline bool read_usual_triangle(ply_file *file, ply_property property)
{
    ply_header *header = &file->header;
    const char *end = NULL;
    uint32_t indices[3];
    if (header->encoding == PLY_TEXT) {
        end = read_text_triangle(indices, header->body.at);
    } else if (header->encoding == PLY_LITTLE_ENDIAN && property.count_type <= PLY_UINT8 &&
               (property.type == PLY_INT32 || property.type == PLY_UINT32) &&
               *header->body.at == 3) {
        memcpy(indices, header->body.at + 1, sizeof indices);
        end = header->body.at + 1 + sizeof indices;
    }
    if (!end || end > header->end)
        return false;
    for (int k = 0; k < 3; k++) {
        if (indices[k] >= file->surface.points.count)
            return false;
        file->corners.items[k] = corner_at(file, indices[k]);
    }
    file->corners.count = 3;
    header->body.at = end;
    return true;
}

static inline ew_status read_row(ply_file *file, const ply_element *element)
{
    file->corners.count = file->uvs.count = 0;
    if (file->header.encoding == PLY_TEXT && ew_scan_space(&file->header.body))
        file->surface.line = file->header.body.line;
    for (size_t p = 0; p < element->properties.count; p++) {
        ply_property property = element->properties.items[p];
        if (property.count_type == PLY_NO_TYPE)
            EW_TRY(read_value(&file->values[property.role], file, property.type));
        else if (property.role != PLY_INDICES || !read_usual_triangle(file, property))
            EW_TRY(read_list(file, property));
    }
    return EW_OK;
}

static ew_rgba row_color(const ply_file *file, const ply_element *element)
{
    const double *v = file->values;
    double scale = 1 / element->full_color;
    bool has_alpha = ply_has(element, PLY_ALPHA, PLY_ALPHA) && v[PLY_ALPHA] > 0;
    return (ew_rgba){ew_color_byte(v[PLY_RED] * scale), ew_color_byte(v[PLY_GREEN] * scale),
                     ew_color_byte(v[PLY_BLUE] * scale),
                     has_alpha ? ew_color_byte(v[PLY_ALPHA] * scale) : 255};
}

static inline ew_status add_vertex(ply_file *file, const ply_element *element)
{
    ew_surface *surface = &file->surface;
    const double *v = file->values;
    if (ply_has(element, PLY_NX, PLY_NZ))
        EW_PUSH(surface->normals, surface->scratch, (ew_vec3){v[PLY_NX], v[PLY_NY], v[PLY_NZ]});
    if (ply_has(element, PLY_U, PLY_V) && file->material != EW_PLAIN_FACES) {
        EW_PUSH(surface->uvs, surface->scratch, (ew_uv){v[PLY_U], 1 - v[PLY_V]});
        file->point_uv_count++;
    }
    if (ply_has(element, PLY_RED, PLY_BLUE))
        EW_PUSH(surface->colors, surface->scratch, row_color(file, element));
    return ew_surface_add_point(surface, (ew_double3){v[PLY_X], v[PLY_Y], v[PLY_Z]});
}

static ew_status note_no_such_point(ply_file *file)
{
    return EW_SURFACE_NOTE(&file->surface, EW_NOTE_INCOMPLETE,
                           "left out what uses a vertex that does not exist");
}

static inline ew_status add_polygon(ply_file *file, const ew_corner *corners, size_t count,
                                    uint32_t material)
{
    for (size_t k = 0; k < count; k++)
        if (corners[k].point >= NO_SUCH_POINT)
            return note_no_such_point(file);
    return ew_surface_add_polygon(&file->surface, corners, count, material);
}

static ew_status take_face_uvs(ply_file *file)
{
    ew_surface *surface = &file->surface;
    surface->uvs.count = file->point_uv_count;
    for (size_t k = 0; k < file->corners.count; k++) {
        file->corners.items[k].uv = (uint32_t)surface->uvs.count;
        EW_PUSH(surface->uvs, surface->scratch,
                (ew_uv){file->uvs.items[2 * k], 1 - file->uvs.items[2 * k + 1]});
    }
    return EW_OK;
}

static inline ew_status add_face(ply_file *file, const ply_element *element)
{
    uint32_t material = file->material;
    if (material == EW_PLAIN_FACES && ply_has(element, PLY_RED, PLY_BLUE)) {
        file->surface.colors.count = 0; /* those of faces win */
        EW_TRY(ew_material_of_color(&material, &file->surface, row_color(file, element)));
    }
    if (file->uvs.count == 2 * file->corners.count)
        EW_TRY(take_face_uvs(file));
    return add_polygon(file, file->corners.items, file->corners.count, material);
}

static ew_status add_strips(ply_file *file)
{
    const ew_corner *corners = file->corners.items;
    for (size_t k = 0, run = 0; k < file->corners.count; k++) {
        run = corners[k].point == EW_NONE ? 0 : run + 1;
        if (run < 3)
            continue;
        ew_corner triangle[3] = {corners[k - 1 - run % 2], corners[k - 2 + run % 2], corners[k]};
        EW_TRY(add_polygon(file, triangle, 3, file->material));
    }
    return EW_OK;
}

static ew_status add_edge(ply_file *file, const ply_element *element)
{
    uint32_t from = point_of(file, file->values[PLY_FROM]);
    uint32_t to = point_of(file, file->values[PLY_TO]);
    if (from >= NO_SUCH_POINT || to >= NO_SUCH_POINT)
        return note_no_such_point(file);
    uint32_t material = EW_PLAIN_LINES;
    if (ply_has(element, PLY_RED, PLY_BLUE))
        EW_TRY(ew_material_of_color(&material, &file->surface, row_color(file, element)));
    return ew_surface_add_line(&file->surface, from, to, material);
}

/* Rows that are not wanted are only passed over. */
static ew_status read_element(ply_file *file, const ply_element *element, bool is_wanted)
{
    ew_surface *surface = &file->surface;
    ply_kind kind = is_wanted ? element->kind : PLY_OTHER;
    if (kind == PLY_VERTEX)
        EW_RESERVE(surface->points, surface->scratch, element->count);
    if (kind == PLY_FACE)
        EW_RESERVE(surface->faces, surface->scratch, element->count);
    for (size_t row = 0; row < element->count; row++) {
        EW_TRY(read_row(file, element));
        if (kind == PLY_VERTEX)
            EW_TRY(add_vertex(file, element));
        else if (kind == PLY_FACE)
            EW_TRY(add_face(file, element));
        else if (kind == PLY_STRIPS)
            EW_TRY(add_strips(file));
        else if (kind == PLY_EDGE)
            EW_TRY(add_edge(file, element));
    }
    return EW_OK;
}

/* The vertices are read first, wherever they stand. */
static ew_status read_body(ply_file *file)
{
    const ply_element *elements = file->header.elements.items;
    size_t count = file->header.elements.count;
    size_t vertices = 0;
    while (vertices < count && elements[vertices].kind != PLY_VERTEX)
        vertices++;
    ew_scanner start = file->header.body;
    for (size_t e = 0; e <= vertices && e < count; e++)
        EW_TRY(read_element(file, &elements[e], e == vertices));
    if (vertices)
        file->header.body = start;
    for (size_t e = vertices ? 0 : 1; e < count; e++)
        EW_TRY(read_element(file, &elements[e], elements[e].kind != PLY_VERTEX));
    if (!count || elements[count - 1].kind != PLY_FACE || !elements[count - 1].count)
        return EW_OK;
    return ew_surface_note_zero_tail(
        &file->surface, (ew_bytes){start.at, (size_t)(file->header.body.at - start.at)});
}

static ew_status load_texture(ply_file *file)
{
    ew_texture texture;
    EW_TRY(ew_texture_from_file(&texture, &file->surface, "", file->header.texture_name));
    if (!texture.bytes)
        return EW_OK;
    return ew_material_add(&file->material, &file->surface, ew_color_default(), texture,
                           EW_TWO_SIDED);
}

ew_status ew_read_ply(ew_builder *builder, const ew_source *source, ew_error *error)
{
    ply_file file = {.material = EW_PLAIN_FACES};
    EW_TRY(ew_surface_start(&file.surface, builder, source, EW_UP_Y, 1, error));
    builder->model->flags = EW_UNIT_ASSUMED | EW_UP_ASSUMED;
    EW_TRY(ew_ply_read_header(&file.header, &file.surface));
    if (file.header.texture_name)
        EW_TRY(load_texture(&file));
    EW_RESERVE(file.corners, source->scratch, 3);
    EW_TRY(read_body(&file));
    return ew_surface_finish(&file.surface, "");
}
