/* PLY and STL: the faces alone, flattened. Where floats would spoil a model that lies far out, a
 * PLY has doubles, and an STL, which has none, is text. */
#include "write/paint.h"

#include <inttypes.h>

#define STL_TITLE_BYTES 80

/* Of the model's diagonal. */
#define HARMLESS_ROUNDING 1e-5

typedef struct {
    ew_exporter *exporter;
    uint64_t point_count, triangle_count;
    uint32_t first_point; /* of the instance at hand */
    double rounding;      /* the most by which floats would move a point */
} solid;

static ew_status survey_triangles(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    solid *all = context;
    const ew_coordinates *coordinates = &all->exporter->coordinates;
    const ew_mesh *mesh = &all->exporter->model->meshes[instance->mesh];
    all->triangle_count += mesh->triangle_count;
    for (uint32_t v = 0; coordinates->has_origin && v < mesh->drawn_vertex_count; v++) {
        ew_double3 at =
            ew_file_point(coordinates, ew_transform(&instance->matrix, mesh->positions[v]));
        all->rounding = d_max(all->rounding, d3_largest(d3_sub(at, d3_of(d3_round(at)))));
    }
    return EW_OK;
}

static bool needs_doubles(const solid *all)
{
    const ew_exporter *exporter = all->exporter;
    ew_box bounds = exporter->model->groups[exporter->selection.group].bounds;
    return all->rounding >
           HARMLESS_ROUNDING * exporter->coordinates.scale * ew_box_diagonal(bounds);
}

/* The normal, and then the corners. */
static char *put_binary_facet(char *to, const ew_coordinates *coordinates, ew_vec3 facet[4])
{
    for (int k = 1; k < 4; k++)
        facet[k] = d3_round(ew_file_point(coordinates, facet[k]));
    to = ew_put_bytes(to, facet, 4 * sizeof *facet);
    return ew_put_bytes(to, &(uint16_t){0}, sizeof(uint16_t));
}

static char *put_text_facet(char *to, const ew_coordinates *coordinates, const ew_vec3 facet[4])
{
    to = ew_put_text(ew_put_point(ew_put_text(to, "facet normal "), facet[0], ' '), "\nouter loop");
    for (int k = 1; k < 4; k++)
        to = ew_put_position(ew_put_text(to, "\nvertex "), coordinates, facet[k], ' ');
    return ew_put_text(to, "\nendloop\nendfacet\n");
}

static ew_status write_facets(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    ew_exporter *exporter = ((solid *)context)->exporter;
    const ew_mesh *mesh = &exporter->model->meshes[instance->mesh];
    bool mirrors = ew_determinant(&instance->matrix) < 0, is_text = needs_doubles(context);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        ew_triangle triangle = ew_wound(mesh->triangles[t], mirrors);
        ew_vec3 facet[4];
        for (int k = 0; k < 3; k++)
            facet[k + 1] = ew_transform(&instance->matrix, mesh->positions[triangle.vertex[k]]);
        facet[0] = ew_unit(ew_area_normal(facet[1], facet[2], facet[3]));
        char *to = ew_sink_room(&exporter->sink);
        exporter->sink.at = is_text ? put_text_facet(to, &exporter->coordinates, facet)
                                    : put_binary_facet(to, &exporter->coordinates, facet);
    }
    return EW_OK;
}

ew_status ew_write_stl(ew_exporter *exporter)
{
    static const char title[STL_TITLE_BYTES] = "Binary STL written by Edgewise";
    solid all = {exporter};
    EW_TRY(ew_export_each(exporter, survey_triangles, &all));
    if (needs_doubles(&all)) {
        ew_sink_text(&exporter->sink, "solid\n");
        EW_TRY(ew_export_each(exporter, write_facets, &all));
        ew_sink_text(&exporter->sink, "endsolid\n");
        return EW_OK;
    }
    ew_sink_bytes(&exporter->sink, title, sizeof title);
    ew_sink_bytes(&exporter->sink, &(uint32_t){(uint32_t)all.triangle_count}, sizeof(uint32_t));
    return ew_export_each(exporter, write_facets, &all);
}

