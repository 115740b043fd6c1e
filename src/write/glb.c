/* The nodes and the container of a GLB. A submodel is a node with children; a part is a node with a
 * mesh, as is all that a submodel draws by itself. */
#include "write/glb.h"

#include "mesh/split.h"
#include "scene/placements.h"

/* The file's length has 32 bits. */
#define MAX_BINARY_BYTES 4000000000u
#define MAX_JSON_BYTES (UINT32_MAX - MAX_BINARY_BYTES - 64)
#define MAX_NODES 1000000

/* A node cannot shear. Up to this much, which a rotation written with three decimals has, is left
 * out; a part that is sheared by more gets geometry of its own. */
#define MAX_SHEAR 1e-3f

#define FLOAT_DIGITS 9

ew_status ew_glb_append(uint32_t *index, glb_writer *writer, glb_list list, json_t *item)
{
    *index = (uint32_t)json_array_size(writer->lists[list]);
    return json_array_append_new(writer->lists[list], item) ? EW_NO_MEMORY : EW_OK;
}

static size_t padding_of(size_t size)
{
    return -size % 4;
}

ew_status ew_glb_check_room(const glb_writer *writer, uint64_t more)
{
    if (writer->binary_size + more <= MAX_BINARY_BYTES)
        return EW_OK;
    return EW_FAIL(writer->exporter->error, EW_OVER_LIMIT, "does not fit in the 4 GB of a GLB");
}

ew_status ew_glb_view(uint32_t *view, glb_writer *writer, const void *bytes, size_t size,
                      int target)
{
    EW_TRY(ew_glb_check_room(writer, size));
    json_t *made = json_pack("{s:i,s:I,s:I}", "buffer", 0, "byteOffset",
                             (json_int_t)writer->binary_size, "byteLength", (json_int_t)size);
    EW_TRY(ew_glb_append(view, writer, GLB_VIEWS, made));
    if (target && json_object_set_new(made, "target", json_integer(target)))
        return EW_NO_MEMORY;
    EW_PUSH(writer->pieces, &writer->exporter->arena, (ew_bytes){bytes, size});
    writer->binary_size += size + padding_of(size);
    return EW_OK;
}

/* ---- Nodes ---- */

/* Of a matrix that only turns, as x, y, z, w. Each product of two components is a sum of entries;
 * those with the largest component are the most exact. */
static void quaternion_of(double q[4], const ew_affine *turn)
{
    const float(*m)[4] = turn->row;
    const double products[4][4] = {{1.0 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0],
                                    m[0][2] + m[2][0], m[2][1] - m[1][2]},
                                   {m[0][1] + m[1][0], 1.0 - m[0][0] + m[1][1] - m[2][2],
                                    m[1][2] + m[2][1], m[0][2] - m[2][0]},
                                   {m[0][2] + m[2][0], m[1][2] + m[2][1],
                                    1.0 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
                                   {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1],
                                    1.0 + m[0][0] + m[1][1] + m[2][2]}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = products[i][i] > products[best][best] ? i : best;
    const double *row = products[best];
    double length = sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3]);
    for (int i = 0; i < 4; i++)
        q[i] = row[i] / length;
}

static ew_status set_vector(json_t *node, const char *key, ew_vec3 value, float usual)
{
    if (ew_same_point(value, (ew_vec3){usual, usual, usual}))
        return EW_OK;
    return json_object_set_new(node, key, json_pack("[fff]", value.x, value.y, value.z))
               ? EW_NO_MEMORY
               : EW_OK;
}

static ew_status set_transform(json_t *node, ew_affine rigid, ew_vec3 scale)
{
    if (ew_determinant(&rigid) < 0) {
        scale.x = -scale.x;
        for (int r = 0; r < 3; r++)
            rigid.row[r][0] = -rigid.row[r][0];
    }
    double q[4];
    quaternion_of(q, &rigid);
    if ((q[0] != 0 || q[1] != 0 || q[2] != 0) &&
        json_object_set_new(node, "rotation", json_pack("[ffff]", q[0], q[1], q[2], q[3])))
        return EW_NO_MEMORY;
    EW_TRY(set_vector(node, "translation", ew_affine_column(&rigid, 3), 0));
    return set_vector(node, "scale", scale, 1);
}

