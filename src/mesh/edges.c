/* Finds the faces and lines on each edge, and from them what is smooth, a crease or a pair. */
#include "mesh/adjacency.h"
#include "mesh/baking.h"

#define FLAT_DEGREES 0.1
#define SMOOTH_LIMIT_COSINE (-0.866f) /* no line smooths over a bend of more than 150 degrees */
#define MAX_WINGS 6                   /* faces on one edge beyond these are left unjoined */

/* The rounding of its corners can tilt a face lower than this many weld distances a long way. */
#define SLIVER_HEIGHT 6

typedef struct {
    ew_baking *baking;
    float flat_sine_squared, crease_cosine;
} classifier;

static bool run_against(const ew_baking *baking, uint32_t side, uint32_t other)
{
    return ew_corner_point(baking, side) == ew_corner_point(baking, other);
}

/* The cosine of the bend, whichever way the two faces are wound. */
static inline float bend_cosine(const ew_baking *baking, uint32_t side, uint32_t other)
{
    float cosine = ew_dot(baking->faces[side / 4].normal, baking->faces[other / 4].normal);
    return run_against(baking, side, other) ? -cosine : cosine;
}

/* Gives two faces the same normals at both ends of their shared side. */
static void join_sides(ew_baking *baking, uint32_t side, uint32_t other, bool folded)
{
    bool same_start = run_against(baking, side, other);
    uint32_t other_end = ew_next_corner(baking, other);
    ew_fan_join(baking->fans, side, same_start ? other : other_end, same_start != folded);
    ew_fan_join(baking->fans, ew_next_corner(baking, side), same_start ? other_end : other,
                same_start != folded);
}

static bool is_sliver(const ew_baking *baking, uint32_t side)
{
    const ew_face *face = &baking->faces[side / 4];
    ew_vec3 start = ew_corner_position(baking, side);
    ew_vec3 along =
        ew_unit(ew_sub(ew_corner_position(baking, ew_next_corner(baking, side)), start));
    for (uint32_t k = 0; k < face->size; k++) {
        ew_vec3 corner = ew_sub(baking->weld.positions[face->point[k]], start);
        if (ew_length(ew_cross(along, corner)) >= SLIVER_HEIGHT * baking->weld.distance)
            return false;
    }
    return true;
}

static bool has_area(const ew_baking *baking, uint32_t side)
{
    ew_vec3 normal = baking->faces[side / 4].normal;
    return ew_dot(normal, normal) > 0;
}

/* Exactly two surfaces meet here, with no edge line between them. */
static inline __attribute__((always_inline)) void
classify_joint(const classifier *with, uint32_t side, uint32_t other, bool has_conditional)
{
    ew_baking *baking = with->baking;
    float cosine = bend_cosine(baking, side, other);
    if (cosine < (float)-EW_FOLD_COSINE ||
        (cosine == 0 && !(has_area(baking, side) && has_area(baking, other))))
        return;
    if (has_conditional) {
        if (cosine > SMOOTH_LIMIT_COSINE)
            join_sides(baking, side, other, false);
        return;
    }
    ew_vec3 axis = ew_cross(baking->faces[side / 4].normal, baking->faces[other / 4].normal);
    if (cosine > 0 && ew_dot(axis, axis) < with->flat_sine_squared) {
        join_sides(baking, side, other, false);
        return;
    }
    bool is_crease = cosine < with->crease_cosine;
    if (is_crease && baking->weld.distance > 0 &&
        (is_sliver(baking, side) || is_sliver(baking, other)))
        is_crease = false;
    baking->bends[baking->bend_count++] =
        (ew_bend){{side, other}, is_crease, cosine >= with->crease_cosine};
}

/* Faces that lie on each other count as one wing. Where three wings or more meet, nothing is
 * derived, but those that carry on from each other stay smooth. */
