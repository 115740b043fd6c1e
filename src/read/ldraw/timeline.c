/* What is shown is a persistent set: each change points to the one before it, so a buffer is just
 * the last change, and going back to it costs only the difference. */
#include "read/ldraw/timeline.h"

#include <assert.h>
#include <stdlib.h>

/* An item is shown while it has neither of these. */
enum {
    ABSENT = 1,
    SWITCHED_OFF = 2 /* it is the other form of a build modification */
};

/* One reference, or the faces and lines of one slice. */
typedef struct {
    ew_block_slice slice;
    uint32_t interval; /* the one that is open, or EW_NONE */
    uint8_t state;
    bool is_transient; /* it cannot be in the finished block */
    bool is_touched, was_shown;
} item;

typedef struct change {
    const struct change *previous;
    uint32_t depth, item;
    uint8_t before, after;
} change;

/* The items that have one label. */
typedef struct member {
    const struct member *next;
    ew_range items;
} member;

typedef enum {
    GROUP,
    PART,
    HIDDEN_FROM,
    MODIFIED,
    ORIGINAL
} label_kind;

typedef struct {
    const ew_block *block;
    ew_timeline *timeline;
    ew_arena *scratch;
    EW_LIST(item) items;
    uint32_t *item_of_reference;
    size_t slices_done, labels_done;
    ew_map members;
    EW_LIST(ew_digest) modifications;

    const change *last, *buffers[EW_BUFFER_COUNT];
    const change *last_built; /* before the last CLEAR or RETRIEVE that met lasting items */
    size_t shown_count, lasting_count;
    EW_LIST(uint32_t) touched; /* in this step */
    uint32_t written_step;     /* from 1, with empty steps counted */

    EW_LIST(ew_step) steps;
    EW_LIST(ew_step_interval) intervals;
} replay;

/* ---- The set ---- */

static ew_status charge_limit(replay *play)
{
    return ++play->timeline->changes > EW_MAX_TIMELINE_CHANGES ? EW_OVER_LIMIT : EW_OK;
}

static ew_status put_state(replay *play, uint32_t index, uint8_t state)
{
    item *it = &play->items.items[index];
    int gain = !state - !it->state;
    play->shown_count += gain;
    play->lasting_count += it->is_transient ? 0 : gain;
    it->state = state;
    if (!it->is_touched)
        EW_PUSH(play->touched, play->scratch, index);
    it->is_touched = true;
    return charge_limit(play);
}

static uint32_t depth_of(const change *last)
{
    return last ? last->depth : 0;
}

static ew_status change_state(replay *play, uint32_t index, uint8_t set, uint8_t clear)
{
    uint8_t before = play->items.items[index].state, after = (before | set) & ~clear;
    if (before == after)
        return charge_limit(play);
    change made = {play->last, depth_of(play->last) + 1, index, before, after};
    EW_NEW_COPY(play->last, play->scratch, &made, 1);
    return put_state(play, index, after);
}

/* Undoes changes back to the lowest common ancestor, then redoes those down to the target. */
static ew_status go_to(replay *play, const change *target)
{
    if (play->lasting_count)
        play->last_built = play->last;
    EW_LIST(const change *) redone = {0};
    for (const change *from = play->last, *to = target; from != to;)
        if (from && from->depth >= depth_of(to)) {
            EW_TRY(put_state(play, from->item, from->before));
            from = from->previous;
        } else if (to) {
            EW_PUSH(redone, play->scratch, to);
            to = to->previous;
        }
    for (size_t i = redone.count; i-- > 0;)
        EW_TRY(put_state(play, redone.items[i]->item, redone.items[i]->after));
    play->last = target;
    return EW_OK;
}

/* ---- Labels ---- */

static ew_digest key_of(label_kind kind, ew_digest label)
{
    return ew_digest_chain(label, &kind, sizeof kind);
}

static const member *members_of(const replay *play, label_kind kind, ew_digest label)
{
    return ew_map_get(&play->members, key_of(kind, label));
}

static ew_status add_members(replay *play, label_kind kind, ew_digest label, ew_range items)
{
    member *added;
    EW_NEW(added, play->scratch, 1);
    *added = (member){members_of(play, kind, label), items};
    return ew_map_set(&play->members, play->scratch, key_of(kind, label), added);
}

static ew_status change_members(replay *play, label_kind kind, ew_digest label, uint8_t set,
                                uint8_t clear)
{
    for (const member *at = members_of(play, kind, label); at; at = at->next)
        for (uint32_t i = 0; i < at->items.count; i++)
            EW_TRY(change_state(play, at->items.first + i, set, clear));
    return EW_OK;
}

