/* A reader decodes each texture to validate it, and the model caches the pixels for later use. */
#ifndef EW_SCENE_TEXTURE_H
#define EW_SCENE_TEXTURE_H

#include "base/image.h"
#include "scene/builder.h"

/* Copies a valid PNG or JPEG file into the model. The texture gets no flags. */
ew_status ew_builder_texture(ew_texture *texture, ew_builder *builder, ew_bytes file,
                             ew_error *error);

/* As ew_image_decode, for a texture of the model. The pixels are the caller's to change. */
ew_status ew_texture_decode(ew_image *bitmap, size_t *total, ew_arena *arena, const ew_model *model,
                            const ew_texture *texture, ew_error *error);

#endif
