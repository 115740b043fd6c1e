/* Fills the draw list of a tile with the faces and lines that survive occlusion culling. */
#ifndef EW_RENDER_RASTER_RASTERISE_H
#define EW_RENDER_RASTER_RASTERISE_H

#include "render/raster/depth_buffer.h"
#include "render/raster/draw_list.h"
#include "render/raster/visible_set.h"

/* One thread's working memory. It is large, and ready for use when zeroed. */
typedef struct {
    ew_depth_buffer depth_buffer;
    ew_draw_list draw_list;
    EW_LIST(ew_screen_bounds) seen; /* the instances that were not culled */
    ew_arena arena;
    bool no_culling; /* turns occlusion culling off, to show that it changes no pixel */
} ew_rasteriser;

/* The tile, at most EW_TILE_SIDE each way, and the window are in the samples of the picture. What
 * lies outside the window may be left out. The draw list lasts until the next call. */
ew_status ew_rasterise(ew_rasteriser *rasteriser, const ew_visible_set *visible, ew_rect tile,
                       ew_rect window);

/* How far an instance of an earlier building step is faded, from 0 to 1. */
float ew_rasterise_fade(const ew_visible_set *visible, const ew_instance *instance);

/* `on_faces` is for lines that were found on the material's faces, not authored. */
ew_rgba ew_rasterise_line_color(const ew_instance *instance, const ew_material *material,
                                bool on_faces, const ew_render_style *style, float fade);

#endif
