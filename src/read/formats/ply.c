/* Stanford PLY: a header that declares elements and their properties, then a body of rows, as text
 * or in either byte order. */
#include "base/text.h"
#include "read/formats/importer.h"
#include "read/formats/scanner.h"

/* ---- The header ---- */

typedef enum {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT,
    PLY_DOUBLE,
    PLY_NO_TYPE
} ply_type;

/* What a property means. */
typedef enum {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_FROM,
    PLY_TO,
    PLY_INDICES, /* this and the next are lists */
    PLY_UVS,
    PLY_UNUSED
} ply_semantic;

typedef enum {
    PLY_VERTEX,
    PLY_FACE,
    PLY_STRIPS,
    PLY_EDGE,
    PLY_OTHER
} ply_kind;

typedef struct {
    ply_type type, count_type; /* the latter is PLY_NO_TYPE unless it is a list */
    ply_semantic semantic;
} ply_property;

typedef struct {
    ply_kind kind;
    size_t count; /* of rows; the body is large enough to hold them */
    EW_LIST(ply_property) properties;
    unsigned semantics; /* a bit for each that it has */
    double full_color;  /* the value of a channel at its brightest */
} ply_element;

typedef enum {
    PLY_TEXT,
    PLY_LITTLE_ENDIAN,
    PLY_BIG_ENDIAN,
    PLY_NO_ENCODING
} ply_encoding;

typedef struct {
    ply_encoding encoding;
    EW_LIST(ply_element) elements;
    const char *texture_name; /* or NULL */
    ew_scanner body;
    const char *end;
} ply_header;

static inline size_t ply_size_of(ply_type type)
{
    return type == PLY_DOUBLE ? 8 : type == PLY_FLOAT ? 4 : (size_t)1 << type / 2;
}

/* Whether the element has all the semantics from first to last. */
static inline bool ply_has(const ply_element *element, ply_semantic first, ply_semantic last)
{
    unsigned wanted = (2u << last) - (1u << first);
    return (element->semantics & wanted) == wanted;
}

/* Each list is in the order of its enumeration. */
static const char *const type_names[] = {"char|int8",     "uchar|uint8",   "short|int16",
                                         "ushort|uint16", "int|int32",     "uint|uint32",
                                         "float|float32", "double|float64"};
/* clang-format off */
static const char *const semantic_names[] = {
    "x", "y", "z",
    "nx", "ny", "nz",
    "s|u|texture_u|texture_s", "t|v|texture_v|texture_t",
    "red|r|diffuse_red", "green|g|diffuse_green", "blue|b|diffuse_blue", "alpha|a",
    "vertex1", "vertex2",
    "vertex_indices|vertex_index", "texcoord"};
/* clang-format on */
static const char *const kind_names[] = {"vertex", "face", "tristrips", "edge"};
static const char *const encoding_names[] = {"ascii", "binary_little_endian", "binary_big_endian"};

/* The index of the token among the names, or their count. */
static unsigned find_name(ew_bytes token, const char *const *names, unsigned count)
{
    unsigned index = 0;
    while (index < count && !ew_token_in_nocase(token, names[index]))
        index++;
    return index;
}

#define FIND_NAME(token, names) find_name(token, names, EW_COUNT(names))

static ew_status declare_element(ply_header *header, ew_source *source)
{
    ply_element element = {.kind = FIND_NAME(ew_scan_token(&header->body), kind_names)};
    double count;
    if (!ew_scan_number(&count, &header->body) || count < 0 || count >= EW_NONE ||
        count != floor(count))
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "an element needs a name and a count");
    element.count = (size_t)count;
    EW_PUSH(header->elements, source->scratch, element);
    return EW_OK;
}

static ew_status read_type(ply_type *type, ew_bytes token, ew_source *source)
{
    *type = FIND_NAME(token, type_names);
    if (*type == PLY_NO_TYPE)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "'%.*s' is not a type of PLY", EW_SHOWN(token));
    return EW_OK;
}

