/* Colour quantisation by leader clustering, with visual masking. Colours are taken from the most
 * noticeable to the least. Each follows a leader within its tolerance, or becomes one. So a flat
 * face keeps its colour, a gradient moves by a level, and the many blends along lines, where
 * contrast hides an error, share a few colours. Then stretches of pixels are made to repeat those
 * beside them, where the tolerances allow, for a lossless coder to find. There is no dither. */
#include "write/quantize.h"

#include "write/color_census.h"

#include <stdlib.h>

/* Past these, prediction compresses better than repetition. */
#define PIXELS_FOR_A_COLOR 8
#define COLORS_OF_ANY_PICTURE 4096
#define MOST_COLORS (1 << 19)
#define MOST_LEADERS 8192

/* An error of one level is hidden by a contrast of so many, to the nearest level. */
#define MASKING_RATIO 3

/* A shorter copy costs more than its pixels. */
#define SHORTEST_COPY 3

/* How a colour looks, in fields of ten bits: its red, green and blue on black, and then on white.
 * The bits above say whether it is clear, opaque or neither. */
typedef uint64_t appearance;

#define IN_EACH_FIELD UINT64_C(0x0004010040100401)
#define OPACITY_SHIFT 60

typedef struct {
    ew_image truth;
    uint8_t *tolerances; /* for each pixel, in levels */
    uint16_t *indices;   /* for each pixel */
    ew_rgba *colors;
    appearance *appearances; /* of the colours */
    uint32_t color_count;    /* 0 for a picture that has too many, as a photograph does */
} indexed_image;

typedef struct {
    uint32_t place; /* in the census */
    uint32_t pixels;
    uint32_t tolerance; /* the least of any of its pixels */
} color_use;

typedef struct {
    uint32_t place, length;
} color_run;

typedef struct {
    indexed_image *image;
    ew_color_census census;
    color_use *uses;
    EW_LIST(color_run) runs;
    /* Leaders are chained by their brightness. Links are indices, and EW_NONE ends a chain. */
    uint32_t newest[256], *older;
    ew_arena *arena;
} quantizer;

static uint8_t smaller(uint8_t a, uint8_t b)
{
    return a < b ? a : b;
}

