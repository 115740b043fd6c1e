/* The colours that options name, in the palette of a model. */
#ifndef EW_CLI_COMMANDS_COLORS_H
#define EW_CLI_COMMANDS_COLORS_H

#include "cli/options/settings.h"

/* As ew_color_parse, with a suggestion for a mistyped name. */
ew_status choose_color(ew_color *chosen, const char *text, const ew_model *model, ew_error *error);

ew_status choose_background(ew_rgba *chosen, const settings *settings, const ew_model *model,
                            ew_error *error);

/* Sets a page's background and ink. */
ew_status color_page(ew_page *page, const settings *settings, const ew_model *model,
                     ew_error *error);

#endif
