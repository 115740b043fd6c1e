/* Drawings as JSON. */
#include "lines/stroke/pen.h"
#include "write/coordinates.h"

#define PIXEL_DECIMALS 4

typedef char *point_writer(char *to, const ew_path_point *point);

static const char *truth(bool value)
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

static void write_list(ew_sink *sink, const char *opening, const ew_path_point *points,
                       size_t count, point_writer *put)
{
    ew_sink_text(sink, opening);
    for (size_t i = 0; i < count; i++) {
        sink->at = put(ew_sink_room(sink), &points[i]);
        *sink->at++ = i + 1 < count ? ',' : ']';
    }
}

static void write_path(ew_sink *sink, const ew_drawing *drawing, const ew_coordinates *coordinates,
                       const ew_path *path)
{
    char *to = ew_put_text(ew_sink_room(sink), "{\"kind\":\"");
    to = ew_put_text(to, ew_path_kind_name(path->kind));
    to = ew_put_text(ew_put_text(to, "\",\"visible\":"), truth(path->visible));
    sink->at = ew_put_text(ew_put_text(to, ",\"closed\":"), truth(path->closed));
    const ew_path_point *points = drawing->points + path->points.first;
    size_t count = path->points.count;
    ew_sink_text(sink, ",\"points\":[");
    for (size_t i = 0; i < count; i++) {
        sink->at = put_position(ew_sink_room(sink), coordinates, points[i].position);
        *sink->at++ = i + 1 < count ? ',' : ']';
    }
    write_list(sink, ",\"screen\":[", points, count, put_screen);
    write_list(sink, ",\"arc\":[", points, count, put_arc);
    if (ew_path_is_dotted(drawing, path))
        write_list(sink, ",\"dash\":[", points, count - 1, put_dash);
    ew_sink_text(sink, "}");
}

static void write_camera(ew_sink *sink, const ew_camera *camera, const ew_coordinates *coordinates)
{
    char *to = ew_put_text(ew_put_text(ew_sink_room(sink), "{\"ortho\":"), truth(camera->ortho));
    to = put_position(ew_put_text(to, ",\"eye\":"), coordinates, camera->eye);
    to = put_vector(ew_put_text(to, ",\"direction\":"), camera->direction);
    const float *up = camera->to_eye.row[1];
    to = put_vector(ew_put_text(to, ",\"up\":"), (ew_vec3){up[0], up[1], up[2]});
    to = ew_put_float(ew_put_text(to, ",\"focal\":"), camera->focal);
    to = ew_put_uint(ew_put_text(to, ",\"width\":"), camera->width);
    to = ew_put_uint(ew_put_text(to, ",\"height\":"), camera->height);
    sink->at = ew_put_text(to, "}");
}

static ew_coordinates coordinates_of(const ew_drawing *drawing)
{
    double reach = 0; /* it matters only beside an origin */
    for (size_t i = 0; d3_largest(drawing->origin) != 0 && i < drawing->point_count; i++)
        reach = d_max(reach, d3_largest(d3_of(drawing->points[i].position)));
    return ew_coordinates_of(drawing->origin, 1, reach);
}

static ew_status write_page(FILE *stream, const ew_page *page, ew_arena *arena, ew_error *error)
{
    ew_sink sink;
    EW_TRY(ew_sink_start(&sink, stream, arena));
    for (size_t d = 0; d < page->drawing_count; d++) {
        const ew_drawing *drawing = &page->drawings[d];
        ew_sink_text(&sink, "{\"camera\":");
        ew_coordinates coordinates = coordinates_of(drawing);
        write_camera(&sink, &drawing->camera, &coordinates);
        ew_sink_text(&sink, ",\"paths\":[");
        for (size_t i = 0; i < drawing->path_count; i++) {
            ew_sink_text(&sink, i ? "," : "");
            write_path(&sink, drawing, &coordinates, &drawing->paths[i]);
        }
        ew_sink_text(&sink, "]}\n");
    }
    return ew_sink_finish(&sink, error);
}

ew_status ew_page_write_json(FILE *stream, const ew_page *page, ew_error *error)
{
    EW_TRY(ew_check_reserved(&page->reserved, error));
    ew_arena arena = {0};
    ew_status status = write_page(stream, page, &arena, error);
    ew_arena_free(&arena);
    return status;
}
