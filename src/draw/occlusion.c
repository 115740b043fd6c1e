/* The eye and a line span a flat wedge, and whatever cuts that wedge hides a stretch of the line.
 * The wedge is four planes. It is carried into each mesh's own coordinates, so no face is ever
 * transformed or projected, and the trees of faces serve for every view. */
#include "draw/occlusion.h"

/* The error of a placed vertex, as a share of the numbers that went into it. */
#define ROUNDING 4e-7f

/* A face must be this many roundings in front of a line to hide it. */
#define ROUNDINGS_IN_FRONT 24

/* A contour lies within this many sags of the planes of the faces round it. */
#define SAGS 2.0f

/* Four measures of a point, each zero on one of the planes. */
enum {
    ASIDE,    /* the distance from the wedge's own plane */
    IN_FRONT, /* the distance from the line, towards the eye */
    TO_END,   /* 1 at the line's start, and 0 on the ray through its end */
    ALONG,    /* the other way round */
};

typedef struct {
    ew_four x, y, z, constant;
    ew_four size_x, size_y, size_z; /* without their signs */
    float rounding, least_depth;
} wedge;

typedef struct {
    ew_occlusion *state;
    const ew_scene_line *line;
    wedge world;     /* of points measured from the line's start */
    ew_vec3 to_eye;  /* of unit length, at the line's start */
    float magnitude; /* as in ew_body */
    float gap;
    bool has_hit; /* a face has hidden something since this was cleared */
    ew_status status;
} query;

typedef struct {
    double x, y, z;
} precise;

static inline precise precise_between(ew_vec3 from, ew_vec3 to)
{
    return (precise){(double)to.x - from.x, (double)to.y - from.y, (double)to.z - from.z};
}

