#include "render/shade/mipmap.h"

#include "base/f32x4.h"

#define MAX_TAPS 4

/* A footprint counts as this much smaller, since bilinear taps blur too. */
#define SHARPNESS 0.6f

/* A decal covers its faces up to their edges, in spite of rounding. */
#define DECAL_MARGIN 0.0005f

/* Two neighbouring texels along one axis, and the share of the second. */
typedef struct {
    uint32_t first, second;
    float share;
} texel_pair;

/* Within 0..1; NaN becomes 0. */
static inline float wrap(float place, bool repeats, bool mirrors)
{
    if (repeats || mirrors) {
        float turns = ew_min(ew_max(mirrors ? place / 2 : place, -0x1p23f), 0x1p23f);
        turns -= (float)(int32_t)turns;
        turns += turns < 0;
        place = mirrors ? 1 - fabsf(2 * turns - 1) : turns;
    }
    return ew_min(ew_max(place, 0), 1);
}

static inline texel_pair texels_at(float place, uint32_t side, bool repeats)
{
    float position = place * (float)side + 0.5f;
    uint32_t second = (uint32_t)position;
    return (texel_pair){second    ? second - 1
                        : repeats ? side - 1
                                  : 0,
                        second < side ? second
                        : repeats     ? 0
                                      : side - 1,
                        position - (float)second};
}

static inline ew_f32x4 fetch(const ew_mipmap *mipmap, ew_rgba texel)
{
    ew_f32x4 light = {mipmap->light[texel.r], mipmap->light[texel.g], mipmap->light[texel.b], 1};
    return mipmap->kind <= EW_TEXELS_ALPHA ? light * (texel.a * (1.0f / 255)) : light;
}

static inline ew_f32x4 mix(ew_f32x4 from, ew_f32x4 to, float share)
{
    return from + (to - from) * share;
}

static inline ew_f32x4 bilinear(const ew_mipmap *mipmap, const ew_image *level, ew_uv at)
{
    uint32_t flags = mipmap->flags;
    texel_pair x =
        texels_at(at.u, level->width, (flags & (EW_REPEAT_U | EW_MIRROR_U)) == EW_REPEAT_U);
    texel_pair y =
        texels_at(at.v, level->height, (flags & (EW_REPEAT_V | EW_MIRROR_V)) == EW_REPEAT_V);
    const ew_rgba *upper = level->pixels + (size_t)y.first * level->width;
    const ew_rgba *lower = level->pixels + (size_t)y.second * level->width;
    return mix(mix(fetch(mipmap, upper[x.first]), fetch(mipmap, upper[x.second]), x.share),
               mix(fetch(mipmap, lower[x.first]), fetch(mipmap, lower[x.second]), x.share),
               y.share);
}

/* ---- Building ---- */

static ew_rgba to_texel(const ew_mipmap *mipmap, ew_f32x4 light)
{
    uint8_t alpha = (uint8_t)(light[3] * 255 + 0.5f);
    light /= ew_max(light[3], FLT_MIN);
    if (mipmap->kind != EW_TEXELS_DATA)
        return (ew_rgba){ew_srgb_encode(light[0]), ew_srgb_encode(light[1]),
                         ew_srgb_encode(light[2]), alpha};
    light = light * 255 + 0.5f;
    return (ew_rgba){(uint8_t)light[0], (uint8_t)light[1], (uint8_t)light[2], alpha};
}

ew_status ew_mipmap_build(ew_mipmap *mipmap, ew_image bitmap, uint32_t flags, ew_texel_kind kind,
                          ew_arena *arena)
{
    *mipmap = (ew_mipmap){{bitmap}, 1, flags, kind};
    const float *srgb = ew_srgb_table();
    for (int level = 0; level < 256; level++)
        mipmap->light[level] = kind == EW_TEXELS_DATA ? level / 255.0f : srgb[level];
    for (; bitmap.width > 1 || bitmap.height > 1; mipmap->level_count++) {
        ew_image half = {NULL, (bitmap.width + 1) / 2, (bitmap.height + 1) / 2};
        EW_NEW(half.pixels, arena, (size_t)half.width * half.height);
        ew_rgba *texel = half.pixels;
        for (uint32_t y = 0; y < half.height; y++)
            for (uint32_t x = 0; x < half.width; x++)
                *texel++ = to_texel(
                    mipmap, bilinear(mipmap, &bitmap,
                                     (ew_uv){(x + 0.5f) / half.width, (y + 0.5f) / half.height}));
        bitmap = mipmap->levels[mipmap->level_count] = half;
    }
    return EW_OK;
}

/* ---- Sampling ---- */

static float length_in_texels(const ew_image *bitmap, ew_uv step)
{
    float across = step.u * bitmap->width, down = step.v * bitmap->height;
    return ew_min(SHARPNESS * sqrtf(across * across + down * down), 0x1p30f);
}

/* Beside a decal, it fades out within half a pixel. */
static float decal_cover(float place, float across, float down)
{
    float outside = fabsf(place - 0.5f) - (0.5f + DECAL_MARGIN);
    return outside <= 0 ? 1 : ew_max(0.99f - 2 * outside / (fabsf(across) + fabsf(down)), 0);
}

ew_linear_rgba ew_mipmap_sample(const ew_mipmap *mipmap, const ew_footprint *footprint)
{
    uint32_t flags = mipmap->flags;
    ew_uv middle = footprint->middle, across = footprint->across, down = footprint->down;
    float cover = 1;
    if (mipmap->kind == EW_TEXELS_DECAL && !(flags & (EW_REPEAT_U | EW_MIRROR_U)))
        cover *= decal_cover(middle.u, across.u, down.u);
    if (mipmap->kind == EW_TEXELS_DECAL && !(flags & (EW_REPEAT_V | EW_MIRROR_V)))
        cover *= decal_cover(middle.v, across.v, down.v);
    if (cover == 0)
        return (ew_linear_rgba){0};

    float wide = length_in_texels(mipmap->levels, across);
    float high = length_in_texels(mipmap->levels, down);
    float major = ew_max(wide, high), size = ew_max(ew_min(wide, high), 1);
    int taps = (int)ew_min(ew_max(major / size + 0.5f, 1), MAX_TAPS);
    ew_uv axis = wide > high ? across : down;

    /* A float's bits are a piecewise linear logarithm, and the same on every machine. */
    size = ew_max(size, major / (float)taps);
    uint32_t bits, last = mipmap->level_count - 1;
    memcpy(&bits, &size, sizeof bits);
    uint32_t level = (bits >> 23) - 127;
    float coarser = level < last ? (float)(bits & 0x7FFFFF) * 0x1p-23f : 0;
    const ew_image *bitmap = &mipmap->levels[level < last ? level : last];

    ew_f32x4 sum = {0};
    for (int tap = 0; tap < taps; tap++) {
        float step = (tap + 0.5f) / (float)taps - 0.5f;
        ew_uv at = {wrap(middle.u + step * axis.u, flags & EW_REPEAT_U, flags & EW_MIRROR_U),
                    wrap(middle.v + step * axis.v, flags & EW_REPEAT_V, flags & EW_MIRROR_V)};
        ew_f32x4 fine = bilinear(mipmap, bitmap, at);
        sum += coarser > 0 ? mix(fine, bilinear(mipmap, bitmap + 1, at), coarser) : fine;
    }
    sum = sum / (float)taps * cover;
    return (ew_linear_rgba){sum[0], sum[1], sum[2], sum[3]};
}
