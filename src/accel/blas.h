/* The bottom level of the accelerator: a BVH over the triangles of one mesh or part, in its own
 * coordinates. It is laid out either for ray packets or for testing eight triangles at once. */
#ifndef EW_ACCEL_BLAS_H
#define EW_ACCEL_BLAS_H

#include "base/bvh.h"

/* Long slivers, as in a fan or a slanted pipe, fill little of their AABBs, so the branches of their
 * nodes get oriented bounding boxes (OBBs) too. Each half is a vector from the centre to a side,
 * and the first runs the way that the triangles do. */
typedef struct {
    ew_f32x8 centre[3], halves[3][3];
} ew_obb_node;

typedef enum {
    EW_ALL_FACES,
    EW_OPAQUE_FACES,     /* of a mesh that is placed in an opaque colour */
    EW_OWN_OPAQUE_FACES, /* of one in a transparent colour: none that inherit it */
} ew_face_set;

static inline ew_face_set ew_face_set_of(ew_color placed_in, bool opaque_only)
{
    return !opaque_only             ? EW_ALL_FACES
           : placed_in.face.a < 255 ? EW_OWN_OPAQUE_FACES
                                    : EW_OPAQUE_FACES;
}

/* A point p of its plane has the barycentric coordinates u . (p - corner) and v . (p - corner). */
typedef struct {
    ew_vec3 corner, normal, u, v;
    float slack;       /* in those coordinates; it closes the cracks that rounding would leave */
    uint32_t instance; /* counted from its object's first */
    uint32_t index;    /* in that instance's mesh */
    uint32_t tag;      /* its run in that mesh, unless an ew_blas_hook has set another number */
} ew_ray_triangle;

/* A treelet is a node with at most so many triangles under it. */
#define EW_TREELET_SIZE 2048

/* Of a triangle for rays: its corner, normal, u, v and slack. */
#define EW_RAY_ROWS 13

typedef struct {
    ew_bvh bvh;
    const ew_obb_node *obbs; /* for each node, or NULL */
    /* For rays: the triangles in leaf order, and how far outside one a ray may still hit it. */
    const ew_ray_triangle *triangles;
    uint32_t triangle_count;
    float margin;
    const bool *is_treelet; /* for each node */
    /* A structure of arrays (SoA): each leaf has n rows of its own length, and starts at n times
     * its first item. For rays, n is EW_RAY_ROWS. Else it is nine, for x, y and z of each corner,
     * and the BVH's items are the mesh's triangles. */
    const float *rows;
} ew_blas;

/* Some instances and their triangles, in order, all in the coordinates of the first. */
typedef struct {
    const ew_model *model;
    ew_instance *instances;
    uint32_t instance_count;
    ew_vec3 *corners;           /* three for each */
    ew_ray_triangle *triangles; /* one without an area has a zero normal */
    uint32_t count;
    ew_box bounds;
} ew_triangle_soup;

ew_status ew_triangle_soup_make(ew_triangle_soup *soup, const ew_model *model,
                                const ew_instance *instances, uint32_t count, bool opaque_only,
                                ew_arena *arena);

/* Both rewind `scratch`. */
ew_status ew_blas_build_for_rays(ew_blas *blas, const ew_triangle_soup *soup, ew_arena *arena,
                                 ew_arena *scratch);
ew_status ew_blas_build_soa(ew_blas *blas, const ew_mesh *mesh, ew_face_set faces, ew_arena *arena,
                            ew_arena *scratch);

#endif
