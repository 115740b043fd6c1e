/* What the parts of the JSON mesh reader share. Each reads some members of the file's object. */
#ifndef EW_READ_JSON_MESH_PARTS_H
#define EW_READ_JSON_MESH_PARTS_H

#include "dice/sections.h"
#include "read/source.h"

#include <jansson.h>

/* A float holds every number of a vertex or a triangle exactly. */
#define EW_MAX_JSON_VERTICES 16000000
#define EW_MAX_JSON_PRIMITIVES 16000000

typedef struct {
    ew_builder *builder;
    const ew_source *source;
    ew_arena *scratch;
    ew_error *error;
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

#define EW_JSON_FAULT(mesh, ...)                                                                   \
    EW_FAIL_AT((mesh)->error, EW_BAD_INPUT, (mesh)->source->path, 0, __VA_ARGS__)
#define EW_JSON_OVER_LIMIT(mesh, ...)                                                              \
    EW_FAIL_AT((mesh)->error, EW_OVER_LIMIT, (mesh)->source->path, 0, __VA_ARGS__)
#define EW_JSON_WARN(mesh, ...)                                                                    \
    ew_builder_note((mesh)->builder, EW_NOTE_WARNING, (mesh)->source->name, 0, NULL, __VA_ARGS__)

/* Warns of the members of an object that are not among `known`, which is "a|b|c". */
ew_status ew_json_check_members(ew_json_mesh *mesh, json_t *object, const char *known,
                                const char *where);

/* The place of a word in "a|b|c", or -1. The word may be NULL. */
int ew_json_choice(const char *word, const char *choices);

/* False unless the value is a number within the limit of coordinates. */
bool ew_json_float(float *result, const json_t *value);

/* Keeps a copy of the items as one of the mesh's extras. */
ew_status ew_json_add_extra(ew_json_mesh *mesh, const char *tag, const void *items, size_t count,
                            size_t item_size);

ew_status ew_json_read_vertices(ew_json_mesh *mesh);
ew_status ew_json_read_skin(ew_json_mesh *mesh);
ew_status ew_json_read_sets(ew_json_mesh *mesh);
ew_status ew_json_read_passes(ew_json_mesh *mesh);

#endif
