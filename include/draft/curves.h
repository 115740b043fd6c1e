/* ---- Smooth curves ---- */

typedef struct {
    /* How far an outline may fall short of its true curve. With a camera it is in pixels, and 0
     * means a quarter. Without, 0 means 0.05 LDU, or 1/2000 of the diagonal of any other model. */
    double tolerance;
    const ew_camera *camera; /* may be NULL; what is out of its view stays as it is */
    uint32_t group;          /* the one that is shown, or EW_NONE for the root */
    uint32_t threads;        /* the result is the same for any number */
    ew_reserved reserved;
} ew_smooth_options;

ew_smooth_options ew_smooth_default(void);

/* Makes a model whose facets are bent into the curves that they stand for. It has the same groups
 * and placements, and refers to the given model, so free it first. The result is NULL when nothing
 * needs bending. */
ew_status ew_model_smooth(ew_model **result, const ew_model *model,
                          const ew_smooth_options *options, ew_error *error);

/* The same for a series of cameras: it keeps each mesh at each level of detail that it has made.
 * The model must outlive it. */
typedef struct ew_smoother ew_smoother;

ew_status ew_smoother_new(ew_smoother **result, const ew_model *model);
void ew_smoother_free(ew_smoother *smoother);

/* The result may be the smoother's own model. It lasts until a call fails or sets `has_changed`,
 * which may be NULL. Before the first call, the last result counts as that model. */
ew_status ew_smoother_apply(const ew_model **result, bool *has_changed, ew_smoother *smoother,
                            const ew_smooth_options *options, ew_error *error);
