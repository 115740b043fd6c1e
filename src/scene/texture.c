#include "scene/texture.h"

/* More decoded pixels than this cost too much memory in a run that may never draw them. */
#define MAX_CACHED_PIXELS ((size_t)1 << 25)

static ew_digest key_of(const ew_texture *texture)
{
    return ew_digest_of(&texture->bytes, sizeof texture->bytes);
}

ew_status ew_builder_texture(ew_texture *texture, ew_builder *builder, ew_bytes file,
                             ew_error *error)
{
    if (file.size > UINT32_MAX)
        return EW_FAIL(error, EW_OVER_LIMIT, "the image is over the limit of 4 GiB");
    ew_mark mark = ew_arena_mark(builder->arena);
    ew_image bitmap;
    ew_status status =
        ew_image_decode(&bitmap, &builder->texture_pixels, builder->arena, file, NULL, error);
    bool is_kept = status == EW_OK && builder->texture_pixels <= MAX_CACHED_PIXELS;
    if (!is_kept)
        ew_arena_rewind(builder->arena, mark);
    EW_TRY(status);
    *texture = (ew_texture){.size = (uint32_t)file.size};
    EW_NEW_COPY(texture->bytes, builder->arena, file.data, file.size);
    if (!is_kept)
        return EW_OK;
    ew_image *kept;
    EW_NEW_COPY(kept, builder->arena, &bitmap, 1);
    if (!builder->model->decoded_textures)
        EW_ALLOCATED(builder->model->decoded_textures,
                     ew_arena_zeroed(builder->arena, 1, sizeof(ew_map)));
    return ew_map_set(builder->model->decoded_textures, builder->arena, key_of(texture), kept);
}

ew_status ew_texture_decode(ew_image *bitmap, size_t *total, ew_arena *arena, const ew_model *model,
                            const ew_texture *texture, ew_error *error)
{
    const ew_image *kept =
        model->decoded_textures ? ew_map_get(model->decoded_textures, key_of(texture)) : NULL;
    if (!kept)
        return ew_image_decode(bitmap, total, arena,
                               (ew_bytes){(const char *)texture->bytes, texture->size}, model->name,
                               error);
    *bitmap = *kept;
    size_t count = (size_t)bitmap->width * bitmap->height;
    *total += count;
    EW_NEW_COPY(bitmap->pixels, arena, bitmap->pixels, count);
    return EW_OK;
}
