/* Animated WebP files, through libwebpmux. Each frame is the rectangle in which it differs from the
 * last, and replaces those pixels without blending, so nothing of an earlier frame shows through a
 * clear one. */
#include "base/pixels.h"
#include "scene/color.h"
#include "write/picture.h"
#include "write/webp.h"

#include <math.h>
#include <stdlib.h>
#include <webp/mux.h>

/* More than the container adds to a frame, or to the file. */
#define HEADER_BYTES 64

struct ew_animation {
    ew_picture_options options;
    double frames_per_second;
    EW_LIST(WebPMuxFrameInfo) frames;
    size_t bytes;
    ew_image given, stored; /* the last frame, before and after ew_webp_prepare */
    ew_arena arena, scratch;
};

ew_status ew_animation_new(ew_animation **animation, double frames_per_second,
                           const ew_picture_options *options, ew_error *error)
{
    *animation = NULL;
    EW_TRY(ew_check_picture_options(options, error));
    if (options->format != EW_PICTURE_WEBP)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "only a WebP can be animated");
    if (!((float)frames_per_second >= (float)EW_MIN_FRAME_RATE &&
          frames_per_second <= EW_MAX_FRAME_RATE))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "an animation has from 1/100 to %d frames a second",
                       EW_MAX_FRAME_RATE);
    EW_ALLOCATED(*animation, malloc(sizeof **animation));
    **animation = (ew_animation){*options, frames_per_second};
    return EW_OK;
}

void ew_animation_free(ew_animation *animation)
{
    if (!animation)
        return;
    ew_arena_free(&animation->arena);
    ew_arena_free(&animation->scratch);
    free(animation);
}

/* It starts on even pixels, as the format requires, and is never empty. */
static ew_region changed_region(const ew_image *before, const ew_image *after)
{
    uint32_t left = after->width, right = 0, top = after->height, bottom = 0;
    for (uint32_t y = 0; y < after->height; y++) {
        const ew_rgba *a = ew_image_row(before, y), *b = ew_image_row(after, y);
        if (!memcmp(a, b, after->width * sizeof *a))
            continue;
        uint32_t first = 0, end = after->width;
        while (first < left && ew_pixel_bits(a[first]) == ew_pixel_bits(b[first]))
            first++;
        while (end > right && ew_pixel_bits(a[end - 1]) == ew_pixel_bits(b[end - 1]))
            end--;
        left = first;
        right = end;
        top = y < top ? y : top;
        bottom = y + 1;
    }
    if (!bottom)
        return (ew_region){0, 0, 1, 1};
    left -= left % 2;
    top -= top % 2;
    return (ew_region){left, top, right - left, bottom - top};
}

static bool is_still(const ew_image *before, const ew_image *now, uint32_t x, uint32_t y)
{
    return x >= now->width || y >= now->height ||
           ew_rgba_equal(ew_image_row(before, y)[x], ew_image_row(now, y)[x]);
}

/* Frames are quantised each in its own way, so what stands still would shimmer. A pixel's tolerance
 * depends on its four neighbours, so they must stand still too. */
static void hold_still_pixels(ew_image *to_store, const ew_animation *animation,
                              const ew_image *frame)
{
    const ew_image *before = &animation->given;
    for (uint32_t y = 0; y < frame->height; y++)
        for (uint32_t x = 0; x < frame->width; x++)
            if (is_still(before, frame, x, y) && is_still(before, frame, x - 1, y) &&
                is_still(before, frame, x + 1, y) && is_still(before, frame, x, y - 1) &&
                is_still(before, frame, x, y + 1))
                ew_image_row(to_store, y)[x] = ew_image_row(&animation->stored, y)[x];
}

/* Times are rounded, and not durations, so that the error does not add up. */
static size_t start_in_milliseconds(const ew_animation *animation, size_t frame)
{
    return (size_t)llround((double)frame * 1000 / animation->frames_per_second);
}

static ew_status push_frame(ew_animation *animation, ew_bytes still, ew_region region,
                            ew_error *error)
{
    size_t index = animation->frames.count, bytes = animation->bytes + HEADER_BYTES + still.size;
    if (bytes > UINT32_MAX - HEADER_BYTES)
        return EW_FAIL(error, EW_OVER_LIMIT, "the animation is over WebP's limit of 4 GiB");
    WebPMuxFrameInfo frame = {
        .bitstream = {(const uint8_t *)still.data, still.size},
        .x_offset = (int)region.x,
        .y_offset = (int)region.y,
        .duration = (int)(start_in_milliseconds(animation, index + 1) -
                          start_in_milliseconds(animation, index)),
        .id = WEBP_CHUNK_ANMF,
        .dispose_method = WEBP_MUX_DISPOSE_NONE,
        .blend_method = WEBP_MUX_NO_BLEND,
    };
    EW_PUSH(animation->frames, &animation->arena, frame);
    animation->bytes = bytes;
    return EW_OK;
}

ew_status ew_animation_add(ew_animation *animation, const ew_image *frame, ew_error *error)
{
    EW_TRY(ew_check_picture_size(frame, EW_PICTURE_WEBP, error));
    ew_image *given = &animation->given, *stored = &animation->stored;
    size_t count = ew_pixel_count(frame);
    bool is_first = !animation->frames.count;
    if (is_first) {
        *given = *stored = *frame;
        EW_NEW(given->pixels, &animation->arena, count);
        EW_NEW(stored->pixels, &animation->arena, count);
    } else if (frame->width != given->width || frame->height != given->height) {
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "the frames of an animation must have one size, not %ux%u and %ux%u",
                       given->width, given->height, frame->width, frame->height);
    }
    ew_arena_reset(&animation->scratch);
    ew_webp_source source;
    EW_TRY(ew_webp_prepare(&source, &animation->scratch, frame, &animation->options, error));
    if (!is_first && source.is_quantized)
        hold_still_pixels(&source.image, animation, frame);
    ew_region region = is_first ? (ew_region){0, 0, frame->width, frame->height}
                                : changed_region(stored, &source.image);
    ew_bytes still;
    EW_TRY(ew_webp_compress(&still, &animation->arena, &source, region, error));
    EW_TRY(push_frame(animation, still, region, error));
    memcpy(given->pixels, frame->pixels, count * sizeof(ew_rgba));
    memcpy(stored->pixels, source.image.pixels, count * sizeof(ew_rgba));
    return EW_OK;
}

/* libwebpmux makes a lone frame into a still and then takes no more, so each file has a new mux. */
static bool assemble(WebPData *file, const ew_animation *animation)
{
    WebPMux *mux = WebPMuxNew();
    WebPMuxAnimParams clear_and_endless = {0};
    bool is_ok = WebPMuxSetAnimationParams(mux, &clear_and_endless) == WEBP_MUX_OK;
    for (size_t i = 0; is_ok && i < animation->frames.count; i++)
        is_ok = WebPMuxPushFrame(mux, &animation->frames.items[i], false) == WEBP_MUX_OK;
    is_ok = is_ok && WebPMuxAssemble(mux, file) == WEBP_MUX_OK;
    WebPMuxDelete(mux);
    return is_ok;
}

ew_status ew_animation_write(FILE *stream, const ew_animation *animation, ew_error *error)
{
    if (!animation->frames.count)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "an animation needs a frame");
    WebPData file;
    if (!assemble(&file, animation))
        return EW_NO_MEMORY;
    ew_status status = EW_OK;
    if (fwrite(file.bytes, 1, file.size, stream) != file.size)
        status = EW_FAIL_ERRNO(error, NULL, "write the animation");
    WebPDataClear(&file);
    return status;
}
