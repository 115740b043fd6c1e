/* The direction from which a group is best seen. */
#ifndef EW_SCENE_AUTO_VIEW_H
#define EW_SCENE_AUTO_VIEW_H

#include "base/arena.h"

/* One ew_affine, in a model: the placement that LDraw's !PREVIEW gives its root. */
#define EW_TAG_PREVIEW "PRVW"

typedef struct {
    float latitude, longitude;
    ew_affine rotation; /* of the group, before it is seen from there */
} ew_aspect;

/* `scratch` is rewound. */
ew_status ew_choose_aspect(ew_aspect *aspect, const ew_model *model, uint32_t group,
                           ew_arena *scratch);

/* Puts the chosen angles in place of `auto_direction`, so that they hold for any shape of the
 * model. A !PREVIEW does so already, and is left. */
ew_status ew_settle_direction(ew_view *view, const ew_model *model, uint32_t group,
                              ew_arena *scratch);

/* Gives a model that is made from another the !PREVIEW of that one. */
ew_status ew_model_inherit_preview(ew_model *model, const ew_model *source);

#endif