/* The parent is NULL for the root. */
static ew_status add_node(json_t **node, glb_writer *writer, json_t *parent, const char *name)
{
    uint32_t index;
    *node = json_pack("{s:s}", "name", name);
    EW_TRY(ew_glb_append(&index, writer, GLB_NODES, *node));
    if (!parent)
        return EW_OK;
    if (!json_object_get(parent, "children") &&
        json_object_set_new(parent, "children", json_array()))
        return EW_NO_MEMORY;
    return json_array_append_new(json_object_get(parent, "children"), json_integer(index))
               ? EW_NO_MEMORY
               : EW_OK;
}

/* ---- Meshes ---- */

typedef struct {
    ew_arena *arena;
    EW_LIST(ew_instance) instances;
} instance_list;

static ew_status list_instance(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    instance_list *list = context;
    EW_PUSH(list->instances, list->arena, *instance);
    return EW_OK;
}

static bool has_own_node(const ew_model *model, const ew_group *group,
                         const ew_placement *placement)
{
    return group->kind == EW_GROUP_MODEL && placement->flags & EW_PLACES_GROUP &&
           model->groups[placement->target].kind != EW_GROUP_DETAIL;
}

/* All of a group that does not get a node of its own. */
static ew_status make_shape(glb_shape *shape, glb_writer *writer, const ew_selection *selection,
                            const ew_affine *stretch)
{
    ew_exporter *exporter = writer->exporter;
    const ew_model *model = exporter->model;
    const ew_group *group = &model->groups[selection->group];
    ew_arena_reset(&exporter->scratch);
    instance_list list = {&exporter->scratch};
    ew_placement_cursor cursor = ew_placements_in(model, selection->group, selection->step);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));) {
        if (has_own_node(model, group, placement))
            continue;
        ew_instance instance = {ew_affine_multiply(stretch, &placement->matrix),
                                model->colors[placement->color], placement->target};
        if (placement->flags & EW_PLACES_GROUP)
            EW_TRY(ew_export_each_in(exporter,
                                     &(ew_selection){instance.mesh, EW_NONE, instance.color},
                                     &instance.matrix, list_instance, &list));
        else
            EW_TRY(list_instance(&list, &instance, NULL));
    }
    return ew_glb_shape(shape, writer, list.instances.items, list.instances.count);
}

/* EW_NONE if the group draws nothing by itself. */
static ew_status find_mesh(uint32_t *mesh, glb_writer *writer, const ew_selection *selection,
                           const ew_affine *stretch)
{
    ew_exporter *exporter = writer->exporter;
    ew_digest key = ew_digest_chain((ew_digest){selection->group}, stretch, sizeof *stretch);
    const ew_value *known = ew_map_find(&writer->shapes, key);
    glb_shape *shape = known ? known->pointer : NULL;
    if (!shape) {
        EW_NEW(shape, &exporter->arena, 1);
        EW_TRY(make_shape(shape, writer, selection, stretch));
        EW_TRY(ew_map_put(&writer->shapes, &exporter->arena, key, (ew_value){.pointer = shape}));
    }
    key = ew_digest_chain(key, &selection->color, sizeof selection->color);
    known = ew_map_find(&writer->meshes, key);
    *mesh = known ? (uint32_t)known->number : EW_NONE;
    if (known || !shape->primitives.count)
        return EW_OK;
    const ew_model *model = exporter->model;
    EW_TRY(ew_glb_mesh(mesh, writer, shape, selection->color,
                       model->text + model->groups[selection->group].name));
    return ew_map_put(&writer->meshes, &exporter->arena, key, (ew_value){*mesh});
}

/* ---- The tree ---- */

static ew_status add_group(glb_writer *writer, json_t *parent, const ew_selection *selection,
                           const ew_affine *matrix);

