/* ---- Refraction ---- */

#define EW_MAX_IOR 5
#define EW_MAX_DISPERSION 5
#define EW_MAX_ABSORPTION 1000
#define EW_MAX_BOUNCES 255
#define EW_MAX_BANDS 32
#define EW_MAX_BEAM_BUDGET 4096

/* What glass reflects. It moves with the camera, as the lights do. */
typedef struct ew_environment ew_environment;

/* Reads a PNG or JPEG panorama, 360 by 180 degrees, whose middle lies straight ahead. */
ew_status ew_environment_load(ew_environment **environment, const char *path, ew_error *error);
void ew_environment_free(ew_environment *environment);

/* How transparent solids bend light. Start from ew_optics_default(). */
typedef struct {
    float ior;            /* of all transparent faces; 0 leaves it to their materials */
    float dispersion;     /* 20 / Abbe number; a negative one leaves it to the materials */
    float absorption;     /* how deeply a solid's colour tints light; 1 is usual and 0 is clear */
    uint32_t bounces;     /* the most facets that light may meet */
    uint32_t bands;       /* of the spectrum, where there is dispersion; at least 3 */
    uint32_t beam_budget; /* beams for each four samples and band, on average over a block */
    const ew_environment *environment; /* NULL is the built-in studio */
    bool no_fresnel;                   /* a facet that lets light through reflects none */
    bool show_bounces;                 /* colour glass by how many facets its light met */
} ew_optics;

ew_optics ew_optics_default(void);

typedef struct {
    const char *name;
    float ior, dispersion;
} ew_substance;

/* Diamond, glass, water and so on. The last has no name. */
const ew_substance *ew_substances(void);

#define EW_REPORTED_SOLIDS 8

typedef struct {
    uint32_t count;
    const char *names[EW_REPORTED_SOLIDS]; /* of the first so many; they are the model's */
} ew_solid_list;

typedef struct {
    uint64_t solids;           /* that refract; with none, the picture is that of ew_render */
    uint64_t visited;          /* beams that were followed */
    uint64_t culled;           /* beams that were too dim to follow */
    uint64_t cut_short;        /* beams that reached the limit of bounces */
    uint64_t redrawn;          /* beams through which OpenGL drew the model */
    uint32_t deepest;          /* the most facets that a beam met */
    ew_solid_list open;        /* solids that are not closed */
    ew_solid_list over_budget; /* solids in which the budget of beams ran out */
} ew_refraction_report;

/* Keeps what it has learnt about one model's solids, for any number of pictures. */
typedef struct ew_refractor ew_refractor;

/* The renderer must keep the model that it has, and the environment must last, until the refractor
 * is freed. */
ew_status ew_refractor_new(ew_refractor **refractor, ew_renderer *renderer, const ew_optics *optics,
                           ew_error *error);
void ew_refractor_free(ew_refractor *refractor);

/* Like ew_render. */
ew_status ew_render_refracted(ew_image *image, ew_refraction_report *report,
                              ew_refractor *refractor, const ew_camera *camera,
                              const ew_selection *selection, const ew_render_style *style,
                              ew_error *error);
