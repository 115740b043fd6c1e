/* Hands a shape's triangles to the importer, with just the vertices that they use. */
#include "read/3mf/paint.h"

static bool is_whole(const ew_3mf_object *object, ew_triangle triangle)
{
    size_t count = object->vertices.count;
    return triangle.vertex[0] < count && triangle.vertex[1] < count && triangle.vertex[2] < count;
}

static ew_status add_used_points(ew_3mf_document *document, ew_3mf_object *object,
                                 const ew_triangle *triangles, uint32_t count)
{
    ew_importer *importer = &document->importer;
    if (!object->point_of)
        EW_NEW_NONE(object->point_of, document->arena, object->vertices.count);
    size_t most = 3 * (size_t)count;
    EW_RESERVE(importer->points, importer->scratch,
               most < object->vertices.count ? most : object->vertices.count);
    for (uint32_t t = 0; t < count; t++)
        for (int k = 0; k < 3 && is_whole(object, triangles[t]); k++) {
            uint32_t vertex = triangles[t].vertex[k];
            if (object->point_of[vertex] != EW_NONE)
                continue;
            object->point_of[vertex] = (uint32_t)importer->points.count;
            EW_TRY(ew_importer_add_point(importer, object->vertices.items[vertex]));
        }
    return EW_OK;
}

/* One with a missing vertex has EW_NONE for each point. */
static inline ew_triangle points_of(const ew_3mf_object *object, ew_triangle triangle)
{
    const uint32_t *at = triangle.vertex, *point_of = object->point_of;
    if (!is_whole(object, triangle))
        return (ew_triangle){{EW_NONE, EW_NONE, EW_NONE}};
    return (ew_triangle){{point_of[at[0]], point_of[at[1]], point_of[at[2]]}};
}

static ew_status start_painter(ew_3mf_painter **painter, ew_3mf_document *document,
                               const ew_3mf_shape *shape)
{
    *painter = NULL;
    if (!shape->painting->triangles.count)
        return EW_OK;
    const ew_triangle *given = shape->object->triangles.items + shape->triangles.first;
    ew_triangle *triangles;
    EW_NEW(triangles, &document->temporary, shape->triangles.count);
    for (uint32_t t = 0; t < shape->triangles.count; t++)
        triangles[t] = points_of(shape->object, given[t]);
    return ew_3mf_painter_new(painter, document, shape, triangles);
}

static ew_status add_faces(ew_3mf_document *document, const ew_3mf_shape *shape)
{
    const ew_3mf_object *object = shape->object;
    ew_importer *importer = &document->importer;
    ew_3mf_painter *painter;
    EW_TRY(start_painter(&painter, document, shape));
    EW_RESERVE(importer->faces, importer->scratch, shape->triangles.count);
    ew_3mf_surface surface = {EW_NONE};
    ew_3mf_properties last = EW_3MF_NO_PROPERTIES;
    for (uint32_t t = 0; t < shape->triangles.count; t++) {
        uint32_t index = shape->triangles.first + t;
        ew_triangle points = points_of(object, object->triangles.items[index]);
        if (points.vertex[0] == EW_NONE) {
            EW_TRY(ew_3mf_note(document, EW_3MF_BAD_VERTEX));
            continue;
        }
        ew_3mf_properties given = index < object->triangle_properties.count
                                      ? object->triangle_properties.items[index]
                                      : EW_3MF_NO_PROPERTIES;
        if (surface.material == EW_NONE || memcmp(&given, &last, sizeof last) != 0)
            EW_TRY(ew_3mf_surface_of(&surface, document, object, given));
        last = given;
        for (int k = 0; k < 3; k++)
            surface.corners[k].point = points.vertex[k];
        EW_TRY(painter ? ew_3mf_paint_triangle(painter, t, &surface)
                       : ew_importer_add_polygon(importer, surface.corners, 3, surface.material));
    }
    return EW_OK;
}

ew_status ew_3mf_add_triangles(ew_3mf_document *document, const ew_3mf_shape *shape)
{
    ew_3mf_object *object = shape->object;
    uint32_t count = shape->triangles.count;
    if (!count)
        return EW_OK;
    const ew_triangle *triangles = object->triangles.items + shape->triangles.first;
    EW_TRY(add_used_points(document, object, triangles, count));
    EW_TRY(add_faces(document, shape));
    for (uint32_t t = 0; t < count; t++)
        for (int k = 0; k < 3 && is_whole(object, triangles[t]); k++)
            object->point_of[triangles[t].vertex[k]] = EW_NONE;
    return EW_OK;
}
