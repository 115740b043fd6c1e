/* PLY and STL: the faces alone, flattened. Where floats would lose the precision of a model that
 * lies far from the origin, a PLY has doubles, and an STL, which has none, is written as text. */
#include "write/material.h"

#include <inttypes.h>

#define STL_TITLE_BYTES 80

/* The rounding error that floats are allowed, as a fraction of the model's diagonal. */
#define MAX_ROUNDING 1e-5

typedef struct {
    ew_exporter *exporter;
    uint64_t point_count, triangle_count;
    uint32_t first_point; /* of the instance at hand */
    ew_point_users users; /* a PLY has colours on either its points or its faces */
    double rounding;      /* the most by which floats would move a point */
} face_writer;

static ew_status count_triangles(void *context, const ew_visit *at)
{
    face_writer *writer = context;
    const ew_coordinates *coordinates = &writer->exporter->coordinates;
    writer->triangle_count += at->mesh->triangle_count;
    for (uint32_t v = 0; coordinates->has_origin && v < at->mesh->drawn_vertex_count; v++) {
        ew_double3 point =
            ew_file_point(coordinates, ew_transform(&at->instance.matrix, at->mesh->positions[v]));
        writer->rounding =
            d_max(writer->rounding, d3_largest(d3_sub(point, d3_of(d3_round(point)))));
    }
    return EW_OK;
}

static bool needs_doubles(const face_writer *writer)
{
    const ew_exporter *exporter = writer->exporter;
    ew_box bounds = exporter->model->groups[exporter->selection.group].bounds;
    return writer->rounding > MAX_ROUNDING * exporter->coordinates.scale * ew_box_diagonal(bounds);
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

static ew_status write_facets(void *context, const ew_visit *at)
{
    ew_exporter *exporter = ((face_writer *)context)->exporter;
    const ew_mesh *mesh = at->mesh;
    bool mirrors = ew_determinant(&at->instance.matrix) < 0, is_text = needs_doubles(context);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        ew_triangle triangle = ew_keep_winding(mesh->triangles[t], mirrors);
        ew_vec3 facet[4];
        for (int k = 0; k < 3; k++)
            facet[k + 1] = ew_transform(&at->instance.matrix, mesh->positions[triangle.vertex[k]]);
        facet[0] = ew_unit(ew_area_normal(facet[1], facet[2], facet[3]));
        char *to = ew_writer_reserve(&exporter->out);
        exporter->out.at = is_text ? put_text_facet(to, &exporter->coordinates, facet)
                                   : put_binary_facet(to, &exporter->coordinates, facet);
    }
    return ew_writer_status(&exporter->out);
}

ew_status ew_write_stl(ew_exporter *exporter)
{
    static const char title[STL_TITLE_BYTES] = "Binary STL written by Edgewise";
    face_writer writer = {exporter};
    EW_TRY(ew_export_each(exporter, count_triangles, &writer));
    if (needs_doubles(&writer)) {
        ew_writer_text(&exporter->out, "solid\n");
        EW_TRY(ew_export_each(exporter, write_facets, &writer));
        ew_writer_text(&exporter->out, "endsolid\n");
        return EW_OK;
    }
    ew_writer_bytes(&exporter->out, title, sizeof title);
    ew_writer_bytes(&exporter->out, &(uint32_t){(uint32_t)writer.triangle_count}, sizeof(uint32_t));
    return ew_export_each(exporter, write_facets, &writer);
}

static ew_status count_points(void *context, const ew_visit *at)
{
    face_writer *writer = context;
    const ew_point_set *set;
    EW_TRY(ew_export_points(&set, writer->exporter, at->instance.mesh, writer->users));
    writer->point_count += set->count;
    return count_triangles(context, at);
}

/* Readers take an alpha of 0 for one that is not used. */
static char *put_color(char *to, ew_rgba color)
{
    color.a += !color.a;
    return ew_put_bytes(to, &color, sizeof color);
}

