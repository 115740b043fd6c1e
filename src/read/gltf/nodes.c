/* Makes the scene graph of a glTF's default scene: its visible nodes, their instances, and a shape
 * for each pose that a mesh has. */
#include "read/gltf/reader.h"

typedef struct {
    ew_pose local;
    const ew_pose *world; /* NULL until a skin needs it */
    uint32_t parent;      /* or EW_NONE */
    bool is_made;
} node_state;

typedef struct {
    gltf_reader *reader;
    node_state *states;
    EW_LIST(ew_scene_node) nodes; /* the file's, and then ours */
    ew_map shape_numbers;
    const ew_pose **joints; /* for each skin, once it is used */
    uint64_t drawn_count, instance_count;
} graph_maker;

/* ---- Poses ---- */

/* The rotation is a quaternion x, y, z, w of any length. */
static ew_pose pose_of(const double translation[3], const double q[4], const double scale[3])
{
    double square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    double factor = square > 0 ? 2 / square : 0;
    ew_pose pose = {.position = {translation[0], translation[1], translation[2]}};
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        pose.linear.row[i][i] = (float)((1 - factor * (q[j] * q[j] + q[k] * q[k])) * scale[i]);
        pose.linear.row[j][i] = (float)(factor * (q[i] * q[j] + q[k] * q[3]) * scale[i]);
        pose.linear.row[k][i] = (float)(factor * (q[i] * q[k] - q[j] * q[3]) * scale[i]);
    }
    return pose;
}

static ew_pose pose_of_columns(const double matrix[16])
{
    ew_pose pose = {.position = {matrix[12], matrix[13], matrix[14]}};
    for (int i = 0; i < 9; i++)
        pose.linear.row[i % 3][i / 3] = (float)matrix[i / 3 * 4 + i % 3];
    return pose;
}

static ew_pose local_pose(gltf_reader *reader, const json_t *node)
{
    double matrix[16], translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    bool has_parts = ew_gltf_numbers(translation, 3, reader, node, "translation");
    has_parts |= ew_gltf_numbers(rotation, 4, reader, node, "rotation");
    has_parts |= ew_gltf_numbers(scale, 3, reader, node, "scale");
    if (ew_gltf_numbers(matrix, 16, reader, node, "matrix"))
        return pose_of_columns(matrix);
    return has_parts ? pose_of(translation, rotation, scale) : EW_IDENTITY_POSE;
}

/* A scale of zero on every axis is a way to hide a node. */
static bool has_size(const ew_pose *pose)
{
    for (int i = 0; i < 9; i++)
        if (pose->linear.row[i / 3][i % 3] != 0)
            return true;
    return false;
}

static ew_status refuse_depth(const graph_maker *maker)
{
    return EW_SOURCE_FAIL(maker->reader->source, EW_OVER_LIMIT,
                          "its nodes nest more than %d deep, or hold each other", EW_MAX_NESTING);
}

static ew_status find_world_pose(graph_maker *maker, uint32_t index, int depth)
{
    node_state *state = &maker->states[index];
    if (state->parent == EW_NONE)
        state->world = &state->local;
    if (state->world)
        return EW_OK;
    if (depth > EW_MAX_NESTING)
        return refuse_depth(maker);
    EW_TRY(find_world_pose(maker, state->parent, depth + 1));
    ew_pose world = ew_pose_multiply(maker->states[state->parent].world, &state->local);
    EW_NEW_COPY(state->world, maker->reader->scratch, &world, 1);
    return EW_OK;
}

/* Leaves the values as they are if the accessor has no data. */
static void read_element(double *values, const gltf_accessor *accessor, uint32_t index)
{
    float floats[16];
    if (!accessor->data)
        return;
    ew_gltf_convert(floats, accessor, &index, 1);
    for (size_t k = 0; k < accessor->width; k++)
        values[k] = floats[k];
}

/* ---- Shapes ---- */

