/* Exact hidden-line removal in object space. The eye and a line span a flat wedge, and whatever
 * cuts that wedge hides a stretch of the line. The wedge is four planes. It is carried into each
 * mesh's own coordinates, so no face is ever transformed or projected, and the BLASes serve for
 * every view. */
#include "lines/hidden/occlusion.h"

#include "base/double3.h"

/* The error of a placed vertex, as a share of the numbers that went into it. */
#define ROUNDING 2e-7f

/* A face must be this many roundings in front of a line to hide it. */
#define ROUNDINGS_IN_FRONT 48

/* Behind this many outlines that run along it, a line counts as hidden, since one of those is
 * drawn. Otherwise each part in a row that is seen end-on would be tried against the whole row. */
#define MAX_OUTLINES 16

/* Four linear functions of a point, its measures, each zero on one of the planes. */
enum {
    ASIDE,    /* the distance from the wedge's own plane */
    IN_FRONT, /* the distance from the line, towards the eye */
    TO_END,   /* 1 at the line's start, and 0 on the ray through its end */
    ALONG,    /* the other way round */
};

typedef struct {
    ew_vec3x4 normals;
    ew_f32x4 constant;
    float rounding, least_depth;
} wedge;

/* A wedge for testing boxes, narrowed to the part of the line that is not yet hidden. */
typedef struct {
    wedge planes;
    ew_vec3x4 sizes;     /* the normals without their signs */
    const ew_blas *blas; /* that is walked, if any */
} box_wedge;

typedef struct {
    ew_occlusion_state *state;
    const ew_view_line *line;
    wedge world;       /* of points measured from the line's start */
    float magnitude;   /* as in ew_object */
    ew_f32x4 to_depth; /* the weights that make a point's depth from its measures */
    float near;
    float gap;
    ew_interval open;  /* from the first place that is not yet hidden to the last */
    unsigned outlines; /* faces that covered one side where it was covered already */
    ew_status status;
} line_query;

EW_SIMD_INLINE void make_wedge(line_query *query, const ew_camera *camera)
{
    const ew_vec3 *ends = query->line->ends;
    ew_double3 along = d3_sub(d3_of(ends[1]), d3_of(ends[0]));
    ew_double3 rays[2];
    for (int i = 0; i < 2; i++)
        rays[i] = camera->ortho ? d3_sub(d3_of((ew_vec3){0}), d3_of(camera->direction))
                                : d3_sub(d3_of(camera->eye), d3_of(ends[i]));
    ew_double3 aside = d3_cross(along, rays[0]);
    ew_double3 front = d3_cross(aside, along);
    ew_double3 back = d3_cross(aside, rays[1]);
    ew_double3 ahead = d3_cross(rays[0], aside);
    /* Each of those three gives `squared` for the vector that it is meant to measure. */
    double squared = d3_square(aside);
    double range = d3_length(rays[0]);
    double unit = 1 / squared;
    double to_aside = sqrt(unit), to_front = unit * range;
    query->world = (wedge){
        .normals.x = {aside.x * to_aside, front.x * to_front, back.x * unit, ahead.x * unit},
        .normals.y = {aside.y * to_aside, front.y * to_front, back.y * unit, ahead.y * unit},
        .normals.z = {aside.z * to_aside, front.z * to_front, back.z * unit, ahead.z * unit},
        .constant = {0, 0, 1, 0},
    };
    query->to_depth =
        (ew_f32x4){0, camera->ortho ? -1 : 0, query->line->depths[0], query->line->depths[1]};
    query->near = camera->near;
    query->magnitude = ew_length(ends[0]) + ew_length(ew_sub(ends[1], ends[0]));
}

EW_SIMD_INLINE ew_f32x4 measure_vector(const wedge *planes, ew_vec3 vector)
{
    return planes->normals.x * vector.x + planes->normals.y * vector.y +
           planes->normals.z * vector.z;
}

