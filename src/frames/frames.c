/* Lists the frames of a series. Cameras are fitted once, and the list is then repeated for each
 * colour. */
#include "base/arena.h"
#include "base/double3.h"
#include "scene/auto_view.h"
#include "scene/camera.h"

#include <stdlib.h>

typedef struct {
    const ew_model *model;
    const ew_frame_options *options;
    size_t color_count; /* at least one */
    ew_frame_shaper shaper;
    void *context;
    ew_frames frames;

    ew_arena arena;
    ew_error *error;
} series;

static ew_status is_cut_off(bool *is_cut, const series *at, const ew_model *model, ew_view view,
                            uint32_t group)
{
    ew_view grown = view;
    grown.margin = 0;
    ew_status status = ew_view_grow(&grown, model, group, at->error);
    *is_cut = status == EW_OVER_LIMIT || grown.width > view.width || grown.height > view.height;
    return status == EW_OVER_LIMIT ? EW_OK : status;
}

static ew_status reserve_frames(ew_frames *frames, size_t count)
{
    ew_frame *items;
    EW_ALLOCATED(items, realloc(frames->items, (count + 1) * sizeof *items));
    frames->items = items;
    return EW_OK;
}

static ew_status add_frames(series *at, ew_frame frame, const ew_view *view,
                            const ew_camera *fitted)
{
    const ew_frame_options *options = at->options;
    size_t turns = ew_turn_count(view), first = 0, end = turns;
    if (view->follow_steps)
        end *= at->model->groups[frame.selection.group].steps.count;
    if (view->follow_steps && options->step != EW_NONE) {
        first = options->step * turns;
        end = first < end ? first + turns : first;
    }
    if (at->frames.count + end - first > EW_MAX_FRAMES / at->color_count)
        return EW_FAIL(at->error, EW_OVER_LIMIT, "its frames are over the limit of %d",
                       EW_MAX_FRAMES);
    EW_TRY(reserve_frames(&at->frames, at->frames.count + end - first));
    for (size_t i = first; i < end; i++) {
        frame.camera = options->camera ? *options->camera : fitted[i];
        frame.selection.step = view->follow_steps ? (uint32_t)(i / turns) : EW_NONE;
        frame.turn = (uint32_t)(i % turns);
        at->frames.items[at->frames.count++] = frame;
    }
    return EW_OK;
}

static ew_status fit_cameras(ew_camera **cameras, size_t *count, const series *at,
                             const ew_model *model, ew_view view, uint32_t group)
{
    if (at->options->grow)
        EW_TRY(ew_view_grow(&view, model, group, at->error));
    return ew_cameras_fit(cameras, count, model, group, &view, at->error);
}

/* Adds the frames of a view, fitted to the model's shape through the last of its cameras. */
static ew_status add_fitted_frames(series *at, ew_frame frame, const ew_view *view)
{
    uint32_t group = frame.selection.group;
    const ew_model *shaped = at->model;
    ew_camera *cameras = NULL;
    size_t count;
    ew_status status = EW_OK;
    if (!at->options->camera)
        EW_TRY(fit_cameras(&cameras, &count, at, shaped, *view, group));
    if (!at->options->camera && at->shaper) {
        frame.camera = cameras[count - 1];
        status = at->shaper(&shaped, at->context, &frame, at->error);
    }
    if (status == EW_OK && shaped != at->model) {
        free(cameras);
        cameras = NULL;
        status = fit_cameras(&cameras, &count, at, shaped, *view, group);
    }
    if (status == EW_OK && !at->options->grow)
        status = is_cut_off(&frame.is_cut_off, at, shaped, *view, group);
    if (status == EW_OK)
        status = add_frames(at, frame, view, cameras);
    free(cameras);
    return status;
}

static ew_status add_submodel(series *at, uint32_t view_index, uint32_t submodel)
{
    const ew_frame_options *options = at->options;
    uint32_t group = at->frames.groups[submodel];
    ew_view view = options->view_count ? options->views[view_index] : ew_view_default();
    EW_TRY(ew_check_view_room(&view, at->error));
    ew_double3 origin = ew_model_group_origin(at->model, group);
    if (d3_largest(d3_sub(options->eye, options->target)) != 0) {
        view.eye = d3_round(d3_sub(options->eye, origin));
        view.target = d3_round(d3_sub(options->target, origin));
    }
    ew_frame frame = {.selection.group = group,
                      .scale = view.scale,
                      .view = view_index,
                      .submodel = submodel,
                      .follows_steps = view.follow_steps};
    EW_TRY(ew_settle_direction(&view, at->model, group, &at->arena));
    return add_fitted_frames(at, frame, &view);
}

static ew_status repeat_for_colors(series *at)
{
    const ew_frame_options *options = at->options;
    ew_frames *frames = &at->frames;
    size_t of_one_color = frames->count;
    frames->count = 0;
    EW_TRY(reserve_frames(frames, at->color_count * of_one_color));
    ew_color *placed = NULL;
    if (!options->colors_submodel && (options->submodel || options->all_submodels))
        EW_NEW(placed, &at->arena, at->model->group_count);
    for (uint32_t c = 0; c < at->color_count; c++) {
        ew_color color = options->color_count ? options->colors[c] : ew_color_default();
        if (placed)
            ew_model_group_colors(placed, at->model, color);
        for (size_t i = 0; i < of_one_color; i++) {
            ew_frame frame = frames->items[i];
            frame.color = c;
            frame.selection.color = placed ? placed[frame.selection.group] : color;
            frames->items[frames->count++] = frame;
        }
    }
    return EW_OK;
}

static ew_status list_groups(series *at)
{
    const ew_frame_options *options = at->options;
    ew_frames *frames = &at->frames;
    if (options->all_submodels)
        return ew_model_submodels(&frames->groups, &frames->group_count, at->model);
    ew_selection chosen;
    EW_TRY(ew_select(&chosen, at->model, options->submodel, options->step, ew_color_default(),
                     at->error));
    EW_ALLOCATED(frames->groups, malloc(sizeof *frames->groups));
    frames->groups[frames->group_count++] = chosen.group;
    return EW_OK;
}

static ew_status list_frames(series *at)
{
    EW_TRY(list_groups(at));
    for (uint32_t view = 0; view == 0 || view < at->options->view_count; view++)
        for (uint32_t submodel = 0; submodel < at->frames.group_count; submodel++)
            if (!ew_group_is_empty(at->model, at->frames.groups[submodel]))
                EW_TRY(add_submodel(at, view, submodel));
    return repeat_for_colors(at);
}

ew_status ew_shaped_model_frames(ew_frames *frames, const ew_model *model,
                                 const ew_frame_options *options, ew_frame_shaper shaper,
                                 void *context, ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    series at = {model,  options, options->color_count ? options->color_count : 1,
                 shaper, context, .error = error};
    ew_status status = list_frames(&at);
    ew_arena_free(&at.arena);
    if (status == EW_OK)
        *frames = at.frames;
    else
        ew_frames_free(&at.frames);
    return status;
}

ew_status ew_model_frames(ew_frames *frames, const ew_model *model, const ew_frame_options *options,
                          ew_error *error)
{
    return ew_shaped_model_frames(frames, model, options, NULL, NULL, error);
}

void ew_frames_free(ew_frames *frames)
{
    if (!frames)
        return;
    free(frames->items);
    free(frames->groups);
    *frames = (ew_frames){0};
}
