/* What the writers of model formats share. */
#ifndef EW_WRITE_EXPORT_H
#define EW_WRITE_EXPORT_H

#include "base/map.h"
#include "base/vec.h"
#include "scene/color.h"
#include "write/coordinates.h"

/* The points that some of a mesh's vertices stand on, each once. */
typedef struct {
    ew_vec3 *points;
    uint32_t *of_vertex; /* holds only for those vertices */
    uint32_t count;
} ew_point_set;

typedef struct {
    const ew_model *model;
    ew_selection selection;
    ew_export_options options;
    ew_error *error;
    ew_affine turn; /* to the up axis of the file; the coordinates follow it */
    ew_coordinates coordinates;
    ew_sink sink;
    ew_arena arena;   /* lasts to the end */
    ew_arena scratch; /* may be rewound by whoever marks it */
    ew_map point_sets, bitmaps;
    size_t texture_pixels;
} ew_exporter;

/* `object` is NULL, but for the first mesh of a part or of a run of loose meshes: then it names
 * the part, or the model that they are in. */
typedef ew_status ew_instance_visitor(void *context, const ew_instance *instance,
                                      const char *object);

/* Visits the meshes of the selection, turned for the file, and stops early if the output has
 * failed. */
ew_status ew_export_each(ew_exporter *exporter, ew_instance_visitor *visit, void *context);

/* The same for any selection, under a matrix. */
ew_status ew_export_each_in(ew_exporter *exporter, const ew_selection *selection,
                            const ew_affine *matrix, ew_instance_visitor *visit, void *context);

/* The points of a mesh's triangles, or of its edges. They are found once. */
ew_status ew_face_points(const ew_point_set **set, ew_exporter *exporter, uint32_t mesh);
ew_status ew_edge_points(const ew_point_set **set, ew_exporter *exporter, uint32_t mesh);

#define EW_COLOR_NAME_SIZE 64

/* Its name in the palette, if it has one, and its digits: letters, digits and underscores only. */
void ew_color_name(char name[EW_COLOR_NAME_SIZE], const ew_model *model, ew_color color);

/* RRGGBB, and AA if it is not opaque. */
char *ew_put_hex_color(char *to, ew_rgba color);

/* The colour of the creases and pairs of a run whose material has come to this colour. */
static inline ew_rgba ew_line_color(const ew_run *run, ew_color color)
{
    return run->triangles.count ? color.edge : color.face;
}

static inline bool ew_refracts(float ior, ew_rgba color)
{
    return ior >= 1 && color.a < 255;
}

/* Wound so that it keeps its front under a matrix that mirrors. */
static inline ew_triangle ew_wound(ew_triangle triangle, bool mirrors)
{
    const uint32_t *v = triangle.vertex;
    return mirrors ? (ew_triangle){{v[0], v[2], v[1]}} : triangle;
}

ew_status ew_write_glb(ew_exporter *exporter);
ew_status ew_write_obj(ew_exporter *exporter);
ew_status ew_write_ply(ew_exporter *exporter);
ew_status ew_write_stl(ew_exporter *exporter);
ew_status ew_write_lines_json(ew_exporter *exporter);

#endif
