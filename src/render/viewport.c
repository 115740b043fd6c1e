#include "render/viewport.h"

#include "scene/camera.h"

#define USUAL_SAMPLES 4

/* The reversed Z of the far and the near plane. The room above is for the depth bias of lines. */
#define FARTHEST 0.001
#define NEAREST 0.75

/* Past this ratio of far to near, an offset would cost the far depths their precision. */
#define DEEP_RATIO 1000

#define DEPTH_ERROR 0x1p-21f
#define MAX_DEPTH_BIAS 0.25f /* which is a fifth of the way to the eye */

float ew_style_line_width(const ew_render_style *style, uint32_t width, uint32_t height)
{
    if (style->no_lines)
        return 0;
    if (style->line_width)
        return style->line_width;
    /* Halves of a pixel are whole samples, which keeps a line even along its length. */
    float pixels_for_a_half = style->look == EW_LOOK_INSTRUCTIONS ? 280 : 400;
    float suited = roundf((float)(width < height ? width : height) / pixels_for_a_half) / 2;
    return ew_min(ew_max(suited, 1), 4);
}

static ew_status check_arguments(const ew_camera *camera, const ew_render_style *style,
                                 ew_error *error)
{
    EW_TRY(ew_check_image_size(camera->width, camera->height, error));
    if (!(camera->focal > 0 && camera->near < camera->far && (camera->ortho || camera->near > 0)) ||
        !isfinite(camera->focal + camera->far - camera->near))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the camera's focal length or depths make no sense");
    if (style->samples > EW_MAX_SAMPLES || style->depth_slices > EW_MAX_DEPTH_SLICES ||
        !(style->line_width >= 0 && style->line_width <= EW_WIDEST_LINE) ||
        !(style->fade >= 0 && style->fade <= 1) || style->shading > EW_SHADING_NONE ||
        style->conditional > EW_CONDITIONAL_STENCIL)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a value of the style is out of its range");
    if (style->conditional == EW_CONDITIONAL_STENCIL && style->depth_slices > 1)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the stencil method allows one depth slice only");
    return EW_OK;
}

static void map_depths(ew_viewport *viewport)
{
    double near = viewport->camera.near, far = viewport->camera.far;
    uint32_t count = viewport->slice_count;
    bool by_ratio = !viewport->camera.ortho && far > DEEP_RATIO * near;
    if (by_ratio) {
        /* With no offset, a float keeps the same relative precision at every depth. */
        viewport->gain = (float)(NEAREST * near);
        viewport->relative_error = 16 * DEPTH_ERROR;
    } else {
        double at_near = viewport->camera.ortho ? near : 1 / near;
        double at_far = viewport->camera.ortho ? far : 1 / far;
        double gain = (NEAREST - FARTHEST) / (at_near - at_far);
        viewport->gain = (float)gain;
        viewport->offset = (float)(FARTHEST - gain * at_far);
        viewport->absolute_error = DEPTH_ERROR;
    }
    for (uint32_t i = 1; i < count; i++)
        viewport->seams[i] = (float)(NEAREST * (by_ratio ? pow(near / far, 1 - (double)i / count)
                                                         : (double)i / count));
    viewport->seams[count] = 1;
}

ew_status ew_check_style(const ew_render_style *style, ew_error *error)
{
    if (style->look > EW_LOOK_STUDIO || style->edge_colors > EW_EDGES_FIXED)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such look, or way to colour edges");
    ew_render_style rest = *style;
    rest.look = EW_LOOK_CATALOG;
    rest.edge_colors = EW_EDGES_AUTO;
    rest.edge_color = rest.highlight = (ew_rgba){0};
    return ew_check_reserved(&rest.reserved, error);
}

ew_status ew_viewport_make(ew_viewport *viewport, const ew_camera *camera,
                           const ew_render_style *style, ew_error *error)
{
    EW_TRY(ew_check_style(style, error));
    EW_TRY(check_arguments(camera, style, error));
    int32_t factor = (int32_t)ceil(sqrt(style->samples ? style->samples : USUAL_SAMPLES));
    *viewport = (ew_viewport){*camera,
                              factor,
                              (int32_t)camera->width * factor,
                              (int32_t)camera->height * factor,
                              camera->focal * factor,
                              .slice_count = style->depth_slices ? style->depth_slices : 1};
    map_depths(viewport);
    return EW_OK;
}

ew_depth_bias ew_viewport_depth_bias(const ew_viewport *viewport, float samples)
{
    /* However thin the line, it must clear the rounding of depths and of the depth buffer. */
    float rounding = 2 * viewport->absolute_error + fabsf(viewport->offset) * 0x1p-21f;
    float distance = samples / viewport->focal;
    if (viewport->camera.ortho)
        return (ew_depth_bias){1, rounding - viewport->gain * distance};
    float gain = 1 + ew_max(ew_min(distance, MAX_DEPTH_BIAS), -MAX_DEPTH_BIAS) +
                 2 * viewport->relative_error;
    return (ew_depth_bias){gain, rounding + viewport->offset * (1 - gain)};
}
