/* Reads the JSON of edgewise-mesh(5) into a rest shape, and dices that into the model's mesh. */
#include "base/text.h"
#include "dice/pose.h"
#include "mesh/bake.h"
#include "read/json_mesh/reader.h"
#include "scene/color.h"

#include <errno.h>

#define ROOT_MEMBERS "version|title|comment|up|tolerance|vertices|systems|weights|sets|passes"
#define UP_AXES "-y|y|z|-z|x|-x" /* in the order of ew_up */

static ew_status read_header(float *tolerance, ew_json_mesh *mesh)
{
    ew_model *model = mesh->builder->model;
    const json_t *version = json_object_get(mesh->root, "version");
    const json_t *title = json_object_get(mesh->root, "title");
    const json_t *up = json_object_get(mesh->root, "up");
    const json_t *given = json_object_get(mesh->root, "tolerance");
    if (version && json_number_value(version) != 1)
        return EW_JSON_FAULT(mesh, "only \"version\" 1 of the mesh format is known");
    if (title && !json_is_string(title))
        return EW_JSON_FAULT(mesh, "\"title\" must be a string");
    if (title)
        EW_NEW_COPY(model->title, mesh->builder->arena, json_string_value(title),
                    json_string_length(title) + 1);
    int axis = ew_json_choice(up ? json_string_value(up) : "y", UP_AXES);
    if (axis < 0)
        return EW_JSON_FAULT(mesh, "\"up\" must be one of %s", UP_AXES);
    model->up = (ew_up)(EW_UP_MINUS_Y + axis);
    model->flags = EW_UNIT_ASSUMED | EW_UP_ASSUMED;
    *tolerance = 0;
    if (given && !(ew_json_float(tolerance, given) && *tolerance > 0))
        return EW_JSON_FAULT(mesh, "\"tolerance\" must be a number above 0");
    return ew_json_check_members(mesh, mesh->root, ROOT_MEMBERS, "the mesh");
}

/* Bakes the triangles for the sake of their normals, three for each. Texture coordinates say which
 * corner each baked vertex came from. Triangles without area are left with zeros. */
static ew_status find_normals(uint32_t **normals, ew_json_mesh *mesh)
{
    size_t count = mesh->triangles.count;
    ew_soup_face *faces;
    ew_uv *labels;
    EW_NEW_ZEROED(*normals, mesh->scratch, 3 * count);
    EW_NEW(faces, mesh->scratch, count);
    EW_NEW(labels, mesh->scratch, 4 * count);
    for (size_t t = 0; t < count; t++) {
        const uint32_t *vertex = mesh->triangles.items[t].vertex;
        faces[t] = (ew_soup_face){{vertex[0], vertex[1], vertex[2], EW_NONE}};
        for (int k = 0; k < 4; k++)
            labels[4 * t + k] = (ew_uv){(float)t, (float)k};
    }
    ew_soup soup = {.points = mesh->positions,
                    .faces = faces,
                    .uvs = labels,
                    .materials = &(ew_material){.texture = EW_NONE},
                    .point_count = mesh->vertex_count,
                    .face_count = count,
                    .material_count = 1};
    ew_mesh baked;
    ew_arena scratch = {0};
    ew_status status = ew_mesh_bake(&baked, &soup, (ew_bake_options){mesh->source->crease_degrees},
                                    mesh->scratch, &scratch);
    ew_arena_free(&scratch);
    for (size_t i = 0; status == EW_OK && i < 3 * (size_t)baked.triangle_count; i++) {
        uint32_t vertex = baked.triangles[i / 3].vertex[i % 3];
        ew_uv label = baked.uvs[vertex];
        (*normals)[3 * (size_t)label.u + (size_t)label.v] = baked.normals[vertex];
    }
    return status;
}

/* The vertices of the rest shape: the file's own, and a copy of one for each further normal. */
typedef struct {
    EW_LIST(uint32_t) origins, normals;
} vertex_table;

static ew_status split_by_normal(vertex_table *table, ew_json_mesh *mesh)
{
    uint32_t *normals;
    bool *is_used;
    ew_map copies = {0};
    EW_TRY(find_normals(&normals, mesh));
    EW_NEW_ZEROED(is_used, mesh->scratch, mesh->vertex_count);
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        uint32_t *vertex = &mesh->triangles.items[i / 3].vertex[i % 3];
        if (!is_used[*vertex] || table->normals.items[*vertex] == normals[i]) {
            is_used[*vertex] = true;
            table->normals.items[*vertex] = normals[i];
            continue;
        }
        ew_digest key = ew_digest_of((uint32_t[]){*vertex, normals[i]}, 2 * sizeof(uint32_t));
        uint32_t original = *vertex;
        EW_TRY(ew_map_intern(vertex, &copies, mesh->scratch, key, table->origins.count));
        if (*vertex == table->origins.count) {
            EW_PUSH(table->origins, mesh->scratch, original);
            EW_PUSH(table->normals, mesh->scratch, normals[i]);
        }
    }
    return EW_OK;
}

