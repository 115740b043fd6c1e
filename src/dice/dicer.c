/* The limit on the size of a result, and a forecast that refuses hopeless jobs early. */
#include "dice/dicer.h"

#include <assert.h>

/* Trials are made below this fraction of the default tolerance, where they are cheap. */
#define FORECAST_BELOW (1.0 / 64)
#define TRIAL_FACTOR 64 /* 4 to the power of 3 */
#define FEWEST_TO_TRUST 2000

/* The default tolerance of a model far from its origin, for each unit of that distance. */
#define ROUNDING_TOLERANCE 1e-5

double ew_default_tolerance(ew_box bounds, double per_diagonal)
{
    ew_double3 low = d3_of(bounds.min), high = d3_of(bounds.max);
    double tolerance = d_max(per_diagonal * d3_length(d3_sub(high, low)),
                             ROUNDING_TOLERANCE * d_max(d3_largest(low), d3_largest(high)));
    return !ew_box_is_empty(bounds) && tolerance > 0 ? tolerance : 1;
}

size_t ew_dicer_limit(const ew_dicer *dicer)
{
    size_t limit = dicer->options->limit;
    return limit && limit < EW_DICE_LIMIT ? limit : EW_DICE_LIMIT;
}

ew_status ew_dicer_check_limit(const ew_dicer *dicer, double count)
{
    if (count <= (double)ew_dicer_limit(dicer))
        return EW_OK;
    return EW_FAIL(dicer->error, EW_OVER_LIMIT,
                   "dicing needs more than the limit of %zu triangles and lines; raise the "
                   "tolerance",
                   ew_dicer_limit(dicer));
}

ew_status ew_dicer_forecast(ew_dicer *dicer, double default_tolerance, ew_dice_trial *trial,
                            void *context)
{
    assert(dicer->tolerance > 0 && !dicer->made);
    double tolerance = dicer->tolerance;
    if (tolerance >= FORECAST_BELOW * default_tolerance)
        return EW_OK;
    double counts[2];
    for (int i = 0; i < 2; i++) {
        dicer->tolerance = tolerance * TRIAL_FACTOR * (i ? 1 : 4);
        EW_TRY(trial(dicer, context));
        counts[i] = (double)dicer->made;
        dicer->made = 0;
        dicer->forecast = dicer->max_error = 0;
    }
    dicer->tolerance = tolerance;
    if (counts[0] < FEWEST_TO_TRUST)
        return EW_OK;
    /* Half of the forecast, so that nothing within the limit is refused. */
    return ew_dicer_check_limit(dicer, counts[1] * pow(d_min(counts[1] / counts[0], 4), 3) / 2);
}

void ew_dicer_release(ew_dicer *dicer)
{
    ew_arena_free(&dicer->scratch);
    ew_arena_free(&dicer->output);
    ew_arena_free(&dicer->arena);
}
