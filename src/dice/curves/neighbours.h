/* The other meshes that a mesh must stay joined to. They are those round its first placement, since
 * it is bent once for all. */
#ifndef EW_DICE_CURVES_NEIGHBOURS_H
#define EW_DICE_CURVES_NEIGHBOURS_H

#include "base/arena.h"

typedef struct {
    const ew_placement *placement; /* NULL if it has none */
    uint32_t group;                /* that holds it */
} ew_home;

/* Where each mesh and each group is first placed. */
typedef struct {
    const ew_model *model;
    ew_home *meshes, *groups;
    uint32_t sticker_end; /* a mesh from here on is bent by itself, even if it is a sticker */
} ew_homes;

ew_status ew_find_homes(ew_homes *homes, const ew_model *model, ew_arena *arena);

/* Such as a stud. */
bool ew_mesh_is_detail(const ew_homes *homes, uint32_t mesh);

/* It is a part as thin as a sticker, and is placed among others. */
bool ew_mesh_is_sticker(const ew_homes *homes, uint32_t mesh);

static inline bool ew_places_detail(const ew_model *model, const ew_placement *placement)
{
    return placement->flags & EW_PLACES_GROUP &&
           model->groups[placement->target].kind == EW_GROUP_DETAIL;
}

/* In the mesh's own coordinates. */
typedef struct {
    EW_LIST(ew_instance) details; /* that stand on it */
    EW_LIST(ew_instance) others;  /* what it stands on, is stuck to, or makes a part with */
} ew_neighbours;

ew_status ew_list_neighbours(ew_neighbours *neighbours, const ew_homes *homes, uint32_t mesh,
                             ew_arena *arena);

/* LDraw's are 0.25 thick, and may be placed a little off. */
#define EW_STICKER_REACH 0.4f

#endif
