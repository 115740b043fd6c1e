#include "render/shade/shading.h"

/* An edge must differ from a face darker than this by so much in luma. */
#define DARK_LUMA 80
#define LEAST_CONTRAST 24
#define LIGHTENING 0.35f
#define DARKENING 0.9f
#define BLACK_LEVEL 72 /* below it, a black line would not show on a face in the shade */

typedef struct {
    float ambient, diffuse, highlight, sheen;
    float mirror, blur; /* how much of the studio a metal reflects, and how softly */
} finish_look;

static const finish_look looks[EW_FINISH_COUNT] = {
    [EW_FINISH_PLAIN] = {0.6f, 0.39f, 0.22f, 0.06f},
    [EW_FINISH_GLITTER] = {0.6f, 0.39f, 0.45f, 0.16f},
    [EW_FINISH_RUBBER] = {0.58f, 0.38f, 0, 0.035f},
    [EW_FINISH_FABRIC] = {0.66f, 0.3f, 0, 0},
    [EW_FINISH_CHROME] = {.mirror = 1, .blur = 0.05f, .highlight = 0.9f},
    [EW_FINISH_METAL] = {.mirror = 0.7f, .blur = 0.3f, .highlight = 0.5f},
    [EW_FINISH_SPECKLE] = {.mirror = 0.5f, .blur = 0.4f, .highlight = 0.4f},
    [EW_FINISH_MATTE_METAL] = {.mirror = 0.5f, .blur = 0.7f, .highlight = 0.15f},
    [EW_FINISH_PEARL] = {.mirror = 0.35f, .blur = 0.5f, .highlight = 0.3f, .sheen = 0.25f},
};

static float mix(float from, float to, float share)
{
    return from + (to - from) * share;
}

ew_shaded_surface ew_surface_of(ew_color color, ew_shading shading, float fade)
{
    ew_shaded_surface surface = {.alpha = color.face.a, .ambient = 1, .reflection = EW_NONE};
    const uint8_t channels[] = {color.face.r, color.face.g, color.face.b};
    for (int c = 0; c < 3; c++)
        surface.base[c] = mix(channels[c], EW_PALE, fade) * (color.face.a / 255.0f);
    if (shading == EW_SHADING_NONE)
        return surface;
    uint32_t finish = color.finish < EW_FINISH_COUNT ? color.finish : EW_FINISH_PLAIN;
    const finish_look *look = &looks[finish];
    if (look->mirror) {
        surface.reflection = finish;
        return surface;
    }
    /* LDraw gives its glowing colours a luminance of only 15. */
    float glow = sqrtf(sqrtf(color.luminance / 255.0f));
    surface.ambient = mix(look->ambient, 1.1f, glow);
    surface.diffuse = look->diffuse * (1 - glow);
    surface.highlight = look->highlight;
    surface.sheen = look->sheen;
    return surface;
}

static float luma(ew_rgba color)
{
    return 0.3f * color.r + 0.59f * color.g + 0.11f * color.b;
}

static ew_rgba toward_grey(ew_rgba color, float grey, float share)
{
    return (ew_rgba){(uint8_t)(mix(color.r, grey, share) + 0.5f),
                     (uint8_t)(mix(color.g, grey, share) + 0.5f),
                     (uint8_t)(mix(color.b, grey, share) + 0.5f), 255};
}

static bool is_nearly_black(ew_rgba color)
{
    return color.r < BLACK_LEVEL && color.g < BLACK_LEVEL && color.b < BLACK_LEVEL;
}

ew_rgba ew_line_color(ew_rgba line, const ew_rgba *face, ew_shading shading, float fade)
{
    if (face && shading != EW_SHADING_NONE && luma(*face) < DARK_LUMA &&
        fabsf(luma(line) - 0.8f * luma(*face)) < LEAST_CONTRAST)
        line = is_nearly_black(*face) ? toward_grey(*face, 255, LIGHTENING)
                                      : toward_grey(*face, 0, DARKENING);
    return toward_grey(line, EW_PALE, fade);
}

/* Rises from 0 to 1 as x passes 0, over the given width. */
static float soft_step(float x, float width)
{
    return 0.5f + 0.5f * x / sqrtf(x * x + width * width / 4);
}

/* A studio: a bright ceiling with a dark beam across it, a dark horizon, a grey floor, and a tall
 * lamp on either side. */
static float studio_light(ew_vec3 ray, float blur)
{
    float height = 0.87f * ray.y + 0.5f * ray.z;
    float beam = soft_step(0.12f - fabsf(ray.x - 0.3f * ray.z - 0.3f), 1.5f * blur);
    float ceiling = 1.2f - 0.35f * height - 0.7f * beam;
    float floor = 0.02f - 0.85f * ew_min(height, 0);
    float lamps = soft_step(-ray.x - 0.72f, blur) + 0.6f * soft_step(ray.x - 0.8f, blur);
    return mix(floor, ceiling, soft_step(height + 0.1f, blur)) + 0.45f * lamps;
}

static uint8_t to_byte(float value)
{
    return (uint8_t)(255 * ew_min(ew_max(value, 0), 1) + 0.5f);
}

void ew_reflection_map(ew_rgba *pixels, ew_finish finish)
{
    const finish_look *look = &looks[finish];
    for (int row = 0; row < EW_REFLECTION_SIDE; row++)
        for (int column = 0; column < EW_REFLECTION_SIDE; column++) {
            ew_vec3 n = {(2 * column + 1.0f) / EW_REFLECTION_SIDE - 1,
                         1 - (2 * row + 1.0f) / EW_REFLECTION_SIDE, 0};
            n.z = sqrtf(ew_max(1 - ew_dot(n, n), 0));
            ew_vec3 ray = ew_sub(ew_scale(n, 2 * n.z), (ew_vec3){0, 0, 1});
            float matte = 0.8f + 0.36f * ew_dot(n, EW_KEY_LIGHT);
            float light = mix(matte, studio_light(ray, look->blur), look->mirror);
            float spot =
                soft_step(ew_dot(ray, (ew_vec3){-0.6f, 0.45f, 0.66f}) - 0.93f, look->blur * 0.4f);
            float rim = (1 - n.z) * (1 - n.z);
            *pixels++ = (ew_rgba){to_byte(light / 2),
                                  to_byte(look->highlight * spot + look->sheen * rim), 0, 255};
        }
}
