/* Animated WebP files. Each frame is the rectangle in which it differs from the last, and replaces
 * those pixels without blending, so nothing of an earlier frame shows through a clear one. The RIFF
 * chunks are framed here, which spares every run the loading of libwebpmux. */
#include "base/pixels.h"
#include "write/picture.h"
#include "write/riff.h"

#include <math.h>
#include <stdlib.h>

#define VP8X_BYTES 10
#define ANIM_BYTES 6
#define ANMF_BYTES 16 /* before the frame's own chunks */
#define FILE_HEAD (EW_WEBP_HEAD + EW_RIFF_CHUNK_HEAD + VP8X_BYTES + EW_RIFF_CHUNK_HEAD + ANIM_BYTES)
#define MOST_FILE_BYTES (UINT32_MAX - 1)

#define HAS_ANIMATION 0x02
#define HAS_ALPHA 0x10
#define DO_NOT_BLEND 0x02

struct ew_animation {
    ew_picture_options options;
    double frames_per_second;
    ew_image last;
    bool has_alpha;
    EW_LIST(ew_bytes) frames; /* whole ANMF chunks */
    size_t file_bytes;
    ew_arena arena, scratch;
};

ew_status ew_animation_new(ew_animation **animation, double frames_per_second,
                           const ew_picture_options *options, ew_error *error)
{
    EW_TRY(ew_check_picture_options(options, error));
    if (options->format != EW_PICTURE_WEBP)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "only a WebP can be animated");
    if (!((float)frames_per_second >= (float)EW_MIN_FRAME_RATE &&
          frames_per_second <= EW_MAX_FRAME_RATE))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "an animation has from 1/100 to %d frames a second",
                       EW_MAX_FRAME_RATE);
    EW_ALLOCATED(*animation, malloc(sizeof **animation));
    **animation = (ew_animation){*options, frames_per_second, .file_bytes = FILE_HEAD};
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

static bool has_alpha(const ew_image *image)
{
    uint8_t all = 255;
    for (size_t i = 0, count = ew_pixel_count(image); i < count; i++)
        all &= image->pixels[i].a;
    return all != 255;
}

/* Times are rounded, and not durations, so that the error does not add up. */
static size_t start_in_milliseconds(const ew_animation *animation, size_t frame)
{
    return (size_t)llround((double)frame * 1000 / animation->frames_per_second);
}

/* A frame has the chunks of a still file, without its headers. */
static ew_status add_chunk(ew_animation *animation, ew_bytes still, ew_region region,
                           ew_error *error)
{
    size_t headers = EW_WEBP_HEAD, index = animation->frames.count;
    if (!memcmp(still.data + EW_WEBP_HEAD, "VP8X", 4))
        headers += EW_RIFF_CHUNK_HEAD + VP8X_BYTES;
    size_t size = EW_RIFF_CHUNK_HEAD + ANMF_BYTES + still.size - headers;
    if (size > MOST_FILE_BYTES - animation->file_bytes)
        return EW_FAIL(error, EW_OVER_LIMIT, "the animation is over WebP's limit of 4 GiB");
    char *chunk;
    EW_NEW(chunk, &animation->arena, size);
    char *at = ew_riff_chunk_head(chunk, "ANMF", size - EW_RIFF_CHUNK_HEAD);
    size_t duration =
        start_in_milliseconds(animation, index + 1) - start_in_milliseconds(animation, index);
    size_t fields[] = {region.x / 2, region.y / 2, region.width - 1, region.height - 1, duration};
    for (size_t i = 0; i < EW_COUNT(fields); i++)
        at = ew_riff_number(at, fields[i], 3);
    memcpy(ew_riff_number(at, DO_NOT_BLEND, 1), still.data + headers, still.size - headers);
    EW_PUSH(animation->frames, &animation->arena, (ew_bytes){chunk, size});
    animation->file_bytes += size;
    return EW_OK;
}

ew_status ew_animation_add(ew_animation *animation, const ew_image *frame, ew_error *error)
{
    EW_TRY(ew_check_picture_size(frame, EW_PICTURE_WEBP, error));
    ew_image *last = &animation->last;
    ew_region region = {0, 0, frame->width, frame->height};
    if (!animation->frames.count) {
        *last = *frame;
        EW_NEW(last->pixels, &animation->arena, ew_pixel_count(frame));
    } else if (frame->width == last->width && frame->height == last->height) {
        region = changed_region(last, frame);
    } else {
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "the frames of an animation must have one size, not %ux%u and %ux%u",
                       last->width, last->height, frame->width, frame->height);
    }
    ew_arena_reset(&animation->scratch);
    ew_bytes still;
    EW_TRY(ew_webp_encode(&still, &animation->scratch, frame, region, &animation->options, error));
    EW_TRY(add_chunk(animation, still, region, error));
    memcpy(last->pixels, frame->pixels, ew_pixel_count(frame) * sizeof(ew_rgba));
    animation->has_alpha = animation->has_alpha || has_alpha(frame);
    return EW_OK;
}

ew_status ew_animation_write(FILE *stream, const ew_animation *animation, ew_error *error)
{
    if (!animation->frames.count)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "an animation needs a frame");
    char head[FILE_HEAD] = {0};
    char *at = ew_webp_head(head, animation->file_bytes);
    at = ew_riff_chunk_head(at, "VP8X", VP8X_BYTES);
    at = ew_riff_number(at, HAS_ANIMATION | (animation->has_alpha ? HAS_ALPHA : 0), 4);
    at = ew_riff_number(ew_riff_number(at, animation->last.width - 1, 3),
                        animation->last.height - 1, 3);
    ew_riff_chunk_head(at, "ANIM",
                       ANIM_BYTES); /* its zeros: a clear canvas, and no end to the loop */
    fwrite(head, 1, sizeof head, stream);
    for (size_t i = 0; i < animation->frames.count; i++)
        fwrite(animation->frames.items[i].data, 1, animation->frames.items[i].size, stream);
    return ferror(stream) ? EW_FAIL_ERRNO(error, NULL, "write the animation") : EW_OK;
}
