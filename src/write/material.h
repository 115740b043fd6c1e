/* Materials as exports have them. glTF and MTL have no decals, so one is composited over its
 * colour. The texture transform is applied to the coordinates, which every program understands. */
#ifndef EW_WRITE_MATERIAL_H
#define EW_WRITE_MATERIAL_H

#include "base/image.h"
#include "scene/material.h"
#include "write/exporter.h"

/* There is one for each distinct texture. */
typedef struct {
    ew_texture texture;
    ew_image bitmap; /* only of a decal, or for a PLY */
    uint32_t border_u,
        border_v;       /* texels of plain colour round a decal, where it does not repeat */
    bool is_composited; /* else its file is exported as it is */
} ew_export_texture;

/* Equal materials have equal bytes. */
typedef struct {
    ew_material base; /* it and `pbr` name no textures */
    ew_pbr pbr;       /* without EW_PBR, only the transform counts */
    const ew_export_texture *textures[EW_TEXTURE_SLOTS];
} ew_export_material;

ew_export_material ew_export_material_plain(ew_color color);

/* That of a run, under a placement that has the colour `above`. */
ew_status ew_export_material_of(ew_export_material *material, ew_exporter *exporter,
                                const ew_mesh *mesh, const ew_run *run, ew_color above);

static inline bool ew_has_textures(const ew_export_material *material)
{
    return material->textures[EW_BASE_TEXTURE] || material->textures[EW_EMISSION_TEXTURE] ||
           material->textures[EW_METAL_ROUGHNESS_TEXTURE];
}

/* The image file of a texture, which lasts to the end of the export. */
ew_status ew_export_image(ew_bytes *file, ew_exporter *exporter, const ew_export_material *material,
                          ew_texture_slot slot);

static inline bool ew_is_jpeg(ew_bytes file)
{
    return file.size && (uint8_t)file.data[0] == 0xFF;
}

/* The base colour, for a PLY, at the nearest texel to the mesh's own coordinates. */
ew_rgba ew_export_sample(const ew_export_material *material, ew_uv uv, ew_rgba vertex_color);

#endif
