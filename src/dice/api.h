/* ---- Warps ---- */

typedef struct {
    ew_double3 position;
    ew_double3 along[3]; /* the columns of the Jacobian: how the position moves with x, y and z */
} ew_warped;

/* How a warp behaves within a ball. Bounds may be loose, which costs triangles, but never low. */
typedef struct {
    double stretch;       /* no distance grows by a greater factor */
    double curvature;     /* bounds the second derivative along any unit vector; 0 where the warp is
                             affine, and INFINITY where it has a kink */
    double smooth_length; /* up to this length, a straight edge becomes near enough a cubic. With
                             0, the curvature alone decides: that is safe, but blind to direction */
} ew_nonlinearity;

/* A continuous map of space. Fill one in for a warp of your own, or get one from ew_warp_parse. */
typedef struct ew_warp ew_warp;

struct ew_warp {
    const char *name; /* for messages */
    /* Fills the result, and returns false where the warp is singular or not defined. */
    bool (*apply)(ew_warped *result, const ew_warp *warp, ew_double3 point);
    ew_nonlinearity (*nonlinearity)(const ew_warp *warp, ew_double3 centre, double radius);
    const void *context; /* these two are for the functions above */
    double settings[24];
    bool on_screen; /* it was made for one camera */
};

/* Reads a warp such as "twist:axis=y,rate=2". Only a lens on the screen needs the camera: without
 * one it is checked, and then leaves every point in place. */
ew_status ew_warp_parse(ew_warp *warp, const char *spec, const ew_camera *camera, ew_error *error);

/* ---- Dicing ---- */

#define EW_DICE_LIMIT 20000000

/* Zero in any field gives the default. */
typedef struct {
    const ew_warp *warps; /* the first is applied first */
    size_t warp_count;
    /* No point of the result is further than this from where the warps take the point that it
     * stands for. The default is 1/2000 of the result's diagonal. */
    double tolerance;
    const ew_camera *cameras; /* with any, the tolerance is in their pixels */
    size_t camera_count;
    size_t limit; /* on the triangles and lines made; by default and at most, EW_DICE_LIMIT */
} ew_dice_options;

/* Makes a warped model with the same parts, colours and steps. It refers to nothing of `model`.
 * Warps work in the source's coordinates, with the model's origin added. The result may have
 * another origin, and cameras and lenses on the screen go by that. */
ew_status ew_model_dice(ew_model **result, const ew_model *model, const ew_dice_options *options,
                        ew_error *error);

/* About how far a diced model may be from the true one, or 0. A line that lies on a face, but not
 * along its sides, may have sunk into it by twice this. */
float ew_model_straying(const ew_model *model);

/* Whether a model holds coordinate systems of its own, which dicing starts from afresh. Only then
 * does a tolerance without warps change anything. */
bool ew_model_is_posed(const ew_model *model);

/* ---- Attributes and passes, which come from edgewise-mesh(5) files ---- */

typedef struct {
    const float *values; /* of vertex i: `size` floats from values[i * stride] */
    uint32_t size, stride;
} ew_attribute;

/* `values` is NULL when the mesh has no attribute of that name. */
ew_attribute ew_mesh_attribute(const ew_mesh *mesh, const char *name);

typedef enum {
    EW_BLEND_ALPHA,
    EW_BLEND_NONE,
    EW_BLEND_ADD,
    EW_BLEND_MULTIPLY,
} ew_blend;

typedef enum {
    EW_JOIN_ROUND,
    EW_JOIN_MITER,
    EW_JOIN_BEVEL,
} ew_join;

typedef enum {
    EW_CAP_ROUND,
    EW_CAP_BUTT,
    EW_CAP_SQUARE,
} ew_cap;

enum {
    EW_PASS_DEPTH_TEST = 1,
    EW_PASS_DEPTH_WRITE = 2,
    EW_PASS_LIT = 4,
    EW_PASS_VERTEX_COLORS = 8, /* the attribute "color" multiplies the pass's colour */
    EW_PASS_SILHOUETTES = 16 /* it draws the silhouettes and creases of faces, and not the faces */
};

#define EW_MAX_LINE_WIDTH 1000
#define EW_MAX_STIPPLE 8
#define EW_MIN_STIPPLE_PERIOD 1

typedef struct {
    ew_range sets; /* in the sets of ew_passes */
    ew_rgba color;
    uint32_t texture;              /* in the mesh's textures, or EW_NONE */
    float line_width;              /* of wide lines, in pixels */
    float stipple[EW_MAX_STIPPLE]; /* pixels on, off, on and so on; all 0 for a solid line */
    uint8_t blend, join, cap, flags;
} ew_pass;

typedef struct {
    uint32_t run;
    uint32_t is_wide; /* the run's edges are wide lines, joined where one starts at the last */
} ew_pass_set;

typedef struct {
    const ew_pass *passes;
    const ew_pass_set *sets;
    uint32_t count;
} ew_passes;

/* A mesh with passes is drawn by them alone, in order. Most meshes have none. */
ew_passes ew_mesh_passes(const ew_mesh *mesh);

/* The greatest line width of any pass, for which a camera should leave room; 0 without passes. */
float ew_model_widest_pass(const ew_model *model);
