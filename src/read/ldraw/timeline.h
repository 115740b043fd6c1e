/* Which building steps show which lines. Editors take lines away and bring them back in many ways.
 * The parser turns all of those into events, which are replayed here. */
#ifndef EW_READ_LDRAW_TIMELINE_H
#define EW_READ_LDRAW_TIMELINE_H

#include "read/ldraw/document.h"

#define EW_BUFFER_COUNT 26

/* How often, in one file, a line may come or go. Real booklets stay under a hundredth of this. */
#define EW_MAX_TIMELINE_CHANGES 8000000

typedef enum {
    EW_EVENT_STEP,
    EW_EVENT_STORE,    /* what is shown goes into the buffer `number` */
    EW_EVENT_RETRIEVE, /* and comes back, in place of what is shown now */
    EW_EVENT_CLEAR,
    EW_EVENT_REMOVE,      /* the references with the label go */
    EW_EVENT_REMOVE_PART, /* those to the file with that key go */
    EW_EVENT_HIDE_FROM,   /* the last reference goes in the step `number`, counted as written */
    EW_EVENT_GHOST,       /* the lines since the last event are no part of the finished block */
    EW_EVENT_LINES,       /* they are ordinary ones */
    EW_EVENT_MODIFIED,    /* they are the modified form of the label, which is shown */
    EW_EVENT_ORIGINAL,    /* they are its original form, which is not */
    EW_EVENT_APPLY,       /* the label's modified form is shown */
    EW_EVENT_REVERT,      /* its original one is */
} ew_event_kind;

typedef struct {
    ew_event_kind kind;
    uint32_t number;
    ew_digest label;
    uint32_t slice_count; /* that come before it */
    ew_step view;
} ew_event;

/* References that belong to a named group. */
typedef struct {
    ew_digest key;
    ew_range references;
} ew_group_label;

/* The parser's record of one block. The slices cover its lines, and the last event is a step. */
typedef struct {
    EW_LIST(ew_event) events;
    EW_LIST(ew_block_slice) slices;
    EW_LIST(ew_group_label) labels;
    size_t changes; /* in all the blocks of the file */
} ew_timeline;

/* Fills in a block's steps and intervals, in `arena`; it must have its references and names. Fails
 * with EW_OVER_LIMIT, and no message, past EW_MAX_TIMELINE_CHANGES. */
ew_status ew_timeline_replay(ew_block *block, ew_timeline *timeline, ew_arena *arena,
                             ew_arena *scratch);

#endif
