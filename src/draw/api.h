/* ---- Contours ---- */

typedef enum {
    EW_PATH_EDGE,       /* a line that the model's author drew */
    EW_PATH_CREASE,     /* faces meet at more than the crease angle, or three or more meet */
    EW_PATH_BOUNDARY,   /* a surface ends */
    EW_PATH_SILHOUETTE, /* a face turned to the eye meets one that is turned away */
    EW_PATH_CONTOUR,    /* the interpolated normal is square to the line of sight */
    EW_PATH_KINDS
} ew_path_kind;

const char *ew_path_kind_name(ew_path_kind kind);

typedef struct {
    ew_range points; /* at least two; a closed path repeats its first */
    uint8_t kind;    /* ew_path_kind */
    bool visible;    /* always true where nothing was tested */
    bool closed;
} ew_path;

typedef struct {
    ew_vec3 eye; /* if ortho, the direction in which the eye lies */
    uint32_t group;
    bool ortho;
    bool smooth; /* contours where normals are smooth, and silhouettes only elsewhere */
} ew_contour_query;

/* Silhouettes and contours in the model's coordinates, chained within each mesh, hidden or not. */
typedef struct {
    const ew_path *paths;
    const ew_vec3 *points;
    size_t path_count, point_count;
} ew_contours;

/* Keeps what it learns of a model from one query to the next. The model must outlive it. */
typedef struct ew_contour_finder ew_contour_finder;

ew_status ew_contour_finder_new(ew_contour_finder **finder, const ew_model *model);
void ew_contour_finder_free(ew_contour_finder *finder);

/* Makes it test every pair at every query. The results are the same: this is for checks. */
void ew_contour_finder_scan_all(ew_contour_finder *finder);

ew_contour_query ew_contour_query_of(const ew_camera *camera, uint32_t group, bool smooth);

/* The contours last until the finder's next call. */
ew_status ew_contours_find(ew_contours *contours, ew_contour_finder *finder,
                           const ew_contour_query *query, ew_error *error);

/* Makes a model that also holds the contours of these views and the cone trees of its larger
 * meshes; a cache keeps both. It refers to the given model, so free it first. The result is NULL
 * when there is nothing to add. */
ew_status ew_model_store_contours(ew_model **result, const ew_model *model,
                                  const ew_contour_query *views, size_t view_count,
                                  ew_error *error);

size_t ew_stored_view_count(const ew_model *model);

/* Like ew_contours_find, for a stored view, whose query it also gives. */
ew_status ew_contours_stored(ew_contours *contours, ew_contour_query *query,
                             ew_contour_finder *finder, size_t index, ew_error *error);

/* ---- Line drawings ---- */

typedef enum {
    EW_HIDDEN_NONE,
    EW_HIDDEN_DOTTED,
    EW_HIDDEN_SOLID,
} ew_hidden;

/* Start from ew_draw_default(). */
typedef struct {
    ew_hidden hidden;
    bool smooth;       /* as in ew_contour_query */
    bool opaque;       /* transparent faces hide lines too */
    bool world_dashes; /* dashes are laid out on the model, and so are foreshortened */
    bool follows;      /* this frame follows the drafter's last, and carries on its dashes */
    float dash, gap;   /* pixels */
    int threads;
} ew_draw_options;

typedef struct {
    ew_vec3 position;
    float x, y; /* pixels from the top left */
    float arc;  /* pixels along the path */
    /* The stretch to the next point covers these places in the dash pattern. They are counted in
     * periods, and a dash is centred on each whole number. Both are 0 unless it is dotted. */
    float dash_from, dash_to;
} ew_path_point;

typedef struct {
    ew_camera camera;
    ew_draw_options options;
    const ew_path *paths; /* the visible ones first, and within each half by kind */
    const ew_path_point *points;
    size_t path_count, point_count;
    bool used_stored_view;
    ew_double3 origin; /* the model's */
} ew_drawing;

/* Keeps what it learns of a model from one drawing to the next. The model must outlive it. */
typedef struct ew_drafter ew_drafter;

ew_draw_options ew_draw_default(void);
ew_status ew_drafter_new(ew_drafter **drafter, const ew_model *model);
void ew_drafter_free(ew_drafter *drafter);

/* Needs no OpenGL. The drawing lasts until the drafter's next. */
ew_status ew_draw(ew_drawing *drawing, ew_drafter *drafter, const ew_camera *camera,
                  const ew_selection *selection, const ew_draw_options *options, ew_error *error);

/* The front, top, side and isometric views of a sheet, in that order. */
#define EW_SHEET_VIEWS 4

/* Makes orthographic cameras of one scale that each put a group in its own place on one page, in
 * third-angle projection. Of the view, only the size, the margin and the scale count, and
 * with follow_steps there is room for all that any step shows. */
ew_status ew_sheet_cameras(ew_camera cameras[EW_SHEET_VIEWS], const ew_model *model, uint32_t group,
                           const ew_view *view, ew_error *error);

/* Drawings of one size, laid over each other, and how they are inked. */
typedef struct {
    const ew_drawing *drawings;
    size_t drawing_count; /* at least one */
    const char *title;    /* may be NULL */
    const ew_image *fill; /* stretched over the page under the lines of an SVG; may be NULL */
    ew_rgba ink, background;
    float line_width;   /* pixels; hidden lines are thinner */
    float mm_per_pixel; /* 0 gives an SVG its size in pixels */
    bool cut_dashes;    /* in an SVG, each dash is a stroke of its own, as pen plotters need */
} ew_page;

ew_status ew_page_write_svg(FILE *stream, const ew_page *page, ew_error *error);

/* One line of JSON for each drawing. */
ew_status ew_page_write_json(FILE *stream, const ew_page *page, ew_error *error);

/* Paints the page's lines, or only its hidden ones, over a picture of its size. */
ew_status ew_page_paint(ew_image *image, const ew_page *page, bool hidden_only);