EW_SIMD_INLINE void transform_wedge(wedge *placed, const line_query *query, const ew_affine *matrix,
                                    float magnitude)
{
    const wedge *world = &query->world;
    placed->normals.x = measure_vector(world, ew_affine_column(matrix, 0));
    placed->normals.y = measure_vector(world, ew_affine_column(matrix, 1));
    placed->normals.z = measure_vector(world, ew_affine_column(matrix, 2));
    placed->constant = world->constant + measure_vector(world, ew_sub(ew_affine_column(matrix, 3),
                                                                      query->line->ends[0]));
    placed->rounding = ROUNDING * (query->magnitude + magnitude);
    placed->least_depth =
        ew_max(query->state->set->line_depth, ROUNDINGS_IN_FRONT * placed->rounding);
}

/* ---- The wedge against AABBs and OBBs ---- */

EW_SIMD_INLINE ew_f32x4 narrow(ew_f32x4 measures, ew_interval open)
{
    float both = measures[TO_END] + measures[ALONG];
    return measures - both * (ew_f32x4){0, 0, 1 - open.to, open.from};
}

EW_SIMD_INLINE void make_box_wedge(box_wedge *made, const wedge *planes, ew_interval open)
{
    ew_vec3x4 n = planes->normals;
    n = (ew_vec3x4){narrow(n.x, open), narrow(n.y, open), narrow(n.z, open)};
    made->planes =
        (wedge){n, narrow(planes->constant, open), planes->rounding, planes->least_depth};
    made->sizes = (ew_vec3x4){ew_f32x4_abs(n.x), ew_f32x4_abs(n.y), ew_f32x4_abs(n.z)};
}

/* Measure k of eight vectors, and of eight points. */
EW_SIMD_INLINE ew_f32x8 extent(const ew_vec3x4 *normals, int k, const ew_f32x8 vectors[3])
{
    return vectors[0] * normals->x[k] + vectors[1] * normals->y[k] + vectors[2] * normals->z[k];
}

EW_SIMD_INLINE ew_f32x8 measure(const wedge *planes, int k, const ew_f32x8 points[3])
{
    const ew_vec3x4 *n = &planes->normals;
    return points[0] * n->x[k] + points[1] * n->y[k] + (points[2] * n->z[k] + planes->constant[k]);
}

/* The most that measure k comes to in each AABB. */
EW_SIMD_INLINE ew_f32x8 most_in(const box_wedge *with, int k, const ew_bvh_node *node)
{
    return measure(&with->planes, k, node->centre) + extent(&with->sizes, k, node->half);
}

EW_SIMD_INLINE unsigned aabbs_in_wedge(const ew_bvh_node *node, const void *context)
{
    const box_wedge *with = context;
    ew_f32x8 aside = extent(&with->sizes, ASIDE, node->half) + 2 * with->planes.rounding -
                     EW_F32X8_ABS(measure(&with->planes, ASIDE, node->centre));
    ew_f32x8 in_front = most_in(with, IN_FRONT, node) - with->planes.least_depth / 2;
    ew_i32x8 outside = (ew_i32x8)aside | (ew_i32x8)in_front |
                       (ew_i32x8)most_in(with, TO_END, node) | (ew_i32x8)most_in(with, ALONG, node);
    return EW_F32X8_SIGNS(~outside);
}

/* Any multiple of ASIDE may be added to a measure, since it is zero on the wedge. The one that
 * makes the measure constant along a box turns the wedge's ends to face the box's flanks. */
EW_SIMD_INLINE unsigned obbs_in_wedge(const ew_obb_node *node, const wedge *planes)
{
    ew_f32x8 centre = measure(planes, ASIDE, node->centre), aside[3];
    ew_f32x8 reach = 2 * planes->rounding - EW_F32X8_ABS(centre);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        aside[k] = extent(&planes->normals, ASIDE, node->halves[k]);
        reach += EW_F32X8_ABS(aside[k]);
    }
    ew_i32x8 outside = (ew_i32x8)reach;
    ew_f32x8 weight = EW_F32X8_ABS(aside[0]);
