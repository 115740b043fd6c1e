/* The parser's one pass over a file: dispatches each line by its type and each meta-command by its
 * keyword, and splits an MPD into blocks. */
#include "base/text.h"
#include "base/vec.h"
#include "read/ldraw/parser.h"

#include <assert.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SNIFFED_BYTES 256
#define BYTES_PER_RECENT_POINT 16
#define MAX_RECENT_BITS 15

/* A type 2 line has so many fields after its type, and no line has fewer. */
#define FEWEST_FIELDS 7

/* ---- Meta-commands: lines of type 0 ---- */

static ew_status parse_bfc(ew_parser *parser, const char *at)
{
    ew_block_state *now = &parser->now;
    for (ew_bytes token; (token = ew_next_token(&at)).size && !ew_token_is(token, "//");) {
        if (ew_token_is(token, "NOCERTIFY"))
            now->bfc = EW_BFC_UNCERTIFIED;
        else if (ew_token_is(token, "CW") || ew_token_is(token, "CCW"))
            now->clockwise = token.size == 2;
        else if (ew_token_is(token, "CLIP") || ew_token_is(token, "NOCLIP"))
            now->no_clip = token.size == 6;
        else if (ew_token_is(token, "INVERTNEXT"))
            now->invert_next = true;
        else if (!ew_token_is(token, "CERTIFY"))
            return EW_PARSER_WARN(parser, "this BFC line is not understood, and is ignored");
        if (now->bfc == EW_BFC_UNKNOWN)
            now->bfc = now->has_geometry ? EW_BFC_UNCERTIFIED : EW_BFC_CERTIFIED;
    }
    now->invert_next &= now->bfc == EW_BFC_CERTIFIED;
    return EW_OK;
}

static ew_status parse_step(ew_parser *parser, const char *at)
{
    return ew_next_token(&at).size ? EW_OK : ew_parser_end_step(parser);
}

static ew_affine rotation_about(int axis, float degrees)
{
    int a = (axis + 1) % 3;
    int b = (axis + 2) % 3;
    ew_affine turn = EW_IDENTITY;
    turn.row[a][a] = turn.row[b][b] = (float)cos(EW_RADIANS(degrees));
    turn.row[b][a] = (float)sin(EW_RADIANS(degrees));
    turn.row[a][b] = -turn.row[b][a];
    return turn;
}

/* The rotation holds for the step that it ends, and for those that follow. */
static ew_status parse_rotstep(ew_parser *parser, const char *at)
{
    ew_step *view = &parser->now.view;
    bool is_end = ew_token_is(ew_next_token(&(const char *){at}), "END");
    ew_affine turn = EW_IDENTITY;
    for (int axis = 0; axis < 3 && !is_end; axis++) {
        float degrees;
        if (!ew_next_number(&degrees, &at)) {
            EW_TRY(EW_PARSER_WARN(parser, "ROTSTEP needs three angles; it counts as STEP"));
            return ew_parser_end_step(parser);
        }
        ew_affine next = rotation_about(axis, degrees);
        turn = ew_affine_multiply(&turn, &next);
    }
    ew_bytes kind = ew_next_token(&at);
    if (ew_token_is(kind, "ADD")) {
        ew_affine current = {0};
        for (int r = 0; r < 3; r++)
            memcpy(current.row[r], view->rotation[r], sizeof view->rotation[r]);
        turn = ew_affine_multiply(&turn, &current);
        view->turn = view->turn ? view->turn : EW_TURN_RELATIVE;
    } else {
        view->turn = is_end                     ? EW_TURN_NONE
                     : ew_token_is(kind, "ABS") ? EW_TURN_ABSOLUTE
                                                : EW_TURN_RELATIVE;
    }
    for (int r = 0; r < 3; r++)
        memcpy(view->rotation[r], turn.row[r], sizeof view->rotation[r]);
    return ew_parser_end_step(parser);
}

static ew_status parse_file_type(ew_parser *parser, const char *at)
{
    static const char unofficial[] = "unofficial_";
    static const char *const names[] = {
        [EW_LDRAW_MODEL] = "model",
        [EW_LDRAW_PART] = "part|shortcut",
        [EW_LDRAW_SUBPART] = "subpart",
        [EW_LDRAW_PRIMITIVE] = "primitive|8_primitive|48_primitive",
    };
    ew_bytes token = ew_next_token(&at);
    if (ew_token_is_nocase(token, "LCAD"))
        token = ew_next_token(&at);
    size_t prefix = sizeof unofficial - 1;
    if (token.size > prefix && ew_token_is_nocase((ew_bytes){token.data, prefix}, unofficial))
        token = (ew_bytes){token.data + prefix, token.size - prefix};
    for (ew_ldraw_type type = EW_LDRAW_MODEL; type <= EW_LDRAW_PRIMITIVE; type++)
        if (!parser->now.block.type && ew_token_in_nocase(token, names[type]))
            parser->now.block.type = type;
    parser->now.block.is_flexible_section |=
        ew_token_is_nocase(ew_next_token(&at), "Flexible_Section");
    return EW_OK;
}

