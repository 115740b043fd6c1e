/* ---- Studs and seams ---- */

typedef enum {
    EW_STUDS_PLAIN,
    EW_STUDS_LOGO,     /* with raised letters */
    EW_STUDS_CONTRAST, /* with dark sides, as in printed instructions */
} ew_studs;

#define EW_USUAL_SEAM 0.4f /* LDU */
#define EW_WIDEST_SEAM 2

typedef struct {
    ew_studs studs;
    float seam_width; /* each part gets so many LDU smaller along its own axes */
    ew_reserved reserved;
} ew_brick_options;

/* Plain studs, and no seams. */
ew_brick_options ew_brick_default(void);

/* Makes a model with such studs and seams. It has the same parts, colours and steps, but its groups
 * and meshes may have other numbers. It refers to the given model, so free it first. Only LDraw
 * changes, and only before it is warped. */
ew_status ew_model_restyle(ew_model **result, const ew_model *model,
                           const ew_brick_options *options, ew_error *error);
