/* Drawings as SVG, with an Inkscape layer for each kind of line. */
#include "base/text.h"
#include "lines/stroke/stroker.h"
#include "write/buffered_writer.h"
#include "write/png.h"

#include <math.h>

/* Coordinates are written in hundredths of a pixel. */
#define DECIMALS 2
#define UNITS_PER_PIXEL 100

/* Editors slow down on longer elements, and XML parsers refuse them. */
#define MAX_ELEMENT_POINTS 2000

typedef struct {
    ew_buffered_writer out;
    const ew_page *page;
    long x, y;             /* where the pen is */
    long start_x, start_y; /* where it came down */
    size_t points;         /* in the element that is open */
    bool has_drawn;        /* since it came down */
} svg_writer;

static void put_number(ew_buffered_writer *out, const char *before, double value, int decimals)
{
    ew_writer_text(out, before);
    out->at = ew_put_fixed(ew_writer_reserve(out), value, decimals);
}

static void put_color(ew_buffered_writer *out, const char *property, ew_rgba color)
{
    out->at = ew_writer_reserve(out);
    out->at += sprintf(out->at, " %s=\"#%02x%02x%02x\"", property, color.r, color.g, color.b);
    if (color.a == 255)
        return;
    out->at += sprintf(out->at, " %s-opacity", property);
    put_number(out, "=\"", color.a / 255.0, 3);
    ew_writer_text(out, "\"");
}

/* XML has no way to hold most control characters, U+FFFE or U+FFFF. */
static void put_escaped(ew_buffered_writer *out, const char *text)
{
    for (; *text; text++) {
        bool is_noncharacter =
            !strncmp(text, "\xEF\xBF\xBE", 3) || !strncmp(text, "\xEF\xBF\xBF", 3);
        if (is_noncharacter || (unsigned char)*text < ' ')
            ew_writer_text(out, "\xEF\xBF\xBD");
        else if (strchr("<>&", *text))
            ew_writer_text(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else
            ew_writer_bytes(out, text, 1);
        text += is_noncharacter ? 2 : 0;
    }
}

static void put_base64(ew_buffered_writer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (i + k < size ? bytes[i + k] : 0);
        char *to = ew_writer_reserve(out);
        for (size_t k = 0; k < 4; k++)
            *to++ = i + k <= size ? digits[bits >> (18 - 6 * k) & 63] : '=';
        out->at = to;
    }
}

/* ---- Paths ---- */

static void end_element(svg_writer *writer)
{
    if (writer->points)
        ew_writer_text(&writer->out, "\"/>\n");
    writer->points = 0;
}

/* Path data needs no blank before a minus sign. */
static char *put_units(char *to, long units, char separator)
{
    if (units >= 0 || separator != ' ')
        *to++ = separator;
    return ew_put_fixed(to, (double)units / UNITS_PER_PIXEL, DECIMALS);
}

static void move_pen(void *context, float pixel_x, float pixel_y, bool down)
{
    svg_writer *writer = context;
    long x = lrintf(pixel_x * UNITS_PER_PIXEL), y = lrintf(pixel_y * UNITS_PER_PIXEL);
    if (!down && writer->points >= MAX_ELEMENT_POINTS)
        end_element(writer);
    if (down && writer->has_drawn && x == writer->x && y == writer->y)
        return;
    char *to = ew_writer_reserve(&writer->out);
    if (!writer->points++)
        to = ew_put_text(to, "<path d=\"");
    if (!down) {
        to = put_units(put_units(to, x, 'M'), y, ' ');
        writer->start_x = x;
        writer->start_y = y;
    } else if (writer->has_drawn && x == writer->start_x && y == writer->start_y) {
        *to++ = 'z';
        down = false;
    } else {
        to = put_units(put_units(to, x - writer->x, writer->has_drawn ? ' ' : 'l'), y - writer->y,
                       ' ');
    }
    writer->out.at = to;
    writer->x = x;
    writer->y = y;
    writer->has_drawn = down;
}

/* ---- Layers ---- */

static void start_layer(ew_buffered_writer *out, const char *prefix, const char *name)
{
    out->at = ew_writer_reserve(out);
    out->at +=
        sprintf(out->at, "<g id=\"%s%s\" inkscape:groupmode=\"layer\" inkscape:label=\"%s%s\"",
                prefix, name, prefix, name);
}

