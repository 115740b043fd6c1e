/* Texture bombing (Glanville, 2004) in three dimensions. Each cell of a few slanted lattices holds
 * one ball, which a surface cuts to a fleck. Flecks are filtered by the size of a pixel, and those
 * that are smaller than one melt into their mean colour, so they do not shimmer. */
#include "render/shadow/flecks.h"

#include "render/shade/studio.h"

#define LATTICES 3

/* Of a ball, in cells. Its middle is so placed that it and its blur stay within the cell. */
#define LEAST_RADIUS 0.17f
#define MOST_RADIUS 0.33f
#define MEAN_VOLUME 0.0721f
#define WIDEST_BLUR 0.34f

typedef struct {
    float cell;     /* LDraw's units */
    float opacity;  /* of a fleck */
    float paleness; /* how far its colour is from that of the edges, toward white */
    float tilt;     /* of its mirror, from the surface */
    float glint;
} fleck_kind;

/* LDConfig gives speckle the colour of its edges, and glitter one close to that. */
static const fleck_kind speckle = {2.2f, 1, 0, 0.35f, 0.35f};
static const fleck_kind glitter = {1.8f, 0.9f, 0.25f, 0.8f, 1.5f};
static const fleck_kind opal = {1.1f, 0.5f, 0.45f, 0.9f, 0.8f};

/* Rotations, so that no face of a brick lies along a lattice. */
static const ew_affine slants[LATTICES] = {
    {{{0.8137f, -0.4698f, 0.3420f, 0.13f},
      {0.5438f, 0.8232f, -0.1632f, 0.71f},
      {-0.2049f, 0.3188f, 0.9254f, 0.37f}}},
    {{{0.3536f, -0.6124f, 0.7071f, 0.59f},
      {0.9268f, 0.1268f, -0.3536f, 0.23f},
      {0.1268f, 0.7803f, 0.6124f, 0.89f}}},
    {{{0.6667f, 0.6667f, 0.3333f, 0.41f},
      {-0.6667f, 0.3333f, 0.6667f, 0.07f},
      {0.3333f, -0.6667f, 0.6667f, 0.61f}}},
};

/* A step of a linear congruential generator, with its high bits folded down. */
static uint32_t scramble(uint32_t bits)
{
    bits = bits * 0x9E3779B1u + 0x7F4A7C15u;
    return bits ^ bits >> 15;
}

/* From -1 to 1 along each axis. */
static ew_vec3 next_vector(uint32_t *bits)
{
    *bits = scramble(scramble(*bits));
    return (ew_vec3){(*bits & 1023) / 511.5f - 1, (*bits >> 10 & 1023) / 511.5f - 1,
                     (*bits >> 20 & 1023) / 511.5f - 1};
}

static float saturate(float value)
{
    return ew_min(ew_max(value, 0), 1);
}

/* The share of a pixel that a lattice's fleck covers. `bits` becomes that fleck's own. */
static float coverage(uint32_t *bits, ew_vec3 place, float blur)
{
    ew_vec3 corner = {floorf(place.x), floorf(place.y), floorf(place.z)};
    const float cell[] = {corner.x, corner.y, corner.z};
    for (int i = 0; i < 3; i++)
        *bits = scramble(*bits ^ (uint32_t)(int32_t)ew_min(ew_max(cell[i], -1e9f), 1e9f));
    float radius = LEAST_RADIUS + (MOST_RADIUS - LEAST_RADIUS) * (next_vector(bits).x + 1) / 2;
    ew_vec3 middle =
        ew_add((ew_vec3){0.5f, 0.5f, 0.5f}, ew_scale(next_vector(bits), 0.45f - radius));
    float distance = ew_length(ew_sub(ew_sub(place, corner), middle));
    return saturate(0.5f + (radius - distance) / blur);
}

static ew_linear_rgba cover(ew_linear_rgba under, ew_vec3 color, float share)
{
    return (ew_linear_rgba){under.r + (saturate(color.x) - under.r) * share,
                            under.g + (saturate(color.y) - under.g) * share,
                            under.b + (saturate(color.z) - under.b) * share,
                            under.a + (1 - under.a) * share};
}

/* A broad highlight, so that a fleck lights up over several frames of a turntable. */
static float glint_of(ew_vec3 normal)
{
    float glint = saturate(ew_dot(ew_unit(normal), EW_SHINING_NORMAL));
    for (int i = 0; i < 3; i++)
        glint *= glint;
    return glint;
}

ew_linear_rgba ew_add_flecks(ew_linear_rgba shaded, ew_color color, const ew_fleck_point *at,
                             float share)
{
    const fleck_kind *kind = color.finish == EW_FINISH_SPECKLE ? &speckle
                             : color.luminance                 ? &opal
                                                               : &glitter;
    const ew_vec3 white = {1, 1, 1};
    ew_linear_rgba edge = ew_srgb_decode(ew_srgb_table(), color.edge);
    ew_vec3 own = ew_lerp((ew_vec3){edge.r, edge.g, edge.b}, white, kind->paleness);
    ew_vec3 matte = ew_scale(own, at->light),
            shine = ew_scale(ew_lerp(own, white, 0.4f), kind->glint);
    float blur = at->pixel / kind->cell, sharpness = saturate(2 - blur / WIDEST_BLUR);
    share *= kind->opacity;
    for (uint32_t i = 0; i < LATTICES && sharpness > 0; i++) {
        uint32_t bits = at->seed * LATTICES + i;
        ew_vec3 place = ew_transform(&slants[i], ew_scale(at->position, 1 / kind->cell));
        float covered = coverage(&bits, place, ew_min(blur, WIDEST_BLUR));
        if (covered > 0) {
            float glint = glint_of(ew_add(at->normal, ew_scale(next_vector(&bits), kind->tilt)));
            shaded =
                cover(shaded, ew_add(matte, ew_scale(shine, glint)), share * sharpness * covered);
        }
    }
    return cover(shaded, ew_add(matte, ew_scale(shine, 0.15f)),
                 share * (1 - sharpness) * LATTICES * MEAN_VOLUME);
}
