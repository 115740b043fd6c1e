/* Gathers the names, faults and steps of a block, and files it when it ends. */
#include "base/text.h"
#include "read/ldraw/parser.h"

#include <assert.h>
#include <stdarg.h>
/* More than are ever shown. */
#define MAX_FAULTS 100

ew_status ew_parser_diagnose(ew_parser *parser, bool is_loss, const char *format, ...)
{
    size_t count = parser->faults.count;
    if (count >= MAX_FAULTS && (!is_loss || parser->faults.items[count - 1].loses_geometry))
        return EW_OK;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ew_fault fault = {.line = parser->line, .loses_geometry = is_loss};
    EW_ALLOCATED(fault.text, ew_arena_string(parser->arena, text, strlen(text)));
    EW_PUSH(parser->faults, parser->scratch, fault);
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

ew_status ew_parser_name(uint32_t *index, ew_parser *parser, ew_bytes word, bool is_image)
{
    ew_digest key = ew_digest_of(word.data, word.size);
    key.high += is_image;
    size_t count = parser->names.count;
    EW_TRY(ew_map_intern(index, &parser->now.name_indices, parser->scratch, key, count));
    if (*index < count)
        return EW_OK;
    ew_name name;
    EW_TRY(ew_name_make(&name, parser->arena, word));
    name.is_image = is_image;
    EW_PUSH(parser->names, parser->scratch, name);
    return EW_OK;
}

static void end_range(ew_range *range, size_t end)
{
    range->count = (uint32_t)end - range->first;
}

static void end_span(const ew_parser *parser, ew_span *span)
{
    end_range(&span->points, parser->points.count);
    end_range(&span->styles, parser->styles.count);
    end_range(&span->faces, parser->faces.count);
    end_range(&span->lines, parser->lines.count);
    end_range(&span->references, parser->references.count);
}

static bool is_empty(const ew_span *span)
{
    return !span->faces.count && !span->lines.count && !span->references.count;
}

static ew_status add_event(ew_parser *parser, ew_event event)
{
    ew_timeline *timeline = &parser->timeline;
    end_span(parser, &parser->now.span);
    if (!is_empty(&parser->now.span))
        EW_PUSH(timeline->spans, parser->scratch, parser->now.span);
    parser->now.span = (ew_span){
        .points = {(uint32_t)parser->points.count},
        .styles = {(uint32_t)parser->styles.count},
        .faces = {(uint32_t)parser->faces.count},
        .lines = {(uint32_t)parser->lines.count},
        .references = {(uint32_t)parser->references.count},
    };
    event.span_count = (uint32_t)timeline->spans.count;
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
    parser->points.count = parser->styles.count = parser->faces.count = parser->lines.count = 0;
    parser->references.count = parser->names.count = parser->texmaps.count = 0;
    parser->definitions.count = parser->faults.count = parser->base64.count = 0;
    ew_timeline *timeline = &parser->timeline;
    timeline->events.count = timeline->spans.count = timeline->labels.count = 0;
}

/* Data that cannot be decoded is empty, which its user will find to be no image. */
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
    KEEP(styles);
    KEEP(faces);
    KEEP(lines);
    KEEP(references);
    KEEP(names);
    KEEP(texmaps);
    KEEP(definitions);
    KEEP(faults);
#undef KEEP
    end_span(parser, &block->whole);
    block->name_count = (uint32_t)parser->names.count;
    block->texmap_count = (uint32_t)parser->texmaps.count;
    block->definition_count = (uint32_t)parser->definitions.count;
    block->fault_count = (uint32_t)parser->faults.count;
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
