#include "render/shade/lighting.h"

#include "render/shade/ink.h"
#include "render/shade/studio.h"

#define GLOWING_LIGHT 1.2f
#define GLOW_DULLING 0.6f /* the share of its highlight that a full glow outshines */

/* The top of a brick is brighter than its colour by 3% in sRGB, which leaves room for a bright
 * front that still differs from it. No face is brighter by more than 4.5%. */
#define TOP_LIGHT 1.06f
#define MOST_LIGHT 1.1f
#define FLAT_CONTRAST 0.22f

/* Clear glass darkens as it turns from the eye, or it would have no form on white. That stops short
 * of the silhouette, where small bumps would become specks. */
#define CLEAR_GLASS_SHADE 0.75f
#define MOST_GRAZING 0.68f
#define GLASS_GLOSS 1.6f /* since only its veil shows it */

#define CLAY_GLOSS 0.55f
#define CLAY_SHADE ((ew_vec3){0.03f, 0.08f, 0.17f})
#define CLAY_LIGHT ((ew_vec3){1.5f, 1.43f, 1.38f})

/* The key light is tall, so its highlight has a tail, along the great circle that has this pole.
 * Without it, an upright cylinder would have none. Upward it ends before the top of a brick. */
#define TAIL_POLE ((ew_vec3){0.873f, -0.244f, 0.422f})
#define SPOT_GAIN 0.31f
#define FILL_SPOT_SHARE 0.75f
#define TAIL_GAIN 0.22f

/* White loses this share of its highlight, which would be clipped to a patch with a hard edge. */
#define PALE_DULLING 0.85f

/* Metal mirrors the studio through an S-shaped tone curve, which rolls the lamps off. Its peak is
 * lower for those beyond the model, or the top of a brick would vanish on white. */
#define METAL_PEAK 1.5f
#define METAL_PEAK_SLOPE 0.9f
#define METAL_KNEE 0.3f /* the radiance that gives half of the peak */
#define LEAST_BLUR 0.01f
#define METAL_SHEEN 4.5f
#define METAL_HIGHLIGHT 3 /* so many times as much is added in its own colour */

/* A surface's values at some points. */
typedef struct {
    ew_rgbaxn base; /* straight */
    ew_vec3xn emission;
    ew_f32xn metallic, roughness;
} material_points;

EW_SIMD_INLINE ew_vec3xn mix(ew_vec3xn from, ew_vec3xn to, ew_f32xn share)
{
    return ew_vec3xn_add(from, ew_vec3xn_scale(ew_vec3xn_sub(to, from), share));
}

/* ---- Textures and vertex colours ---- */

/* Straight. */
static ew_rgbaxn sample(const ew_mipmap *mipmap, const ew_footprints *footprints, unsigned lanes)
{
    ew_rgbaxn texels;
    EW_WIDE(ew_mipmap_sample)(&texels, mipmap, footprints, lanes);
    return texels;
}

/* The quarter of each pixel whose middle is so far from the pixel's. */
static ew_footprints quarter_of(const ew_footprints *whole, float x, float y)
{
    return (ew_footprints){{whole->middle.u + x * whole->across.u + y * whole->down.u,
                            whole->middle.v + x * whole->across.v + y * whole->down.v},
                           {0.5f * whole->across.u, 0.5f * whole->across.v},
                           {0.5f * whole->down.u, 0.5f * whole->down.v}};
}

/* As ew_faded, in the square root of the light, which is near enough to sRGB. */
static ew_vec3xn faded(ew_vec3xn color, float fade)
{
    if (fade == 0)
        return color;
    ew_vec3xn root = ew_vec3xn_sqrt(color);
    ew_f32xn share = ew_f32xn_clamp(EW_FADING_SHARE(255 * ew_brightest(root)), EW_LEAST_FADING, 1);
    float pale = ew_palest(fade) / 255;
    root = mix(root, ew_vec3xn_splat((ew_vec3){pale, pale, pale}), fade * share);
    return ew_squared(root);
}

/* A print is not metal, whatever it is on. */
static void apply_decal(material_points *at, ew_rgbaxn decal, float fade)
{
    at->base.alpha += (1 - at->base.alpha) * decal.alpha;
    at->base.rgb =
        mix(at->base.rgb, faded(decal.rgb, fade), decal.alpha / (at->base.alpha + FLT_MIN));
    at->metallic *= 1 - decal.alpha;
}

/* The share of each pixel that is kept. It has one colour, but four tests smooth its outline. */
static ew_f32xn cut_out(const ew_surface *surface, const ew_surface_points *points, unsigned lanes,
                        ew_f32xn alpha, ew_f32xn texture_alpha)
{
    float cutoff = surface->pbr->alpha_cutoff;
    if (!surface->textures.color || !(surface->flags & EW_SURFACE_SUPERSAMPLED))
        return ew_f32xn_and(alpha * texture_alpha >= cutoff, ew_f32xn_splat(1));
    ew_f32xn kept = {0};
    for (int i = 0; i < 4; i++) {
        ew_footprints quarter =
            quarter_of(&points->uv, i & 1 ? 0.25f : -0.25f, i & 2 ? 0.25f : -0.25f);
        kept +=
            ew_f32xn_and(alpha * sample(surface->textures.color, &quarter, lanes).alpha >= cutoff,
                         ew_f32xn_splat(0.25f));
    }
    return kept;
}

