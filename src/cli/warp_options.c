#include "cli/warp_options.h"

#include "cli/bytes.h"
#include "cli/view_options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define MAX_WARPS 32

/* Pixels of margin for lines, in a picture with a lens on the screen. */
#define LENS_LINE_WIDTH 2

static const char *specs[MAX_WARPS];
static ew_warp warps[MAX_WARPS];
static size_t warp_count;
static bool has_lens;
static double tolerance;
static bool in_pixels;

static ew_camera camera_of_lens;
static bool lens_is_placed;

static void parse_warp(const option_spec *option, const char *text)
{
    ew_error error;
    if (warp_count == MAX_WARPS)
        usage_error("--%s is given more than the limit of %d times", option->name, MAX_WARPS);
    ew_warp *warp = &warps[warp_count];
    if (ew_warp_parse(warp, text, NULL, &error) != EW_OK)
        usage_error("--%s: %s", option->name, error.text);
    if (has_lens && !warp->on_screen)
        usage_error("--%s: a lens on the screen comes after the warps of the model", option->name);
    has_lens = warp->on_screen;
    specs[warp_count++] = text;
}

static void parse_tolerance(const option_spec *option, const char *text)
{
    char *end;
    tolerance = strtod(text, &end);
    in_pixels = !strcasecmp(end, "px");
    if (!(tolerance > 0 && isfinite(tolerance)) || (*end && !in_pixels))
        usage_error("--%s needs a number above 0, such as 0.05 or 0.5px, not '%s'", option->name,
                    text);
}

const option_group warp_options = {
    "Warps",
    (const option_spec[]){
        {"warp", "SPEC",
         "bend the model, as in twist:axis=y,rate=2; it may repeat, and the first is applied "
         "first. The kinds are twist, bend, taper, cylinder, sphere, wave, fisheye, "
         "screen-fisheye, move, scale, turn and affine: see edgewise-mesh(5)",
         parse_warp, specs},
        {"tolerance", "T[px]",
         "how far the result may stray from the true warp, in model units or in pixels of the "
         "view, which is the default one where there are no view options (default 1/2000 of the "
         "diagonal)",
         parse_tolerance, &tolerance},
        {0},
    },
};

bool warps_need_camera(void)
{
    return has_lens || in_pixels;
}

const ew_camera *lens_camera(void)
{
    return lens_is_placed ? &camera_of_lens : NULL;
}

static bool see_alike(const ew_camera *a, const ew_camera *b)
{
    bool alike = a->focal == b->focal && a->width == b->width && a->height == b->height;
    for (int i = 0; i < 12; i++)
        alike &= a->to_eye.row[i / 4][i % 4] == b->to_eye.row[i / 4][i % 4];
    return alike;
}

static ew_status note_camera(job *job, const ew_model *model, const view_frame *frame,
                             void *context, ew_error *error)
{
    (void)job, (void)model, (void)error;
    buffer *list = context;
    if (!list->size || !see_alike((const ew_camera *)(list->data + list->size) - 1, &frame->camera))
        buffer_add(list, &frame->camera, sizeof frame->camera);
    return EW_OK;
}

/* The cameras are fitted to the warped model, so it is diced once to find them. Until a lens on the
 * screen has its camera, it does nothing. */
static ew_status find_cameras(buffer *cameras, job *job, const ew_model *model, ew_error *error)
{
    ew_model *draft = NULL;
    if (warp_count && !warps[0].on_screen)
        TRY(ew_model_dice(&draft, model, &(ew_dice_options){warps, warp_count}, error));
    float room = has_lens ? fmaxf(LENS_LINE_WIDTH, ew_model_widest_pass(model)) : 0;
    ew_status status =
        for_each_frame(job, draft ? draft : model, room, note_camera, cameras, error);
    ew_model_free(draft);
    return status;
}

static ew_status dice(ew_model **result, buffer *list, job *job, const ew_model *model,
                      ew_error *error)
{
    lens_is_placed = false;
    if (warps_need_camera())
        TRY(find_cameras(list, job, model, error));
    const ew_camera *cameras = (const ew_camera *)list->data;
    size_t count = list->size / sizeof *cameras;
    ew_warp placed[MAX_WARPS];
    memcpy(placed, warps, sizeof placed);
    if (has_lens) {
        if (count != 1) {
            fail(error, EW_BAD_ARGUMENT,
                 "a lens on the screen needs one size and one view, but there are %zu", count);
            return EW_BAD_ARGUMENT;
        }
        camera_of_lens = cameras[0];
        lens_is_placed = true;
        for (size_t i = 0; i < warp_count; i++)
            TRY(ew_warp_parse(&placed[i], specs[i], &camera_of_lens, error));
    }
    /* What suits a lens on the screen is a tolerance on the screen. */
    bool on_screen = in_pixels || (has_lens && !tolerance);
    ew_dice_options options = {placed, warp_count, tolerance, cameras, on_screen ? count : 0};
    return ew_model_dice(result, model, &options, error);
}

ew_status apply_warps(const ew_model **result, job *job, const ew_model *model, ew_error *error)
{
    *result = model;
    if (!warp_count && !(tolerance && ew_model_is_posed(model))) {
        if (tolerance)
            job_warn(job, "--tolerance has no effect without --warp");
        return EW_OK;
    }
    buffer cameras = {0};
    ew_model *diced = NULL;
    clock_t start = clock();
    ew_status status = dice(&diced, &cameras, job, model, error);
    free(cameras.data);
    TRY(status);
    job_tell(job, "diced into %llu triangles and %llu lines in %.2f ms of CPU time",
             (unsigned long long)diced->totals.triangles, (unsigned long long)diced->totals.lines,
             1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    *result = diced;
    return EW_OK;
}
