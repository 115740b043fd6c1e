/* Reads cameras from JSON. A camera may state its pose and its zoom in several ways at once, as a
 * saved one does. The most exact is taken, and the rest must agree with it, so that an edit to one
 * of them is never lost in silence. */
#include "base/double3.h"
#include "base/text.h"
#include "base/token.h"
#include "scene/camera.h"

#include <jansson.h>
#include <stdlib.h>

#define MEMBERS                                                                                    \
    "eye|target|direction|up|fov|scale|focal|ortho|width|height|near|far|depth_range|"             \
    "view_matrix|projection_matrix|name|comment"

#define LARGEST_NUMBER 1e30
#define ROUNDING 1e-5  /* of floats: axes that are this square are kept bit for bit */
#define TOLERANCE 2e-3 /* of numbers that were written with three decimals */

typedef struct {
    const json_t *object;
    const char *file;
    size_t line;
    ew_error *error;
} camera_text;

#define REFUSE(at, ...) EW_FAIL_AT((at)->error, EW_BAD_INPUT, (at)->file, (at)->line, __VA_ARGS__)

/* ---- Members. One that is absent or null leaves its result as it is. ---- */

static const json_t *member(const camera_text *at, const char *key)
{
    const json_t *value = json_object_get(at->object, key);
    return json_is_null(value) ? NULL : value;
}

static bool get_number(double *number, const json_t *value)
{
    *number = json_number_value(value);
    return json_is_number(value) && fabs(*number) <= LARGEST_NUMBER;
}

static bool get_numbers(double *numbers, const json_t *array, size_t count)
{
    bool is_valid = json_array_size(array) == count;
    for (size_t i = 0; i < count; i++)
        is_valid &= get_number(&numbers[i], json_array_get(array, i));
    return is_valid;
}

static ew_status read_number(double *number, const camera_text *at, const char *key, double least,
                             double most)
{
    const json_t *value = member(at, key);
    if (value && !(get_number(number, value) && *number >= least && *number <= most))
        return REFUSE(at, "\"%s\" must be a number from %g to %g", key, least, most);
    return EW_OK;
}

static ew_status read_vector(ew_double3 *vector, const camera_text *at, const char *key)
{
    double xyz[3];
    if (!member(at, key))
        return EW_OK;
    if (!get_numbers(xyz, member(at, key), 3))
        return REFUSE(at, "\"%s\" must be three numbers, as [x, y, z]", key);
    *vector = (ew_double3){xyz[0], xyz[1], xyz[2]};
    return EW_OK;
}

static ew_status read_matrix(double rows[4][4], const camera_text *at, const char *key)
{
    const json_t *matrix = member(at, key);
    bool is_valid = json_array_size(matrix) == 4;
    for (size_t r = 0; r < 4; r++)
        is_valid &= get_numbers(rows[r], json_array_get(matrix, r), 4);
    return is_valid ? EW_OK : REFUSE(at, "\"%s\" must be four rows of four numbers", key);
}

static ew_status refuse_conflict(const camera_text *at, const char *key, const char *other)
{
    return REFUSE(at, "\"%s\" and \"%s\" disagree: remove one of them", key, other);
}

/* ---- The pose ---- */

typedef struct {
    ew_double3 eye, right, up, direction; /* right and up are zero for an upright camera */
} pose;

static bool are_near(ew_double3 a, ew_double3 b, double tolerance)
{
    return d3_largest(d3_sub(a, b)) <= tolerance;
}

/* By the Gram-Schmidt process. */
static pose squared(pose given)
{
    ew_double3 direction = d3_unit(given.direction);
    ew_double3 up = d3_unit(d3_across(given.up, direction));
    return (pose){given.eye, d3_cross(direction, up), up, direction};
}

static bool have_same_axes(pose a, pose b, double tolerance)
{
    return are_near(a.right, b.right, tolerance) && are_near(a.up, b.up, tolerance) &&
           are_near(a.direction, b.direction, tolerance);
}

