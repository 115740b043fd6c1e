/* Collects the names, diagnostics and events of a block, and adds it to the document at its end. */
#include "base/text.h"
#include "read/ldraw/parser.h"

#include <assert.h>
#include <stdarg.h>

/* More than are ever shown. */
#define MAX_DIAGNOSTICS 100

ew_status ew_parser_diagnose(ew_parser *parser, bool is_loss, const char *format, ...)
{
    size_t count = parser->diagnostics.count;
    if (count >= MAX_DIAGNOSTICS &&
        (!is_loss || parser->diagnostics.items[count - 1].loses_geometry))
        return EW_OK;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ew_diagnostic diagnostic = {.line = parser->line, .loses_geometry = is_loss};
    EW_ALLOCATED(diagnostic.text, ew_arena_string(parser->arena, text, strlen(text)));
    EW_PUSH(parser->diagnostics, parser->scratch, diagnostic);
    return EW_OK;
}

ew_status ew_parser_warn_of_file(ew_parser *parser, const char *text)
{
    size_t count = parser->file_diagnostics.count;
    if (!count || parser->file_diagnostics.items[count - 1].text != text)
        EW_PUSH(parser->file_diagnostics, parser->scratch, (ew_diagnostic){text, parser->line});
    return EW_OK;
}

ew_status ew_name_make(ew_name *name, ew_arena *arena, ew_bytes text)
{
    *name = (ew_name){0};
    EW_ALLOCATED(name->written, ew_arena_string(arena, text.data, text.size));
    EW_ALLOCATED(name->folded, ew_text_fold(arena, text.data, text.size));
    name->key = ew_digest_string(name->folded);
    return EW_OK;
}

ew_status ew_parser_name(uint32_t *index, ew_parser *parser, ew_bytes token, bool is_image)
{
    ew_digest key = ew_digest_of(token.data, token.size);
    key.high += is_image;
    size_t count = parser->names.count;
    EW_TRY(ew_map_intern(index, &parser->now.name_indices, parser->scratch, key, count));
    if (*index < count)
        return EW_OK;
    ew_name name;
    EW_TRY(ew_name_make(&name, parser->arena, token));
    name.is_image = is_image;
    EW_PUSH(parser->names, parser->scratch, name);
    return EW_OK;
}

static ew_range close_range(ew_range *open, size_t end)
{
    ew_range closed = {open->first, (uint32_t)end - open->first};
    open->first = (uint32_t)end;
    return closed;
}

/* Returns the lines since the open slice began, and starts the next one here. */
static ew_block_slice close_slice(const ew_parser *parser, ew_block_slice *open)
{
    return (ew_block_slice){close_range(&open->points, parser->points.count),
                            close_range(&open->states, parser->states.count),
                            close_range(&open->faces, parser->faces.count),
                            close_range(&open->lines, parser->lines.count),
                            close_range(&open->references, parser->references.count)};
}

static ew_status add_event(ew_parser *parser, ew_event event)
{
    ew_timeline *timeline = &parser->timeline;
    ew_block_slice slice = close_slice(parser, &parser->now.slice);
    if (slice.faces.count || slice.lines.count || slice.references.count)
        EW_PUSH(timeline->slices, parser->scratch, slice);
    event.slice_count = (uint32_t)timeline->slices.count;
    event.view = parser->now.view;
    EW_PUSH(timeline->events, parser->scratch, event);
    return EW_OK;
}

/* Within a build modification, the lines before any event belong to its open form. */
ew_status ew_parser_event(ew_parser *parser, ew_event event)
{
    if (parser->now.form.kind != EW_EVENT_LINES && event.kind != EW_EVENT_GHOST)
        EW_TRY(add_event(parser, parser->now.form));
    return add_event(parser, event);
}

ew_status ew_parser_end_step(ew_parser *parser)
{
    parser->now.section = EW_NONE;
    parser->now.texmap_depth = 0;
    return ew_parser_event(parser, (ew_event){EW_EVENT_STEP});
}

void ew_parser_start_block(ew_parser *parser)
{
    parser->now = (ew_block_state){.block = {.title = ""},
                                   .section = EW_NONE,
                                   .view.rotation = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                   .form.kind = EW_EVENT_LINES};
    parser->points.count = parser->states.count = parser->faces.count = parser->lines.count = 0;
    parser->references.count = parser->names.count = parser->texmaps.count = 0;
    parser->definitions.count = parser->diagnostics.count = parser->base64.count = 0;
    parser->prints.count = parser->uvs.count = 0;
    ew_timeline *timeline = &parser->timeline;
    timeline->events.count = timeline->slices.count = timeline->labels.count = 0;
}

/* Damaged base64 gives empty data, which is later reported as a bad image. */
static ew_status decode_data(ew_parser *parser)
{
    ew_bytes text = {parser->base64.items, parser->base64.count};
    char *data;
    EW_ALLOCATED(data, ew_padded_alloc(parser->arena, text.size));
    parser->now.block.data = (ew_bytes){data, ew_base64_decode(data, text)};
    return EW_OK;
}

static ew_status keep_lists(ew_parser *parser, ew_block *block)
{
#define KEEP(list) EW_NEW_COPY(block->list, parser->arena, parser->list.items, parser->list.count)
    KEEP(points);
    KEEP(states);
    KEEP(faces);
    KEEP(lines);
    KEEP(references);
    KEEP(names);
    KEEP(texmaps);
    KEEP(definitions);
    KEEP(diagnostics);
    if (parser->uvs.count)
        KEEP(uvs);
    if (parser->prints.count)
        KEEP(prints);
#undef KEEP
    block->whole = close_slice(parser, &(ew_block_slice){0});
    block->name_count = (uint32_t)parser->names.count;
    block->texmap_count = (uint32_t)parser->texmaps.count;
    block->print_count = (uint32_t)parser->prints.count;
    block->definition_count = (uint32_t)parser->definitions.count;
    block->diagnostic_count = (uint32_t)parser->diagnostics.count;
    return EW_OK;
}

ew_status ew_parser_end_block(ew_parser *parser)
{
    ew_block *block = &parser->now.block;
    assert(parser->now.place != EW_IN_NOTHING);
    if (parser->now.place == EW_IN_DATA)
        EW_TRY(decode_data(parser));
    EW_TRY(ew_parser_end_step(parser));
    EW_TRY(keep_lists(parser, block));
    ew_status status = parser->names_only ? EW_OK
                                          : ew_timeline_replay(block, &parser->timeline,
                                                               parser->arena, parser->scratch);
    if (status == EW_OVER_LIMIT)
        ew_describe(parser->error, parser->path, 0,
                    "its steps show and hide lines more than the limit of %d times",
                    EW_MAX_TIMELINE_CHANGES);
    EW_TRY(status);
    EW_PUSH(parser->blocks, parser->scratch, *block);
    return EW_OK;
}
