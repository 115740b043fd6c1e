/* Rounds the circles of a print on a flat face, which have no wall to bend them. Centres are
 * guessed, and as in a Hough transform the borders between colours then vote for the 16-gons round
 * each. Near one that is found, the face is stretched radially, and the rest of the print with it.
 */
#include "dice/curves/shell.h"

#define SIDES 16
#define HALF_SINE 0.19509032f /* of the angle between two corners */
#define HALF_COSINE 0.98078528f
#define FULL_COSINE 0.92387953f

#define LEAST_SIDES 4 /* of a 16-gon that must be seen */
#define MOST_CENTRES 16
#define MOST_RINGS 32 /* round one centre */

/* The stretch fades out over this share of the radius, which is three times its greatest. */
#define FADE_SHARE 0.06f

/* Polar coordinates in a facet, with a corner of each 16-gon along `x`. */
typedef struct {
    ew_vec3a centre, x, y;
} polar_frame;

typedef struct {
    float apothem;
    uint32_t sides; /* a bit for each that is seen */
} ring;

typedef struct {
    ew_shell *shell;
    const ew_shell_facet *facet;
    float least_radius;
    EW_LIST(uint32_t) borders; /* the facet's edges between colours */
    uint32_t *last_border;     /* for each point, the latest of those at it, or EW_NONE */
    bool *is_fixed;            /* for each point: it is on another facet, or has moved */
    polar_frame centres[MOST_CENTRES];
    ring rings[MOST_RINGS];
    uint32_t centre_count, ring_count;
} ring_finder;

/* The outward normal of the side that a point is over, and that side's number. */
static ew_vec3a side_under(uint32_t *side, const polar_frame *frame, ew_vec3a point)
{
    static const float cosines[] = {HALF_COSINE, 0.83146961f, 0.55557023f, HALF_SINE};
    ew_vec3a offset = point - frame->centre;
    float x = ew_dot3(offset, frame->x), y = ew_dot3(offset, frame->y);
    float across = fabsf(x), up = fabsf(y);
    uint32_t k = (up > 0.41421356f * across) + (up > across) + (0.41421356f * up > across);
    *side = k + 4 * (x < 0) + 8 * (y < 0);
    return frame->x * copysignf(cosines[k], x) + frame->y * copysignf(cosines[3 - k], y);
}

/* ---- Finding them ---- */

static void add_centre(ring_finder *finder, ew_vec3a centre, ew_vec3a toward_corner)
{
    for (uint32_t i = 0; i < finder->centre_count; i++)
        if (ew_length3(finder->centres[i].centre - centre) < 4 * finder->shell->slack)
            return;
    ew_vec3a x = ew_unit3(toward_corner);
    if (finder->centre_count < MOST_CENTRES)
        finder->centres[finder->centre_count++] =
            (polar_frame){centre, x, ew_cross3(finder->facet->normal, x)};
}

/* Two equal sides at the right angle give a centre. */
static void guess_from_corner(ring_finder *finder, uint32_t point, uint32_t edge, uint32_t other)
{
    const ew_shell *shell = finder->shell;
    const uint32_t *p = shell->edges.items[edge].point, *q = shell->edges.items[other].point;
    ew_vec3a corner = shell->points[point];
    ew_vec3a a = shell->points[p[0] ^ p[1] ^ point] - corner;
    ew_vec3a b = shell->points[q[0] ^ q[1] ^ point] - corner;
    float side = ew_length3(a), radius = side / (2 * HALF_SINE);
    ew_vec3a inward = a + b;
    if (radius >= finder->least_radius && fabsf(ew_length3(b) - side) < shell->slack / 4 &&
        fabsf(ew_length3(inward) - 2 * HALF_SINE * side) < shell->slack / 4)
        add_centre(finder, corner + ew_unit3(inward) * radius, inward);
}

