/* What the files of the JSON mesh reader share. Each reads some members of the file's object. */
#ifndef EW_READ_JSON_MESH_READER_H
#define EW_READ_JSON_MESH_READER_H

#include "dice/sections.h"
#include "read/source.h"

#include <jansson.h>

/* A float holds every index of a vertex or a triangle exactly. */
#define EW_MAX_JSON_VERTICES 16000000
#define EW_MAX_JSON_PRIMITIVES 16000000

typedef struct {
    const ew_source *source;
    ew_builder *builder; /* these two are the source's */
    ew_arena *scratch;
    json_t *root;

    /* For each vertex of the file. All but the positions may be NULL. */
    uint32_t vertex_count;
    ew_vec3 *positions, *normals;
    ew_uv *uvs;
    float *values, *weights;
    uint32_t stride, system_count;

    /* One run for each primitive set, in the order of the file. */
    EW_LIST(ew_run) runs;
    EW_LIST(ew_pass_set) sets;
    ew_map set_indices;
    EW_LIST(ew_triangle) triangles;
    EW_LIST(ew_line) lines;

    EW_LIST(ew_texture) textures; /* these two are in the model's arena */
    EW_LIST(ew_section) extras;
} ew_json_mesh;

#define EW_JSON_FAULT(mesh, ...) EW_SOURCE_FAIL((mesh)->source, EW_BAD_INPUT, __VA_ARGS__)
#define EW_JSON_OVER_LIMIT(mesh, ...) EW_SOURCE_FAIL((mesh)->source, EW_OVER_LIMIT, __VA_ARGS__)
#define EW_JSON_WARN(mesh, ...) EW_SOURCE_NOTE((mesh)->source, EW_NOTE_WARNING, __VA_ARGS__)

/* The index of a string in "a|b|c", or -1. The string may be NULL. */
static inline int ew_json_choice(const char *text, const char *choices)
{
    return ew_token_index(ew_token_of(text), choices, EW_EXACT_CASE);
}

/* Warns of the members of an object that are not among `known`, which is "a|b|c". */
static inline ew_status ew_json_check_members(ew_json_mesh *mesh, json_t *object, const char *known,
                                              const char *where)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        if (ew_json_choice(name, known) < 0)
            EW_TRY(EW_JSON_WARN(mesh, "%s: \"%s\" is ignored; it is not one of %s", where, name,
                                known));
    }
    return EW_OK;
}

/* False unless the value is a number within the limit of coordinates. */
static inline bool ew_json_float(float *result, const json_t *value)
{
    bool is_valid = json_is_number(value) && fabs(json_number_value(value)) <= EW_MAX_COORDINATE;
    *result = is_valid ? (float)json_number_value(value) : 0;
    return is_valid;
}

/* Keeps a copy of the items as one of the mesh's extras. */
static inline ew_status ew_json_add_extra(ew_json_mesh *mesh, const char *tag, const void *items,
                                          size_t count, size_t item_size)
{
    EW_ALLOCATED(items, ew_arena_copy(mesh->builder->arena, items, count, item_size));
    EW_PUSH(mesh->extras, mesh->builder->arena, ew_section_of(tag, items, count, item_size));
    return EW_OK;
}

ew_status ew_json_read_vertices(ew_json_mesh *mesh);
ew_status ew_json_read_skin(ew_json_mesh *mesh);
ew_status ew_json_read_sets(ew_json_mesh *mesh);
ew_status ew_json_read_passes(ew_json_mesh *mesh);

#endif
