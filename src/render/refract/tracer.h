/* Traces the beams of one block of samples through the solids. */
#ifndef EW_RENDER_REFRACT_TRACER_H
#define EW_RENDER_REFRACT_TRACER_H

#include "render/refract/cast.h"
#include "render/refract/environment.h"
#include "render/refract/optics.h"
#include "render/renderer.h"

/* A beam with less than this share of the light is culled. */
#define EW_MIN_THROUGHPUT (1.0f / 256)

/* Of the glass that rays are in: for ew_absorb. */
typedef struct {
    ew_vec3 even;
    const ew_vec3 *by_sample; /* NULL, or in its place: as where each ray entered a mottled solid */
} ew_density;

/* The rays that have hit the same facets in the same way. */
typedef struct ew_beam ew_beam;
struct ew_beam {
    ew_rays rays;
    ew_beam_start start;
    uint32_t depth;     /* how many facets they have hit */
    bool was_reflected; /* at any of them */
    float ior;          /* of what they are in */
    ew_density density;

    /* How it came from its parent, which is NULL for the beam from the eye. */
    const ew_beam *parent;
    ew_plane plane; /* the beam is in front of it */
    float ratio;    /* as in ew_interface; 0 for a reflection */
};

/* The radiance that has been accumulated for a sample. */
typedef struct {
    ew_vec3 light;
    ew_vec3 backdrop; /* the share of the background that shows */
} ew_sample_sum;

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
    ew_vec3 mean_light; /* of the environment */
    ew_caster caster;
    ew_refraction_report counts;
    ew_arena arena; /* used as a stack */

    const ew_tile *tile;
    const ew_visible_set *visible; /* of the picture */
    ew_error *error;

    ew_rect block; /* in the samples of the picture */
    ew_sample_sum sums[EW_BLOCK_SAMPLES];
    uint8_t depths[EW_BLOCK_SAMPLES]; /* the deepest, if they are to be shown */

    /* Of one band of that block. */
    ew_band band;
    float full_light; /* the brightest of the band's tint */
    int64_t beams_left, redraws_left;
    ew_ray_pool pool;

    /* For redraws. */
    uint8_t mask[EW_PLANE_SIZE]; /* all 0 between them */
    ew_linear_rgba redrawn[EW_BLOCK_SAMPLES];
} ew_tracer;

/* Gives colours to the masked faces in a tile's opaque layer (block.c). */
ew_status ew_fill_holes(ew_tracer *tracer, const ew_tile *tile, ew_error *error);

/* Adds all that becomes of the beam's light to the sums. Its rays are used up. */
ew_status ew_trace_beam(ew_tracer *tracer, ew_beam *beam);

static inline void ew_add_light(ew_tracer *tracer, const ew_rays *rays, ew_vec3 tint)
{
    for (uint32_t r = 0; r < rays->count; r++) {
        ew_sample_sum *sum = &tracer->sums[ew_ray_sample(rays, r)];
        sum->light = ew_add(sum->light, ew_tinted(ew_ray_vector(rays, EW_RAY_LIGHT, r), tint));
    }
}

/* Adds what the rays see of the environment. */
static inline void ew_add_environment(ew_tracer *tracer, const ew_rays *rays)
{
    const ew_affine *to_eye = &tracer->visible->viewport->camera.to_eye;
    EW_DISPATCH(ew_environment_sample)(rays, tracer->optics->environment, to_eye);
    ew_add_light(tracer, rays, (ew_vec3){1, 1, 1});
}

/* Adds a colour that lies in a ray's way, and leaves the ray the light that gets through. */
static inline void ew_cover_ray(ew_tracer *tracer, const ew_rays *rays, uint32_t ray,
                                ew_linear_rgba color)
{
    ew_sample_sum *sum = &tracer->sums[ew_ray_sample(rays, ray)];
    sum->light = ew_add(sum->light, ew_tinted(ew_ray_vector(rays, EW_RAY_LIGHT, ray),
                                              (ew_vec3){color.r, color.g, color.b}));
    for (int c = 0; c < 3; c++)
        *ew_ray_field(rays, EW_RAY_LIGHT + c, ray) *= 1 - color.a;
}

/* ---- Narrow beams in a lone gem (ray_pool.c) ---- */

void ew_ray_pool_add(ew_tracer *tracer, const ew_beam *beam);

/* Adds all that becomes of their light to the sums. */
ew_status ew_ray_pool_drain(ew_tracer *tracer);

/* ---- The colours of faces, for the rays of a bin, which start at their hits (paint.c) ---- */

/* Covers them with the shader's colours there. */
void ew_paint_facet(ew_tracer *tracer, const ew_ray_bin *bin, ew_shade_part part);

/* The density of the glass that they have come to. It lasts until the tracer's arena is rewound. */
ew_status ew_density_at(ew_density *density, ew_tracer *tracer, const ew_ray_bin *bin);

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

/* For a beam that has just been cast: if it is worth drawing through, covers its rays with what is
 * drawn. Those that are covered wholly become misses. */
ew_status ew_redraw(ew_tracer *tracer, const ew_beam *beam, const ew_beam_hits *hits);

#endif
