/* Colour quantisation by leader clustering, with visual masking. Colours are taken from the most
 * noticeable to the least. Each joins the nearest leader within its tolerance, or becomes one. So a
 * flat face keeps its exact colour, a gradient moves by a level or so, and the many blends along
 * lines, where contrast hides an error, share a few colours. There is no dither to compress. */
#include "write/quantize.h"

#include "write/color_census.h"

#include <stdlib.h>

#define MOST_LEADERS 256

/* With more colours than this, no palette would do. */
#define MOST_COLORS 32767

/* A pixel may be off by a level, and by one more for each so many that it differs from the pixels
 * round it. */
#define CONTRAST_FOR_A_LEVEL 8

/* How a colour looks: its red, green and blue on black, and then on white. */
#define LOOKS 6

typedef struct {
    uint32_t place; /* in the census */
    uint32_t pixels;
    uint32_t tolerance; /* in levels: the least of any of its pixels */
} color_use;

typedef struct {
    uint8_t looks[LOOKS][MOST_LEADERS];
    uint8_t kinds[MOST_LEADERS];
    ew_rgba colors[MOST_LEADERS];
    uint32_t count;
} leader_list;

static uint8_t gap(uint8_t a, uint8_t b)
{
    return (uint8_t)(a > b ? a - b : b - a);
}

static uint8_t larger(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

static uint8_t difference(ew_rgba a, ew_rgba b)
{
    return larger(larger(gap(a.r, b.r), gap(a.g, b.g)), larger(gap(a.b, b.b), gap(a.a, b.a)));
}

static uint32_t tolerance_at(const ew_image *image, uint32_t x, uint32_t y)
{
    const ew_rgba *at = ew_image_row(image, y) + x;
    ptrdiff_t left = x ? -1 : 0, right = x + 1 < image->width;
    ptrdiff_t up = y ? -(ptrdiff_t)image->width : 0,
              down = y + 1 < image->height ? image->width : 0;
    uint32_t contrast = larger(larger(difference(*at, at[left]), difference(*at, at[right])),
                               larger(difference(*at, at[up]), difference(*at, at[down])));
    return 1 + contrast / CONTRAST_FOR_A_LEVEL;
}

static uint32_t run_length(const ew_rgba *pixels, size_t most)
{
    uint32_t length = 1;
    while (length < most && ew_pixel_bits(pixels[length]) == ew_pixel_bits(*pixels))
        length++;
    return length;
}

/* False if there are too many colours. */
static bool count_uses(color_use *uses, ew_color_census *census, const ew_image *image)
{
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0, length; x < image->width; x += length) {
            const ew_rgba *run = ew_image_row(image, y) + x;
            length = run_length(run, image->width - x);
            uint32_t known = census->count, place = ew_census_place(census, *run);
            if (place == EW_NONE)
                return false;
            color_use *use = &uses[place];
            if (place == known)
                *use = (color_use){place, 0, EW_QUANTIZE_MOST_ERROR};
            use->pixels += length;
            uint32_t tolerance = use->tolerance > 1 ? tolerance_at(image, x + length / 2, y) : 1;
            if (tolerance < use->tolerance)
                use->tolerance = tolerance;
        }
    return true;
}

static int compare_uses(const void *left, const void *right)
{
    const color_use *a = left, *b = right;
    if (a->tolerance != b->tolerance)
        return a->tolerance < b->tolerance ? -1 : 1;
    if (a->pixels != b->pixels)
        return a->pixels > b->pixels ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

/* Returns the leader that stands for a colour, or EW_NONE if it needs a new one and there is no
 * room. */
static uint32_t follow_or_lead(leader_list *leaders, ew_rgba color, uint32_t tolerance)
{
    ew_rgba dark = ew_pixel_over(color, 0), light = ew_pixel_over(color, 255);
    uint8_t looks[LOOKS] = {dark.r, dark.g, dark.b, light.r, light.g, light.b};
    uint8_t kind = (uint8_t)((color.a > 0) + (color.a == 255)), distances[MOST_LEADERS],
            least = 255;
    for (uint32_t i = 0; i < MOST_LEADERS; i++)
        distances[i] = leaders->kinds[i] == kind ? 0 : 255;
    for (int look = 0; look < LOOKS; look++)
        for (uint32_t i = 0; i < MOST_LEADERS; i++)
            distances[i] = larger(distances[i], gap(leaders->looks[look][i], looks[look]));
    for (uint32_t i = 0; i < MOST_LEADERS; i++)
        least = distances[i] < least ? distances[i] : least;
    if (least <= tolerance)
        return (uint32_t)((uint8_t *)memchr(distances, least, MOST_LEADERS) - distances);
    if (leaders->count == MOST_LEADERS)
        return EW_NONE;
    for (int look = 0; look < LOOKS; look++)
        leaders->looks[look][leaders->count] = looks[look];
    leaders->kinds[leaders->count] = kind;
    leaders->colors[leaders->count] = color;
    return leaders->count++;
}

/* False if there would be too many leaders. */
static bool choose_leaders(ew_rgba *replacements, const color_use *uses,
                           const ew_color_census *census)
{
    leader_list leaders = {0};
    memset(leaders.kinds, UINT8_MAX, sizeof leaders.kinds); /* no colour follows an empty place */
    for (const color_use *use = uses; use < uses + census->count; use++) {
        uint32_t leader = follow_or_lead(&leaders, census->colors[use->place], use->tolerance);
        if (leader == EW_NONE)
            return false;
        replacements[use->place] = leaders.colors[leader];
    }
    return true;
}

ew_status ew_quantize(bool *is_done, ew_image *image, ew_arena *arena)
{
    size_t count = ew_pixel_count(image);
    ew_color_census census;
    EW_TRY(ew_census_start(&census, arena, count < MOST_COLORS ? (uint32_t)count : MOST_COLORS));
    color_use *uses;
    EW_NEW(uses, arena, census.most);
    *is_done = count_uses(uses, &census, image);
    if (!*is_done)
        return EW_OK;
    qsort(uses, census.count, sizeof *uses, compare_uses);
    ew_rgba *replacements;
    EW_NEW(replacements, arena, census.count);
    *is_done = choose_leaders(replacements, uses, &census);
    for (size_t at = 0; *is_done && at < count;) {
        ew_rgba color = replacements[ew_census_place(&census, image->pixels[at])];
        for (size_t end = at + run_length(image->pixels + at, count - at); at < end; at++)
            image->pixels[at] = color;
    }
    return EW_OK;
}
