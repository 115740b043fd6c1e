#include "cli/commands/shown_model.h"

#include "cli/commands/bricks.h"
#include "cli/commands/curves.h"
#include "cli/commands/frames.h"

#include <math.h>
#include <time.h>

/* Pixels of margin for lines, in a picture with a lens on the screen. */
#define LENS_LINE_WIDTH 2

/* Makes --color work on a mesh whose faces all have colours of their own. */
static ew_status make_colorable(const ew_model **model, job *job, ew_error *error)
{
    const ew_model *source = *model;
    bool takes_color;
    EW_TRY(ew_model_takes_color(&takes_color, source));
    if (takes_color)
        return EW_OK;
    if (ew_model_widest_pass(source) > 0)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "has passes, whose colours --color cannot change");
    if (!(source->flags & EW_FROM_LDRAW)) {
        ew_model *unpainted;
        EW_TRY(ew_model_unpaint(&unpainted, source));
        *model = job_own(job, unpainted);
    } else if (source->groups[source->group_count - 1].kind == EW_GROUP_MODEL &&
               !was_given(job->settings, "submodel")) {
        /* A part gets no warning, since one --color is often given for a whole library. */
        job_warn(job, "nothing in it has colour 16, so --color has no effect");
    }
    return EW_OK;
}

static ew_status apply_warps(const ew_model **model, job *job, ew_error *error)
{
    const warp_settings *given = &job->settings->warp;
    ew_warp_options options = {given->specs.items, given->specs.count, given->tolerance,
                               given->in_pixels};
    float line_width = given->has_lens ? fmaxf(LENS_LINE_WIDTH, ew_model_widest_pass(*model)) : 0;
    ew_frame_options series;
    EW_TRY(describe_series(&series, job, *model, line_width, error));
    clock_t start = clock();
    ew_model *diced;
    EW_TRY(ew_model_warp(&diced, &job->frames, *model, &options, &series, error));
    *model = job_own(job, diced);
    warn_of_frames(job, diced);
    job->has_lens = given->has_lens;
    if (given->has_lens)
        job->lens_camera = job->frames.items->camera;
    job_note(job, "diced into %llu triangles and %llu lines in %.2f ms of CPU time",
             (unsigned long long)diced->totals.triangles, (unsigned long long)diced->totals.lines,
             1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    return EW_OK;
}

ew_status prepare_model(const ew_model **model, job *job, ew_error *error)
{
    const warp_settings *warp = &job->settings->warp;
    if (was_given(job->settings, "color"))
        EW_TRY(make_colorable(model, job, error));
    EW_TRY(restyle_bricks(model, job, error));
    bool is_smooth = wants_smooth_curves(job->settings, *model);
    if (is_smooth && warp->specs.count)
        EW_TRY(smooth_whole_model(model, job, error));
    if (warp->specs.count || (warp->tolerance && ew_model_is_posed(*model)))
        return apply_warps(model, job, error);
    if (is_smooth)
        return EW_OK;
    bool is_tessellated = (*model)->flags & EW_TESSELLATED;
    if (warp->tolerance && (!is_tessellated || job->task->input.is_baked))
        job_warn(job, "--tolerance has no effect without --warp or --curves smooth%s",
                 is_tessellated ? ": use the source of this cache" : "");
    else if (warp->in_pixels)
        job_warn(job, "a --tolerance in px has no effect without --warp or --curves smooth: give "
                      "it in model units");
    return EW_OK;
}
