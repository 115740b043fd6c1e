/* "sets": every kind of face becomes triangles, and every kind of line becomes edges. */
#include "mesh/polygon.h"
#include "read/json_mesh/reader.h"
#include "scene/color.h"

#define SET_KINDS "triangles|polygons|strips|fans|lines|wide_lines|grid"

typedef enum {
    TRIANGLES,
    POLYGONS,
    STRIPS,
    FANS,
    LINES,
    WIDE_LINES,
    GRID,
} set_kind;

typedef struct {
    ew_json_mesh *mesh;
    const char *name;
    set_kind kind;
    EW_LIST(uint32_t) corners; /* of the current primitive */
} set_reader;

static bool read_count(uint32_t *count, const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    *count = number >= 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
    return *count == number;
}

static ew_status check_room(ew_json_mesh *mesh, size_t extra)
{
    if (mesh->triangles.count + mesh->lines.count + extra > EW_MAX_JSON_PRIMITIVES)
        return EW_JSON_OVER_LIMIT(mesh, "has more than the limit of %d triangles and lines",
                                  EW_MAX_JSON_PRIMITIVES);
    return EW_OK;
}

static ew_status add_triangle(ew_json_mesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    /* Strips are joined by degenerate triangles. */
    if (a != b && b != c && c != a)
        EW_PUSH(mesh->triangles, mesh->scratch, (ew_triangle){{a, b, c}});
    return EW_OK;
}

static ew_status add_polygon(ew_json_mesh *mesh, const uint32_t *corners, uint32_t count)
{
    EW_RESERVE(mesh->triangles, mesh->scratch, count - 2);
    ew_triangle *made = mesh->triangles.items + mesh->triangles.count;
    EW_TRY(ew_polygon_triangulate(made, mesh->positions, corners, count, mesh->scratch));
    for (uint32_t i = 0; i < count - 2; i++) {
        const uint32_t *place = made[i].vertex;
        EW_TRY(add_triangle(mesh, corners[place[0]], corners[place[1]], corners[place[2]]));
    }
    return EW_OK;
}

static ew_status read_corners(set_reader *set, const json_t *list, size_t index)
{
    ew_json_mesh *mesh = set->mesh;
    size_t count = json_array_size(list), least = set->kind >= LINES ? 2 : 3;
    if (count < least || (set->kind == TRIANGLES && count > 3))
        return EW_JSON_FAULT(mesh, "set \"%s\": item %zu must be a list of %zu%s indices",
                             set->name, index, least, set->kind == TRIANGLES ? "" : " or more");
    if (set->kind == POLYGONS && count > EW_MAX_POLYGON_CORNERS)
        return EW_JSON_OVER_LIMIT(mesh, "set \"%s\": a polygon is over the limit of %d corners",
                                  set->name, EW_MAX_POLYGON_CORNERS);
    EW_TRY(check_room(mesh, count - least + 1));
    set->corners.count = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(list, i);
        uint32_t vertex;
        if (!json_is_number(value))
            return EW_JSON_FAULT(mesh, "set \"%s\": item %zu holds an index that is not a number",
                                 set->name, index);
        if (!read_count(&vertex, value) || vertex >= mesh->vertex_count)
            return EW_JSON_FAULT(mesh,
                                 "set \"%s\": index %.15g in item %zu is out of range; the "
                                 "vertices are 0 to %u",
                                 set->name, json_number_value(value), index,
                                 mesh->vertex_count - 1);
        EW_PUSH(set->corners, mesh->scratch, vertex);
    }
    return EW_OK;
}

static ew_status add_primitive(const set_reader *set)
{
    ew_json_mesh *mesh = set->mesh;
    const uint32_t *c = set->corners.items;
    if (set->kind == POLYGONS)
        return add_polygon(mesh, c, (uint32_t)set->corners.count);
    for (size_t i = set->kind >= LINES ? 1 : 2; i < set->corners.count; i++) {
        if (set->kind >= LINES)
            EW_PUSH(mesh->lines, mesh->scratch, (ew_line){{c[i - 1], c[i]}});
        else if (set->kind == STRIPS)
            EW_TRY(add_triangle(mesh, c[i - 2 + i % 2], c[i - 1 - i % 2], c[i]));
        else
            EW_TRY(add_triangle(mesh, c[0], c[i - 1], c[i]));
    }
    return EW_OK;
}

