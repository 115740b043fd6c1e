/* The !COLOUR meta-command, and finding the definition of a code that is in force at a line. */
#include "base/text.h"
#include "read/ldraw/parser.h"

#include <assert.h>

/* In the order of ew_finish, whose first has no name. */
#define FINISH_NAMES "|CHROME|PEARLESCENT|RUBBER|MATTE_METALLIC|METAL|GLITTER|SPECKLE|FABRIC"

/* #RRGGBB or 0xRRGGBB. The alpha stays. */
static bool read_rgb(ew_rgba *color, ew_bytes token)
{
    ew_bytes prefix = ew_token_of(*token.data == '#' ? "#" : "0x");
    uint32_t rgb;
    if (token.size != prefix.size + 6 || !ew_starts_with_nocase(token.data, prefix) ||
        !ew_token_unsigned(&rgb, (ew_bytes){token.data + prefix.size, 6}, 16))
        return false;
    *color = (ew_rgba){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, color->a};
    return true;
}

static bool read_byte(uint8_t *value, ew_bytes token)
{
    uint32_t number;
    if (!ew_token_code(&number, token) || number > 255)
        return false;
    *value = (uint8_t)number;
    return true;
}

static void read_finish(uint8_t *finish, ew_bytes token)
{
    int index = ew_token_index(token, FINISH_NAMES, EW_ANY_CASE);
    if (index >= 0)
        *finish = (uint8_t)index;
}

static bool read_tags(ew_color_def *definition, const char *at)
{
    ew_color *color = &definition->named.color;
    bool has_value = false;
    bool good = true;
    for (ew_bytes tag; good && (tag = ew_next_token(&at)).size;) {
        if (ew_token_is_nocase(tag, "CODE")) {
            good = ew_token_code(&color->code, ew_next_token(&at));
        } else if (ew_token_is_nocase(tag, "VALUE")) {
            good = has_value = read_rgb(&color->face, ew_next_token(&at));
        } else if (ew_token_is_nocase(tag, "EDGE")) {
            ew_bytes edge = ew_next_token(&at);
            good = read_rgb(&color->edge, edge) || ew_token_code(&definition->edge_code, edge);
        } else if (ew_token_is_nocase(tag, "ALPHA")) {
            good = read_byte(&color->face.a, ew_next_token(&at));
        } else if (ew_token_is_nocase(tag, "LUMINANCE")) {
            good = read_byte(&color->luminance, ew_next_token(&at));
        } else if (ew_token_is_nocase(tag, "MATERIAL")) {
            read_finish(&color->finish, ew_next_token(&at));
            break; /* the tags after it describe the glitter or speckles */
        } else {
            read_finish(&color->finish, tag);
        }
    }
    return good && has_value && color->code != EW_NONE;
}

/* A code may be defined many times. The map takes (code, 0) to how many, and (code, n) to the index
 * of the nth, so that a binary search finds the one in force. */
static ew_digest key_of(uint32_t code, uint32_t ordinal)
{
    uint32_t both[] = {code, ordinal};
    return ew_digest_of(both, sizeof both);
}

static uint32_t look_up(const ew_map *by_code, uint32_t code, uint32_t ordinal)
{
    const ew_value *known = ew_map_find(by_code, key_of(code, ordinal));
    return known ? (uint32_t)known->number : 0;
}

static ew_status copy_name(ew_named_color *named, ew_arena *scratch, ew_bytes token)
{
    const char *name;
    EW_ALLOCATED(name, ew_text_utf8(scratch, token.data, token.size));
    size_t length = strnlen(name, sizeof named->name - 1);
    while ((name[length] & 0xC0) == 0x80)
        length--;
    memcpy(named->name, name, length);
    return EW_OK;
}

ew_status ew_parse_definition(ew_parser *parser, const char *at)
{
    ew_color_def definition = {.named.color = ew_color_default(), .edge_code = EW_NONE};
    definition.named.color.code = EW_NONE;
    EW_TRY(copy_name(&definition.named, parser->scratch, ew_next_token(&at)));
    if (!read_tags(&definition, at))
        return EW_PARSER_WARN(parser, "this !COLOUR line is not understood, and is ignored");
    uint32_t code = definition.named.color.code;
    if (code == EW_CODE_MAIN || code == EW_CODE_EDGE)
        return EW_OK;

    size_t count = parser->definitions.count;
    ew_color_def last = count ? parser->definitions.items[count - 1] : (ew_color_def){0};
    definition.digest = ew_digest_chain(last.digest, &definition,
                                        sizeof definition.named + sizeof definition.edge_code);
    definition.codes = last.codes | ew_code_bit(code);
    EW_PUSH(parser->definitions, parser->scratch, definition);
    ew_map *by_code = &parser->now.block.definitions_by_code;
    uint32_t ordinal = look_up(by_code, code, 0) + 1;
    EW_TRY(ew_map_put(by_code, parser->arena, key_of(code, 0), (ew_value){ordinal}));
    return ew_map_put(by_code, parser->arena, key_of(code, ordinal), (ew_value){count});
}

const ew_color_def *ew_block_definition(const ew_block *block, uint32_t defined, uint32_t code)
{
    assert(defined <= block->definition_count);
    const ew_map *by_code = &block->definitions_by_code;
    uint32_t low = 0;
    for (uint32_t high = defined ? look_up(by_code, code, 0) : 0; low < high;) {
        uint32_t middle = high - (high - low) / 2;
        if (look_up(by_code, code, middle) < defined)
            low = middle;
        else
            high = middle - 1;
    }
    return low ? &block->definitions[look_up(by_code, code, low)] : NULL;
}
