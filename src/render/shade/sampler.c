#include "render/shade/sampler.h"

#define MAX_TAPS 4

/* A footprint counts as this much smaller, since bilinear taps blur too. */
#define SHARPNESS 0.6f

/* A decal covers its faces up to their edges, in spite of rounding. */
#define DECAL_MARGIN 0.0005f

/* The flags of one axis, as those of u. */
#define ALONG_U(flags) ((flags) & (EW_REPEAT_U | EW_MIRROR_U))
#define ALONG_V(flags) ALONG_U((flags) >> 1)
_Static_assert(ALONG_V(EW_REPEAT_V | EW_MIRROR_V) == (EW_REPEAT_U | EW_MIRROR_U), "v follows u");

/* Within 0..1; NaN becomes 0. */
EW_SIMD_INLINE ew_f32xn wrap(ew_f32xn place, uint32_t mode)
{
    if (mode) {
        place = ew_f32xn_clamp(place * (mode & EW_MIRROR_U ? 0.5f : 1), -0x1p23f, 0x1p23f);
        place -= EW_FLOATS(EW_INTS(place));
        place += ew_f32xn_and(place < 0, ew_f32xn_splat(1));
    }
    if (mode & EW_MIRROR_U)
        place = 1 - ew_f32xn_abs(2 * place - 1);
    return ew_f32xn_clamp(place, 0, 1);
}

/* Two neighbouring texels along one axis, and the share of the second. */
typedef struct {
    ew_i32xn first, second;
    ew_f32xn share;
} texel_pair;

EW_SIMD_INLINE texel_pair texels_at(ew_f32xn place, ew_i32xn last, uint32_t mode)
{
    ew_f32xn position = place * EW_FLOATS(last + 1) + 0.5f;
    ew_i32xn second = EW_INTS(position), repeats = ew_i32xn_splat(-(mode == EW_REPEAT_U));
    return (texel_pair){ew_i32xn_select(second == 0, last & repeats, second - 1),
                        ew_i32xn_select(second > last, last & ~repeats, second),
                        position - EW_FLOATS(second)};
}

/* Premultiplied. The texels are upper left, upper right, lower left and lower right. */
EW_SIMD_INLINE ew_rgbaxn blend(ew_rgba texels[4][EW_WIDTH], ew_f32xn x_share, ew_f32xn y_share,
                               ew_texel_kind kind)
{
    bool has_alpha = kind <= EW_TEXELS_ALPHA;
    const ew_f32xn across[] = {1 - x_share, x_share}, down[] = {1 - y_share, y_share};
    ew_rgbaxn sum = {0};
    ew_f32xn alphas[4];
    EW_UNROLLED
    for (int k = 0; k < 4; k++) {
        ew_i32xn words;
        memcpy(&words, texels[k], sizeof words);
        ew_rgbaxn texel = ew_rgbaxn_decode(words, kind != EW_TEXELS_DATA);
        alphas[k] = ew_f32xn_select(ew_i32xn_splat(-has_alpha), texel.alpha, ew_f32xn_splat(1));
        ew_add_weighted(&sum, texel, across[k % 2] * down[k / 2] * alphas[k]);
    }
    /* Weights need not add up to exactly 1, but what is opaque must stay so. */
    return (ew_rgbaxn){sum.rgb, ew_f32xn_mix(ew_f32xn_mix(alphas[0], alphas[1], x_share),
                                             ew_f32xn_mix(alphas[2], alphas[3], x_share), y_share)};
}

/* The places are within 0..1. */
static void bilinear(ew_rgbaxn *out, const ew_mipmap *mipmap, ew_i32xn level, ew_uvxn at)
{
    ew_i32xn last_x = ew_i32xn_splat((int32_t)mipmap->levels->width - 1) >> level;
    ew_i32xn last_y = ew_i32xn_splat((int32_t)mipmap->levels->height - 1) >> level;
    texel_pair x = texels_at(at.u, last_x, ALONG_U(mipmap->flags));
    texel_pair y = texels_at(at.v, last_y, ALONG_V(mipmap->flags));
    ew_i32xn upper = y.first * (last_x + 1), lower = y.second * (last_x + 1);
    const ew_i32xn places[] = {upper + x.first, upper + x.second, lower + x.first,
                               lower + x.second};
    ew_rgba texels[4][EW_WIDTH];
    for (int lane = 0; lane < EW_WIDTH; lane++) {
        const ew_rgba *pixels = mipmap->levels[level[lane]].pixels;
        EW_UNROLLED
        for (int k = 0; k < 4; k++)
            texels[k][lane] = pixels[places[k][lane]];
    }
    *out = blend(texels, x.share, y.share, mipmap->kind);
}

