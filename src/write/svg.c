/* Drawings as SVG, with an Inkscape layer for each kind of line. */
#include "base/text.h"
#include "lines/stroke/pen.h"
#include "write/sink.h"

#include <math.h>
#include <stdlib.h>

/* Places are written in hundredths of a pixel. */
#define DECIMALS 2
#define STEPS_IN_A_PIXEL 100

/* Editors slow down on longer elements, and XML parsers refuse them. */
#define POINTS_IN_AN_ELEMENT 2000

typedef struct {
    ew_sink sink;
    const ew_page *page;
    long x, y;             /* where the pen is */
    long start_x, start_y; /* where it came down */
    size_t points;         /* in the element that is open */
    bool has_drawn;        /* since it came down */
} svg_writer;

static void put_number(ew_sink *sink, const char *before, double value, int decimals)
{
    ew_sink_text(sink, before);
    sink->at = ew_put_fixed(ew_sink_room(sink), value, decimals);
}

static void put_color(ew_sink *sink, const char *property, ew_rgba color)
{
    sink->at = ew_sink_room(sink);
    sink->at += sprintf(sink->at, " %s=\"#%02x%02x%02x\"", property, color.r, color.g, color.b);
    if (color.a == 255)
        return;
    sink->at += sprintf(sink->at, " %s-opacity", property);
    put_number(sink, "=\"", color.a / 255.0, 3);
    ew_sink_text(sink, "\"");
}

/* XML has no way to hold most control characters, U+FFFE or U+FFFF. */
static void put_escaped(ew_sink *sink, const char *text)
{
    for (; *text; text++) {
        bool is_barred = !strncmp(text, "\xEF\xBF\xBE", 3) || !strncmp(text, "\xEF\xBF\xBF", 3);
        if (is_barred || (unsigned char)*text < ' ')
            ew_sink_text(sink, "\xEF\xBF\xBD");
        else if (strchr("<>&", *text))
            ew_sink_text(sink, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else
            ew_sink_bytes(sink, text, 1);
        text += is_barred ? 2 : 0;
    }
}

static void put_base64(ew_sink *sink, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (i + k < size ? bytes[i + k] : 0);
        char *to = ew_sink_room(sink);
        for (size_t k = 0; k < 4; k++)
            *to++ = i + k <= size ? digits[bits >> (18 - 6 * k) & 63] : '=';
        sink->at = to;
    }
}

/* ---- Paths ---- */

static void end_element(svg_writer *writer)
{
    if (writer->points)
        ew_sink_text(&writer->sink, "\"/>\n");
    writer->points = 0;
}

/* A minus sign parts two numbers as well as a blank does. */
static char *put_steps(char *to, long steps, char separator)
{
    if (steps >= 0 || separator != ' ')
        *to++ = separator;
    return ew_put_fixed(to, (double)steps / STEPS_IN_A_PIXEL, DECIMALS);
}

static void move_pen(void *context, float pixel_x, float pixel_y, bool down)
{
    svg_writer *writer = context;
    long x = lrintf(pixel_x * STEPS_IN_A_PIXEL), y = lrintf(pixel_y * STEPS_IN_A_PIXEL);
    if (!down && writer->points >= POINTS_IN_AN_ELEMENT)
        end_element(writer);
    if (down && writer->has_drawn && x == writer->x && y == writer->y)
        return;
    char *to = ew_sink_room(&writer->sink);
    if (!writer->points++)
        to = ew_put_text(to, "<path d=\"");
    if (!down) {
        to = put_steps(put_steps(to, x, 'M'), y, ' ');
        writer->start_x = x;
        writer->start_y = y;
    } else if (writer->has_drawn && x == writer->start_x && y == writer->start_y) {
        *to++ = 'z';
        down = false;
    } else {
        to = put_steps(put_steps(to, x - writer->x, writer->has_drawn ? ' ' : 'l'), y - writer->y,
                       ' ');
    }
    writer->sink.at = to;
    writer->x = x;
    writer->y = y;
    writer->has_drawn = down;
}

/* ---- Layers ---- */

static void start_layer(ew_sink *sink, const char *prefix, const char *name)
{
    sink->at = ew_sink_room(sink);
    sink->at +=
        sprintf(sink->at, "<g id=\"%s%s\" inkscape:groupmode=\"layer\" inkscape:label=\"%s%s\"",
                prefix, name, prefix, name);
}

/* A dash array starts afresh with each path, and knows nothing of depth. */
static bool cuts_dashes(const ew_page *page)
{
    const ew_draw_options *options = &page->drawings->options;
    return page->cut_dashes || options->world_dashes || options->follows;
}

