/* Our textures are decals: the material's colour shows through their alpha, and beyond their edges.
 * glTF and MTL have no such mode, so an export composites each texture over its colour. */
#ifndef EW_WRITE_DECAL_H
#define EW_WRITE_DECAL_H

#include "base/image.h"
#include "write/exporter.h"

typedef struct {
    ew_texture texture;
    ew_digest key; /* of its content and flags */
    ew_image bitmap;
    uint32_t border_u, border_v; /* texels of plain colour, added along an axis that clamps */
    ew_uv scale, offset;         /* the UV transform that allows for them */
    bool hides_color;            /* so it is exported as it is */
} ew_decal;

/* NULL for a run without a texture. Each distinct texture is decoded once. */
ew_status ew_decal_find(const ew_decal **found, ew_exporter *exporter, const ew_mesh *mesh,
                        const ew_run *run);

static inline ew_uv ew_decal_uv(const ew_decal *decal, ew_uv uv)
{
    return (ew_uv){uv.u * decal->scale.u + decal->offset.u,
                   uv.v * decal->scale.v + decal->offset.v};
}

/* The image file of the decal over a colour, which lasts to the end of the export. */
ew_status ew_decal_composite(ew_bytes *file, ew_exporter *exporter, const ew_decal *decal,
                             ew_rgba color);

/* Whether that file is a JPEG, and not a PNG. */
static inline bool ew_decal_is_jpeg(const ew_decal *decal)
{
    return decal->hides_color && decal->texture.bytes[0] == 0xFF;
}

/* The nearest texel over a colour. */
ew_rgba ew_decal_sample(const ew_decal *decal, ew_uv uv, ew_rgba color);

#endif