static ew_status keep_text(const char **text, ew_parser *parser, const char *at)
{
    ew_bytes rest = ew_rest_of_line(&at);
    EW_ALLOCATED(*text, ew_text_utf8(parser->arena, rest.data, rest.size));
    return EW_OK;
}

static ew_status parse_category(ew_parser *parser, const char *at)
{
    return keep_text(&parser->now.block.category, parser, at);
}

/* The fields are those of a line of type 1, without a name. The colour is not ours to choose. */
static ew_status parse_preview(ew_parser *parser, const char *at)
{
    float numbers[12] = {0};
    size_t count = 0;
    ew_next_token(&at);
    while (count < EW_COUNT(numbers) && ew_next_number(&numbers[count], &at))
        count++;
    ew_affine matrix = ew_affine_of_ldraw(numbers);
    if (count < EW_COUNT(numbers) || !isnormal(ew_determinant(&matrix)))
        return EW_PARSER_WARN(parser, "this !PREVIEW line is not understood, and is ignored");
    EW_NEW_COPY(parser->now.block.preview, parser->arena, &matrix, 1);
    return EW_OK;
}

static ew_status parse_line(ew_parser *parser, const char **line);

/* MLCad's prefix for a line that only building steps show. */
static ew_status parse_ghost(ew_parser *parser, const char *at)
{
    const char *rest = at;
    uint32_t code;
    ew_bytes type = ew_next_token(&rest), field = ew_next_token(&rest);
    bool has_color = ew_token_code(&code, field);
    for (int i = 1; i < FEWEST_FIELDS; i++)
        field = ew_next_token(&rest);
    if (type.size != 1 || *type.data < '1' || *type.data > '5' || !has_color || !field.size)
        return EW_OK;
    EW_TRY(ew_parser_event(parser, (ew_event){EW_EVENT_LINES}));
    EW_TRY(parse_line(parser, &at));
    return ew_parser_event(parser, (ew_event){EW_EVENT_GHOST});
}

/* "0 !:" marks a line that is drawn only with its texture. Outside a !TEXMAP, such a line is a
 * comment. */
static ew_status parse_textured_line(ew_parser *parser, const char *at)
{
    uint32_t section = parser->now.section;
    uint32_t depth = parser->now.texmap_depth;
    at = ew_skip_blanks(at);
    if (section == EW_NONE || section % EW_SECTION_KINDS != EW_SECTION_TEXTURED ||
        (*at == '0' && ew_token_is(ew_next_token(&(const char *){at + 1}), "!:")))
        return EW_OK;
    parser->now.section += EW_SECTION_TEXTURED_ONLY;
    EW_TRY(parse_line(parser, &at));
    if (parser->now.section == section + EW_SECTION_TEXTURED_ONLY)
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
    {"!:", parse_textured_line},
    {"!TEXMAP", ew_parse_texmap},
    {"!COLOUR", ew_parse_definition},
    {"!CATEGORY", parse_category},
    {"!PREVIEW", parse_preview},
    {"CLEAR", ew_parse_clear},
    {"BUFEXCHG", ew_parse_buffer_exchange},
    {"!LEOCAD", ew_parse_leocad},
    {"!LDCAD", ew_parse_ldcad},
    {"!LPUB", ew_parse_lpub},
    {"!SYNTH", ew_parse_lsynth},
    {"PE_TEX_PATH", ew_parse_print_path},
    {"PE_TEX_INFO", ew_parse_print},
    {"LPUB", ew_parse_lpub, MAY_BE_TITLE},
    {"SYNTH", ew_parse_lsynth, MAY_BE_TITLE},
    {"GHOST", parse_ghost, MAY_BE_TITLE},
    {"MLCAD", ew_parse_mlcad, MAY_BE_TITLE},
    {"!LDRAW_ORG", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"LDRAW_ORG", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"Official", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"Unofficial", parse_file_type, MAY_BE_TITLE | ANY_CASE},
    {"Un-official", parse_file_type, MAY_BE_TITLE | ANY_CASE},
};

