#include "write/exporter.h"

#include "mesh/adjacency.h"

ew_status ew_export_points(const ew_point_set **result, ew_exporter *exporter, uint32_t index,
                           ew_point_users users)
{
    const ew_mesh *mesh = &exporter->model->meshes[index];
    if (!exporter->point_sets)
        EW_NEW_ZEROED(exporter->point_sets, &exporter->arena, exporter->model->mesh_count);
    ew_point_set *set = &exporter->point_sets[index][users];
    *result = set;
    bool of_edges = users == EW_OF_EDGES;
    size_t count = of_edges ? 2 * (size_t)mesh->edge_count : 3 * (size_t)mesh->triangle_count;
    if (set->count || !count)
        return EW_OK;
    const uint32_t *vertices =
        of_edges ? (const uint32_t *)mesh->edges : (const uint32_t *)mesh->triangles;
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    ew_weld weld;
    EW_TRY(ew_mesh_points(&weld, mesh, &exporter->scratch));
    uint32_t *numbers;
    EW_NEW_NONE(numbers, &exporter->scratch, weld.count);
    EW_NEW(set->points, &exporter->arena, weld.count);
    EW_NEW(set->of_vertex, &exporter->arena, mesh->vertex_count);
    for (size_t i = 0; i < count; i++) {
        uint32_t point = weld.welded[vertices[i]];
        if (numbers[point] == EW_NONE) {
            numbers[point] = set->count;
            set->points[set->count++] = weld.positions[point];
        }
        set->of_vertex[vertices[i]] = numbers[point];
    }
    ew_arena_rewind(&exporter->scratch, mark);
    return EW_OK;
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