static ew_status declare_property(ply_header *header, ew_source *source)
{
    if (!header->elements.count)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "a property comes before any element");
    ply_property property = {.count_type = PLY_NO_TYPE};
    ew_bytes token = ew_scan_token(&header->body);
    bool is_list = ew_token_is_nocase(token, "list");
    if (is_list) {
        EW_TRY(read_type(&property.count_type, ew_scan_token(&header->body), source));
        token = ew_scan_token(&header->body);
    }
    EW_TRY(read_type(&property.type, token, source));
    property.semantic = FIND_NAME(ew_scan_token(&header->body), semantic_names);
    if (is_list != (property.semantic >= PLY_INDICES))
        property.semantic = PLY_UNUSED;

    ply_element *element = &header->elements.items[header->elements.count - 1];
    element->semantics |= 1u << property.semantic;
    if (property.semantic == PLY_RED)
        element->full_color = property.type >= PLY_FLOAT    ? 1
                              : property.type == PLY_UINT16 ? UINT16_MAX
                                                            : UINT8_MAX;
    EW_PUSH(element->properties, source->scratch, property);
    return EW_OK;
}

static ew_status read_statement(ply_header *header, ew_source *source, ew_bytes keyword)
{
    if (ew_token_is_nocase(keyword, "element"))
        return declare_element(header, source);
    if (ew_token_is_nocase(keyword, "property"))
        return declare_property(header, source);
    ew_bytes token = ew_scan_token(&header->body);
    if (ew_token_is_nocase(keyword, "format"))
        header->encoding = FIND_NAME(token, encoding_names);
    if (!ew_token_is_nocase(keyword, "comment") || !ew_token_is_nocase(token, "TextureFile"))
        return EW_OK;
    if (header->texture_name)
        return EW_SOURCE_NOTE(source, EW_NOTE_WARNING, "only the first texture is used");
    ew_bytes name = ew_scan_rest(&header->body);
    EW_ALLOCATED(header->texture_name, ew_arena_string(source->scratch, name.data, name.size));
    return EW_OK;
}

/* Refuses counts that the file is too small to hold, before any memory is reserved for them. */
static ew_status check_elements(ply_header *header, ew_source *source)
{
    size_t left = (size_t)(header->end - header->body.at);
    for (size_t e = 0; e < header->elements.count; e++) {
        ply_element *element = &header->elements.items[e];
        size_t row = 0;
        for (size_t p = 0; p < element->properties.count; p++) {
            ply_property property = element->properties.items[p];
            ply_type first =
                property.count_type == PLY_NO_TYPE ? property.type : property.count_type;
            row += header->encoding == PLY_TEXT ? 1 : ply_size_of(first);
        }
        if (element->count && element->kind == PLY_VERTEX && !ply_has(element, PLY_X, PLY_Z))
            return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "its vertices lack x, y or z");
        if (element->count && (element->kind == PLY_FACE || element->kind == PLY_STRIPS) &&
            !ply_has(element, PLY_INDICES, PLY_INDICES))
            return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "its faces lack vertex_indices");
        if (element->kind == PLY_EDGE && !ply_has(element, PLY_FROM, PLY_TO))
            element->kind = PLY_OTHER;
        if (!row)
            element->count = 0;
        else if (element->count > left / row)
            return EW_SOURCE_FAIL(source, EW_BAD_INPUT,
                                  "is cut short: it cannot hold the %zu rows of an element",
                                  element->count);
        left -= element->count * row;
    }
    return EW_OK;
}

static ew_status read_header(ply_header *header, ew_source *source)
{
    ew_bytes bytes = source->bytes;
    EW_TRY(ew_text_decode(&bytes, source->scratch, source->path, source->error));
    *header = (ply_header){
        .encoding = PLY_NO_ENCODING, .body = {bytes.data, 1}, .end = bytes.data + bytes.size};
    ew_scanner *scanner = &header->body;
    if (!ew_token_is_nocase(ew_scan_token(scanner), "ply"))
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT,
                              "is not a PLY file: it does not start with 'ply'");
    bool ends_with_cr = scanner->at[0] == '\r' && scanner->at[1] != '\n';
    for (;;) {
        if (!ew_scan_next_line(scanner))
            return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "its header has no end");
        source->line = scanner->line;
        ew_bytes keyword = ew_scan_token(scanner);
        if (ew_token_is_nocase(keyword, "end_header"))
            break;
        EW_TRY(read_statement(header, source, keyword));
    }
    if (ends_with_cr && *scanner->at == '\r')
        scanner->at++, scanner->line++; /* an LF after it belongs to a binary body */
    else
        ew_scan_next_line(scanner);
    source->line = 0;
    if (header->encoding == PLY_NO_ENCODING)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "its header names no format of PLY");
    return check_elements(header, source);
}

