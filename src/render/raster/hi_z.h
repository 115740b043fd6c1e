/* Occlusion culling against the depths of a visibility buffer, with one level of hierarchical Z
 * (Greene, Kass and Miller, 1993). The tests are conservative, so they change no sample. */
#ifndef EW_RENDER_RASTER_HI_Z_H
#define EW_RENDER_RASTER_HI_Z_H

#include "base/f32xn.h"
#include "render/visibility.h"

#define EW_HI_Z_CELLS (EW_TILE_SIDE / 16)

typedef struct {
    /* A lower bound for each cell of 4 by 4 blocks. It is updated lazily, by the tests that find it
     * too low, which is safe because samples only ever come nearer. */
    float cells[EW_HI_Z_CELLS][EW_HI_Z_CELLS];
    const float *depth;
    ew_rect window;
    float absolute_error, relative_error;
} ew_hi_z;

/* Whether something at that depth may be visible anywhere in the rectangle. */
bool EW_WIDE(ew_rect_may_show)(ew_hi_z *hi_z, ew_rect rect, float reversed_z);

/* The same for the contents of a box from ew_project_box, dilated by `reach` samples and biased. */
bool EW_WIDE(ew_box_may_show)(ew_hi_z *hi_z, const ew_vec3x8 *corners, float reach,
                              ew_depth_bias bias);

#endif