static uint8_t larger(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

static uint8_t gap(uint8_t a, uint8_t b)
{
    return (uint8_t)(larger(a, b) - smaller(a, b));
}

/* ---- Appearances ---- */

static uint64_t levels_in_fields(ew_rgba color)
{
    return color.r | (uint64_t)color.g << 10 | (uint64_t)color.b << 20;
}

static appearance appearance_of(ew_rgba color)
{
    if (color.a == 255)
        return levels_in_fields(color) * (1 + (1 << 30)) | UINT64_C(2) << OPACITY_SHIFT;
    return levels_in_fields(ew_pixel_over(color, 0)) |
           levels_in_fields(ew_pixel_over(color, 255)) << 30 |
           (uint64_t)(color.a > 0) << OPACITY_SHIFT;
}

/* Compares all fields at once: the top bit of each survives unless a difference is too great. */
static bool look_alike(appearance a, appearance b, uint32_t tolerance)
{
    uint64_t tops = 512 * IN_EACH_FIELD, room = tops + tolerance * IN_EACH_FIELD;
    return ((room + a - b) & (room + b - a) & tops) == tops && !((a ^ b) >> OPACITY_SHIFT);
}

/* ---- Tolerances ---- */

/* The error that is hidden in each channel of an inner row, but for its ends. It is no more than
 * the pixel stands out from those on both sides of it, so a flat face beside a line has none. */
static void find_masking(uint8_t *restrict to, const uint8_t *restrict row, ptrdiff_t stride)
{
    const ptrdiff_t next = sizeof(ew_rgba);
    for (ptrdiff_t i = next; i < stride - next; i++) {
        uint8_t left = gap(row[i], row[i - next]), right = gap(row[i], row[i + next]);
        uint8_t up = gap(row[i], row[i - stride]), down = gap(row[i], row[i + stride]);
        uint8_t contrast = larger(larger(left, right), larger(up, down));
        uint8_t hidden = (uint8_t)((contrast + MASKING_RATIO / 2) / MASKING_RATIO);
        to[i] = smaller(hidden, larger(smaller(left, right), smaller(up, down)));
    }
}

static void tolerate(uint8_t *restrict tolerances, const ew_rgba *restrict masking, size_t count)
{
    for (size_t x = 0; x < count; x++) {
        const ew_rgba *at = &masking[x];
        uint8_t hidden = larger(larger(at->r, at->g), larger(at->b, at->a));
        tolerances[x] = smaller(1 + hidden, EW_MOST_TOLERANCE);
    }
}

static ew_status find_tolerances(uint8_t *tolerances, ew_arena *arena, const ew_image *image)
{
    ew_rgba *masking;
    EW_NEW_ZEROED(masking, arena, image->width);
    memset(tolerances, 1, ew_pixel_count(image));
    for (size_t y = 1; y + 1 < image->height; y++) {
        find_masking((uint8_t *)masking, (const uint8_t *)ew_image_row(image, y),
                     (ptrdiff_t)(image->width * sizeof(ew_rgba)));
        tolerate(tolerances + y * image->width, masking, image->width);
    }
    return EW_OK;
}

/* ---- Colours ---- */

/* It stops if the census fills up. */
static ew_status count_uses(bool *fits, quantizer *work)
{
    const ew_rgba *pixels = work->image->truth.pixels;
    for (size_t at = 0, count = ew_pixel_count(&work->image->truth); at < count;) {
        uint32_t known = work->census.count;
        color_run run = {ew_census_place(&work->census, pixels[at]),
                         ew_run_length(pixels + at, count - at)};
        *fits = run.place != EW_NONE;
        if (!*fits)
            break;
        color_use *use = &work->uses[run.place];
        if (run.place == known)
            *use = (color_use){run.place, 0, EW_MOST_TOLERANCE};
        use->pixels += run.length;
        for (uint32_t i = 0; i < run.length && use->tolerance > 1; i++)
            use->tolerance = smaller((uint8_t)use->tolerance, work->image->tolerances[at + i]);
        EW_PUSH(work->runs, work->arena, run);
        at += run.length;
    }
    return EW_OK;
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

/* ---- Leaders ---- */

/* It differs between two colours by no more than their levels do. */
static int brightness_of(ew_rgba color)
{
    ew_rgba dark = ew_pixel_over(color, 0);
    return (dark.r + dark.g + dark.b) / 3;
}

/* Of those within the tolerance, one of the nearest in brightness; or EW_NONE. */
static uint32_t find_leader(const quantizer *work, ew_rgba color, uint32_t tolerance)
{
    appearance own = appearance_of(color);
    int brightness = brightness_of(color);
    for (int step = 0; step <= 2 * (int)tolerance; step++) {
        int chain = brightness + (step % 2 ? -(step + 1) / 2 : step / 2);
        for (uint32_t at = chain >= 0 && chain <= 255 ? work->newest[chain] : EW_NONE;
             at != EW_NONE; at = work->older[at])
            if (look_alike(own, work->image->appearances[at], tolerance))
                return at;
    }
    return EW_NONE;
}

/* Gives each colour of the census its index. Returns the number of leaders, or 0 for too many. */
static uint32_t choose_leaders(uint16_t *index_of, quantizer *work)
{
    memset(work->newest, 0xFF, sizeof work->newest);
    uint32_t count = 0;
    for (const color_use *use = work->uses; use < work->uses + work->census.count; use++) {
        ew_rgba color = work->census.colors[use->place];
        uint32_t leader = find_leader(work, color, use->tolerance);
        if (leader == EW_NONE) {
            if (count == MOST_LEADERS)
                return 0;
            leader = count++;
            work->image->colors[leader] = color;
            work->image->appearances[leader] = appearance_of(color);
            work->older[leader] = work->newest[brightness_of(color)];
            work->newest[brightness_of(color)] = leader;
        }
        index_of[use->place] = (uint16_t)leader;
    }
    return count;
}

static ew_status index_pixels(quantizer *work)
{
    indexed_image *image = work->image;
    uint32_t count = work->census.count;
    qsort(work->uses, count, sizeof *work->uses, compare_uses);
    uint16_t *index_of;
    EW_NEW(index_of, work->arena, count);
    EW_NEW(work->older, work->arena, count);
    EW_NEW(image->colors, work->arena, count);
    EW_NEW(image->appearances, work->arena, count);
    EW_NEW(image->indices, work->arena, ew_pixel_count(&image->truth));
    image->color_count = choose_leaders(index_of, work);
    uint16_t *to = image->indices;
    for (size_t i = 0; image->color_count && i < work->runs.count; i++) {
        uint16_t index = index_of[work->runs.items[i].place];
        for (const uint16_t *end = to + work->runs.items[i].length; to < end; to++)
            *to = index;
    }
    return EW_OK;
}

/* ---- Copies ---- */

static bool accepts(const indexed_image *image, size_t pixel, uint16_t index)
{
    return image->indices[pixel] == index ||
           look_alike(appearance_of(image->truth.pixels[pixel]), image->appearances[index],
                      image->tolerances[pixel]);
}

/* How many pixels from `at` on could be copied from so far back, or 0 if plainly no more than
 * `to_beat`. A copy that is longer than its distance repeats itself. */
static size_t copy_length(const indexed_image *image, size_t at, size_t distance, size_t to_beat)
{
    size_t most = ew_pixel_count(&image->truth) - at, length = 0;
    const uint16_t *source = image->indices + at - distance;
    if (to_beat >= most || !accepts(image, at + to_beat, source[to_beat % distance]))
        return 0;
    for (size_t offset = 0; length < most && accepts(image, at + length, source[offset]); length++)
        offset = offset + 1 == distance ? 0 : offset + 1;
    return length;
}

/* Greedy LZ77 with approximate matches, along the slopes that lines commonly have. */
static void repeat_neighbours(indexed_image *image)
{
    static const struct {
        int left, up;
    } sources[] = {{1, 0}, {0, 1},  {1, 1}, {-1, 1}, {2, 1}, {-2, 1},
                   {1, 2}, {-1, 2}, {3, 1}, {-3, 1}, {4, 1}, {-4, 1}};
    for (size_t at = 0, count = ew_pixel_count(&image->truth); at < count;) {
        size_t longest = SHORTEST_COPY - 1, chosen = 0;
        for (size_t i = 0; i < EW_COUNT(sources); i++) {
            ptrdiff_t distance = sources[i].left + sources[i].up * (ptrdiff_t)image->truth.width;
            if (distance < 1 || (size_t)distance > at)
                continue;
            size_t length = copy_length(image, at, (size_t)distance, longest);
            if (length > longest) {
                longest = length;
                chosen = (size_t)distance;
            }
        }
        for (size_t end = at + (chosen ? longest : 1); at < end; at++)
            image->indices[at] = image->indices[at - chosen];
    }
}

ew_status ew_quantize(bool *is_quantized, ew_image *image, ew_arena *arena)
{
    size_t count = ew_pixel_count(image), most = COLORS_OF_ANY_PICTURE + count / PIXELS_FOR_A_COLOR;
    indexed_image indexed = {*image};
    EW_NEW(indexed.tolerances, arena, count);
    EW_TRY(find_tolerances(indexed.tolerances, arena, image));
    quantizer work = {&indexed, .arena = arena};
    EW_TRY(ew_census_start(&work.census, arena, most < MOST_COLORS ? (uint32_t)most : MOST_COLORS));
    EW_NEW(work.uses, arena, work.census.most);
    bool fits = false;
    EW_TRY(count_uses(&fits, &work));
    if (fits)
        EW_TRY(index_pixels(&work));
    *is_quantized = indexed.color_count > 0;
    if (!*is_quantized)
        return EW_OK;
    repeat_neighbours(&indexed);
    for (size_t i = 0; i < count; i++)
        image->pixels[i] = indexed.colors[indexed.indices[i]];
    return EW_OK;
}
