/* Measures each sharp edge against the two rings of faces beside it, and the file's normals. */
#include "mesh/sharp_edges.h"

#include "base/sort.h"

#define FLAT_BEND 0.003f           /* a sixth of a degree, which rounding in a text file explains */
#define SAME_BEND 0.0002f          /* of edges that were made alike */
#define SQUARE_BEND 1.35f          /* 85 degrees */
#define SAME_NORMAL_COSINE 0.9995f /* under 2 degrees, for normals that were stored in a byte */
#define STRAY_SHARE 0.1 /* of the sharp edges: at seams, or where an average came to nothing */

#define FEWEST_COPIES 4 /* a sculpt's mirror symmetry makes two */
#define SHORTEST_COPY                                                                              \
    0.01f /* of the diagonal: a scan has so many shorter edges that some agree                     \
           */

static inline float squared_bend(const ew_bake_state *state, uint32_t half_edge, uint32_t other)
{
    ew_vec3 first = state->faces[half_edge / 4].normal, second = state->faces[other / 4].normal;
    ew_vec3 chord =
        ew_same_direction(state, half_edge, other) ? ew_add(first, second) : ew_sub(first, second);
    return ew_dot(chord, chord);
}

/* ---- The faces on either side ---- */

static inline bool is_in_plane(const ew_bake_state *state, uint32_t half_edge)
{
    if (state->faces[half_edge / 4].size == 4)
        return true;
    for (uint32_t h = half_edge & ~3u; h < (half_edge | 3); h++)
        if (h != half_edge && state->twins[h] != EW_NONE &&
            squared_bend(state, h, state->twins[h]) < FLAT_BEND * FLAT_BEND)
            return true;
    return false;
}

typedef struct {
    float most; /* no bend counts for more than the edge's own */
    float sum, count;
} bend_sum;

/* Adds the other edges of a half-edge's face, and then those of the faces beyond them. */
static void add_rings(bend_sum *bends, const ew_bake_state *state, uint32_t half_edge, int rings)
{
    bends->count += state->faces[half_edge / 4].size == 4; /* its diagonal */
    for (uint32_t h = ew_next_corner(state, half_edge); h != half_edge;
         h = ew_next_corner(state, h)) {
        uint32_t twin = state->twins[h];
        if (twin == EW_NONE)
            continue;
        bends->sum += ew_min(sqrtf(squared_bend(state, h, twin)), bends->most);
        bends->count++;
        if (rings > 1)
            add_rings(bends, state, twin, rings - 1);
    }
}

static ew_sharp_edge measure(const ew_bake_state *state, ew_bent_edge *bent)
{
    uint32_t start = bent->half_edge[0], end = ew_next_corner(state, start);
    ew_sharp_edge edge = {
        bent,
        {ew_corner_point(state, start), ew_corner_point(state, end)},
        .bend = sqrtf(squared_bend(state, start, bent->half_edge[1])),
        .length =
            ew_length(ew_sub(ew_corner_position(state, end), ew_corner_position(state, start))),
    };
    edge.flat_sides = is_in_plane(state, start) + is_in_plane(state, bent->half_edge[1]);
    for (int k = 0; k < 2 && edge.flat_sides < 2; k++) {
        bend_sum side = {edge.bend};
        add_rings(&side, state, bent->half_edge[k], 2);
        edge.roughness += side.count > 0 ? side.sum / side.count / 2 : 0;
    }
    return edge;
}

/* ---- Copies ---- */

/* Its length to within 1%, and its bend and roughness to a quarter of a degree. */
static uint32_t key_of(const ew_sharp_edge *edge, float diagonal)
{
    uint32_t length = (uint32_t)(2048 * sqrtf(ew_min(edge->length / diagonal, 1)));
    return length << 20 | (uint32_t)(256 * edge->bend) << 10 | (uint32_t)(256 * edge->roughness);
}

static ew_status find_copies(ew_sharp_edges *sharp)
{
    ew_arena *scratch = sharp->state->scratch;
    float diagonal = sharp->state->weld.diagonal;
    ew_keyed *order;
    EW_NEW(order, scratch, sharp->count);
    uint32_t count = 0;
    for (uint32_t e = 0; e < sharp->count; e++)
        if (sharp->edges[e].length > SHORTEST_COPY * diagonal)
            order[count++] = (ew_keyed){key_of(&sharp->edges[e], diagonal), e};
    EW_TRY(ew_sort_keyed(order, count, scratch));
    for (uint32_t first = 0; first + FEWEST_COPIES <= count; first++)
        if (order[first].key == order[first + FEWEST_COPIES - 1].key)
            for (uint32_t i = first; i < first + FEWEST_COPIES; i++)
                sharp->edges[order[i].value].is_copy = true;
    return EW_OK;
}