/* `stretch` is what the node could not take of its matrix, and so goes to all below it. */
static ew_status fill_node(json_t *node, glb_writer *writer, const ew_selection *selection,
                           const ew_affine *stretch)
{
    const ew_model *model = writer->exporter->model;
    const ew_group *group = &model->groups[selection->group];
    uint32_t mesh;
    EW_TRY(find_mesh(&mesh, writer, selection, stretch));
    if (mesh != EW_NONE && json_object_set_new(node, "mesh", json_integer(mesh)))
        return EW_NO_MEMORY;
    ew_placement_cursor cursor = ew_placements_in(model, selection->group, selection->step);
    for (const ew_placement *placement;
         group->kind == EW_GROUP_MODEL && (placement = ew_next_placement(&cursor));) {
        if (!has_own_node(model, group, placement))
            continue;
        ew_affine matrix = ew_affine_multiply(stretch, &placement->matrix);
        ew_color color = ew_color_resolve(model->colors[placement->color], selection->color);
        EW_TRY(
            add_group(writer, node, &(ew_selection){placement->target, EW_NONE, color}, &matrix));
    }
    return EW_OK;
}

static bool shears(const ew_affine *stretch)
{
    for (int r = 0; r < 3; r++)
        if (fabsf(stretch->row[r][(r + 1) % 3]) > MAX_SHEAR ||
            fabsf(stretch->row[(r + 1) % 3][r]) > MAX_SHEAR || !(stretch->row[r][r] > MAX_SHEAR))
            return true;
    return false;
}

static ew_status add_group(glb_writer *writer, json_t *parent, const ew_selection *selection,
                           const ew_affine *matrix)
{
    const ew_model *model = writer->exporter->model;
    const ew_group *group = &model->groups[selection->group];
    ew_affine rigid;
    ew_affine stretch;
    ew_affine_split(&rigid, &stretch, matrix);
    ew_vec3 scale = {1, 1, 1};
    if (group->kind != EW_GROUP_MODEL && !shears(&stretch)) {
        scale = (ew_vec3){stretch.row[0][0], stretch.row[1][1], stretch.row[2][2]};
        stretch = EW_IDENTITY;
    }
    json_t *node;
    EW_TRY(add_node(&node, writer, parent, model->text + group->name));
    EW_TRY(set_transform(node, rigid, scale));
    return fill_node(node, writer, selection, &stretch);
}

/* Stops counting once it is past the limit. */
static void count_nodes(size_t *count, const ew_model *model, uint32_t index, uint32_t step)
{
    const ew_group *group = &model->groups[index];
    ++*count;
    ew_placement_cursor cursor = ew_placements_in(model, index, step);
    for (const ew_placement *placement;
         group->kind == EW_GROUP_MODEL && (placement = ew_next_placement(&cursor));) {
        if (*count <= MAX_NODES && has_own_node(model, group, placement))
            count_nodes(count, model, placement->target, EW_NONE);
    }
}

static ew_status add_root(glb_writer *writer)
{
    ew_exporter *exporter = writer->exporter;
    const ew_model *model = exporter->model;
    size_t count = 0;
    count_nodes(&count, model, exporter->selection.group, exporter->selection.step);
    if (count > MAX_NODES)
        return EW_FAIL(exporter->error, EW_OVER_LIMIT, "would be a GLB of more than %d nodes",
                       MAX_NODES);
    json_t *root;
    float metres = model->metres_per_unit;
    EW_TRY(
        add_node(&root, writer, NULL, model->text + model->groups[exporter->selection.group].name));
    EW_TRY(set_transform(root, exporter->turn, (ew_vec3){metres, metres, metres}));
    ew_double3 origin = exporter->coordinates.origin;
    if (exporter->coordinates.has_origin &&
        json_object_set_new(root, "translation", json_pack("[fff]", origin.x, origin.y, origin.z)))
        return EW_NO_MEMORY;
    return fill_node(root, writer, &exporter->selection, &EW_IDENTITY);
}

