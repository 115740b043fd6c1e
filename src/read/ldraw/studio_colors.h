/* The colour codes of BrickLink and its Studio. */
#ifndef EW_READ_LDRAW_STUDIO_COLORS_H
#define EW_READ_LDRAW_STUDIO_COLORS_H

#include "scene/color.h"

/* The code that Studio writes in LDraw files for one of BrickLink's. */
uint32_t ew_code_from_bricklink(uint32_t code);

/* For the codes that Studio writes and a library may lack: its own, and LDraw's newest. */
bool ew_studio_color(ew_color *color, ew_palette palette, uint32_t code);

#endif
