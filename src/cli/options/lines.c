/* The options for contours and hidden lines. */
#include "cli/options/groups.h"

#include <stdlib.h>

#define LONGEST_DASH 10000
#define SHORTEST_DASH 0.25

static void parse_dash(void *value, const option_spec *option, const char *text)
{
    char *end;
    float dash = strtof(text, &end), gap = dash;
    if (*end == ',')
        gap = strtof(end + 1, &end);
    if (*end || !(dash >= SHORTEST_DASH && dash <= LONGEST_DASH) ||
        !(gap >= SHORTEST_DASH && gap <= LONGEST_DASH))
        usage_error("--%s wants DASH or DASH,GAP, from %g to %d pixels, not '%s'", option->name,
                    SHORTEST_DASH, LONGEST_DASH, text);
    ew_draw_options *options = value;
    options->dash = dash;
    options->gap = gap;
}

const option_group contour_options = {
    "Contours",
    (const option_spec[]){
        {"contours", "mesh|smooth",
         "outline curved faces along their edges (the default), or where their normals turn away",
         parse_choice, SETTING(lines.contours)},
        {0},
    },
};

const option_group hidden_options = {
    "Hidden lines",
    (const option_spec[]){
        {"hidden", "none|dotted|solid", "how to draw hidden lines (default none; JSON lists them)",
         parse_choice, SETTING(lines.layout.draw.hidden)},
        {"dash", "DASH[,GAP]", "pixels (default 3 line widths each)", parse_dash,
         SETTING(lines.layout.draw)},
        {"dash-space", "screen|world",
         "measure dashes in the picture or on the model (default screen, and world in a turntable)",
         parse_choice, SETTING(lines.dash_space)},
        {"opaque", NULL, "let transparent faces hide lines too", parse_flag,
         SETTING(lines.layout.draw.opaque)},
        {"line-color", "COLOR",
         "code, name or #RRGGBB (default black, or white on a dark background)", parse_color,
         SETTING(lines.color)},
        {0},
    },
};

void check_hidden_options(settings *settings, ew_hidden usual, bool only_hidden)
{
    ew_draw_options *draw = &settings->lines.layout.draw;
    if (!was_given(settings, "hidden"))
        draw->hidden = usual;
    if (draw->hidden != EW_HIDDEN_DOTTED)
        REFUSE_ANY(settings, "needs --hidden dotted", "dash", "dash-space");
    if (only_hidden && draw->hidden == EW_HIDDEN_NONE)
        REFUSE_ANY(settings, "needs --hidden dotted or --hidden solid", "opaque", "line-color");
    draw->smooth = settings->lines.contours;
    draw->world_dashes = was_given(settings, "dash-space") ? settings->lines.dash_space
                                                           : was_given(settings, "turntable");
}
