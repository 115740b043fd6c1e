/* A plain ray tracer for clear solids, to hold the beams against. It shares none of their code:
 * it tries every triangle, in double precision, and works with angles. */
#ifndef EW_TESTS_RAY_TRACER_H
#define EW_TESTS_RAY_TRACER_H

#include "edgewise.h"

typedef struct {
    const ew_mesh *solid; /* closed, and in the model's own space */
    const ew_camera *camera;
    double ior[3]; /* for red, green and blue */
    int bounces;
    ew_vec3 (*sky)(ew_vec3 direction); /* in the eye's space; it gives linear light */
    ew_vec3 leftover;                  /* the light of a ray that is still inside at the limit */
    bool has_black_backdrop;           /* for rays that were never reflected */
} traced_scene;

/* The mean light of grid by grid rays, as sRGB. Those that miss the solid are black, and the result
 * is false if all do. */
bool trace_pixel(double color[3], const traced_scene *scene, uint32_t x, uint32_t y, int grid);

#endif