/* stroke-dasharray restarts with each path and is not foreshortened, so it cannot always serve. */
static bool cuts_dashes(const ew_page *page)
{
    const ew_draw_options *options = &page->drawings->options;
    return page->cut_dashes || options->world_dashes || options->follows;
}

static void start_line_layer(svg_writer *writer, const ew_drawing *drawing, const ew_path *path)
{
    ew_buffered_writer *out = &writer->out;
    const ew_page *page = writer->page;
    start_layer(out, path->visible ? "" : "hidden-", ew_path_kind_name(path->kind));
    put_color(out, "stroke", page->ink);
    put_number(out,
               " fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\" stroke-width=\"",
               page->line_width * (path->visible ? 1 : EW_HIDDEN_WIDTH), 4);
    if (ew_path_is_dotted(drawing, path) && !cuts_dashes(page)) {
        put_number(out, "\" stroke-dasharray=\"", drawing->options.dash, 4);
        put_number(out, " ", drawing->options.gap, 4);
    }
    ew_writer_text(out, "\">\n");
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
        ew_writer_text(&writer->out, "</g>\n");
}

static void put_size(ew_buffered_writer *out, const ew_camera *camera, double scale,
                     const char *unit)
{
    put_number(out, " width=\"", camera->width * scale, 4);
    ew_writer_text(out, unit);
    put_number(out, "\" height=\"", camera->height * scale, 4);
    ew_writer_text(out, unit);
    ew_writer_text(out, "\"");
}

static ew_status write_fill(ew_buffered_writer *out, const ew_page *page)
{
    ew_bytes png;
    EW_TRY(ew_png_encode(&png, &out->arena, page->fill, out->error));
    start_layer(out, "", "fill");
    ew_writer_text(out, "><image");
    put_size(out, &page->drawings->camera, 1, "");
    ew_writer_text(out, " xlink:href=\"data:image/png;base64,");
    put_base64(out, (const uint8_t *)png.data, png.size);
    ew_writer_text(out, "\"/></g>\n");
    return EW_OK;
}

static ew_status write_head(ew_buffered_writer *out, const ew_page *page)
{
    const ew_camera *camera = &page->drawings->camera;
    ew_writer_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                        "<svg xmlns=\"http://www.w3.org/2000/svg\""
                        " xmlns:xlink=\"http://www.w3.org/1999/xlink\""
                        " xmlns:inkscape=\"http://www.inkscape.org/namespaces/inkscape\"");
    bool in_mm = page->mm_per_pixel > 0;
    put_size(out, camera, in_mm ? page->mm_per_pixel : 1, in_mm ? "mm" : "");
    put_number(out, " viewBox=\"0 0 ", camera->width, 0);
    put_number(out, " ", camera->height, 0);
    ew_writer_text(out, "\">\n");
    if (page->title && *page->title) {
        const char *title;
        EW_ALLOCATED(title, ew_text_utf8(&out->arena, page->title, strlen(page->title)));
        ew_writer_text(out, "<title>");
        put_escaped(out, title);
        ew_writer_text(out, "</title>\n");
    }
    if (page->background.a) {
        start_layer(out, "", "background");
        ew_writer_text(out, "><rect");
        put_size(out, camera, 1, "");
        put_color(out, "fill", page->background);
        ew_writer_text(out, "/></g>\n");
    }
    return EW_OK;
}

static ew_status write_page(svg_writer *writer)
{
    EW_TRY(write_head(&writer->out, writer->page));
    if (writer->page->fill)
        EW_TRY(write_fill(&writer->out, writer->page));
    for (int visible = 0; visible < 2; visible++)
        for (int kind = EW_PATH_KINDS - 1; kind >= 0; kind--)
            write_line_layer(writer, (ew_path_kind)kind, visible);
    ew_writer_text(&writer->out, "</svg>\n");
    return EW_OK;
}

ew_status ew_page_write_svg(FILE *stream, const ew_page *page, ew_error *error)
{
    EW_TRY(ew_check_reserved(&page->reserved, error));
    if (!page->drawing_count)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a page needs a drawing");
    svg_writer writer = {.page = page};
    EW_TRY(ew_writer_start(&writer.out, stream, error));
    return ew_writer_finish(&writer.out, write_page(&writer));
}
