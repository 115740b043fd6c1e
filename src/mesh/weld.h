/* Joins points that are meant to be the same. */
#ifndef EW_MESH_WELD_H
#define EW_MESH_WELD_H

#include "base/arena.h"

typedef struct {
    ew_vec3 *positions; /* of the first point to be welded to each; there is room for one more */
    uint32_t *welded;   /* for each point given, its index in positions */
    uint32_t count;
    float distance; /* the one that was used */
    float diagonal; /* of the points' box, if a distance was given */
} ew_weld;

/* Points join when they are within the distance along every axis. It is cut to 1/2000 of the
 * points' diagonal, so that a tiny model keeps its shape. */
ew_status ew_weld_points(ew_weld *weld, const ew_vec3 *points, size_t count, float distance,
                         ew_arena *arena);

#endif
