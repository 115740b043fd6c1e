#include "cli/hidden_lines.h"

#include <math.h>
#include <stdlib.h>

#define LONGEST_DASH 10000
#define SHORTEST_DASH 0.25

enum {
    SCREEN,
    WORLD
};

static int hidden, dash_space, smooth, drawing_threads = 1;
static float dash, gap;
static bool opaque;
static const char *line_color;

static void parse_dash(const option_spec *option, const char *text)
{
    char *end;
    dash = gap = strtof(text, &end);
    if (*end == ',')
        gap = strtof(end + 1, &end);
    if (*end || !(dash >= SHORTEST_DASH && dash <= LONGEST_DASH) ||
        !(gap >= SHORTEST_DASH && gap <= LONGEST_DASH))
        usage_error("--%s wants DASH or DASH,GAP, from %g to %d pixels, not '%s'", option->name,
                    SHORTEST_DASH, LONGEST_DASH, text);
}

static void parse_line_color(const option_spec *option, const char *text)
{
    check_color(option, text);
    line_color = text;
}

const option_group contour_options = {
    "Contours",
    (const option_spec[]){
        {"contours", "mesh|smooth",
         "outline curved faces along their edges (the default), or where their normals turn away",
         parse_choice, &smooth},
        {0},
    },
};

const option_group hidden_options = {
    "Hidden lines",
    (const option_spec[]){
        {"hidden", "none|dotted|solid", "how to draw hidden lines (default none; JSON lists them)",
         parse_choice, &hidden},
        {"dash", "DASH[,GAP]", "pixels (default 3 line widths each)", parse_dash},
        {"dash-space", "screen|world",
         "measure dashes in the picture or on the model (default screen, and world in a turntable)",
         parse_choice, &dash_space},
        {"opaque", NULL, "let transparent faces hide lines too", parse_flag, &opaque},
        {"line-color", "COLOR",
         "code, name or #RRGGBB (default black, or white on a dark background)", parse_line_color},
        {0},
    },
};

void hidden_options_check(ew_hidden usual, bool only_hidden)
{
    if (!option_was_given("hidden"))
        hidden = (int)usual;
    static const char *const for_dots[] = {"dash", "dash-space"};
    for (size_t i = 0; i < sizeof for_dots / sizeof *for_dots; i++)
        if (hidden != EW_HIDDEN_DOTTED && option_was_given(for_dots[i]))
            usage_error("--%s needs --hidden dotted", for_dots[i]);
    static const char *const for_lines[] = {"opaque", "line-color"};
    for (size_t i = 0; i < sizeof for_lines / sizeof *for_lines; i++)
        if (only_hidden && hidden == EW_HIDDEN_NONE && option_was_given(for_lines[i]))
            usage_error("--%s needs --hidden dotted or --hidden solid", for_lines[i]);
    if (!option_was_given("dash-space") && option_was_given("turntable"))
        dash_space = WORLD;
}

void set_drawing_threads(int threads)
{
    drawing_threads = threads;
}

bool wants_smooth_contours(void)
{
    return smooth;
}

ew_draw_options frame_draw_options(const view_frame *frame, float line_width)
{
    ew_draw_options options = ew_draw_default();
    options.hidden = (ew_hidden)hidden;
    options.smooth = smooth;
    options.opaque = opaque;
    options.world_dashes = dash_space == WORLD;
    options.follows = frame->turn > 0;
    options.dash = dash ? dash : fmaxf(options.dash * line_width, 1);
    options.gap = gap ? gap : fmaxf(options.gap * line_width, 1);
    options.threads = drawing_threads;
    return options;
}

ew_status frame_page(ew_page *page, const ew_model *model, const view_frame *frame,
                     float line_width, ew_error *error)
{
    ew_rgba behind = frame->background;
    bool is_dark = behind.a > 127 && 2 * behind.r + 5 * behind.g + behind.b < 8 * 80;
    *page = (ew_page){.title = *model->title ? model->title : model->name,
                      .background = behind,
                      .line_width = line_width};
    return choose_ink(&page->ink,
                      line_color ? line_color
                      : is_dark  ? "white"
                                 : "black",
                      model, error);
}

ew_status add_hidden_lines(ew_image *image, ew_drafter **drafter, const ew_model *model,
                           const view_frame *frame, float line_width, ew_error *error)
{
    if (hidden == EW_HIDDEN_NONE)
        return EW_OK;
    if (!*drafter)
        TRY(ew_drafter_new(drafter, model));
    ew_draw_options options = frame_draw_options(frame, line_width);
    ew_drawing drawing;
    TRY(ew_draw(&drawing, *drafter, &frame->camera, &frame->selection, &options, error));
    ew_page page;
    TRY(frame_page(&page, model, frame, line_width, error));
    page.drawings = &drawing;
    page.drawing_count = 1;
    return ew_page_paint(image, &page, true);
}
