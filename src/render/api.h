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

/* Makes a view that has a scale, and no free camera, large enough to hold the group within its
 * margin. In perspective, the field of view changes to suit. A view that holds it stays as it is.
 */
ew_status ew_view_grow(ew_view *view, const ew_model *model, uint32_t group, ew_error *error);

/* Gives x and y in pixels from the top left corner, and the depth as z. */
ew_vec3 ew_camera_project(const ew_camera *camera, ew_vec3 point);

/* What of a model is drawn. */
typedef struct {
    uint32_t group;
    uint32_t step;  /* the group as this step leaves it, from 0; EW_NONE for the finished one */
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

typedef enum {
    EW_SHADING_SMOOTH,
    EW_SHADING_FLAT,
    EW_SHADING_NONE, /* the exact colours */
} ew_shading;

typedef enum {
    EW_CONDITIONAL_TEST,    /* the side test, on the CPU */
    EW_CONDITIONAL_STENCIL, /* triangle pairs from display lists; allows one depth slice only */
} ew_conditional;

#define EW_MAX_SAMPLES 64
#define EW_WIDEST_LINE 64
#define EW_MAX_DEPTH_SLICES 64

/* How a picture looks. A zeroed style is the usual one. */
typedef struct {
    ew_rgba background;
    ew_shading shading;
    ew_conditional conditional;
    float line_width;      /* pixels; 0 suits the size, and thins the lines of a distant model */
    float fade;            /* how far the steps before the selected one pale, from 0 to 1 */
    uint32_t samples;      /* for each pixel, rounded up to a square; 0 means 4 */
    uint32_t depth_slices; /* 0 means as many as the camera's range of depths needs */
    bool no_lines;
    bool two_sided;  /* draw the backs of faces even where the model says that none can be seen */
    bool no_culling; /* hand OpenGL what is hidden too: the same picture, slowly */
} ew_render_style;

/* The widest line that a style draws in a picture of that size, in pixels. */
float ew_style_line_width(const ew_render_style *style, uint32_t width, uint32_t height);

typedef struct ew_renderer ew_renderer;

/* Returns at once, and starts OpenGL meanwhile; if that fails, rendering says so. A picture is
 * made on up to `threads` threads, and is the same for any number. */
ew_status ew_renderer_new(ew_renderer **renderer, ew_backend backend, uint32_t threads);
void ew_renderer_free(ew_renderer *renderer);

/* Prepares a model for any number of pictures. It must last until the last of them is made. */
ew_status ew_renderer_set_model(ew_renderer *renderer, const ew_model *model, ew_error *error);

/* The caller frees image->pixels with free(). */
ew_status ew_render(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                    const ew_selection *selection, const ew_render_style *style, ew_error *error);

typedef struct {
    uint64_t pairs;
    uint64_t inked, differing; /* pixels, by either method and by just one */
} ew_pair_check;

/* Draws the conditional lines of each mesh from four views, by the stencil method and by the plain
 * side test. Fails with EW_BAD_INPUT if more than 4 pixels and 1% of a mesh's ink differ. */
ew_status ew_check_pairs(ew_pair_check *check, ew_renderer *renderer, const ew_model *model,
                         ew_error *error);
