/* Finds the planes that dwarf every face they are smoothed with, as a plate does its fillets. Their
 * normals must stay their own, or the long triangles of a CAD face would show as streaks. */
#include "mesh/bake_state.h"
#include "mesh/disjoint_sets.h"

#define BROAD_RATIO 4 /* of areas */

/* With fewer flat edges and quads than this for each face, a mesh is not a machined part. */
#define LEAST_FLAT_SHARE 0.1

static float twice_the_area(const ew_bake_state *state, const ew_bake_face *face)
{
    const ew_vec3 *at = state->weld.positions;
    return ew_dot(face->normal, ew_cross(ew_sub(at[face->point[2]], at[face->point[0]]),
                                         ew_sub(at[face->point[3]], at[face->point[1]])));
}

ew_status ew_find_broad_faces(ew_bake_state *state)
{
    if (state->flat_count + state->triangle_count - state->face_count <
        LEAST_FLAT_SHARE * state->face_count)
        return EW_OK;
    EW_NEW(state->is_broad, state->scratch, state->face_count);
    ew_mark mark = ew_arena_mark(state->scratch);
    uint32_t *plane_of;
    float *areas;
    EW_TRY(ew_sets_new(&plane_of, state->face_count, state->scratch));
    EW_NEW_ZEROED(areas, state->scratch, state->face_count);
    for (uint32_t i = 0; i < state->flat_count; i++)
        ew_sets_join(plane_of, state->flats[i] / 4, state->twins[state->flats[i]] / 4);
    for (uint32_t f = 0; f < state->face_count; f++) { /* a parent comes before its children */
        plane_of[f] = plane_of[plane_of[f]];
        areas[plane_of[f]] += twice_the_area(state, &state->faces[f]);
        state->is_broad[f] = state->faces[f].size == 4;
        state->is_broad[plane_of[f]] |= plane_of[f] != f;
    }
    for (const ew_bent_edge *bent = state->bends; bent < state->bends + state->bend_count; bent++) {
        uint32_t a = plane_of[bent->half_edge[0] / 4], b = plane_of[bent->half_edge[1] / 4];
        state->is_broad[a] &= !bent->is_soft | (areas[a] > BROAD_RATIO * areas[b]);
        state->is_broad[b] &= !bent->is_soft | (areas[b] > BROAD_RATIO * areas[a]);
    }
    for (uint32_t f = 0; f < state->face_count; f++)
        state->is_broad[f] = state->is_broad[plane_of[f]];
    ew_arena_rewind(state->scratch, mark);
    return EW_OK;
}
