/* Gathers the soft edges between facets into hinges, and pairs those up. Signs come from the
 * geometry alone, so the faces may be wound in any way. */
#include "dice/curves/hinges.h"

#define MOST_HINGES 8
#define SHORT_SHARE 0.5f

/* Sines of half the angle. A conditional line makes an octagon round, but not a hexagon. */
#define LEAST_BEND 0.008f       /* 0.9 degrees */
#define MOST_BEND 0.40f         /* 47 degrees */
#define MOST_UNLINED_BEND 0.26f /* 30 degrees */

#define SAME_LINE_COSINE 0.995f
#define OPPOSITE_COSINE 0.85f /* the sides of a flat cone's facet meet at 22.5 degrees */

void ew_facet_extent(float extent[2], const ew_shell *shell, const ew_shell_facet *facet,
                     ew_vec3 direction)
{
    extent[0] = FLT_MAX;
    extent[1] = -FLT_MAX;
    for (uint32_t i = 0; i < facet->triangles.count; i++)
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t triangle = shell->by_facet[facet->triangles.first + i];
            float height = ew_dot(direction, ew_shell_corner(shell, 3 * triangle, k));
            extent[0] = ew_min(extent[0], height);
            extent[1] = ew_max(extent[1], height);
        }
}

/* In the plane of a half-edge's facet, square to `along`, and toward its triangle. */
static ew_vec3 inward_of(const ew_shell *shell, uint32_t half_edge, ew_vec3 along)
{
    ew_vec3 across = ew_unit(ew_cross(ew_shell_facet_at(shell, half_edge)->normal, along));
    ew_vec3 to_apex =
        ew_sub(ew_shell_corner(shell, half_edge, 2), ew_shell_corner(shell, half_edge, 0));
    return ew_dot(across, to_apex) < 0 ? ew_scale(across, -1) : across;
}

static bool make_hinge(ew_hinge *hinge, const ew_shell *shell, uint32_t half_edge, uint32_t twin)
{
    ew_vec3 a = ew_shell_corner(shell, half_edge, 0);
    ew_vec3 b = ew_shell_corner(shell, half_edge, 1), along = ew_sub(b, a);
    ew_vec3 inward = inward_of(shell, half_edge, along), beyond = inward_of(shell, twin, along);
    float bend = ew_length(ew_add(inward, beyond)) / 2;
    bool has_pair = ew_shell_edge_at(shell, half_edge)->pair_run != EW_NONE;
    if (!(bend >= LEAST_BEND && bend <= (has_pair ? MOST_BEND : MOST_UNLINED_BEND)))
        return false;
    ew_vec3 middle = ew_lerp(a, b, 0.5f);
    bool is_convex = ew_dot(beyond, ew_shell_facet_at(shell, half_edge)->normal) < 0;
    *hinge = (ew_hinge){{inward, ew_dot(inward, middle)},
                        middle,
                        ew_length(along),
                        is_convex ? bend : -bend,
                        shell->facet_of[half_edge / 3],
                        shell->facet_of[twin / 3]};
    return true;
}

static bool lies_along(const ew_hinge *hinge, const ew_hinge *other, const ew_shell *shell)
{
    const ew_hinge *longer = hinge->length > other->length ? hinge : other;
    const ew_hinge *shorter = longer == hinge ? other : hinge;
    float apart = ew_length(ew_sub(hinge->middle, other->middle));
    return fabsf(ew_border_distance(&longer->border, shorter->middle)) <=
           shell->slack * (1 + apart / longer->length);
}

/* False unless it is too short to matter, as on the ragged edge of a print. */
static bool drop_shortest(ew_hinge *hinges, uint32_t count)
{
    ew_hinge *shortest = hinges, *longest = hinges;
    for (ew_hinge *at = hinges; at < hinges + count; at++) {
        shortest = at->length < shortest->length ? at : shortest;
        longest = at->length > longest->length ? at : longest;
    }
    bool is_short = shortest->length < SHORT_SHARE * longest->length;
    *shortest = hinges[count - 1];
    return is_short;
}

