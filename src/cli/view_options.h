/* The options that say how a model is seen, and the frames that they ask for. */
#ifndef EW_CLI_VIEW_OPTIONS_H
#define EW_CLI_VIEW_OPTIONS_H

#include "cli/command.h"

extern const option_group view_options;  /* size, camera, turntable, submodel and steps */
extern const option_group color_options; /* --color and --background */

/* For a command's name_fields. */
#define VIEW_NAME_FIELDS "color|size|view|submodel|step|frame"

/* One picture of a model. */
typedef struct {
    ew_view view; /* that the camera was made from */
    ew_camera camera;
    uint32_t turn; /* of a turntable, from 0 */
    ew_selection selection;
    ew_rgba background;
    name_field fields[6]; /* for job_open_output */
    size_t field_count;
} view_frame;

typedef ew_status frame_handler(job *job, const ew_model *model, const view_frame *frame,
                                void *context, ew_error *error);

/* For a command's prepare: refuses options of these groups that do not go together. */
void view_options_check(void);

/* Refuses a colour that no model's palette could make sense of. */
void check_color(const option_spec *option, const char *text);

/* A colour of paper or ink: white and black are pure, and not those of plastic. */
ew_status choose_ink(ew_rgba *chosen, const char *text, const ew_model *model, ew_error *error);

/* Walks colours, sizes, views, submodels, steps and turntable frames, the last fastest. The framing
 * leaves room for lines of the given width. */
ew_status for_each_frame(job *job, const ew_model *model, float line_width, frame_handler *handle,
                         void *context, ew_error *error);

/* As ew_color_parse, with a suggestion for a mistyped name. */
ew_status choose_color(ew_color *chosen, const char *text, const ew_model *model, ew_error *error);

#endif
