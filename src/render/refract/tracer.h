/* Traces the beams of one block of samples through the solids. */
#ifndef EW_RENDER_REFRACT_TRACER_H
#define EW_RENDER_REFRACT_TRACER_H

#include "render/refract/cast.h"
#include "render/refract/optics.h"
#include "render/renderer.h"

/* A beam with less than this share of the light is culled. */
#define EW_MIN_THROUGHPUT (1.0f / 256)

/* The rays that have hit the same facets in the same way. */
typedef struct ew_beam ew_beam;
struct ew_beam {
    ew_rays rays;
    ew_beam_start start;
    uint32_t depth;     /* how many facets they have hit */
    bool was_reflected; /* at any of them */
    float ior;          /* of what they are in */
    ew_vec3 density;

    /* How it came from its parent, which is NULL for the beam from the eye. */
    const ew_beam *parent;
    ew_plane plane; /* the beam is in front of it */
    float ratio;    /* as in ew_interface; 0 for a reflection */
};

/* The radiance that has been accumulated for a sample. */
typedef union {
    struct {
        ew_vec3 light;
        ew_vec3 backdrop; /* the share of the background that shows */
    };
    ew_f32x8 all;
} ew_sample_sum;

typedef struct ew_redraw ew_redraw;

/* Rays within one hull, from many beams. A sample has one at most. */
typedef struct {
    ew_rays rays;
    float ior;
    ew_vec3 density;
} ew_ray_pool;

/* A thread's state for tracing. */
typedef struct {
    ew_glass_scene *scene;
    const ew_optics *optics;
    const ew_srgb *srgb;
    const ew_visible_set *visible; /* of the picture */
    ew_vec3 mean_light;            /* of the environment */
    ew_caster caster;
    ew_refraction_report counts;
    ew_arena arena; /* used as a stack */

    ew_rect block; /* in the samples of the picture */
    ew_sample_sum sums[EW_BLOCK_SAMPLES];
    uint8_t depths[EW_BLOCK_SAMPLES]; /* the deepest, if they are to be shown */

    /* Of one band of that block. */
    ew_band band;
    float full_light; /* the brightest of the band's tint */
    int64_t beams_left, redraws_left;
    ew_ray_pool pool;
    ew_redraw *redraws;
    uint64_t layers_taken[EW_BLOCK_SAMPLES]; /* by redraws, a bit each */
    ew_arena redraw_arena;
} ew_tracer;

/* Fills the holes that the renderer has left in a tile (block.c). */
ew_status ew_fill_holes(ew_tracer *tracer, const ew_drawn_tile *tile, ew_error *error);

/* Adds all that becomes of the beam's light to the sums. Its rays are used up. */
ew_status ew_trace_beam(ew_tracer *tracer, ew_beam *beam);

static inline void ew_add_light(ew_tracer *tracer, const ew_rays *rays, ew_vec3 tint)
{
    for (uint32_t r = 0; r < rays->count; r++) {
        ew_sample_sum *sum = &tracer->sums[ew_ray_sample(rays, r)];
        sum->light = ew_add(sum->light, ew_tinted(ew_ray_vector(rays, EW_RAY_LIGHT, r), tint));
    }
}

/* ---- Narrow beams in a lone gem (ray_pool.c) ---- */

void ew_ray_pool_add(ew_tracer *tracer, const ew_beam *beam);

/* Adds all that becomes of their light to the sums. */
ew_status ew_ray_pool_drain(ew_tracer *tracer);

/* ---- Faces that stop light (paint.c) ---- */

/* For a bin whose rays start at their hits: adds the colour that the renderer
 * gives it there, and leaves them the light that gets through. With `texture_only`, all but its
 * texture is taken to be clear. */
void ew_paint_facet(ew_tracer *tracer, const ew_ray_bin *bin, bool texture_only);

/* ---- Drawing the model through a beam (redraw.c) ---- */

/* The view matrix of a virtual camera that sees along a beam (beam_matrix.c). It takes the beam's
 * ray through a point of the picture, in samples, to the real camera's ray there. Neighbouring rays
 * are right to first order at `distance` along the beam, and at all distances in an orthographic
 * view. False where the beam grazes a facet too closely to have such a matrix. */
bool ew_beam_matrix(ew_affine *to_eye, const ew_beam *beam, const ew_viewport *viewport, double x,
                    double y, double distance);

/* Whether the lines of glass show in a beam. */
static inline bool ew_shows_glass_lines(const ew_tracer *tracer, const ew_beam *beam)
{
    return !beam->was_reflected && !tracer->visible->style->no_lines;
}

/* For a beam that has just been cast. Gives NULL if it is not worth drawing through. */
ew_status ew_redraw_plan(ew_redraw **redraw, ew_tracer *tracer, const ew_beam *beam,
                         const ew_beam_hits *hits);

/* Once all of that beam's light has been added. */
void ew_redraw_close(ew_redraw *redraw, ew_tracer *tracer);

/* Draws what has been planned, and puts it in place of what the rays found. */
ew_status ew_redraw_all(ew_tracer *tracer, const ew_drawn_tile *tile, ew_error *error);

#endif
