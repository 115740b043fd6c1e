#include "render/shade/surface.h"

#include "render/shade/ink.h"
#include "scene/color.h"
#include "scene/material.h"

static uint32_t flags_of(const ew_visible_set *visible, const ew_surface *surface,
                         const ew_material *material)
{
    const ew_pbr *pbr = surface->pbr;
    ew_shading shading = visible->style->shading;
    uint32_t flags = shading == EW_SHADING_FLAT ? EW_SURFACE_FLAT : 0;
    if (visible->view.shows_normals)
        flags |= EW_SURFACE_NORMALS;
    else if (shading != EW_SHADING_NONE && !(pbr && pbr->unlit))
        flags |= EW_SURFACE_LIT;
    if (visible->style->look == EW_LOOK_INSTRUCTIONS)
        flags |= EW_SURFACE_POSTER;
    if (surface->textures.color || surface->textures.metal_roughness || surface->textures.emission)
        flags |= EW_SURFACE_MAPPED;
    if (material->flags & EW_VERTEX_COLORS)
        flags |= EW_SURFACE_VERTEX_COLORS |
                 (pbr && pbr->alpha_mode != EW_ALPHA_OPAQUE ? EW_SURFACE_VERTEX_ALPHA : 0);
    if (pbr && pbr->alpha_mode == EW_ALPHA_MASK)
        flags |= EW_SURFACE_CUT_OUT;
    return flags | (visible->viewport->factor > 1 ? EW_SURFACE_SUPERSAMPLED : 0);
}

ew_surface ew_surface_of(const ew_visible_set *visible, uint32_t instance, uint32_t run)
{
    const ew_instance *placed = &visible->raster_scene->list.items[instance];
    const ew_mesh *mesh = &visible->raster_scene->model->meshes[placed->mesh];
    const ew_run_textures *textures = visible->raster_scene->meshes[placed->mesh].textures;
    const ew_material *material = &mesh->runs[run].material;
    ew_color color = ew_color_resolve(material->color, placed->color);
    ew_surface surface = {.textures = textures ? textures[run] : (ew_run_textures){0},
                          .pbr = ew_run_pbr(mesh, &mesh->runs[run]),
                          .fade = ew_fade_of(visible, placed)};
    surface.flags = flags_of(visible, &surface, material);
    if (!ew_has_bricks(visible->raster_scene) &&
        !(surface.flags & (EW_SURFACE_MAPPED | EW_SURFACE_VERTEX_COLORS)) &&
        ew_rgba_equal(color.face, ew_color_default().face))
        surface.flags |= EW_SURFACE_CLAY;
    if (ew_has_bricks(visible->raster_scene) && color.face.a < 255 &&
        visible->style->look == EW_LOOK_CATALOG)
        surface.flags |= EW_SURFACE_DYED;
    bool is_multiplied = surface.pbr || surface.flags & EW_SURFACE_VERTEX_COLORS;
    if (surface.fade > 0 && !is_multiplied)
        color.face = ew_faded(color.face, surface.fade);
    surface.base = ew_srgb_decode(ew_srgb_table(), color.face);
    if (!(surface.flags & EW_SURFACE_LIT) || surface.flags & EW_SURFACE_POSTER)
        return surface;
    ew_pbr finish = surface.pbr ? *surface.pbr : ew_pbr_of_finish(color.finish);
    surface.metallic = finish.metallic;
    surface.roughness = finish.roughness;
    /* LDraw gives its glowing colours a luminance of only 15. */
    surface.glow = color.luminance ? sqrtf(sqrtf(color.luminance / 255.0f)) : 0;
    return surface;
}
