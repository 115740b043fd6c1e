/* Greedy LZ77 with approximate matches. The candidates are the nearest pixels in two dimensions,
 * and a hash chain of the earlier places where a run of one colour began in the same way. A copy is
 * worth the runs that it finishes, since each would otherwise take a token of its own. */
#include "write/near_copies.h"

#include <assert.h>
#include <stdlib.h>

#define LONGEST_COPY 4096
#define HASH_BITS 13

/* Distances to the pixels nearby have the first codes: up to 7 rows up, 8 to the left and 7 to the
 * right. */
#define PLANE_CODES 120
#define PLANE_REACH 8
#define FURTHEST_COPY ((1 << 20) - PLANE_CODES)

/* Estimates, in bits. A copy from the left must cost no more than a literal, or a long run would be
 * measured anew at each pixel. */
#define RUN_BITS 6
#define LITERAL_BITS 6
#define COPY_BITS 2
#define BITS_FOR_A_CODE_BIT 2

/* How many candidates of each kind are tried at each effort. */
static const struct {
    uint8_t neighbours, chain_links;
} efforts[EW_MAX_EFFORT] = {{2, 2},   {4, 8},   {12, 8},   {20, 16},  {28, 16},
                            {44, 32}, {68, 64}, {96, 128}, {120, 255}};

typedef struct {
    int left, up;
} plane_offset;

typedef struct {
    uint32_t distance, length, code;
    int gain;
} copy;

typedef struct {
    uint32_t pixel, older;
} run_start;

typedef struct {
    ew_indexed_image *image;
    size_t count;
    uint32_t neighbours, chain_links;
    uint32_t plane_distances[PLANE_CODES];
    uint8_t plane_codes[PLANE_REACH][2 * PLANE_REACH]; /* by rows up, and 7 + pixels left */
    uint16_t *runs_ended;            /* before each pixel; only differences count, so it may wrap */
    uint32_t newest[1 << HASH_BITS]; /* places in `starts`, where 0 ends a chain */
    EW_LIST(run_start) starts;
} copy_finder;

/* ---- Distances ---- */

/* WebP's order: the nearest first; of equals, the steepest, and then the one to the left. */
static int rank_of(const plane_offset *at)
{
    return (at->left * at->left + at->up * at->up) * 32 + abs(at->left) * 2 + (at->left < 0);
}

static int compare_offsets(const void *a, const void *b)
{
    return rank_of(a) - rank_of(b);
}

static void list_plane(copy_finder *finder)
{
    plane_offset offsets[PLANE_CODES];
    for (int i = 0; i < PLANE_CODES; i++) {
        int cell = i + PLANE_REACH; /* of plane_codes, whose first ones are not behind */
        offsets[i] =
            (plane_offset){cell % (2 * PLANE_REACH) - (PLANE_REACH - 1), cell / (2 * PLANE_REACH)};
    }
    qsort(offsets, PLANE_CODES, sizeof *offsets, compare_offsets);
    for (int i = 0; i < PLANE_CODES; i++) {
        int distance = offsets[i].left + offsets[i].up * (int)finder->image->truth.width;
        finder->plane_distances[i] = distance < 1 ? 1 : (uint32_t)distance;
        finder->plane_codes[offsets[i].up][offsets[i].left + PLANE_REACH - 1] = (uint8_t)(i + 1);
    }
}

static uint32_t code_of_distance(const copy_finder *finder, uint32_t distance)
{
    uint32_t width = finder->image->truth.width, shifted = distance + PLANE_REACH - 1;
    uint32_t up = shifted / width, across = shifted % width;
    bool is_near = up < PLANE_REACH && across < 2 * PLANE_REACH && finder->plane_codes[up][across];
    return is_near ? finder->plane_codes[up][across] : distance + PLANE_CODES;
}

/* ---- Lengths ---- */

static uint64_t four_at(const uint16_t *indices)
{
    uint64_t four;
    memcpy(&four, indices, sizeof four);
    return four;
}

/* How many of the indices equal those from `source` on. It may miss the last three. */
static size_t count_equal(const uint16_t *indices, const uint16_t *source, size_t most)
{
    size_t length = 0;
    for (; length + 4 <= most; length += 4) {
        uint64_t differences = four_at(indices + length) ^ four_at(source + length);
        if (differences)
            return length + (size_t)__builtin_ctzll(differences) / 16;
    }
    return length;
}

/* A copy that is longer than its distance repeats itself. Its own pixels can stand for its source
 * only until one of them is to change. */
static uint32_t measure(const ew_indexed_image *image, size_t at, uint32_t distance, uint32_t most)
{
    assert(distance);
    const uint16_t *own = image->indices + at, *source = own - distance;
    uint32_t length = (uint32_t)count_equal(own, source, most);
    for (uint32_t offset = length < distance ? length : length % distance;
         length < most && ew_pixel_accepts(image, at + length, source[offset]);) {
        uint32_t left = most - length < distance - offset ? most - length : distance - offset;
        uint32_t more = 1 + (uint32_t)count_equal(own + length + 1, source + offset + 1, left - 1);
        length += more;
        offset = offset + more == distance ? 0 : offset + more;
    }
    return length;
}

