#include "cli/contour_bake.h"

#include "cli/bytes.h"

#include <stdlib.h>

static bool stores_views;

void check_stored_views(const char *format)
{
    (void)format;
    view_options_check();
    stores_views =
        option_was_given("view") || option_was_given("turntable") || option_was_given("eye");
    const option_group *groups[] = {&view_options, &contour_options};
    for (size_t i = 0; !stores_views && i < sizeof groups / sizeof(option_group *); i++)
        for (const option_spec *option = groups[i]->options; option->name; option++)
            if (option_was_given(option->name))
                usage_error("--%s is for stored views: give --view, --turntable or --eye too",
                            option->name);
}

static ew_status list_view(job *job, const ew_model *model, const view_frame *frame, void *context,
                           ew_error *error)
{
    (void)job, (void)model, (void)error;
    ew_contour_query view =
        ew_contour_query_of(&frame->camera, frame->selection.group, wants_smooth_contours());
    buffer_add(context, &view, sizeof view);
    return EW_OK;
}

ew_status precompute_contours(const ew_model **result, job *job, const ew_model *model,
                              ew_error *error)
{
    buffer views = {0};
    ew_status status = stores_views
                           ? for_each_frame(job, model, USUAL_LINE_WIDTH, list_view, &views, error)
                           : EW_OK;
    ew_model *stored = NULL;
    if (status == EW_OK)
        status = ew_model_store_contours(&stored, model, (const ew_contour_query *)views.data,
                                         views.size / sizeof(ew_contour_query), error);
    free(views.data);
    *result = stored ? stored : model;
    return status;
}