static ew_status read_view_matrix(pose *result, const camera_text *at)
{
    double m[4][4];
    EW_TRY(read_matrix(m, at, "view_matrix"));
    if (m[3][0] || m[3][1] || m[3][2] || m[3][3] != 1)
        return REFUSE(at,
                      "the last row of \"view_matrix\" must be [0, 0, 0, 1]: is it by columns?");
    ew_double3 rows[3];
    for (int r = 0; r < 3; r++)
        rows[r] = (ew_double3){m[r][0], m[r][1], m[r][2]};
    pose given = {.right = rows[0], rows[1], d3_sub((ew_double3){0}, rows[2])};
    double determinant = d3_determinant(rows);
    if (!(determinant > 0.5) || !have_same_axes(given, squared(given), 2 * TOLERANCE))
        return REFUSE(at, "\"view_matrix\" may only rotate and translate");
    /* By Cramer's rule: far from the origin, the transpose is not near enough the inverse. */
    for (int r = 0; r < 3; r++)
        given.eye = d3_step(given.eye, d3_cross(rows[(r + 1) % 3], rows[(r + 2) % 3]),
                            -m[r][3] / determinant);
    *result = have_same_axes(given, squared(given), ROUNDING) ? given : squared(given);
    return EW_OK;
}

/* `distance` is that to the target, or 0 if there is none. */
static ew_status read_vectors(pose *given, double *distance, const camera_text *at)
{
    ew_double3 target = {0};
    EW_TRY(read_vector(&given->eye, at, "eye"));
    EW_TRY(read_vector(&given->up, at, "up"));
    EW_TRY(read_vector(&target, at, "target"));
    ew_double3 to_target = d3_sub(target, given->eye);
    bool has_target =
        member(at, "target") || (!member(at, "direction") && !member(at, "view_matrix"));
    *distance = has_target ? d3_length(to_target) : 0;
    if (has_target)
        given->direction = to_target;
    if (has_target && !(*distance > 1 / LARGEST_NUMBER))
        return REFUSE(at, "the eye and the target are the same point");
    EW_TRY(read_vector(&given->direction, at, "direction"));
    if (!(d3_length(given->direction) > 1 / LARGEST_NUMBER))
        return REFUSE(at, "\"direction\" has no length");
    if (has_target && !are_near(d3_unit(to_target), d3_unit(given->direction), TOLERANCE))
        return refuse_conflict(at, "target", "direction");
    if (member(at, "up") &&
        !(d3_length(d3_cross(d3_unit(given->up), d3_unit(given->direction))) > ROUNDING))
        return REFUSE(at, "\"up\" must point across the line of sight");
    return EW_OK;
}

static ew_status read_pose(ew_saved_camera *camera, double *distance, const camera_text *at)
{
    bool has_matrix = member(at, "view_matrix");
    if (!has_matrix && !member(at, "eye"))
        return REFUSE(at, "a camera needs \"eye\" or \"view_matrix\"");
    pose chosen = {0};
    if (has_matrix)
        EW_TRY(read_view_matrix(&chosen, at));
    pose given = chosen;
    EW_TRY(read_vectors(&given, distance, at));
    if (!has_matrix)
        chosen = member(at, "up") ? squared(given) : given;
    else if (!are_near(given.eye, chosen.eye, 4 * FLT_EPSILON * d3_largest(given.eye) + 1e-9))
        return refuse_conflict(at, "eye", "view_matrix");
    else if (!are_near(squared(given).direction, chosen.direction, TOLERANCE))
        return refuse_conflict(at, *distance ? "target" : "direction", "view_matrix");
    else if (!are_near(squared(given).up, chosen.up, TOLERANCE))
        return refuse_conflict(at, "up", "view_matrix");
    camera->eye = given.eye;
    camera->right = d3_round(chosen.right);
    camera->up = d3_round(chosen.up);
    camera->direction = d3_round(chosen.direction);
    return EW_OK;
}

/* ---- The lens ---- */

static ew_status read_side(uint32_t *side, const camera_text *at, const char *key)
{
    double pixels = *side;
    if (read_number(&pixels, at, key, 1, EW_MAX_IMAGE_SIDE) != EW_OK || pixels != floor(pixels))
        return REFUSE(at, "\"%s\" must be a whole number from 1 to %d", key, EW_MAX_IMAGE_SIDE);
    *side = (uint32_t)pixels;
    return EW_OK;
}

