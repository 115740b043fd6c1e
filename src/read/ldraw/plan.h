/* Decides which references stay instances and which are flattened into meshes. It touches no
 * geometry, so a model that is too large is refused before the memory is taken. */
#ifndef EW_READ_LDRAW_PLAN_H
#define EW_READ_LDRAW_PLAN_H

#include "read/ldraw/link.h"

/* The colours that the files above have defined. */
typedef struct ew_color_scope {
    const struct ew_color_scope *outer;
    const ew_block *block;
    uint32_t defined;
    ew_digest digest; /* this and the next take in the outer scopes */
    uint64_t codes;
} ew_color_scope;

/* A !TEXMAP whose image was found, as it applies to some block. */
typedef struct {
    const ew_texmap *map; /* NULL if there is none */
    const ew_link_node *image;
    ew_affine to_map; /* from that block's space to the texmap's */
} ew_bound_texmap;

/* A print that has reached its target. */
typedef struct {
    bool is_projected; /* it has a box, which is not flat */
    ew_vec3 half_size; /* of that */
} ew_placed_print;

/* A list of the prints that may lie on a block or on what it refers to; earlier ones lie on top. */
typedef struct ew_bound_print {
    const struct ew_bound_print *next;
    const ew_print *print;
    ew_print_state *state;
    uint32_t depth;                /* how much of its path has been followed */
    const ew_placed_print *placed; /* NULL until that is all */
    /* From the block's space to that of the block that has the print; once placed, to its box's. */
    ew_affine matrix;
} ew_bound_print;

/* What a block inherits from the references that lead to it from its group. */
typedef struct {
    ew_affine matrix;
    ew_color color;
    const ew_color_scope *colors;
    const ew_bound_texmap *decal; /* or NULL */
    const ew_bound_print *prints;
    bool inverted, may_cull;
} ew_ldraw_context;

/* The faces and lines of a slice, to be flattened into a mesh. */
typedef struct ew_placed_slice {
    struct ew_placed_slice *next;
    const ew_link_node *node;
    const ew_block_slice *slice;
    ew_ldraw_context context;
} ew_placed_slice;

typedef struct ew_variant ew_variant;

/* It places a variant, or else the mesh that is made of a list of slices. */
typedef struct {
    ew_variant *variant;
    ew_placed_slice *slices;
    ew_affine matrix;
    ew_color color;
    const ew_step_interval *when;
    const ew_mesh *baked; /* of the slices, if ew_bake_in_parallel has made it */
} ew_planned_placement;

/* A node in one context, which becomes a group. */
struct ew_variant {
    const ew_link_node *node;
    ew_affine stretch; /* baked in, since placements are rigid; usually the identity */
    ew_group_kind kind;
    EW_LIST(ew_planned_placement) placements;
    uint32_t group; /* once it is built */
};

typedef struct {
    const ew_source *source;
    const ew_ldraw_input *from;
    ew_builder *builder; /* these two are the source's */
    ew_arena *scratch;
    ew_arena *baking;               /* scratch for one mesh */
    EW_LIST(ew_variant *) variants; /* each after those that it places */
    ew_map variants_by_key, missing, print_textures;
    EW_LIST(const ew_link_node *) printed; /* those that have prints */
    size_t references;                     /* these two count toward the limits on expansion */
    double primitives;
} ew_plan;

ew_status ew_plan_model(ew_plan *plan, ew_link_node *root);

/* material.c. A fault in a library file is a milder note than one in the model's own. */

ew_status ew_note_fault(const ew_plan *plan, const ew_link_node *node, uint32_t line,
                        const char *format, ...) EW_PRINTF(4);

/* The colour of a line, which is inherited only if the context's is. */
ew_status ew_state_color(ew_color *color, const ew_plan *plan, const ew_link_node *node,
                         const ew_line_state *state, const ew_ldraw_context *context);

/* Whether a line is drawn, and if so with what texture. */
bool ew_state_decal(ew_bound_texmap *decal, const ew_link_node *node, const ew_line_state *state,
                    const ew_ldraw_context *context);

/* Checks the images of a block's texmaps, and copies the good ones to the model. */
ew_status ew_prepare_images(ew_plan *plan, const ew_link_node *node);

/* The texture coordinates of a face, given as the four indices of an ew_soup_face. */
void ew_project_face(ew_uv *uvs, const ew_bound_texmap *decal, const ew_vec3 *points,
                     const uint32_t *face);

/* print.c */

/* Checks the images of a block's prints, and copies the good ones to the model. */
ew_status ew_prepare_prints(ew_plan *plan, ew_link_node *node);

/* Puts a block's own prints in front of a list. */
ew_status ew_bind_prints(const ew_bound_print **list, const ew_plan *plan,
                         const ew_link_node *node);

/* Those of a list that go on through one of a block's references. */
ew_status ew_inherit_prints(const ew_bound_print **inner, const ew_plan *plan,
                            const ew_bound_print *outer, const ew_link_node *node,
                            const ew_subfile_ref *reference);

/* When all is baked. */
ew_status ew_note_lost_prints(const ew_plan *plan);

/* control_points.c. The lines are the soup's own. */
ew_status ew_supply_control_points(ew_soup *soup, ew_soup_line *lines, ew_arena *scratch);

/* soup.c */
ew_status ew_bake_slices(ew_mesh *mesh, const ew_plan *plan, const ew_placed_slice *slices);
ew_status ew_bake_soup(ew_mesh *mesh, const ew_plan *plan, const ew_soup *soup);

/* parallel_bake.c */
ew_status ew_bake_in_parallel(const ew_plan *plan);

/* baked_part.c: brings in a model from a baked library as the variant's group. */
bool ew_needs_baking_again(const ew_plan *plan, const ew_variant *variant);
ew_status ew_add_baked_part(const ew_plan *plan, ew_variant *variant);

#endif
