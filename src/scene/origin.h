/* A floating origin: a model that lies far from zero is stored relative to a point near it. */
#ifndef EW_SCENE_ORIGIN_H
#define EW_SCENE_ORIGIN_H

#include "base/double3.h"
#include "scene/builder.h"

/* True if the box is so far from zero that floats lose precision. Gives a round point near it. */
bool ew_origin_for(ew_double3 *origin, ew_double3 min, ew_double3 max);

static inline bool ew_origin_for_box(ew_double3 *origin, ew_box box)
{
    return ew_origin_for(origin, d3_of(box.min), d3_of(box.max));
}

/* One origin cannot serve small objects that lie far apart, so this notes the meshes that have lost
 * their precision. If all have, the model is incomplete. */
ew_status ew_note_imprecise_meshes(ew_builder *builder);

static inline bool ew_has_origin(const ew_model *model)
{
    return d3_largest(model->origin) != 0;
}

#endif
