/* What drawings need to know of how a mesh's triangles meet, beyond its creases and pairs. */
#ifndef EW_CONTOUR_TOPOLOGY_H
#define EW_CONTOUR_TOPOLOGY_H

#include "base/arena.h"

typedef struct {
    EW_LIST(ew_line) boundaries; /* one surface ends here */
    EW_LIST(ew_line) junctions;  /* three surfaces or more meet here */
} ew_rims;

/* Both rewind `scratch`. */
ew_status ew_find_rims(ew_rims *rims, const ew_mesh *mesh, ew_arena *arena, ew_arena *scratch);

/* Lists the pairs that no smooth contour stands in for, as the normals do not carry across them. */
ew_status ew_find_rough_pairs(uint32_t **pairs, size_t *count, const ew_mesh *mesh, ew_arena *arena,
                              ew_arena *scratch);

#endif