static ew_status pose_joints(const ew_pose **result, graph_maker *maker, const json_t *skin)
{
    gltf_reader *reader = maker->reader;
    const json_t *joints = ew_gltf_array(reader, skin, "joints");
    size_t count = json_array_size(joints);
    gltf_accessor matrices;
    EW_TRY(ew_gltf_accessor(&matrices, reader, skin, "inverseBindMatrices", 16, 16));
    if (matrices.data && matrices.count < count)
        return EW_GLTF_REJECT(reader, skin, "has more joints than inverse bind matrices");
    ew_pose *poses;
    EW_NEW(poses, reader->scratch, count);
    for (uint32_t j = 0; j < count; j++) {
        uint32_t node = ew_gltf_as_index(reader, json_array_get(joints, j), GLTF_NODES);
        if (node == EW_NONE)
            return EW_BAD_INPUT;
        EW_TRY(find_world_pose(maker, node, 0));
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        read_element(matrix, &matrices, j);
        ew_pose unbind = pose_of_columns(matrix);
        poses[j] = ew_pose_multiply(maker->states[node].world, &unbind);
    }
    *result = poses;
    return EW_OK;
}

/* Only its joints move a skinned mesh. It stays in the tree, so its node's pose is undone. */
static ew_status bind_skin(gltf_shape *shape, graph_maker *maker, uint32_t node, uint32_t skin)
{
    gltf_reader *reader = maker->reader;
    const json_t *json = ew_gltf_item(reader, GLTF_SKINS, skin);
    if (!maker->joints[skin])
        EW_TRY(pose_joints(&maker->joints[skin], maker, json));
    shape->joints = maker->joints[skin];
    shape->joint_count = json_array_size(ew_gltf_array(reader, json, "joints"));
    EW_TRY(find_world_pose(maker, node, 0));
    const ew_pose *world = maker->states[node].world;
    if (ew_determinant(&world->linear) == 0)
        return EW_GLTF_REJECT(reader, ew_gltf_item(reader, GLTF_NODES, node),
                              "has a skin, and is scaled flat");
    shape->from_world.linear = ew_affine_inverse(&world->linear);
    shape->from_world.position =
        d3_transform_vector(&shape->from_world.linear, d3_scale(world->position, -1));
    return EW_OK;
}

/* The node may be EW_NONE. Nodes share a shape if they have no skin, and the same weights. */
static ew_status find_shape(uint32_t *number, graph_maker *maker, uint32_t mesh, uint32_t node)
{
    gltf_reader *reader = maker->reader;
    const json_t *json = ew_gltf_item(reader, GLTF_NODES, node);
    gltf_shape shape = {ew_gltf_item(reader, GLTF_MESHES, mesh),
                        ew_gltf_array(reader, json, "weights")};
    uint32_t skin = ew_gltf_index(reader, json, "skin", GLTF_SKINS);
    const uint32_t numbers[] = {mesh, skin == EW_NONE ? EW_NONE : node};
    ew_digest key = ew_digest_of(numbers, sizeof numbers);
    for (size_t w = 0; w < json_array_size(shape.weights); w++)
        key = ew_digest_chain(key, &(double){json_number_value(json_array_get(shape.weights, w))},
                              sizeof(double));
    EW_TRY(
        ew_map_intern(number, &maker->shape_numbers, reader->scratch, key, reader->shapes.count));
    if (*number < reader->shapes.count)
        return EW_OK;
    if (!json_array_size(shape.weights))
        shape.weights = ew_gltf_array(reader, shape.mesh, "weights");
    if (skin != EW_NONE && !reader->source->is_for_fingerprint)
        EW_TRY(bind_skin(&shape, maker, node, skin));
    maker->drawn_count += ew_gltf_survey_shape(&shape, reader);
    if (maker->drawn_count > EW_MAX_SOUP_PRIMITIVES)
        return EW_SOURCE_FAIL(reader->source, EW_OVER_LIMIT, "has more than %d faces and lines",
                              EW_MAX_SOUP_PRIMITIVES);
    EW_PUSH(reader->shapes, reader->scratch, shape);
    return EW_OK;
}

/* ---- Nodes ---- */

/* NULL for an empty one. */
static const char *name_of(const json_t *item)
{
    const char *name = json_string_value(json_object_get(item, "name"));
    return name && *name ? name : NULL;
}

static ew_status name_part(ew_scene_node *part, gltf_reader *reader, uint32_t mesh,
                           const char *kind, uint32_t index)
{
    part->name = part->name ? part->name : name_of(ew_gltf_item(reader, GLTF_MESHES, mesh));
    if (!part->name)
        EW_ALLOCATED(part->name, ew_arena_printf(reader->scratch, "%s %u", kind, index));
    return EW_OK;
}

typedef EW_LIST(ew_scene_child) child_list;

