/* Finds the sides of triangles on which a mesh's pairs and creases lie. */
#include "mesh/weld.h"
#include "write/glb.h"

typedef struct {
    uint32_t low, high; /* points; equal in a free slot */
    uint32_t side;      /* what the next side found here is marked with */
    uint32_t run;       /* of the first side, for a crease */
} line_slot;

typedef struct {
    line_slot *slots;
    size_t mask;
    const uint32_t *welded;
} line_table;

static inline line_slot *find_slot(const line_table *table, uint32_t from, uint32_t to,
                                   line_slot *key)
{
    uint32_t a = table->welded[from];
    uint32_t b = table->welded[to];
    *key = (line_slot){a < b ? a : b, a < b ? b : a};
    size_t at = ((uint64_t)key->low << 32 | key->high) * 0x9E3779B97F4A7C15u >> 32;
    for (;; at++) {
        line_slot *slot = &table->slots[at & table->mask];
        if (slot->low == slot->high || (slot->low == key->low && slot->high == key->high))
            return slot;
    }
}

static void add_line(const line_table *table, uint32_t from, uint32_t to, uint32_t side)
{
    line_slot key;
    line_slot *slot = find_slot(table, from, to, &key);
    if (slot->low == slot->high && key.low != key.high)
        *slot = (line_slot){key.low, key.high, side};
}

/* A silhouette is given once. A hard side is given again only within one primitive. */
static inline uint32_t take_side(line_slot *slot, uint32_t run)
{
    uint32_t side = slot->side;
    if (side == GLB_SIDE_HARD_AGAIN)
        return slot->run == run ? side : GLB_SIDE_HIDDEN;
    slot->side = side == GLB_SIDE_HARD ? GLB_SIDE_HARD_AGAIN : GLB_SIDE_HIDDEN;
    slot->run = run;
    return side;
}

static ew_status mark_sides(uint32_t *sides, const ew_mesh *mesh, ew_arena *scratch)
{
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, mesh->positions, mesh->vertex_count, 0, scratch));
    line_table table = {.mask = 15, .welded = weld.welded};
    while (table.mask < 2 * ((size_t)mesh->pair_count + mesh->crease_count))
        table.mask = 2 * table.mask + 1;
    EW_NEW_ZEROED(table.slots, scratch, table.mask + 1);
    for (uint32_t c = 0; c < mesh->crease_count; c++)
        add_line(&table, mesh->creases[c].vertex[0], mesh->creases[c].vertex[1], GLB_SIDE_HARD);
    for (uint32_t p = 0; p < mesh->pair_count; p++)
        add_line(&table, mesh->pairs[p].p0, mesh->pairs[p].p1, p << 2 | GLB_SIDE_SILHOUETTE);

    for (uint32_t r = 0; r < mesh->run_count; r++) {
        ew_range range = mesh->runs[r].triangles;
        for (size_t t = range.first; t < range.first + range.count; t++)
            for (int k = 0; k < 3; k++) {
                const uint32_t *vertex = mesh->triangles[t].vertex;
                line_slot key;
                sides[3 * t + k] =
                    take_side(find_slot(&table, vertex[k], vertex[(k + 1) % 3], &key), r);
            }
    }
    return EW_OK;
}

ew_status ew_glb_sides(const uint32_t **sides, glb_writer *writer, uint32_t mesh)
{
    ew_exporter *exporter = writer->exporter;
    const ew_mesh *given = &exporter->model->meshes[mesh];
    ew_digest key = ew_digest_of(&mesh, sizeof mesh);
    const ew_value *known = ew_map_find(&writer->sides, key);
    *sides = known ? known->pointer : NULL;
    if (known || (!given->pair_count && !given->crease_count))
        return EW_OK;
    uint32_t *made;
    EW_NEW(made, &exporter->arena, 3 * (size_t)given->triangle_count);
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    EW_TRY(mark_sides(made, given, &exporter->scratch));
    ew_arena_rewind(&exporter->scratch, mark);
    *sides = made;
    return ew_map_put(&writer->sides, &exporter->arena, key, (ew_value){.pointer = made});
}
