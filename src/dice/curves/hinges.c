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
                     ew_vec3a direction)
{
    float least = FLT_MAX, most = -FLT_MAX;
    for (uint32_t i = 0; i < facet->triangles.count; i++) {
        ew_corners corners = ew_shell_corners(shell, shell->by_facet[facet->triangles.first + i]);
        ew_f32x4 heights = ew_dot3x4(direction, ew_f32x4_transpose(corners.at[0], corners.at[1],
                                                                   corners.at[2], corners.at[2]));
        least = ew_min(ew_min(heights[0], heights[1]), ew_min(heights[2], least));
        most = ew_max(ew_max(heights[0], heights[1]), ew_max(heights[2], most));
    }
    extent[0] = least;
    extent[1] = most;
}

/* ---- Seams ---- */

/* A soft edge between two facets. Side s of seam i is numbered 2i + s. */
typedef struct {
    ew_vec3a inward[2], middle; /* in the plane of each facet, and square to the edge */
    uint32_t facet[2];
    float length, bend;
} seam;

/* False if it bends too little or too much for a hinge. */
static bool make_seam(seam *made, const ew_shell *shell, const ew_shell_edge *edge)
{
    ew_vec3a a = shell->points[edge->point[0]], b = shell->points[edge->point[1]], across[2];
#pragma GCC unroll 2
    for (int s = 0; s < 2; s++) {
        made->facet[s] = ew_shell_facet_of(shell, edge->half_edge[s]);
        across[s] = ew_cross3(shell->facets.items[made->facet[s]].normal, b - a);
        across[s] = ew_flip3(across[s],
                             ew_dot3(across[s], ew_shell_corner(shell, edge->half_edge[s], 2) - a));
    }
    ew_vec3x4 vectors = ew_f32x4_transpose(across[0], across[1], b - a, b - a);
    ew_f32x4 lengths = ew_f32x4_sqrt(ew_vec3x4_dot(vectors, vectors)), inverses = 1 / lengths;
    made->inward[0] = across[0] * inverses[0];
    made->inward[1] = across[1] * inverses[1];
    made->middle = ew_lerp3(a, b, 0.5f);
    made->length = lengths[2];
    made->bend = ew_length3(made->inward[0] + made->inward[1]) / 2;
    return (made->bend >= LEAST_BEND) &
           (made->bend <= (edge->pair_run != EW_NONE ? MOST_BEND : MOST_UNLINED_BEND));
}

typedef struct {
    seam *items;
    uint32_t count;
    uint32_t *sides, *first; /* by facet; for each facet and one more */
} seam_list;

static ew_status find_seams(seam_list *seams, const ew_shell *shell)
{
    uint32_t *edges, edge_count = 0, count = 0;
    EW_NEW(edges, shell->arena, shell->edges.count);
    for (uint32_t e = 0; e < shell->edges.count; e++) {
        const ew_shell_edge *edge = &shell->edges.items[e];
        edges[edge_count] = e;
        edge_count += edge->face_count == 2 && !edge->is_hard & !ew_lies_within_facet(shell, edge);
    }
    EW_NEW(seams->items, shell->arena, edge_count);
    for (uint32_t i = 0; i < edge_count; i++)
        count += make_seam(&seams->items[count], shell, &shell->edges.items[edges[i]]);
    seams->count = count;

    EW_NEW(seams->sides, shell->arena, 2 * (size_t)count);
    EW_NEW_ZEROED(seams->first, shell->arena, shell->facets.count + 2);
    for (uint32_t side = 0; side < 2 * count; side++)
        seams->first[seams->items[side / 2].facet[side % 2] + 2]++;
    for (size_t f = 0; f < shell->facets.count; f++)
        seams->first[f + 2] += seams->first[f + 1];
    for (uint32_t side = 0; side < 2 * count; side++)
        seams->sides[seams->first[seams->items[side / 2].facet[side % 2] + 1]++] = side;
    return EW_OK;
}

/* ---- Hinges ---- */

static void make_hinge(ew_hinge *hinge, const ew_shell *shell, const seam_list *seams,
                       uint32_t side)
{
    const seam *on = &seams->items[side / 2];
    uint32_t own = side % 2;
    float rise = ew_dot3(on->inward[!own], shell->facets.items[on->facet[own]].normal);
    *hinge = (ew_hinge){.length = on->length,
                        .bend = copysignf(on->bend, -rise),
                        .facet = on->facet[own],
                        .neighbour = on->facet[!own],
                        .seam = side / 2};
    hinge->border.inward = on->inward[own];
    hinge->border.offset = ew_dot3(on->inward[own], on->middle);
    hinge->middle = on->middle;
}

static bool lies_along(const ew_hinge *hinge, const ew_hinge *other, const ew_shell *shell)
{
    const ew_hinge *longer = hinge->length > other->length ? hinge : other;
    const ew_hinge *shorter = longer == hinge ? other : hinge;
    float apart = ew_length3(hinge->middle - other->middle);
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
static uint32_t find_hinges_of(ew_hinge *hinges, const ew_shell *shell, const seam_list *seams,
                               uint32_t facet)
{
    uint32_t count = 0;
    for (uint32_t i = seams->first[facet]; i < seams->first[facet + 1]; i++) {
        ew_hinge *made = &hinges[count], *same = hinges;
        make_hinge(made, shell, seams, seams->sides[i]);
        while (same < made &&
               !(ew_dot3(same->border.inward, made->border.inward) > SAME_LINE_COSINE &&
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
        if (ew_dot3(hinge->border.inward, other->border.inward) < -OPPOSITE_COSINE &&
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
        if (other->seam == hinge->seam)
            return other;
    float cosine = 1 - 2 * hinge->bend * hinge->bend;
    for (ew_hinge *other = first; other < end; other++)
        if (ew_dot3(hinge->border.inward, other->border.inward) < -SAME_LINE_COSINE * cosine &&
            lies_along(hinge, other, shell))
            return other;
    return NULL;
}

ew_status ew_find_hinges(ew_hinges *hinges, const ew_shell *shell)
{
    uint32_t facet_count = (uint32_t)shell->facets.count;
    seam_list seams;
    EW_TRY(find_seams(&seams, shell));
    *hinges = (ew_hinges){0};
    EW_NEW(hinges->items, shell->arena, 2 * (size_t)seams.count);
    EW_NEW(hinges->first, shell->arena, (size_t)facet_count + 1);
    for (uint32_t f = 0; f < facet_count; f++) {
        ew_hinge *first = hinges->items + hinges->count;
        hinges->first[f] = hinges->count;
        hinges->count += find_hinges_of(first, shell, &seams, f);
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
