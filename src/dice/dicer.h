/* Dices one mesh under one deformation. */
#ifndef EW_DICE_DICER_H
#define EW_DICE_DICER_H

#include "dice/base_mesh.h"

#define EW_TOLERANCE_PER_DIAGONAL 5e-4

/* The default tolerance for a result with these bounds. */
double ew_default_tolerance(ew_box bounds, double per_diagonal);

/* One of these serves all the meshes of a model. A zeroed one needs only its first four fields. */
typedef struct {
    const ew_dice_options *options; /* for the cameras and the limit */
    double tolerance;
    float crease_degrees;
    ew_error *error;
    bool edges_only;          /* it only forecasts, and makes empty meshes */
    size_t made;              /* triangles and lines so far */
    double forecast;          /* a low estimate of the triangles so far, from edges alone */
    double max_error;         /* how far the meshes so far may be from the true ones */
    ew_arena scratch, output; /* reset for each mesh */
    ew_arena arena;           /* for base meshes, and all else that lasts as long as the dicer */
} ew_dicer;

/* The result has the runs of the source, in their order. It shares its textures, and all its other
 * arrays come from `arena`. */
ew_status ew_dice_mesh(ew_mesh *result, ew_dicer *dicer, const ew_base_mesh *base,
                       ew_warp_chain warps, ew_arena *arena);

void ew_dicer_release(ew_dicer *dicer);

size_t ew_dicer_limit(const ew_dicer *dicer);

/* Fails if that many triangles and lines are over the dicer's limit. */
ew_status ew_dicer_check_limit(const ew_dicer *dicer, double count);

/* Dices everything once at the dicer's tolerance, and keeps nothing. */
typedef ew_status ew_dice_trial(ew_dicer *dicer, void *context);

/* Refuses a tolerance far below the default at once, if two coarse trials show that it would
 * pass the limit. */
ew_status ew_dicer_forecast(ew_dicer *dicer, double default_tolerance, ew_dice_trial *trial,
                            void *context);

#endif
