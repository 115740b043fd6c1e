/* How much of each light reaches points of surfaces. */
#ifndef EW_RENDER_SHADOW_EXPOSURE_H
#define EW_RENDER_SHADOW_EXPOSURE_H

#include "render/shadow/lights.h"

/* In the model's space. The normals have unit length, and are on the side that is seen. */
typedef struct {
    ew_vec3 position;
    ew_vec3 normal; /* of its triangle */
    ew_vec3 smooth; /* the normal that it is shaded by */
} ew_receiver;

/* The shares of red, green and blue that get there: 1 on an open face, however it is turned. */
typedef struct {
    ew_f32x4 sky, key;
} ew_exposure;

typedef struct {
    uint32_t first_tier, end_tier;
    float least_height;  /* above a surface, of what counts in the first tier; 0 takes all it can */
    bool favours_zenith; /* weighs directions by their cosines cubed, which keeps a shadow close */
} ew_exposure_query;

#define EW_EXPOSURE_BATCH 256

/* It is fastest for so many points or more, with those that lie close together side by side. */
EW_DECLARE_WIDE(void, ew_expose, ew_exposure *exposures, const ew_lights *lights,
                const ew_receiver *receivers, size_t count, ew_exposure_query query);

#endif
