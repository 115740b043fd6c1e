/* Two counting sorts: of half-edges into rows by their lower point, and within rows by edge.
 * Between them, one pass numbers each row's edges, with a table indexed by the higher point. */
#include "mesh/adjacency.h"

#include "base/vec.h"

#include <assert.h>

/* A point with more edges than this, such as the apex of a fine cone, is searched by bisection. */
#define LONG_ROW 128

/* Half-edges that are grouped at a time, in place and within the CPU's cache. */
#define BLOCK 1024

#define ROW_START 0x80000000u /* a mark above every point */

/* Advances the cursor of each half-edge's lower point, and stores it there if `rows` is given. */
static inline __attribute__((always_inline)) void
scatter_list(ew_adjacency *rows, uint32_t *cursors, ew_primitives list, uint32_t corners,
             const uint32_t *point_of, uint32_t first)
{
    uint32_t sides = corners == 2 ? 1 : corners;
    for (size_t i = 0; i < list.count; i++, first += sides) {
        const uint32_t *vertex = (const uint32_t *)((const char *)list.items + i * list.item_size);
        uint32_t point[4];
#pragma GCC unroll 4
        for (uint32_t k = 0; k < corners; k++)
            point[k] = point_of ? point_of[vertex[k]] : vertex[k];
        if (corners == 3 && (point[0] == point[1] || point[1] == point[2] || point[2] == point[0]))
            continue;
#pragma GCC unroll 4
        for (uint32_t k = 0; k < sides; k++) {
            uint32_t a = point[k], b = point[(k + 1) % corners];
            if (a == b)
                continue;
            uint32_t slot = cursors[a < b ? a : b]++;
            if (rows) {
                rows->high_point[slot] = a < b ? b : a;
                rows->half_edges[slot] = first + k;
            }
        }
    }
}

static size_t half_edge_count(ew_primitives list)
{
    return list.corners == 2 ? list.count : list.corners * list.count;
}

static inline __attribute__((always_inline)) void scatter(ew_adjacency *rows, uint32_t *cursors,
                                                          const ew_primitives *lists, size_t count,
                                                          const uint32_t *point_of)
{
    for (size_t i = 0, first = 0; i < count; first += half_edge_count(lists[i++])) {
        if (lists[i].corners == 2)
            scatter_list(rows, cursors, lists[i], 2, point_of, (uint32_t)first);
        else if (lists[i].corners == 3)
            scatter_list(rows, cursors, lists[i], 3, point_of, (uint32_t)first);
        else
            scatter_list(rows, cursors, lists[i], 4, point_of, (uint32_t)first);
    }
}

/* Numbers the edges in the rows of the points from `p` up to `q`, for which `first_edge` and
 * `high_point` still go by half-edge. `edge_to` holds the latest edge to each point, plus 1.
 * Neither the end of a row nor a new edge is a branch: both are unpredictable. */
static void number_edges(ew_adjacency *adjacency, uint32_t p, uint32_t q, uint32_t *edge_to,
                         ew_keyed *block)
{
    uint32_t *rows = adjacency->first_edge, *high_point = adjacency->high_point;
    uint32_t begin = rows[p], end = rows[q], count = adjacency->edge_count;
    for (uint32_t r = p; r < q; r++)
        high_point[rows[r]] |= ROW_START;
    for (uint32_t i = begin, first = count; i < end; i++) {
        uint32_t high = high_point[i] & ~ROW_START;
        first += (count - first) & -(high_point[i] >= ROW_START);
        uint32_t known = edge_to[high], is_new = known <= first;
        high_point[count] = high;
        count += is_new;
        edge_to[high] = known += (count - known) & -is_new;
        block[i - begin] = (ew_keyed){known - 1, adjacency->half_edges[i]};
    }
    block[end - begin].key = count;
    for (uint32_t r = p; r < q; r++)
        rows[r] = block[rows[r] - begin].key;
    adjacency->edge_count = count;
}

/* Sorts a block of half-edges by their edges, which are the last that were numbered. */
static void group_by_edge(ew_adjacency *adjacency, uint32_t first_edge, ew_range half_edges,
                          const ew_keyed *block)
{
    uint32_t *sizes = adjacency->first_half_edge, count = adjacency->edge_count;
    memset(sizes + first_edge, 0, (count - first_edge) * sizeof *sizes);
    for (uint32_t i = 0; i < half_edges.count; i++)
        sizes[block[i].key]++;
    for (uint32_t e = first_edge, sum = half_edges.first; e < count; e++)
        sizes[e] = sum += sizes[e];
    for (uint32_t i = half_edges.count; i-- > 0;)
        adjacency->half_edges[--sizes[block[i].key]] = block[i].value;
    sizes[count] = half_edges.first + half_edges.count;
}

static ew_status sort_long_rows(ew_adjacency *adjacency, ew_arena *arena)
{
    for (uint32_t p = 0; p < adjacency->point_count; p++) {
        uint32_t first = adjacency->first_edge[p], end = adjacency->first_edge[p + 1];
        if (end - first <= LONG_ROW)
            continue;
        if (!adjacency->sorted_edges)
            EW_NEW(adjacency->sorted_edges, arena, adjacency->edge_count);
        for (uint32_t e = first; e < end; e++)
            adjacency->sorted_edges[e] = (ew_keyed){adjacency->high_point[e], e};
        EW_TRY(ew_sort_keyed(adjacency->sorted_edges + first, end - first, arena));
    }
    return EW_OK;
}