/* Places a part once for each instance of EXT_mesh_gpu_instancing. */
static ew_status add_instances(child_list *children, graph_maker *maker, ew_scene_node part,
                               const json_t *attributes)
{
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    gltf_reader *reader = maker->reader;
    gltf_accessor arrays[EW_COUNT(names)];
    uint32_t count = EW_NONE;
    for (size_t a = 0; a < EW_COUNT(names); a++) {
        uint32_t width = a == 1 ? 4 : 3;
        EW_TRY(ew_gltf_accessor(&arrays[a], reader, attributes, names[a], width, width));
        if (arrays[a].data && count != EW_NONE && count != arrays[a].count)
            return EW_GLTF_REJECT(reader, attributes, "must all have one count");
        count = arrays[a].data ? arrays[a].count : count;
    }
    if (json_object_get(attributes, "_COLOR_0")) /* of three.js */
        EW_TRY(EW_SOURCE_NOTE(reader->source, EW_NOTE_INCOMPLETE,
                              "left out the colours of its instances"));
    count = count == EW_NONE ? 1 : count;
    maker->instance_count += count;
    if (maker->instance_count > EW_MAX_INSTANCES)
        return EW_SOURCE_FAIL(reader->source, EW_OVER_LIMIT, "has more than %d instances",
                              EW_MAX_INSTANCES);
    EW_TRY(ew_gltf_expand(reader, (uint64_t)count * sizeof *children->items));
    EW_RESERVE(*children, reader->scratch, count);
    for (uint32_t i = 0; i < count; i++) {
        double values[][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t a = 0; a < EW_COUNT(names); a++)
            read_element(values[a], &arrays[a], i);
        ew_pose pose = pose_of(values[0], values[1], values[2]);
        if (has_size(&pose))
            children->items[children->count++] = (ew_scene_child){maker->nodes.count, pose};
    }
    EW_PUSH(maker->nodes, reader->scratch, part);
    return EW_OK;
}

static ew_status add_mesh(ew_scene_node *node, child_list *children, graph_maker *maker,
                          uint32_t index, uint32_t mesh)
{
    gltf_reader *reader = maker->reader;
    const json_t *instancing = ew_gltf_extension(reader, ew_gltf_item(reader, GLTF_NODES, index),
                                                 "EXT_mesh_gpu_instancing");
    ew_scene_node part = {node->name};
    EW_TRY(find_shape(&part.shape, maker, mesh, index));
    EW_TRY(name_part(&part, reader, mesh, "node", index));
    if (instancing && !reader->source->is_for_fingerprint)
        return add_instances(children, maker, part,
                             ew_gltf_object(reader, instancing, "attributes"));
    *node = part;
    return EW_OK;
}

static ew_status make_node(graph_maker *maker, uint32_t index, int depth);

static ew_status add_child(child_list *children, graph_maker *maker, uint32_t index, int depth)
{
    gltf_reader *reader = maker->reader;
    const json_t *json = ew_gltf_item(reader, GLTF_NODES, index);
    if (!json)
        return EW_BAD_INPUT;
    const json_t *visibility = ew_gltf_extension(reader, json, "KHR_node_visibility");
    if (!ew_gltf_flag(reader, visibility, "visible", true) ||
        !has_size(&maker->states[index].local))
        return EW_OK;
    if (!maker->states[index].is_made)
        EW_TRY(make_node(maker, index, depth));
    EW_PUSH(*children, reader->scratch, (ew_scene_child){index, maker->states[index].local});
    return EW_OK;
}

static ew_status add_children(child_list *children, graph_maker *maker, const json_t *numbers,
                              int depth)
{
    for (size_t c = 0; c < json_array_size(numbers); c++)
        EW_TRY(add_child(children, maker,
                         ew_gltf_as_index(maker->reader, json_array_get(numbers, c), GLTF_NODES),
                         depth));
    return EW_OK;
}

/* gltfpack hangs the mesh of a named node below it, on a node that only scales it. */
static void hand_name_down(graph_maker *maker, ew_scene_node *node)
{
    gltf_reader *reader = maker->reader;
    if (!node->name || node->shape != EW_NONE || node->child_count != 1)
        return;
    const json_t *json = ew_gltf_item(reader, GLTF_NODES, node->children->node);
    const json_t *mesh = ew_gltf_follow(reader, json, "mesh", GLTF_MESHES);
    ew_scene_node *child = &maker->nodes.items[node->children->node];
    if (mesh && !name_of(mesh) && !name_of(json) && !child->child_count) {
        child->name = node->name;
        node->name = NULL;
    }
}

