/* T-junctions: where short sides run along a long side or a long line, the long one is made of the
 * short ones, so that they cannot part under a warp. A k-d tree of the loose ends finds them. */
#include "base/map.h"
#include "dice/base_mesh.h"

#define REACH_PER_DIAGONAL 2e-4f
#define MAX_SLOPE 0.01f /* of a short side against the long one */
#define LEAF_SIZE 8
#define MAX_EDGE_GROWTH 4

typedef struct {
    float at[3];
    uint32_t point;
    uint32_t axis; /* on which it parts the ends before it from those after it */
} loose_end;

typedef struct {
    const ew_base_edge *edge;
    float start[3], along[3];
    float reach;
    uint32_t best;
    float best_offset; /* from the edge's middle, as a share of its length */
} search;

static ew_vec3 vector_of(const float at[3])
{
    return (ew_vec3){at[0], at[1], at[2]};
}

static uint32_t widest_axis(const loose_end *ends, size_t count)
{
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < count; i++)
        box = ew_box_add(box, vector_of(ends[i].at));
    ew_vec3 size = ew_sub(box.max, box.min);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

/* Hoare's selection. */
static void select_median(loose_end *ends, ptrdiff_t count, uint32_t axis)
{
    ptrdiff_t median = count / 2;
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        float pivot = ends[median].at[axis];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (ends[i].at[axis] < pivot)
                i++;
            while (ends[j].at[axis] > pivot)
                j--;
            if (i <= j) {
                loose_end moved = ends[i];
                ends[i++] = ends[j];
                ends[j--] = moved;
            }
        }
        low = j < median ? i : low;
        high = median < i ? j : high;
    }
}

static void build_tree(loose_end *ends, size_t count)
{
    if (count <= LEAF_SIZE)
        return;
    uint32_t axis = widest_axis(ends, count);
    select_median(ends, (ptrdiff_t)count, axis);
    ends[count / 2].axis = axis;
    build_tree(ends, count / 2);
    build_tree(ends + count / 2 + 1, count - count / 2 - 1);
}

static void consider(search *found, const loose_end *end)
{
    ew_vec3 along = vector_of(found->along);
    ew_vec3 offset = ew_sub(vector_of(end->at), vector_of(found->start));
    float share = ew_dot(offset, along) / ew_dot(along, along);
    float from_middle = fabsf(share - 0.5f);
    if (!(from_middle < found->best_offset))
        return;
    float room = (0.5f - from_middle) * ew_length(along);
    float aside = ew_length(ew_sub(offset, ew_scale(along, share)));
    bool is_own_corner = found->edge->face_count && end->point == found->edge->opposite[0];
    if (aside <= ew_min(found->reach, MAX_SLOPE * room) && !is_own_corner) {
        found->best = end->point;
        found->best_offset = from_middle;
    }
}

/* Searches near the stretch of the edge between two shares of its length. */
static void search_tree(search *found, const loose_end *ends, size_t count, float from, float to)
{
    if (count <= LEAF_SIZE) {
        for (size_t i = 0; i < count; i++)
            consider(found, &ends[i]);
        return;
    }
    const loose_end *median = &ends[count / 2];
    consider(found, median);
    for (int sign = -1; sign <= 1; sign += 2) {
        /* How far into this side the edge starts, and how fast it goes further. */
        float depth = sign * (found->start[median->axis] - median->at[median->axis]) + found->reach;
        float rate = sign * found->along[median->axis];
        float low =
            ew_max(rate > 0 ? ew_max(from, -depth / rate) : from, 0.5f - found->best_offset);
        float high = ew_min(rate < 0 ? ew_min(to, -depth / rate) : to, 0.5f + found->best_offset);
        if (low <= high && (rate != 0 || depth >= 0))
            search_tree(found, sign < 0 ? ends : median + 1,
                        sign < 0 ? count / 2 : count - count / 2 - 1, low, high);
    }
}

static ew_status list_loose_ends(loose_end **ends, size_t *count, const ew_topology *base)
{
    bool *is_candidate;
    EW_NEW_ZEROED(is_candidate, base->arena, base->point_count);
    EW_NEW(*ends, base->arena, base->point_count);
    /* The short sides under a long line may have two faces each. */
    bool has_free_lines = false;
    const ew_base_edge *edges = base->edges.items;
    for (size_t i = 0; i < base->edges.count; i++)
        has_free_lines |= !edges[i].face_count;
    for (size_t i = 0; i < base->edges.count; i++)
        if (edges[i].face_count == 1 || (edges[i].face_count && has_free_lines))
            is_candidate[edges[i].point[0]] = is_candidate[edges[i].point[1]] = true;
    *count = 0;
    for (uint32_t p = 0; p < base->point_count; p++) {
        ew_vec3 at = ew_point_position(base, p);
        if (is_candidate[p])
            (*ends)[(*count)++] = (loose_end){{at.x, at.y, at.z}, p};
    }
    return EW_OK;
}

/* Finds an edge in the mesh or among those that were added, or else adds it. */
static ew_status edge_between(uint32_t *index, ew_topology *base, const ew_adjacency *adjacency,
                              ew_map *added, uint32_t a, uint32_t b)
{
    *index = ew_adjacency_find(adjacency, a, b);
    if (*index != EW_NONE)
        return EW_OK;
    ew_base_edge edge = {.point = {a < b ? a : b, a < b ? b : a}, .junction = EW_NONE};
    EW_TRY(ew_map_intern(index, added, base->arena, ew_digest_of(edge.point, sizeof edge.point),
                         base->edges.count));
    if (*index == base->edges.count)
        EW_PUSH(base->edges, base->arena, edge);
    return EW_OK;
}

ew_status ew_find_t_junctions(ew_topology *base, const ew_adjacency *adjacency)
{
    loose_end *ends;
    size_t count;
    EW_TRY(list_loose_ends(&ends, &count, base));
    if (!count)
        return EW_OK;
    build_tree(ends, count);
    ew_box bounds = base->mesh->totals.bounds;
    float reach = REACH_PER_DIAGONAL * ew_box_diagonal(bounds);

    /* New halves join the list, and are searched in their turn. */
    ew_map added = {0};
    size_t most = MAX_EDGE_GROWTH * base->edges.count;
    for (size_t i = 0; i < base->edges.count && base->edges.count < most; i++) {
        const ew_base_edge *edge = &base->edges.items[i];
        if (edge->face_count > 1)
            continue;
        ew_vec3 start = ew_point_position(base, edge->point[0]);
        ew_vec3 along = ew_sub(ew_point_position(base, edge->point[1]), start);
        float farthest_offset = 0.5f - reach / ew_length(along);
        search found = {edge,
                        {start.x, start.y, start.z},
                        {along.x, along.y, along.z},
                        reach,
                        EW_NONE,
                        farthest_offset};
        if (farthest_offset > 0)
            search_tree(&found, ends, count, 0, 1);
        if (found.best == EW_NONE)
            continue;
        ew_base_edge split = *edge;
        split.junction = found.best;
        for (int h = 0; h < 2; h++)
            EW_TRY(edge_between(&split.half[h], base, adjacency, &added, split.point[h],
                                split.junction));
        base->edges.items[i] = split;
    }
    return EW_OK;
}
