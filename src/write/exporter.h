/* What the writers of model formats share. */
#ifndef EW_WRITE_EXPORTER_H
#define EW_WRITE_EXPORTER_H

#include "base/map.h"
#include "base/vec.h"
#include "scene/color.h"
#include "scene/visitor.h"
#include "write/coordinates.h"

typedef struct {
    uint32_t vertex, run;
} ew_point_source;

typedef enum {
    EW_OF_TRIANGLES,
    EW_OF_COLORED_TRIANGLES, /* a point comes again for each further run or vertex colour */
    EW_OF_EDGES,
    EW_POINT_USERS
} ew_point_users;

/* The welded points of a mesh's triangles or of its edges, in order of first use. */
typedef struct {
    ew_vec3 *points;
    uint32_t *of_vertex; /* set only for the vertices that those use */
    uint32_t count;

    /* With EW_OF_COLORED_TRIANGLES, these stand in place of `of_vertex`. */
    uint32_t *of_corner; /* three for each triangle */
    ew_point_source *sources;
} ew_point_set;

typedef struct {
    const ew_model *model;
    ew_selection selection;
    ew_export_options options;
    ew_error *error;
    ew_affine rotation; /* to the up axis of the file; applied before the coordinates */
    ew_coordinates coordinates;
    ew_buffered_writer out;
    ew_arena arena;                             /* lasts to the end */
    ew_arena scratch;                           /* may be rewound by whoever marks it */
    ew_point_set (*point_sets)[EW_POINT_USERS]; /* of each mesh; made at first use */
    ew_map textures;
    size_t texture_pixels;
} ew_exporter;

/* Visits the meshes of the selection, rotated for the file. A function that writes should return
 * ew_writer_status, so that a failed output ends the export early. */
static inline ew_status ew_export_each(ew_exporter *exporter, ew_visit_function *mesh,
                                       void *context)
{
    return ew_visit_instances(exporter->model, &exporter->selection, &exporter->rotation,
                              &(ew_visitor){context, mesh});
}

static inline uint32_t ew_point_at_corner(const ew_point_set *set, const ew_mesh *mesh,
                                          size_t triangle, int k)
{
    return set->of_corner ? set->of_corner[3 * triangle + k]
                          : set->of_vertex[mesh->triangles[triangle].vertex[k]];
}

ew_status ew_export_points(const ew_point_set **result, ew_exporter *exporter, uint32_t index,
                           ew_point_users users);

typedef enum {
    EW_NO_VERTEX_COLORS,
    EW_FLAT_VERTEX_COLORS, /* each triangle has one */
    EW_MIXED_VERTEX_COLORS
} ew_vertex_coloring;

/* Of all that is selected. */
ew_status ew_export_coloring(ew_vertex_coloring *coloring, ew_exporter *exporter);

/* Whether a GLB or an OBJ has geometry for a run. */
static inline bool ew_exports_run(const ew_exporter *exporter, const ew_run *run)
{
    return run->triangles.count || (run->edges.count && !exporter->options.no_lines);
}

#define EW_COLOR_NAME_SIZE 64

/* Its name in the palette, if any, then its hex value: letters, digits and underscores only. */
void ew_color_name(char name[EW_COLOR_NAME_SIZE], const ew_model *model, ew_color color);

/* RRGGBB, and AA if it is not opaque. */
char *ew_put_hex_color(char *to, ew_rgba color);

static inline bool ew_refracts(float ior, ew_rgba color)
{
    return ior >= 1 && color.a < 255;
}

/* Reverses the winding under a matrix that mirrors, so that the front face stays the front. */
static inline ew_triangle ew_keep_winding(ew_triangle triangle, bool mirrors)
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
