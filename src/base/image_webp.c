/* Still WebP images, through libwebp. */
#include "base/image_decoder.h"

#include <webp/decode.h>

static ew_status status_of(ew_image_job *job, VP8StatusCode code)
{
    if (code == VP8_STATUS_OK)
        return EW_OK;
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return EW_NO_MEMORY;
    return EW_UNSOUND(job, code == VP8_STATUS_NOT_ENOUGH_DATA ? "it is cut short" : "bad data");
}

ew_status ew_decode_webp(ew_image_job *job)
{
    const uint8_t *bytes = (const uint8_t *)job->file.data;
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return EW_FAIL(job->error, EW_IO_ERROR, "libwebp is not the version that was built for");
    EW_TRY(status_of(job, WebPGetFeatures(bytes, job->file.size, &config.input)));
    if (config.input.has_animation)
        return EW_FAIL_AT(job->error, EW_BAD_INPUT, job->name, 0,
                          "animated WebP images are not read");
    EW_TRY(ew_image_start(job, (uint32_t)config.input.width, (uint32_t)config.input.height));
    size_t stride = job->bitmap.width * sizeof(ew_rgba);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA =
        (WebPRGBABuffer){(uint8_t *)job->bitmap.pixels, (int)stride, stride * job->bitmap.height};
    return status_of(job, WebPDecode(bytes, job->file.size, &config));
}