#pragma GCC unroll 2
    for (int m = TO_END; m <= ALONG; m++) {
        ew_f32x8 lengthwise = extent(&planes->normals, m, node->halves[0]);
        ew_f32x8 shear = ew_f32x8_select(EW_F32X8_NEGATIVE(aside[0]), lengthwise, -lengthwise);
        ew_f32x8 most = weight * measure(planes, m, node->centre) + shear * centre +
                        EW_F32X8_ABS(shear) * (2 * planes->rounding);
#pragma GCC unroll 2
        for (int k = 1; k < 3; k++)
            most += EW_F32X8_ABS(weight * extent(&planes->normals, m, node->halves[k]) +
                                 shear * aside[k]);
        outside |= (ew_i32x8)most;
    }
    return EW_F32X8_SIGNS(~outside);
}

EW_SIMD_INLINE unsigned blas_node_in_wedge(const ew_bvh_node *node, const void *context)
{
    const box_wedge *with = context;
    const ew_blas *blas = with->blas;
    unsigned lanes = aabbs_in_wedge(node, with);
    if (!blas->obbs || !lanes)
        return lanes;
    /* Faces that lie in the wedge's plane, as a fan does when seen edge-on, hide nothing. */
    ew_f32x8 farthest = EW_F32X8_ABS(measure(&with->planes, ASIDE, node->centre)) +
                        extent(&with->sizes, ASIDE, node->half);
    return lanes & EW_F32X8_SIGNS(with->planes.rounding / 2 - farthest) &
           obbs_in_wedge(&blas->obbs[node - blas->bvh.nodes], &with->planes);
}

/* ---- Eight faces ---- */

/* Where triangles meet the wedge's plane. The last four are sets of lanes. */
typedef struct {
    ew_f32x8 ends[2][4];  /* their measures, but for ASIDE */
    ew_f32x8 places[2];   /* along the line */
    unsigned hits;        /* may hide something */
    unsigned plain;       /* lie wholly between the line and the near plane */
    unsigned left, right; /* have a corner on that side of the plane */
} cuts;

/* Sets how far each corner is from the plane, with 0 for one within rounding of it, and which sides
 * of the triangles cross the plane; side k leaves corner k. */
EW_SIMD_INLINE void find_crossings(cuts *found, ew_f32x8 distances[3], ew_i32x8 crosses[3],
                                   const wedge *planes, ew_f32x8 corners[3][3])
{
    ew_i32x8 left[3], right[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        ew_f32x8 aside = measure(planes, ASIDE, corners[k]);
        left[k] = EW_F32X8_NEGATIVE(planes->rounding - aside);
        right[k] = EW_F32X8_NEGATIVE(planes->rounding + aside);
        distances[k] = (ew_f32x8)((ew_i32x8)EW_F32X8_ABS(aside) & (left[k] | right[k]));
    }
    ew_i32x8 any_left = left[0] | left[1] | left[2];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        crosses[k] = (left[k] ^ left[(k + 1) % 3]) | (~any_left & (right[k] ^ right[(k + 1) % 3]));
    found->left = EW_F32X8_SIGNS(any_left);
    found->right = EW_F32X8_SIGNS(right[0] | right[1] | right[2]);
    found->hits &= EW_F32X8_SIGNS(crosses[0] | crosses[1]);
}

/* The ends of the cuts lie on sides 0 and 2 or, for either that does not cross, on side 1. They are
 * computed alike from both corners, so that the two faces on a side agree. */