static ew_status write_points(void *context, const ew_visit *at)
{
    const face_writer *writer = context;
    ew_exporter *exporter = writer->exporter;
    const ew_mesh *mesh = at->mesh;
    const ew_rgba *colors = ew_mesh_colors(mesh);
    bool as_doubles = needs_doubles(writer);
    const ew_point_set *set;
    EW_TRY(ew_export_points(&set, exporter, at->instance.mesh, writer->users));
    ew_export_material material;
    for (uint32_t p = 0; p < set->count; p++) {
        ew_double3 point = ew_file_point(&exporter->coordinates,
                                         ew_transform(&at->instance.matrix, set->points[p]));
        ew_vec3 rounded = d3_round(point);
        char *to = ew_writer_reserve(&exporter->out);
        exporter->out.at = as_doubles ? ew_put_bytes(to, &point, sizeof point)
                                      : ew_put_bytes(to, &rounded, sizeof rounded);
        if (!set->sources)
            continue;
        ew_point_source source = set->sources[p];
        if (!p || source.run != set->sources[p - 1].run)
            EW_TRY(ew_export_material_of(&material, exporter, mesh, &mesh->runs[source.run],
                                         at->instance.color));
        exporter->out.at =
            put_color(exporter->out.at,
                      ew_export_sample(&material, mesh->uvs ? mesh->uvs[source.vertex] : (ew_uv){0},
                                       colors ? colors[source.vertex] : EW_WHITE));
    }
    return ew_writer_status(&exporter->out);
}

static ew_uv centroid_uv(const ew_mesh *mesh, ew_triangle triangle)
{
    ew_uv centroid = {0};
    for (int k = 0; mesh->uvs && k < 3; k++) {
        centroid.u += mesh->uvs[triangle.vertex[k]].u / 3;
        centroid.v += mesh->uvs[triangle.vertex[k]].v / 3;
    }
    return centroid;
}

/* A textured face takes the colour at its centroid. */
static ew_status write_faces(void *context, const ew_visit *at)
{
    face_writer *writer = context;
    ew_exporter *exporter = writer->exporter;
    const ew_mesh *mesh = at->mesh;
    bool mirrors = ew_determinant(&at->instance.matrix) < 0;
    const ew_rgba *colors = ew_mesh_colors(mesh);
    const ew_point_set *set;
    EW_TRY(ew_export_points(&set, exporter, at->instance.mesh, writer->users));
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        ew_export_material material;
        EW_TRY(ew_export_material_of(&material, exporter, mesh, run, at->instance.color));
        for (uint32_t t = run->triangles.first; t < run->triangles.first + run->triangles.count;
             t++) {
            ew_triangle points;
            for (int k = 0; k < 3; k++)
                points.vertex[k] = writer->first_point + ew_point_at_corner(set, mesh, t, k);
            points = ew_keep_winding(points, mirrors);
            char *to = ew_writer_reserve(&exporter->out);
            *to++ = 3;
            to = ew_put_bytes(to, &points, sizeof points);
            if (!set->sources)
                to = put_color(
                    to, ew_export_sample(&material, centroid_uv(mesh, mesh->triangles[t]),
                                         colors ? colors[mesh->triangles[t].vertex[0]] : EW_WHITE));
            exporter->out.at = to;
        }
    }
    writer->first_point += set->count;
    return ew_writer_status(&exporter->out);
}

ew_status ew_write_ply(ew_exporter *exporter)
{
    static const char colors[] = "property uchar red\n"
                                 "property uchar green\n"
                                 "property uchar blue\n"
                                 "property uchar alpha\n";
    ew_vertex_coloring coloring;
    EW_TRY(ew_export_coloring(&coloring, exporter));
    bool on_points = coloring == EW_MIXED_VERTEX_COLORS;
    face_writer writer = {exporter, .users = on_points ? EW_OF_COLORED_TRIANGLES : EW_OF_TRIANGLES};
    EW_TRY(ew_export_each(exporter, count_points, &writer));
    if (writer.point_count > INT32_MAX)
        return EW_FAIL(exporter->error, EW_OVER_LIMIT, "has more points than PLY can number");
    const char *type = needs_doubles(&writer) ? "double" : "float";
    exporter->out.at += snprintf(ew_writer_reserve(&exporter->out), EW_WRITER_ROOM,
                                 "ply\n"
                                 "format binary_little_endian 1.0\n"
                                 "comment Written by Edgewise\n"
                                 "element vertex %" PRIu64 "\n"
                                 "property %s x\n"
                                 "property %s y\n"
                                 "property %s z\n"
                                 "%selement face %" PRIu64 "\n"
                                 "property list uchar int vertex_indices\n"
                                 "%send_header\n",
                                 writer.point_count, type, type, type, on_points ? colors : "",
                                 writer.triangle_count, on_points ? "" : colors);
    EW_TRY(ew_export_each(exporter, write_points, &writer));
    return ew_export_each(exporter, write_faces, &writer);
}