static inline precise precise_cross(precise a, precise b)
{
    return (precise){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double precise_dot(precise a, precise b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

EW_WIDE_INLINE void aim_wedge(query *ask, const ew_camera *camera)
{
    const ew_vec3 *ends = ask->line->ends;
    precise along = precise_between(ends[0], ends[1]);
    precise rays[2];
    for (int i = 0; i < 2; i++)
        rays[i] = camera->ortho ? precise_between(camera->direction, (ew_vec3){0})
                                : precise_between(ends[i], camera->eye);
    precise aside = precise_cross(along, rays[0]);
    precise front = precise_cross(aside, along);
    precise back = precise_cross(aside, rays[1]);
    precise ahead = precise_cross(rays[0], aside);
    /* Each of those three gives `squared` for the vector that it is meant to measure. */
    double squared = precise_dot(aside, aside);
    double range = sqrt(precise_dot(rays[0], rays[0]));
    double unit = 1 / squared;
    double to_aside = sqrt(unit), to_front = unit * range;
    ask->world = (wedge){
        .x = {aside.x * to_aside, front.x * to_front, back.x * unit, ahead.x * unit},
        .y = {aside.y * to_aside, front.y * to_front, back.y * unit, ahead.y * unit},
        .z = {aside.z * to_aside, front.z * to_front, back.z * unit, ahead.z * unit},
        .constant = {0, 0, 1, 0},
    };
    ask->to_eye = ew_scale((ew_vec3){rays[0].x, rays[0].y, rays[0].z}, 1 / (float)range);
    ask->magnitude = ew_length(ends[0]) + ew_length(ew_sub(ends[1], ends[0]));
}

EW_WIDE_INLINE ew_four measure_vector(const wedge *planes, ew_vec3 vector)
{
    return planes->x * vector.x + planes->y * vector.y + planes->z * vector.z;
}

EW_WIDE_INLINE void place_wedge(wedge *placed, const query *ask, const ew_affine *matrix,
                                float magnitude)
{
    const wedge *world = &ask->world;
    placed->x = measure_vector(world, ew_affine_column(matrix, 0));
    placed->y = measure_vector(world, ew_affine_column(matrix, 1));
    placed->z = measure_vector(world, ew_affine_column(matrix, 2));
    placed->constant = world->constant + measure_vector(world, ew_sub(ew_affine_column(matrix, 3),
                                                                      ask->line->ends[0]));
    placed->size_x = ew_four_abs(placed->x);
    placed->size_y = ew_four_abs(placed->y);
    placed->size_z = ew_four_abs(placed->z);
    placed->rounding = ROUNDING * (ask->magnitude + magnitude);
    placed->least_depth =
        ew_max(ask->state->scene->line_depth, ROUNDINGS_IN_FRONT * placed->rounding);
}

#define AT_CENTRES(node, planes, k)                                                                \
    ((node)->centre[0] * (planes)->x[k] + (node)->centre[1] * (planes)->y[k] +                     \
     ((node)->centre[2] * (planes)->z[k] + (planes)->constant[k]))
#define TO_CORNERS(node, planes, k)                                                                \
    ((node)->half[0] * (planes)->size_x[k] + (node)->half[1] * (planes)->size_y[k] +               \
     (node)->half[2] * (planes)->size_z[k])
#define MOST(node, planes, k) (AT_CENTRES(node, planes, k) + TO_CORNERS(node, planes, k))

EW_WIDE_INLINE unsigned boxes_in_wedge(const ew_box_node *node, const void *context)
{
    const wedge *planes = context;
    ew_wide aside = TO_CORNERS(node, planes, ASIDE) + 2 * planes->rounding -
                    EW_WIDE_ABS(AT_CENTRES(node, planes, ASIDE));
    ew_wide in_front = MOST(node, planes, IN_FRONT) - planes->least_depth / 2;
    ew_wide_bits outside = (ew_wide_bits)aside | (ew_wide_bits)in_front |
                           (ew_wide_bits)MOST(node, planes, TO_END) |
                           (ew_wide_bits)MOST(node, planes, ALONG);
    return EW_WIDE_SIGNS(~outside);
}

/* ---- One face ---- */

/* Keeps the part of a cut where a value that runs from `first` to `second` is not negative. */
EW_WIDE_INLINE bool clip_cut(ew_four cut[2], float first, float second)
{
    if (first < 0 && second < 0)
        return false;
    if (first < 0)
        cut[0] = cut[1] + (cut[0] - cut[1]) * (second / (second - first));
    else if (second < 0)
        cut[1] = cut[0] + (cut[1] - cut[0]) * (first / (first - second));
    return true;
}

/* Where a triangle meets the wedge's plane, if it does so in more than a point. `sides` has a bit
 * for each corner on the left, and from bit 3 for each on the right. */
EW_WIDE_INLINE bool cut_triangle(ew_four cut[2], const ew_four corners[3], unsigned sides)
{
    unsigned left = sides & 7, right = sides >> 3;
    int count = 0;
    for (int k = 0, before = 2; k < 3 && count < 2; before = k++) {
        bool is_left = left >> k & 1;
        if (!((left | right) >> k & 1)) {
            cut[count++] = corners[k];
        } else if ((is_left ? right : left) >> before & 1) {
            /* Always from the left, so that both faces on a side agree. */
            ew_four from = corners[is_left ? k : before], to = corners[is_left ? before : k];
            cut[count++] = from + (to - from) * (from[ASIDE] / (from[ASIDE] - to[ASIDE]));
        }
    }
    return count == 2;
}

/* How far beyond the near plane a point in the wedge's plane lies. */
EW_WIDE_INLINE float past_near(const query *ask, const float depths[2], ew_four point)
{
    const ew_camera *camera = ask->state->camera;
    float depth = point[TO_END] * depths[0] + point[ALONG] * depths[1];
    return depth - (camera->ortho ? point[IN_FRONT] : 0) - camera->near;
}

/* A smooth contour cuts across flat faces, often on their far side, so the faces round it must not
 * hide it. They are those whose planes pass as near to it as the mesh is coarse. */
static bool is_round_contour(const query *ask, const ew_body *body, uint32_t triangle, float depth)
{
    const ew_vec3 *at = body->mesh->positions;
    const uint32_t *vertex = body->mesh->triangles[triangle].vertex;
    ew_vec3 normal = ew_unit(ew_area_normal(at[vertex[0]], at[vertex[1]], at[vertex[2]]));
    float distance = depth * fabsf(ew_dot(ew_transform_vector(&body->matrix, normal), ask->to_eye));
    return distance < SAGS * ew_max(ask->line->sag, ew_triangle_sag(body->mesh, triangle));
}

/* A face that only touches the wedge's plane covers one side of the line. A line is hidden where
 * both are covered: so it is by a seam between faces, and not by an outline that runs along it. */
EW_WIDE_INLINE void cover(query *ask, const ew_four cut[2], unsigned sides)
{
    float from = cut[0][ALONG] / (cut[0][ALONG] + cut[0][TO_END]);
    float to = cut[1][ALONG] / (cut[1][ALONG] + cut[1][TO_END]);
    ew_span span = {ew_max(ew_min(from, to), 0), ew_min(ew_max(from, to), 1)};
    if (!(from != to && span.from < span.to))
        return;
    ew_occlusion *state = ask->state;
    for (int side = 0; side < 2; side++)
        if (sides >> 3 * side & 7 &&
            ew_spans_add(&state->sides[side], state->arena, span, ask->gap) != EW_OK)
            ask->status = EW_NO_MEMORY;
    ask->has_hit = true;
}

EW_WIDE_INLINE void test_triangle(query *ask, const wedge *planes, uint32_t body_index,
                                  uint32_t triangle)
{
    const ew_body *body = &ask->state->scene->bodies[body_index];
    const uint32_t *vertex = body->mesh->triangles[triangle].vertex;
    ew_four corners[3];
    unsigned sides = 0;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        corners[k] = measure_vector(planes, body->mesh->positions[vertex[k]]) + planes->constant;
        sides |= (unsigned)(corners[k][ASIDE] > planes->rounding) << k |
                 (unsigned)(corners[k][ASIDE] < -planes->rounding) << (3 + k);
    }
    ew_four floors = {0, planes->least_depth, 0, 0};
    ew_four_ints outside = (corners[0] < floors) & (corners[1] < floors) & (corners[2] < floors);
    ew_four cut[2];
    if (outside[IN_FRONT] | outside[TO_END] | outside[ALONG] | !sides | (sides == 7) |
            (sides == 7 << 3) ||
        !cut_triangle(cut, corners, sides) || !clip_cut(cut, cut[0][TO_END], cut[1][TO_END]) ||
        !clip_cut(cut, cut[0][ALONG], cut[1][ALONG]))
        return;
    float depth = ew_max(cut[0][IN_FRONT], cut[1][IN_FRONT]);
    if (!(depth > planes->least_depth) ||
        (ask->line->kind == EW_PATH_CONTOUR && body_index == ask->line->body &&
         is_round_contour(ask, body, triangle, depth)))
        return;
    clip_cut(cut, cut[0][IN_FRONT], cut[1][IN_FRONT]);
    const float *depths = ask->line->depths;
    if (clip_cut(cut, past_near(ask, depths, cut[0]), past_near(ask, depths, cut[1])))
        cover(ask, cut, sides);
}

/* ---- All faces ---- */

EW_WIDE_INLINE bool is_all_hidden(const ew_occlusion *state)
{
    return ew_spans_cover_all(&state->sides[0]) && ew_spans_cover_all(&state->sides[1]);
}

/* True once the whole line is hidden, as are the two that follow. */
EW_WIDE_INLINE bool test_leaf(query *ask, const wedge *planes, ew_blocker blocker)
{
    const uint32_t *triangles = ask->state->scene->bodies[blocker.body].faces->items;
    ask->has_hit = false;
    for (uint32_t i = 0; i < blocker.leaf.count; i++) {
        test_triangle(ask, planes, blocker.body, triangles[blocker.leaf.first + i]);
        if (ask->has_hit && is_all_hidden(ask->state))
            return true;
    }
    return false;
}

EW_WIDE_KERNEL static bool test_body(query *ask, uint32_t index)
{
    ew_occlusion *state = ask->state;
    const ew_body *body = &state->scene->bodies[index];
    wedge planes;
    place_wedge(&planes, ask, &body->matrix, body->magnitude);
    ew_tree_walk walk;
    ew_walk_start(&walk, body->faces);
    for (ew_blocker blocker = {index};
         ew_walk_next(&blocker.leaf, &walk, boxes_in_wedge, &planes);) {
        bool is_done = test_leaf(ask, &planes, blocker);
        if (ask->has_hit)
            state->recent[state->oldest++ % EW_RECENT_LEAVES] = blocker;
        if (is_done)
            return true;
    }
    return false;
}

EW_WIDE_KERNEL static bool test_scene(query *ask)
{
    ew_occlusion *state = ask->state;
    const ew_scene *scene = state->scene;
    aim_wedge(ask, state->camera);
    wedge planes;
    for (unsigned age = 1; age <= EW_RECENT_LEAVES && age <= state->oldest; age++) {
        ew_blocker blocker = state->recent[(state->oldest - age) % EW_RECENT_LEAVES];
        const ew_body *body = &scene->bodies[blocker.body];
        place_wedge(&planes, ask, &body->matrix, body->magnitude);
        if (test_leaf(ask, &planes, blocker))
            return true;
    }
    uint32_t likely = state->oldest ? state->recent[(state->oldest - 1) % EW_RECENT_LEAVES].body
                                    : ask->line->body;
    if (test_body(ask, likely))
        return true;

    place_wedge(&planes, ask, &EW_IDENTITY, ask->magnitude);
    ew_tree_walk walk;
    ew_walk_start(&walk, &scene->body_tree);
    for (ew_range leaf; ew_walk_next(&leaf, &walk, boxes_in_wedge, &planes);) {
        uint32_t body = scene->body_tree.items[leaf.first];
        if (leaf.count && body != likely && test_body(ask, body))
            return true;
    }
    return false;
}

static ew_status keep_both_sides(ew_occlusion *state, float gap)
{
    const ew_spans *sides = state->sides;
    for (size_t l = 0, r = 0; l < sides[0].count && r < sides[1].count;) {
        ew_span left = sides[0].items[l], right = sides[1].items[r];
        ew_span both = {ew_max(left.from, right.from), ew_min(left.to, right.to)};
        if (both.to - both.from > 2 * gap)
            EW_PUSH(state->hidden, state->arena, both);
        if (left.to < right.to)
            l++;
        else
            r++;
    }
    return EW_OK;
}

ew_status ew_find_hidden(ew_occlusion *state, const ew_scene_line *line, float gap)
{
    state->sides[0].count = state->sides[1].count = state->hidden.count = 0;
    query ask;
    ask.state = state;
    ask.line = line;
    ask.gap = gap;
    ask.status = EW_OK;
    test_scene(&ask);
    EW_TRY(ask.status);
    return keep_both_sides(state, gap);
}
