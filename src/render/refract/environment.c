/* Environment lighting: an analytic studio, or an equirectangular map with bilinear filtering. */
#include "base/image.h"
#include "render/refract/optics.h"

#include <stdlib.h>

#define MEAN_DIRECTIONS 1024

struct ew_environment {
    ew_image bitmap;
    ew_arena arena;
};

/* A round lamp. Its direction is in the eye's space: x is right, y up, and z behind the eye. */
typedef struct {
    ew_vec3 direction;
    float rim, hardness; /* the cosine at which it starts, and how fast it then rises */
    ew_vec3 light;
} studio_light;

/* Broad lamps make a gem bright, and small ones give it fire. The dark between them is its
 * contrast. */
static const studio_light studio_lights[] = {
    {{-0.48f, 0.64f, 0.6f}, 0.85f, 9, {1.2f, 1.16f, 1.1f}},
    {{0.7f, 0.3f, 0.648f}, 0.88f, 11, {0.72f, 0.82f, 1.0f}},
    {{0.1f, 0.93f, -0.354f}, 0.86f, 9, {0.85f, 0.9f, 1.0f}},
    {{-0.36f, -0.4f, 0.843f}, 0.92f, 16, {0.8f, 0.82f, 0.9f}},
    {{0.5f, -0.75f, 0.433f}, 0.88f, 9, {0.4f, 0.45f, 0.55f}},
    {{0.16f, 0.26f, 0.952f}, 0.985f, 200, {1.5f, 1.5f, 1.5f}},
    {{0.2f, 0.72f, 0.665f}, 0.994f, 900, {4, 4, 4}},
    {{-0.9f, 0.1f, 0.424f}, 0.992f, 900, {4, 4, 4}},
    {{-0.36f, 0.08f, 0.93f}, 0.997f, 900, {4, 4, 4}},
    {{0.36f, -0.26f, 0.896f}, 0.995f, 900, {4, 4, 4}},
    {{0.7f, 0.7f, -0.141f}, 0.992f, 900, {4, 4, 4}},
};

EW_SIMD_INLINE ew_vec3x8 studio(const ew_vec3x8 *toward)
{
    ew_f32x8 height = 0.5f + 0.5f * toward->y;
    ew_f32x8 walls = 0.025f + 0.3f * height * height * height;
    ew_vec3x8 light = {walls * 0.84f, walls * 0.98f, walls * 1.25f};
    for (const studio_light *at = studio_lights; at < studio_lights + EW_COUNT(studio_lights);
         at++) {
        ew_f32x8 within = ew_vec3x8_dot_vec3(toward, at->direction) - at->rim;
        if (EW_F32X8_SIGNS(within) == EW_ALL_LANES)
            continue;
        ew_vec3x8 own = ew_vec3x8_splat(at->light);
        light = ew_vec3x8_add_scaled(&light, &own, ew_f32x8_clamp(within * at->hardness, 0, 1));
    }
    return light;
}

/* atan2 in half turns, to 1e-5, by the polynomial 4.4.49 of Abramowitz and Stegun. */
EW_SIMD_INLINE ew_f32x8 half_turns(ew_f32x8 y, ew_f32x8 x)
{
    ew_f32x8 rise = EW_F32X8_ABS(y), run = EW_F32X8_ABS(x);
    ew_f32x8 t = ew_f32x8_min(rise, run) / (ew_f32x8_max(rise, run) + FLT_MIN), s = t * t;
    ew_f32x8 angle =
        t * (0.999866f + s * (-0.3302995f + s * (0.180141f + s * (-0.085133f + s * 0.0208351f))));
    angle *= (float)M_1_PI;
    angle = ew_f32x8_select(rise > run, 0.5f - angle, angle);
    angle = ew_f32x8_select(x < 0, 1 - angle, angle);
    return ew_f32x8_select(y < 0, -angle, angle);
}

EW_SIMD_INLINE ew_vec3x8 fetch(const ew_image *bitmap, const ew_srgb *srgb, ew_i32x8 places)
{
    ew_vec3x8 light;
    for (int lane = 0; lane < EW_LANES; lane++)
        ew_vec3x8_set(&light, lane, ew_decode(srgb, bitmap->pixels[places[lane]]));
    return light;
}

EW_SIMD_INLINE ew_vec3x8 mixed(ew_vec3x8 a, ew_vec3x8 b, ew_f32x8 share)
{
    a = ew_vec3x8_scale(&a, 1 - share);
    return ew_vec3x8_add_scaled(&a, &b, share);
}

