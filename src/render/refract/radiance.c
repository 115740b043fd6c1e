/* The light that rays see far away: the studio, or an equirectangular map with bilinear filtering.
 */
#include "base/srgb.h"
#include "render/refract/environment.h"
#include "render/shade/studio.h"

/* atan2 in half turns, to 1e-5, by the polynomial 4.4.49 of Abramowitz and Stegun. */
EW_SIMD_INLINE ew_f32xn half_turns(ew_f32xn y, ew_f32xn x)
{
    ew_f32xn rise = ew_f32xn_abs(y), run = ew_f32xn_abs(x);
    ew_f32xn t = ew_f32xn_min(rise, run) / (ew_f32xn_max(rise, run) + FLT_MIN), s = t * t;
    ew_f32xn angle =
        t * (0.999866f + s * (-0.3302995f + s * (0.180141f + s * (-0.085133f + s * 0.0208351f))));
    angle *= (float)M_1_PI;
    angle = ew_f32xn_select(rise > run, 0.5f - angle, angle);
    angle = ew_f32xn_select(x < 0, 1 - angle, angle);
    return ew_f32xn_select(y < 0, -angle, angle);
}

EW_SIMD_INLINE ew_vec3xn fetch(const ew_image *bitmap, const float *srgb, ew_i32xn places)
{
    float light[3][EW_WIDTH];
    for (int lane = 0; lane < EW_WIDTH; lane++) {
        ew_rgba texel = bitmap->pixels[places[lane]];
        light[0][lane] = srgb[texel.r];
        light[1][lane] = srgb[texel.g];
        light[2][lane] = srgb[texel.b];
    }
    return (ew_vec3xn){*(ew_f32xn *)light[0], *(ew_f32xn *)light[1], *(ew_f32xn *)light[2]};
}

EW_SIMD_INLINE ew_vec3xn mixed(ew_vec3xn a, ew_vec3xn b, ew_f32xn share)
{
    return ew_vec3xn_add(ew_vec3xn_scale(a, 1 - share), ew_vec3xn_scale(b, share));
}

EW_SIMD_INLINE ew_vec3xn panorama(const ew_image *bitmap, const float *srgb,
                                  const ew_vec3xn *toward)
{
    int32_t width = (int32_t)bitmap->width, height = (int32_t)bitmap->height;
    ew_f32xn level = ew_f32xn_sqrt(toward->x * toward->x + toward->z * toward->z);
    ew_f32xn x = ew_f32xn_clamp((half_turns(toward->x, -toward->z) + 1) * (0.5f * width) + 0.5f, 0,
                                width + 0.5f);
    ew_f32xn y = ew_f32xn_clamp(half_turns(level, toward->y) * (float)height - 0.5f, 0, height - 1);
    ew_i32xn right = EW_INTS(x), top = EW_INTS(y);
    x -= EW_FLOATS(right);
    y -= EW_FLOATS(top);
    ew_i32xn left = right - 1 + ((right == 0) & width);
    right &= right < width;
    ew_i32xn upper = top * width, lower = upper + ((top < height - 1) & width);
    return mixed(mixed(fetch(bitmap, srgb, upper + left), fetch(bitmap, srgb, upper + right), x),
                 mixed(fetch(bitmap, srgb, lower + left), fetch(bitmap, srgb, lower + right), x),
                 y);
}

EW_SIMD_INLINE ew_f32xn *field_of(const ew_rays *rays, int field, uint32_t first)
{
    return (ew_f32xn *)ew_ray_field(rays, field, first);
}

void EW_WIDE(ew_environment_sample)(const ew_rays *rays, const ew_environment *environment,
                                    const ew_affine *to_eye)
{
    ew_rays all = *rays;
    const float *srgb = environment ? ew_srgb_table() : NULL;
    for (uint32_t i = 0; i < all.count; i += EW_WIDTH) {
        ew_i32xn live = EW_LANE_INDEX < (int32_t)(all.count - i);
        ew_vec3xn direction = {ew_f32xn_and(live, *field_of(&all, EW_RAY_DIRECTION, i)),
                               ew_f32xn_and(live, *field_of(&all, EW_RAY_DIRECTION + 1, i)),
                               ew_f32xn_and(live, *field_of(&all, EW_RAY_DIRECTION + 2, i))};
        ew_vec3xn toward = ew_vec3xn_transform_vector(direction, to_eye);
        ew_vec3xn seen = environment ? panorama(&environment->bitmap, srgb, &toward)
                                     : ew_studio_radiance(toward, NULL);
        const ew_f32xn channels[] = {seen.x, seen.y, seen.z};
        EW_UNROLLED
        for (int c = 0; c < 3; c++) {
            ew_f32xn *light = field_of(&all, EW_RAY_LIGHT + c, i);
            *light = ew_f32xn_and(live, *light) * channels[c];
        }
    }
}
