/* A reader decodes each texture to validate it, and the model caches the pixels for later use. */
#ifndef EW_SCENE_TEXTURE_H
#define EW_SCENE_TEXTURE_H

#include "base/image.h"
#include "scene/builder.h"

/* Copies a valid image file into the model, as a PNG unless it is a JPEG. The texture gets no
 * flags. */
ew_status ew_builder_texture(ew_texture *texture, ew_builder *builder, ew_bytes file,
                             ew_error *error);

/* The same for pixels. */
ew_status ew_builder_texture_of_pixels(ew_texture *texture, ew_builder *builder,
                                       const ew_image *bitmap, ew_error *error);

/* Decodes files that are about to be added, on several threads. It changes no result. */
ew_status ew_builder_decode_ahead(ew_builder *builder, const ew_bytes *files, size_t count,
                                  int threads);

/* As ew_image_decode, for a texture of the model. The pixels may be the model's own. */
ew_status ew_texture_decode(ew_image *bitmap, size_t *total, ew_arena *arena, const ew_model *model,
                            const ew_texture *texture, ew_error *error);

#define EW_SUMMARY_CELLS 64

typedef struct {
    bool is_opaque;
    uint32_t width, height;
    uint64_t
        clear_cells[EW_SUMMARY_CELLS]; /* rows of a grid: a bit where some alpha is below 255 */
} ew_texture_summary;

/* `scratch` is rewound. */
ew_status ew_texture_summarise(ew_texture_summary *summary, const ew_model *model,
                               const ew_texture *texture, ew_arena *scratch, ew_error *error);

/* True only if bilinear filtering finds no clear texel between the two corners. */
bool ew_texture_is_opaque_within(const ew_texture_summary *summary, ew_uv min, ew_uv max);

#endif
