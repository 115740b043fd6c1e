/* Tells creases from noise. A sharp edge is a crease if it is in a chain between calm faces, in a
 * network that was plainly designed, or on a shell of few faces. docs/creases.md has the rules. */
#include "mesh/disjoint_sets.h"
#include "mesh/sharp_edges.h"

/* A network with loose ends that is shorter than this share of the diagonal is a speck. */
#define SHORTEST_STROKE 0.05f
#define NOISY_SHARE 0.25
#define NOISY_FACTOR 4 /* on that, where most sharp edges are noise: some line up by chance */

/* The most triangles of a low-poly shell, and of one whose file shades it with hard edges. */
#define LOW_POLY_TRIANGLES 600
#define FACETED_TRIANGLES 2000

/* Nor is it low-poly with more triangles than this for each sharp edge. */
#define TRIANGLES_PER_EDGE 8

/* A scan's debris: an open shell with less than this share of the faces, or all the small shells if
 * that is all they have. A scene that is mostly small shells has none. */
#define DEBRIS_SHARE 0.05

#define MACHINED_SHARE 0.75 /* of the sharp edges that are kept */
#define FEWEST_REGULAR 8    /* edges of a network: fewer may be alike by chance */
#define LATTICE_EDGES 200   /* for each loose end: noise leaves far more of them */
#define FIGURE_EDGES 20     /* the same, where a third of the network is regular */
#define STEEP_BEND 1.0f     /* 60 degrees */
#define SLIGHT_BEND 0.75f   /* 44 degrees */

typedef struct {
    ew_sharp_edges sharp;
    ew_arena *scratch;
    float shortest_stroke;
    uint32_t *valences; /* for each point: the edges in question, and 1 more on a border */
    uint32_t *parents;  /* sets of edges */
} crease_filter;

/* Edges that meet, directly or through others. */
typedef struct {
    float length, regular_length, planar_length, sure_length;
    uint32_t count, regular_count, loose_ends;
} network;

/* Noise gives no exact planes, and no equal angles. */
static bool is_exact(const ew_sharp_edge *edge)
{
    return edge->flat_sides == 2 || edge->is_repeated;
}

/* A crease may well end where the surface does, or at an authored line. */
static void count_valences(crease_filter *filter, bool only_kept)
{
    const ew_sharp_edges *sharp = &filter->sharp;
    const ew_bake_state *state = sharp->state;
    for (uint32_t end = 0; end < 2 * sharp->count; end++)
        filter->valences[ew_end_point(sharp, end)] = 0;
    for (uint32_t i = 0; i < state->boundary_count; i++) {
        filter->valences[ew_corner_point(state, state->boundary[i])] = 1;
        filter->valences[ew_corner_point(state, ew_next_corner(state, state->boundary[i]))] = 1;
    }
    for (size_t i = 0; i < state->soup->line_count; i++)
        filter->valences[state->lines[i].point[0]] = filter->valences[state->lines[i].point[1]] = 1;
    for (uint32_t end = 0; end < 2 * sharp->count; end++)
        filter->valences[ew_end_point(sharp, end)] += !only_kept || sharp->edges[end / 2].is_kept;
}

/* Of all the edges, or of those that are kept so far. Each network is stored at its root. */
static ew_status find_networks(network **networks, crease_filter *filter, bool only_kept)
{
    const ew_sharp_edges *sharp = &filter->sharp;
    count_valences(filter, only_kept);
    EW_TRY(ew_sets_new(&filter->parents, sharp->count, filter->scratch));
    for (uint32_t end = 0; end < 2 * sharp->count; end++) {
        if (only_kept && !sharp->edges[end / 2].is_kept)
            continue;
        uint32_t other = ew_next_end(sharp, end);
        while (only_kept && other != EW_NONE && !sharp->edges[other / 2].is_kept)
            other = ew_next_end(sharp, other);
        if (other != EW_NONE)
            ew_sets_join(filter->parents, end / 2, other / 2);
    }
    EW_NEW_ZEROED(*networks, filter->scratch, sharp->count);
    for (uint32_t e = 0; e < sharp->count; e++) {
        const ew_sharp_edge *edge = &sharp->edges[e];
        network *own = &(*networks)[ew_sets_find(filter->parents, e)];
        own->length += edge->length;
        bool is_regular = is_exact(edge) || edge->is_copy || edge->is_steady ||
                          (edge->flat_sides && edge->bend > STEEP_BEND);
        own->regular_length += is_regular ? edge->length : 0;
        own->planar_length += edge->flat_sides == 2 ? edge->length : 0;
        own->sure_length += is_regular || edge->is_kept ? edge->length : 0;
        own->count++;
        own->regular_count += is_regular;
        for (int k = 0; k < 2; k++)
            own->loose_ends += filter->valences[edge->point[k]] == 1;
    }
    return EW_OK;
}