static ew_status parse_meta(ew_parser *parser, const char *at)
{
    const char *rest = at;
    ew_bytes token = ew_next_token(&rest);
    if (!token.size)
        return EW_OK;
    if (parser->now.texmap_for_next) {
        ew_parser_end_texmap(parser);
        EW_TRY(EW_PARSER_WARN(parser, "TEXMAP NEXT is ignored, since no geometry follows it"));
    }
    if (parser->now.invert_next)
        EW_TRY(
            EW_PARSER_WARN(parser, "only blank lines may follow INVERTNEXT; it is still obeyed"));
    /* Most of a library's comments are these. */
    if (parser->now.has_lines && (ew_token_is(token, "//") || ew_token_is(token, "!HISTORY") ||
                                  ew_token_is(token, "!LICENSE") || ew_token_is(token, "Name:") ||
                                  ew_token_is(token, "Author:")))
        return EW_OK;
    for (size_t i = 0; i < EW_COUNT(metas); i++) {
        const char *keyword = metas[i].keyword;
        /* The first letter alone, in either case, rules most out quickly. */
        if ((*token.data ^ *keyword) & ~0x20 ||
            !(metas[i].flags & ANY_CASE ? ew_token_is_nocase(token, keyword)
                                        : ew_token_is(token, keyword)))
            continue;
        EW_TRY(metas[i].parse(parser, rest));
        if (!(metas[i].flags & MAY_BE_TITLE))
            return EW_OK;
    }
    if (parser->now.has_lines || *token.data == '!' || ew_token_is(token, "Name:"))
        return EW_OK;
    return keep_text(&parser->now.block.title, parser, ew_token_is(token, "//") ? rest : at);
}

/* ---- Blocks and lines ---- */

static ew_status end_block(ew_parser *parser)
{
    EW_TRY(ew_parser_check_unclosed(parser));
    return ew_parser_end_block(parser);
}

static ew_status leave_block(ew_parser *parser)
{
    int place = parser->now.place;
    if (place == EW_IN_FILE || place == EW_IN_DATA ||
        (place == EW_IN_PREAMBLE && parser->now.has_geometry))
        EW_TRY(end_block(parser));
    ew_parser_start_block(parser);
    parser->now.place = EW_IN_NOTHING;
    return EW_OK;
}

static ew_status enter_block(ew_parser *parser, bool is_data, ew_bytes token)
{
    if (parser->now.place == EW_IN_PREAMBLE && parser->now.has_geometry && !is_data)
        EW_TRY(ew_parser_warn_of_file(parser,
                                      "the lines before the first FILE are taken as the model"));
    EW_TRY(leave_block(parser));
    parser->now.place = is_data ? EW_IN_DATA : EW_IN_FILE;
    ew_name name;
    EW_TRY(ew_name_make(&name, parser->arena, token));
    parser->now.block.name = name.written;
    if (ew_map_find(&parser->blocks_by_name, name.key))
        return ew_parser_warn_of_file(parser,
                                      "an earlier block has this name, so this one is ignored");
    return ew_map_put(&parser->blocks_by_name, parser->arena, name.key,
                      (ew_value){parser->blocks.count});
}

static ew_status add_base64(ew_parser *parser, ew_bytes row)
{
    EW_APPEND(parser->base64, parser->scratch, row.data, row.size);
    return EW_OK;
}

static ew_status parse_type_0(ew_parser *parser, const char *at)
{
    const char *rest = at;
    ew_bytes token = ew_next_token(&rest);
    if (ew_token_is(token, "FILE") || ew_token_is(token, "!DATA"))
        return enter_block(parser, *token.data == '!', ew_rest_of_line(&rest));
    if (ew_token_is(token, "NOFILE"))
        return parser->now.place == EW_IN_PREAMBLE ? EW_OK : leave_block(parser);
    if (parser->now.place == EW_IN_DATA && ew_token_is(token, "!:"))
        return add_base64(parser, ew_rest_of_line(&rest));
    if (parser->now.place > EW_IN_FILE)
        return EW_OK;
    EW_TRY(parse_meta(parser, at));
    parser->now.has_lines |= token.size > 0;
    return EW_OK;
}

/* Studio's types 10 and 11 are type 1 with more fields after the colour: an ID in type 11, then
 * True or False, and a number. None of those changes the model. */
static ew_status parse_unknown_type(ew_parser *parser, const char *at)
{
    int id_count = ew_token_index(ew_next_token(&at), "10|11", EW_EXACT_CASE);
    ew_bytes color = ew_next_token(&at);
    if (id_count > 0)
        ew_next_token(&at);
    if (id_count < 0 || !ew_token_in_nocase(ew_next_token(&at), "False|True"))
        return EW_PARSER_WARN(parser, "the line does not start with 0 to 5, and is ignored");
    ew_next_token(&at);
    size_t rest = (size_t)(ew_find_line_end(at) - at);
    char *line;
    EW_ALLOCATED(line, ew_padded_alloc(parser->scratch, 2 + color.size + rest));
    memcpy(mempcpy(mempcpy(line, "1 ", 2), color.data, color.size), at, rest);
    return parse_line(parser, &(const char *){line});
}

