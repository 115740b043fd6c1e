#include "cli/commands/series.h"

#include "cli/commands/curves.h"

#include <stdlib.h>

/* The cameras of a file are views of their own, unless they are animated. */
bool is_same_series(const settings *settings, const ew_frame *a, const ew_frame *b)
{
    size_t cameras = settings->view.camera_count;
    size_t views = cameras && settings->picture.frames_per_second ? cameras : 1;
    return a->color == b->color && a->submodel == b->submodel && a->view / views == b->view / views;
}

static size_t series_end(const settings *settings, const ew_frames *frames, size_t first)
{
    size_t end = first + 1;
    while (end < frames->count &&
           is_same_series(settings, &frames->items[first], &frames->items[end]))
        end++;
    return end;
}

static ew_status check_sizes(const settings *settings, const ew_frames *frames, ew_error *error)
{
    for (size_t i = 0; i < frames->count && !strcmp(settings->format, "webp"); i++) {
        const ew_frame *frame = &frames->items[i], *before = i ? frame - 1 : frame;
        uint32_t width = frame->camera.width, height = frame->camera.height;
        if (width > EW_MAX_WEBP_SIDE || height > EW_MAX_WEBP_SIDE)
            return EW_FAIL(error, EW_OVER_LIMIT, "%ux%u pixels are over WebP's limit of %d a side",
                           width, height, EW_MAX_WEBP_SIDE);
        if (is_same_series(settings, before, frame) &&
            (before->camera.width != width || before->camera.height != height))
            return EW_FAIL(error, EW_BAD_ARGUMENT,
                           "--animate needs frames of one size, and the cameras have %ux%u and "
                           "%ux%u: give --size",
                           before->camera.width, before->camera.height, width, height);
    }
    return EW_OK;
}

/* Whether the next step only adds to what this frame shows. */
static bool is_covered_by_next(const ew_model *model, const ew_frame *frame, const ew_frame *next)
{
    const ew_affine *a = &frame->camera.to_eye, *b = &next->camera.to_eye;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (a->row[row][column] != b->row[row][column])
                return false;
    for (uint32_t i = 0; i < model->transient_count; i++)
        if (model->transients[i].group == next->selection.group &&
            model->transients[i].end_step == next->selection.step)
            return false;
    return true;
}

typedef struct {
    buffer frames, is_rehearsal;
} frame_plan;

static void add_frame(frame_plan *plan, const ew_frame *frame, bool is_rehearsal)
{
    buffer_add(&plan->frames, frame, sizeof *frame);
    buffer_add(&plan->is_rehearsal, &is_rehearsal, sizeof is_rehearsal);
}

/* --step N takes the crop of all steps, but need not draw those that a later one covers. The
 * highlight or the shadow of any step may reach further than all the others. */
static void add_rehearsals(frame_plan *plan, const settings *settings, const ew_model *model,
                           const ew_frame *series, size_t count)
{
    uint32_t step = settings->view.step;
    bool needs_all = !step || settings->style.look != EW_LOOK_CATALOG || settings->look.highlight;
    size_t turns = settings->view.base.turntable ? settings->view.base.turntable : 1;
    for (size_t i = 0; count > 1 && i < count; i++)
        if (needs_all || series[i].selection.step == step - 1 || i + turns >= count ||
            !is_covered_by_next(model, &series[i], &series[i + turns]))
            add_frame(plan, &series[i], true);
}

/* `whole` has the same series as the job, with all their steps. */
static void rehearse(job *job, const ew_model *model, const ew_frames *whole)
{
    ew_frames *frames = &job->frames;
    frame_plan plan = {0};
    for (size_t next = 0, first = 0, end; next < frames->count; first = end) {
        end = series_end(job->settings, whole, first);
        add_rehearsals(&plan, job->settings, model, whole->items + first, end - first);
        for (size_t last = series_end(job->settings, frames, next); next < last; next++)
            add_frame(&plan, &frames->items[next], false);
    }
    free(frames->items);
    frames->items = (ew_frame *)plan.frames.data;
    frames->count = plan.frames.size / sizeof(ew_frame);
    job->is_rehearsal =
        must(ew_arena_copy(&job->arena, plan.is_rehearsal.data, frames->count, sizeof(bool)));
    free(plan.is_rehearsal.data);
}

ew_status plan_series(job *job, const ew_model *model, const ew_frame_options *options,
                      ew_error *error)
{
    const settings *settings = job->settings;
    EW_TRY(check_sizes(settings, &job->frames, error));
    if (!settings->picture.crop)
        return EW_OK;
    ew_frame_options all_steps = *options;
    all_steps.step = EW_NONE;
    ew_frames whole = {0};
    if (settings->view.step)
        EW_TRY(fit_frames(&whole, job, model, &all_steps, error));
    rehearse(job, model, settings->view.step ? &whole : &job->frames);
    ew_frames_free(&whole);
    return EW_OK;
}
