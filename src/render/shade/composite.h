/* Front-to-back compositing of layers, and the resolve of samples to pixels by a box filter. A
 * pixel keeps sums of light, and each sample its transmittance and tint. Faces are averaged in
 * linear light. Lines are averaged with them in its square root, as the eye weighs them: else a
 * thin dark line would be faint where it straddles two pixels, and would bead. */
#ifndef EW_RENDER_SHADE_COMPOSITE_H
#define EW_RENDER_SHADE_COMPOSITE_H

#include "render/shade/shader.h"

/* Pixels are composited in groups of this side, so a tile's side is a multiple of it. */
#define EW_PIXEL_GROUP 4

/* The side of a picture's tiles, in samples. */
static inline int32_t ew_tile_side(const ew_viewport *viewport)
{
    return EW_TILE_SIDE - EW_TILE_SIDE % (EW_PIXEL_GROUP * viewport->factor);
}

/* What the layers so far have left in a tile. A tile with one layer never touches it. */
typedef struct {
    _Alignas(64) float values[12 * EW_TILE_SIDE * EW_TILE_SIDE];
    int32_t due_lines[EW_PLANE_SIZE];
    uint8_t mask[EW_PLANE_SIZE]; /* the samples that further layers can change */
    ew_rect pixels;              /* of the tile: where all this is valid. Start with it empty */
} ew_accumulator;

/* Makes it clear in a window of the tile's samples. */
EW_DECLARE_WIDE(void, ew_accumulator_start, ew_accumulator *sums, ew_rect window, int32_t factor);

/* Puts a layer behind what is there. For a transparent one, the lines of `opaque` that are in front
 * of it go first, and are taken out of that; otherwise `opaque` is NULL. Returns the part of the
 * window that holds the layer's faces. */
EW_DECLARE_WIDE(ew_rect, ew_accumulate, ew_accumulator *sums, const ew_layer *layer,
                ew_layer *opaque);

/* Puts the last layer and the background behind it all, and writes the tile's pixels. */
EW_DECLARE_WIDE(void, ew_resolve, const ew_image *image, const ew_accumulator *sums,
                const ew_layer *layer);

#endif