static ew_status parse_line(ew_parser *parser, const char **line)
{
    const char *at = ew_skip_blanks(*line);
    if (*at == *BYTE_ORDER_MARK && !strncmp(at, BYTE_ORDER_MARK, 3))
        at = ew_skip_blanks(at + 3); /* where files have been joined */
    unsigned type = (unsigned)(*at - '0');
    if (type > 5 || !(ew_is_blank(at[1]) || ew_is_line_end(at[1])))
        return ew_is_line_end(*at) ? EW_OK : parse_unknown_type(parser, at);
    *line = at + 1;
    if (type == 0)
        return parse_type_0(parser, *line);
    if (parser->now.place > EW_IN_FILE)
        return ew_parser_warn_of_file(parser, "geometry outside any FILE block is ignored");
    parser->now.has_lines = true;
    return ew_parse_geometry(parser, (int)type, line);
}

static ew_status parse_lines(ew_parser *parser, ew_bytes text)
{
    for (const char *at = text.data; at < text.data + text.size; parser->line++) {
        bool names_nothing = *at >= '2' && *at <= '5' && parser->now.has_geometry;
        if (!(parser->names_only && names_nothing && !parser->now.texmap_for_next))
            EW_TRY(parse_line(parser, &at));
        if (!ew_is_line_end(*at))
            at = ew_find_line_end(at);
        at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
    return EW_OK;
}

/* The model is the first block that is not !DATA. It gets the diagnostics of the whole file. */
static ew_status choose_model(ew_document *document, ew_parser *parser)
{
    ew_block *blocks;
    EW_NEW_COPY(blocks, parser->arena, parser->blocks.items, parser->blocks.count);
    document->blocks = blocks;
    document->block_count = parser->blocks.count;
    document->blocks_by_name = parser->blocks_by_name;
    ew_block *model = blocks;
    while (model->data.data && model + 1 < blocks + parser->blocks.count)
        model++;
    document->model = model;

    ew_diagnostic *diagnostics;
    size_t count = parser->file_diagnostics.count;
    EW_NEW(diagnostics, parser->arena, model->diagnostic_count + count);
    memcpy(diagnostics, model->diagnostics, model->diagnostic_count * sizeof *diagnostics);
    for (size_t i = 0; i < count; i++)
        diagnostics[model->diagnostic_count++] = parser->file_diagnostics.items[i];
    model->diagnostics = diagnostics;
    return EW_OK;
}

ew_status ew_ldraw_parse(const ew_document **result, ew_ldraw_text text, ew_arena *arena,
                         ew_arena *scratch, ew_error *error)
{
    assert(!text.bytes.data[text.bytes.size]); /* it is padded */
    ew_parser *parser =
        &(ew_parser){arena, scratch, text.path, error, text.names_only, text.dialect, .line = 1};
    ew_document *document;
    EW_NEW(document, arena, 1);
    *result = document;
    document->digest = ew_digest_of(text.bytes.data, text.bytes.size);
    EW_TRY(ew_text_decode(&text.bytes, parser->scratch, text.path, error));
    size_t size = text.bytes.size;
    if (memchr(text.bytes.data, '\0', size < SNIFFED_BYTES ? size : SNIFFED_BYTES))
        return EW_FAIL_AT(error, EW_BAD_INPUT, text.path, 0,
                          "is not LDraw text: it is binary, or UTF-16 with no byte-order mark");
    unsigned bits = 4;
    while (bits < MAX_RECENT_BITS && size / BYTES_PER_RECENT_POINT >> bits && !text.names_only)
        bits++;
    parser->recent_shift = 64 - bits;
    EW_NEW_ZEROED(parser->recent_points, parser->scratch, (size_t)1 << bits);

    ew_parser_start_block(parser);
    EW_TRY(parse_lines(parser, text.bytes));
    if (parser->now.place == EW_IN_PREAMBLE && !parser->now.has_lines && parser->diagnostics.count)
        return EW_FAIL_AT(error, EW_BAD_INPUT, text.path, 0,
                          "is not an LDraw file: no line starts with 0 to 5");
    if (ew_text_is_unfinished(text.bytes))
        EW_PUSH(parser->file_diagnostics, parser->scratch,
                (ew_diagnostic){EW_UNFINISHED_TEXT, 0, true});
    if (parser->now.place != EW_IN_NOTHING)
        EW_TRY(end_block(parser));
    return choose_model(document, parser);
}