/* It gives the kind of projection and the zoom. Its depths cut nothing. */
static ew_status read_projection(ew_saved_camera *camera, double *focal, const camera_text *at)
{
    double m[4][4];
    EW_TRY(read_matrix(m, at, "projection_matrix"));
    bool ortho = m[3][3] == 1;
    if (!(m[0][0] > 0 && m[1][1] > 0) || m[0][1] || m[0][2] || m[0][3] || m[1][0] || m[1][2] ||
        m[1][3] || m[3][0] || m[3][1] || m[3][2] != (ortho ? 0 : -1) || m[3][3] != ortho)
        return REFUSE(at, "\"projection_matrix\" must be OpenGL's, by rows, and centred");
    if (member(at, "ortho") && ortho != camera->ortho)
        return refuse_conflict(at, "ortho", "projection_matrix");
    camera->ortho = ortho;
    *focal = m[0][0] * camera->width / 2;
    if (fabs(m[1][1] * camera->height / 2 - *focal) > TOLERANCE * *focal)
        return REFUSE(at, "\"projection_matrix\" does not give square pixels at %ux%u",
                      camera->width, camera->height);
    return EW_OK;
}

static ew_status read_zoom(ew_saved_camera *camera, double distance, const camera_text *at)
{
    static const char *const keys[] = {"focal", "scale", "fov", "projection_matrix"};
    double focals[EW_COUNT(keys)] = {0}, fov = ew_view_default().fov_degrees;
    EW_TRY(read_number(&focals[0], at, "focal", 1e-20, 1e20));
    EW_TRY(read_number(&focals[1], at, "scale", 1e-9, 1e9));
    EW_TRY(read_number(&fov, at, "fov", 0.01, 179));
    if (member(at, "projection_matrix"))
        EW_TRY(read_projection(camera, &focals[3], at));
    if (camera->ortho && member(at, "fov"))
        return REFUSE(at, "an orthographic camera has no \"fov\": give \"scale\"");
    if (!camera->ortho && member(at, "scale") && !distance)
        return REFUSE(at, "in perspective, \"scale\" needs \"target\"");
    focals[1] *= camera->ortho ? 1 : distance;
    focals[2] = ew_focal_of(camera->width, camera->height, (float)fov);
    size_t first = EW_COUNT(keys);
    for (size_t i = 0; i < EW_COUNT(keys); i++) {
        if (!member(at, keys[i]))
            continue;
        first = first < i ? first : i;
        if (fabs(focals[i] - focals[first]) > TOLERANCE * focals[first])
            return refuse_conflict(at, keys[first], keys[i]);
    }
    if (camera->ortho && first == EW_COUNT(keys))
        return REFUSE(at, "an orthographic camera needs \"scale\", in pixels for each unit");
    camera->focal = (float)focals[first < EW_COUNT(keys) ? first : 2];
    return EW_OK;
}

static ew_status read_depths(ew_saved_camera *camera, const camera_text *at)
{
    double near = 0, far = 0, range[2] = {0};
    EW_TRY(read_number(&near, at, "near", 0, 1e12));
    EW_TRY(read_number(&far, at, "far", 0, 1e12));
    const json_t *stored = member(at, "depth_range");
    if (stored && !get_numbers(range, stored, 2))
        return REFUSE(at, "\"depth_range\" must be two numbers");
    camera->near = (float)near;
    camera->far = (float)far;
    camera->depth_range[0] = (float)range[0];
    camera->depth_range[1] = (float)range[1];
    return EW_OK;
}

/* ---- The file ---- */

