/* From the settings to a style and to colours, whose names depend on a model's palette. */
#ifndef EW_CLI_COMMANDS_LOOK_H
#define EW_CLI_COMMANDS_LOOK_H

#include "cli/options/groups.h"

extern const option_group look_options;

/* After check_view_options. */
void check_look_options(settings *settings);

/* As ew_color_parse, with a suggestion for a mistyped name. */
ew_status choose_color(ew_color *chosen, const char *text, const ew_model *model, ew_error *error);

ew_status choose_background(ew_rgba *chosen, const settings *settings, const ew_model *model,
                            ew_error *error);

/* Sets a page's background and ink. */
ew_status color_page(ew_page *page, const settings *settings, const ew_model *model,
                     ew_error *error);

ew_status choose_style(ew_render_style *style, const settings *settings, const ew_model *model,
                       ew_error *error);

/* The width of line, in pixels, for which a margin must leave room. */
float widest_line(const settings *settings);

#endif
