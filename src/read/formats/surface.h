/* What the mesh readers gather: points, polygons and lines in materials, baked mesh by mesh. */
#ifndef EW_FORMATS_SURFACE_H
#define EW_FORMATS_SURFACE_H

#include "base/double3.h"
#include "read/formats/materials.h"

/* Places in a surface's lists. The last two may be EW_NONE. */
typedef struct {
    uint32_t point, uv, normal;
} ew_corner;

typedef struct {
    ew_source *source;
    ew_arena *scratch; /* the source's */
    ew_material_table materials;

    ew_double3 origin;       /* the model's */
    EW_LIST(ew_vec3) points; /* from that origin */
    EW_LIST(ew_uv) uvs;
    EW_LIST(ew_vec3) normals;
    EW_LIST(ew_rgba) colors; /* of the first so many points */
    size_t bad_point_count;
    ew_double3 bad_point; /* the last */

    /* Of the mesh that is being gathered. The last two may stop short of the faces. */
    EW_LIST(ew_soup_face) faces;
    EW_LIST(ew_soup_line) lines;
    EW_LIST(ew_uv) face_uvs;
    EW_LIST(ew_vec3) face_normals;

    EW_LIST(uint32_t) outline; /* room in which to split a polygon */
    EW_LIST(ew_triangle) pieces;

    size_t baked_count; /* faces and lines */
    EW_LIST(ew_placement) placements;
} ew_surface;

/* The up axis and the unit are those that are usual for the format. */
ew_status ew_surface_start(ew_surface *surface, ew_source *source, ew_up up, float metres_per_unit);

/* Keeps a point's place in the list. Whatever uses it is left out, with a note. */
ew_status ew_surface_add_bad_point(ew_surface *surface, ew_double3 point);

static inline ew_status ew_surface_add_point(ew_surface *surface, ew_double3 point)
{
    point = d3_sub(point, surface->origin);
    if (!(fabs(point.x) <= EW_MAX_COORDINATE && fabs(point.y) <= EW_MAX_COORDINATE &&
          fabs(point.z) <= EW_MAX_COORDINATE))
        return ew_surface_add_bad_point(surface, point);
    EW_PUSH(surface->points, surface->scratch, d3_round(point));
    return EW_OK;
}

/* Adds a polygon of three corners or more. Unless its material has a texture, it takes the mean
 * colour of its points, if they have colours. */
ew_status ew_surface_add_polygon(ew_surface *surface, const ew_corner *corners, size_t count,
                                 uint32_t material);
ew_status ew_surface_add_line(ew_surface *surface, uint32_t from, uint32_t to, uint32_t material);

static inline bool ew_surface_is_empty(const ew_surface *surface)
{
    return !surface->faces.count && !surface->lines.count;
}

/* Bakes the polygons and lines that were added since the last time. */
ew_status ew_surface_bake(uint32_t *mesh, ew_surface *surface);

/* Puts a mesh in the model: as a part of that name, or loose if the name is empty. */
ew_status ew_surface_place(ew_surface *surface, uint32_t mesh, const char *name,
                           const ew_affine *matrix);

/* Bakes and places the polygons and lines that were added since the last time, if any were. */
ew_status ew_surface_end_object(ew_surface *surface, const char *name);

/* Ends the last object, and adds the root group. */
ew_status ew_surface_finish(ew_surface *surface, const char *name);

/* A binary file that got its size before its content has zeros for its last faces. */
ew_status ew_surface_note_zero_tail(ew_surface *surface, ew_bytes faces);

#endif
