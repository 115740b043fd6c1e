/* "vertices", "systems" and "weights". */
#include "read/json_mesh/reader.h"
#include "scene/origin.h"

/* Of all vertices together, so that a short file cannot ask for gigabytes. */
#define MAX_WEIGHTS 100000000

static size_t width_of(const json_t *item)
{
    return json_is_array(item) ? json_array_size(item) : 1;
}

/* Reads from `least` to `most` numbers for each vertex; those left out stay as they are. */
static ew_status read_rows(float *rows, size_t stride, ew_json_mesh *mesh, const json_t *list,
                           const char *name, size_t least, size_t most)
{
    if (json_array_size(list) != mesh->vertex_count)
        return EW_JSON_FAULT(mesh, "\"%s\" must be a list with an item for each of the %u vertices",
                             name, mesh->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const json_t *item = json_array_get(list, v);
        size_t width = width_of(item);
        if (width < least || width > most)
            return EW_JSON_FAULT(mesh, "\"%s\" of vertex %zu has %zu numbers, not %zu", name, v,
                                 width, width < least ? least : most);
        for (size_t i = 0; i < width; i++)
            if (!ew_json_float(&rows[v * stride + i],
                               json_is_array(item) ? json_array_get(item, i) : item))
                return EW_JSON_FAULT(mesh, "\"%s\" of vertex %zu must hold numbers within %g", name,
                                     v, EW_MAX_COORDINATE);
    }
    return EW_OK;
}

static bool is_built_in(const char *name)
{
    return ew_json_choice(name, "position|normal|uv") >= 0;
}

static ew_status name_attributes(ew_attribute_name *names, size_t *count, ew_json_mesh *mesh,
                                 json_t *vertices)
{
    const char *name;
    json_t *list;
    json_object_foreach (vertices, name, list) {
        if (is_built_in(name))
            continue;
        size_t size = width_of(json_array_get(list, 0));
        if (!size || (!strcmp(name, "color") && size != 3 && size != 4))
            return EW_JSON_FAULT(mesh, "\"%s\" cannot have %zu numbers for a vertex", name, size);
        if (strlen(name) >= sizeof names->name)
            return EW_JSON_OVER_LIMIT(mesh, "an attribute's name is over the limit of %zu bytes",
                                      sizeof names->name - 1);
        if (size > EW_MAX_ATTRIBUTE_FLOATS - mesh->stride)
            return EW_JSON_OVER_LIMIT(mesh, "attributes are over the limit of %d numbers a vertex",
                                      EW_MAX_ATTRIBUTE_FLOATS);
        names[*count] = (ew_attribute_name){.size = (uint32_t)size};
        memcpy(names[(*count)++].name, name, strlen(name) + 1);
        mesh->stride += size;
    }
    return EW_OK;
}

static ew_status read_attributes(ew_json_mesh *mesh, json_t *vertices)
{
    ew_attribute_name names[EW_MAX_ATTRIBUTE_FLOATS];
    size_t count = 0;
    EW_TRY(name_attributes(names, &count, mesh, vertices));
    if (!count)
        return EW_OK;
    EW_NEW(mesh->values, mesh->scratch, (size_t)mesh->vertex_count * mesh->stride);
    for (size_t i = 0, offset = 0; i < count; offset += names[i++].size)
        EW_TRY(read_rows(mesh->values + offset, mesh->stride, mesh,
                         json_object_get(vertices, names[i].name), names[i].name, names[i].size,
                         names[i].size));
    return ew_json_add_extra(mesh, EW_TAG_NAMES, names, count, sizeof *names);
}

/* The warps of systems are written in the file's coordinates, so such a mesh stays in them. */
static void take_origin_off(ew_json_mesh *mesh, const json_t *positions)
{
    if (json_object_get(mesh->root, "systems"))
        mesh->builder->least_shift = INFINITY;
    const ew_model *model = mesh->builder->model;
    for (size_t v = 0; ew_has_origin(model) && v < mesh->vertex_count; v++) {
        double xyz[3];
        for (size_t i = 0; i < 3; i++)
            xyz[i] = json_number_value(json_array_get(json_array_get(positions, v), i));
        mesh->positions[v] = d3_round(d3_sub((ew_double3){xyz[0], xyz[1], xyz[2]}, model->origin));
    }
}

ew_status ew_json_read_vertices(ew_json_mesh *mesh)
{
    json_t *vertices = json_object_get(mesh->root, "vertices");
    const json_t *positions = json_object_get(vertices, "position");
    if (!json_array_size(positions))
        return EW_JSON_FAULT(mesh, "this is not a mesh: it has no \"vertices\" with a \"position\" "
                                   "list (see edgewise-mesh(5))");
    if (json_array_size(positions) > EW_MAX_JSON_VERTICES)
        return EW_JSON_OVER_LIMIT(mesh, "has more than the limit of %d vertices",
                                  EW_MAX_JSON_VERTICES);
    mesh->vertex_count = (uint32_t)json_array_size(positions);
    EW_NEW_ZEROED(mesh->positions, mesh->scratch, mesh->vertex_count);
    EW_TRY(read_rows((float *)mesh->positions, 3, mesh, positions, "position", 2, 3));
    take_origin_off(mesh, positions);

    const json_t *normals = json_object_get(vertices, "normal");
    if (normals) {
        EW_NEW(mesh->normals, mesh->scratch, mesh->vertex_count);
        EW_TRY(read_rows((float *)mesh->normals, 3, mesh, normals, "normal", 3, 3));
    }
    const json_t *uvs = json_object_get(vertices, "uv");
    if (uvs) {
        EW_NEW(mesh->uvs, mesh->scratch, mesh->vertex_count);
        EW_TRY(read_rows((float *)mesh->uvs, 2, mesh, uvs, "uv", 2, 2));
    }
    return read_attributes(mesh, vertices);
}

