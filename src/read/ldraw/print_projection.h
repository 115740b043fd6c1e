/* Finds the faces of a soup that Studio's prints lie on, and their texture coordinates. */
#ifndef EW_READ_LDRAW_PRINT_PROJECTION_H
#define EW_READ_LDRAW_PRINT_PROJECTION_H

#include "read/ldraw/plan.h"

/* A face that a print may lie on. */
typedef struct {
    uint32_t face; /* in the soup */
    const ew_print_state *state;
    ew_uv uvs[4];
    bool is_seed;       /* it meets the print's box, or has coordinates of its own */
    bool is_chosen;     /* at most once for each face */
    uint32_t parent;    /* in a union-find forest of the faces that touch, under one print */
    bool tree_has_seed; /* at a root */
} ew_printed_face;

/* Starts zeroed, but for its arena. */
typedef struct {
    ew_arena *arena;
    EW_LIST(ew_printed_face) faces;
    ew_map by_corner;
} ew_print_projector;

/* The face has the points and states of the slice's block, and the winding that it has in the soup,
 * where it is at `index`. */
ew_status ew_prints_add_face(ew_print_projector *projector, const ew_placed_slice *placed,
                             const ew_soup_face *face, uint32_t index);

/* When all faces have been added. */
void ew_prints_choose(ew_print_projector *projector);

#endif
