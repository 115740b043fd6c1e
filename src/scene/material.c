#include "scene/material.h"

#include "scene/builder.h"

#include <math.h>

const ew_pbr *ew_mesh_pbr(const ew_mesh *mesh)
{
    ew_section section = EW_SECTION(mesh, EW_TAG_PBR, ew_pbr);
    return section.count && section.count == mesh->run_count ? section.items : NULL;
}

const ew_rgba *ew_mesh_colors(const ew_mesh *mesh)
{
    ew_section section = EW_SECTION(mesh, EW_TAG_COLORS, ew_rgba);
    return section.count && section.count == mesh->vertex_count ? section.items : NULL;
}

ew_pbr ew_pbr_of_finish(unsigned finish)
{
    static const struct {
        float metallic, roughness;
    } finishes[] = {
        [EW_FINISH_PLAIN] = {0, 0.375f},
        [EW_FINISH_CHROME] = {1, 0.0625f},
        [EW_FINISH_PEARL] = {0.375f, 0.375f},
        [EW_FINISH_RUBBER] = {0, 0.875f},
        [EW_FINISH_MATTE_METAL] = {0.75f, 0.75f},
        [EW_FINISH_METAL] = {0.875f, 0.25f},
        [EW_FINISH_GLITTER] = {0, 0.25f},
        [EW_FINISH_SPECKLE] = {0.25f, 0.5f},
        [EW_FINISH_FABRIC] = {0, 1},
    };
    finish = finish < EW_COUNT(finishes) ? finish : EW_FINISH_PLAIN;
    return (ew_pbr){.uv_transform = {{1, 0, 0}, {0, 1, 0}},
                    .metallic = finishes[finish].metallic,
                    .roughness = finishes[finish].roughness,
                    .alpha_cutoff = 0.5f,
                    .metal_roughness_texture = EW_NONE,
                    .emission_texture = EW_NONE};
}

ew_pbr ew_pbr_default(void)
{
    return ew_pbr_of_finish(EW_FINISH_PLAIN);
}

/* NaN becomes 0, and so does -0. */
static void clamp(float *value, float low, float high)
{
    *value = isnan(*value) ? 0 : fminf(fmaxf(*value, low), high) + 0.0f;
}

void ew_pbr_repair(ew_pbr *pbr)
{
    for (int k = 0; k < 3; k++) {
        clamp(&pbr->emission[k], 0, EW_MAX_PBR_VALUE);
        clamp(&pbr->uv_transform[0][k], -EW_MAX_PBR_VALUE, EW_MAX_PBR_VALUE);
        clamp(&pbr->uv_transform[1][k], -EW_MAX_PBR_VALUE, EW_MAX_PBR_VALUE);
    }
    clamp(&pbr->metallic, 0, 1);
    clamp(&pbr->roughness, 0, 1);
    clamp(&pbr->alpha_cutoff, 0, EW_MAX_PBR_VALUE);
}

static bool is_between(float value, float low, float high)
{
    return value >= low && value <= high;
}

bool ew_pbr_is_valid(const ew_pbr *pbr, uint32_t texture_count)
{
    for (int k = 0; k < 3; k++)
        if (!is_between(pbr->emission[k], 0, EW_MAX_PBR_VALUE) ||
            !(fabsf(pbr->uv_transform[0][k]) <= EW_MAX_PBR_VALUE) ||
            !(fabsf(pbr->uv_transform[1][k]) <= EW_MAX_PBR_VALUE))
            return false;
    return is_between(pbr->metallic, 0, 1) && is_between(pbr->roughness, 0, 1) &&
           is_between(pbr->alpha_cutoff, 0, EW_MAX_PBR_VALUE) &&
           pbr->alpha_mode <= EW_ALPHA_BLEND && pbr->unlit <= 1 &&
           (pbr->metal_roughness_texture == EW_NONE ||
            pbr->metal_roughness_texture < texture_count) &&
           (pbr->emission_texture == EW_NONE || pbr->emission_texture < texture_count);
}