static void *gather(ew_json_mesh *mesh, const vertex_table *table, const void *items, size_t size)
{
    char *gathered = ew_arena_alloc(mesh->builder->arena, table->origins.count, size);
    for (size_t v = 0; gathered && v < table->origins.count; v++)
        memcpy(gathered + v * size, (const char *)items + table->origins.items[v] * size, size);
    return gathered;
}

static ew_status gather_floats(ew_json_mesh *mesh, const vertex_table *table, const char *tag,
                               const float *items, size_t width)
{
    if (!width)
        return EW_OK;
    EW_ALLOCATED(items, gather(mesh, table, items, width * sizeof *items));
    EW_PUSH(mesh->extras, mesh->builder->arena,
            ew_section_of(tag, items, width * table->origins.count, sizeof *items));
    return EW_OK;
}

static ew_status make_rest_shape(ew_mesh *rest, ew_json_mesh *mesh)
{
    ew_arena *arena = mesh->builder->arena;
    vertex_table table = {0};
    EW_RESERVE(table.normals, mesh->scratch, mesh->vertex_count);
    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        ew_double3 normal = mesh->normals ? d3_unit(d3_of(mesh->normals[v])) : (ew_double3){0};
        EW_PUSH(table.origins, mesh->scratch, v);
        EW_PUSH(table.normals, mesh->scratch, ew_normal_pack(d3_round(normal)));
        bounds = ew_box_add(bounds, mesh->positions[v]);
    }
    if (!mesh->normals)
        EW_TRY(split_by_normal(&table, mesh));
    EW_TRY(gather_floats(mesh, &table, EW_TAG_VALUES, mesh->values, mesh->stride));
    EW_TRY(gather_floats(mesh, &table, EW_TAG_WEIGHTS, mesh->weights, mesh->system_count));
    *rest = (ew_mesh){
        .textures = mesh->textures.items,
        .extras = mesh->extras.items,
        .vertex_count = (uint32_t)table.origins.count,
        .drawn_vertex_count = (uint32_t)table.origins.count,
        .triangle_count = (uint32_t)mesh->triangles.count,
        .edge_count = (uint32_t)mesh->lines.count,
        .run_count = (uint32_t)mesh->runs.count,
        .texture_count = (uint32_t)mesh->textures.count,
        .extra_count = (uint32_t)mesh->extras.count,
        .totals = {.triangles = mesh->triangles.count,
                   .lines = mesh->lines.count,
                   .bounds = bounds},
    };
    EW_ALLOCATED(rest->positions, gather(mesh, &table, mesh->positions, sizeof(ew_vec3)));
    if (mesh->uvs)
        EW_ALLOCATED(rest->uvs, gather(mesh, &table, mesh->uvs, sizeof(ew_uv)));
    EW_NEW_COPY(rest->normals, arena, table.normals.items, rest->vertex_count);
    EW_NEW_COPY(rest->triangles, arena, mesh->triangles.items, rest->triangle_count);
    EW_NEW_COPY(rest->edges, arena, mesh->lines.items, rest->edge_count);
    EW_NEW_COPY(rest->runs, arena, mesh->runs.items, rest->run_count);
    return EW_OK;
}

static ew_status read_mesh(ew_json_mesh *mesh)
{
    ew_builder *builder = mesh->builder;
    float tolerance;
    EW_TRY(ew_json_read_vertices(mesh));
    EW_TRY(read_header(&tolerance, mesh));
    EW_TRY(ew_json_read_skin(mesh));
    EW_TRY(ew_json_read_sets(mesh));
    EW_TRY(ew_json_read_passes(mesh));

    ew_mesh rest;
    ew_placement placement = {.matrix = EW_IDENTITY};
    uint32_t root;
    EW_TRY(make_rest_shape(&rest, mesh));
    EW_TRY(ew_pose_rest_shape(&placement.target, builder, &rest, tolerance,
                              mesh->source->crease_degrees, mesh->source->error));
    EW_TRY(ew_builder_color(&placement.color, builder, EW_INHERITED));
    return ew_builder_group(&root, builder, mesh->source->name, EW_GROUP_MODEL, &placement, 1, NULL,
                            0);
}

ew_status ew_read_json_mesh(ew_source *source)
{
    ew_bytes text = source->bytes;
    EW_TRY(ew_text_decode(&text, source->scratch, source->path, source->error));
    json_error_t fault;
    errno = 0; /* Jansson calls most failures to allocate faults of syntax */
    json_t *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &fault);
    if (!root && errno == ENOMEM)
        return EW_NO_MEMORY;
    if (!root)
        return EW_FAIL_AT(source->error, EW_BAD_INPUT, source->path,
                          fault.line > 0 ? fault.line : 0, "bad JSON: %s", fault.text);
    ew_status status = read_mesh(&(ew_json_mesh){source, source->builder, source->scratch, root});
    json_decref(root);
    return status;
}
