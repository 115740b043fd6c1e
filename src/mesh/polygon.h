/* Splits polygons, concave ones and those with a bridge to a hole included, into triangles. */
#ifndef EW_MESH_POLYGON_H
#define EW_MESH_POLYGON_H

#include "base/arena.h"

/* Callers refuse larger polygons: the worst shapes take time in the square of their corners. */
#define EW_MAX_POLYGON_CORNERS 65535

/* The polygon is points[corners[0]], points[corners[1]] and so on: three or more finite points,
 * roughly in one plane. Writes count - 2 triangles, wound as the polygon is, whose vertices are
 * places in `corners`. A polygon that crosses itself gets as many. `scratch` is rewound. */
ew_status ew_polygon_triangulate(ew_triangle *triangles, const ew_vec3 *points,
                                 const uint32_t *corners, uint32_t count, ew_arena *scratch);

#endif