/* ---- The body ---- */

#define NO_SUCH_POINT (EW_NONE - 1)

typedef struct {
    ew_importer importer;
    ply_header header;
    uint32_t material;
    /* The importer's UVs and colours after these are the current face's. */
    size_t point_uv_count, point_color_count;

    /* The current row. */
    double values[PLY_UNUSED + 1];
    EW_LIST(ew_face_vertex) corners;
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
    ew_importer *importer = &file->importer;
    if (header->encoding == PLY_TEXT)
        return ew_scan_value(value, &header->body, importer->source->path, importer->source->error);
    *value = decode(header->body.at, type, header->encoding == PLY_BIG_ENDIAN);
    header->body.at += ply_size_of(type);
    return header->body.at <= header->end
               ? EW_OK
               : EW_SOURCE_FAIL(importer->source, EW_BAD_INPUT, "is cut short");
}

/* -1, the restart index of strips, gives EW_NONE. */
static inline uint32_t point_of(const ply_file *file, double index)
{
    if (index >= 0 && index < (double)(uint32_t)file->importer.points.count)
        return (uint32_t)index;
    return index == -1 ? EW_NONE : NO_SUCH_POINT;
}

static inline ew_face_vertex corner_at(const ply_file *file, uint32_t point)
{
    return (ew_face_vertex){point, point < file->point_uv_count ? point : EW_NONE,
                            point < file->importer.normals.count ? point : EW_NONE,
                            point < file->point_color_count ? point : EW_NONE};
}

static ew_status read_list(ply_file *file, ply_property property)
{
    double length;
    EW_TRY(read_value(&length, file, property.count_type));
    if (!(length >= 0 && length <= (double)(file->header.end - file->header.body.at)))
        return EW_SOURCE_FAIL(file->importer.source, EW_BAD_INPUT,
                              "is cut short or damaged: a list has a length of %.0f", length);
    for (int64_t left = (int64_t)length; left > 0; left--) {
        double value;
        EW_TRY(read_value(&value, file, property.type));
        if (property.semantic == PLY_INDICES)
            EW_PUSH(file->corners, file->importer.scratch, corner_at(file, point_of(file, value)));
        else if (property.semantic == PLY_UVS)
            EW_PUSH(file->uvs, file->importer.scratch, (float)value);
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
        uint64_t index = 0;
        at = ew_digits_parse(&index, at);
        if (at == start || at - start > 9)
            return NULL;
        indices[k] = (uint32_t)index;
    }
    return ew_ends_token(*at) ? at : NULL;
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
        if (indices[k] >= file->importer.points.count)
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
        file->importer.source->line = file->header.body.line;
    for (size_t p = 0; p < element->properties.count; p++) {
        ply_property property = element->properties.items[p];
        if (property.count_type == PLY_NO_TYPE)
            EW_TRY(read_value(&file->values[property.semantic], file, property.type));
        else if (property.semantic != PLY_INDICES || !read_usual_triangle(file, property))
            EW_TRY(read_list(file, property));
    }
    return EW_OK;
}

/* Some programs write 0 for an alpha that they do not use. */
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
    ew_importer *importer = &file->importer;
    const double *v = file->values;
    if (ply_has(element, PLY_NX, PLY_NZ))
        EW_PUSH(importer->normals, importer->scratch, (ew_vec3){v[PLY_NX], v[PLY_NY], v[PLY_NZ]});
    if (ply_has(element, PLY_U, PLY_V) && file->material != EW_PLAIN_FACES) {
        EW_PUSH(importer->uvs, importer->scratch, (ew_uv){v[PLY_U], 1 - v[PLY_V]});
        file->point_uv_count++;
    }
    if (ply_has(element, PLY_RED, PLY_BLUE)) {
        EW_PUSH(importer->colors, importer->scratch, row_color(file, element));
        file->point_color_count++;
    }
    return ew_importer_add_point(importer, (ew_double3){v[PLY_X], v[PLY_Y], v[PLY_Z]});
}

