/* The options of render that make glass refract. */
#ifndef EW_CLI_REFRACTION_H
#define EW_CLI_REFRACTION_H

#include "cli/view_options.h"

extern const option_group refraction_options;

/* For a command's prepare. It also reads the environment. */
void refraction_options_check(void);

/* For the frames of one model. It starts zeroed. */
typedef struct {
    ew_refractor *refractor;
    bool has_frames, has_solids;
    ew_solid_list open, over_budget;
} refraction;

/* Renders with the worker's renderer, which has the model. */
ew_status refraction_render(ew_image *image, refraction *state, job *job, const view_frame *frame,
                            const ew_render_style *style, ew_error *error);

/* Tells of what went amiss in any of the frames, and frees the state. */
void refraction_finish(refraction *state, job *job);

#endif