/* A round part is drawn about an axis of its own coordinates. */
static void guess_from_axes(ring_finder *finder, ew_vec3a point)
{
    ew_vec3a normal = finder->facet->normal;
    if (ew_max(ew_max(fabsf(normal[0]), fabsf(normal[1])), fabsf(normal[2])) > 0.99999f)
        add_centre(finder, normal * ew_dot3(normal, point),
                   fabsf(normal[0]) < 0.5f ? (ew_vec3a){1, 0, 0} : (ew_vec3a){0, 1, 0});
}

static ew_status find_borders(ring_finder *finder)
{
    const ew_shell *shell = finder->shell;
    ew_range triangles = finder->facet->triangles;
    finder->borders.count = finder->centre_count = 0;
    for (uint32_t i = 0; i < 3 * triangles.count; i++) {
        uint32_t half_edge = 3 * shell->by_facet[triangles.first + i / 3] + i % 3;
        uint32_t index = ew_shell_edge_of(shell, half_edge);
        const ew_shell_edge *edge = &shell->edges.items[index];
        if (edge->half_edge[0] != half_edge || !ew_lies_within_facet(shell, edge) ||
            shell->triangles.items[half_edge / 3].run ==
                shell->triangles.items[edge->half_edge[1] / 3].run)
            continue;
        if (!finder->borders.count)
            guess_from_axes(finder, shell->points[edge->point[0]]);
        EW_PUSH(finder->borders, shell->arena, index);
        for (int k = 0; k < 2; k++) {
            uint32_t *last = &finder->last_border[edge->point[k]];
            if (*last != EW_NONE)
                guess_from_corner(finder, edge->point[k], index, *last);
            *last = index;
        }
    }
    return EW_OK;
}

static void vote(ring_finder *finder, const polar_frame *frame, const ew_shell_edge *edge)
{
    const ew_shell *shell = finder->shell;
    ew_vec3a a = shell->points[edge->point[0]], b = shell->points[edge->point[1]];
    uint32_t side, i = 0;
    ew_vec3a middle = ew_lerp3(a, b, 0.5f), outward = side_under(&side, frame, middle);
    float apothem = ew_dot3(middle - frame->centre, outward);
    float length = ew_length3(b - a), rise = fabsf(ew_dot3(b - a, outward));
    if (rise > ew_min(shell->slack, 0.01f * length) || apothem < finder->least_radius ||
        length < 0.1f * apothem || length > 0.41f * apothem)
        return;
    while (i < finder->ring_count && fabsf(finder->rings[i].apothem - apothem) > shell->slack)
        i++;
    if (i == MOST_RINGS)
        return;
    if (i == finder->ring_count)
        finder->rings[finder->ring_count++] = (ring){apothem};
    finder->rings[i].sides |= 1u << side;
}

static void find_rings(ring_finder *finder, const polar_frame *frame)
{
    finder->ring_count = 0;
    for (size_t i = 0; i < finder->borders.count; i++)
        vote(finder, frame, &finder->shell->edges.items[finder->borders.items[i]]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < finder->ring_count; i++) {
        ring found = finder->rings[i];
        int seen = __builtin_popcount(found.sides);
        if (seen >= SIDES / 2) /* the rest is covered by other things */
            found.sides = UINT32_MAX;
        if (seen >= LEAST_SIDES)
            finder->rings[kept++] = found;
    }
    finder->ring_count = kept;
}

/* ---- Rounding them ---- */

/* How much of the stretch a point gets, from 0 to 1. */
static float weight_at(const ring_finder *finder, uint32_t side, float apothem)
{
    float weight = 0;
    for (const ring *at = finder->rings; at < finder->rings + finder->ring_count; at++)
        if (at->sides >> side & 1)
            weight = ew_max(weight, 1 - fabsf(apothem - at->apothem) / (FADE_SHARE * at->apothem));
    return weight;
}

/* It takes each 16-gon round the centre to its circle. */
static ew_vec3a stretch_at(ew_vec3a offset, ew_vec3a outward)
{
    return offset * (ew_dot3(offset, outward) / (HALF_COSINE * ew_length3(offset)) - 1);
}

