#include "read/formats/ply_header.h"

#include "base/text.h"

/* Each list is in the order of its enumeration. */
static const char *const type_names[] = {"char|int8",     "uchar|uint8",   "short|int16",
                                         "ushort|uint16", "int|int32",     "uint|uint32",
                                         "float|float32", "double|float64"};
static const char *const role_names[] = {"x",
                                         "y",
                                         "z",
                                         "nx",
                                         "ny",
                                         "nz",
                                         "s|u|texture_u|texture_s",
                                         "t|v|texture_v|texture_t",
                                         "red|r|diffuse_red",
                                         "green|g|diffuse_green",
                                         "blue|b|diffuse_blue",
                                         "alpha|a",
                                         "vertex1",
                                         "vertex2",
                                         "vertex_indices|vertex_index",
                                         "texcoord"};
static const char *const kind_names[] = {"vertex", "face", "tristrips", "edge"};
static const char *const encoding_names[] = {"ascii", "binary_little_endian", "binary_big_endian"};

/* The place of the word among the names, or their count. */
static unsigned find_name(ew_bytes word, const char *const *names, unsigned count)
{
    unsigned index = 0;
    while (index < count && !ew_word_is_any(word, names[index]))
        index++;
    return index;
}

#define FIND_NAME(word, names) find_name(word, names, EW_COUNT(names))

static ew_status read_element(ply_header *header, ew_surface *surface)
{
    ply_element element = {.kind = FIND_NAME(ew_scan_word(&header->body), kind_names)};
    double count;
    if (!ew_scan_number(&count, &header->body) || count < 0 || count >= EW_NONE ||
        count != floor(count))
        return EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "an element needs a name and a count");
    element.count = (size_t)count;
    EW_PUSH(header->elements, surface->scratch, element);
    return EW_OK;
}

static ew_status read_type(ply_type *type, ew_bytes word, ew_surface *surface)
{
    *type = FIND_NAME(word, type_names);
    if (*type == PLY_NO_TYPE)
        return EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "'%.*s' is not a type of PLY",
                               EW_SHOWN(word));
    return EW_OK;
}

static ew_status read_property(ply_header *header, ew_surface *surface)
{
    if (!header->elements.count)
        return EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "a property comes before any element");
    ply_property property = {.count_type = PLY_NO_TYPE};
    ew_bytes word = ew_scan_word(&header->body);
    bool is_list = ew_word_is(word, "list");
    if (is_list) {
        EW_TRY(read_type(&property.count_type, ew_scan_word(&header->body), surface));
        word = ew_scan_word(&header->body);
    }
    EW_TRY(read_type(&property.type, word, surface));
    property.role = FIND_NAME(ew_scan_word(&header->body), role_names);
    if (is_list != (property.role >= PLY_INDICES))
        property.role = PLY_UNUSED;

    ply_element *element = &header->elements.items[header->elements.count - 1];
    element->roles |= 1u << property.role;
    if (property.role == PLY_RED)
        element->full_color = property.type >= PLY_FLOAT    ? 1
                              : property.type == PLY_UINT16 ? UINT16_MAX
                                                            : UINT8_MAX;
    EW_PUSH(element->properties, surface->scratch, property);
    return EW_OK;
}

static ew_status read_statement(ply_header *header, ew_surface *surface, ew_bytes keyword)
{
    if (ew_word_is(keyword, "element"))
        return read_element(header, surface);
    if (ew_word_is(keyword, "property"))
        return read_property(header, surface);
    ew_bytes word = ew_scan_word(&header->body);
    if (ew_word_is(keyword, "format"))
        header->encoding = FIND_NAME(word, encoding_names);
    if (!ew_word_is(keyword, "comment") || !ew_word_is(word, "TextureFile"))
        return EW_OK;
    if (header->texture_name)
        return EW_SURFACE_NOTE(surface, EW_NOTE_WARNING, "only the first texture is used");
    ew_bytes name = ew_scan_rest(&header->body);
    EW_ALLOCATED(header->texture_name, ew_arena_string(surface->scratch, name.data, name.size));
    return EW_OK;
}

/* Nothing is set aside for a count that the file is too small to hold. */
static ew_status check_elements(ply_header *header, ew_surface *surface)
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
            return EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "its vertices lack x, y or z");
        if (element->count && (element->kind == PLY_FACE || element->kind == PLY_STRIPS) &&
            !ply_has(element, PLY_INDICES, PLY_INDICES))
            return EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "its faces lack vertex_indices");
        if (element->kind == PLY_EDGE && !ply_has(element, PLY_FROM, PLY_TO))
            element->kind = PLY_OTHER;
        if (!row)
            element->count = 0;
        else if (element->count > left / row)
            return EW_SURFACE_FAIL(surface, EW_BAD_INPUT,
                                   "is cut short: it cannot hold the %zu rows of an element",
                                   element->count);
        left -= element->count * row;
    }
    return EW_OK;
}

ew_status ew_ply_read_header(ply_header *header, ew_surface *surface)
{
    ew_bytes bytes = surface->source->bytes;
    EW_TRY(ew_text_decode(&bytes, surface->scratch, surface->source->path, surface->error));
    *header = (ply_header){
        .encoding = PLY_NO_ENCODING, .body = {bytes.data, 1}, .end = bytes.data + bytes.size};
    ew_scanner *scanner = &header->body;
    if (!ew_word_is(ew_scan_word(scanner), "ply"))
        return EW_SURFACE_FAIL(surface, EW_BAD_INPUT,
                               "is not a PLY file: it does not start with 'ply'");
    bool ends_with_cr = scanner->at[0] == '\r' && scanner->at[1] != '\n';
    for (;;) {
        if (!ew_scan_next_line(scanner))
            return EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "its header has no end");
        surface->line = scanner->line;
        ew_bytes keyword = ew_scan_word(scanner);
        if (ew_word_is(keyword, "end_header"))
            break;
        EW_TRY(read_statement(header, surface, keyword));
    }
    if (ends_with_cr && *scanner->at == '\r')
        scanner->at++, scanner->line++; /* an LF after it belongs to a binary body */
    else
        ew_scan_next_line(scanner);
    surface->line = 0;
    if (header->encoding == PLY_NO_ENCODING)
        return EW_SURFACE_FAIL(surface, EW_BAD_INPUT, "its header names no format of PLY");
    return check_elements(header, surface);
}
