/* Finds what each ray of a beam meets next. */
#ifndef EW_RENDER_REFRACT_CAST_H
#define EW_RENDER_REFRACT_CAST_H

#include "render/refract/world.h"

/* A hit is an index among a shape's targets, with these. */
enum {
    EW_HIT_BACK = 1 << 30, /* the ray runs along the target's normal */
    EW_HIT_THIN = 1 << 29, /* it is glass that encloses nothing */
    EW_HIT_TARGET = EW_HIT_THIN - 1
};

/* Where a beam starts. Each member may be EW_NONE. */
typedef struct {
    uint32_t inside;      /* the body that it is in */
    uint32_t body, facet; /* what it has just met */
    bool may_touch;       /* another solid may begin just where it starts */
} ew_start;

/* Arrays with an entry for each ray. */
typedef struct {
    float *distance;
    int32_t *body; /* -1 where the ray meets nothing */
    int32_t *target;
} ew_hits;

/* A thread's room for casting. */
typedef struct {
    ew_world *world;
    ew_error *error;
    /* The bodies whose boxes the rays of the last beam came to, each once. */
    uint32_t *neared;
    uint32_t neared_count;
    bool *is_neared; /* for each body */
} ew_caster;

ew_status ew_caster_start(ew_caster *caster, ew_world *world, ew_arena *arena);

ew_status ew_cast(ew_hits *hits, ew_caster *caster, const ew_rays *rays, ew_start start,
                  ew_arena *arena);

#endif
