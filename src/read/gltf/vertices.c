/* The vertices of a primitive in its default pose: morph targets are added by their weights, and
 * the sum is moved by linear blend skinning. */
#include "read/gltf/reader.h"

#include <assert.h>

#define NAME_SIZE 32

/* The values of the used vertices, in the temporary arena. */
typedef struct {
    float *values; /* NULL if the primitive lacks the attribute */
    uint32_t width;
} attribute;

ew_status ew_gltf_attribute(gltf_accessor *accessor, gltf_reader *reader,
                            const gltf_primitive *primitive, const char *name, uint32_t least_width,
                            uint32_t most_width)
{
    *accessor = (gltf_accessor){0};
    if (primitive->draco)
        EW_TRY(ew_gltf_draco_attribute(accessor, reader, primitive, name));
    if (!accessor->data)
        return ew_gltf_accessor(accessor, reader, primitive->attributes, name, least_width,
                                most_width);
    if (accessor->width < least_width || accessor->width > most_width)
        return EW_GLTF_REJECT(reader, primitive->json, "has a compressed %s of the wrong type",
                              name);
    return EW_OK;
}

static ew_status gather(attribute *result, gltf_reader *reader, const gltf_primitive *primitive,
                        const gltf_accessor *accessor, const char *name)
{
    *result = (attribute){NULL, accessor->width};
    if (!accessor->data)
        return EW_OK;
    if (accessor->count < primitive->vertex_count)
        return EW_GLTF_REJECT(reader, primitive->json, "has %u vertices, but only %u of %s",
                              primitive->vertex_count, accessor->count, name);
    return ew_gltf_floats(&result->values, reader, accessor, primitive->used,
                          primitive->used_count);
}

static ew_status read_attribute(attribute *result, gltf_reader *reader,
                                const gltf_primitive *primitive, const char *name,
                                uint32_t least_width, uint32_t most_width)
{
    gltf_accessor accessor;
    EW_TRY(ew_gltf_attribute(&accessor, reader, primitive, name, least_width, most_width));
    return gather(result, reader, primitive, &accessor, name);
}

/* ---- Morph targets ---- */

static ew_status add_target(attribute sum, gltf_reader *reader, gltf_primitive *primitive,
                            const json_t *target, const char *name, float weight)
{
    gltf_accessor accessor;
    attribute deltas;
    EW_TRY(ew_gltf_accessor(&accessor, reader, target, name, 1, 4));
    ew_mark mark = ew_arena_mark(&reader->temporary);
    EW_TRY(gather(&deltas, reader, primitive, &accessor, name));
    for (size_t v = 0; deltas.values && v < primitive->used_count; v++)
        for (size_t k = 0; k < sum.width && k < deltas.width; k++)
            sum.values[v * sum.width + k] += weight * deltas.values[v * deltas.width + k];
    ew_arena_rewind(&reader->temporary, mark);
    primitive->is_deformed |= deltas.values != NULL;
    return EW_OK;
}

static ew_status read_morphed(attribute *result, gltf_reader *reader, gltf_primitive *primitive,
                              const char *name, uint32_t least_width, uint32_t most_width)
{
    EW_TRY(read_attribute(result, reader, primitive, name, least_width, most_width));
    if (!result->values)
        return EW_OK;
    const json_t *targets = ew_gltf_array(reader, primitive->json, "targets");
    const json_t *weights = primitive->shape->weights;
    for (size_t t = 0; t < json_array_size(targets) && t < json_array_size(weights); t++) {
        float weight = (float)json_number_value(json_array_get(weights, t));
        if (weight != 0)
            EW_TRY(
                add_target(*result, reader, primitive, json_array_get(targets, t), name, weight));
    }
    return EW_OK;
}

/* ---- Skinning ---- */

typedef struct {
    ew_pose sum;
    double weight;
} blend;

/* A joint that the skin lacks spoils the vertex, which the importer then leaves out. */
static void add_influence(blend *to, const gltf_shape *shape, float joint, float weight)
{
    if (!(joint >= 0 && joint < (double)shape->joint_count)) {
        to->weight = NAN;
        return;
    }
    const ew_pose *pose = &shape->joints[(size_t)joint];
    for (int i = 0; i < 9; i++)
        to->sum.linear.row[i / 3][i % 3] += weight * pose->linear.row[i / 3][i % 3];
    to->sum.position = d3_step(to->sum.position, pose->position, weight);
    to->weight += weight;
}

