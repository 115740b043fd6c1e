/* What a diceable mesh keeps in its extras, and so in a cache. These come from files, so every
 * reader here checks them, and treats what is invalid as absent. */
#ifndef EW_DICE_SECTIONS_H
#define EW_DICE_SECTIONS_H

#include "dice/deformation.h"
#include "scene/builder.h"

#define EW_TAG_PASSES "PASS"    /* ew_pass */
#define EW_TAG_SETS "PSET"      /* ew_pass_set */
#define EW_TAG_NAMES "ATTN"     /* ew_attribute_name */
#define EW_TAG_VALUES "ATTV"    /* float: all the attributes of each vertex in turn */
#define EW_TAG_SYSTEMS "SYST"   /* char: a NUL ends each warp's spec, and another each system */
#define EW_TAG_WEIGHTS "WGHT"   /* float: for each vertex one for each system, which sum to 1 */
#define EW_TAG_REST "REST"      /* ew_rest_link */
#define EW_TAG_MAX_ERROR "STRA" /* one float, in a model */

/* A model's stored contours, which src/lines/ reads. They suit only the faces that they were found
 * on. */
#define EW_TAG_VIEWS "VIEW"
#define EW_STORED_VIEW_SIZE 40

#define EW_MAX_SYSTEMS 64
#define EW_MAX_SYSTEM_WARPS 32
#define EW_MAX_ATTRIBUTE_FLOATS 64

typedef struct {
    char name[60];
    uint32_t size;
} ew_attribute_name;

/* A mesh that was diced from a rest shape names it, so that later warps start from there. The rest
 * shape is a mesh of the same model that nothing places, with no creases or pairs. */
typedef struct {
    uint32_t mesh;
    float tolerance;
} ew_rest_link;

_Static_assert(sizeof(ew_pass) == 56 && sizeof(ew_pass_set) == 8 &&
                   sizeof(ew_attribute_name) == 64 && sizeof(ew_rest_link) == 8,
               "update man/edgewise-cache.5");

typedef struct {
    const ew_attribute_name *names;
    const float *values;
    uint32_t count, stride;
} ew_attributes;

typedef struct {
    const ew_warp_chain *systems;
    const float *weights;
    uint32_t count;
} ew_skin;

ew_attributes ew_mesh_attributes(const ew_mesh *mesh);

/* NULL for a mesh that is its own rest shape. */
const ew_rest_link *ew_mesh_rest_link(const ew_model *model, const ew_mesh *mesh);

/* The count is 0 for a mesh without a skin. Here, invalid data is an error. */
ew_status ew_mesh_skin(ew_skin *skin, const ew_mesh *mesh, ew_arena *arena, ew_error *error);

/* Stores the error bound that ew_model_straying gives. */
ew_status ew_store_max_error(ew_builder *builder, double distance);

#endif