/* ---- The file's normals ---- */

typedef enum {
    NO_NORMALS,
    NORMALS_SPLIT,
    NORMALS_RUN_ON
} normals_across;

static normals_across compare_normals(const ew_bake_state *state, const uint32_t half_edge[2])
{
    if (!state->given_normals)
        return NO_NORMALS;
    bool same_way = ew_same_direction(state, half_edge[0], half_edge[1]);
    uint32_t ends[] = {ew_next_corner(state, half_edge[0]), ew_next_corner(state, half_edge[1])};
    const uint32_t corners[2][2] = {{half_edge[0], same_way ? half_edge[1] : ends[1]},
                                    {ends[0], same_way ? ends[1] : half_edge[1]}};
    for (int k = 0; k < 2; k++) {
        ew_vec3 a = ew_unit(state->given_normals[ew_soup_corner(state, corners[k][0])]);
        ew_vec3 b = ew_unit(state->given_normals[ew_soup_corner(state, corners[k][1])]);
        if (!(ew_dot(a, a) > 0 && ew_dot(b, b) > 0))
            return NO_NORMALS;
        if ((same_way ? -ew_dot(a, b) : ew_dot(a, b)) < SAME_NORMAL_COSINE)
            return NORMALS_SPLIT;
    }
    return NORMALS_RUN_ON;
}

/* Many programs average the normals at every point, whatever the shape. That shows where hardly any
 * is split, though a good share of the sharp edges are square corners between planes. */
static bool has_blind_normals(const ew_sharp_edges *sharp)
{
    double square = 0, all = 0;
    uint32_t split = 0;
    for (const ew_sharp_edge *edge = sharp->edges; edge < sharp->edges + sharp->count; edge++) {
        split += compare_normals(sharp->state, edge->bent->half_edge) != NORMALS_RUN_ON;
        if (split > STRAY_SHARE * sharp->count)
            return false;
        all += edge->length;
        square += edge->flat_sides == 2 && edge->bend > SQUARE_BEND ? edge->length : 0;
    }
    return 4 * square > all;
}

static void obey_normals(ew_sharp_edges *sharp)
{
    uint32_t kept = 0;
    for (uint32_t e = 0; e < sharp->count; e++) {
        ew_sharp_edge edge = sharp->edges[e];
        normals_across normals = compare_normals(sharp->state, edge.bent->half_edge);
        edge.is_normal_split = normals == NORMALS_SPLIT;
        if (normals == NORMALS_RUN_ON)
            ew_soften(sharp->state, edge.bent);
        else
            sharp->edges[kept++] = edge;
    }
    sharp->count = kept;
}

/* ---- The graph ---- */

static void link_end(ew_sharp_edges *sharp, uint32_t end)
{
    ew_sharp_edge *edge = &sharp->edges[end / 2];
    uint32_t *first = &sharp->first_end[edge->point[end % 2]], other = *first;
    for (int i = 0; other != EW_NONE && i < EW_MOST_ENDS_COMPARED; i++) {
        if (fabsf(sharp->edges[other / 2].bend - edge->bend) < SAME_BEND)
            sharp->edges[other / 2].is_repeated = edge->is_repeated = true;
        other = ew_next_end(sharp, other);
    }
    edge->next_end[end % 2] = *first;
    *first = end;
}

ew_status ew_find_sharp_edges(ew_sharp_edges *sharp, ew_bake_state *state)
{
    *sharp = (ew_sharp_edges){state};
    EW_NEW(sharp->edges, state->scratch, state->sharp_count);
    for (ew_bent_edge *bent = state->bends; bent < state->bends + state->bend_count; bent++)
        if (!bent->is_soft && !bent->covered_by)
            sharp->edges[sharp->count++] = measure(state, bent);
    if (has_blind_normals(sharp))
        state->given_normals = NULL;
    obey_normals(sharp);
    EW_TRY(find_copies(sharp));
    EW_NEW_NONE(sharp->first_end, state->scratch, state->weld.count);
    for (uint32_t end = 0; end < 2 * sharp->count; end++)
        link_end(sharp, end);
    return EW_OK;
}
