/* The lines of one view of a model, and an accelerator of the faces that may hide them. */
#ifndef EW_LINES_HIDDEN_LINE_SET_H
#define EW_LINES_HIDDEN_LINE_SET_H

#include "accel/accel.h"
#include "lines/contour/feature_edges.h"
#include "lines/contour/finder.h"
#include "lines/contour/neighbourhood.h"
#include "lines/hidden/pieces.h"

/* What holds for a mesh in every view. Each is found when a view first needs it. */
typedef struct {
    ew_feature_edges features;
    uint32_t *neighbours;
    atomic_bool has_features, has_neighbours;
} ew_mesh_edges;

typedef struct {
    size_t first_line; /* counted over all objects */
    const ew_mesh *mesh;
    const ew_mesh_edges *edges;
    ew_range primitives;
    ew_eye eye;
} ew_object_lines;

typedef struct {
    const ew_model *model;
    ew_contour_finder *finder;
    float line_depth; /* a line this far under a face, along the line of sight, still shows */

    ew_accel accel;                  /* on the finder's list of instances */
    size_t prepared;                 /* how many of its geometries have their BLAS and edges */
    ew_mesh_edges *edges;            /* for each mesh; NULL unless the last view was found */
    ew_arena arenas[EW_MAX_THREADS]; /* each thread adds BLASes and edges to its own */

    /* These hold for one view. */
    ew_contour_query query;
    ew_object_lines *lines; /* for each object, and one more for the end */
    ew_primitive_ids primitives;
    bool used_stored_view;
} ew_line_set;

/* A line of the view, in the model's coordinates. */
typedef struct {
    ew_vec3 ends[2];
    ew_path_kind kind;
    uint32_t object;
    ew_contour_neighbourhood *neighbourhood; /* of a contour; else NULL */
    float depths[2];                         /* of the ends; set by whoever clips it */
} ew_view_line;

/* The caller frees the set whether this succeeds or not. */
ew_status ew_line_set_init(ew_line_set *set, const ew_model *model);
void ew_line_set_free(ew_line_set *set);

/* Finds the lines of a view. They last until the next. */
ew_status ew_line_set_view(ew_line_set *set, const ew_selection *selection,
                           const ew_hidden_line_context *shared, ew_error *error);

/* Line `index` of an object. False if it has no length, or does not show in this view. A contour
 * fills in `neighbourhood`, and points to it. */
bool ew_line_set_get(ew_view_line *line, ew_contour_neighbourhood *neighbourhood,
                     const ew_line_set *set, uint32_t object, size_t index);

/* Cuts every line into visible and hidden pieces. */
ew_status ew_cut_lines(ew_segments *pieces, const ew_line_set *set,
                       const ew_hidden_line_context *shared, ew_error *error);

#endif
