/* The options for hidden lines, which `draw` and `render` share. */
#ifndef EW_CLI_HIDDEN_LINES_H
#define EW_CLI_HIDDEN_LINES_H

#include "cli/view_options.h"

#define USUAL_LINE_WIDTH 1

extern const option_group hidden_options, contour_options;

/* For a command's prepare. `usual` holds unless --hidden is given. Where the command draws no line
 * but hidden ones, pass `only_hidden`. */
void hidden_options_check(ew_hidden usual, bool only_hidden);

/* For a command's start_worker. */
void set_drawing_threads(int threads);

bool wants_smooth_contours(void);

/* The options and the ink for a frame. The page has no drawings yet. */
ew_draw_options frame_draw_options(const view_frame *frame, float line_width);
ew_status frame_page(ew_page *page, const ew_model *model, const view_frame *frame,
                     float line_width, ew_error *error);

/* Paints hidden lines over a picture, if they were asked for. The drafter is made at first use, and
 * the caller frees it after the model's last frame. */
ew_status add_hidden_lines(ew_image *image, ew_drafter **drafter, const ew_model *model,
                           const view_frame *frame, float line_width, ew_error *error);

#endif