static ew_status show_form(replay *play, ew_digest label, label_kind form)
{
    EW_TRY(change_members(play, form == MODIFIED ? ORIGINAL : MODIFIED, label, SWITCHED_OFF, 0));
    return change_members(play, form, label, 0, SWITCHED_OFF);
}

/* Takes in the groups that have ended by the reference before `end`. */
static ew_status learn_groups(replay *play, uint32_t end)
{
    for (; play->labels_done < play->timeline->labels.count; play->labels_done++) {
        const ew_group_label *label = &play->timeline->labels.items[play->labels_done];
        ew_range range = label->references;
        if (range.first + range.count > end)
            break;
        uint32_t first = play->item_of_reference[range.first];
        uint32_t last = play->item_of_reference[range.first + range.count - 1];
        EW_TRY(add_members(play, GROUP, label->key, (ew_range){first, last + 1 - first}));
    }
    return EW_OK;
}

/* ---- Lines ---- */

static ew_status add_item(replay *play, ew_block_slice slice, const ew_event *cause)
{
    bool is_transient = cause->kind == EW_EVENT_GHOST || cause->kind == EW_EVENT_MODIFIED;
    EW_PUSH(play->items, play->scratch, (item){slice, EW_NONE, ABSENT, is_transient});
    return change_state(play, (uint32_t)play->items.count - 1,
                        cause->kind == EW_EVENT_ORIGINAL ? SWITCHED_OFF : 0, ABSENT);
}

static ew_status add_slice(replay *play, ew_block_slice slice, const ew_event *cause)
{
    ew_range references = slice.references;
    slice.references.count = 0;
    if (slice.faces.count || slice.lines.count)
        EW_TRY(add_item(play, slice, cause));
    for (uint32_t r = references.first; r < references.first + references.count; r++) {
        ew_range added = {(uint32_t)play->items.count, 1};
        play->item_of_reference[r] = added.first;
        EW_TRY(add_item(play, (ew_block_slice){.references = {r, 1}}, cause));
        EW_TRY(add_members(play, PART, play->block->names[play->block->references[r].name].key,
                           added));
    }
    return learn_groups(play, references.first + references.count);
}

static ew_status add_lines_before(replay *play, const ew_event *event)
{
    ew_range added = {(uint32_t)play->items.count};
    for (; play->slices_done < event->slice_count; play->slices_done++)
        EW_TRY(add_slice(play, play->timeline->slices.items[play->slices_done], event));
    added.count = (uint32_t)play->items.count - added.first;
    if (!added.count || (event->kind != EW_EVENT_MODIFIED && event->kind != EW_EVENT_ORIGINAL))
        return EW_OK;
    if (!members_of(play, MODIFIED, event->label) && !members_of(play, ORIGINAL, event->label))
        EW_PUSH(play->modifications, play->scratch, event->label);
    return add_members(play, event->kind == EW_EVENT_MODIFIED ? MODIFIED : ORIGINAL, event->label,
                       added);
}

/* ---- Steps ---- */

/* A step that changes nothing, or that shows nothing, is dropped. */
static ew_status end_step(replay *play, ew_step view)
{
    if (!play->shown_count)
        return EW_OK;
    uint32_t step = (uint32_t)play->steps.count;
    bool differs = false;
    for (size_t i = 0; i < play->touched.count; i++) {
        item *it = &play->items.items[play->touched.items[i]];
        it->is_touched = false;
        if (it->state && it->interval != EW_NONE) {
            play->intervals.items[it->interval].end_step = step;
            it->interval = EW_NONE;
            differs = true;
        } else if (!it->state && it->interval == EW_NONE) {
            it->interval = (uint32_t)play->intervals.count;
            EW_PUSH(play->intervals, play->scratch,
                    (ew_step_interval){it->slice, step, EW_NONE, it->was_shown});
            differs = it->was_shown = true;
        }
    }
    play->touched.count = 0;
    if (differs)
        EW_PUSH(play->steps, play->scratch, view);
    return EW_OK;
}

static ew_status hide_from(replay *play, uint32_t step)
{
    if (!play->items.count)
        return EW_OK;
    uint32_t index = (uint32_t)play->items.count - 1;
    item *it = &play->items.items[index];
    play->lasting_count -= !it->state && !it->is_transient;
    it->is_transient = true;
    return step <= play->written_step
               ? change_state(play, index, ABSENT, 0)
               : add_members(play, HIDDEN_FROM, (ew_digest){step}, (ew_range){index, 1});
}

