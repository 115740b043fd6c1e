/* The node hierarchy of a GLB. A part is a node with a mesh. A submodel is a node with children,
 * and with a mesh for what it draws by itself. */
#include "write/glb.h"

#include "mesh/polar.h"

#define MAX_NODES 1000000

/* A node cannot shear. Up to this much, which a rotation written with three decimals has, is left
 * out; a part that is sheared by more gets geometry of its own. */
#define MAX_SHEAR 1e-3f

/* The quaternion x, y, z, w of a rotation matrix, by Shepperd's method: each product of two
 * components is a sum of entries, and those with the largest component are the most exact. */
static void quaternion_of(double q[4], const ew_affine *rotation)
{
    const float(*m)[4] = rotation->row;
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
    return ew_glb_set(node, key, json_pack("[fff]", value.x, value.y, value.z));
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
    if (q[0] != 0 || q[1] != 0 || q[2] != 0)
        EW_TRY(ew_glb_set(node, "rotation", json_pack("[ffff]", q[0], q[1], q[2], q[3])));
    EW_TRY(set_vector(node, "translation", ew_affine_column(&rigid, 3), 0));
    return set_vector(node, "scale", scale, 1);
}

static const char *name_of(const ew_visit *group)
{
    return group->model->text + group->model->groups[group->group].name;
}

/* The parent is NULL for the root. */
static ew_status add_node(json_t **node, glb_writer *writer, json_t *parent, const char *name)
{
    uint32_t index;
    *node = json_pack("{s:s}", "name", name);
    EW_TRY(ew_glb_append(&index, writer, GLB_NODES, *node));
    if (!parent)
        return EW_OK;
    if (!json_object_get(parent, "children"))
        EW_TRY(ew_glb_set(parent, "children", json_array()));
    return json_array_append_new(json_object_get(parent, "children"), json_integer(index))
               ? EW_NO_MEMORY
               : EW_OK;
}

/* Gives the node no mesh if the group draws nothing by itself. */
static ew_status set_mesh(json_t *node, glb_writer *writer, const ew_visit *group)
{
    ew_arena *arena = &writer->exporter->arena;
    const ew_instance *instance = &group->instance;
    ew_digest key =
        ew_digest_chain((ew_digest){group->group}, &instance->matrix, sizeof instance->matrix);
    glb_geometry *geometry = ew_map_get(&writer->geometries, key);
    if (!geometry) {
        EW_NEW(geometry, arena, 1);
        EW_TRY(ew_glb_geometry(geometry, writer, *group));
        EW_TRY(ew_map_set(&writer->geometries, arena, key, geometry));
    }
    if (!geometry->primitives.count)
        return EW_OK;
    key = ew_digest_chain(key, &instance->color, sizeof instance->color);
    size_t count = writer->meshes.count;
    uint32_t mesh;
    EW_TRY(ew_map_intern(&mesh, &writer->meshes, arena, key, count));
    if (mesh == count)
        EW_TRY(ew_glb_mesh(&mesh, writer, geometry, instance->color, name_of(group)));
    return ew_glb_set(node, "mesh", json_integer(mesh));
}

static bool shears(const ew_affine *stretch)
{
    for (int r = 0; r < 3; r++)
        if (fabsf(stretch->row[r][(r + 1) % 3]) > MAX_SHEAR ||
            fabsf(stretch->row[(r + 1) % 3][r]) > MAX_SHEAR || !(stretch->row[r][r] > MAX_SHEAR))
            return true;
    return false;
}

/* A node takes the rigid factor of its group's matrix, and a part's node any scale along its axes
 * too. The rest is passed down as the matrix of the visit, and ends up in the vertices. */
static ew_status set_group_transform(json_t *node, ew_visit *group)
{
    ew_affine rigid, stretch;
    ew_polar_decompose(&rigid, &stretch, &group->instance.matrix);
    bool scales = group->model->groups[group->group].kind != EW_GROUP_MODEL && !shears(&stretch);
    group->instance.matrix = scales ? EW_IDENTITY : stretch;
    return set_transform(node, rigid,
                         scales ? (ew_vec3){stretch.row[0][0], stretch.row[1][1], stretch.row[2][2]}
                                : (ew_vec3){1, 1, 1});
}

static ew_status set_root_transform(json_t *node, const ew_exporter *exporter)
{
    float metres = exporter->model->metres_per_unit;
    EW_TRY(set_transform(node, exporter->rotation, (ew_vec3){metres, metres, metres}));
    ew_double3 origin = exporter->coordinates.origin;
    if (!exporter->coordinates.has_origin)
        return EW_OK;
    return ew_glb_set(node, "translation", json_pack("[fff]", origin.x, origin.y, origin.z));
}

typedef struct {
    glb_writer *writer;
    json_t *node; /* NULL above the root */
} parent_node;

static ew_status add_group(void *context, const ew_visit *at)
{
    const parent_node *parent = context;
    glb_writer *writer = parent->writer;
    ew_visit group = *at;
    json_t *node;
    EW_TRY(add_node(&node, writer, parent->node, name_of(at)));
    EW_TRY(parent->node ? set_group_transform(node, &group)
                        : set_root_transform(node, writer->exporter));
    EW_TRY(set_mesh(node, writer, &group));
    return ew_visit_parts(&group, add_group, &(parent_node){writer, node});
}

static ew_status count_nodes(void *count, const ew_visit *at)
{
    return ++*(size_t *)count > MAX_NODES ? EW_OVER_LIMIT : ew_visit_parts(at, count_nodes, count);
}

static ew_status write_nodes_and_file(glb_writer *writer)
{
    const ew_exporter *exporter = writer->exporter;
    if (ew_visit_instances(exporter->model, &exporter->selection, &EW_IDENTITY,
                           &(ew_visitor){&(size_t){0}, .group = count_nodes}) != EW_OK)
        return EW_FAIL(exporter->error, EW_OVER_LIMIT, "would be a GLB of more than %d nodes",
                       MAX_NODES);
    for (int list = 0; list < GLB_LIST_COUNT; list++)
        EW_ALLOCATED(writer->lists[list], json_array());
    EW_TRY(ew_visit_instances(exporter->model, &exporter->selection, &EW_IDENTITY,
                              &(ew_visitor){&(parent_node){writer}, .group = add_group}));
    return ew_glb_write_file(writer);
}

ew_status ew_write_glb(ew_exporter *exporter)
{
    glb_writer writer = {exporter};
    ew_status status = write_nodes_and_file(&writer);
    for (int list = 0; list < GLB_LIST_COUNT; list++)
        json_decref(writer.lists[list]);
    return status;
}
