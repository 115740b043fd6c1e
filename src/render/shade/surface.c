#include "render/shade/surface.h"

#include "scene/color.h"
#include "scene/material.h"

/* An edge must differ from a face darker than this by so much in luma. */
#define DARK_LUMA 80
#define LEAST_CONTRAST 24
#define LIGHTENING 0.35f
#define DARKENING 0.9f
#define BLACK_LEVEL 72 /* below it, a black line would not show on a face in the shade */

static ew_rgba toward_grey(ew_rgba color, float grey, float share)
{
    return (ew_rgba){(uint8_t)(color.r + (grey - color.r) * share + 0.5f),
                     (uint8_t)(color.g + (grey - color.g) * share + 0.5f),
                     (uint8_t)(color.b + (grey - color.b) * share + 0.5f), color.a};
}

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
    if (ew_shows_bricks(visible))
        flags |= EW_SURFACE_DULL_FLATS;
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
    bool is_multiplied = surface.pbr || surface.flags & EW_SURFACE_VERTEX_COLORS;
    if (surface.fade > 0 && !is_multiplied)
        color.face = toward_grey(color.face, EW_PALE, surface.fade);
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

/* ---- Lines ---- */

static float luma(ew_rgba color)
{
    return 0.3f * color.r + 0.59f * color.g + 0.11f * color.b;
}

static ew_rgba standing_out(ew_rgba line, ew_rgba face)
{
    if (luma(face) >= DARK_LUMA || fabsf(luma(line) - 0.8f * luma(face)) >= LEAST_CONTRAST)
        return line;
    return face.r < BLACK_LEVEL && face.g < BLACK_LEVEL && face.b < BLACK_LEVEL
               ? toward_grey(face, 255, LIGHTENING)
               : toward_grey(face, 0, DARKENING);
}

ew_linear_rgba ew_line_color(const ew_visible_set *visible, uint32_t instance, uint32_t run)
{
    const ew_instance *placed = &visible->raster_scene->list.items[instance];
    const ew_run *own = &visible->raster_scene->model->meshes[placed->mesh].runs[run];
    ew_color color = ew_color_resolve(own->material.color, placed->color);
    bool on_faces = own->triangles.count > 0; /* creases and derived pairs */
    ew_rgba line = on_faces ? color.edge : color.face;
    if (visible->style->shading != EW_SHADING_NONE &&
        (on_faces || own->material.color.source == EW_COLOR_INHERITED_EDGE))
        line = standing_out(line, on_faces ? color.face : placed->color.face);
    line.a = 255;
    return ew_srgb_decode(ew_srgb_table(), toward_grey(line, EW_PALE, ew_fade_of(visible, placed)));
}
