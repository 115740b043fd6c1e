/* Cameras: their public functions are in edgewise.h. */
#ifndef EW_SCENE_CAMERA_H
#define EW_SCENE_CAMERA_H

#include "base/vec.h"
#include "scene/visitor.h"

#include <string.h>

#define EW_MAX_FRAMES 1000000 /* of one model */

/* Projects a point in eye space to pixels from the top left, with its depth as z. */
static inline ew_vec3 ew_eye_to_screen(const ew_camera *camera, ew_vec3 point)
{
    float factor = camera->ortho ? camera->focal : camera->focal / -point.z;
    return (ew_vec3){0.5f * camera->width + factor * point.x,
                     0.5f * camera->height - factor * point.y, -point.z};
}

/* The view vector at a point of the model; not of unit length. */
static inline ew_vec3 ew_toward_eye(const ew_camera *camera, ew_vec3 point)
{
    return camera->ortho ? ew_scale(camera->direction, -1) : ew_sub(camera->eye, point);
}

static inline ew_status ew_check_image_size(uint32_t width, uint32_t height, ew_error *error)
{
    if (width - 1 < EW_MAX_IMAGE_SIDE && height - 1 < EW_MAX_IMAGE_SIDE)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_ARGUMENT, "a side of a picture has 1 to %d pixels",
                   EW_MAX_IMAGE_SIDE);
}

static inline ew_affine ew_affine_of_rows(ew_vec3 x, ew_vec3 y, ew_vec3 z)
{
    return (ew_affine){{{x.x, x.y, x.z, 0}, {y.x, y.y, y.z, 0}, {z.x, z.y, z.z, 0}}};
}

static inline ew_affine ew_step_rotation(const ew_step *step)
{
    ew_affine rotation = {0};
    for (int r = 0; r < 3; r++)
        memcpy(rotation.row[r], step->rotation[r], sizeof step->rotation[r]);
    return rotation;
}

/* The focal length for a field of view across the shorter side. */
float ew_focal_of(uint32_t width, uint32_t height, float fov_degrees);

/* ew_check_reserved, for the room that a view has left. */
ew_status ew_check_view_room(const ew_view *view, ew_error *error);

ew_status ew_check_saved_camera(const ew_saved_camera *camera, ew_error *error);

static inline size_t ew_turn_count(const ew_view *view)
{
    return view->turntable && !view->camera ? view->turntable : 1;
}

/* The step whose parts a view must hold. */
static inline uint32_t ew_fitted_step(const ew_view *view)
{
    return view->follow_steps ? EW_EVERY_STEP : EW_NONE;
}

/* ew_camera_fit, to what that step shows. */
ew_status ew_camera_fit_step(ew_camera *camera, const ew_model *model, uint32_t group,
                             uint32_t step, const ew_view *view, ew_error *error);

/* The view from the front: its rows point right, up and to the eye. */
ew_affine ew_front_view(ew_up up);

#endif
