/* Loads a panorama, and finds the mean light of an environment. */
#include "render/refract/environment.h"

#include "base/image.h"

#include <stdlib.h>

#define MEAN_DIRECTIONS 1024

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
    EW_DISPATCH(ew_environment_sample)(&rays, environment, &EW_IDENTITY);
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
