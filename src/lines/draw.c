/* ew_draw: from a model to paths, by the stages that hidden/pieces.h lists. */
#include "lines/hidden/line_set.h"

#include <stdlib.h>

#define SHORTEST_PERIOD 0.5f /* of a dash and a gap, in pixels */

struct ew_drafter {
    ew_line_set set;
    ew_arena arenas[EW_MAX_THREADS], scratches[EW_MAX_THREADS];
    ew_arena results[2]; /* of the last drawing, then of the one before */
    ew_strokes last;     /* empty unless it was dotted */
    float pixel;         /* as ew_lay_dashes was told for it */
};

ew_status ew_drafter_new(ew_drafter **drafter, const ew_model *model)
{
    ew_drafter *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    ew_status status = ew_line_set_init(&made->set, model);
    if (status == EW_OK)
        *drafter = made;
    else
        ew_drafter_free(made);
    return status;
}

void ew_drafter_free(ew_drafter *drafter)
{
    if (!drafter)
        return;
    ew_line_set_free(&drafter->set);
    for (int i = 0; i < EW_MAX_THREADS; i++) {
        ew_arena_free(&drafter->arenas[i]);
        ew_arena_free(&drafter->scratches[i]);
    }
    ew_arena_free(&drafter->results[0]);
    ew_arena_free(&drafter->results[1]);
    free(drafter);
}

static ew_status check_request(const ew_camera *camera, const ew_draw_options *options,
                               ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    if (camera->width - 1 >= EW_MAX_IMAGE_SIDE || camera->height - 1 >= EW_MAX_IMAGE_SIDE ||
        !(camera->focal > 0 && isfinite(camera->focal)) || !(camera->near < camera->far) ||
        (!camera->ortho && !(camera->near > 0)))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the camera's size, focus or depths are not usable");
    float period = options->dash + options->gap;
    if (options->hidden == EW_HIDDEN_DOTTED &&
        !(options->dash > 0 && options->gap > 0 && period >= SHORTEST_PERIOD && isfinite(period)))
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "a dash and a gap are above 0, and together at least %g pixels",
                       SHORTEST_PERIOD);
    return EW_OK;
}

/* The length that a pixel covers at the middle of a group, or at its outskirts from within it. */
static float pixel_length(const ew_camera *camera, ew_box bounds)
{
    if (camera->ortho || ew_box_is_empty(bounds))
        return 1 / camera->focal;
    ew_vec3 centre = ew_box_centre(bounds);
    float radius = ew_length(ew_sub(bounds.max, centre));
    return ew_max(ew_length(ew_sub(centre, camera->eye)), ew_max(radius, camera->near)) /
           camera->focal;
}

static ew_status make_strokes(ew_strokes *strokes, ew_drafter *drafter,
                              const ew_selection *selection, const ew_hidden_line_context *shared,
                              ew_error *error)
{
    ew_segments pieces = {0};
    EW_TRY(ew_line_set_view(&drafter->set, selection, shared, error));
    EW_TRY(ew_cut_lines(&pieces, &drafter->set, shared, error));
    EW_TRY(ew_trim_overlaps(&pieces, shared, error));
    return ew_chain_pieces(strokes, &pieces, shared, drafter->results);
}

/* Frees all but the last drawing, and returns that. */
static ew_strokes start_frame(ew_drafter *drafter)
{
    for (int i = 0; i < EW_MAX_THREADS; i++) {
        ew_arena_reset(&drafter->arenas[i]);
        ew_arena_reset(&drafter->scratches[i]);
    }
    ew_arena older = drafter->results[1];
    ew_arena_reset(&older);
    drafter->results[1] = drafter->results[0];
    drafter->results[0] = older;
    ew_strokes last = drafter->last;
    drafter->last = (ew_strokes){0};
    return last;
}

ew_status ew_draw(ew_drawing *drawing, ew_drafter *drafter, const ew_camera *camera,
                  const ew_selection *selection, const ew_draw_options *options, ew_error *error)
{
    EW_TRY(check_request(camera, options, error));
    ew_strokes before = start_frame(drafter);
    ew_hidden_line_context shared = {camera, options, drafter->arenas, drafter->scratches};
    ew_strokes strokes;
    EW_TRY(make_strokes(&strokes, drafter, selection, &shared, error));
    if (options->hidden == EW_HIDDEN_DOTTED) {
        bool follows = options->follows && before.paths.items;
        if (!follows)
            drafter->pixel =
                pixel_length(camera, drafter->set.model->groups[selection->group].bounds);
        EW_TRY(ew_lay_dashes(&strokes, follows ? &before : NULL, drafter->pixel, &shared));
        drafter->last = strokes;
    }
    *drawing = (ew_drawing){*camera,
                            *options,
                            strokes.paths.items,
                            strokes.points.items,
                            strokes.paths.count,
                            strokes.points.count,
                            drafter->set.used_stored_view,
                            ew_model_group_origin(drafter->set.model, selection->group)};
    return EW_OK;
}
