#include "cli/commands/colors.h"

#include "cli/options/suggest.h"

ew_status choose_color(ew_color *chosen, const char *text, const ew_model *model, ew_error *error)
{
    ew_status status = ew_color_parse(chosen, text, model, error);
    if (status != EW_BAD_ARGUMENT)
        return status;
    suggestion guess = {text};
    ew_palette palette = ew_model_palette(model);
    for (uint32_t i = 0; i < palette.count; i++)
        suggestion_offer(&guess, palette.colors[i].name);
    ew_error cause = *error;
    return EW_FAIL(error, status, "%s%s", cause.text, suggestion_text(&guess, ""));
}

/* A colour of paper or ink: white and black are pure, and not those of plastic. */
static ew_status choose_ink(ew_rgba *chosen, const char *text, const ew_model *model,
                            ew_error *error)
{
    ew_color color;
    text = !strcasecmp(text, "white") ? "#FFFFFF" : !strcasecmp(text, "black") ? "#000000" : text;
    EW_TRY(choose_color(&color, text, model, error));
    *chosen = color.face;
    return EW_OK;
}

ew_status choose_background(ew_rgba *chosen, const settings *settings, const ew_model *model,
                            ew_error *error)
{
    *chosen = (ew_rgba){0};
    const char *text = settings->view.background;
    return text ? choose_ink(chosen, text, model, error) : EW_OK;
}

ew_status color_page(ew_page *page, const settings *settings, const ew_model *model,
                     ew_error *error)
{
    EW_TRY(choose_background(&page->background, settings, model, error));
    ew_rgba behind = page->background;
    bool is_dark = behind.a > 127 && 2 * behind.r + 5 * behind.g + behind.b < 8 * 80;
    const char *usual = is_dark ? "white" : "black", *given = settings->lines.color;
    return choose_ink(&page->ink, given ? given : usual, model, error);
}
