/* A print is projected along the y axis of its box, onto faces that look towards -y. It starts on
 * those that meet the box, by the separating axis test, and spreads to those that touch them: so it
 * follows a curve out of a thin box, but does not reach an inner wall. */
#include "read/ldraw/print_projection.h"

#include "base/vec.h"

/* The least cosine between a face's normal and the way to the projector. */
#define LEAST_FACING 0.001f

/* Boxes and points are written with three or four decimals. */
#define ROUNDING_LDU 0.01f

typedef struct {
    ew_vec3 at[4], normal; /* in the space of a box */
    int count;
} polygon;

static bool is_separated_along(const polygon *face, ew_vec3 half_size, ew_vec3 axis)
{
    float low = INFINITY, high = -INFINITY;
    for (int k = 0; k < face->count; k++) {
        low = ew_min(low, ew_dot(face->at[k], axis));
        high = ew_max(high, ew_dot(face->at[k], axis));
    }
    float reach = ew_dot(half_size, (ew_vec3){fabsf(axis.x), fabsf(axis.y), fabsf(axis.z)}) +
                  ROUNDING_LDU * ew_length(axis);
    return low > reach || high < -reach;
}

static bool meets_box(const polygon *face, ew_vec3 half_size)
{
    static const ew_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        if (is_separated_along(face, half_size, axes[i]))
            return false;
        for (int k = 0; k < face->count; k++) {
            ew_vec3 side = ew_sub(face->at[(k + 1) % face->count], face->at[k]);
            if (is_separated_along(face, half_size, ew_cross(side, axes[i])))
                return false;
        }
    }
    return !is_separated_along(face, half_size, face->normal);
}

/* False if the face lies beside the image. */
static bool project(ew_uv *uvs, const polygon *face, const ew_print *print)
{
    ew_uv low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int k = 0; k < face->count; k++) {
        uvs[k] = (ew_uv){(face->at[k].x - print->min.u) / (print->max.u - print->min.u),
                         (face->at[k].z + print->max.v) / (print->max.v - print->min.v)};
        if (!(fabsf(uvs[k].u) + fabsf(uvs[k].v) <= EW_MAX_COORDINATE))
            return false;
        low = (ew_uv){ew_min(low.u, uvs[k].u), ew_min(low.v, uvs[k].v)};
        high = (ew_uv){ew_max(high.u, uvs[k].u), ew_max(high.v, uvs[k].v)};
    }
    return low.u < 1 && low.v < 1 && high.u > 0 && high.v > 0;
}

static ew_printed_face *root_of(ew_printed_face *faces, uint32_t index)
{
    while (faces[index].parent != index)
        index = faces[index].parent = faces[faces[index].parent].parent;
    return &faces[index];
}

/* Joins the last face to those that have a corner where it has. */
static ew_status join_neighbours(ew_print_projector *projector, const ew_placed_print *print,
                                 const polygon *face)
{
    ew_printed_face *faces = projector->faces.items;
    uint32_t last = (uint32_t)projector->faces.count - 1;
    for (const ew_vec3 *at = face->at; at < face->at + face->count; at++) {
        int64_t corner[] = {(intptr_t)print, llroundf(at->x / ROUNDING_LDU),
                            llroundf(at->y / ROUNDING_LDU), llroundf(at->z / ROUNDING_LDU)};
        uint32_t other;
        EW_TRY(ew_map_intern(&other, &projector->by_corner, projector->arena,
                             ew_digest_of(corner, sizeof corner), last));
        ew_printed_face *own = root_of(faces, last), *joined = root_of(faces, other);
        joined->tree_has_seed |= own->tree_has_seed;
        own->parent = joined->parent;
    }
    return EW_OK;
}

static ew_status add_candidate(ew_print_projector *projector, ew_printed_face candidate)
{
    candidate.parent = (uint32_t)projector->faces.count;
    candidate.tree_has_seed = candidate.is_seed;
    EW_PUSH(projector->faces, projector->arena, candidate);
    return EW_OK;
}

/* A face whose winding is not certified may look either way, so it must meet the box. */
static ew_status try_box(ew_print_projector *projector, const ew_bound_print *bound,
                         const ew_placed_slice *placed, const ew_soup_face *face, uint32_t index)
{
    const ew_block *block = placed->node->block;
    polygon local = {.count = face->point[3] == EW_NONE ? 3 : 4};
    for (int k = 0; k < local.count; k++)
        local.at[k] = ew_transform(&bound->matrix, block->points[face->point[k]]);
    local.normal = ew_unit(ew_cross(ew_sub(local.at[2], local.at[0]),
                                    ew_sub(local.at[local.count == 4 ? 3 : 0], local.at[1])));
    bool is_certified = block->states[face->material].one_sided;
    bool is_mirrored =
        (ew_determinant(&bound->matrix) < 0) != (ew_determinant(&placed->context.matrix) < 0);
    float facing = !is_certified ? fabsf(local.normal.y) : local.normal.y * (is_mirrored ? 1 : -1);
    ew_printed_face candidate = {index, bound->state,
                                 .is_seed = meets_box(&local, bound->placed->half_size)};
    if (candidate.is_seed)
        bound->state->has_landed = true;
    if (!(facing >= LEAST_FACING) || !(is_certified || candidate.is_seed) ||
        !project(candidate.uvs, &local, bound->print))
        return EW_OK;
    EW_TRY(add_candidate(projector, candidate));
    return join_neighbours(projector, bound->placed, &local);
}

/* Those with no box are tried first. */
static ew_status try_own_uvs(ew_print_projector *projector, const ew_placed_slice *placed,
                             const ew_soup_face *face, uint32_t index)
{
    ew_printed_face candidate = {index, .is_seed = true};
    for (int k = 0; k < 4 && face->point[k] != EW_NONE; k++)
        candidate.uvs[k] = placed->node->block->uvs[face->point[k]];
    for (int has_box = 0; has_box < 2; has_box++)
        for (const ew_bound_print *bound = placed->context.prints; bound; bound = bound->next) {
            candidate.state = bound->state;
            if (bound->placed && bound->print->has_box == has_box)
                EW_TRY(add_candidate(projector, candidate));
        }
    return EW_OK;
}

ew_status ew_prints_add_face(ew_print_projector *projector, const ew_placed_slice *placed,
                             const ew_soup_face *face, uint32_t index)
{
    if (placed->node->block->states[face->material].has_uvs)
        return try_own_uvs(projector, placed, face, index);
    for (const ew_bound_print *bound = placed->context.prints; bound; bound = bound->next)
        if (bound->placed && bound->placed->is_projected)
            EW_TRY(try_box(projector, bound, placed, face, index));
    return EW_OK;
}

/* A face takes the first print that starts on it, or else the first that spreads to it. */
void ew_prints_choose(ew_print_projector *projector)
{
    ew_printed_face *faces = projector->faces.items, *best = NULL;
    for (uint32_t i = 0; i < projector->faces.count; i++) {
        if (!root_of(faces, i)->tree_has_seed)
            continue;
        if (best && best->face == faces[i].face) {
            if (best->is_seed || !faces[i].is_seed)
                continue;
            best->is_chosen = false;
        }
        best = &faces[i];
        best->is_chosen = true;
    }
}
