/* A file's scene graph, as a reader hands it over: nodes that place each other by any affine map,
 * and the shapes that they hold. */
#ifndef EW_READ_FORMATS_SCENE_GRAPH_H
#define EW_READ_FORMATS_SCENE_GRAPH_H

#include "read/formats/importer.h"

/* An affine map. Only its translation needs doubles, so that of `linear` is zero. */
typedef struct {
    ew_affine linear;
    ew_double3 position;
} ew_pose;

#define EW_IDENTITY_POSE ((ew_pose){EW_IDENTITY})

static inline ew_double3 ew_pose_point(const ew_pose *pose, ew_double3 point)
{
    return d3_add(pose->position, d3_transform_vector(&pose->linear, point));
}

/* `inner`, and then `outer`. */
static inline ew_pose ew_pose_multiply(const ew_pose *outer, const ew_pose *inner)
{
    return (ew_pose){ew_affine_multiply(&outer->linear, &inner->linear),
                     ew_pose_point(outer, inner->position)};
}

/* One use of a node within another. */
typedef struct {
    uint32_t node;
    ew_pose pose;
    ew_rgba color; /* of the EW_PLAIN_FACES below it. With an alpha of 0, that from above */
} ew_scene_child;

/* Its shape becomes a part, and a node with children a submodel, of its name. Without a name, they
 * lie loose in the submodel above. Many children may use one node, and many nodes one shape. */
typedef struct {
    const char *name; /* may be NULL */
    uint32_t shape;   /* the reader's own number, or EW_NONE */
    const ew_scene_child *children;
    size_t child_count;
} ew_scene_node;

/* Adds a shape's points, polygons and lines to the importer, in the shape's own coordinates. The
 * importer's lists of points, texture coordinates, normals and colours start empty. It is called
 * again for each other scale that the shape has, and for a shape that lies far out. */
typedef ew_status ew_shape_reader(void *context, uint32_t shape);

typedef struct {
    const ew_scene_node *nodes;
    size_t node_count;
    uint32_t root; /* the model itself, whose name is not used */
    ew_shape_reader *read_shape;
    void *context;
} ew_scene_graph;

/* Bakes and places all that the root reaches, in place of ew_importer_finish. The reader has
 * checked the numbers of nodes. This refuses a cycle and a graph past the limits, and leaves out
 * with a note what has a pose out of range. */
ew_status ew_import_scene(ew_importer *importer, const ew_scene_graph *graph);

#endif
