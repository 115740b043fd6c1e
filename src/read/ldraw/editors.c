/* The meta-commands by which MLCad, LeoCAD, LPub, LDCad and LSynth change what is shown. */
#include "read/ldraw/parser.h"

/* ---- Names of groups ---- */

static ew_status key_of(ew_digest *key, ew_parser *parser, ew_bytes name)
{
    ew_name made;
    EW_TRY(ew_name_make(&made, parser->scratch, ew_token_unquoted(name)));
    *key = made.key;
    return EW_OK;
}

static ew_status add_label(ew_parser *parser, ew_digest key, size_t first)
{
    ew_range references = {(uint32_t)first, (uint32_t)(parser->references.count - first)};
    if (references.count)
        EW_PUSH(parser->timeline.labels, parser->scratch, (ew_group_label){key, references});
    return EW_OK;
}

static ew_status label_next(ew_parser *parser, ew_bytes name)
{
    ew_digest key;
    EW_TRY(key_of(&key, parser, name));
    EW_PUSH(parser->now.next.labels, parser->scratch, key);
    parser->now.next.is_wanted = true;
    return EW_OK;
}

static ew_status parse_group(ew_parser *parser, const char *at)
{
    ew_block_state *now = &parser->now;
    ew_bytes action = ew_next_token(&at);
    if (ew_token_is(action, "END") && now->open_groups.count) {
        const ew_group_label *ended = &now->open_groups.items[--now->open_groups.count];
        return add_label(parser, ended->key, ended->references.first);
    }
    if (!ew_token_is(action, "BEGIN"))
        return EW_OK;
    ew_group_label begun = {.references = {(uint32_t)parser->references.count}};
    EW_TRY(key_of(&begun.key, parser, ew_rest_of_line(&at)));
    EW_PUSH(now->open_groups, parser->scratch, begun);
    return EW_OK;
}

/* ---- Flexible parts ---- */

static ew_status lose_shape(ew_parser *parser, ew_bytes name)
{
    return EW_PARSER_LOSE(parser, "the shape of the flexible part %.*s is not in the file",
                          EW_TOKEN_START(name, 100));
}

/* Reports the last flexible part, if its shape never came. */
static ew_status check_shape(ew_parser *parser)
{
    ew_block_state *now = &parser->now;
    uint32_t line = parser->line;
    bool is_lacking = now->flexible.line && !(now->flexible.is_block && now->has_geometry);
    parser->line = now->flexible.line;
    ew_status status = is_lacking ? lose_shape(parser, now->flexible.name) : EW_OK;
    parser->line = line;
    now->flexible.line = 0;
    return status;
}

/* The lines that the editor has made of the part should follow. */
static ew_status expect_shape(ew_parser *parser, ew_bytes name, bool is_block)
{
    EW_TRY(check_shape(parser));
    parser->now.flexible = (ew_flexible){name, parser->line, is_block};
    return EW_OK;
}

ew_status ew_parse_lsynth(ew_parser *parser, const char *at)
{
    ew_bytes action = ew_next_token(&at);
    if (ew_token_is(action, "BEGIN"))
        return expect_shape(parser, ew_next_token(&at), false);
    if (ew_token_is(action, "SYNTHESIZED"))
        parser->now.flexible.line = 0;
    return EW_OK;
}

/* ---- MLCad ---- */

ew_status ew_parse_clear(ew_parser *parser, const char *at)
{
    return ew_next_token(&at).size ? EW_OK : ew_parser_event(parser, (ew_event){EW_EVENT_CLEAR});
}

ew_status ew_parse_buffer_exchange(ew_parser *parser, const char *at)
{
    ew_bytes letter = ew_next_token(&at);
    ew_bytes action = ew_next_token(&at);
    unsigned index = (unsigned)((*letter.data | 0x20) - 'a');
    uint32_t bit = letter.size == 1 && index < EW_BUFFER_COUNT ? 1u << index : 0;
    if (bit && ew_token_is(action, "STORE")) {
        parser->now.stored_buffers |= bit;
        return ew_parser_event(parser, (ew_event){EW_EVENT_STORE, index});
    }
    if (parser->now.stored_buffers & bit && ew_token_is(action, "RETRIEVE"))
        return ew_parser_event(parser, (ew_event){EW_EVENT_RETRIEVE, index});
    return EW_PARSER_WARN(parser, "BUFEXCHG names no earlier state, and is ignored");
}

ew_status ew_parse_mlcad(ew_parser *parser, const char *at)
{
    ew_bytes action = ew_next_token(&at);
    if (ew_token_is(action, "BTG"))
        return label_next(parser, ew_rest_of_line(&at));
    if (ew_token_index(action, "FLEXHOSE|RUBBER_BELT|SPRING", EW_EXACT_CASE) >= 0)
        return expect_shape(parser, action, false);
    if (ew_token_is(action, "SKIP_BEGIN"))
        parser->now.flexible.line = 0;
    if (ew_token_is(action, "HIDE"))
        parser->now.next = (ew_next_line){0};
    return EW_OK;
}

/* ---- LeoCAD ---- */

ew_status ew_parse_leocad(ew_parser *parser, const char *at)
{
    ew_next_line *next = &parser->now.next;
    ew_bytes subject = ew_next_token(&at);
    if (ew_token_is(subject, "GROUP"))
        return parse_group(parser, at);
    ew_bytes action = ew_next_token(&at);
    if (ew_token_is(subject, "SYNTH") && ew_token_is(action, "CONTROL_POINT"))
        next->is_wanted = next->is_bent = true;
    else if (ew_token_is(subject, "PIECE") && ew_token_is(action, "HIDDEN"))
        next->is_wanted = next->is_hidden = true;
    else if (ew_token_is(subject, "PIECE") && ew_token_is(action, "STEP_HIDE"))
        next->is_wanted |= ew_token_code(&next->hidden_from, ew_next_token(&at));
    return EW_OK;
}