/* By length. */
static double kept_share(const ew_sharp_edges *sharp)
{
    double kept = 0, all = 0;
    for (const ew_sharp_edge *edge = sharp->edges; edge < sharp->edges + sharp->count; edge++) {
        kept += edge->is_kept ? edge->length : 0;
        all += edge->length;
    }
    return all > 0 ? kept / all : 0;
}

static ew_status drop_specks(crease_filter *filter)
{
    float shortest =
        filter->shortest_stroke * (kept_share(&filter->sharp) < NOISY_SHARE ? NOISY_FACTOR : 1);
    network *networks;
    EW_TRY(find_networks(&networks, filter, true));
    for (uint32_t e = 0; e < filter->sharp.count; e++) {
        const network *own = &networks[ew_sets_find(filter->parents, e)];
        if (own->loose_ends && own->length < shortest)
            filter->sharp.edges[e].is_kept = false;
    }
    return EW_OK;
}

/* ---- Designed networks ---- */

/* A large network that hardly ends anywhere needs fewer regular edges, as a pocket in a tyre has.
 */
static bool is_closed_figure(const crease_filter *filter, const network *whole)
{
    return whole->count >= FEWEST_REGULAR && whole->count >= FIGURE_EDGES * whole->loose_ends &&
           whole->length >= NOISY_FACTOR * filter->shortest_stroke &&
           3 * whole->regular_length > whole->length;
}

static bool is_designed(const crease_filter *filter, const network *whole)
{
    if (whole->count >= LATTICE_EDGES * (whole->loose_ends + 1))
        return true;
    bool is_closed = 4 * whole->loose_ends <= whole->count; /* or nearly */
    if (2 * whole->planar_length > whole->length)
        return is_closed || whole->length >= filter->shortest_stroke;
    if (is_closed_figure(filter, whole))
        return true;
    return is_closed && whole->regular_count >= FEWEST_REGULAR &&
           4 * whole->regular_length > whole->length && 2 * whole->sure_length > whole->length;
}

/* Follows a loose end inward, and takes the doubtful edges off it. */
static void prune_spur(crease_filter *filter, bool *is_doubtful, uint32_t point)
{
    ew_sharp_edges *sharp = &filter->sharp;
    while (filter->valences[point] == 1) {
        uint32_t end = sharp->first_end[point];
        while (end != EW_NONE && !is_doubtful[end / 2])
            end = ew_next_end(sharp, end);
        if (end == EW_NONE)
            return;
        is_doubtful[end / 2] = false;
        filter->valences[point]--;
        point = ew_end_point(sharp, end ^ 1);
        filter->valences[point]--;
    }
}

static ew_status keep_designed_networks(crease_filter *filter)
{
    ew_sharp_edges *sharp = &filter->sharp;
    network *networks;
    bool *is_doubtful;
    EW_TRY(find_networks(&networks, filter, false));
    EW_NEW_ZEROED(is_doubtful, filter->scratch, sharp->count);
    for (uint32_t e = 0; e < sharp->count; e++) {
        ew_sharp_edge *edge = &sharp->edges[e];
        if (is_designed(filter, &networks[ew_sets_find(filter->parents, e)])) {
            edge->is_kept |= is_exact(edge);
            is_doubtful[e] = !edge->is_kept;
        }
    }
    for (uint32_t end = 0; end < 2 * sharp->count; end++)
        if (is_doubtful[end / 2])
            prune_spur(filter, is_doubtful, ew_end_point(sharp, end));
    for (uint32_t e = 0; e < sharp->count; e++)
        sharp->edges[e].is_kept |= is_doubtful[e];
    return EW_OK;
}

/* Where nearly all is designed, a steep edge that runs on needs no more proof. */
static void keep_steep_edges(ew_sharp_edges *sharp)
{
    if (kept_share(sharp) < MACHINED_SHARE)
        return;
    for (uint32_t end = 0; end < 2 * sharp->count; end++) {
        uint32_t next = sharp->links[end];
        if (next != EW_NONE &&
            ew_min(sharp->edges[end / 2].bend, sharp->edges[next / 2].bend) > STEEP_BEND)
            sharp->edges[end / 2].is_kept = true;
    }
}

/* ---- Low-poly shells ---- */

typedef struct {
    const ew_bake_state *state;
    uint32_t *shell_of; /* for each face: the number of the flood that reached it, or EW_NONE */
    uint32_t *queue;
    uint32_t most; /* triangles that are worth counting */
} shell_flood;

