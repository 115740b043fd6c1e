/* The light that comes from far away. A NULL environment is the studio. */
#ifndef EW_RENDER_REFRACT_ENVIRONMENT_H
#define EW_RENDER_REFRACT_ENVIRONMENT_H

#include "render/refract/rays.h"

/* Multiplies the light of each ray by what it sees. `to_eye` is the camera's. */
void ew_environment_sample(const ew_rays *rays, const ew_environment *environment,
                           const ew_affine *to_eye);

/* Over all directions: the best guess for a ray that is not followed to its end. */
ew_vec3 ew_environment_mean(const ew_environment *environment);

#endif
