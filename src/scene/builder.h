/* The model builder, which every reader fills, and the ownership of a model's memory. */
#ifndef EW_SCENE_BUILDER_H
#define EW_SCENE_BUILDER_H

#include "base/map.h"

/* Limits on any model, far above real ones: the largest have a few hundred thousand instances. */
#define EW_MAX_NESTING 1000
#define EW_MAX_INSTANCES 16000000
#define EW_MAX_PRIMITIVES 1000000000 /* triangles and lines, with every instance counted */
#define EW_MAX_COORDINATE 1e9f       /* from the model's origin */
#define EW_MAX_ORIGIN 1e12

#define EW_METRES_PER_LDU 0.0004f

/* An empty model and the arena that is freed with it; NULL when memory runs out. */
ew_model *ew_model_new(void);
ew_arena *ew_model_arena(ew_model *model);

/* Gives a model as the result if the status is EW_OK, and else frees it. Returns the status. */
ew_status ew_model_hand_over(ew_model **result, ew_model *model, ew_status status);

/* Makes a model free another with itself, so that it may share the other's arrays. */
void ew_model_adopt(ew_model *model, ew_model *other);

/* Sets the model's totals and the AABBs of its groups, which are passed as writable. Refuses a
 * model that passes the limits above, on which every traversal relies. */
ew_status ew_model_compute_totals(ew_model *model, ew_group *groups, ew_arena *scratch,
                                  ew_error *error);

/* ---- The extra sections of a mesh or a model ---- */

static inline ew_section ew_section_of(const char *tag, const void *items, size_t count,
                                       size_t item_size)
{
    return (ew_section){{tag[0], tag[1], tag[2], tag[3]}, (uint32_t)item_size, count, items};
}

/* The section with that tag and size of item, or an empty one. */
ew_section ew_section_find(const ew_section *sections, uint32_t count, const char *tag,
                           size_t item_size);
#define EW_SECTION(owner, tag, type)                                                               \
    ew_section_find((owner)->extras, (owner)->extra_count, tag, sizeof(type))

/* Makes a new list that ends with the section, in place of any like it. Items are not copied. */
ew_status ew_section_put(const ew_section **sections, uint32_t *count, ew_section added,
                         ew_arena *arena);
#define EW_PUT_SECTION(owner, tag, items, count, arena)                                            \
    ew_section_put(&(owner)->extras, &(owner)->extra_count,                                        \
                   ew_section_of(tag, items, count, sizeof *(items)), arena)

/* ---- The builder ---- */

typedef struct {
    ew_model *model; /* the reader sets its title, category, up axis, unit, palette and extras */
    ew_arena *arena; /* the model's, for the arrays of its meshes */
    EW_LIST(ew_mesh) meshes;
    EW_LIST(ew_group) groups;
    EW_LIST(ew_placement) placements;
    EW_LIST(ew_transient) transients;
    EW_LIST(ew_step) steps;
    EW_LIST(ew_color) colors;
    EW_LIST(ew_note) notes;
    EW_LIST(char) text, assets;
    ew_map color_indices, text_offsets, noted, notes_by_file;
    ew_map textures, bitmaps; /* by the content of their files; the second are decoded ahead */
    size_t texture_pixels;
    bool has_points;  /* which are not drawn */
    bool is_finished; /* the model is whole, and the lists are not read */

    /* A reader subtracts the model's origin from what it reads. A model that still lies far from
     * zero is read again, with a better origin. */
    double least_shift; /* of the origin that is worth a second reading; a reader may raise it */
    bool may_stop;      /* a reader that can tell early may stop, and set the next two */
    bool has_stopped;
    ew_double3 shift;
} ew_builder;

/* The caller frees builder->model, whether the rest succeeds or not. */
ew_status ew_builder_start(ew_builder *builder, const char *name);

/* Text and colours are interned: equal ones share an offset or an index. */
ew_status ew_builder_text(uint32_t *offset, ew_builder *builder, const char *text);
ew_status ew_builder_color(uint32_t *index, ew_builder *builder, ew_color color);
ew_status ew_builder_mesh(uint32_t *index, ew_builder *builder, const ew_mesh *mesh);

/* Adds a group after all that it places. With no steps, it gets one. */
ew_status ew_builder_group(uint32_t *index, ew_builder *builder, const char *name,
                           ew_group_kind kind, const ew_placement *placements,
                           size_t placement_count, const ew_step *steps, size_t step_count);

/* Adds to the group that was added last. */
ew_status ew_builder_transient(ew_builder *builder, const ew_placement *placement,
                               uint32_t end_step);

/* Drops a note that repeats another, or passes the limit for its file. The subject may be NULL. */
ew_status ew_builder_note(ew_builder *builder, ew_note_kind kind, const char *file, size_t line,
                          const char *subject, const char *format, ...) EW_PRINTF(6);

/* Hands the lists to the model, and computes its totals. The last group is the root. */
ew_status ew_builder_finish(ew_builder *builder, ew_error *error);

#endif
