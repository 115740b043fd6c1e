/* The faces of a part or a mesh, made ready for beams: grouped into facets, in a tree of boxes. */
#ifndef EW_RENDER_REFRACT_SHAPE_H
#define EW_RENDER_REFRACT_SHAPE_H

#include "accel/obb.h"
#include "render/refract/rays.h"

/* A convex solid with more facets than this is traced as any other is. */
#define EW_HULL_FACETS 256

/* The triangles of one material in one plane. */
typedef struct {
    ew_plane plane;
    const ew_material *material;
    uint32_t piece; /* which of the shape's instances they are in */
    bool is_glass;
    bool is_wound; /* the plane's normal points out of the solid */
} ew_facet;

/* A point p of its plane is at u . (p - corner), v . (p - corner) along two sides. */
typedef struct {
    ew_vec3 corner, normal, u, v;
    float slack; /* in those coordinates; it closes the cracks that rounding would leave */
    uint32_t facet;
    uint32_t index; /* in its mesh */
} ew_target;

typedef struct {
    const ew_facet *facets;
    const ew_target *targets; /* in the order of the tree's items */
    uint32_t facet_count, target_count;
    ew_bvh tree;
    const ew_obb_node *obbs;
    float room;       /* how far outside a face a ray may still meet it */
    float glass_size; /* the diagonal of the box round its glass */
    float mean_chord; /* the usual length of a straight path through the glass */
    bool is_closed;   /* every edge has an even number of faces */
} ew_shape;

/* The shape is in the space of the first piece. `scratch` is rewound. */
ew_status ew_shape_build(ew_shape *shape, const ew_model *model, const ew_instance *pieces,
                         uint32_t piece_count, ew_arena *arena, ew_arena *scratch);

ew_plane ew_plane_place(ew_plane plane, const ew_affine *matrix);

#endif
