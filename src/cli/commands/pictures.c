#include "cli/commands/pictures.h"

#include "cli/commands/frames.h"
#include "cli/options/groups.h"

const option_group picture_options = {"Picture files", (const option_spec[]){{0}}};

void check_picture_options(settings *settings)
{
    (void)settings;
}

ew_status save_picture(job *job, const ew_model *model, const ew_frame *frame, ew_image *image,
                       ew_error *error)
{
    FILE *stream;
    EW_TRY(open_frame(&stream, job, model, frame, error));
    return ew_png_write_parallel(stream, image, (uint32_t)job->threads, error);
}

ew_status save_aovs(job *job, const ew_model *model, const ew_aovs *aovs, const ew_frame *frame,
                    ew_error *error)
{
    FILE *stream;
    const char *name;
    for (int i = 0; i < AOV_KINDS; i++)
        if (job->settings->aovs & 1u << i) {
            EW_TRY(job_open_companion(&stream, &name, job, aov_suffix(i), error));
            EW_TRY(ew_aov_write(stream, aovs, 1u << i, (uint32_t)job->threads, error));
        }
    EW_TRY(job_open_companion(&stream, &name, job, AOV_KEY_SUFFIX, error));
    ew_saved_camera camera = camera_of(job, model, frame);
    return ew_aovs_write_key(stream, aovs, model, &frame->selection, &camera, error);
}

ew_status finish_pictures(job *job, ew_status status, ew_error *error)
{
    (void)job, (void)error;
    return status;
}
