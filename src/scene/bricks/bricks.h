/* What ew_model_restyle does to one mesh or one part. Lengths are in LDU. */
#ifndef EW_SCENE_BRICKS_BRICKS_H
#define EW_SCENE_BRICKS_BRICKS_H

#include "base/map.h"

#include <math.h>

#define EW_STUD_RADIUS 6
#define EW_STUD_HEIGHT 4

/* Of studs times triangles, where each stud needs a search of its mesh. */
#define EW_MOST_STUD_TESTS 2e7

/* A point's key in a spatial hash, whose cells are set off from the round numbers of real parts. */
static inline ew_digest ew_grid_key(ew_vec3 point)
{
    float cell[] = {floorf(point.x + 0.37f), floorf(point.y + 0.37f), floorf(point.z + 0.37f)};
    return ew_digest_of(cell, sizeof cell);
}

/* ---- studs.c ---- */

/* A stud that may bear a logo. */
typedef struct {
    ew_affine frame;        /* a rotation, from a space where it stands on 0,0,0 with -y up */
    const ew_material *cap; /* NULL if it is hollow */
    bool is_truncated;      /* so it is turned to suit the part's rim, and not its logo */
} ew_stud;

typedef struct {
    EW_LIST(ew_stud) studs;
    bool *is_side; /* for each triangle, whether it is the outer side of a top stud; or NULL */
} ew_mesh_studs;

/* `name` is that of the group which places the mesh. */
ew_status ew_find_studs(ew_mesh_studs *found, const ew_mesh *mesh, const char *name,
                        ew_arena *arena);

/* The frame with that y whose x is as near that of its space as may be. */
ew_affine ew_stud_frame(ew_vec3 base, ew_vec3 y);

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

/* ---- mortar.c ---- */

/* A line as long as a cell of the building grid, on a face that is square to `axis`. It is part of
 * a key, so it has no padding. */
typedef struct {
    ew_vec3 centre;
    uint32_t axis, along;
    ew_box side; /* of the part's faces in that plane, with which it ends */
} ew_fin;

typedef EW_LIST(ew_fin) ew_fins;

/* All that a part would need if it had neighbours on every side. */
ew_status ew_find_fins(ew_fins *fins, const ew_mesh *body, ew_arena *arena);

/* Adds a placed part's fins to those that are laid, and lists those that were there already. */
ew_status ew_lay_part(ew_fins *touching, ew_map *laid, const ew_fins *fins, const ew_affine *matrix,
                      ew_arena *arena);

/* Draws them out across a seam of that width, in the part's colour. */
ew_status ew_make_mortar(ew_mesh *mesh, const ew_fins *fins, float width, ew_arena *arena);

/* ---- meshes.c ---- */

/* The map is linear, and too near the identity to change any crease. */
ew_status ew_shrink_mesh(ew_mesh *mesh, const ew_affine *map, ew_arena *arena);

/* Gives a mesh that has only vertices and triangles its one run, and its totals. */
ew_status ew_finish_mesh(ew_mesh *mesh, ew_material material, ew_arena *arena);

#endif
