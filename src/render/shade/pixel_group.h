/* A group of pixels as a vector, with a lane for each: its samples, and the colours of their faces.
 */
#ifndef EW_RENDER_SHADE_PIXEL_GROUP_H
#define EW_RENDER_SHADE_PIXEL_GROUP_H

#include "render/shade/composite.h"
#include "render/shade/lighting.h"

#define EW_GROUP_ROWS (EW_WIDTH / EW_PIXEL_GROUP)

/* A vector of pixels. The usual factors are compiled as constants. */
typedef struct {
    int32_t x, y; /* of the first, in the tile's pixels */
    int32_t factor, samples;
} ew_pixel_group;

#define EW_FOR_EACH_SAMPLE(k, group)                                                               \
    _Pragma("GCC unroll 4") for (int32_t k = 0; k < (group).samples; k++)

/* The pixels of the groups that a window of samples meets. */
static inline ew_rect ew_whole_groups(ew_rect window, int32_t factor)
{
    return ew_rect_scale(ew_rect_cells(window, (uint32_t)(EW_PIXEL_GROUP * factor)),
                         EW_PIXEL_GROUP);
}

#define EW_FOR_EACH_GROUP(group, pixels, side)                                                     \
    for (ew_pixel_group group = {0, (pixels).top, side, (side) * (side)};                          \
         group.y < (pixels).bottom; group.y += EW_GROUP_ROWS)                                      \
        for (group.x = (pixels).left; group.x < (pixels).right; group.x += EW_PIXEL_GROUP)

EW_SIMD_INLINE size_t ew_sample_index(ew_pixel_group group, int32_t lane, int32_t sample)
{
    int32_t x = (group.x + lane % EW_PIXEL_GROUP) * group.factor + sample % group.factor;
    int32_t y = (group.y + lane / EW_PIXEL_GROUP) * group.factor + sample / group.factor;
    return (size_t)EW_SAMPLE_INDEX(x, y);
}

EW_SIMD_INLINE ew_i32xn ew_greatest_sample(const ew_i32xn *numbers, ew_pixel_group group)
{
    ew_i32xn most = {0};
    EW_FOR_EACH_SAMPLE (k, group)
        most = ew_i32xn_max(most, numbers[k]);
    return most;
}

/* out[k] gets sample k of each pixel. Returns whether any is not 0. */
EW_SIMD_INLINE bool ew_load_samples(ew_i32xn *out, const int32_t *plane, ew_pixel_group group)
{
    if (group.factor == 2) {
#define EW_PIXEL_QUAD(x, q) EW_SAMPLE_INDEX(2 * (x), (q) / 2) / 4
#define EW_PIXEL_ROW(q)                                                                            \
    EW_PIXEL_QUAD(0, q), EW_PIXEL_QUAD(1, q), EW_PIXEL_QUAD(2, q), EW_PIXEL_QUAD(3, q)
        const uint32_t quads[] = {EW_EACH_QUAD(EW_PIXEL_ROW)};
        ew_gather_records((ew_f32xn *)out, plane + ew_sample_index(group, 0, 0), 4, quads, 1);
        return ew_mask_lanes((out[0] | out[1] | out[2] | out[3]) != 0);
    }
    int32_t all = 0;
    EW_FOR_EACH_SAMPLE (k, group) {
        int32_t values[EW_WIDTH];
        for (int32_t lane = 0; lane < EW_WIDTH; lane++)
            all |= values[lane] = plane[ew_sample_index(group, lane, k)];
        out[k] = *(ew_i32xn *)values;
    }
    return all;
}

EW_SIMD_INLINE ew_rgbaxn ew_gather_colors(const void *colors, ew_i32xn indices)
{
    ew_f32xn words[4];
    ew_gather_quads(words, colors, indices);
    return (ew_rgbaxn){{words[0], words[1], words[2]}, words[3]};
}

/* Where faces are shaded, in the samples of the tile. */
typedef struct {
    ew_f32xn x, y;
    float size; /* of a pixel */
} ew_centroids;

/* Takes ew_face_shading, and replaces those that vary by their colours. */
void EW_WIDE(ew_shade_varying)(ew_rgbaxn *colors, const ew_layer *layer, const ew_centroids *at);

/* A centroid lies within its face, where the middle of a pixel might not. */
EW_SIMD_INLINE ew_centroids ew_find_centroids(const ew_i32xn *faces, ew_i32xn face,
                                              ew_pixel_group group)
{
    ew_i32xn sums = {0}; /* ten bits each: the count, the sum of x, and that of y */
    EW_FOR_EACH_SAMPLE (k, group)
        sums += (faces[k] == face) & (1 | k % group.factor << 10 | k / group.factor << 20);
    ew_f32xn share = 1 / EW_FLOATS(sums & 1023);
    ew_f32xn x = EW_FLOATS((group.x + (EW_LANE_INDEX & 3)) * group.factor);
    ew_f32xn y = EW_FLOATS((group.y + (EW_LANE_INDEX >> 2)) * group.factor);
    return (ew_centroids){x + 0.5f + EW_FLOATS(sums >> 10 & 1023) * share,
                          y + 0.5f + EW_FLOATS(sums >> 20) * share, (float)group.factor};
}

/* Of one face in each pixel, whose samples are `faces`. */
EW_SIMD_INLINE ew_rgbaxn ew_face_colors(const ew_layer *layer, const ew_i32xn *faces, ew_i32xn face,
                                        ew_pixel_group group)
{
    ew_rgbaxn color = ew_gather_colors(layer->faces.items, face);
    if (!ew_mask_lanes(color.alpha < 0))
        return color;
    ew_centroids at = ew_find_centroids(faces, face, group);
    ew_rgbaxn shaded = color;
    EW_WIDE(ew_shade_varying)(&shaded, layer, &at);
    return shaded;
}

#endif