static void round_edge(const ring_finder *finder, const polar_frame *frame, ew_shell_edge *edge)
{
    const ew_shell *shell = finder->shell;
    ew_vec3a a = shell->points[edge->point[0]], b = shell->points[edge->point[1]];
    uint32_t side;
    ew_vec3a outward = side_under(&side, frame, ew_lerp3(a, b, 0.5f));
    a = a - frame->centre;
    b = b - frame->centre;
    float weight = ew_min(weight_at(finder, side, ew_dot3(a, outward)),
                          weight_at(finder, side, ew_dot3(b, outward)));
    if (!(weight > 0) || ew_dot3(ew_unit3(a), ew_unit3(b)) < FULL_COSINE - 0.01f)
        return;
    ew_vec3a ends = ew_lerp3(stretch_at(a, outward), stretch_at(b, outward), 0.5f);
    edge->bulge = (stretch_at(ew_lerp3(a, b, 0.5f), outward) - ends) * weight;
}

static void round_point(const ring_finder *finder, const polar_frame *frame, uint32_t point)
{
    ew_shell *shell = finder->shell;
    uint32_t side;
    ew_vec3a outward = side_under(&side, frame, shell->points[point]);
    ew_vec3a offset = shell->points[point] - frame->centre;
    float weight = weight_at(finder, side, ew_dot3(offset, outward));
    if (weight > 0) {
        shell->shifts[point] = stretch_at(offset, outward) * weight;
        finder->is_fixed[point] = true;
    }
}

static void round_rings(const ring_finder *finder, const polar_frame *frame)
{
    ew_shell *shell = finder->shell;
    ew_range triangles = finder->facet->triangles;
    for (uint32_t i = 0; i < 3 * triangles.count; i++) {
        uint32_t half_edge = 3 * shell->by_facet[triangles.first + i / 3] + i % 3;
        ew_shell_edge *edge = ew_shell_edge_at(shell, half_edge);
        if (edge->half_edge[0] != half_edge || !ew_lies_within_facet(shell, edge))
            continue;
        if (ew_is_zero(edge->bulge))
            round_edge(finder, frame, edge);
        for (int k = 0; k < 2; k++)
            if (!finder->is_fixed[edge->point[k]])
                round_point(finder, frame, edge->point[k]);
    }
    shell->is_curved = true;
}

static ew_status start_finder(ring_finder *finder)
{
    const ew_shell *shell = finder->shell;
    EW_NEW_NONE(finder->last_border, shell->arena, shell->point_count);
    EW_NEW_ZEROED(finder->is_fixed, shell->arena, shell->point_count);
    for (const ew_shell_edge *edge = shell->edges.items;
         edge < shell->edges.items + shell->edges.count; edge++)
        if (edge->face_count && !ew_lies_within_facet(shell, edge))
            finder->is_fixed[edge->point[0]] = finder->is_fixed[edge->point[1]] = true;
    for (uint32_t p = 0; p < shell->point_count; p++)
        finder->is_fixed[p] |= shell->carriers[p] != EW_NONE;
    return EW_OK;
}

static bool is_printed(const ew_shell *shell, const ew_shell_facet *facet)
{
    const uint32_t *triangles = shell->by_facet + facet->triangles.first;
    for (uint32_t i = 1; i < facet->triangles.count; i++)
        if (shell->triangles.items[triangles[i]].run != shell->triangles.items[triangles[0]].run)
            return true;
    return false;
}

ew_status ew_round_printed_rings(ew_shell *shell)
{
    ring_finder finder = {
        shell, .least_radius = ew_max(shell->tolerance / (1 - HALF_COSINE), 32 * shell->slack)};
    for (size_t f = 0; f < shell->facets.count; f++) {
        finder.facet = &shell->facets.items[f];
        if (finder.facet->kind != EW_FACET_FLAT || finder.facet->triangles.count < SIDES ||
            !is_printed(shell, finder.facet))
            continue;
        if (!finder.is_fixed)
            EW_TRY(start_finder(&finder));
        EW_TRY(find_borders(&finder));
        for (const polar_frame *at = finder.centres; at < finder.centres + finder.centre_count;
             at++) {
            find_rings(&finder, at);
            if (finder.ring_count)
                round_rings(&finder, at);
        }
    }
    return EW_OK;
}