static ew_status build(ew_adjacency *adjacency, uint32_t **edge_of, const ew_primitives *lists,
                       size_t list_count, const uint32_t *point_of, uint32_t point_count,
                       ew_arena *arena)
{
    *adjacency = (ew_adjacency){point_of, point_count};
    size_t total = 0;
    for (const ew_primitives *list = lists; list < lists + list_count; list++) {
        assert(list->corners == 2 ||
               ((list->corners == 3 || list->corners == 4) && total == adjacency->first_line));
        total += half_edge_count(*list);
        if (total >= EW_NONE || point_count >= ROW_START)
            return EW_NO_MEMORY;
        if (list->corners > 2)
            adjacency->first_line = (uint32_t)total;
    }
    EW_NEW_ZEROED(adjacency->first_edge, arena, (size_t)point_count + 2);
    EW_NEW(adjacency->high_point, arena, total + 1);
    if (edge_of)
        EW_NEW_NONE(*edge_of, arena, total);
    else
        EW_NEW(adjacency->first_half_edge, arena, total + 1);
    EW_NEW(adjacency->half_edges, arena, total);

    ew_mark mark = ew_arena_mark(arena);
    uint32_t *edge_to, *rows = adjacency->first_edge;
    ew_keyed *block;
    EW_NEW_ZEROED(edge_to, arena, point_count);
    EW_NEW(block, arena, total + 1);
    scatter(NULL, rows + 2, lists, list_count, point_of);
    for (uint32_t p = 0; p < point_count; p++)
        rows[p + 2] += rows[p + 1];
    scatter(adjacency, rows + 1, lists, list_count, point_of);
    for (uint32_t p = 0, q = 0; p < point_count; p = q) {
        while (q < point_count && rows[q] - rows[p] < BLOCK)
            q++;
        ew_range half_edges = {rows[p], rows[q] - rows[p]};
        uint32_t first_edge = adjacency->edge_count;
        number_edges(adjacency, p, q, edge_to, block);
        if (!edge_of)
            group_by_edge(adjacency, first_edge, half_edges, block);
        for (uint32_t i = 0; edge_of && i < half_edges.count; i++)
            (*edge_of)[block[i].value] = block[i].key;
    }
    rows[point_count] = adjacency->edge_count;
    ew_arena_rewind(arena, mark);
    return sort_long_rows(adjacency, arena);
}

ew_status ew_adjacency_build(ew_adjacency *adjacency, const ew_primitives *lists, size_t list_count,
                             const uint32_t *point_of, uint32_t point_count, ew_arena *arena)
{
    return build(adjacency, NULL, lists, list_count, point_of, point_count, arena);
}

ew_status ew_adjacency_number(ew_adjacency *adjacency, uint32_t **edge_of,
                              const ew_primitives *lists, size_t list_count,
                              const uint32_t *point_of, uint32_t point_count, ew_arena *arena)
{
    return build(adjacency, edge_of, lists, list_count, point_of, point_count, arena);
}

uint32_t ew_adjacency_find(const ew_adjacency *adjacency, uint32_t a, uint32_t b)
{
    uint32_t low = a < b ? a : b, high = a < b ? b : a;
    uint32_t first = adjacency->first_edge[low], count = adjacency->first_edge[low + 1] - first;
    if (count > LONG_ROW) {
        const ew_keyed *found = adjacency->sorted_edges + first;
        for (; count > 1; count -= count / 2)
            found += found[count / 2].key <= high ? count / 2 : 0;
        return found->key == high ? found->value : EW_NONE;
    }
    for (uint32_t e = first; e < first + count; e++)
        if (adjacency->high_point[e] == high)
            return e;
    return EW_NONE;
}

ew_status ew_mesh_adjacency(ew_adjacency *adjacency, const ew_mesh *mesh, ew_arena *arena)
{
    ew_weld points;
    EW_TRY(ew_mesh_points(&points, mesh, arena));
    return ew_adjacency_build(adjacency, &EW_PRIMITIVES(mesh->triangles, mesh->triangle_count, 3),
                              1, points.welded, points.count, arena);
}

ew_status ew_instances_are_closed(bool *closed, const ew_mesh *meshes, const ew_instance *instances,
                                  size_t count, ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    EW_LIST(ew_vec3) positions = {0};
    EW_LIST(ew_triangle) triangles = {0};
    for (const ew_instance *instance = instances; instance < instances + count; instance++) {
        const ew_mesh *mesh = &meshes[instance->mesh];
        uint32_t base = (uint32_t)positions.count;
        EW_RESERVE(positions, scratch, mesh->vertex_count);
        EW_RESERVE(triangles, scratch, mesh->triangle_count);
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            positions.items[positions.count++] =
                ew_transform(&instance->matrix, mesh->positions[v]);
        for (uint32_t t = 0; t < mesh->triangle_count; t++) {
            const uint32_t *v = mesh->triangles[t].vertex;
            triangles.items[triangles.count++] =
                (ew_triangle){{base + v[0], base + v[1], base + v[2]}};
        }
        if (positions.count >= EW_NONE || triangles.count >= EW_NONE)
            return EW_NO_MEMORY;
    }
    ew_mesh whole = {positions.items, .triangles = triangles.items,
                     .vertex_count = (uint32_t)positions.count,
                     .triangle_count = (uint32_t)triangles.count};
    ew_adjacency adjacency;
    EW_TRY(ew_mesh_adjacency(&adjacency, &whole, scratch));
    *closed = true;
    for (uint32_t e = 0; *closed && e < adjacency.edge_count; e++)
        *closed = ew_adjacency_edge(&adjacency, e).face_count % 2 == 0;
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