static ew_status count_points(void *context, const ew_instance *instance, const char *object)
{
    solid *all = context;
    const ew_point_set *set;
    EW_TRY(ew_face_points(&set, all->exporter, instance->mesh));
    all->point_count += set->count;
    return survey_triangles(context, instance, object);
}

static ew_status write_points(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    ew_exporter *exporter = ((solid *)context)->exporter;
    bool as_doubles = needs_doubles(context);
    const ew_point_set *set;
    EW_TRY(ew_face_points(&set, exporter, instance->mesh));
    for (uint32_t p = 0; p < set->count; p++) {
        ew_double3 point =
            ew_file_point(&exporter->coordinates, ew_transform(&instance->matrix, set->points[p]));
        ew_vec3 rounded = d3_round(point);
        char *to = ew_sink_room(&exporter->sink);
        exporter->sink.at = as_doubles ? ew_put_bytes(to, &point, sizeof point)
                                       : ew_put_bytes(to, &rounded, sizeof rounded);
    }
    return EW_OK;
}

static ew_uv middle_uv(const ew_mesh *mesh, ew_triangle triangle)
{
    ew_uv middle = {0};
    for (int k = 0; k < 3; k++) {
        middle.u += mesh->uvs[triangle.vertex[k]].u / 3;
        middle.v += mesh->uvs[triangle.vertex[k]].v / 3;
    }
    return middle;
}

static ew_status write_run(solid *all, const ew_instance *instance, const ew_run *run,
                           const ew_point_set *set)
{
    ew_exporter *exporter = all->exporter;
    const ew_mesh *mesh = &exporter->model->meshes[instance->mesh];
    bool mirrors = ew_determinant(&instance->matrix) < 0;
    ew_rgba plain = ew_color_resolve(run->material.color, instance->color).face;
    for (uint32_t t = 0; t < run->triangles.count; t++) {
        ew_triangle triangle = ew_wound(mesh->triangles[run->triangles.first + t], mirrors);
        ew_rgba color = plain;
        if (run->material.texture != EW_NONE)
            EW_TRY(ew_texture_sample(&color, exporter, &mesh->textures[run->material.texture],
                                     middle_uv(mesh, triangle)));
        for (int k = 0; k < 3; k++)
            triangle.vertex[k] = all->first_point + set->of_vertex[triangle.vertex[k]];
        char *to = ew_sink_room(&exporter->sink);
        *to++ = 3;
        to = ew_put_bytes(to, &triangle, sizeof triangle);
        exporter->sink.at = ew_put_bytes(to, &color, sizeof color);
    }
    return EW_OK;
}

static ew_status write_faces(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    solid *all = context;
    const ew_mesh *mesh = &all->exporter->model->meshes[instance->mesh];
    const ew_point_set *set;
    EW_TRY(ew_face_points(&set, all->exporter, instance->mesh));
    for (uint32_t r = 0; r < mesh->run_count; r++)
        EW_TRY(write_run(all, instance, &mesh->runs[r], set));
    all->first_point += set->count;
    return EW_OK;
}

ew_status ew_write_ply(ew_exporter *exporter)
{
    solid all = {exporter};
    EW_TRY(ew_export_each(exporter, count_points, &all));
    if (all.point_count > INT32_MAX)
        return EW_FAIL(exporter->error, EW_OVER_LIMIT, "has more points than PLY can number");
    const char *type = needs_doubles(&all) ? "double" : "float";
    exporter->sink.at += snprintf(ew_sink_room(&exporter->sink), EW_SINK_ROOM,
                                  "ply\n"
                                  "format binary_little_endian 1.0\n"
                                  "comment Written by Edgewise\n"
                                  "element vertex %" PRIu64 "\n"
                                  "property %s x\n"
                                  "property %s y\n"
                                  "property %s z\n"
                                  "element face %" PRIu64 "\n"
                                  "property list uchar int vertex_indices\n"
                                  "property uchar red\n"
                                  "property uchar green\n"
                                  "property uchar blue\n"
                                  "property uchar alpha\n"
                                  "end_header\n",
                                  all.point_count, type, type, type, all.triangle_count);
    EW_TRY(ew_export_each(exporter, write_points, &all));
    return ew_export_each(exporter, write_faces, &all);
}
