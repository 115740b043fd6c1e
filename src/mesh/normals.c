/* The normal of a fan is the mean of its faces', weighted by their angles at the point, which
 * makes it independent of how a surface is cut up. */
#include "mesh/baking.h"

#include <string.h>

#define AT_EDGE_LINE (EW_NONE - 1)
#define FACES_AT_ONCE 256

/* acos to within 0.004, which is plenty for a weight. */
static inline ew_f32x4 rough_angles(ew_f32x4 cosines)
{
    ew_f32x4 size = ew_f32x4_abs(cosines);
    ew_f32x4 acute = ew_f32x4_sqrt(ew_f32x4_abs(1 - size)) * (1.5675894f - 0.1682577f * size);
    return ew_f32x4_select(cosines < 0, (float)M_PI - acute, acute);
}

static inline ew_f32x4 previous_lanes(ew_f32x4 a)
{
    return EW_SHUFFLE(ew_i32x4, a, a, 3, 0, 1, 2);
}

/* A triangle repeats its last side, so that the first corner finds it where a quad's would. */
static inline ew_f32x4 corner_angles(const ew_face *face, const ew_vec3 *at)
{
    ew_f32x4 a = ew_f32x4_load(&at[face->point[0]]);
    ew_f32x4 b = ew_f32x4_load(&at[face->point[1]]);
    ew_f32x4 c = ew_f32x4_load(&at[face->point[2]]);
    ew_f32x4 d = ew_f32x4_load(&at[face->point[3]]);
    ew_f32x4 last = ew_f32x4_load(&at[face->point[face->size - 1]]);
    ew_vec3x4 leaving = ew_f32x4_transpose(b - a, c - b, d - c, a - last);
    ew_vec3x4 arriving = {previous_lanes(leaving.x), previous_lanes(leaving.y),
                          previous_lanes(leaving.z)};
    ew_f32x4 lengths = ew_f32x4_sqrt(ew_f32x4_dot(leaving, leaving));
    return rough_angles(-ew_f32x4_dot(arriving, leaving) /
                        (lengths * previous_lanes(lengths) + FLT_MIN));
}

/* A corner's parent comes before it, and so has its fan's number already. The fourth corner of a
 * triangle adds to a fan that is not kept, which costs less than telling it apart. */
static inline void add_face(ew_baking *baking, uint32_t index, ew_f32x4 weights)
{
    const ew_face *face = &baking->faces[index];
    ew_f32x4 normal = ew_f32x4_load(&face->normal);
    uint32_t *fans = baking->fans;
    uint32_t root_count = baking->root_count;
#pragma GCC unroll 4
    for (uint32_t k = 0; k < 4; k++) {
        uint32_t corner = 4 * index + k;
        uint32_t parent = fans[corner];
        fans[corner] = 2 * root_count;
        uint32_t fan = fans[corner] = fans[parent >> 1] ^ (parent & 1);
        baking->fan_normals[root_count] = (ew_f32x4){0};
        baking->fan_normals[fan >> 1] += normal * (fan & 1 ? -weights[k] : weights[k]);
        baking->roots[root_count] = corner;
        root_count += (parent >> 1 == corner) & (k < face->size);
    }
    baking->root_count = root_count;
}

static void add_faces(ew_baking *baking, uint32_t first)
{
    uint32_t left = baking->face_count - first;
    uint32_t count = left < FACES_AT_ONCE ? left : FACES_AT_ONCE;
    ew_f32x4 weights[FACES_AT_ONCE];
    /* The small constant keeps a needle's tip from having no normal. */
    for (uint32_t i = 0; i < count; i++)
        weights[i] = corner_angles(&baking->faces[first + i], baking->weld.positions) + 1e-4f;
    for (uint32_t i = 0; i < count; i++)
        add_face(baking, first + i, weights[i]);
}

/* At a T-junction, faces meet at a point without sharing a side. Each open fan joins the last one
 * seen at its point, if the two are within the crease angle and no edge line ends there. */
static void join_open_fan(ew_baking *baking, uint32_t *last_open, uint32_t corner, float limit)
{
    uint32_t *last = &last_open[ew_corner_point(baking, corner)];
    if (*last == AT_EDGE_LINE)
        return;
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
    for (const ew_soup_line *line = baking->lines; line < baking->lines + baking->soup->line_count;
         line++)
        if (!ew_is_conditional(line))
            last_open[line->point[0]] = last_open[line->point[1]] = AT_EDGE_LINE;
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
    if (baking->open_side_count)
        EW_TRY(join_open_fans(baking));
    EW_NEW(baking->fan_normals, baking->scratch, 4 * (size_t)baking->face_count);
    EW_NEW(baking->roots, baking->scratch, 4 * (size_t)baking->face_count);
    for (uint32_t first = 0; first < baking->face_count; first += FACES_AT_ONCE)
        add_faces(baking, first);
    for (uint32_t i = 0; i < baking->root_count; i++) {
        ew_f32x4 *sum = &baking->fan_normals[i];
        ew_f32x4 squares = *sum * *sum;
        float length = sqrtf(squares[0] + squares[1] + squares[2]);
        *sum *= length > 0 ? 1 / length : 0;
    }
    return EW_OK;
}
