/* What refraction knows of a geometry beyond its BLAS: its triangles grouped into planar facets,
 * and measures of its glass. Each triangle's tag is the number of its facet. */
#ifndef EW_RENDER_REFRACT_SHAPE_H
#define EW_RENDER_REFRACT_SHAPE_H

#include "render/refract/rays.h"

/* A convex solid with more facets than this is traced as any other is. */
#define EW_HULL_FACETS 256

/* The triangles of one material in one plane. */
typedef struct {
    ew_plane plane;
    const ew_material *material;
    uint32_t instance; /* counted from its object's first */
    uint32_t run;      /* in that instance's mesh */
    bool is_glass;
    bool has_gaps; /* its texture or vertices may let light through, unbent */
    bool has_decal;
    bool is_mottled; /* its texture or vertices vary its base colour */
    bool is_wound;   /* the plane's normal points out of the solid */
} ew_facet;

typedef struct {
    EW_LIST(ew_facet) facets;
    float glass_size; /* the diagonal of the AABB of its glass */
    float mean_chord; /* the mean length of a straight path through the glass */
    bool is_closed;   /* it has glass, and every edge has an even number of faces */

    /* Of the picture that is being made. */
    atomic_uint_fast64_t entered, leaked; /* rays */
    atomic_bool is_over_budget;
} ew_shape;

/* Makes geometry->user an ew_shape. */
ew_blas_hook ew_shape_build;

/* From an object's coordinates to the model's. */
static inline ew_plane ew_plane_place(ew_plane plane, const ew_object *object)
{
    ew_vec3 normal = ew_unit(ew_transposed_times(&object->inverse, plane.normal));
    ew_vec3 point = ew_transform(&object->matrix, ew_scale(plane.normal, plane.offset));
    return (ew_plane){normal, ew_dot(normal, point)};
}

#endif