typedef EW_LIST(char) spec_text;

static ew_status add_spec(spec_text *text, ew_json_mesh *mesh, const char *system, const char *spec)
{
    ew_warp warp;
    ew_error cause;
    if (!spec)
        return EW_JSON_FAULT(mesh, "system \"%s\" must be a list of warps, each a string", system);
    if (ew_warp_parse(&warp, spec, NULL, &cause) != EW_OK)
        return EW_JSON_FAULT(mesh, "system \"%s\": %s", system, cause.text);
    if (warp.on_screen)
        return EW_JSON_FAULT(mesh, "system \"%s\": %s needs a camera, which a file does not have",
                             system, warp.name);
    EW_APPEND(*text, mesh->scratch, spec, strlen(spec) + 1);
    return EW_OK;
}

static ew_status read_systems(ew_json_mesh *mesh, json_t *systems)
{
    spec_text text = {0};
    const char *name;
    json_t *warps;
    json_object_foreach (systems, name, warps) {
        if (width_of(warps) > EW_MAX_SYSTEM_WARPS)
            return EW_JSON_OVER_LIMIT(mesh, "system \"%s\" has more than the limit of %d warps",
                                      name, EW_MAX_SYSTEM_WARPS);
        for (size_t i = 0; i < width_of(warps); i++)
            EW_TRY(add_spec(
                &text, mesh, name,
                json_string_value(json_is_array(warps) ? json_array_get(warps, i) : warps)));
        EW_PUSH(text, mesh->scratch, '\0');
    }
    return ew_json_add_extra(mesh, EW_TAG_SYSTEMS, text.items, text.count, 1);
}

static ew_status normalise_weights(ew_json_mesh *mesh)
{
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        float *weights = &mesh->weights[(size_t)v * mesh->system_count];
        double sum = 0;
        bool is_negative = false;
        for (uint32_t k = 0; k < mesh->system_count; k++) {
            sum += weights[k];
            is_negative |= weights[k] < 0;
        }
        if (sum == 0)
            return EW_JSON_FAULT(mesh, "the weights of vertex %u sum to zero", v);
        if (is_negative)
            return EW_JSON_FAULT(mesh, "vertex %u has a negative weight", v);
        for (uint32_t k = 0; k < mesh->system_count; k++)
            weights[k] = fabsf((float)(weights[k] / sum));
    }
    return EW_OK;
}

static ew_status read_weights(ew_json_mesh *mesh, json_t *systems, json_t *weights)
{
    size_t count = (size_t)mesh->vertex_count * mesh->system_count;
    if (count > MAX_WEIGHTS)
        return EW_JSON_OVER_LIMIT(mesh, "vertices times systems are over the limit of %d",
                                  MAX_WEIGHTS);
    if (!weights && mesh->system_count > 1)
        return EW_JSON_FAULT(mesh, "a mesh with several systems needs \"weights\"");
    EW_NEW(mesh->weights, mesh->scratch, count);
    for (size_t i = 0; i < count; i++)
        mesh->weights[i] = !weights;
    const char *name;
    json_t *value;
    size_t k = 0;
    json_object_foreach (systems, name, value) {
        const json_t *list = json_object_get(weights, name);
        if (list)
            EW_TRY(read_rows(mesh->weights + k, mesh->system_count, mesh, list, name, 1, 1));
        k++;
    }
    return normalise_weights(mesh);
}

ew_status ew_json_read_skin(ew_json_mesh *mesh)
{
    json_t *systems = json_object_get(mesh->root, "systems");
    json_t *weights = json_object_get(mesh->root, "weights");
    if ((systems && !json_is_object(systems)) || (weights && !json_is_object(weights)))
        return EW_JSON_FAULT(mesh, "\"systems\" and \"weights\" must be objects, by system name");
    const char *name;
    json_t *list;
    json_object_foreach (weights, name, list) {
        if (!json_object_get(systems, name))
            return EW_JSON_FAULT(mesh, "\"weights\" names \"%s\", which is not a system", name);
    }
    if (json_object_size(systems) > EW_MAX_SYSTEMS)
        return EW_JSON_OVER_LIMIT(mesh, "has more than the limit of %d systems", EW_MAX_SYSTEMS);
    mesh->system_count = (uint32_t)json_object_size(systems);
    if (!mesh->system_count)
        return EW_OK;
    EW_TRY(read_systems(mesh, systems));
    return read_weights(mesh, systems, weights);
}
