#include "render/shade/ink.h"

#include "base/luma.h"
#include "scene/color.h"

#define PALE 240       /* the grey that faces fade toward */
#define PALE_LINE 190  /* and lines whose face is not known */
#define LIGHT_LINE 110 /* in luma: an edge colour from here on was chosen for a dark part */

/* An edge colour shows if its luma is at most this share of its face's. */
#define SHOWING_SHARE 0.36f

/* It shows round a white sticker on white and a black one on black, and hardly round any other. */
#define STICKER_RIM ((ew_rgba){140, 140, 140, 80})
#define GLASS_RIM_ALPHA 90

#define BLACK ((ew_rgba){0, 0, 0, 255})

static ew_rgba toward(ew_rgba color, ew_rgba other, float share)
{
    return (ew_rgba){(uint8_t)(color.r + (other.r - color.r) * share + 0.5f),
                     (uint8_t)(color.g + (other.g - color.g) * share + 0.5f),
                     (uint8_t)(color.b + (other.b - color.b) * share + 0.5f), color.a};
}

static ew_rgba toward_grey(ew_rgba color, uint8_t grey, float share)
{
    return toward(color, (ew_rgba){grey, grey, grey}, share);
}

ew_rgba ew_faded(ew_rgba color, float fade)
{
    float share = ew_min(ew_max(EW_FADING_SHARE(ew_brightest_level(color)), EW_LEAST_FADING), 1);
    color = toward_grey(color, PALE, fade * share);
    float palest = ew_palest(fade);
    return ew_luma(color) > palest ? toward_grey(color, 0, 1 - palest / ew_luma(color)) : color;
}

/* ---- Lines ---- */

/* Glass shows the paper. Where that is unknown, clear glass gets a grey that shows on any. */
static ew_rgba glass_edge(ew_rgba face, const ew_render_style *style)
{
    if (ew_is_dark_paper(style->background) || ew_is_dark(face))
        return toward_grey(face, 255, 0.4f);
    float paleness = ew_min(ew_min(face.r, face.g), face.b) / 255;
    float level =
        style->look == EW_LOOK_INSTRUCTIONS ? 0.2f : 0.2f + 0.36f * paleness * paleness * paleness;
    return toward_grey(face, 0, 1 - level);
}

/* The model's own edge colour where it shows, and else a shade or a tint of the face's. */
static ew_rgba catalog_edge(ew_rgba authored, ew_rgba face)
{
    if (ew_is_dark(face))
        return ew_luma(authored) >= LIGHT_LINE ? authored : toward_grey(face, 255, 0.38f);
    return ew_luma(authored) <= SHOWING_SHARE * ew_luma(face) ? authored
                                                              : toward_grey(face, 0, 0.8f);
}

static ew_rgba booklet_edge(ew_rgba face)
{
    return ew_is_dark(face) ? toward_grey(face, 255, 0.7f) : BLACK;
}

static ew_rgba outline_color(const ew_render_style *style, ew_outline_ink ink)
{
    if (ink == EW_INK_HIGHLIGHT)
        return style->highlight;
    bool is_on_dark = ew_is_dark_paper(style->background);
    ew_rgba line = style->edge_colors == EW_EDGES_FIXED ? style->edge_color
                   : is_on_dark                         ? EW_WHITE
                                                        : BLACK;
    return toward_grey(line, is_on_dark ? 255 - PALE_LINE : PALE_LINE,
                       ink == EW_INK_FADED_OUTLINE ? style->fade : 0);
}

static ew_rgba run_line_color(const ew_visible_set *visible, ew_draw_record draw)
{
    const ew_render_style *style = visible->style;
    const ew_instance *placed = &visible->raster_scene->list.items[draw.instance];
    const ew_run *own = &visible->raster_scene->model->meshes[placed->mesh].runs[draw.run];
    ew_color color = ew_color_resolve(own->material.color, placed->color);
    bool on_faces = own->triangles.count > 0; /* creases and derived pairs */
    bool is_edge = on_faces || own->material.color.source == EW_COLOR_INHERITED_EDGE;
    ew_rgba line = on_faces ? color.edge : color.face;
    ew_rgba face = on_faces ? color.face : placed->color.face;
    bool adapts = style->edge_colors == EW_EDGES_AUTO && style->shading != EW_SHADING_NONE;
    if (style->edge_colors == EW_EDGES_FIXED)
        line = style->edge_color;
    else if (adapts && is_edge && face.a < 255)
        line = glass_edge(face, style);
    else if (adapts && is_edge)
        line = style->look == EW_LOOK_INSTRUCTIONS ? booklet_edge(face) : catalog_edge(line, face);
    else if (adapts && color.code == EW_CODE_EDGE && ew_is_dark(line))
        line = toward_grey(line, 0, 0.6f); /* of a piece in a fixed colour, which is not known */
    float fade = ew_fade_of(visible, placed);
    if (fade == 0)
        return line;
    return is_edge ? toward(line, toward_grey(ew_faded(face, fade), 0, 0.15f), fade)
                   : toward_grey(line, PALE_LINE, fade);
}

ew_rgba ew_line_color(const ew_visible_set *visible, ew_draw_record draw)
{
    if (draw.instance != EW_NONE &&
        ew_is_sticker_rim(visible, &visible->raster_scene->list.items[draw.instance], draw.run))
        return STICKER_RIM;
    ew_rgba line = draw.instance == EW_NONE ? outline_color(visible->style, draw.run)
                                            : run_line_color(visible, draw);
    line.a = draw.instance != EW_NONE && visible->view.rims_glass ? GLASS_RIM_ALPHA : 255;
    return line;
}
