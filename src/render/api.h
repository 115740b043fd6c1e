/* ---- Cameras ---- */

#define EW_MAX_IMAGE_SIDE 16384

/* How to look at a model. Start from ew_view_default(). */
typedef struct {
    uint32_t width, height;
    float latitude, longitude; /* degrees; 0, 0 is the front, and 0, 90 the right side */
    float fov_degrees;         /* across the shorter side */
    float scale;               /* pixels for each unit at the model's middle; 0 fits the model */
    float margin;              /* pixels left free on each side by fitting */
    float near, far;           /* depths to clip at; 0 clips nothing */
    ew_vec3 eye, target;       /* of a free camera */
    bool free_camera;
    bool ortho;
    bool follow_steps;  /* one camera for each step, turned as the step asks */
    uint32_t turntable; /* cameras round the up axis; 0 is the same as 1 */
} ew_view;

/* A point that `to_eye` takes to (x, y, z) has the depth -z. It is drawn at
 *     width / 2 + focal * x / w,  height / 2 - focal * y / w
 * pixels from the top left corner, where w is the depth, or 1 in an orthographic view. */
typedef struct {
    ew_affine to_eye; /* turns and moves only */
    ew_vec3 eye;
    ew_vec3 direction; /* of unit length, from the eye into the scene */
    float focal;
    float near, far; /* what lies outside these depths is cut off; near > 0 in perspective */
    uint32_t width, height;
    bool ortho;
} ew_camera;

/* 512 pixels square, from latitude 30 and longitude 45, with a field of 30 degrees. */
ew_view ew_view_default(void);

/* Makes the cameras of a view of a group, step by step and within a step turn by turn. They share
 * one framing, which holds the whole group in all of them. The caller frees them with free(). */
ew_status ew_cameras_fit(ew_camera **cameras, size_t *count, const ew_model *model, uint32_t group,
                         const ew_view *view, ew_error *error);

/* The first of those cameras. */
ew_status ew_camera_fit(ew_camera *camera, const ew_model *model, uint32_t group,
                        const ew_view *view, ew_error *error);

/* Gives x and y in pixels from the top left corner, and the depth as z. */
ew_vec3 ew_camera_project(const ew_camera *camera, ew_vec3 point);

/* What of a model is drawn. */
typedef struct {
    uint32_t group;
    uint32_t step;  /* the last of the group's steps that is shown, from 0; EW_NONE for all */
    ew_color color; /* of what nothing gives a colour to */
} ew_selection;

ew_selection ew_select_all(const ew_model *model);

/* ---- Pictures ---- */

typedef struct {
    ew_rgba *pixels; /* rows from the top */
    uint32_t width, height;
} ew_image;

ew_status ew_png_write(FILE *stream, const ew_image *image, ew_error *error);

/* ---- Rendering ---- */

typedef enum {
    EW_BACKEND_AUTO, /* software: OSMesa, else EGL */
    EW_BACKEND_OSMESA,
    EW_BACKEND_EGL, /* a GPU if there is one, else software */
} ew_backend;
