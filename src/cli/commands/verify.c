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

static ew_status verify(job *job, const ew_model *model, ew_error *error)
{
    if (job->settings->no_pairs)
        return EW_OK;
    ew_pair_check check;
    EW_TRY(ew_check_pairs(&check, job_renderer(job), model, error));
    job_note(job, "%" PRIu64 " pairs ink %" PRIu64 " pixels, of which %" PRIu64 " differ",
             check.pairs, check.inked, check.differing);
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
