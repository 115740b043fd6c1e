/* What the mesh readers share: turns indexed polygons and lines into a soup of triangles and quads,
 * and bakes that into one mesh for each object. */
#ifndef EW_READ_FORMATS_IMPORTER_H
#define EW_READ_FORMATS_IMPORTER_H

#include "base/double3.h"
#include "read/formats/materials.h"

/* Indices into an importer's lists, as in OBJ's v/vt/vn. All but the point may be EW_NONE. */
typedef struct {
    uint32_t point, uv, normal, color;
} ew_face_vertex;

typedef struct {
    ew_source *source;
    ew_arena *scratch; /* the source's */
    ew_material_table materials;
    bool denoises; /* as the source does, but for a mesh whose file marks its edges */

    ew_double3 origin;       /* the model's */
    EW_LIST(ew_vec3) points; /* relative to that origin */
    EW_LIST(ew_uv) uvs;
    EW_LIST(ew_vec3) normals;
    EW_LIST(ew_rgba) colors;
    size_t bad_point_count;
    ew_double3 bad_point; /* the last */

    /* The current object. The last three have four items for each face, but may stop short. */
    const char *name;
    EW_LIST(ew_soup_face) faces;
    EW_LIST(ew_soup_line) lines;
    EW_LIST(ew_uv) face_uvs;
    EW_LIST(ew_vec3) face_normals;
    EW_LIST(ew_rgba) face_colors;

    EW_LIST(uint32_t) outline; /* scratch for triangulating a polygon */
    EW_LIST(ew_triangle) triangles;

    size_t baked_count; /* faces and lines */
    EW_LIST(ew_placement) placements;
} ew_importer;

/* The up axis and the unit are those that are usual for the format, and are marked as assumed. */
ew_status ew_importer_start(ew_importer *importer, ew_source *source, ew_up up,
                            float metres_per_unit);

/* Adds a NaN, so that later indices still hold. Whatever uses it is left out, with a note. */
ew_status ew_importer_add_bad_point(ew_importer *importer, ew_double3 point);

static inline ew_status ew_importer_add_point(ew_importer *importer, ew_double3 point)
{
    point = d3_sub(point, importer->origin);
    if (!(fabs(point.x) <= EW_MAX_COORDINATE && fabs(point.y) <= EW_MAX_COORDINATE &&
          fabs(point.z) <= EW_MAX_COORDINATE))
        return ew_importer_add_bad_point(importer, point);
    EW_PUSH(importer->points, importer->scratch, d3_round(point));
    return EW_OK;
}

/* Adds a polygon of three corners or more. It has vertex colours only if all its corners
 * do: see ew_file_material for what becomes of them. */
ew_status ew_importer_add_polygon(ew_importer *importer, const ew_face_vertex *corners,
                                  size_t count, uint32_t material);
ew_status ew_importer_add_line(ew_importer *importer, uint32_t from, uint32_t to,
                               uint32_t material);

static inline bool ew_importer_is_empty(const ew_importer *importer)
{
    return !importer->faces.count && !importer->lines.count;
}

/* Forgets the points and their attributes, and the polygons and lines that have not been baked. */
void ew_importer_clear(ew_importer *importer);

/* Maps all points, and the normals of the polygons that have been added, by a linear map. */
ew_status ew_importer_stretch(ew_importer *importer, const ew_affine *stretch);

/* Bakes the polygons and lines that were added since the last time. */
ew_status ew_importer_bake(uint32_t *mesh, ew_importer *importer);

/* Puts a mesh in the model: as a part of that name, or loose if the name is empty. */
ew_status ew_importer_place(ew_importer *importer, uint32_t mesh, const char *name,
                            const ew_affine *matrix);

/* Bakes and places the current object, unless it is empty, and starts one with this name. */
ew_status ew_importer_next_object(ew_importer *importer, ew_bytes name);

/* Ends the last object, and adds the root group. */
ew_status ew_importer_finish(ew_importer *importer);

/* Notes faces that end in zeros, as those of a preallocated, half-written binary file do. */
ew_status ew_importer_note_zero_tail(ew_importer *importer, ew_bytes faces);

#endif