static void apply_pbr(material_points *at, const ew_surface *surface,
                      const ew_surface_points *points, unsigned lanes)
{
    const ew_run_textures *textures = &surface->textures;
    ew_f32xn texture_alpha = ew_f32xn_splat(1);
    if (textures->color) {
        ew_rgbaxn texel = sample(textures->color, &points->uv, lanes);
        at->base.rgb = ew_vec3xn_multiply(at->base.rgb, texel.rgb);
        texture_alpha = texel.alpha;
    }
    if (surface->flags & EW_SURFACE_CUT_OUT)
        at->base.alpha = cut_out(surface, points, lanes, at->base.alpha, texture_alpha);
    else
        at->base.alpha *= texture_alpha;
    if (textures->metal_roughness && surface->flags & EW_SURFACE_LIT) {
        ew_rgbaxn texel = sample(textures->metal_roughness, &points->uv, lanes);
        at->metallic *= texel.rgb.z;
        at->roughness *= texel.rgb.y;
    }
    if (surface->pbr->unlit)
        return;
    const float *emission = surface->pbr->emission;
    at->emission = ew_vec3xn_splat((ew_vec3){emission[0], emission[1], emission[2]});
    if (textures->emission)
        at->emission =
            ew_vec3xn_multiply(at->emission, sample(textures->emission, &points->uv, lanes).rgb);
}

static void apply_maps(material_points *at, const ew_surface *surface,
                       const ew_surface_points *points, unsigned lanes)
{
    if (surface->flags & EW_SURFACE_VERTEX_COLORS)
        at->base.rgb = ew_vec3xn_multiply(at->base.rgb, ew_saturate(points->color.rgb));
    if (surface->flags & EW_SURFACE_VERTEX_ALPHA)
        at->base.alpha *= ew_f32xn_clamp(points->color.alpha, 0, 1);
    if (surface->pbr)
        apply_pbr(at, surface, points, lanes);
    if (surface->pbr || surface->flags & EW_SURFACE_VERTEX_COLORS)
        at->base.rgb = faded(at->base.rgb, surface->fade);
    if (!surface->pbr && surface->textures.color)
        apply_decal(at, sample(surface->textures.color, &points->uv, lanes), surface->fade);
}

/* ---- Light ---- */

/* Shade sets in slowly, so that a print on a brick's front keeps its colours. Only the darkest
 * colours need deeper shade, for their sides to differ. */
EW_SIMD_INLINE ew_f32xn matte_light(ew_vec3xn base, ew_vec3xn normal, bool is_poster)
{
    ew_f32xn light = ew_studio_irradiance(normal);
    if (is_poster)
        return ew_f32xn_min(1 + (light - 1) * FLAT_CONTRAST, ew_f32xn_splat(1));
    ew_f32xn shade = (1 - light) * (0.94f - 0.28f * light);
    ew_f32xn level = ew_brightest(base);
    ew_f32xn contrast = 0.92f + 0.0036f / (level * level + 0.0016f);
    return ew_f32xn_min(ew_f32xn_max(TOP_LIGHT - shade * contrast, light * light),
                        ew_f32xn_splat(MOST_LIGHT));
}

/* Brighter than true, and from cool shade to warm light, as in technical illustration (Gooch and
 * others, 1998). */
EW_SIMD_INLINE ew_vec3xn clay_light(ew_vec3xn normal)
{
    ew_f32xn light = ew_studio_irradiance(normal);
    return mix(ew_vec3xn_splat(CLAY_SHADE), ew_vec3xn_splat(CLAY_LIGHT),
               light * (0.5f + 0.5f * light));
}

/* Smooth, from 1 at 0 to nothing at 1 and beyond. */
EW_SIMD_INLINE ew_f32xn bump(ew_f32xn distance_squared)
{
    ew_f32xn left = ew_f32xn_max(1 - distance_squared, (ew_f32xn){0});
    return left * left;
}

/* Its lobes end, so that beside them a colour is pure. Rougher ones are wider and dimmer. */
EW_SIMD_INLINE ew_f32xn highlight(ew_vec3xn normal, ew_f32xn roughness)
{
    ew_f32xn sharpness = 1 / (0.3f + 5 * roughness * roughness); /* 1 for plastic */
    /* The fill light's spot is the mirror image of the key's. */
    ew_vec3xn leftward = {-ew_f32xn_abs(normal.x), normal.y, normal.z};
    ew_f32xn spot =
        ew_f32xn_clamp(SPOT_GAIN * (0.875f - normal.x), SPOT_GAIN * FILL_SPOT_SHARE, SPOT_GAIN);
    ew_f32xn away = 1 - ew_vec3xn_dot_vec3(leftward, EW_SHINING_NORMAL);
    ew_f32xn aside = ew_vec3xn_dot_vec3(normal, TAIL_POLE);
    ew_f32xn above = ew_f32xn_max(normal.y - EW_SHINING_NORMAL.y, (ew_f32xn){0});
    ew_f32xn along = 0.6f * away * away + 5 * above * above;
    return sharpness * (spot * bump(24 * sharpness * away) +
                        TAIL_GAIN * bump(24 * sharpness * aside * aside + along));
}