ew_status ew_parser_apply_next(ew_parser *parser, bool has_placed)
{
    ew_next_line next = parser->now.next;
    parser->now.next = (ew_next_line){0};
    if (!has_placed)
        return EW_OK;
    size_t last = parser->references.count - 1;
    for (size_t i = 0; i < next.labels.count; i++)
        EW_TRY(add_label(parser, next.labels.items[i], last));
    const char *name = parser->names.items[parser->references.items[last].name].written;
    if (next.is_bent)
        EW_TRY(lose_shape(parser, ew_token_of(name)));
    return next.hidden_from
               ? ew_parser_event(parser, (ew_event){EW_EVENT_HIDE_FROM, next.hidden_from})
               : EW_OK;
}

/* ---- LPub ---- */

static ew_status add_labelled_event(ew_parser *parser, ew_event_kind kind, const char *at)
{
    ew_event event = {kind};
    EW_TRY(key_of(&event.label, parser, ew_rest_of_line(&at)));
    return ew_parser_event(parser, event);
}

static ew_status enter_form(ew_parser *parser, ew_event_kind kind, ew_digest label)
{
    EW_TRY(ew_parser_event(parser, (ew_event){EW_EVENT_LINES}));
    parser->now.form = (ew_event){kind, .label = label};
    return EW_OK;
}

static ew_status parse_build_mod(ew_parser *parser, const char *at)
{
    ew_block_state *now = &parser->now;
    ew_bytes action = ew_next_token(&at);
    if (ew_token_is(action, "APPLY") || ew_token_is(action, "REMOVE"))
        return add_labelled_event(parser, *action.data == 'A' ? EW_EVENT_APPLY : EW_EVENT_REVERT,
                                  at);
    if (ew_token_is(action, "BEGIN")) {
        ew_digest label;
        EW_TRY(key_of(&label, parser, ew_rest_of_line(&at)));
        EW_PUSH(now->outer_forms, parser->scratch, now->form);
        return enter_form(parser, EW_EVENT_MODIFIED, label);
    }
    if (!now->outer_forms.count)
        return EW_OK;
    if (ew_token_is(action, "END_MOD"))
        return enter_form(parser, EW_EVENT_ORIGINAL, now->form.label);
    if (!ew_token_is(action, "END"))
        return EW_OK;
    if (now->form.kind == EW_EVENT_MODIFIED)
        EW_TRY(EW_PARSER_LOSE(parser, "this BUILD_MOD has no END_MOD, so its parts are left out"));
    const ew_event *outer = &now->outer_forms.items[--now->outer_forms.count];
    return enter_form(parser, outer->kind, outer->label);
}

ew_status ew_parse_lpub(ew_parser *parser, const char *at)
{
    ew_bytes action = ew_next_token(&at);
    if (ew_token_is(action, "BUILD_MOD"))
        return parse_build_mod(parser, at);
    if (ew_token_is(action, "GROUP"))
        return parse_group(parser, at);
    if (ew_token_is(action, "NAME"))
        return label_next(parser, ew_rest_of_line(&at));
    if (!ew_token_is(action, "REMOVE"))
        return EW_OK;
    bool is_part = ew_token_is(ew_next_token(&at), "PART");
    return add_labelled_event(parser, is_part ? EW_EVENT_REMOVE_PART : EW_EVENT_REMOVE, at);
}

ew_status ew_parser_check_unclosed(ew_parser *parser)
{
    EW_TRY(check_shape(parser));
    if (parser->now.outer_forms.count)
        return EW_PARSER_LOSE(parser, "a BUILD_MOD has no END, so parts after it are left out");
    return EW_OK;
}

/* ---- LDCad ---- */

/* What stands between "[name=" and "]"; empty if it is not there. */
static ew_bytes property(ew_bytes line, const char *opening)
{
    const char *end = line.data + line.size;
    const char *start = memmem(line.data, line.size, opening, strlen(opening));
    start = start ? start + strlen(opening) : end;
    const char *closing = memchr(start, ']', (size_t)(end - start));
    return (ew_bytes){start, closing ? (size_t)(closing - start) : 0};
}

static ew_status label_next_by_ids(ew_parser *parser, ew_bytes ids)
{
    for (const char *at = ids.data; at < ids.data + ids.size;) {
        at = ew_skip_blanks(at);
        size_t length = strcspn(at, " \t]");
        const ew_bytes *name = ew_map_get(&parser->now.group_names, ew_digest_of(at, length));
        if (name)
            EW_TRY(label_next(parser, *name));
        at += length;
    }
    return EW_OK;
}

ew_status ew_parse_ldcad(ew_parser *parser, const char *at)
{
    ew_block_state *now = &parser->now;
    ew_bytes action = ew_next_token(&at);
    ew_bytes rest = ew_rest_of_line(&at);
    if (ew_token_is(action, "CONTENT")) {
        const char *name = now->block.name ? now->block.name : ew_base_name(parser->path);
        return expect_shape(parser, ew_token_of(name), true);
    }
    if (ew_token_is(action, "GROUP_NXT"))
        return label_next_by_ids(parser, property(rest, "[ids="));
    if (!ew_token_is(action, "GROUP_DEF"))
        return EW_OK;
    ew_bytes id = property(rest, "[LID="), *name;
    EW_NEW(name, parser->scratch, 1);
    *name = property(rest, "[name=");
    return ew_map_set(&now->group_names, parser->scratch, ew_digest_of(id.data, id.size), name);
}
