/* Light from far away. A NULL environment is the studio. */
#ifndef EW_RENDER_REFRACT_ENVIRONMENT_H
#define EW_RENDER_REFRACT_ENVIRONMENT_H

#include "base/isa.h"
#include "render/refract/rays.h"

struct ew_environment {
    ew_image bitmap;
    ew_arena arena;
};

/* Multiplies the light of each ray by what it sees. `to_eye` is the camera's. */
EW_DECLARE_WIDE(void, ew_environment_sample, const ew_rays *rays, const ew_environment *environment,
                const ew_affine *to_eye);

/* Over all directions: the best guess for a ray that is not followed to its end. */
ew_vec3 ew_environment_mean(const ew_environment *environment);

#endif