#define EVEN_LANES(q) 2 * (q), 2 * (q) + 2, 2 * (q) + 4, 2 * (q) + 6
#define ODD_LANES(q) 2 * (q) + 1, 2 * (q) + 3, 2 * (q) + 5, 2 * (q) + 7

/* Where a level is just half the last, the four texels lie in order, and need no addressing. */
EW_SIMD_INLINE ew_rgbaxn box_filter(const ew_image *whole, uint32_t x, uint32_t y,
                                    ew_texel_kind kind)
{
    ew_rgba texels[4][EW_WIDTH];
    EW_UNROLLED
    for (int row = 0; row < 2; row++) {
        ew_i32xn halves[2];
        memcpy(halves, &whole->pixels[(2 * (size_t)y + row) * whole->width + 2 * (size_t)x],
               sizeof halves);
        ew_i32xn even = EW_PICK(halves[0], halves[1], EVEN_LANES);
        ew_i32xn odd = EW_PICK(halves[0], halves[1], ODD_LANES);
        memcpy(texels[2 * (size_t)row], &even, sizeof even);
        memcpy(texels[2 * row + 1], &odd, sizeof odd);
    }
    return blend(texels, ew_f32xn_splat(0.5f), ew_f32xn_splat(0.5f), kind);
}

ew_status EW_WIDE(ew_mipmap_reduce)(void *context, size_t first, size_t end)
{
    const ew_mipmap *mipmap = context;
    const ew_image *half = &mipmap->levels[mipmap->level_count - 1], *whole = half - 1;
    /* The same texels take each path at any width. */
    uint32_t boxed =
        (whole->width | whole->height) % 2 ? 0 : half->width / EW_MAX_WIDTH * EW_MAX_WIDTH;
    for (uint32_t y = (uint32_t)first; y < end; y++)
        for (uint32_t x = 0; x < half->width; x += EW_WIDTH) {
            ew_f32xn u = (EW_FLOATS(EW_LANE_INDEX + (int32_t)x) + 0.5f) / (float)half->width;
            ew_rgbaxn mean;
            if (x < boxed)
                mean = box_filter(whole, x, y, mipmap->kind);
            else
                bilinear(
                    &mean, mipmap, ew_i32xn_splat((int32_t)mipmap->level_count - 2),
                    (ew_uvxn){ew_f32xn_clamp(u, 0, 1), ew_f32xn_splat((y + 0.5f) / half->height)});
            ew_i32xn words =
                ew_rgbaxn_encode(ew_rgbaxn_straight(mean), mipmap->kind != EW_TEXELS_DATA);
            ew_rgba *to = &half->pixels[(size_t)y * half->width + x];
            if (half->width - x >= EW_WIDTH)
                memcpy(to, &words, sizeof words);
            else
                memcpy(to, &words, (half->width - x) * sizeof *to);
        }
    return EW_OK;
}

/* ---- Sampling ---- */

EW_SIMD_INLINE ew_f32xn length_in_texels(const ew_image *bitmap, ew_uvxn step)
{
    ew_f32xn across = step.u * (float)bitmap->width, down = step.v * (float)bitmap->height;
    return ew_f32xn_clamp(SHARPNESS * ew_f32xn_sqrt(across * across + down * down), 1, 0x1p30f);
}

/* Beside a decal, it fades out within half a pixel. */
EW_SIMD_INLINE ew_f32xn decal_cover(ew_f32xn place, ew_f32xn across, ew_f32xn down)
{
    ew_f32xn outside = ew_f32xn_abs(place - 0.5f) - (0.5f + DECAL_MARGIN);
    ew_f32xn pixels = outside / (ew_f32xn_abs(across) + ew_f32xn_abs(down));
    return ew_f32xn_select(outside <= 0, ew_f32xn_splat(1),
                           ew_f32xn_clamp(0.99f - 2 * pixels, 0, 1));
}