EW_SIMD_INLINE void find_ends(cuts *found, const ew_f32x8 distances[3], const ew_i32x8 crosses[3],
                              const wedge *planes, ew_f32x8 corners[3][3])
{
    ew_f32x8 second[2] = {ew_f32x8_select(crosses[0], distances[0], distances[2]),
                          ew_f32x8_select(crosses[2], distances[0], distances[1])};
    ew_f32x8 scales[2] = {1 / (distances[1] + second[0]), 1 / (distances[2] + second[1])};
#pragma GCC unroll 3
    for (int m = IN_FRONT; m <= ALONG; m++) {
        ew_f32x8 at[3] = {measure(planes, m, corners[0]), measure(planes, m, corners[1]),
                          measure(planes, m, corners[2])};
        found->ends[0][m] =
            (at[1] * second[0] + ew_f32x8_select(crosses[0], at[0], at[2]) * distances[1]) *
            scales[0];
        found->ends[1][m] =
            (at[2] * second[1] + ew_f32x8_select(crosses[2], at[0], at[1]) * distances[2]) *
            scales[1];
    }
}

EW_SIMD_INLINE void classify_cuts(cuts *found, const line_query *query, const wedge *planes)
{
    ew_i32x8 behind[2], too_near[2], before[2], after[2];
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        const ew_f32x8 *end = found->ends[i];
        ew_f32x8 both = end[TO_END] + end[ALONG];
        found->places[i] = end[ALONG] / both;
        behind[i] = (ew_i32x8)(end[IN_FRONT] - planes->least_depth);
        too_near[i] =
            (ew_i32x8)both | (ew_i32x8)(end[IN_FRONT] * query->to_depth[IN_FRONT] +
                                        end[TO_END] * query->to_depth[TO_END] +
                                        (end[ALONG] * query->to_depth[ALONG] - query->near));
        before[i] = (ew_i32x8)(end[ALONG] - both * query->open.from);
        after[i] = (ew_i32x8)(both * query->open.to - end[ALONG]);
    }
    found->hits &=
        ~EW_F32X8_SIGNS((behind[0] & behind[1]) | (before[0] & before[1]) | (after[0] & after[1]));
    found->plain = ~EW_F32X8_SIGNS(behind[0] | behind[1] | too_near[0] | too_near[1]);
}

EW_SIMD_INLINE void cut_leaf(cuts *found, const line_query *query, const wedge *planes,
                             const float *rows, uint32_t count)
{
    ew_f32x8 corners[3][3];
#pragma GCC unroll 9
    for (uint32_t row = 0; row < 9; row++)
        corners[row / 3][row % 3] = *(const ew_f32x8 *)(rows + row * count);
    ew_f32x8 distances[3];
    ew_i32x8 crosses[3];
    found->hits = (1u << count) - 1;
    find_crossings(found, distances, crosses, planes, corners);
    if (!found->hits)
        return;
    find_ends(found, distances, crosses, planes, corners);
    classify_cuts(found, query, planes);
}

/* ---- One face ---- */

/* Keeps the part of a cut where a value that runs from `first` to `second` is not negative. */
EW_SIMD_INLINE bool clip_cut(ew_f32x4 cut[2], float first, float second)
{
    if (first < 0 && second < 0)
        return false;
    if (first < 0)
        cut[0] = cut[1] + (cut[0] - cut[1]) * (second / (second - first));
    else if (second < 0)
        cut[1] = cut[0] + (cut[1] - cut[0]) * (first / (first - second));
    return true;
}

EW_SIMD_INLINE float past_near(const line_query *query, ew_f32x4 point)
{
    ew_f32x4 terms = point * query->to_depth;
    return terms[IN_FRONT] + terms[TO_END] + terms[ALONG] - query->near;
}

/* Finds the places of a cut that is not plain. `own` is the face's triangle if the line is a
 * contour on the same object, and else EW_NONE. */
