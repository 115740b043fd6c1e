/* The notes, lookups and values that the stages of the 3MF reader share. */
#include "read/3mf/document.h"

#define MAX_STRING_SIZE 1024

/* Each digit of paint makes about one triangle, and they can be packed very tightly. */
#define MAX_PAINT_DIGITS 100000000
#define FREE_PAINT_DIGITS 1000000
#define PAINT_DIGITS_PER_BYTE 64

ew_status ew_3mf_note(ew_3mf_document *document, ew_3mf_fault fault)
{
    static const struct {
        ew_note_kind kind;
        const char *text;
    } notes[] = {
        [EW_3MF_BAD_VERTEX] = {EW_NOTE_INCOMPLETE, "left out a triangle whose vertex is missing"},
        [EW_3MF_BAD_PROPERTY] = {EW_NOTE_WARNING,
                                 "ignored a reference to a material that is not defined"},
        [EW_3MF_BAD_COLOR] = {EW_NOTE_INCOMPLETE, "drew grey for a colour that is not #RRGGBB"},
        [EW_3MF_BAD_PAINT] = {EW_NOTE_INCOMPLETE, "left out painted colours that are damaged"},
        [EW_3MF_CURA_PAINT] = {EW_NOTE_INCOMPLETE, "left out colours that were painted in Cura"},
        [EW_3MF_BAD_BEAM] = {EW_NOTE_INCOMPLETE,
                             "left out a beam or a ball whose vertex or radius is missing"},
        [EW_3MF_BAD_VOLUME] = {EW_NOTE_WARNING, "the slicer's volumes do not fit their mesh"},
        [EW_3MF_UNKNOWN_FILAMENT] = {EW_NOTE_WARNING, "is painted with filaments whose colours it "
                                                      "does not give; others stand in for them"},
        [EW_3MF_TOO_MANY_LAYERS] = {EW_NOTE_INCOMPLETE, "has too many layered textures to blend; "
                                                        "some show only their top layer"},
        [EW_3MF_NOT_CUT] = {EW_NOTE_WARNING,
                            "has a negative volume, which is neither drawn nor cut out"},
        [EW_3MF_NOT_CLIPPED] = {EW_NOTE_INCOMPLETE,
                                "drew a beam lattice whole, without clipping it to its mesh"},
    };
    if (document->noted >> fault & 1)
        return EW_OK;
    document->noted |= 1u << fault;
    return EW_SOURCE_NOTE(document->source, notes[fault].kind, "%s", notes[fault].text);
}

static ew_digest key_of(const ew_3mf_part *part, ew_xml_tag kind, uint32_t id)
{
    uint64_t key[] = {(uintptr_t)part, (uint64_t)kind << 32 | id};
    return ew_digest_of(key, sizeof key);
}

ew_status ew_3mf_add_resource(ew_3mf_document *document, const ew_3mf_part *part, ew_xml_tag kind,
                              uint32_t id, void *resource)
{
    if (id == EW_NONE)
        return EW_OK;
    if (ew_3mf_resource(document, part, kind, id))
        return EW_SOURCE_NOTE(document->source, EW_NOTE_INCOMPLETE,
                              "left out a second resource with the id %u in %.256s", id,
                              part->file->name);
    return ew_map_set(&document->resources, document->arena, key_of(part, kind, id), resource);
}

void *ew_3mf_resource(const ew_3mf_document *document, const ew_3mf_part *part, ew_xml_tag kind,
                      uint32_t id)
{
    return ew_map_get(&document->resources, key_of(part, kind, id));
}

ew_status ew_3mf_keep(const char **kept, ew_3mf_document *document, const char *text)
{
    size_t size = text ? strnlen(text, MAX_STRING_SIZE) : 0;
    while (size && (text[size] & 0xC0) == 0x80) /* cut between characters */
        size--;
    *kept = NULL;
    if (size)
        EW_ALLOCATED(*kept, ew_arena_string(document->arena, text, size));
    return EW_OK;
}

uint32_t ew_3mf_group_id(const char *text)
{
    bool is_word = text && ew_ascii_lower(*text) >= 'a' && ew_ascii_lower(*text) <= 'z';
    return is_word ? 1u << 31 | (uint32_t)(ew_digest_string(text).low >> 34) : ew_xml_index(text);
}

bool ew_3mf_parse_color(ew_rgba *color, ew_bytes text)
{
    if (text.size && *text.data == '#')
        text = (ew_bytes){text.data + 1, text.size - 1};
    const char *point = memchr(text.data, '.', text.size);
    size_t size = point ? (size_t)(point - text.data) : text.size;
    uint32_t rgb, alpha = 255;
    if (size < 6 || size > 8 || !ew_token_unsigned(&rgb, (ew_bytes){text.data, 6}, 16) ||
        (size > 6 && !ew_token_unsigned(&alpha, (ew_bytes){text.data + 6, size - 6}, 16)))
        return false;
    *color = ew_rgba_opaque(rgb);
    color->a = (uint8_t)alpha;
    return true;
}

ew_status ew_3mf_add_paint(ew_3mf_painting *painting, ew_3mf_document *document, uint32_t triangle,
                           const char *code)
{
    ew_arena *arena = document->arena;
    size_t digits = document->paint_digits += strlen(code);
    if (digits > MAX_PAINT_DIGITS ||
        digits > FREE_PAINT_DIGITS + PAINT_DIGITS_PER_BYTE * document->source->bytes.size)
        return EW_SOURCE_FAIL(document->source, EW_OVER_LIMIT,
                              "has more paint than the limit for a file of its size");
    EW_PUSH(painting->triangles, arena, (ew_keyed){triangle, (uint32_t)painting->codes.count});
    EW_APPEND(painting->codes, arena, code, strlen(code) + 1);
    return EW_OK;
}
