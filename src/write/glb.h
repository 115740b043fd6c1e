/* The GLB writer: glb.c makes the nodes, glb_geometry.c the geometry of a part, glb_sides.c its
 * edge visibility, glb_material.c its meshes and materials, and glb_file.c the container. */
#ifndef EW_WRITE_GLB_H
#define EW_WRITE_GLB_H

#include "write/material.h"

#include <jansson.h>

/* The lists at the top of the JSON. */
typedef enum {
    GLB_NODES,
    GLB_MESHES,
    GLB_MATERIALS,
    GLB_TEXTURES,
    GLB_IMAGES,
    GLB_SAMPLERS,
    GLB_ACCESSORS,
    GLB_VIEWS,
    GLB_EXTENSIONS,
    GLB_LIST_COUNT
} glb_list;

typedef struct {
    ew_exporter *exporter;
    json_t *lists[GLB_LIST_COUNT];
    EW_LIST(ew_bytes) pieces; /* of the binary chunk, in order; each is padded to four bytes */
    uint64_t binary_size;
    ew_map geometries, meshes, materials, textures, sides;
} glb_writer;

/* Takes the value, which is NULL if memory ran out. So may the object be. */
static inline ew_status ew_glb_set(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) ? EW_NO_MEMORY : EW_OK;
}

/* Takes the item, which is NULL if memory ran out. */
ew_status ew_glb_append(uint32_t *index, glb_writer *writer, glb_list list, json_t *item);

/* The bytes must last to the end of the export. The target is OpenGL's number, or 0 for none. */
ew_status ew_glb_view(uint32_t *view, glb_writer *writer, const void *bytes, size_t size,
                      int target);

/* Refuses to go on if so many more bytes would not fit in a GLB. */
ew_status ew_glb_check_room(const glb_writer *writer, uint64_t more);

ew_status ew_glb_write_file(const glb_writer *writer);

/* The triangles or the lines of a part that have one material. The numbers are those of
 * accessors, or EW_NONE. */
typedef struct {
    ew_export_material material;
    ew_color edge_color;
    uint32_t positions, normals, uvs, colors, indices, visibility, silhouette_normals;
    bool is_lines;
} glb_primitive;

/* The geometry of a part, with its inherited colours unresolved: all its placements share it. */
typedef struct {
    EW_LIST(glb_primitive) primitives;
} glb_geometry;

/* All of a group that gets no node of its own. */
ew_status ew_glb_geometry(glb_geometry *geometry, glb_writer *writer, ew_visit group);

/* A glTF mesh: a part's geometry in one colour. */
ew_status ew_glb_mesh(uint32_t *mesh, glb_writer *writer, const glb_geometry *geometry,
                      ew_color color, const char *name);

/* The values of EXT_mesh_primitive_edge_visibility. */
typedef enum {
    GLB_SIDE_HIDDEN,
    GLB_SIDE_SILHOUETTE,
    GLB_SIDE_HARD,
    GLB_SIDE_HARD_AGAIN
} glb_side_kind;

/* For each side of each triangle of a mesh: its kind in the two lowest bits, and above them, for a
 * silhouette, its pair. NULL if the mesh has no pairs or creases. They are found once. */
ew_status ew_glb_sides(const uint32_t **sides, glb_writer *writer, uint32_t mesh);

#endif