static void start_line_layer(svg_writer *writer, const ew_drawing *drawing, const ew_path *path)
{
    ew_sink *sink = &writer->sink;
    const ew_page *page = writer->page;
    start_layer(sink, path->visible ? "" : "hidden-", ew_path_kind_name(path->kind));
    put_color(sink, "stroke", page->ink);
    put_number(sink,
               " fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\" stroke-width=\"",
               page->line_width * (path->visible ? 1 : EW_HIDDEN_WIDTH), 4);
    if (ew_path_is_dotted(drawing, path) && !cuts_dashes(page)) {
        put_number(sink, "\" stroke-dasharray=\"", drawing->options.dash, 4);
        put_number(sink, " ", drawing->options.gap, 4);
    }
    ew_sink_text(sink, "\">\n");
}

static void write_line_layer(svg_writer *writer, ew_path_kind kind, bool visible)
{
    const ew_page *page = writer->page;
    bool is_open = false;
    for (size_t d = 0; d < page->drawing_count; d++) {
        const ew_drawing *drawing = &page->drawings[d];
        for (size_t i = 0; i < drawing->path_count; i++) {
            const ew_path *path = &drawing->paths[i];
            if (path->kind != kind || path->visible != visible)
                continue;
            if (!is_open)
                start_line_layer(writer, drawing, path);
            is_open = true;
            ew_trace_path(drawing, path, cuts_dashes(page), move_pen, writer);
        }
        end_element(writer);
    }
    if (is_open)
        ew_sink_text(&writer->sink, "</g>\n");
}

static void put_size(ew_sink *sink, const ew_camera *camera, double scale, const char *unit)
{
    put_number(sink, " width=\"", camera->width * scale, 4);
    ew_sink_text(sink, unit);
    put_number(sink, "\" height=\"", camera->height * scale, 4);
    ew_sink_text(sink, unit);
    ew_sink_text(sink, "\"");
}

static ew_status write_fill(ew_sink *sink, const ew_page *page, ew_error *error)
{
    char *png = NULL;
    size_t size = 0;
    FILE *memory;
    EW_ALLOCATED(memory, open_memstream(&png, &size));
    ew_status status = ew_png_write(memory, page->fill, error);
    if (fclose(memory) && status == EW_OK)
        status = EW_NO_MEMORY;
    if (status == EW_OK) {
        start_layer(sink, "", "fill");
        ew_sink_text(sink, "><image");
        put_size(sink, &page->drawings->camera, 1, "");
        ew_sink_text(sink, " xlink:href=\"data:image/png;base64,");
        put_base64(sink, (const uint8_t *)png, size);
        ew_sink_text(sink, "\"/></g>\n");
    }
    free(png);
    return status;
}

static void write_head(ew_sink *sink, const ew_page *page)
{
    const ew_camera *camera = &page->drawings->camera;
    ew_sink_text(sink, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                       "<svg xmlns=\"http://www.w3.org/2000/svg\""
                       " xmlns:xlink=\"http://www.w3.org/1999/xlink\""
                       " xmlns:inkscape=\"http://www.inkscape.org/namespaces/inkscape\"");
    bool in_mm = page->mm_per_pixel > 0;
    put_size(sink, camera, in_mm ? page->mm_per_pixel : 1, in_mm ? "mm" : "");
    put_number(sink, " viewBox=\"0 0 ", camera->width, 0);
    put_number(sink, " ", camera->height, 0);
    ew_sink_text(sink, "\">\n");
    if (page->title && *page->title) {
        ew_sink_text(sink, "<title>");
        put_escaped(sink, page->title);
        ew_sink_text(sink, "</title>\n");
    }
    if (page->background.a) {
        start_layer(sink, "", "background");
        ew_sink_text(sink, "><rect");
        put_size(sink, camera, 1, "");
        put_color(sink, "fill", page->background);
        ew_sink_text(sink, "/></g>\n");
    }
}

static ew_status write_page(FILE *stream, const ew_page *page, ew_arena *arena, ew_error *error)
{
    svg_writer writer = {.page = page};
    EW_TRY(ew_sink_start(&writer.sink, stream, arena));
    ew_page headed = *page;
    if (page->title)
        EW_ALLOCATED(headed.title, ew_text_utf8(arena, page->title, strlen(page->title)));
    write_head(&writer.sink, &headed);
    if (page->fill)
        EW_TRY(write_fill(&writer.sink, page, error));
    for (int visible = 0; visible < 2; visible++)
        for (int kind = EW_PATH_KINDS - 1; kind >= 0; kind--)
            write_line_layer(&writer, (ew_path_kind)kind, visible);
    ew_sink_text(&writer.sink, "</svg>\n");
    return ew_sink_finish(&writer.sink, error);
}

ew_status ew_page_write_svg(FILE *stream, const ew_page *page, ew_error *error)
{
    EW_TRY(ew_check_reserved(&page->reserved, error));
    ew_arena arena = {0};
    ew_status status = write_page(stream, page, &arena, error);
    ew_arena_free(&arena);
    return status;
}