EW_SIMD_INLINE ew_f32xn cover_of(const ew_mipmap *mipmap, const ew_footprints *at, unsigned lanes)
{
    ew_f32xn cover = EW_FLOATS(ew_i32xn_splat((int32_t)lanes) >> EW_LANE_INDEX & 1);
    if (mipmap->kind == EW_TEXELS_DECAL && !ALONG_U(mipmap->flags))
        cover *= decal_cover(at->middle.u, at->across.u, at->down.u);
    if (mipmap->kind == EW_TEXELS_DECAL && !ALONG_V(mipmap->flags))
        cover *= decal_cover(at->middle.v, at->across.v, at->down.v);
    return cover;
}

/* `size` is in texels, and at least 1. Its bits are a piecewise linear logarithm. */
static void trilinear(ew_rgbaxn *out, const ew_mipmap *mipmap, ew_uvxn at, ew_f32xn size)
{
    ew_i32xn last = ew_i32xn_splat((int32_t)mipmap->level_count - 1);
    ew_i32xn level = ew_i32xn_min(((ew_i32xn)size >> 23) - 127, last);
    ew_f32xn share = EW_FLOATS((ew_i32xn)size & 0x7FFFFF & (level < last)) * 0x1p-23f;
    at = (ew_uvxn){wrap(at.u, ALONG_U(mipmap->flags)), wrap(at.v, ALONG_V(mipmap->flags))};
    bilinear(out, mipmap, level, at);
    if (!ew_mask_lanes(share > 0))
        return;
    ew_rgbaxn coarse;
    bilinear(&coarse, mipmap, ew_i32xn_min(level + 1, last), at);
    ew_add_weighted(
        out, (ew_rgbaxn){ew_vec3xn_sub(coarse.rgb, out->rgb), coarse.alpha - out->alpha}, share);
}

/* Moves a place to the middle of its texel, unless the pixel covers a border between two. */
EW_SIMD_INLINE ew_f32xn sharpen(ew_f32xn place, ew_f32xn across, ew_f32xn down, uint32_t size)
{
    ew_f32xn texels = ew_f32xn_clamp(place * (float)size, -0x1p22f, 0x1p22f);
    ew_f32xn border = texels + 0x1.8p23f - 0x1.8p23f; /* rounds */
    ew_f32xn width = (ew_f32xn_abs(across) + ew_f32xn_abs(down)) * (float)size;
    ew_f32xn offset = ew_f32xn_clamp((texels - border) / (width + FLT_MIN), -0.5f, 0.5f);
    return ew_f32xn_select(width < 1, (border + offset) / (float)size, place);
}

void EW_WIDE(ew_mipmap_sample)(ew_rgbaxn *out, const ew_mipmap *mipmap,
                               const ew_footprints *footprints, unsigned lanes)
{
    ew_f32xn cover = cover_of(mipmap, footprints, lanes);
    ew_f32xn wide = length_in_texels(mipmap->levels, footprints->across);
    ew_f32xn high = length_in_texels(mipmap->levels, footprints->down);
    ew_f32xn major = ew_f32xn_max(wide, high), minor = ew_f32xn_min(wide, high);
    ew_f32xn taps = EW_FLOATS(EW_INTS(ew_f32xn_clamp(major / minor + 0.5f, 1, MAX_TAPS)));
    ew_f32xn size =
        ew_f32xn_select(cover > 0, ew_f32xn_max(minor, major / taps), ew_f32xn_splat(1));
    ew_uvxn axis = {ew_f32xn_select(wide > high, footprints->across.u, footprints->down.u),
                    ew_f32xn_select(wide > high, footprints->across.v, footprints->down.v)};
    ew_uvxn middle = footprints->middle, across = footprints->across, down = footprints->down;
    if (mipmap->flags & EW_NEAREST)
        middle = (ew_uvxn){sharpen(middle.u, across.u, down.u, mipmap->levels->width),
                           sharpen(middle.v, across.v, down.v, mipmap->levels->height)};
    ew_rgbaxn sum = {0};
    ew_i32xn is_taken;
    for (int tap = 0; ew_mask_lanes(is_taken = (cover > 0) & (taps > (float)tap)); tap++) {
        ew_f32xn step = (tap + 0.5f) / taps - 0.5f;
        ew_rgbaxn texel;
        trilinear(&texel, mipmap, (ew_uvxn){middle.u + step * axis.u, middle.v + step * axis.v},
                  size);
        ew_add_weighted(&sum, texel, ew_f32xn_and(is_taken, ew_f32xn_splat(1)));
    }
    *out = (ew_rgbaxn){ew_rgbaxn_straight(sum).rgb, sum.alpha / taps * cover};
}
