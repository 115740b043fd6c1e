/* Cameras apart from any model. camera.c fits their depths to one. */
#include "base/double3.h"
#include "scene/camera.h"

#define AXIS_TOLERANCE 1e-3

ew_status ew_check_view_room(const ew_view *view, ew_error *error)
{
    ew_view rest = *view;
    rest.camera = NULL;
    rest.auto_direction = false;
    return ew_check_reserved(&rest.reserved, error);
}

static bool has_sound_axes(const ew_saved_camera *camera)
{
    ew_double3 right = d3_of(camera->right), up = d3_of(camera->up);
    ew_double3 direction = d3_of(camera->direction);
    if (d3_square(up) == 0 && d3_square(right) == 0)
        return d3_square(direction) > 0 && isfinite(d3_square(direction));
    return fabs(d3_square(up) - 1) < AXIS_TOLERANCE &&
           fabs(d3_square(direction) - 1) < AXIS_TOLERANCE &&
           fabs(d3_dot(up, direction)) < AXIS_TOLERANCE &&
           d3_length(d3_sub(d3_cross(direction, up), right)) < AXIS_TOLERANCE;
}

ew_status ew_check_saved_camera(const ew_saved_camera *camera, ew_error *error)
{
    ew_reserved room = {0};
    memcpy(&room, camera->reserved, sizeof camera->reserved);
    EW_TRY(ew_check_reserved(&room, error));
    EW_TRY(ew_check_image_size(camera->width, camera->height, error));
    if (!has_sound_axes(camera))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the camera's axes are not those of a rotation");
    double sum = d3_length(camera->eye) + camera->focal + camera->near + camera->far +
                 fabsf(camera->depth_range[0]) + fabsf(camera->depth_range[1]);
    if (!(sum < FLT_MAX && camera->focal > 0 && camera->near >= 0 && camera->far >= 0))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a value of the camera is out of its range");
    if (camera->far && camera->far <= camera->near)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the far plane must lie beyond the near one");
    return EW_OK;
}

ew_saved_camera ew_camera_save(const ew_camera *camera, const ew_view *view, ew_double3 origin)
{
    const ew_saved_camera *given = view ? view->camera : NULL;
    return (ew_saved_camera){.eye = d3_add(origin, d3_of(camera->eye)),
                             .right = ew_affine_row(&camera->to_eye, 0),
                             .up = ew_affine_row(&camera->to_eye, 1),
                             .direction = camera->direction,
                             .focal = camera->focal,
                             .near = given  ? given->near
                                     : view ? view->near
                                            : 0,
                             .far = given  ? given->far
                                    : view ? view->far
                                           : 0,
                             .depth_range = {camera->near, camera->far},
                             .width = camera->width,
                             .height = camera->height,
                             .ortho = camera->ortho};
}
