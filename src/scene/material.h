/* PBR materials and vertex colours, which a mesh keeps in its extra sections. */
#ifndef EW_SCENE_MATERIAL_H
#define EW_SCENE_MATERIAL_H

#include "edgewise.h"

#define EW_TAG_PBR "PBRM"
#define EW_TAG_COLORS "VCOL"

/* Bounds emission and texture transforms, so that no product of them overflows. */
#define EW_MAX_PBR_VALUE 1e9f

/* Opaque, rough and not metal, with no further textures. */
ew_pbr ew_pbr_default(void);

/* Whether its values are in range, and it names only so many textures. */
bool ew_pbr_is_valid(const ew_pbr *pbr, uint32_t texture_count);

/* NULL unless the run has EW_PBR. */
static inline const ew_pbr *ew_run_pbr(const ew_mesh *mesh, const ew_run *run)
{
    return run->material.flags & EW_PBR ? &ew_mesh_pbr(mesh)[run - mesh->runs] : NULL;
}

#endif
