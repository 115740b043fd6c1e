/* edgewise bake. */
#include "cli/commands/commands.h"
#include "cli/commands/frames.h"
#include "cli/commands/shown_model.h"

static const option_group bake_options = {
    "Cache",
    (const option_spec[]){
        {"compress", NULL, "make the cache smaller, and slower to open", parse_flag,
         SETTING(compress)},
        {0},
    },
};

static void prepare(settings *settings)
{
    check_view_options(settings);
    settings->stores_views = was_given(settings, "view") || was_given(settings, "turntable") ||
                             was_given(settings, "eye");
    const char *option = first_given(settings, view_options.options);
    option = option ? option : first_given(settings, contour_options.options);
    if (option && !settings->stores_views)
        usage_error("--%s is for stored views: give --view, --turntable or --eye too", option);
}

static ew_status bake(job *job, const ew_model *model, ew_error *error)
{
    EW_TRY(prepare_model(&model, job, error));
    if (job->settings->stores_views)
        EW_TRY(list_frames(job, model, ew_page_default().line_width, error));
    size_t count = job->settings->stores_views ? job->frames.count : 0;
    const ew_frame *frames = job->frames.items;
    ew_contour_query *views;
    EW_NEW(views, &job->arena, count);
    for (size_t i = 0; i < count; i++)
        views[i] = ew_contour_query_of(&frames[i].camera, frames[i].selection.group,
                                       job->settings->lines.contours);
    ew_frames_free(&job->frames); /* a long series is large */
    ew_model *stored;
    EW_TRY(ew_model_store_contours(&stored, model, views, count, error));
    return job_write_cache(job, stored ? job_own(job, stored) : model, error);
}

const command bake_command = {
    .name = "bake",
    .summary = "precompute lines and write them to a cache",
    .examples = "edgewise bake car.mpd -o car.ewc\n"
                "edgewise bake -L ldraw ldraw/parts -o parts.ewc\n"
                "edgewise bake complete.zip --compress -o parts.ewc\n"
                "edgewise bake a.ewc b.ewc -o all.ewc\n",
    .groups = (const option_group *const[]){&bake_options, &view_options, &contour_options, NULL},
    .formats = "ewc",
    .prepare = prepare,
    .run = bake,
    .joins_caches = true,
};
