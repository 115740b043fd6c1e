/* Walks the lines of a file, and cuts an MPD into its blocks. */
#include "base/text.h"
#include "read/ldraw/parser.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SNIFFED_BYTES 256
#define BYTES_PER_RECENT_POINT 16
#define MAX_RECENT_BITS 15

/* A fault of the file as a whole shows whichever of its blocks are used. */
static ew_status add_file_fault(ew_parser *parser, const char *text)
{
    size_t count = parser->file_faults.count;
    if (!count || parser->file_faults.items[count - 1].text != text)
        EW_PUSH(parser->file_faults, parser->scratch, (ew_fault){text, parser->line});
    return EW_OK;
}

static ew_status leave_block(ew_parser *parser)
{
    int place = parser->now.place;
    if (place == EW_IN_FILE || place == EW_IN_DATA ||
        (place == EW_IN_PREAMBLE && parser->now.has_geometry))
        EW_TRY(ew_parser_end_block(parser));
    ew_parser_start_block(parser);
    parser->now.place = EW_IN_NOTHING;
    return EW_OK;
}

static ew_status enter_block(ew_parser *parser, bool is_data, ew_word word)
{
    if (parser->now.place == EW_IN_PREAMBLE && parser->now.has_geometry && !is_data)
        EW_TRY(add_file_fault(parser, "the lines before the first FILE are taken as the model"));
    EW_TRY(leave_block(parser));
    parser->now.place = is_data ? EW_IN_DATA : EW_IN_FILE;
    ew_name name;
    EW_TRY(ew_name_make(&name, parser->arena, word.start, word.length));
    parser->now.block.name = name.written;
    if (ew_map_find(&parser->blocks_by_name, name.key))
        return add_file_fault(parser, "an earlier block has this name, so this one is ignored");
    return ew_map_put(&parser->blocks_by_name, parser->arena, name.key,
                      (ew_value){parser->blocks.count});
}

static ew_status add_base64(ew_parser *parser, ew_word row)
{
    EW_RESERVE(parser->base64, parser->scratch, row.length);
    memcpy(parser->base64.items + parser->base64.count, row.start, row.length);
    parser->base64.count += row.length;
    return EW_OK;
}

static ew_status parse_type_0(ew_parser *parser, const char *at)
{
    const char *rest = at;
    ew_word word = ew_next_word(&rest);
    if (ew_word_is(word, "FILE") || ew_word_is(word, "!DATA"))
        return enter_block(parser, *word.start == '!', ew_rest_of_line(&rest));
    if (ew_word_is(word, "NOFILE"))
        return parser->now.place == EW_IN_PREAMBLE ? EW_OK : leave_block(parser);
    if (parser->now.place == EW_IN_DATA && ew_word_is(word, "!:"))
        return add_base64(parser, ew_rest_of_line(&rest));
    if (parser->now.place > EW_IN_FILE)
        return EW_OK;
    EW_TRY(ew_parse_meta(parser, at));
    parser->now.has_lines |= word.length > 0;
    return EW_OK;
}

ew_status ew_parse_line(ew_parser *parser, const char **line)
{
    const char *at = ew_skip_blanks(*line);
    if (*at == *BYTE_ORDER_MARK && !strncmp(at, BYTE_ORDER_MARK, 3))
        at = ew_skip_blanks(at + 3); /* where files have been joined */
    unsigned type = (unsigned)(*at - '0');
    if (type > 5 || !(ew_is_blank(at[1]) || ew_is_line_end(at[1]))) {
        if (ew_is_line_end(*at))
            return EW_OK;
        return ew_parser_warn(parser, "the line does not start with 0 to 5, and is ignored");
    }
    *line = at + 1;
    if (type == 0)
        return parse_type_0(parser, *line);
    if (parser->now.place > EW_IN_FILE)
        return add_file_fault(parser, "geometry outside any FILE block is ignored");
    parser->now.has_lines = true;
    return ew_parse_geometry(parser, (int)type, line);
}

static ew_status parse_lines(ew_parser *parser, ew_bytes text)
{
    for (const char *at = text.data; at < text.data + text.size; parser->line++) {
        bool names_nothing = *at >= '2' && *at <= '5' && parser->now.has_geometry;
        if (!(parser->names_only && names_nothing && !parser->now.texmap_for_next))
            EW_TRY(ew_parse_line(parser, &at));
        if (!ew_is_line_end(*at))
            at = ew_find_line_end(at);
        at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
    return EW_OK;
}

/* The model is the first block that is no !DATA. It gets the faults of the whole file. */
static ew_status choose_model(ew_document *document, ew_parser *parser)
{
    ew_block *blocks;
    EW_NEW_COPY(blocks, parser->arena, parser->blocks.items, parser->blocks.count);
    document->blocks = blocks;
    document->blocks_by_name = parser->blocks_by_name;
    ew_block *model = blocks;
    while (model->data.data && model + 1 < blocks + parser->blocks.count)
        model++;
    document->model = model;

    ew_fault *faults;
    size_t count = parser->file_faults.count;
    EW_NEW(faults, parser->arena, model->fault_count + count);
    memcpy(faults, model->faults, model->fault_count * sizeof *faults);
    for (size_t i = 0; i < count; i++)
        faults[model->fault_count++] = parser->file_faults.items[i];
    model->faults = faults;
    return EW_OK;
}

static ew_status parse_document(ew_document *document, ew_parser *parser, ew_ldraw_text text,
                                ew_error *error)
{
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
    if (parser->now.place == EW_IN_PREAMBLE && !parser->now.has_lines && parser->faults.count)
        return EW_FAIL_AT(error, EW_BAD_INPUT, text.path, 0,
                          "is not an LDraw file: no line starts with 0 to 5");
    if (ew_text_is_unfinished(text.bytes))
        EW_PUSH(parser->file_faults, parser->scratch, (ew_fault){EW_UNFINISHED_TEXT, 0, true});
    if (parser->now.place != EW_IN_NOTHING)
        EW_TRY(ew_parser_end_block(parser));
    return choose_model(document, parser);
}

ew_status ew_ldraw_parse(const ew_document **result, ew_ldraw_text text, ew_arena *arena,
                         ew_arena *scratch, ew_error *error)
{
    ew_document *document;
    EW_NEW(document, arena, 1);
    ew_parser parser = {.arena = arena,
                        .scratch = scratch,
                        .path = text.path,
                        .error = error,
                        .names_only = text.names_only,
                        .line = 1};
    *result = document;
    return parse_document(document, &parser, text, error);
}
