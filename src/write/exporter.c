#include "write/exporter.h"

#include "mesh/adjacency.h"

/* How many of a point's copies are tried for a match. A miss costs only a repeated point. */
#define COPY_SEARCH_LIMIT 12

typedef struct {
    const ew_rgba *colors; /* of the run at hand, or NULL */
    uint32_t run_start;    /* its first point */
    uint32_t *latest;      /* for each welded point, its newest copy */
    uint32_t *earlier;     /* for each copy, the one before it */
} point_copies;

static uint32_t find_copy(ew_point_set *set, point_copies *copies, uint32_t point,
                          ew_point_source source)
{
    uint32_t copy = copies->latest[point];
    for (int tries = 0; copy != EW_NONE && copy >= copies->run_start && tries < COPY_SEARCH_LIMIT;
         tries++) {
        if (!copies->colors ||
            ew_rgba_equal(copies->colors[set->sources[copy].vertex], copies->colors[source.vertex]))
            return copy;
        copy = copies->earlier[copy];
    }
    set->sources[set->count] = source;
    copies->earlier[set->count] = copies->latest[point];
    return copies->latest[point] = set->count++;
}

static ew_status split_points(ew_point_set *set, ew_exporter *exporter, const ew_mesh *mesh,
                              const ew_weld *weld)
{
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    point_copies copies;
    EW_NEW_NONE(copies.latest, &exporter->scratch, weld->count);
    EW_NEW(copies.earlier, &exporter->scratch, corner_count);
    EW_NEW(set->sources, &exporter->scratch, corner_count);
    EW_NEW(set->of_corner, &exporter->arena, corner_count);
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        ew_range range = mesh->runs[r].triangles;
        copies.colors =
            mesh->runs[r].material.flags & EW_VERTEX_COLORS ? ew_mesh_colors(mesh) : NULL;
        copies.run_start = set->count;
        for (size_t t = range.first; t < range.first + range.count; t++)
            for (int k = 0; k < 3; k++) {
                uint32_t vertex = mesh->triangles[t].vertex[k];
                set->of_corner[3 * t + k] =
                    find_copy(set, &copies, weld->welded[vertex], (ew_point_source){vertex, r});
            }
    }
    EW_NEW_COPY(set->sources, &exporter->arena, set->sources, set->count);
    EW_NEW(set->points, &exporter->arena, set->count);
    for (uint32_t p = 0; p < set->count; p++)
        set->points[p] = mesh->positions[set->sources[p].vertex];
    return EW_OK;
}

static ew_status number_points(ew_point_set *set, ew_exporter *exporter, const ew_mesh *mesh,
                               const ew_weld *weld, bool of_edges)
{
    size_t count = of_edges ? 2 * (size_t)mesh->edge_count : 3 * (size_t)mesh->triangle_count;
    const uint32_t *vertices =
        of_edges ? (const uint32_t *)mesh->edges : (const uint32_t *)mesh->triangles;
    uint32_t *numbers;
    EW_NEW_NONE(numbers, &exporter->scratch, weld->count);
    EW_NEW(set->points, &exporter->arena, weld->count);
    EW_NEW(set->of_vertex, &exporter->arena, mesh->vertex_count);
    for (size_t i = 0; i < count; i++) {
        uint32_t point = weld->welded[vertices[i]];
        if (numbers[point] == EW_NONE) {
            numbers[point] = set->count;
            set->points[set->count++] = weld->positions[point];
        }
        set->of_vertex[vertices[i]] = numbers[point];
    }
    return EW_OK;
}

ew_status ew_export_points(const ew_point_set **result, ew_exporter *exporter, uint32_t index,
                           ew_point_users users)
{
    const ew_mesh *mesh = &exporter->model->meshes[index];
    if (!exporter->point_sets)
        EW_NEW_ZEROED(exporter->point_sets, &exporter->arena, exporter->model->mesh_count);
    ew_point_set *set = &exporter->point_sets[index][users];
    *result = set;
    if (set->count || !(users == EW_OF_EDGES ? mesh->edge_count : mesh->triangle_count))
        return EW_OK;
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    ew_weld weld;
    EW_TRY(ew_mesh_points(&weld, mesh, &exporter->scratch));
    EW_TRY(users == EW_OF_COLORED_TRIANGLES
               ? split_points(set, exporter, mesh, &weld)
               : number_points(set, exporter, mesh, &weld, users == EW_OF_EDGES));
    ew_arena_rewind(&exporter->scratch, mark);
    return EW_OK;
}

static ew_status find_coloring(void *context, const ew_visit *at)
{
    ew_vertex_coloring *coloring = context;
    const ew_mesh *mesh = at->mesh;
    const ew_rgba *colors = ew_mesh_colors(mesh);
    for (uint32_t r = 0; colors && r < mesh->run_count; r++) {
        const ew_run *run = &mesh->runs[r];
        if (!(run->material.flags & EW_VERTEX_COLORS))
            continue;
        for (uint32_t t = 0; t < run->triangles.count && *coloring != EW_MIXED_VERTEX_COLORS; t++) {
            const uint32_t *v = mesh->triangles[run->triangles.first + t].vertex;
            bool is_flat = ew_rgba_equal(colors[v[0]], colors[v[1]]) &&
                           ew_rgba_equal(colors[v[0]], colors[v[2]]);
            *coloring = is_flat ? EW_FLAT_VERTEX_COLORS : EW_MIXED_VERTEX_COLORS;
        }
    }
    return EW_OK;
}

ew_status ew_export_coloring(ew_vertex_coloring *coloring, ew_exporter *exporter)
{
    *coloring = EW_NO_VERTEX_COLORS;
    return ew_export_each(exporter, find_coloring, coloring);
}

char *ew_put_hex_color(char *to, ew_rgba color)
{
    const uint8_t channels[] = {color.r, color.g, color.b, color.a};
    for (int i = 0; i < (color.a == 255 ? 3 : 4); i++) {
        *to++ = "0123456789ABCDEF"[channels[i] >> 4];
        *to++ = "0123456789ABCDEF"[channels[i] & 15];
    }
    return to;
}

void ew_color_name(char name[EW_COLOR_NAME_SIZE], const ew_model *model, ew_color color)
{
    const ew_named_color *named = ew_palette_find(model->palette, color.code);
    if (named && !memcmp(&named->color.face, &color.face, sizeof color.face)) {
        size_t length = strspn(named->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
                                            "abcdefghijklmnopqrstuvwxyz0123456789");
        name = ew_put_bytes(name, named->name, length);
        *name++ = '_';
    }
    *ew_put_hex_color(name, color.face) = '\0';
}