typedef struct {
    uint32_t triangles; /* or EW_NONE for too many */
    uint32_t sharp_edges;
    bool is_scrap; /* open, and a small share of the mesh */
} shell;

/* A flood stops early, and so does one that meets it, so no face is visited twice. */
static shell flood_shell(const shell_flood *flood, uint32_t face, uint32_t number)
{
    const ew_bake_state *state = flood->state;
    uint32_t count = 0, triangles = 0;
    bool is_open = false;
    flood->shell_of[flood->queue[count++] = face] = number;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = state->faces[flood->queue[i]].size;
        triangles += size - 2;
        if (triangles > flood->most)
            return (shell){EW_NONE};
        for (uint32_t k = 0; k < size; k++) {
            uint32_t twin = state->twins[4 * flood->queue[i] + k];
            is_open |= twin == EW_NONE;
            if (twin == EW_NONE || flood->shell_of[twin / 4] == number)
                continue;
            if (flood->shell_of[twin / 4] != EW_NONE)
                return (shell){EW_NONE};
            flood->shell_of[flood->queue[count++] = twin / 4] = number;
        }
    }
    return (shell){triangles, .is_scrap = is_open && count < DEBRIS_SHARE * state->face_count};
}

/* On a low-poly shell too, a slight bend that meets no other is a scratch. */
static bool is_scratch(const crease_filter *filter, const ew_sharp_edge *edge)
{
    return edge->bend < SLIGHT_BEND && !edge->is_normal_split &&
           filter->valences[edge->point[0]] == 1 && filter->valences[edge->point[1]] == 1;
}

static ew_status keep_low_poly_shells(crease_filter *filter)
{
    ew_sharp_edges *sharp = &filter->sharp;
    shell_flood flood = {sharp->state, .most = sharp->state->given_normals ? FACETED_TRIANGLES
                                                                           : LOW_POLY_TRIANGLES};
    shell *shells;
    EW_NEW_NONE(flood.shell_of, filter->scratch, sharp->state->face_count);
    EW_NEW(flood.queue, filter->scratch, 4 * (size_t)flood.most + 1);
    EW_NEW(shells, filter->scratch, sharp->count);
    uint32_t in_small_shells = 0, in_scraps = 0;
    for (uint32_t e = 0; e < sharp->count; e++) {
        uint32_t face = sharp->edges[e].bent->half_edge[0] / 4;
        if (flood.shell_of[face] != EW_NONE || sharp->edges[e].is_kept)
            continue;
        shells[e] = flood_shell(&flood, face, e);
        in_small_shells += shells[e].triangles == EW_NONE ? 0 : shells[e].triangles;
        in_scraps += shells[e].is_scrap ? shells[e].triangles : 0;
    }
    uint32_t triangles = sharp->state->triangle_count;
    bool has_debris = in_small_shells < triangles / 2;
    if (has_debris && in_small_shells - in_scraps < DEBRIS_SHARE * triangles)
        return EW_OK;
    for (uint32_t e = 0; e < sharp->count; e++) {
        uint32_t number = flood.shell_of[sharp->edges[e].bent->half_edge[0] / 4];
        if (number != EW_NONE)
            shells[number].sharp_edges++;
    }
    count_valences(filter, false);
    for (ew_sharp_edge *edge = sharp->edges; edge < sharp->edges + sharp->count; edge++) {
        if (edge->is_kept || is_scratch(filter, edge))
            continue;
        shell own = shells[flood.shell_of[edge->bent->half_edge[0] / 4]];
        if (has_debris && own.is_scrap)
            continue;
        edge->is_kept = edge->is_normal_split
                            ? own.triangles <= FACETED_TRIANGLES
                            : own.triangles <= LOW_POLY_TRIANGLES &&
                                  own.triangles <= TRIANGLES_PER_EDGE * own.sharp_edges;
    }
    return EW_OK;
}

ew_status ew_filter_creases(ew_bake_state *state)
{
    crease_filter filter = {.scratch = state->scratch,
                            .shortest_stroke = SHORTEST_STROKE * state->weld.diagonal};
    EW_TRY(ew_find_sharp_edges(&filter.sharp, state));
    EW_NEW(filter.valences, state->scratch, state->weld.count);
    EW_TRY(ew_keep_chains(&filter.sharp));
    EW_TRY(drop_specks(&filter));
    EW_TRY(keep_designed_networks(&filter));
    keep_steep_edges(&filter.sharp);
    EW_TRY(keep_low_poly_shells(&filter));
    ew_close_gaps(&filter.sharp);
    for (const ew_sharp_edge *edge = filter.sharp.edges;
         edge < filter.sharp.edges + filter.sharp.count; edge++)
        if (!edge->is_kept)
            ew_soften(state, edge->bent);
    return EW_OK;
}
