/* PBR materials and vertex colours, which a mesh keeps in its extra sections. */
#ifndef EW_SCENE_MATERIAL_H
#define EW_SCENE_MATERIAL_H

#include "edgewise.h"

#define EW_TAG_PBR "PBRM"
#define EW_TAG_COLORS "VCOL"

/* Bounds emission and texture transforms, so that no product of them overflows. */
#define EW_MAX_PBR_VALUE 1e9f

typedef enum {
    EW_BASE_TEXTURE,
    EW_METAL_ROUGHNESS_TEXTURE,
    EW_EMISSION_TEXTURE,
    EW_TEXTURE_SLOTS
} ew_texture_slot;

static inline uint32_t *ew_texture_in_slot(ew_material *material, ew_pbr *pbr, ew_texture_slot slot)
{
    return slot == EW_BASE_TEXTURE       ? &material->texture
           : slot == EW_EMISSION_TEXTURE ? &pbr->emission_texture
                                         : &pbr->metal_roughness_texture;
}

/* Opaque plastic, with no further textures. */
ew_pbr ew_pbr_default(void);

/* The same, with the metal and roughness that stand for an ew_finish. */
ew_pbr ew_pbr_of_finish(unsigned finish);

/* Brings its numbers into range. */
void ew_pbr_repair(ew_pbr *pbr);

static inline bool ew_pbr_emits(const ew_pbr *pbr)
{
    return pbr->emission[0] + pbr->emission[1] + pbr->emission[2] > 0;
}

static inline ew_uv ew_pbr_uv(const ew_pbr *pbr, ew_uv uv)
{
    const float(*row)[3] = pbr->uv_transform;
    return (ew_uv){row[0][0] * uv.u + row[0][1] * uv.v + row[0][2],
                   row[1][0] * uv.u + row[1][1] * uv.v + row[1][2]};
}

/* Whether its values are in range, and it names only so many textures. */
bool ew_pbr_is_valid(const ew_pbr *pbr, uint32_t texture_count);

/* NULL unless the run has EW_PBR. */
static inline const ew_pbr *ew_run_pbr(const ew_mesh *mesh, const ew_run *run)
{
    return run->material.flags & EW_PBR ? &ew_mesh_pbr(mesh)[run - mesh->runs] : NULL;
}

#endif
