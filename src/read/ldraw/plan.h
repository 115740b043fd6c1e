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

/* A texture that is being projected. */
typedef struct {
    const ew_texmap *map; /* NULL if there is none */
    const ew_node *image;
    ew_affine to_map; /* from the space of the block at hand to that of the map's */
} ew_paint;

/* What a block inherits from the references that lead to it from its group. */
typedef struct {
    ew_affine matrix;
    ew_color color;
    const ew_color_scope *colors;
    const ew_paint *paint; /* or NULL */
    bool inverted, may_cull;
} ew_context;

/* Some faces and lines of a mesh. */
typedef struct ew_piece {
    struct ew_piece *next;
    const ew_node *node;
    const ew_span *span;
    ew_context context;
} ew_piece;

typedef struct ew_variant ew_variant;

/* A placement to be: of a variant, or else of a mesh of pieces. */
typedef struct {
    const ew_variant *variant;
    ew_piece *pieces;
    ew_affine matrix;
    ew_color color;
    const ew_showing *when;
} ew_slot;

/* A group to be: a node in one context. */
struct ew_variant {
    const ew_node *node;
    ew_affine stretch; /* what no placement can carry: the identity, unless it is not rigid */
    ew_group_kind kind;
    EW_LIST(ew_slot) slots;
    uint32_t group; /* once it is built */
};

typedef struct {
    const ew_source *source;
    const ew_ldraw_source *from;
    ew_builder *builder; /* these two are the source's */
    ew_arena *scratch;
    EW_LIST(ew_variant *) variants; /* each after those that it places */
    ew_map variants_by_key, missing;
    size_t references; /* these two are what has been spent of the limits */
    double primitives;
} ew_plan;

ew_status ew_plan_model(ew_plan *plan, ew_node *root);

/* style.c */

ew_status ew_note_fault(const ew_plan *plan, const ew_node *node, uint32_t line, const char *format,
                        ...) EW_PRINTF(4);

/* The colour of a line, which is inherited only if the context's is. */
ew_status ew_style_color(ew_color *color, const ew_plan *plan, const ew_node *node,
                         const ew_style *style, const ew_context *context);

/* Whether a line is drawn, and if so with what texture. */
bool ew_style_paint(ew_paint *paint, const ew_node *node, const ew_style *style,
                    const ew_context *context);

/* Checks the images of a block's texmaps, and copies the good ones to the model. */
ew_status ew_prepare_images(ew_plan *plan, const ew_node *node);

/* The texture coordinates of a face, from its corners in its block's space. */
void ew_project_face(ew_uv *uvs, const ew_paint *paint, const ew_vec3 *corners, int count);
uint32_t ew_texmap_flags(const ew_texmap *map);

/* soup.c */
ew_status ew_bake_pieces(uint32_t *index, const ew_plan *plan, const ew_piece *pieces);
ew_status ew_bake_soup(ew_mesh *mesh, const ew_plan *plan, const ew_soup *soup);

/* reuse.c: brings in a model from a baked library as the variant's group. */
bool ew_needs_baking_again(const ew_plan *plan, const ew_variant *variant);
ew_status ew_reuse_baked(const ew_plan *plan, ew_variant *variant);

#endif