static void classify_crowd(const classifier *with, const uint32_t *sides, uint32_t side_count,
                           unsigned cover)
{
    ew_baking *baking = with->baking;
    uint32_t wings[MAX_WINGS];
    uint32_t wing_count = 0;
    for (uint32_t i = 0; i < side_count && i < MAX_WINGS; i++) {
        uint32_t w = 0;
        while (w < wing_count && bend_cosine(baking, wings[w], sides[i]) >= (float)-EW_FOLD_COSINE)
            w++;
        if (w < wing_count)
            join_sides(baking, wings[w], sides[i], true);
        else if (has_area(baking, sides[i]))
            wings[wing_count++] = sides[i];
    }
    if (wing_count == 2) {
        classify_joint(with, wings[0], wings[1], cover & EW_COVER_CONDITIONAL);
        return;
    }
    for (uint32_t a = 0; a < wing_count; a++)
        for (uint32_t b = 0; b < a; b++)
            if (bend_cosine(baking, wings[a], wings[b]) > ew_max(with->crease_cosine, 0))
                join_sides(baking, wings[a], wings[b], false);
}

static bool lines_repeat(const ew_soup_line *a, const ew_soup_line *b)
{
    return a->material == b->material &&
           ((a->point[2] == b->point[2] && a->point[3] == b->point[3]) ||
            (a->point[2] == b->point[3] && a->point[3] == b->point[2]));
}

static inline void classify_edge(const classifier *with, ew_edge edge, uint32_t first_line)
{
    ew_baking *baking = with->baking;
    unsigned cover = 0;
    const ew_soup_line *last_line = NULL;
    for (uint32_t i = edge.face_count; i < edge.count; i++) {
        uint32_t index = edge.half_edges[i] - first_line;
        const ew_soup_line *line = &baking->lines[index];
        cover |= ew_is_conditional(line) ? EW_COVER_CONDITIONAL : EW_COVER_EDGE;
        if (last_line && lines_repeat(last_line, line))
            baking->line_flags[index] = EW_LINE_DROPPED;
        else if (edge.face_count >= 2)
            baking->line_flags[index] = EW_LINE_ON_JOINT;
        last_line = line;
    }
    if (cover & EW_COVER_EDGE)
        return;
    if (edge.face_count == 2)
        classify_joint(with, edge.half_edges[0], edge.half_edges[1], cover);
    else if (edge.face_count == 1)
        baking->open_sides[baking->open_side_count++] = edge.half_edges[0];
    else if (edge.face_count > 2)
        classify_crowd(with, edge.half_edges, edge.face_count, cover);
}

/* Smooths across the bends that are soft, and keeps those that no authored line stands for. */
static void settle_bends(ew_baking *baking)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < baking->bend_count; i++) {
        ew_bend bend = baking->bends[i];
        if (bend.covered_by
                ? bend.covered_by == EW_COVER_CONDITIONAL &&
                      bend_cosine(baking, bend.side[0], bend.side[1]) >= SMOOTH_LIMIT_COSINE
                : bend.is_soft)
            join_sides(baking, bend.side[0], bend.side[1], false);
        if (!bend.covered_by)
            baking->bends[kept++] = bend;
    }
    baking->bend_count = kept;
}

ew_status ew_classify_edges(ew_baking *baking)
{
    size_t side_count = 2 * (size_t)baking->face_count + baking->triangle_count;
    EW_NEW(baking->bends, baking->scratch, side_count / 2);
    EW_NEW(baking->open_sides, baking->scratch, side_count);
    EW_NEW(baking->fans, baking->scratch, 4 * (size_t)baking->face_count);
    for (uint32_t corner = 0; corner < 4 * baking->face_count; corner++)
        baking->fans[corner] = 2 * corner;

    classifier with = {
        .baking = baking,
        .flat_sine_squared = (float)pow(sin(EW_RADIANS(FLAT_DEGREES)), 2),
        .crease_cosine = (float)cos(EW_RADIANS(baking->crease_degrees + EW_CREASE_MARGIN_DEGREES)),
    };
    ew_mark mark = ew_arena_mark(baking->scratch);
    ew_primitives lists[] = {EW_PRIMITIVES(baking->faces, baking->face_count, 4),
                             EW_PRIMITIVES(baking->lines, baking->soup->line_count, 2)};
    ew_adjacency adjacency;
    EW_TRY(ew_adjacency_build(&adjacency, lists, 2, NULL, baking->weld.count, baking->scratch));
    for (uint32_t e = 0; e < adjacency.edge_count; e++)
        classify_edge(&with, ew_adjacency_edge(&adjacency, e), adjacency.first_line);
    ew_arena_rewind(baking->scratch, mark);
    EW_TRY(ew_find_covered_bends(baking));
    ew_arena_rewind(baking->scratch, mark);
    settle_bends(baking);
    return EW_OK;
}
