/* The matrix that makes a beam straight, so that OpenGL can draw what lies along it. */
#ifndef EW_RENDER_REFRACT_STRAIGHTEN_H
#define EW_RENDER_REFRACT_STRAIGHTEN_H

#include "render/refract/tracer.h"

/* From the model to the eye's space. It takes the beam's ray through a point of the picture, in
 * samples, to the camera's own ray there. Neighbouring rays are right to first order at `distance`
 * along the beam, and at all distances in an orthographic view. False where the beam grazes a facet
 * too closely to have such a matrix. */
bool ew_straighten(ew_affine *to_eye, const ew_beam *beam, const ew_viewport *viewport, double x,
                   double y, double distance);

#endif