static ew_status read_grid(const set_reader *set, json_t *grid)
{
    ew_json_mesh *mesh = set->mesh;
    uint32_t first = 0, columns, rows;
    const json_t *start = json_object_get(grid, "first");
    if (!read_count(&columns, json_object_get(grid, "columns")) || columns < 2 ||
        !read_count(&rows, json_object_get(grid, "rows")) || rows < 2 ||
        (start && !read_count(&first, start)))
        return EW_JSON_FAULT(
            mesh,
            "set \"%s\": a grid needs whole \"columns\" and \"rows\" of 2 or more, "
            "and may have the index of its \"first\" vertex",
            set->name);
    if ((uint64_t)columns * rows + first > mesh->vertex_count)
        return EW_JSON_FAULT(mesh, "set \"%s\": the grid is out of range; the vertices are 0 to %u",
                             set->name, mesh->vertex_count - 1);
    EW_TRY(check_room(mesh, 2 * (size_t)(columns - 1) * (rows - 1)));
    for (uint32_t row = 0; row + 1 < rows; row++)
        for (uint32_t at = first + row * columns, end = at + columns - 1; at < end; at++) {
            EW_TRY(add_triangle(mesh, at, at + 1, at + columns + 1));
            EW_TRY(add_triangle(mesh, at, at + columns + 1, at + columns));
        }
    return ew_json_check_members(mesh, grid, "first|columns|rows", set->name);
}

static ew_status read_set(set_reader *set, json_t *object)
{
    ew_json_mesh *mesh = set->mesh;
    void *only = json_object_size(object) == 1 ? json_object_iter(object) : NULL;
    int kind = ew_json_choice(json_object_iter_key(only), SET_KINDS);
    json_t *items = json_object_iter_value(only);
    if (kind < 0)
        return EW_JSON_FAULT(mesh, "set \"%s\" must be an object with one of %s", set->name,
                             SET_KINDS);
    set->kind = kind;
    if (kind == GRID)
        return read_grid(set, items);
    if (!json_is_array(items))
        return EW_JSON_FAULT(mesh, "set \"%s\" must hold a list of lists of indices", set->name);
    for (size_t i = 0; i < json_array_size(items); i++) {
        EW_TRY(read_corners(set, json_array_get(items, i), i));
        EW_TRY(add_primitive(set));
    }
    return EW_OK;
}

ew_status ew_json_read_sets(ew_json_mesh *mesh)
{
    json_t *sets = json_object_get(mesh->root, "sets");
    if (!json_is_object(sets))
        return EW_JSON_FAULT(mesh, "a mesh needs \"sets\", an object of primitive sets by name");
    set_reader set = {mesh};
    json_t *object;
    json_object_foreach (sets, set.name, object) {
        ew_run run = {.triangles.first = (uint32_t)mesh->triangles.count,
                      .edges.first = (uint32_t)mesh->lines.count};
        EW_TRY(read_set(&set, object));
        run.triangles.count = (uint32_t)mesh->triangles.count - run.triangles.first;
        run.edges.count = (uint32_t)mesh->lines.count - run.edges.first;
        run.material = (ew_material){run.edges.count ? EW_INHERITED_EDGE : EW_INHERITED, EW_NONE,
                                     EW_TWO_SIDED};
        uint32_t index = (uint32_t)mesh->runs.count;
        EW_PUSH(mesh->runs, mesh->scratch, run);
        EW_PUSH(mesh->sets, mesh->scratch, (ew_pass_set){index, set.kind == WIDE_LINES});
        EW_TRY(ew_map_put(&mesh->set_indices, mesh->scratch, ew_digest_string(set.name),
                          (ew_value){index}));
    }
    return EW_OK;
}
