/* The normal of a fan is the mean of its faces', weighted by their angles at the point, which
 * makes it independent of how a surface is cut up. */
#include "mesh/baking.h"

#include <string.h>

/* acos to within 0.004, which is plenty for a weight. */
static float rough_angle(float cosine)
{
    float size = ew_min(fabsf(cosine), 1);
    float acute = sqrtf(1 - size) * (1.5675894f - 0.1682577f * size);
    return cosine < 0 ? (float)M_PI - acute : acute;
}

static void add_face(ew_baking *baking, uint32_t index)
{
    const ew_face *face = &baking->faces[index];
    const ew_vec3 *at = baking->weld.positions;
    ew_vec3 arriving = ew_unit(ew_sub(at[face->point[0]], at[face->point[face->size - 1]]));
    for (uint32_t k = 0; k < face->size; k++) {
        ew_vec3 leaving = ew_unit(ew_sub(at[face->point[(k + 1) % 4]], at[face->point[k]]));
        /* The small constant keeps a needle's tip from having no normal. */
        float weight = rough_angle(-ew_dot(arriving, leaving)) + 1e-4f;
        uint32_t fan = ew_fan_find(baking->fans, 4 * index + k);
        ew_vec3 *sum = &baking->fan_normals[fan >> 1];
        *sum = ew_add(*sum, ew_scale(face->normal, fan & 1 ? -weight : weight));
        arriving = leaving;
    }
}

/* At a T-junction, faces meet at a point without sharing a side. Each open fan joins the last one
 * seen at its point, if the two are within the crease angle. */
static void join_open_fan(ew_baking *baking, uint32_t *last_open, uint32_t corner, float limit)
{
    uint32_t *last = &last_open[ew_corner_point(baking, corner)];
    if (*last != EW_NONE &&
        ew_dot(baking->faces[*last / 4].normal, baking->faces[corner / 4].normal) > limit)
        ew_fan_join(baking->fans, *last, corner, false);
    *last = corner;
}

static ew_status join_open_fans(ew_baking *baking)
{
    uint32_t *last_open;
    EW_NEW(last_open, baking->scratch, baking->weld.count);
    memset(last_open, 0xFF, baking->weld.count * sizeof *last_open);
    float limit = ew_max((float)cos(EW_RADIANS(baking->crease_degrees)), 0);
    for (uint32_t i = 0; i < baking->open_side_count; i++) {
        uint32_t side = baking->open_sides[i];
        join_open_fan(baking, last_open, side, limit);
        join_open_fan(baking, last_open, ew_next_corner(baking, side), limit);
    }
    return EW_OK;
}

ew_status ew_smooth_normals(ew_baking *baking)
{
    EW_TRY(join_open_fans(baking));
    EW_NEW_ZEROED(baking->fan_normals, baking->scratch, 4 * (size_t)baking->face_count);
    for (uint32_t f = 0; f < baking->face_count; f++)
        add_face(baking, f);
    return EW_OK;
}
