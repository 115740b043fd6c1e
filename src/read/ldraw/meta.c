/* Lines of type 0: the header, winding and steps. */
#include "base/text.h"
#include "base/vec.h"
#include "read/ldraw/parser.h"

#include <string.h>

static ew_status parse_bfc(ew_parser *parser, const char *at)
{
    ew_block_state *now = &parser->now;
    for (ew_word word; (word = ew_next_word(&at)).length && !ew_word_is(word, "//");) {
        if (ew_word_is(word, "NOCERTIFY"))
            now->bfc = EW_BFC_UNCERTIFIED;
        else if (ew_word_is(word, "CW") || ew_word_is(word, "CCW"))
            now->clockwise = word.length == 2;
        else if (ew_word_is(word, "CLIP") || ew_word_is(word, "NOCLIP"))
            now->no_clip = word.length == 6;
        else if (ew_word_is(word, "INVERTNEXT"))
            now->invert_next = true;
        else if (!ew_word_is(word, "CERTIFY"))
            return ew_parser_warn(parser, "this BFC line is not understood, and is ignored");
        if (now->bfc == EW_BFC_UNSAID)
            now->bfc = now->has_geometry ? EW_BFC_UNCERTIFIED : EW_BFC_CERTIFIED;
    }
    now->invert_next &= now->bfc == EW_BFC_CERTIFIED;
    return EW_OK;
}

static ew_status parse_step(ew_parser *parser, const char *at)
{
    return ew_next_word(&at).length ? EW_OK : ew_parser_end_step(parser);
}

static ew_affine turn_about(int axis, float degrees)
{
    int a = (axis + 1) % 3;
    int b = (axis + 2) % 3;
    ew_affine turn = EW_IDENTITY;
    turn.row[a][a] = turn.row[b][b] = (float)cos(EW_RADIANS(degrees));
    turn.row[b][a] = (float)sin(EW_RADIANS(degrees));
    turn.row[a][b] = -turn.row[b][a];
    return turn;
}

/* The turn holds for the step that it ends, and for those that follow. */
static ew_status parse_rotstep(ew_parser *parser, const char *at)
{
    ew_step *view = &parser->now.view;
    bool is_end = ew_word_is(ew_next_word(&(const char *){at}), "END");
    ew_affine turn = EW_IDENTITY;
    for (int axis = 0; axis < 3 && !is_end; axis++) {
        float degrees;
        if (!ew_next_number(&degrees, &at)) {
            EW_TRY(ew_parser_warn(parser, "ROTSTEP needs three angles; it counts as STEP"));
            return ew_parser_end_step(parser);
        }
        ew_affine next = turn_about(axis, degrees);
        turn = ew_affine_multiply(&turn, &next);
    }
    ew_word kind = ew_next_word(&at);
    if (ew_word_is(kind, "ADD")) {
        ew_affine current = {0};
        for (int r = 0; r < 3; r++)
            memcpy(current.row[r], view->rotation[r], sizeof view->rotation[r]);
        turn = ew_affine_multiply(&turn, &current);
        view->turn = view->turn ? view->turn : EW_TURN_RELATIVE;
    } else {
        view->turn = is_end                    ? EW_TURN_NONE
                     : ew_word_is(kind, "ABS") ? EW_TURN_ABSOLUTE
                                               : EW_TURN_RELATIVE;
    }
    for (int r = 0; r < 3; r++)
        memcpy(view->rotation[r], turn.row[r], sizeof view->rotation[r]);
    return ew_parser_end_step(parser);
}

static ew_status parse_file_type(ew_parser *parser, const char *at)
{
    static const char unofficial[] = "unofficial_";
    static const struct {
        const char *name;
        ew_role role;
    } types[] = {{"part", EW_ROLE_PART},
                 {"shortcut", EW_ROLE_PART},
                 {"subpart", EW_ROLE_SUBPART},
                 {"primitive", EW_ROLE_PRIMITIVE},
                 {"8_primitive", EW_ROLE_PRIMITIVE},
                 {"48_primitive", EW_ROLE_PRIMITIVE},
                 {"model", EW_ROLE_MODEL}};
    ew_word word = ew_next_word(&at);
    if (ew_word_is_any_case(word, "LCAD"))
        word = ew_next_word(&at);
    size_t prefix = sizeof unofficial - 1;
    if (word.length > prefix && ew_word_is_any_case((ew_word){word.start, prefix}, unofficial))
        word = (ew_word){word.start + prefix, word.length - prefix};
    for (size_t i = 0; i < EW_COUNT(types) && !parser->now.block.role; i++)
        if (ew_word_is_any_case(word, types[i].name))
            parser->now.block.role = types[i].role;
    parser->now.block.is_flexible_section |=
        ew_word_is_any_case(ew_next_word(&at), "Flexible_Section");
    return EW_OK;
}