/* ---- The file ---- */

static ew_status fill_document(json_t *document, const glb_writer *writer)
{
    static const char *const keys[GLB_LIST_COUNT] = {"nodes",     "meshes",      "materials",
                                                     "textures",  "images",      "samplers",
                                                     "accessors", "bufferViews", "extensionsUsed"};
    int failed = 0;
    for (int list = 0; list < GLB_LIST_COUNT; list++)
        if (json_array_size(writer->lists[list]))
            failed |= json_object_set(document, keys[list], writer->lists[list]);
    if (writer->binary_size)
        failed |= json_object_set_new(
            document, "buffers",
            json_pack("[{s:I}]", "byteLength", (json_int_t)writer->binary_size));
    return failed ? EW_NO_MEMORY : EW_OK;
}

static void write_chunk_header(ew_sink *sink, uint64_t size, const char type[4])
{
    ew_sink_bytes(sink, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    ew_sink_bytes(sink, type, 4);
}

static ew_status write_file(const glb_writer *writer, const char *json, size_t length)
{
    ew_sink *sink = &writer->exporter->sink;
    size_t padded = length + padding_of(length);
    if (padded > MAX_JSON_BYTES)
        EW_TRY(ew_glb_check_room(writer, padded - MAX_JSON_BYTES));
    uint32_t version_and_size[] = {2, 20 + padded +
                                          (writer->binary_size ? 8 + writer->binary_size : 0)};
    ew_sink_text(sink, "glTF");
    ew_sink_bytes(sink, version_and_size, sizeof version_and_size);
    write_chunk_header(sink, padded, "JSON");
    ew_sink_bytes(sink, json, length);
    ew_sink_bytes(sink, "   ", padding_of(length));
    if (writer->binary_size)
        write_chunk_header(sink, writer->binary_size, "BIN");
    for (size_t p = 0; p < writer->pieces.count; p++) {
        ew_bytes piece = writer->pieces.items[p];
        ew_sink_bytes(sink, piece.data, piece.size);
        ew_sink_bytes(sink, "\0\0", padding_of(piece.size));
    }
    return EW_OK;
}

typedef struct {
    ew_arena *arena;
    EW_LIST(char) text;
    ew_status status; /* Jansson carries on after a failure to write a key */
} json_text;

static ew_status append_text(json_text *json, const char *bytes, size_t size)
{
    EW_RESERVE(json->text, json->arena, size);
    memcpy(json->text.items + json->text.count, bytes, size);
    json->text.count += size;
    return EW_OK;
}

static int take_text(const char *bytes, size_t size, void *context)
{
    json_text *json = context;
    if (json->status == EW_OK)
        json->status = append_text(json, bytes, size);
    return json->status == EW_OK ? 0 : -1;
}

static ew_status write_document(glb_writer *writer, json_t *document)
{
    for (int list = 0; list < GLB_LIST_COUNT; list++)
        EW_ALLOCATED(writer->lists[list], json_array());
    EW_TRY(add_root(writer));
    EW_TRY(fill_document(document, writer));
    int digits = writer->exporter->coordinates.has_origin ? DBL_DIG : FLOAT_DIGITS;
    json_text json = {&writer->exporter->scratch};
    if (json_dump_callback(document, take_text, &json, JSON_COMPACT | JSON_REAL_PRECISION(digits)))
        return EW_NO_MEMORY;
    return write_file(writer, json.text.items, json.text.count);
}

ew_status ew_write_glb(ew_exporter *exporter)
{
    json_t *document;
    EW_ALLOCATED(document, json_pack("{s:{s:s,s:s},s:i,s:[{s:[i]}]}", "asset", "version", "2.0",
                                     "generator", PACKAGE_NAME, "scene", 0, "scenes", "nodes", 0));
    glb_writer writer = {exporter};
    ew_status status = write_document(&writer, document);
    json_decref(document);
    for (int list = 0; list < GLB_LIST_COUNT; list++)
        json_decref(writer.lists[list]);
    return status;
}