/* Each set holds four joints and weights. */
static ew_status add_set(bool *is_there, blend *blends, gltf_reader *reader,
                         const gltf_primitive *primitive, unsigned set)
{
    char name[NAME_SIZE];
    attribute joints, weights;
    ew_mark mark = ew_arena_mark(&reader->temporary);
    snprintf(name, sizeof name, "JOINTS_%u", set);
    EW_TRY(read_attribute(&joints, reader, primitive, name, 4, 4));
    snprintf(name, sizeof name, "WEIGHTS_%u", set);
    EW_TRY(read_attribute(&weights, reader, primitive, name, 4, 4));
    *is_there = joints.values && weights.values;
    for (size_t i = 0; *is_there && i < 4 * (size_t)primitive->used_count; i++)
        if (weights.values[i] != 0)
            add_influence(&blends[i / 4], primitive->shape, joints.values[i], weights.values[i]);
    ew_arena_rewind(&reader->temporary, mark);
    return EW_OK;
}

/* Weights are scaled to a sum of 1. A vertex with none stays with its node. */
static ew_status skin(ew_vec3 *points, ew_vec3 *normals, gltf_reader *reader,
                      gltf_primitive *primitive)
{
    blend *blends;
    EW_NEW_ZEROED(blends, &reader->temporary, primitive->used_count);
    bool is_there = true;
    for (unsigned set = 0; is_there; set++)
        EW_TRY(add_set(&is_there, blends, reader, primitive, set));
    const ew_pose *from_world = &primitive->shape->from_world;
    for (size_t v = 0; v < primitive->used_count; v++) {
        if (blends[v].weight == 0)
            continue;
        ew_double3 world = ew_pose_point(&blends[v].sum, d3_of(points[v]));
        points[v] = d3_round(ew_pose_point(from_world, d3_scale(world, 1 / blends[v].weight)));
        if (!normals)
            continue;
        ew_affine linear = ew_affine_multiply(&from_world->linear, &blends[v].sum.linear);
        ew_affine for_normals = ew_affine_cofactors(&linear);
        normals[v] = ew_transform_vector(&for_normals, normals[v]);
    }
    primitive->is_deformed = true;
    return EW_OK;
}

/* ---- Into the importer ---- */

static ew_status add_points_and_normals(gltf_reader *reader, gltf_primitive *primitive)
{
    ew_importer *importer = &reader->importer;
    attribute points, normals = {0};
    EW_TRY(read_morphed(&points, reader, primitive, "POSITION", 3, 3));
    if (primitive->mode >= GLTF_TRIANGLES)
        EW_TRY(read_morphed(&normals, reader, primitive, "NORMAL", 3, 3));
    ew_vec3 *at = (ew_vec3 *)points.values;
    assert(at);
    if (primitive->shape->joints)
        EW_TRY(skin(at, (ew_vec3 *)normals.values, reader, primitive));
    primitive->first_point = (uint32_t)importer->points.count;
    EW_RESERVE(importer->points, importer->scratch, primitive->used_count);
    for (size_t v = 0; v < primitive->used_count; v++)
        EW_TRY(ew_importer_add_point(importer, d3_of(at[v])));
    if (normals.values)
        EW_APPEND(importer->normals, importer->scratch, normals.values, primitive->used_count);
    return EW_OK;
}

static ew_status add_uvs(gltf_reader *reader, gltf_primitive *primitive, uint32_t set)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    attribute uvs;
    EW_TRY(read_morphed(&uvs, reader, primitive, name, 2, 2));
    if (!uvs.values)
        return EW_SOURCE_NOTE(reader->source, EW_NOTE_WARNING,
                              "ignored the textures of faces that have no %s", name);
    EW_APPEND(reader->importer.uvs, reader->scratch, uvs.values, primitive->used_count);
    return EW_OK;
}

/* Without a material, alpha is ignored. */
static ew_status add_colors(gltf_reader *reader, gltf_primitive *primitive)
{
    ew_importer *importer = &reader->importer;
    attribute colors;
    EW_TRY(read_morphed(&colors, reader, primitive, "COLOR_0", 3, 4));
    if (!colors.values)
        return EW_OK;
    bool has_alpha =
        colors.width == 4 && ew_gltf_follow(reader, primitive->json, "material", GLTF_MATERIALS);
    EW_RESERVE(importer->colors, importer->scratch, primitive->used_count);
    for (size_t v = 0; v < primitive->used_count; v++) {
        const float *light = colors.values + v * colors.width;
        importer->colors.items[importer->colors.count++] = ew_rgba_of_light(
            (ew_linear_rgba){light[0], light[1], light[2], has_alpha ? light[3] : 1});
    }
    return EW_OK;
}

ew_status ew_gltf_add_vertices(gltf_reader *reader, gltf_primitive *primitive, uint32_t uv_set)
{
    ew_importer *importer = &reader->importer;
    importer->uvs.count = importer->normals.count = importer->colors.count = 0;
    ew_mark mark = ew_arena_mark(&reader->temporary);
    EW_TRY(add_points_and_normals(reader, primitive));
    ew_arena_rewind(&reader->temporary, mark);
    if (uv_set != EW_NONE)
        EW_TRY(add_uvs(reader, primitive, uv_set));
    EW_TRY(add_colors(reader, primitive));
    ew_arena_rewind(&reader->temporary, mark);
    return EW_OK;
}