static ew_status keep_text(const char **text, ew_parser *parser, const char *at)
{
    ew_word rest = ew_rest_of_line(&at);
    EW_ALLOCATED(*text, ew_text_utf8(parser->arena, rest.start, rest.length));
    return EW_OK;
}

static ew_status parse_category(ew_parser *parser, const char *at)
{
    return keep_text(&parser->now.block.category, parser, at);
}

/* Outside a !TEXMAP, such a line is a comment. */
static ew_status parse_painted_line(ew_parser *parser, const char *at)
{
    uint32_t section = parser->now.section;
    uint32_t depth = parser->now.texmap_depth;
    at = ew_skip_blanks(at);
    if (section == EW_NONE || section % EW_SECTION_KINDS != EW_SECTION_PAINTED ||
        (*at == '0' && ew_word_is(ew_next_word(&(const char *){at + 1}), "!:")))
        return EW_OK;
    parser->now.section += EW_SECTION_PAINTED_ONLY;
    EW_TRY(ew_parse_line(parser, &at));
    if (parser->now.section == section + EW_SECTION_PAINTED_ONLY)
        parser->now.section = section;
    else if (parser->now.texmap_depth > depth && depth < EW_MAX_TEXMAP_NESTING)
        parser->now.outer_sections[depth] = section;
    return EW_OK;
}

enum {
    MAY_BE_TITLE = 1,
    ANY_CASE = 2
};

static const struct {
    const char *keyword;
    ew_status (*parse)(ew_parser *parser, const char *at);
    unsigned flags;
} metas[] = {
    {"BFC", parse_bfc},
    {"STEP", parse_step},
    {"ROTSTEP", parse_rotstep},
    {"!:", parse_painted_line},
    {"!TEXMAP", ew_parse_texmap},
    {"!COLOUR", ew_parse_definition},
    {"!CATEGORY", parse_category},
    {"CLEAR", ew_parse_clear},
    {"BUFEXCHG", ew_parse_buffer_exchange},
    {"!LEOCAD", ew_parse_leocad},
    {"!LDCAD", ew_parse_ldcad},
    {"!LPUB", ew_parse_lpub},
    {"!SYNTH", ew_parse_lsynth},
    {"LPUB", ew_parse_lpub, MAY_BE_TITLE},
    {"SYNTH", ew_parse_lsynth, MAY_BE_TITLE},
    {"GHOST", ew_parse_ghost, MAY_BE_TITLE},
    {"MLCAD", ew_parse_mlcad, MAY_BE_TITLE},
    {"!LDRAW_ORG", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"LDRAW_ORG", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"Official", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"Unofficial", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"Un-official", parse_file_type, MAY_BE_TITLE | ANY_CASE},
};

ew_status ew_parse_meta(ew_parser *parser, const char *at)
{
    const char *rest = at;
    ew_word word = ew_next_word(&rest);
    if (!word.length)
        return EW_OK;
    if (parser->now.texmap_for_next) {
        ew_parser_end_texmap(parser);
        EW_TRY(ew_parser_warn(parser, "TEXMAP NEXT is ignored, since no geometry follows it"));
    }
    if (parser->now.invert_next)
        EW_TRY(
            ew_parser_warn(parser, "only blank lines may follow INVERTNEXT; it is still obeyed"));
    for (size_t i = 0; i < EW_COUNT(metas); i++) {
        const char *keyword = metas[i].keyword;
        if (metas[i].flags & ANY_CASE ? !ew_word_is_any_case(word, keyword)
                                      : *word.start != *keyword || !ew_word_is(word, keyword))
            continue;
        EW_TRY(metas[i].parse(parser, rest));
        if (!(metas[i].flags & MAY_BE_TITLE))
            return EW_OK;
    }
    if (parser->now.has_lines || *word.start == '!' || ew_word_is(word, "Name:"))
        return EW_OK;
    return keep_text(&parser->now.block.title, parser, ew_word_is(word, "//") ? rest : at);
}
