/* Finds what each ray of a beam hits next, and bins the rays by facet. */
#ifndef EW_RENDER_REFRACT_CAST_H
#define EW_RENDER_REFRACT_CAST_H

#include "render/refract/glass_scene.h"

/* A hit is a triangle of a BLAS, perhaps with EW_HIT_BACK and with this. */
#define EW_HIT_THIN (1 << 29) /* it is glass that encloses nothing */
#define EW_HIT_TRIANGLE (EW_HIT_THIN - 1)

/* Where a beam starts. Each number may be EW_NONE. */
typedef struct {
    uint32_t inside;        /* the object that it is in */
    uint32_t object, facet; /* what it has just hit */
    bool may_touch;         /* another solid may begin just where it starts */
} ew_beam_start;

/* Arrays with an entry for each ray. */
typedef struct {
    float *distance;
    int32_t *object; /* -1 for a miss */
    int32_t *triangle;
} ew_beam_hits;

/* A thread's state for casting. */
typedef struct {
    ew_glass_scene *scene;
    uint32_t *visited; /* the objects whose bounds the last beam entered, each once */
    uint32_t visited_count;
    bool *is_visited; /* for each object */
    ew_blas_query query;
} ew_caster;

ew_status ew_cast(ew_beam_hits *hits, ew_caster *caster, const ew_rays *rays, ew_beam_start start,
                  ew_arena *arena);

/* The rays that hit one side of one facet, in their old order. */
typedef struct {
    ew_rays rays;
    uint32_t object, facet; /* the object is EW_NONE for misses */
    int32_t *triangles;     /* each ray's hit */
} ew_ray_bin;

typedef struct {
    ew_ray_bin *items;
    uint32_t count;
} ew_ray_bins;

/* If there is one bin, it shares the arrays that were given. */
ew_status ew_bin_rays(ew_ray_bins *bins, const ew_glass_scene *scene, const ew_rays *rays,
                      const ew_beam_hits *hits, ew_arena *arena);

#endif