/* Gives the number of hinges, and writes no more than MOST_HINGES + 1. */
static uint32_t find_hinges_of(ew_hinge *hinges, const ew_shell *shell, uint32_t index)
{
    ew_range triangles = shell->facets.items[index].triangles;
    uint32_t count = 0;
    for (uint32_t i = 0; i < triangles.count; i++)
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t half_edge = 3 * shell->by_facet[triangles.first + i] + k;
            if (!ew_edge_is_soft(ew_shell_edge_at(shell, half_edge)))
                continue;
            uint32_t twin = ew_shell_twin(shell, half_edge);
            ew_hinge *made = &hinges[count], *same = hinges;
            if (shell->facet_of[twin / 3] == index || !make_hinge(made, shell, half_edge, twin))
                continue;
            while (same < made &&
                   !(ew_dot(same->border.inward, made->border.inward) > SAME_LINE_COSINE &&
                     lies_along(same, made, shell)))
                same++;
            if (made->length > same->length)
                *same = *made;
            count += same == made;
            if (count > MOST_HINGES && !drop_shortest(hinges, count--))
                return 0;
        }
    return count;
}

/* The longest that faces it, lies on its inner side and bends the same way. */
static ew_hinge *find_opposite(const ew_hinge *hinge, ew_hinge *first, const ew_hinge *end)
{
    ew_hinge *best = NULL;
    for (ew_hinge *other = first; other < end; other++)
        if (ew_dot(hinge->border.inward, other->border.inward) < -OPPOSITE_COSINE &&
            hinge->bend * other->bend > 0 &&
            ew_border_distance(&hinge->border, other->middle) > 0 &&
            ew_border_distance(&other->border, hinge->middle) > 0 &&
            (!best || other->length > best->length))
            best = other;
    return best;
}

/* The neighbour's hinge may have been made of an edge with another facet. */
static ew_hinge *find_twin(const ew_hinge *hinge, const ew_hinges *hinges, const ew_shell *shell)
{
    ew_hinge *first = hinges->items + hinges->first[hinge->neighbour];
    ew_hinge *end = hinges->items + hinges->first[hinge->neighbour + 1];
    for (ew_hinge *other = first; other < end; other++)
        if (other->neighbour == hinge->facet && ew_same_point(other->middle, hinge->middle))
            return other;
    float cosine = 1 - 2 * hinge->bend * hinge->bend;
    for (ew_hinge *other = first; other < end; other++)
        if (ew_dot(hinge->border.inward, other->border.inward) < -SAME_LINE_COSINE * cosine &&
            lies_along(hinge, other, shell))
            return other;
    return NULL;
}

ew_status ew_find_hinges(ew_hinges *hinges, const ew_shell *shell)
{
    uint32_t facet_count = (uint32_t)shell->facets.count;
    size_t most = MOST_HINGES + 1;
    for (uint32_t e = 0; e < shell->edge_count; e++)
        most += ew_edge_is_soft(&shell->edges[e]) ? 2 : 0;
    *hinges = (ew_hinges){0};
    EW_NEW(hinges->items, shell->arena, most);
    EW_NEW(hinges->first, shell->arena, (size_t)facet_count + 1);
    for (uint32_t f = 0; f < facet_count; f++) {
        ew_hinge *first = hinges->items + hinges->count;
        hinges->first[f] = hinges->count;
        hinges->count += find_hinges_of(first, shell, f);
        ew_hinge *end = hinges->items + hinges->count;
        for (ew_hinge *hinge = first; hinge < end; hinge++)
            hinge->opposite = find_opposite(hinge, first, end);
        for (ew_hinge *hinge = first; hinge < end; hinge++)
            if (hinge->opposite && hinge->opposite->opposite != hinge)
                hinge->opposite = NULL;
    }
    hinges->first[facet_count] = hinges->count;
    for (ew_hinge *hinge = hinges->items; hinge < hinges->items + hinges->count; hinge++)
        hinge->twin = find_twin(hinge, hinges, shell);
    return EW_OK;
}