static ew_status note_no_such_point(ply_file *file)
{
    return EW_SOURCE_NOTE(file->importer.source, EW_NOTE_INCOMPLETE,
                          "left out what uses a vertex that does not exist");
}

static inline ew_status add_polygon(ply_file *file, const ew_face_vertex *corners, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (corners[k].point >= NO_SUCH_POINT)
            return note_no_such_point(file);
    return ew_importer_add_polygon(&file->importer, corners, count, file->material);
}

static ew_status take_face_uvs(ply_file *file)
{
    ew_importer *importer = &file->importer;
    importer->uvs.count = file->point_uv_count;
    for (size_t k = 0; k < file->corners.count; k++) {
        file->corners.items[k].uv = (uint32_t)importer->uvs.count;
        EW_PUSH(importer->uvs, importer->scratch,
                (ew_uv){file->uvs.items[2 * k], 1 - file->uvs.items[2 * k + 1]});
    }
    return EW_OK;
}

/* It wins over those of the vertices. */
static ew_status take_face_color(ply_file *file, const ply_element *element)
{
    ew_importer *importer = &file->importer;
    importer->colors.count = file->point_color_count;
    for (size_t k = 0; k < file->corners.count; k++)
        file->corners.items[k].color = (uint32_t)importer->colors.count;
    EW_PUSH(importer->colors, importer->scratch, row_color(file, element));
    return EW_OK;
}

static inline ew_status add_face(ply_file *file, const ply_element *element)
{
    if (ply_has(element, PLY_RED, PLY_BLUE))
        EW_TRY(take_face_color(file, element));
    if (file->uvs.count == 2 * file->corners.count)
        EW_TRY(take_face_uvs(file));
    return add_polygon(file, file->corners.items, file->corners.count);
}

static ew_status add_strips(ply_file *file)
{
    const ew_face_vertex *corners = file->corners.items;
    for (size_t k = 0, run = 0; k < file->corners.count; k++) {
        run = corners[k].point == EW_NONE ? 0 : run + 1;
        if (run < 3)
            continue;
        ew_face_vertex triangle[3] = {corners[k - 1 - run % 2], corners[k - 2 + run % 2],
                                      corners[k]};
        EW_TRY(add_polygon(file, triangle, 3));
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
        EW_TRY(
            ew_material_of_color(&material, &file->importer.materials, row_color(file, element)));
    return ew_importer_add_line(&file->importer, from, to, material);
}

/* Rows that are not wanted are only passed over. */
static ew_status read_element(ply_file *file, const ply_element *element, bool is_wanted)
{
    ew_importer *importer = &file->importer;
    ply_kind kind = is_wanted ? element->kind : PLY_OTHER;
    if (kind == PLY_VERTEX)
        EW_RESERVE(importer->points, importer->scratch, element->count);
    if (kind == PLY_FACE)
        EW_RESERVE(importer->faces, importer->scratch, element->count);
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
    return ew_importer_note_zero_tail(
        &file->importer, (ew_bytes){start.at, (size_t)(file->header.body.at - start.at)});
}

static ew_status load_texture(ply_file *file)
{
    ew_file_material made = ew_file_material_of(ew_color_default());
    ew_texture *texture = &made.textures[EW_BASE_TEXTURE];
    EW_TRY(ew_texture_from_file(texture, &file->importer.materials, "", file->header.texture_name));
    return texture->bytes ? ew_material_add(&file->material, &file->importer.materials, made)
                          : EW_OK;
}

ew_status ew_read_ply(ew_source *source)
{
    ply_file file = {.material = EW_PLAIN_FACES};
    EW_TRY(ew_importer_start(&file.importer, source, EW_UP_Y, 1));
    EW_TRY(read_header(&file.header, source));
    if (file.header.texture_name)
        EW_TRY(load_texture(&file));
    EW_RESERVE(file.corners, source->scratch, 3);
    EW_TRY(read_body(&file));
    return ew_importer_finish(&file.importer);
}
