/* Drawings as JSON Lines: for each, its camera and its paths. */
#include "lines/stroke/stroker.h"
#include "write/coordinates.h"

#define PIXEL_DECIMALS 4

/* The arrays of a path. */
typedef enum {
    POINTS,
    SCREEN,
    ARC,
    DASH
} path_array;

static const char *json_bool(bool value)
{
    return value ? "true" : "false";
}

static char *put_vector(char *to, ew_vec3 vector)
{
    return ew_put_text(ew_put_point(ew_put_text(to, "["), vector, ','), "]");
}

static char *put_two(char *to, float first, float second)
{
    to = ew_put_fixed(ew_put_text(to, "["), first, PIXEL_DECIMALS);
    return ew_put_text(ew_put_fixed(ew_put_text(to, ","), second, PIXEL_DECIMALS), "]");
}

static char *put_position(char *to, const ew_coordinates *coordinates, ew_vec3 point)
{
    return ew_put_text(ew_put_position(ew_put_text(to, "["), coordinates, point, ','), "]");
}

static inline void write_array(ew_buffered_writer *out, path_array array,
                               const ew_path_point *points, size_t count,
                               const ew_coordinates *coordinates)
{
    static const char *const openings[] = {",\"points\":[", ",\"screen\":[", ",\"arc\":[",
                                           ",\"dash\":["};
    ew_writer_text(out, openings[array]);
    for (const ew_path_point *point = points; point < points + count; point++) {
        char *to = ew_writer_reserve(out);
        out->at = array == POINTS   ? put_position(to, coordinates, point->position)
                  : array == SCREEN ? put_two(to, point->x, point->y)
                  : array == ARC    ? ew_put_fixed(to, point->arc, PIXEL_DECIMALS)
                                    : put_two(to, point->dash_from, point->dash_to);
        *out->at++ = point + 1 < points + count ? ',' : ']';
    }
}

static void write_path(ew_buffered_writer *out, const ew_drawing *drawing,
                       const ew_coordinates *coordinates, const ew_path *path)
{
    char *to = ew_put_text(ew_writer_reserve(out), "{\"kind\":\"");
    to = ew_put_text(to, ew_path_kind_name(path->kind));
    to = ew_put_text(ew_put_text(to, "\",\"visible\":"), json_bool(path->visible));
    out->at = ew_put_text(ew_put_text(to, ",\"closed\":"), json_bool(path->closed));
    const ew_path_point *points = drawing->points + path->points.first;
    for (path_array array = POINTS; array <= ARC; array++)
        write_array(out, array, points, path->points.count, coordinates);
    if (ew_path_is_dotted(drawing, path))
        write_array(out, DASH, points, path->points.count - 1, coordinates);
    ew_writer_text(out, "}");
}

static void write_camera(ew_buffered_writer *out, const ew_camera *camera,
                         const ew_coordinates *coordinates)
{
    char *to =
        ew_put_text(ew_put_text(ew_writer_reserve(out), "{\"ortho\":"), json_bool(camera->ortho));
    to = put_position(ew_put_text(to, ",\"eye\":"), coordinates, camera->eye);
    to = put_vector(ew_put_text(to, ",\"direction\":"), camera->direction);
    to = put_vector(ew_put_text(to, ",\"up\":"), ew_affine_row(&camera->to_eye, 1));
    to = ew_put_float(ew_put_text(to, ",\"focal\":"), camera->focal);
    to = ew_put_uint(ew_put_text(to, ",\"width\":"), camera->width);
    to = ew_put_uint(ew_put_text(to, ",\"height\":"), camera->height);
    out->at = ew_put_text(to, "}");
}

static ew_coordinates coordinates_of(const ew_drawing *drawing)
{
    double magnitude = 0; /* it matters only beside an origin */
    for (size_t i = 0; d3_largest(drawing->origin) != 0 && i < drawing->point_count; i++)
        magnitude = d_max(magnitude, d3_largest(d3_of(drawing->points[i].position)));
    return ew_coordinates_of(drawing->origin, 1, magnitude);
}

ew_status ew_page_write_json(FILE *stream, const ew_page *page, ew_error *error)
{
    EW_TRY(ew_check_reserved(&page->reserved, error));
    ew_buffered_writer out;
    EW_TRY(ew_writer_start(&out, stream, error));
    for (size_t d = 0; d < page->drawing_count; d++) {
        const ew_drawing *drawing = &page->drawings[d];
        ew_writer_text(&out, "{\"camera\":");
        ew_coordinates coordinates = coordinates_of(drawing);
        write_camera(&out, &drawing->camera, &coordinates);
        ew_writer_text(&out, ",\"paths\":[");
        for (size_t i = 0; i < drawing->path_count; i++) {
            ew_writer_text(&out, i ? "," : "");
            write_path(&out, drawing, &coordinates, &drawing->paths[i]);
        }
        ew_writer_text(&out, "]}\n");
    }
    return ew_writer_finish(&out, EW_OK);
}
