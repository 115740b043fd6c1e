/* The scene accelerator: a two-level BVH. The top level (TLAS) is over objects, which are placed
 * meshes or parts. All placements of one geometry share its bottom level (BLAS), which is built at
 * first use. To query a selection:
 *
 *     ew_accel_init, ew_accel_select, ew_accel_build_tlas, and then from any threads
 *     ew_accel_trace (accel/ray.h), or ew_accel_next_object with a test for AABBs or wedges. */
#ifndef EW_ACCEL_ACCEL_H
#define EW_ACCEL_ACCEL_H

#include "accel/blas.h"
#include "accel/instances.h"

#include <pthread.h>
#include <stdatomic.h>

/* In all the BLASes for rays. Each takes about 130 bytes. */
#define EW_MAX_RAY_TRIANGLES 16000000

typedef struct {
    ew_blas soa;  /* empty until its user calls ew_blas_build_soa, on any thread */
    ew_blas rays; /* see ew_accel_ray_blas */
    atomic_bool has_rays;
    pthread_mutex_t lock; /* is held while `rays` is built, so that others can be meanwhile */
    ew_arena arena;       /* holds `rays` */
    ew_face_set faces;    /* that belong in `soa` */
    uint32_t mesh;        /* of its first instance */
    uint32_t group; /* that is the part, or that first placed the mesh; only with `joins_parts` */
    ew_range instances; /* of its first object in the selection */
    void *user;         /* for the hook */
} ew_geometry;

typedef struct {
    ew_affine matrix; /* of its first instance, in whose coordinates its geometry is */
    ew_geometry *geometry;
    float magnitude; /* bounds the numbers that go into placing a vertex, and so their rounding */
    ew_range instances; /* in the list */
    ew_box bounds;      /* may be changed before the TLAS is built; if empty, it is left out */
    ew_affine inverse;
    float stretch; /* at least 1; the matrix lengthens no vector by more */
} ew_object;

/* Sees a geometry's triangles before its BLAS for rays is built, and may tag them. */
typedef ew_status ew_blas_hook(ew_geometry *geometry, ew_triangle_soup *soup, ew_arena *arena,
                               ew_arena *scratch);

typedef struct {
    bool joins_parts;   /* a part and its details, such as studs, are one object */
    bool opaque_only;   /* transparent faces are left out */
    bool skips_copies;  /* so is an object that coincides with an earlier one */
    float padding;      /* round each object's bounds, as a share of their diagonal */
    ew_blas_hook *hook; /* with one, opaque and transparent placements share no geometry */
    bool is_for_rays;   /* as in ew_bvh_input, of the TLAS */
} ew_accel_options;

typedef struct {
    const ew_instance_list *list;
    ew_accel_options options;
    ew_object *objects; /* in drawing order */
    uint32_t object_count;
    ew_bvh tlas;
    ew_arena selection_arena;

    EW_LIST(ew_geometry *) geometries; /* of all selections so far, in order of first use */
    ew_geometry *(*shared)[2];         /* by mesh and then by group; opaque and transparent */
    atomic_size_t ray_triangle_count;
    ew_arena arena, scratch;
} ew_accel;

/* The list must outlive the accelerator. A zeroed accelerator may be freed too. */
void ew_accel_init(ew_accel *accel, const ew_instance_list *list, ew_accel_options options);
void ew_accel_free(ew_accel *accel);

/* Makes objects of what the list's selection shows, and keeps all BLASes. Queries need the list to
 * have that selection. Both rewind `scratch`. */
ew_status ew_accel_select(ew_accel *accel, ew_arena *scratch);
ew_status ew_accel_build_tlas(ew_accel *accel, ew_arena *scratch);

/* The slow path of the next. */
ew_status ew_accel_build_ray_blas(ew_accel *accel, ew_geometry *geometry);

/* Builds geometry->rays if need be. Past EW_MAX_RAY_TRIANGLES, it fails with EW_OVER_LIMIT. */
static inline ew_status ew_accel_ray_blas(ew_accel *accel, ew_geometry *geometry)
{
    return geometry->has_rays ? EW_OK : ew_accel_build_ray_blas(accel, geometry);
}

/* On a walk of the TLAS, gives the next object whose bounds pass the test. */
EW_SIMD_INLINE bool ew_accel_next_object(uint32_t *object, ew_bvh_walk *walk,
                                         ew_bvh_node_test *test, const void *query)
{
    for (ew_range leaf; ew_bvh_walk_next(&leaf, walk, test, query);)
        if (leaf.count) {
            *object = walk->tree->items[leaf.first];
            return true;
        }
    return false;
}

#endif
