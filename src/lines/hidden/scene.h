/* The lines of one view of a model, and the faces that may hide them. */
#ifndef EW_LINES_HIDDEN_SCENE_H
#define EW_LINES_HIDDEN_SCENE_H

#include "lines/contour/finder.h"
#include "lines/contour/surround.h"
#include "lines/contour/topology.h"
#include "lines/hidden/faces.h"
#include "lines/hidden/pieces.h"

/* What holds for a mesh in every view. Each part is made when a view first needs it. */
typedef struct {
    ew_faces faces[EW_FACE_SETS];
    ew_rims rims;
    uint32_t *neighbours;
    bool has[EW_FACE_SETS + 2]; /* the faces, the rims and the neighbours */
} ew_mesh_facts;

typedef struct {
    ew_affine matrix;
    const ew_mesh *mesh;
    const ew_faces *faces;
    float magnitude; /* bounds the numbers that go into placing a vertex */
    uint32_t instance;
} ew_body;

typedef struct {
    size_t first_line; /* counted over all bodies */
    const ew_mesh_facts *facts;
    ew_range sources;
    ew_eye eye;
} ew_body_lines;

typedef struct {
    const ew_model *model;
    ew_contour_finder *finder;
    ew_mesh_facts *facts;                 /* for each mesh */
    ew_arena fact_arenas[EW_MAX_THREADS]; /* each thread adds to its own */
    float line_depth; /* a line this far under a face, along the line of sight, still shows */

    /* These hold while the selection stays the same. */
    ew_arena body_arena;
    ew_selection selection;
    bool opaque, has_bodies;
    ew_body *bodies;
    size_t body_count;
    ew_bvh body_tree;

    /* These hold for one view. */
    ew_contour_query query;
    ew_body_lines *lines; /* for each body, and one more for the end */
    ew_sources sources;
    bool used_stored_view;
} ew_scene;

/* A line of the scene, in the model's coordinates. */
typedef struct {
    ew_vec3 ends[2];
    ew_path_kind kind;
    uint32_t body;
    ew_surround *surround; /* of a contour; else NULL */
    float depths[2];       /* of the ends; set by whoever clips it */
} ew_scene_line;

/* The caller frees the scene whether this succeeds or not. */
ew_status ew_scene_start(ew_scene *scene, const ew_model *model);
void ew_scene_free(ew_scene *scene);

ew_status ew_scene_look(ew_scene *scene, const ew_selection *selection,
                        const ew_hidden_line_context *shared, ew_error *error);

/* Line `index` of a body. False if it has no length, or does not show in this view. A contour
 * keeps its surround in `room`. */
bool ew_scene_line_at(ew_scene_line *line, ew_surround *room, const ew_scene *scene, uint32_t body,
                      size_t index);

/* Cuts every line into visible and hidden pieces. */
ew_status ew_cut_lines(ew_segments *pieces, const ew_scene *scene,
                       const ew_hidden_line_context *shared, ew_error *error);

#endif
