#include "cli/backend_options.h"
#include "cli/commands.h"
#include "cli/feedback.h"

#include <inttypes.h>

static bool bytes_only;

static const option_group verify_options = {
    "Checks",
    (const option_spec[]){
        {"no-pairs", NULL, "check bytes and structure only, which needs no OpenGL", parse_flag,
         &bytes_only},
        {0},
    },
};

static void prepare(const char *format)
{
    (void)format;
    if (bytes_only && option_was_given("backend"))
        usage_error("--no-pairs and --backend do not go together");
}

static void check_caches(const ew_inputs *inputs)
{
    for (size_t i = 0; i < ew_inputs_cache_count(inputs); i++) {
        ew_error error;
        ew_status status = ew_inputs_verify(inputs, i, &error);
        if (status != EW_OK)
            feedback_error(status, &error);
    }
}

static ew_status verify(job *job, const ew_model *model, ew_error *error)
{
    if (bytes_only)
        return EW_OK;
    ew_pair_check check;
    TRY(ew_check_pairs(&check, worker_renderer(), model, error));
    job_tell(job, "%" PRIu64 " pairs ink %" PRIu64 " pixels, of which %" PRIu64 " differ",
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
