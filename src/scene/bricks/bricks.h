/* What ew_model_restyle does to one mesh or one part. Lengths are in LDU. */
#ifndef EW_SCENE_BRICKS_BRICKS_H
#define EW_SCENE_BRICKS_BRICKS_H

#include "base/arena.h"

#define EW_STUD_RADIUS 6
#define EW_STUD_HEIGHT 4

/* ---- studs.c ---- */

/* A stud that may bear a logo. */
typedef struct {
    ew_affine frame;        /* a rotation, from a space where it stands on 0,0,0 with -y up */
    const ew_material *cap; /* NULL if it is hollow */
} ew_stud;

typedef struct {
    EW_LIST(ew_stud) studs;
    bool *is_side; /* for each triangle, whether it is the outer side of a top stud; or NULL */
} ew_mesh_studs;

/* `name` is that of the group which places the mesh. */
ew_status ew_find_studs(ew_mesh_studs *found, const ew_mesh *mesh, const char *name,
                        ew_arena *arena);

/* The material of a face that covers a point and is square to the axis there, or NULL. */
const ew_material *ew_face_at(const ew_mesh *mesh, ew_vec3 point, ew_vec3 axis);

/* Moves the sides to runs of their own, in shade. */
ew_status ew_darken_sides(ew_mesh *mesh, const bool *is_side, ew_arena *arena);

/* ---- logo.c ---- */

/* The letters stand on the plane y = 0, read along +z, and fit within that radius. */
ew_status ew_make_logo(ew_mesh *mesh, float radius, ew_arena *arena);

/* ---- seams.c ---- */

/* The map that shrinks a part by that width, or the identity if it is to stay as it is. */
ew_affine ew_seam_map(const ew_model *model, uint32_t part, float width);

/* The map is linear, and too near the identity to change any crease. */
ew_status ew_shrink_mesh(ew_mesh *mesh, const ew_affine *map, ew_arena *arena);

/* Works out the area, volume and bounds in its totals. */
void ew_measure_mesh(ew_mesh *mesh);

#endif