static float surface_gloss(const ew_surface *surface)
{
    float gloss = surface->flags & EW_SURFACE_CLAY   ? CLAY_GLOSS
                  : surface->flags & EW_SURFACE_DYED ? GLASS_GLOSS
                                                     : 1;
    return gloss * (1 - GLOW_DULLING * surface->glow);
}

/* It is added to the square root of the colour. In linear light, blue would turn violet. */
EW_SIMD_INLINE ew_vec3xn with_highlight(ew_vec3xn matte, ew_vec3xn base, ew_f32xn gloss)
{
    ew_f32xn square = gloss * gloss;
    ew_vec3xn own = ew_vec3xn_scale(ew_vec3xn_sqrt(base), 2 * gloss);
    return ew_vec3xn_add(matte, ew_vec3xn_add(own, (ew_vec3xn){square, square, square}));
}

/* Like matte light, it is without colour. */
static ew_f32xn metal_light(const material_points *at, ew_f32xn matte, ew_vec3xn normal,
                            ew_vec3xn view)
{
    view = ew_vec3xn_unit(view);
    ew_vec3xn toward =
        ew_vec3xn_sub(view, ew_vec3xn_scale(normal, 2 * ew_vec3xn_dot(view, normal)));
    ew_f32xn blur = LEAST_BLUR + at->roughness * at->roughness;
    ew_f32xn radiance = ew_studio_radiance(toward, &blur).y + ew_studio_floor(toward);
    ew_f32xn mirrored = (METAL_PEAK + METAL_PEAK_SLOPE * toward.z) * radiance * radiance /
                        (radiance * radiance + METAL_KNEE * METAL_KNEE);
    /* Half-rough metal, such as pearl, gathers the lamps into a broad sheen. */
    ew_f32xn sheen = METAL_SHEEN * ew_f32xn_min(at->roughness, 1 - at->roughness) *
                     bump(1.45f * (1 - ew_vec3xn_dot_vec3(normal, EW_SHINING_NORMAL)));
    return ew_f32xn_mix(matte, mirrored, at->metallic * (1 - 0.8f * at->roughness)) +
           at->metallic * sheen;
}

EW_SIMD_INLINE ew_vec3xn lit(const material_points *at, const ew_surface *surface,
                             const ew_surface_points *points)
{
    ew_vec3xn normal = ew_vec3xn_unit(points->normal);
    bool is_poster = surface->flags & EW_SURFACE_POSTER;
    ew_f32xn light = matte_light(at->base.rgb, normal, is_poster);
    if (is_poster)
        return ew_vec3xn_scale(at->base.rgb, light);
    light += (GLOWING_LIGHT - light) * surface->glow;
    ew_f32xn paleness = ew_dimmest(at->base.rgb);
    ew_f32xn gloss = points->gloss * surface_gloss(surface) * (1 - PALE_DULLING * paleness) *
                     highlight(normal, at->roughness);
    if (surface->metallic > 0)
        light =
            metal_light(at, light, normal, points->view) + METAL_HIGHLIGHT * at->metallic * gloss;
    if (surface->flags & EW_SURFACE_DYED) {
        ew_f32xn grazing = ew_f32xn_min(1 - ew_f32xn_abs(normal.z), ew_f32xn_splat(MOST_GRAZING));
        light *= 1 - CLEAR_GLASS_SHADE * paleness * grazing * grazing;
    }
    ew_vec3xn matte = surface->flags & EW_SURFACE_CLAY && surface->metallic == 0
                          ? ew_vec3xn_multiply(at->base.rgb, clay_light(normal))
                          : ew_vec3xn_scale(at->base.rgb, light);
    return with_highlight(matte, at->base.rgb, gloss);
}

void EW_WIDE(ew_shade)(ew_rgbaxn *out, const ew_surface *surface, const ew_surface_points *points,
                       unsigned lanes)
{
    material_points at = {ew_rgbaxn_splat(surface->base), ew_vec3xn_splat((ew_vec3){0}),
                          ew_f32xn_splat(surface->metallic), ew_f32xn_splat(surface->roughness)};
    if (surface->pbr || surface->flags & (EW_SURFACE_MAPPED | EW_SURFACE_VERTEX_COLORS))
        apply_maps(&at, surface, points, lanes);
    ew_vec3xn color = surface->flags & EW_SURFACE_LIT ? lit(&at, surface, points) : at.base.rgb;
    /* Light is clipped before it is averaged, or the edge of a highlight would be jagged. */
    color = surface->flags & EW_SURFACE_NORMALS ? ew_vec3xn_unit(points->normal)
                                                : ew_saturate(ew_vec3xn_add(color, at.emission));
    *out = (ew_rgbaxn){ew_vec3xn_scale(color, at.base.alpha), at.base.alpha};
}
