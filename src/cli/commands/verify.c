/* edgewise verify. */
#include "cli/batch/feedback.h"
#include "cli/batch/job.h"
#include "cli/commands/commands.h"

#include <inttypes.h>

static const option_group verify_options = {
    "Checks",
    (const option_spec[]){
        {"no-pairs", NULL, "check bytes and structure only, which needs no OpenGL", parse_flag,
         SETTING(no_pairs)},
        {0},
    },
};

static void prepare(settings *settings)
{
    refuse_together(settings, "no-pairs", "backend");
    if (settings->backend == EW_BACKEND_CPU)
        usage_error("verify compares the CPU with OpenGL, so --backend cannot be cpu");
}

static void check_caches(feedback *feedback, const ew_inputs *inputs)
{
    for (size_t i = 0; i < ew_inputs_cache_count(inputs); i++) {
        ew_error error;
        ew_status status = ew_inputs_verify(inputs, i, &error);
        if (status != EW_OK)
            feedback_error(feedback, status, &error);
    }
}

/* Without OpenGL, the message tells how to check all else. */
static ew_status name_opengl(const char **name, ew_renderer *renderer, ew_error *error)
{
    ew_render_style by_opengl = ew_style_default();
    by_opengl.conditional = EW_CONDITIONAL_STENCIL;
    ew_error cause;
    ew_status status = ew_renderer_name(name, renderer, &by_opengl, &cause);
    if (status == EW_OK || status == EW_NO_MEMORY)
        return status;
    return EW_FAIL(error, status, "%s; --no-pairs checks all that needs no OpenGL", cause.text);
}

static ew_status verify(job *job, const ew_model *model, ew_error *error)
{
    if (job->settings->no_pairs)
        return EW_OK;
    const char *name;
    ew_pair_check pairs;
    ew_rasteriser_check samples;
    EW_TRY(name_opengl(&name, job_renderer(job), error));
    EW_TRY(ew_check_pairs(&pairs, job_renderer(job), model, error));
    job_note(job, "%" PRIu64 " pairs ink %" PRIu64 " pixels, of which %" PRIu64 " differ",
             pairs.pairs, pairs.inked, pairs.differing);
    EW_TRY(ew_check_rasterisers(&samples, job_renderer(job), model, error));
    job_note(job, "%" PRIu64 " of %" PRIu64 " samples differ between the CPU and %s",
             samples.differing, samples.samples, name);
    return EW_OK;
}

const command verify_command = {
    .name = "verify",
    .summary = "check every byte of a cache, and its pairs in real OpenGL",
    .examples = "edgewise verify car.ewc\n"
                "edgewise verify parts.ewc --select '30*'\n"
                "edgewise verify parts.ewc --no-pairs\n",
    .groups = (const option_group *const[]){&verify_options, &backend_options, NULL},
    .prepare = prepare,
    .run = verify,
    .check_inputs = check_caches,
};
