/* A sheet in third-angle projection: top and isometric above, front and side below. */
#include "scene/camera.h"
#include "scene/support.h"
#include "scene/visitor.h"

/* The least gap between views, as a fraction of the page's shorter side. */
#define GUTTER 0.06f

static const struct {
    float latitude, longitude;
    int cell[2]; /* column and row */
} layout[EW_SHEET_VIEWS] = {
    {0, 0, {0, 1}},
    {90, 0, {0, 0}},
    {0, 90, {1, 1}},
    {35.264390f, 45, {1, 0}}, /* the latitude is atan(1 / sqrt 2) */
};

/* Along a camera's x or y, in the model's units. */
static float extent(const ew_camera *camera, const ew_model *model, uint32_t group, uint32_t step,
                    int axis)
{
    ew_support_query high = {ew_affine_row(&camera->to_eye, axis), -INFINITY};
    ew_support_query low = {ew_scale(high.direction, -1), -INFINITY};
    ew_find_support(&high, model, group, step);
    ew_find_support(&low, model, group, step);
    return ew_dot(high.direction, ew_sub(high.point, low.point));
}

/* Moves what a camera shows to the right or down. */
static void pan(ew_camera *camera, int axis, float pixels)
{
    float units = (axis ? -pixels : pixels) / camera->focal;
    camera->to_eye.row[axis][3] += units;
    camera->eye = ew_sub(camera->eye, ew_scale(ew_affine_row(&camera->to_eye, axis), units));
}

ew_status ew_sheet_cameras(ew_camera cameras[EW_SHEET_VIEWS], const ew_model *model, uint32_t group,
                           const ew_view *view, ew_error *error)
{
    EW_TRY(ew_check_view_room(view, error));
    uint32_t step = ew_fitted_step(view);
    float cells[2][2] = {{0}}; /* the widths of the columns, and the heights of the rows */
    for (int i = 0; i < EW_SHEET_VIEWS; i++) {
        ew_view cell_view = ew_view_default();
        cell_view.width = view->width;
        cell_view.height = view->height;
        cell_view.latitude = layout[i].latitude;
        cell_view.longitude = layout[i].longitude;
        cell_view.ortho = true;
        EW_TRY(ew_camera_fit_step(&cameras[i], model, group, step, &cell_view, error));
        for (int axis = 0; axis < 2; axis++) {
            float *cell = &cells[axis][layout[i].cell[axis]];
            *cell = ew_max(*cell, extent(&cameras[i], model, group, step, axis));
        }
    }
    float page[] = {view->width, view->height};
    float gutter = GUTTER * ew_min(page[0], page[1]);
    float max_scale = FLT_MAX;
    for (int axis = 0; axis < 2; axis++) {
        float room = ew_max(page[axis] - gutter - 2 * view->margin, page[axis] / 4);
        max_scale = ew_min(max_scale, room / (cells[axis][0] + cells[axis][1]));
    }
    if (view->scale > max_scale)
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "the sheet holds the model at no more than %.3g of that scale",
                       max_scale / view->scale);
    float scale = view->scale > 0 ? view->scale : max_scale < FLT_MAX ? max_scale : 1;
    for (int i = 0; i < EW_SHEET_VIEWS; i++) {
        cameras[i].focal = scale;
        for (int axis = 0; axis < 2; axis++) {
            float spare = page[axis] - 2 * view->margin - scale * (cells[axis][0] + cells[axis][1]);
            int cell = layout[i].cell[axis];
            float offset = (scale * cells[axis][!cell] + ew_max(gutter, spare / 3)) / 2;
            pan(&cameras[i], axis, cell ? offset : -offset);
        }
    }
    return EW_OK;
}
