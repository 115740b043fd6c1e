/* Numbers have all the digits of a double, so that a camera reads back bit for bit. The matrices
 * are OpenGL's, by rows. */
#include "write/camera_json.h"

#include "base/double3.h"
#include "base/text.h"
#include "scene/camera.h"

static json_t *vector_json(ew_double3 vector)
{
    return json_pack("[fff]", vector.x, vector.y, vector.z);
}

static json_t *row_json(ew_double3 start, double last)
{
    return json_pack("[ffff]", start.x, start.y, start.z, last);
}

static json_t *view_row(ew_vec3 axis, ew_double3 eye)
{
    return row_json(d3_of(axis), 0 - d3_dot(d3_of(axis), eye));
}

static json_t *view_matrix(const ew_saved_camera *camera)
{
    return json_pack("[oooo]", view_row(camera->right, camera->eye),
                     view_row(camera->up, camera->eye),
                     view_row(ew_sub((ew_vec3){0}, camera->direction), camera->eye),
                     row_json((ew_double3){0}, 1));
}

static json_t *projection_matrix(const ew_saved_camera *camera)
{
    double near = camera->depth_range[0], far = camera->depth_range[1], span = far - near;
    double gain = camera->ortho ? 2 : far + near;
    double offset = camera->ortho ? far + near : 2 * far * near;
    return json_pack("[oooo]", row_json((ew_double3){.x = 2.0 * camera->focal / camera->width}, 0),
                     row_json((ew_double3){.y = 2.0 * camera->focal / camera->height}, 0),
                     row_json((ew_double3){.z = -gain / span}, -offset / span),
                     row_json((ew_double3){.z = camera->ortho ? 0 : -1}, camera->ortho));
}

json_t *ew_camera_json(const ew_saved_camera *camera)
{
    json_t *object =
        json_pack("{si si sb sf so so}", "width", (int)camera->width, "height", (int)camera->height,
                  "ortho", camera->ortho, "focal", camera->focal, "eye", vector_json(camera->eye),
                  "direction", vector_json(d3_of(camera->direction)));
    bool has_up = ew_length(camera->up) > 0;
    bool has_range = camera->depth_range[0] < camera->depth_range[1];
    const float *range = camera->depth_range;
    if ((has_up && json_object_set_new(object, "up", vector_json(d3_of(camera->up)))) ||
        (camera->near && json_object_set_new(object, "near", json_real(camera->near))) ||
        (camera->far && json_object_set_new(object, "far", json_real(camera->far))) ||
        (has_range &&
         json_object_set_new(object, "depth_range", json_pack("[ff]", range[0], range[1]))) ||
        (has_up && json_object_set_new(object, "view_matrix", view_matrix(camera))) ||
        (has_range &&
         json_object_set_new(object, "projection_matrix", projection_matrix(camera)))) {
        json_decref(object);
        return NULL;
    }
    return object;
}

ew_status ew_write_json_line(FILE *stream, json_t *value, ew_error *error)
{
    bool is_dumped = value && !json_dumpf(value, stream, JSON_COMPACT);
    json_decref(value);
    if (is_dumped)
        fputc('\n', stream);
    if (ferror(stream))
        return EW_FAIL_ERRNO(error, NULL, "write JSON");
    return is_dumped ? EW_OK : EW_NO_MEMORY;
}

ew_status ew_saved_camera_write(FILE *stream, const ew_saved_camera *camera, const char *name,
                                ew_error *error)
{
    EW_TRY(ew_check_saved_camera(camera, error));
    ew_arena arena = {0};
    json_t *object = ew_camera_json(camera);
    if (name && json_object_set_new(object, "name",
                                    json_string(ew_text_utf8(&arena, name, strlen(name))))) {
        json_decref(object);
        object = NULL;
    }
    ew_arena_free(&arena);
    return ew_write_json_line(stream, object, error);
}
