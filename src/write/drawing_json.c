/* Drawings as JSON Lines: for each, its camera and its paths. */
#include "lines/stroke/pen.h"
#include "write/coordinates.h"

#define PIXEL_DECIMALS 4

typedef char *point_writer(char *to, const ew_path_point *point);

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

static char *put_screen(char *to, const ew_path_point *point)
{
    return put_two(to, point->x, point->y);
}

static char *put_arc(char *to, const ew_path_point *point)
{
    return ew_put_fixed(to, point->arc, PIXEL_DECIMALS);
}

static char *put_dash(char *to, const ew_path_point *point)
{
    return put_two(to, point->dash_from, point->dash_to);
}

static void write_list(ew_buffered_writer *out, const char *opening, const ew_path_point *points,
                       size_t count, point_writer *put)
{
    ew_writer_text(out, opening);
    for (size_t i = 0; i < count; i++) {
        out->at = put(ew_writer_reserve(out), &points[i]);
        *out->at++ = i + 1 < count ? ',' : ']';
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
    size_t count = path->points.count;
    ew_writer_text(out, ",\"points\":[");
    for (size_t i = 0; i < count; i++) {
        out->at = put_position(ew_writer_reserve(out), coordinates, points[i].position);
        *out->at++ = i + 1 < count ? ',' : ']';
    }
    write_list(out, ",\"screen\":[", points, count, put_screen);
    write_list(out, ",\"arc\":[", points, count, put_arc);
    if (ew_path_is_dotted(drawing, path))
        write_list(out, ",\"dash\":[", points, count - 1, put_dash);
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

static ew_status write_page(FILE *stream, const ew_page *page, ew_arena *arena, ew_error *error)
{
    ew_buffered_writer out;
    EW_TRY(ew_writer_start(&out, stream, arena, error));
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
    return ew_writer_finish(&out);
}

ew_status ew_page_write_json(FILE *stream, const ew_page *page, ew_error *error)
{
    EW_TRY(ew_check_reserved(&page->reserved, error));
    ew_arena arena = {0};
    ew_status status = write_page(stream, page, &arena, error);
    ew_arena_free(&arena);
    return status;
}
