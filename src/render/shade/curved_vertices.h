/* Which vertices lie on curved surfaces. A print cuts a facet of a curve into triangles whose own
 * normals are all equal, so only their neighbours tell them from those of a flat face. */
#ifndef EW_RENDER_SHADE_CURVED_VERTICES_H
#define EW_RENDER_SHADE_CURVED_VERTICES_H

#include "base/arena.h"

/* Gives each vertex a mark, which is 0 if triangles join it to one whose normals differ. */
ew_status ew_find_curved_vertices(const uint32_t **marks, const ew_mesh *mesh, ew_arena *arena);

#endif
