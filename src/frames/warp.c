/* Warps a model for the cameras that will see it. Those are fitted to the warped model, so a draft
 * is diced first, to the default tolerance, in which a lens on the screen moves nothing. */
#include "base/arena.h"
#include "scene/auto_view.h"

typedef struct {
    const ew_model *model;
    const ew_warp_options *options;
    ew_warp *warps;
    ew_model *result;
    ew_frames frames;
    EW_LIST(ew_camera) cameras;
    ew_arena arena;
    ew_error *error;
} warping;

static bool project_alike(const ew_camera *a, const ew_camera *b)
{
    bool alike = a->focal == b->focal && a->ortho == b->ortho && a->width == b->width &&
                 a->height == b->height;
    for (int i = 0; i < 12; i++)
        alike &= a->to_eye.row[i / 4][i % 4] == b->to_eye.row[i / 4][i % 4];
    return alike;
}

static ew_status parse_warps(warping *work, const ew_camera *camera)
{
    for (size_t i = 0; i < work->options->spec_count; i++) {
        EW_TRY(ew_warp_parse(&work->warps[i], work->options->specs[i], camera, work->error));
        if (i && work->warps[i - 1].on_screen && !work->warps[i].on_screen)
            return EW_FAIL(work->error, EW_BAD_ARGUMENT,
                           "a lens on the screen comes after the warps of the model");
    }
    return EW_OK;
}

static ew_status find_cameras(warping *work, const ew_frame_options *series)
{
    ew_model *draft = NULL;
    ew_dice_options coarse = {work->warps, work->options->spec_count};
    if (coarse.warp_count && !work->warps[0].on_screen)
        EW_TRY(ew_model_dice(&draft, work->model, &coarse, work->error));
    ew_status status = draft ? ew_model_inherit_preview(draft, work->model) : EW_OK;
    if (status == EW_OK)
        status = ew_model_frames(&work->frames, draft ? draft : work->model, series, work->error);
    ew_model_free(draft);
    EW_TRY(status);
    const ew_frame *frames = work->frames.items;
    for (size_t i = 0; i < work->frames.count; i++)
        if (!i || !project_alike(&frames[i - 1].camera, &frames[i].camera))
            EW_PUSH(work->cameras, &work->arena, frames[i].camera);
    return EW_OK;
}

static ew_status warp(warping *work, const ew_frame_options *series)
{
    const ew_warp_options *options = work->options;
    EW_NEW(work->warps, &work->arena, options->spec_count);
    EW_TRY(parse_warps(work, NULL));
    bool has_lens = options->spec_count && work->warps[options->spec_count - 1].on_screen;
    if (has_lens || options->in_pixels)
        EW_TRY(find_cameras(work, series));
    if (has_lens && work->cameras.count != 1)
        return EW_FAIL(work->error, EW_BAD_ARGUMENT,
                       "a lens on the screen needs one size and one view, but there are %zu",
                       work->cameras.count);
    if (has_lens)
        EW_TRY(parse_warps(work, work->cameras.items));
    /* What suits a lens on the screen is a tolerance on the screen. */
    bool in_pixels = options->in_pixels || (has_lens && !options->tolerance);
    ew_dice_options dicing = {work->warps, options->spec_count, options->tolerance,
                              work->cameras.items, in_pixels ? work->cameras.count : 0};
    EW_TRY(ew_model_dice(&work->result, work->model, &dicing, work->error));
    EW_TRY(ew_model_inherit_preview(work->result, work->model));
    /* The draft had the result's groups only if it went through the same warps. */
    if (!has_lens && (options->spec_count || !options->in_pixels))
        return EW_OK;
    ew_frame_options of_result = *series;
    of_result.camera = has_lens ? work->cameras.items : series->camera;
    ew_frames_free(&work->frames);
    return ew_model_frames(&work->frames, work->result, &of_result, work->error);
}

ew_status ew_model_warp(ew_model **result, ew_frames *frames, const ew_model *model,
                        const ew_warp_options *options, const ew_frame_options *series,
                        ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    warping work = {model, options, .error = error};
    ew_frame_options usual = ew_frame_default();
    ew_status status = warp(&work, series ? series : &usual);
    ew_arena_free(&work.arena);
    if (status != EW_OK) {
        ew_frames_free(&work.frames);
        ew_model_free(work.result);
        return status;
    }
    *result = work.result;
    *frames = work.frames;
    return EW_OK;
}
