/* The stroker: cuts polylines into dashes, and gives them width, joins and caps as SVG defines
 * them. It works in pixels, after every warp. */
#ifndef EW_LINES_STROKE_STROKER_H
#define EW_LINES_STROKE_STROKER_H

#include "base/status.h"
#include "base/vec.h"

/* ---- Polylines, as triangles ---- */

typedef struct {
    double x, y;
    float attributes[7]; /* interpolated along the line */
} ew_stroke_point;

/* The triangles of a stroke overlap at its joins, and are wound either way. */
typedef ew_status ew_stroke_sink(void *context, const ew_stroke_point corners[3]);

typedef struct {
    const ew_pass *style; /* its line width, join, cap and stipple */
    double width, height; /* of the picture: what cannot reach it is clipped */
    ew_stroke_sink *sink;
    void *context;
} ew_stroker;

/* A solid line that ends where it starts is joined there. */
ew_status ew_stroke(const ew_stroker *stroker, const ew_stroke_point *points, size_t count);

/* ---- The paths of a drawing, as centre lines ---- */

#define EW_HIDDEN_WIDTH 0.6f /* as a share of a visible line's */

/* PostScript's lineto if `draws`, and otherwise its moveto. */
typedef void ew_path_sink(void *context, float x, float y, bool draws);

static inline bool ew_path_is_dotted(const ew_drawing *drawing, const ew_path *path)
{
    return !path->visible && drawing->options.hidden == EW_HIDDEN_DOTTED;
}

/* With `cut_dashes`, each dash of a dotted path is a subpath of its own. */
void ew_trace_path(const ew_drawing *drawing, const ew_path *path, bool cut_dashes,
                   ew_path_sink *sink, void *context);

#endif
