/* From the pixels of a frame to its files. */
#ifndef EW_CLI_COMMANDS_PICTURES_H
#define EW_CLI_COMMANDS_PICTURES_H

#include "cli/batch/job.h"

#define PICTURE_FORMATS "png|webp|jpg|jpeg"

extern const option_group picture_options;

/* After check_camera_options. A JPEG gets its white background here. */
void check_picture_options(settings *settings);

/* Each of the job's frames comes once, in order. The image may be cropped, and the caller still
 * frees its pixels. */
ew_status save_picture(job *job, const ew_model *model, const ew_frame *frame, ew_image *image,
                       ew_error *error);

/* After the frame's picture. */
ew_status save_aovs(job *job, const ew_model *model, const ew_aovs *aovs, const ew_frame *frame,
                    ew_error *error);

#endif
