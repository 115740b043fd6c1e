/* Sorts the rays of a beam by the facets that they meet. */
#ifndef EW_RENDER_REFRACT_BUNDLE_H
#define EW_RENDER_REFRACT_BUNDLE_H

#include "render/refract/cast.h"

/* The rays that meet one side of one facet, in their old order. */
typedef struct {
    ew_rays rays;
    uint32_t body;    /* EW_NONE for those that meet nothing */
    int32_t *targets; /* each ray's hit */
} ew_bundle;

typedef struct {
    ew_bundle *items;
    uint32_t count;
} ew_bundles;

/* If there is one bundle, it shares the arrays that were given. */
ew_status ew_bundle_rays(ew_bundles *bundles, const ew_world *world, const ew_rays *rays,
                         const ew_hits *hits, ew_arena *arena);

#endif
