/* Angle-weighted vertex normals (Thurmer and Wuthrich, 1998): that of a smoothing group is the mean
 * of its faces', weighted by their angles at the point, and so independent of the tessellation. */
#include "mesh/bake_state.h"

#define AT_EDGE_LINE (EW_NONE - 1)

/* When denoising, a face with a corner of nearly 180 degrees is a sliver, whose tilt is chance. */
#define SLIVER_RADIANS 3.0f
#define SLIVER_WEIGHT 0.02f
#define BROAD_WEIGHT 256

#define OWN_BATCH 256
#define SHARED_BATCH (16 * EW_BAKE_CHUNK)

/* acos to within 0.004, which is plenty for a weight. */
static inline ew_f32x4 approximate_acos(ew_f32x4 cosines)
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
static inline ew_f32x4 corner_angles(const ew_bake_face *face, const ew_vec3 *at)
{
    ew_f32x4 a = ew_f32x4_load(&at[face->point[0]]);
    ew_f32x4 b = ew_f32x4_load(&at[face->point[1]]);
    ew_f32x4 c = ew_f32x4_load(&at[face->point[2]]);
    ew_f32x4 d = ew_f32x4_load(&at[face->point[3]]);
    ew_f32x4 last = ew_f32x4_load(&at[face->point[face->size - 1]]);
    ew_vec3x4 leaving = ew_f32x4_transpose(b - a, c - b, d - c, a - last);
    ew_vec3x4 arriving = {previous_lanes(leaving.x), previous_lanes(leaving.y),
                          previous_lanes(leaving.z)};
    ew_f32x4 lengths = ew_f32x4_sqrt(ew_vec3x4_dot(leaving, leaving));
    return approximate_acos(-ew_vec3x4_dot(arriving, leaving) /
                            (lengths * previous_lanes(lengths) + FLT_MIN));
}

/* A corner's parent comes before it, and so has its group's number already. The fourth corner of a
 * triangle adds to a group that is not kept, which costs less than a branch. */
static inline void add_face(ew_bake_state *state, uint32_t index, ew_f32x4 weights)
{
    const ew_bake_face *face = &state->faces[index];
    ew_f32x4 normal = ew_f32x4_load(&face->normal);
    uint32_t *groups = state->groups;
    uint32_t group_count = state->group_count;
#pragma GCC unroll 4
    for (uint32_t k = 0; k < 4; k++) {
        uint32_t corner = 4 * index + k;
        uint32_t parent = groups[corner];
        groups[corner] = 2 * group_count;
        uint32_t group = groups[corner] = groups[parent >> 1] ^ (parent & 1);
        state->group_normals[group_count] = (ew_f32x4){0};
        state->group_normals[group >> 1] += normal * (group & 1 ? -weights[k] : weights[k]);
        state->roots[group_count] = corner;
        group_count += (parent >> 1 == corner) & (k < face->size);
    }
    state->group_count = group_count;
}

typedef struct {
    const ew_bake_face *faces;
    const ew_vec3 *positions;
    ew_f32x4 *weights;
    uint32_t count;
    float widest_corner;
    const bool *is_broad;
} face_batch;

static ew_status weigh_corners(void *context, size_t first, size_t end)
{
    face_batch batch = *(const face_batch *)context;
    /* The small constant keeps a needle's tip from having no normal. */
    for (size_t i = first; i < end; i++) {
        ew_f32x4 angles = corner_angles(&batch.faces[i], batch.positions) + 1e-4f;
        if (batch.is_broad && batch.is_broad[i])
            batch.weights[i] = angles * BROAD_WEIGHT;
        else
            batch.weights[i] = ew_f32x4_select(angles > batch.widest_corner,
                                               (ew_f32x4){0} + SLIVER_WEIGHT, angles);
    }
    return EW_OK;
}

/* One thread takes batches that stay in its cache. */
static ew_status add_faces(ew_bake_state *state)
{
    uint32_t most = state->threads > 1 ? SHARED_BATCH : OWN_BATCH;
    face_batch batch = {.positions = state->weld.positions,
                        .widest_corner = state->denoises ? SLIVER_RADIANS : INFINITY};
    EW_NEW(batch.weights, state->scratch, most < state->face_count ? most : state->face_count);
    for (uint32_t first = 0; first < state->face_count; first += most) {
        batch.faces = state->faces + first;
        batch.is_broad = state->is_broad ? state->is_broad + first : NULL;
        batch.count = state->face_count - first < most ? state->face_count - first : most;
        EW_TRY(ew_run_stretches(weigh_corners, &batch, batch.count, EW_BAKE_CHUNK, state->threads));
        for (uint32_t i = 0; i < batch.count; i++)
            add_face(state, first + i, batch.weights[i]);
    }
    return EW_OK;
}

/* At a T-junction, faces meet at a point without sharing an edge. Each boundary corner joins the
 * last one at its point, if the two are within the crease angle and no edge line ends there. */
static void join_at_boundary(ew_bake_state *state, uint32_t *last_corner, uint32_t corner,
                             float limit)
{
    uint32_t *last = &last_corner[ew_corner_point(state, corner)];
    if (*last == AT_EDGE_LINE)
        return;
    if (*last != EW_NONE &&
        ew_dot(state->faces[*last / 4].normal, state->faces[corner / 4].normal) > limit)
        ew_smoothing_join(state->groups, *last, corner, false);
    *last = corner;
}

static ew_status join_t_junctions(ew_bake_state *state)
{
    uint32_t *last_corner;
    EW_NEW_NONE(last_corner, state->scratch, state->weld.count);
    for (const ew_soup_line *line = state->lines; line < state->lines + state->soup->line_count;
         line++)
        if (!ew_is_conditional(line))
            last_corner[line->point[0]] = last_corner[line->point[1]] = AT_EDGE_LINE;
    float limit = ew_max((float)cos(EW_RADIANS(state->crease_degrees)), 0);
    for (uint32_t i = 0; i < state->boundary_count; i++) {
        uint32_t half_edge = state->boundary[i];
        join_at_boundary(state, last_corner, half_edge, limit);
        join_at_boundary(state, last_corner, ew_next_corner(state, half_edge), limit);
    }
    return EW_OK;
}

ew_status ew_smooth_normals(ew_bake_state *state)
{
    if (state->boundary_count)
        EW_TRY(join_t_junctions(state));
    if (state->denoises)
        EW_TRY(ew_find_broad_faces(state));
    EW_NEW(state->group_normals, state->scratch, 4 * (size_t)state->face_count);
    EW_NEW(state->roots, state->scratch, 4 * (size_t)state->face_count);
    EW_TRY(add_faces(state));
    for (uint32_t i = 0; i < state->group_count; i++) {
        ew_f32x4 *sum = &state->group_normals[i];
        ew_f32x4 squares = *sum * *sum;
        float length = sqrtf(squares[0] + squares[1] + squares[2]);
        *sum *= length > 0 ? 1 / length : 0;
    }
    return EW_OK;
}