EW_SIMD_INLINE bool place_cut(float places[2], const line_query *query, const wedge *planes,
                              const cuts *found, unsigned lane, uint32_t own)
{
    ew_f32x4 cut[2];
    for (int i = 0; i < 2; i++)
        cut[i] = (ew_f32x4){0, found->ends[i][IN_FRONT][lane], found->ends[i][TO_END][lane],
                            found->ends[i][ALONG][lane]};
    if (!clip_cut(cut, cut[0][TO_END], cut[1][TO_END]) ||
        !clip_cut(cut, cut[0][ALONG], cut[1][ALONG]))
        return false;
    float depth = ew_max(cut[0][IN_FRONT], cut[1][IN_FRONT]);
    if (!(depth > planes->least_depth) ||
        (own != EW_NONE && ew_contour_neighbourhood_has(query->line->neighbourhood, own, depth)) ||
        !clip_cut(cut, cut[0][IN_FRONT], cut[1][IN_FRONT]) ||
        !clip_cut(cut, past_near(query, cut[0]), past_near(query, cut[1])))
        return false;
    for (int i = 0; i < 2; i++)
        places[i] = cut[i][ALONG] / (cut[i][ALONG] + cut[i][TO_END]);
    return true;
}

/* A face that only touches the wedge's plane covers one side of the line. A line is hidden where
 * both are covered: so it is by a seam between faces, and not by an outline that runs along it. */
EW_SIMD_INLINE ew_status cover_one_side(line_query *query, ew_interval span, bool side)
{
    ew_occlusion_state *state = query->state;
    float gap = query->gap;
    const ew_spans *own = &state->sides[side];
    size_t at = ew_spans_find(own, span.to - gap);
    if (at < own->count && own->items[at].from <= span.from + gap &&
        ++query->outlines > MAX_OUTLINES)
        return ew_spans_add(&state->hidden, state->arena, span, gap);
    const ew_spans *others = &state->sides[!side];
    for (size_t i = ew_spans_find(others, span.from);
         i < others->count && others->items[i].from < span.to; i++) {
        ew_interval both = {ew_max(span.from, others->items[i].from),
                            ew_min(span.to, others->items[i].to)};
        EW_TRY(ew_spans_add(&state->hidden, state->arena, both, gap));
    }
    return ew_spans_add(&state->sides[side], state->arena, span, gap);
}

EW_SIMD_INLINE void cover(line_query *query, ew_interval span, bool left, bool right)
{
    ew_occlusion_state *state = query->state;
    ew_spans *hidden = &state->hidden;
    ew_status status = left && right ? ew_spans_add(hidden, state->arena, span, query->gap)
                                     : cover_one_side(query, span, right);
    if (status != EW_OK)
        query->status = status;
    if (!hidden->count)
        return;
    ew_interval first = hidden->items[0], last = hidden->items[hidden->count - 1];
    query->open = (ew_interval){first.from == 0 ? first.to : 0, last.to == 1 ? last.from : 1};
}

/* ---- All faces ---- */

EW_SIMD_INLINE bool is_all_hidden(const line_query *query)
{
    return query->open.from >= query->open.to;
}

/* Whether the leaf hides anything. */
EW_SIMD_INLINE bool test_leaf(line_query *query, const wedge *planes, ew_occluder occluder)
{
    const ew_blas *blas = &query->state->set->accel.objects[occluder.object].geometry->soa;
    query->state->searches++;
    cuts found;
    found.plain = 0;
    cut_leaf(&found, query, planes, blas->rows + 9 * (size_t)occluder.leaf.first,
             occluder.leaf.count);
    bool is_own_surface = query->line->neighbourhood && occluder.object == query->line->object;
    bool hides = false;
    while (found.hits && !is_all_hidden(query)) {
        unsigned lane = ew_lanes_take(&found.hits);
        float places[] = {found.places[0][lane], found.places[1][lane]};
        if ((is_own_surface || !(found.plain >> lane & 1)) &&
            !place_cut(places, query, planes, &found, lane,
                       is_own_surface ? blas->bvh.items[occluder.leaf.first + lane] : EW_NONE))
            continue;
        ew_interval span = {ew_min(places[0], places[1]), ew_max(places[0], places[1])};
        if (!(span.from < span.to && span.from < query->open.to && span.to > query->open.from))
            continue;
        cover(query, span, found.left >> lane & 1, found.right >> lane & 1);
        hides = true;
    }
    return hides;
}

