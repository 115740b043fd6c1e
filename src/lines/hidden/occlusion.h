/* Finds exactly which stretches of a line are hidden. */
#ifndef EW_LINES_HIDDEN_OCCLUSION_H
#define EW_LINES_HIDDEN_OCCLUSION_H

#include "lines/hidden/line_set.h"

#define EW_RECENT_LEAVES 4

typedef struct {
    uint32_t object;
    ew_range leaf; /* of its BLAS */
} ew_occluder;

/* Set the first three fields and zero the rest. One thread uses it for a run of lines. */
typedef struct {
    const ew_line_set *set;
    const ew_camera *camera;
    ew_arena *arena;
    ew_occluder recent[EW_RECENT_LEAVES]; /* what hid the last lines, the latest first */
    unsigned recent_count;
    ew_spans sides[2]; /* what is covered only just left of the line, and only just right */
    ew_spans hidden;   /* the result */
    size_t searches;   /* of a leaf or an object, for all its lines so far */
} ew_occlusion_state;

/* The line lies within the camera's depths, and is not seen end-on. Gaps and stubs shorter than
 * `gap`, a share of the line, are dropped. */
ew_status ew_find_hidden(ew_occlusion_state *state, const ew_view_line *line, float gap);

#endif