static ew_status read_camera(ew_saved_camera *camera, camera_text *at, json_t *value)
{
    /* The JSON of a drawing, and that of AOVs, hold a camera among other things. */
    json_t *inner = json_object_get(value, "camera");
    json_t *object = json_is_object(inner) ? inner : value;
    if (!json_is_object(object))
        return REFUSE(at, "a camera must be a JSON object, such as {\"eye\": [0, 0, -100]}");
    at->object = object;
    for (void *next = json_object_iter(object); next; next = json_object_iter_next(object, next)) {
        const char *key = json_object_iter_key(next);
        if (*key != '_' && ew_token_index(ew_token_of(key), MEMBERS, EW_EXACT_CASE) < 0)
            return REFUSE(at,
                          "a camera has no \"%.60s\"; it may have %s, and any that starts with _",
                          key, MEMBERS);
    }
    if (!member(at, "width") != !member(at, "height"))
        return REFUSE(at, "\"width\" and \"height\" go together");
    EW_TRY(read_side(&camera->width, at, "width"));
    EW_TRY(read_side(&camera->height, at, "height"));
    if (member(at, "ortho") && !json_is_boolean(member(at, "ortho")))
        return REFUSE(at, "\"ortho\" must be true or false");
    camera->ortho = json_is_true(member(at, "ortho"));
    double distance;
    EW_TRY(read_pose(camera, &distance, at));
    EW_TRY(read_zoom(camera, distance, at));
    EW_TRY(read_depths(camera, at));
    ew_error cause;
    return ew_check_saved_camera(camera, &cause) == EW_OK ? EW_OK : REFUSE(at, "%s", cause.text);
}

typedef struct {
    ew_saved_camera usual;
    EW_LIST(ew_saved_camera) cameras;
    ew_arena arena;
} camera_list;

/* A value is a camera, or an array of them. */
static ew_status add_cameras(camera_list *list, camera_text *at, json_t *value)
{
    bool is_array = json_is_array(value);
    for (size_t i = 0; i < (is_array ? json_array_size(value) : 1); i++) {
        if (list->cameras.count == EW_MAX_FRAMES)
            return EW_FAIL_AT(at->error, EW_OVER_LIMIT, at->file, at->line,
                              "the cameras are over the limit of %d", EW_MAX_FRAMES);
        ew_saved_camera camera = list->usual;
        ew_status status = read_camera(&camera, at, is_array ? json_array_get(value, i) : value);
        if (status != EW_OK && is_array) {
            ew_error cause = *at->error;
            return REFUSE(at, "camera %zu of the array: %s", i + 1, cause.text);
        }
        EW_TRY(status);
        EW_PUSH(list->cameras, &list->arena, camera);
    }
    return EW_OK;
}

static void skip(ew_bytes *text, size_t *line, size_t count)
{
    for (; count && text->size; count--, text->size--)
        *line += *text->data++ == '\n';
}

static ew_status read_values(camera_list *list, ew_bytes text, const char *name, ew_error *error)
{
    EW_TRY(ew_text_decode(&text, &list->arena, name, error));
    for (camera_text at = {.file = name, .line = 1, .error = error}; text.size;) {
        if (*text.data && strchr(" \t\r\n", *text.data)) {
            skip(&text, &at.line, 1);
            continue;
        }
        json_error_t fault;
        json_t *value = json_loadb(
            text.data, text.size,
            JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
        if (!value && fault.line > 1) /* both lines, since a missing brace shows only later */
            return REFUSE(&at, "is not valid JSON, as line %zu shows: %s",
                          at.line + (size_t)fault.line - 1, fault.text);
        if (!value)
            return REFUSE(&at, "is not valid JSON: %s", fault.text);
        ew_status status = add_cameras(list, &at, value);
        json_decref(value);
        EW_TRY(status);
        skip(&text, &at.line, (size_t)fault.position);
    }
    return list->cameras.count ? EW_OK : EW_FAIL_AT(error, EW_BAD_INPUT, name, 0, "has no camera");
}

ew_status ew_saved_cameras_parse(ew_saved_camera **cameras, size_t *count, const char *text,
                                 size_t size, const char *name, const ew_view *view,
                                 ew_error *error)
{
    ew_view usual = view ? *view : ew_view_default();
    EW_TRY(ew_check_image_size(usual.width, usual.height, error));
    camera_list list = {{.width = usual.width, .height = usual.height}};
    char *padded = ew_padded_alloc(&list.arena, size);
    if (padded && size)
        memcpy(padded, text, size);
    ew_status status =
        padded ? read_values(&list, (ew_bytes){padded, size}, name, error) : EW_NO_MEMORY;
    size_t bytes = list.cameras.count * sizeof **cameras;
    ew_saved_camera *copy = status == EW_OK ? malloc(bytes) : NULL;
    if (copy) {
        *cameras = memcpy(copy, list.cameras.items, bytes);
        *count = list.cameras.count;
    }
    ew_arena_free(&list.arena);
    return status == EW_OK && !copy ? EW_NO_MEMORY : status;
}
