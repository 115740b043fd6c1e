/* Turns paths into the moves of a pen. */
#ifndef EW_LINES_STROKE_PEN_H
#define EW_LINES_STROKE_PEN_H

#include "edgewise.h"

/* As a share of a visible line's. */
#define EW_HIDDEN_WIDTH 0.6f

/* Goes to a pixel, drawing on the way if the pen is down. */
typedef void ew_pen(void *context, float x, float y, bool down);

static inline bool ew_path_is_dotted(const ew_drawing *drawing, const ew_path *path)
{
    return !path->visible && drawing->options.hidden == EW_HIDDEN_DOTTED;
}

/* With `cut_dashes`, the pen is lifted between the dashes of a dotted path. */
void ew_trace_path(const ew_drawing *drawing, const ew_path *path, bool cut_dashes, ew_pen *pen,
                   void *context);

#endif