/* Puts a leaf at the head of the recent ones, in place of the one at `index`. */
EW_SIMD_INLINE void remember(ew_occlusion_state *state, ew_occluder occluder, unsigned index)
{
    for (unsigned i = EW_RECENT_LEAVES - 1; i > 0; i--)
        state->recent[i] = state->recent[i - (i <= index)];
    state->recent[0] = occluder;
    state->recent_count += index == state->recent_count;
}

EW_SIMD_KERNEL static void test_object(line_query *query, uint32_t index)
{
    ew_occlusion_state *state = query->state;
    const ew_object *object = &state->set->accel.objects[index];
    wedge planes;
    box_wedge boxes;
    state->searches++;
    boxes.blas = &object->geometry->soa;
    transform_wedge(&planes, query, &object->matrix, object->magnitude);
    make_box_wedge(&boxes, &planes, query->open);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &boxes.blas->bvh);
    ew_occluder occluder = {index};
    while (!is_all_hidden(query) &&
           ew_bvh_walk_next(&occluder.leaf, &walk, blas_node_in_wedge, &boxes))
        if (test_leaf(query, &planes, occluder)) {
            remember(state, occluder,
                     state->recent_count - (state->recent_count == EW_RECENT_LEAVES));
            make_box_wedge(&boxes, &planes, query->open);
        }
}

/* An occluder cache: what hid the last few lines is likely to hide this one. */
EW_SIMD_KERNEL static void test_recent(line_query *query)
{
    ew_occlusion_state *state = query->state;
    make_wedge(query, state->camera);
    for (unsigned i = 0; i < state->recent_count && !is_all_hidden(query); i++) {
        const ew_object *object = &state->set->accel.objects[state->recent[i].object];
        wedge planes;
        transform_wedge(&planes, query, &object->matrix, object->magnitude);
        if (test_leaf(query, &planes, state->recent[i]) && i)
            remember(state, state->recent[i], i);
    }
}

EW_SIMD_KERNEL static void test_all_objects(line_query *query)
{
    const ew_line_set *set = query->state->set;
    uint32_t likely =
        query->state->recent_count ? query->state->recent->object : query->line->object;
    test_object(query, likely);
    if (is_all_hidden(query))
        return;
    wedge planes;
    box_wedge boxes;
    transform_wedge(&planes, query, &EW_IDENTITY, query->magnitude);
    make_box_wedge(&boxes, &planes, query->open);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &set->accel.tlas);
    for (uint32_t object;
         !is_all_hidden(query) && ew_accel_next_object(&object, &walk, aabbs_in_wedge, &boxes);) {
        if (object == likely)
            continue;
        test_object(query, object);
        make_box_wedge(&boxes, &planes, query->open);
    }
}

ew_status ew_find_hidden(ew_occlusion_state *state, const ew_view_line *line, float gap)
{
    ew_spans *hidden = &state->hidden;
    state->sides[0].count = state->sides[1].count = hidden->count = 0;
    line_query query;
    query.state = state;
    query.line = line;
    query.gap = gap;
    query.open = (ew_interval){0, 1};
    query.outlines = 0;
    query.status = EW_OK;
    test_recent(&query);
    if (!is_all_hidden(&query))
        test_all_objects(&query);
    size_t kept = 0;
    for (size_t i = 0; i < hidden->count; i++)
        if (hidden->items[i].to - hidden->items[i].from > 2 * gap)
            hidden->items[kept++] = hidden->items[i];
    hidden->count = kept;
    return query.status;
}