static ew_status make_node(graph_maker *maker, uint32_t index, int depth)
{
    gltf_reader *reader = maker->reader;
    if (depth > EW_MAX_NESTING)
        return refuse_depth(maker);
    maker->states[index].is_made = true;
    const json_t *json = ew_gltf_item(reader, GLTF_NODES, index);
    ew_scene_node node = {name_of(json), EW_NONE};
    child_list children = {0};
    uint32_t mesh = ew_gltf_index(reader, json, "mesh", GLTF_MESHES);
    if (mesh != EW_NONE)
        EW_TRY(add_mesh(&node, &children, maker, index, mesh));
    EW_TRY(add_children(&children, maker, ew_gltf_array(reader, json, "children"), depth + 1));
    node.children = children.items;
    node.child_count = children.count;
    hand_name_down(maker, &node);
    maker->nodes.items[index] = node;
    return EW_OK;
}

/* ---- The scene ---- */

static ew_status start_nodes(graph_maker *maker, uint32_t count)
{
    gltf_reader *reader = maker->reader;
    EW_NEW(maker->states, reader->scratch, count);
    EW_NEW_ZEROED(maker->joints, reader->scratch, json_array_size(reader->lists[GLTF_SKINS]));
    EW_RESERVE(maker->nodes, reader->scratch, count + 1);
    for (uint32_t n = 0; n < count; n++) {
        maker->states[n] =
            (node_state){local_pose(reader, ew_gltf_item(reader, GLTF_NODES, n)), NULL, EW_NONE};
        EW_PUSH(maker->nodes, reader->scratch, (ew_scene_node){NULL, EW_NONE});
    }
    for (uint32_t n = 0; n < count; n++) {
        const json_t *children =
            ew_gltf_array(reader, ew_gltf_item(reader, GLTF_NODES, n), "children");
        for (size_t c = 0; c < json_array_size(children); c++) {
            uint32_t child = ew_gltf_as_index(reader, json_array_get(children, c), GLTF_NODES);
            if (child != EW_NONE)
                maker->states[child].parent = n;
        }
    }
    return reader->status;
}

/* A file with no scene is a library: of the nodes that have no parent, or else of meshes. */
static ew_status add_library(child_list *children, graph_maker *maker, uint32_t node_count)
{
    gltf_reader *reader = maker->reader;
    for (uint32_t n = 0; n < node_count; n++)
        if (maker->states[n].parent == EW_NONE)
            EW_TRY(add_child(children, maker, n, 0));
    for (uint32_t m = 0; !node_count && m < json_array_size(reader->lists[GLTF_MESHES]); m++) {
        ew_scene_node part = {0};
        EW_TRY(find_shape(&part.shape, maker, m, EW_NONE));
        EW_TRY(name_part(&part, reader, m, "mesh", m));
        EW_PUSH(*children, reader->scratch, (ew_scene_child){m, EW_IDENTITY_POSE});
        EW_PUSH(maker->nodes, reader->scratch, part);
    }
    return EW_OK;
}

ew_status ew_gltf_make_graph(ew_scene_graph *graph, gltf_reader *reader)
{
    graph_maker maker = {reader};
    uint32_t count = (uint32_t)json_array_size(reader->lists[GLTF_NODES]);
    EW_TRY(start_nodes(&maker, count));
    child_list roots = {0};
    if (json_array_size(reader->lists[GLTF_SCENES])) {
        uint32_t index = ew_gltf_index(reader, reader->root, "scene", GLTF_SCENES);
        const json_t *scene = ew_gltf_item(reader, GLTF_SCENES, index == EW_NONE ? 0 : index);
        EW_TRY(add_children(&roots, &maker, ew_gltf_array(reader, scene, "nodes"), 0));
    } else {
        EW_TRY(add_library(&roots, &maker, count));
    }
    EW_PUSH(maker.nodes, reader->scratch, (ew_scene_node){NULL, EW_NONE, roots.items, roots.count});
    *graph = (ew_scene_graph){maker.nodes.items, maker.nodes.count, (uint32_t)maker.nodes.count - 1,
                              ew_gltf_read_shape, reader};
    return reader->status;
}
