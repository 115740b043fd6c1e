/* Binary PLY and STL: the faces alone, flattened. */
#include "write/paint.h"

#include <inttypes.h>

#define STL_TITLE_BYTES 80

typedef struct {
    ew_exporter *exporter;
    uint64_t point_count, triangle_count;
    uint32_t first_point; /* of the instance at hand */
} solid;

static ew_status count_triangles(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    solid *all = context;
    all->triangle_count += all->exporter->model->meshes[instance->mesh].triangle_count;
    return EW_OK;
}

static ew_status write_facets(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    ew_exporter *exporter = context;
    const ew_mesh *mesh = &exporter->model->meshes[instance->mesh];
    bool mirrors = ew_determinant(&instance->matrix) < 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        ew_triangle triangle = ew_wound(mesh->triangles[t], mirrors);
        ew_vec3 facet[4];
        for (int k = 0; k < 3; k++)
            facet[k + 1] = ew_transform(&instance->matrix, mesh->positions[triangle.vertex[k]]);
        facet[0] = ew_unit(ew_area_normal(facet[1], facet[2], facet[3]));
        char *to = ew_put_bytes(ew_sink_room(&exporter->sink), facet, sizeof facet);
        exporter->sink.at = ew_put_bytes(to, &(uint16_t){0}, sizeof(uint16_t));
    }
    return EW_OK;
}

ew_status ew_write_stl(ew_exporter *exporter)
{
    static const char title[STL_TITLE_BYTES] = "Binary STL written by Edgewise";
    solid all = {exporter};
    EW_TRY(ew_export_each(exporter, count_triangles, &all));
    ew_sink_bytes(&exporter->sink, title, sizeof title);
    ew_sink_bytes(&exporter->sink, &(uint32_t){(uint32_t)all.triangle_count}, sizeof(uint32_t));
    return ew_export_each(exporter, write_facets, exporter);
}

static ew_status count_points(void *context, const ew_instance *instance, const char *object)
{
    solid *all = context;
    const ew_point_set *set;
    EW_TRY(ew_face_points(&set, all->exporter, instance->mesh));
    all->point_count += set->count;
    return count_triangles(context, instance, object);
}

static ew_status write_points(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    ew_exporter *exporter = context;
    const ew_point_set *set;
    EW_TRY(ew_face_points(&set, exporter, instance->mesh));
    for (uint32_t p = 0; p < set->count; p++) {
        ew_vec3 point = ew_transform(&instance->matrix, set->points[p]);
        exporter->sink.at = ew_put_bytes(ew_sink_room(&exporter->sink), &point, sizeof point);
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
    exporter->sink.at += snprintf(ew_sink_room(&exporter->sink), EW_SINK_ROOM,
                                  "ply\n"
                                  "format binary_little_endian 1.0\n"
                                  "comment Written by Edgewise\n"
                                  "element vertex %" PRIu64 "\n"
                                  "property float x\n"
                                  "property float y\n"
                                  "property float z\n"
                                  "element face %" PRIu64 "\n"
                                  "property list uchar int vertex_indices\n"
                                  "property uchar red\n"
                                  "property uchar green\n"
                                  "property uchar blue\n"
                                  "property uchar alpha\n"
                                  "end_header\n",
                                  all.point_count, all.triangle_count);
    EW_TRY(ew_export_each(exporter, write_points, exporter));
    return ew_export_each(exporter, write_faces, &all);
}