static ew_status apply_event(replay *play, const ew_event *event)
{
    EW_TRY(add_lines_before(play, event));
    switch (event->kind) {
    case EW_EVENT_STEP:
        EW_TRY(end_step(play, event->view));
        if (event == &play->timeline->events.items[play->timeline->events.count - 1])
            return EW_OK;
        return change_members(play, HIDDEN_FROM, (ew_digest){++play->written_step}, ABSENT, 0);
    case EW_EVENT_STORE:
        play->buffers[event->number] = play->last;
        return EW_OK;
    case EW_EVENT_RETRIEVE:
        return go_to(play, play->buffers[event->number]);
    case EW_EVENT_CLEAR:
        return go_to(play, NULL);
    case EW_EVENT_REMOVE:
    case EW_EVENT_REMOVE_PART:
        return change_members(play, event->kind == EW_EVENT_REMOVE ? GROUP : PART, event->label,
                              ABSENT, 0);
    case EW_EVENT_HIDE_FROM:
        return hide_from(play, event->number);
    case EW_EVENT_APPLY:
    case EW_EVENT_REVERT:
        return show_form(play, event->label, event->kind == EW_EVENT_APPLY ? MODIFIED : ORIGINAL);
    default:
        return EW_OK;
    }
}

static ew_status revert_modifications(replay *play)
{
    for (size_t i = 0; i < play->modifications.count; i++)
        EW_TRY(show_form(play, play->modifications.items[i], ORIGINAL));
    return EW_OK;
}

/* The finished block has the original form of each BUILD_MOD, which may take one more step. A last
 * CLEAR or RETRIEVE that would leave it empty is there for a closing picture, and is undone. */
static ew_status finish(replay *play, ew_step view)
{
    EW_TRY(revert_modifications(play));
    if (!play->lasting_count && play->last_built) {
        EW_TRY(go_to(play, play->last_built));
        EW_TRY(revert_modifications(play));
    }
    EW_TRY(end_step(play, view));
    for (const item *it = play->items.items; it < play->items.items + play->items.count; it++)
        if (it->interval != EW_NONE && (it->is_transient || it->state))
            play->intervals.items[it->interval].end_step = (uint32_t)play->steps.count;
    return EW_OK;
}

static int compare_intervals(const void *left, const void *right)
{
    const ew_step_interval *a = left, *b = right;
    const uint32_t keys[][2] = {{b->end_step, a->end_step},
                                {a->step, b->step},
                                {a->is_back, b->is_back},
                                {a->slice.references.first, b->slice.references.first},
                                {a->slice.references.count, b->slice.references.count},
                                {a->slice.states.first, b->slice.states.first}};
    for (size_t i = 0; i < EW_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static ew_status replay_events(replay *play)
{
    const ew_timeline *timeline = play->timeline;
    EW_NEW(play->item_of_reference, play->scratch, play->block->whole.references.count);
    EW_RESERVE(play->items, play->scratch, 1);
    EW_RESERVE(play->intervals, play->scratch, 1);
    for (size_t i = 0; i < timeline->events.count; i++)
        EW_TRY(apply_event(play, &timeline->events.items[i]));
    EW_TRY(finish(play, timeline->events.items[timeline->events.count - 1].view));
    qsort(play->intervals.items, play->intervals.count, sizeof(ew_step_interval),
          compare_intervals);
    return EW_OK;
}

/* The fast path, for a block that only adds lines, as nearly all do. */
static ew_status list_steps(replay *play)
{
    const ew_timeline *timeline = play->timeline;
    for (size_t i = 0; i < timeline->events.count; i++) {
        const ew_event *event = &timeline->events.items[i];
        if (play->slices_done == event->slice_count)
            continue;
        EW_PUSH(play->intervals, play->scratch,
                (ew_step_interval){timeline->slices.items[play->slices_done++],
                                   (uint32_t)play->steps.count, EW_NONE});
        EW_PUSH(play->steps, play->scratch, event->view);
    }
    return EW_OK;
}

ew_status ew_timeline_replay(ew_block *block, ew_timeline *timeline, ew_arena *arena,
                             ew_arena *scratch)
{
    assert(timeline->events.count &&
           timeline->events.items[timeline->events.count - 1].kind == EW_EVENT_STEP);
    for (size_t i = 0; i < timeline->events.count; i++)
        block->has_removals |= timeline->events.items[i].kind != EW_EVENT_STEP;
    replay play = {block, timeline, scratch, .written_step = 1};
    EW_TRY(block->has_removals ? replay_events(&play) : list_steps(&play));
    EW_NEW_COPY(block->steps, arena, play.steps.items, play.steps.count);
    EW_NEW_COPY(block->intervals, arena, play.intervals.items, play.intervals.count);
    block->step_count = (uint32_t)play.steps.count;
    block->interval_count = (uint32_t)play.intervals.count;
    return EW_OK;
}