EW_SIMD_INLINE ew_vec3x8 panorama(const ew_image *bitmap, const ew_srgb *srgb,
                                  const ew_vec3x8 *toward)
{
    int32_t width = (int32_t)bitmap->width, height = (int32_t)bitmap->height;
    ew_f32x8 level = ew_f32x8_sqrt(toward->x * toward->x + toward->z * toward->z);
    ew_f32x8 x = ew_f32x8_clamp((half_turns(toward->x, -toward->z) + 1) * (0.5f * width) + 0.5f, 0,
                                width + 0.5f);
    ew_f32x8 y = ew_f32x8_clamp(half_turns(level, toward->y) * (float)height - 0.5f, 0, height - 1);
    ew_i32x8 right = EW_TO_INTS(x), top = EW_TO_INTS(y);
    x -= EW_TO_FLOATS(right);
    y -= EW_TO_FLOATS(top);
    ew_i32x8 left = right - 1 + ((right == 0) & width);
    right &= right < width;
    ew_i32x8 upper = top * width, lower = upper + ((top < height - 1) & width);
    return mixed(mixed(fetch(bitmap, srgb, upper + left), fetch(bitmap, srgb, upper + right), x),
                 mixed(fetch(bitmap, srgb, lower + left), fetch(bitmap, srgb, lower + right), x),
                 y);
}

EW_SIMD_KERNEL void ew_environment_sample(const ew_rays *rays, const ew_environment *environment,
                                          const ew_affine *to_eye)
{
    ew_rays all = *rays;
    const ew_srgb *srgb = environment ? ew_srgb_tables() : NULL;
    for (uint32_t i = 0; i < all.count; i += EW_LANES) {
        ew_vec3x8 direction = ew_rays_load(&all, EW_RAY_DIRECTION, i);
        ew_vec3x8 toward = ew_vec3x8_transform_vector(&direction, to_eye);
        ew_vec3x8 seen =
            environment ? panorama(&environment->bitmap, srgb, &toward) : studio(&toward);
        ew_vec3x8 light = ew_rays_load(&all, EW_RAY_LIGHT, i);
        ew_rays_store(&all, EW_RAY_LIGHT, i,
                      (ew_vec3x8){light.x * seen.x, light.y * seen.y, light.z * seen.z});
    }
}

/* The directions wind evenly from pole to pole, by the golden angle. */
ew_vec3 ew_environment_mean(const ew_environment *environment)
{
    float values[EW_RAY_FIELDS][MEAN_DIRECTIONS];
    for (int i = 0; i < MEAN_DIRECTIONS; i++) {
        float height = (2 * i + 1.0f) / MEAN_DIRECTIONS - 1, angle = 2.3999632f * i;
        values[EW_RAY_DIRECTION][i] = sqrtf(1 - height * height) * cosf(angle);
        values[EW_RAY_DIRECTION + 1][i] = height;
        values[EW_RAY_DIRECTION + 2][i] = sqrtf(1 - height * height) * sinf(angle);
        for (int c = 0; c < 3; c++)
            values[EW_RAY_LIGHT + c][i] = 1.0f / MEAN_DIRECTIONS;
    }
    ew_rays rays = {(float *)values, MEAN_DIRECTIONS, MEAN_DIRECTIONS};
    ew_environment_sample(&rays, environment, &EW_IDENTITY);
    ew_vec3 sum = {0};
    for (uint32_t i = 0; i < rays.count; i++)
        sum = ew_add(sum, ew_ray_vector(&rays, EW_RAY_LIGHT, i));
    return sum;
}

static ew_status read_panorama(ew_environment *made, const char *path, ew_error *error)
{
    ew_bytes file;
    EW_TRY(ew_file_read(&file, &made->arena, path, error));
    return ew_image_decode(&made->bitmap, &(size_t){0}, &made->arena, file, path, error);
}

ew_status ew_environment_load(ew_environment **environment, const char *path, ew_error *error)
{
    ew_environment *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    ew_status status = read_panorama(made, path, error);
    if (status == EW_OK)
        *environment = made;
    else
        ew_environment_free(made);
    return status;
}

void ew_environment_free(ew_environment *environment)
{
    if (environment)
        ew_arena_free(&environment->arena);
    free(environment);
}