/* ---- Choosing ---- */

static int runs_ended_by(const copy_finder *finder, size_t at, uint32_t length)
{
    return (uint16_t)(finder->runs_ended[at + length] - finder->runs_ended[at]);
}

/* Dearer candidates come later, so only a longer one can be better. A code of 0 is not yet known.
 */
static inline void try_copy(copy *best, const copy_finder *finder, size_t at, uint32_t distance,
                            uint32_t code)
{
    const ew_indexed_image *image = finder->image;
    size_t left = finder->count - at;
    uint32_t most = left < LONGEST_COPY ? (uint32_t)left : LONGEST_COPY;
    uint32_t probe = best->length < distance ? best->length : 0;
    if (distance > at || best->length == most ||
        !ew_pixel_accepts(image, at + probe, image->indices[at + probe - distance]))
        return;
    uint32_t length = measure(image, at, distance, most);
    if (length <= best->length)
        return;
    code = code ? code : code_of_distance(finder, distance);
    int bits = COPY_BITS + (32 - __builtin_clz(code)) * BITS_FOR_A_CODE_BIT;
    int gain = runs_ended_by(finder, at, length) * RUN_BITS - bits;
    if (gain >= best->gain && length > 1)
        *best = (copy){distance, length, code, gain};
}

static uint32_t hash_at(const uint16_t *indices)
{
    return ((uint32_t)indices[0] << 16 | indices[1]) * 0x9E3779B1U >> (32 - HASH_BITS);
}

/* A length of 0 if a literal is better. */
static copy choose_copy(const copy_finder *finder, size_t at, size_t next_run)
{
    copy best = {.gain = runs_ended_by(finder, at, 1) * RUN_BITS - LITERAL_BITS};
    for (uint32_t i = 0; i < finder->neighbours; i++)
        try_copy(&best, finder, at, finder->plane_distances[i], i + 1);
    if (next_run + 1 >= finder->count)
        return best;
    uint32_t link = finder->newest[hash_at(finder->image->indices + next_run)];
    for (uint32_t i = 0; link && i < finder->chain_links; i++) {
        run_start start = finder->starts.items[link];
        if (next_run - start.pixel > FURTHEST_COPY)
            break;
        try_copy(&best, finder, at, (uint32_t)(next_run - start.pixel), 0);
        link = start.older;
    }
    return best;
}

/* ---- Runs ---- */

/* The first start of a run from `at` on, or `end`. The picture's first pixel does not count. */
static size_t find_run(const uint16_t *indices, size_t at, size_t end)
{
    at += !at;
    at += count_equal(indices + at, indices + at - 1, end - at);
    while (at < end && indices[at] == indices[at - 1])
        at++;
    return at;
}

static ew_status note_runs(copy_finder *finder, ew_arena *arena, size_t at, size_t end)
{
    const uint16_t *indices = finder->image->indices;
    for (; (at = find_run(indices, at, end)) < end && at + 1 < finder->count; at++) {
        uint32_t *newest = &finder->newest[hash_at(indices + at)];
        EW_PUSH(finder->starts, arena, (run_start){(uint32_t)at, *newest});
        *newest = (uint32_t)finder->starts.count - 1;
    }
    return EW_OK;
}

static void count_runs(uint16_t *restrict ended, const uint16_t *restrict indices, size_t count)
{
    uint16_t runs = ended[0] = 0;
    for (size_t at = 1; at < count; at++)
        ended[at] = runs += indices[at] != indices[at - 1];
    ended[count] = runs + 1;
}

static void apply_copy(uint16_t *to, copy chosen)
{
    for (uint32_t done = 0, more; done < chosen.length; done += more) {
        uint32_t ready = chosen.distance + done, left = chosen.length - done;
        more = ready < left ? ready : left;
        memcpy(to + done, to - chosen.distance, more * sizeof *to);
    }
}

ew_status ew_find_near_copies(ew_pixel_tokens *tokens, ew_arena *arena, ew_indexed_image *image,
                              uint32_t effort)
{
    size_t count = ew_pixel_count(&image->truth);
    copy_finder finder = {image, count, efforts[effort - 1].neighbours,
                          efforts[effort - 1].chain_links};
    list_plane(&finder);
    EW_NEW(finder.runs_ended, arena, count + 1);
    count_runs(finder.runs_ended, image->indices, count);
    EW_PUSH(finder.starts, arena, (run_start){0});
    for (size_t at = 0, next_run = 0; at < count;) {
        next_run = find_run(image->indices, at > next_run ? at : next_run, count);
        copy best = choose_copy(&finder, at, next_run);
        apply_copy(image->indices + at, best);
        ew_pixel_token token = {best.length ? best.length : 1, best.code};
        EW_PUSH(*tokens, arena, token);
        EW_TRY(note_runs(&finder, arena, at, at + token.length));
        at += token.length;
    }
    return EW_OK;
}
