#include "cli/commands/look.h"

#include "base/luma.h"
#include "cli/options/suggest.h"

/* It stands out from paper, and from the colours that bricks usually have. */
#define USUAL_HIGHLIGHT "#FF1FB4"

static bool is_word(const char *text, const char *word)
{
    return text && !strcasecmp(text, word);
}

const option_group look_options = {
    "Look",
    (const option_spec[]){
        {"look", "catalog|instructions|studio",
         "set the defaults of the options that follow (default catalog)", parse_choice,
         SETTING(style.look)},
        {"shading", "smooth|flat|none", "none gives the exact colours (default smooth)",
         parse_choice, SETTING(style.shading)},
        {"line-width", "PX",
         "exact width of lines (default 1 to 4 by the size, and less on a distant model)",
         parse_float, SETTING(style.line_width), 0.01, EW_WIDEST_LINE},
        {"edge-color", "COLOR|auto|authored",
         "of all lines; auto suits each part, and authored is the model's own (default auto)",
         parse_string, SETTING(look.edge_color)},
        {"no-lines", NULL, "draw no visible lines", parse_flag, SETTING(style.no_lines)},
        {"aa", "N",
         "samples for each pixel, rounded up to a square; 1 is off (default 4; more in the studio "
         "look)",
         parse_int, SETTING(style.samples), 1, EW_MAX_SAMPLES},
        {"fade", "SHARE", "pale the earlier steps of --step or --steps, from 0 to 1", parse_float,
         SETTING(style.fade), 0, 1},
        {"highlight", "COLOR|none",
         "outline the parts that a step adds (default magenta in the instructions look)",
         parse_string, SETTING(look.highlight)},
        {"two-sided", NULL, "draw the backs of faces, even where the model says that none shows",
         parse_flag, SETTING(style.two_sided)},
        {0},
    },
};

void check_look_options(settings *settings)
{
    if (!was_given(settings, "hidden"))
        refuse_together(settings, "no-lines", "line-width");
    refuse_together(settings, "no-lines", "edge-color");
    if (settings->view.base.follow_steps)
        return;
    REFUSE_ANY(settings, "needs --step or --steps", "fade");
    if (!is_word(settings->look.highlight, "none"))
        REFUSE_ANY(settings, "needs --step or --steps", "highlight");
}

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
    text = is_word(text, "white") ? "#FFFFFF" : is_word(text, "black") ? "#000000" : text;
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
    const char *usual = ew_is_dark_paper(page->background) ? "white" : "black";
    const char *given = settings->lines.color;
    return choose_ink(&page->ink, given ? given : usual, model, error);
}

static ew_status choose_edges(ew_render_style *style, const char *text, const ew_model *model,
                              ew_error *error)
{
    style->edge_colors = !text || is_word(text, "auto") ? EW_EDGES_AUTO
                         : is_word(text, "authored")    ? EW_EDGES_AUTHORED
                                                        : EW_EDGES_FIXED;
    return style->edge_colors == EW_EDGES_FIXED ? choose_ink(&style->edge_color, text, model, error)
                                                : EW_OK;
}

ew_status choose_style(ew_render_style *style, const settings *settings, const ew_model *model,
                       ew_error *error)
{
    *style = settings->style;
    EW_TRY(choose_edges(style, settings->look.edge_color, model, error));
    const char *highlight = settings->look.highlight;
    if (!highlight && style->look == EW_LOOK_INSTRUCTIONS)
        highlight = USUAL_HIGHLIGHT;
    if (highlight && !is_word(highlight, "none"))
        EW_TRY(choose_ink(&style->highlight, highlight, model, error));
    return choose_background(&style->background, settings, model, error);
}

float widest_line(const settings *settings)
{
    /* The usual margin is wider than the usual lines, and than outlines and highlights. */
    return settings->style.line_width ? settings->style.line_width : 1;
}
