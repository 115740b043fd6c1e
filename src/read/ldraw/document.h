/* An LDraw file, parsed. It depends on nothing but the file's bytes, so that it can be cached. */
#ifndef EW_READ_LDRAW_DOCUMENT_H
#define EW_READ_LDRAW_DOCUMENT_H

#include "base/map.h"
#include "base/token.h"
#include "mesh/bake.h"
#include "scene/color.h"

typedef enum {
    EW_LDRAW_UNKNOWN,
    EW_LDRAW_MODEL,
    EW_LDRAW_PART,
    EW_LDRAW_SUBPART,
    EW_LDRAW_PRIMITIVE,
    /* Only for a search folder: a file there with no header is a part if a model names it, and
     * else a primitive. */
    EW_LDRAW_BY_USE,
} ew_ldraw_type;

/* BrickLink Studio writes -1 and -2 for 16 and 24, and in model2.ldr, BrickLink's colour codes. */
typedef enum {
    EW_PLAIN_LDRAW,
    EW_STUDIO_LDRAW,
    EW_BRICKLINK_LDRAW
} ew_ldraw_dialect;

/* The sections of a !TEXMAP, each numbered EW_SECTION_KINDS * the texmap's index + its kind. */
enum {
    EW_SECTION_TEXTURED,      /* always drawn */
    EW_SECTION_TEXTURED_ONLY, /* drawn if the image is there */
    EW_SECTION_FALLBACK,      /* drawn if it is not */
    EW_SECTION_KINDS
};

typedef struct {
    enum {
        EW_PLANAR,
        EW_CYLINDRICAL,
        EW_SPHERICAL
    } method;
    ew_vec3 point[3];
    float degrees[2];
    uint32_t image; /* in the block's names */
    uint32_t outer; /* the section that holds it, or EW_NONE */
    uint32_t line;
} ew_texmap;

/* One of Studio's prints: a PE_TEX_INFO, with the PE_TEX_PATH before it. */
typedef struct {
    const uint32_t *path; /* to its target: the number of a reference in each block on the way */
    uint32_t path_length;
    bool has_box;   /* or else it is only for faces that have their own coordinates */
    ew_affine box;  /* from a unit cube about 0,0,0 to the target's space */
    ew_uv min, max; /* of the image, in LDU from the middle of the box */
    ew_bytes image;
    uint32_t line;
} ew_print;

/* The parser's state at a line: its colour, texmap and BFC (back-face culling). */
typedef struct {
    uint32_t code;
    uint32_t defined;   /* how many of the block's colours are defined by then */
    uint32_t section;   /* or EW_NONE */
    uint16_t one_sided; /* BFC is certified, and clipping is on */
    uint16_t has_uvs;   /* for a print */
    uint32_t line;      /* where it is first used */
} ew_line_state;

/* A line of type 1. */
typedef struct {
    ew_affine matrix;
    ew_line_state state;
    uint32_t name; /* in the block's names */
    bool inverted; /* by BFC INVERTNEXT */
} ew_subfile_ref;

typedef struct {
    const char *written, *folded;
    ew_digest key; /* of the folded name */
    bool is_image;
} ew_name;

typedef struct {
    ew_named_color named;
    uint32_t edge_code; /* EW_NONE unless the edge is given as another colour */
    ew_digest digest;   /* of this definition and those before it */
    uint64_t codes;     /* the ew_code_bit of each of those */
} ew_color_def;

/* A colour code's bit in a 64-bit Bloom filter, which can show that two sets are disjoint. */
static inline uint64_t ew_code_bit(uint32_t code)
{
    return code == EW_CODE_MAIN || code == EW_CODE_EDGE ? 0 : (uint64_t)1 << code % 61;
}

/* Consecutive lines of a block. Its faces and lines use only its own points and states. */
typedef struct {
    ew_range points, states, faces, lines, references;
} ew_block_slice;

/* An interval of steps that show a slice. */
typedef struct {
    ew_block_slice slice;
    uint32_t step, end_step; /* the latter is EW_NONE if it stays in the finished block */
    bool is_back;            /* an earlier interval showed it too */
} ew_step_interval;

typedef struct {
    const char *text;
    uint32_t line;
    bool loses_geometry;
} ew_diagnostic;

/* A plain file, or one FILE or !DATA of an MPD. */
typedef struct {
    const char *name; /* NULL in a plain file */
    const char *title, *category;
    const ew_affine *preview; /* the placement that !PREVIEW gives, or NULL */
    ew_ldraw_type type;
    bool is_flexible_section;
    ew_bytes data; /* of !DATA; otherwise NULL */
    const ew_vec3 *points;
    const ew_uv *uvs; /* by point, for the faces whose states have them */
    const ew_line_state *states;
    const ew_soup_face *faces; /* anticlockwise; their materials are states */
    const ew_soup_line *lines;
    const ew_subfile_ref *references;
    const ew_name *names;
    const ew_texmap *texmaps;
    const ew_print *prints;
    const ew_color_def *definitions;
    const ew_diagnostic *diagnostics;
    const ew_step *steps;
    const ew_step_interval *intervals; /* those that stay come first, in order of step */
    ew_block_slice whole;
    bool has_removals;          /* so the finished block may be less than `whole` */
    bool has_bare_conditionals; /* see control_points.c */
    ew_map definitions_by_code; /* see color_def.c */
    uint32_t name_count, texmap_count, print_count, definition_count, diagnostic_count, step_count,
        interval_count;
} ew_block;

typedef struct {
    const ew_block *blocks, *model;
    size_t block_count;
    ew_map blocks_by_name; /* their indices, by the keys of names */
    ew_digest digest;      /* of the bytes */
} ew_document;

typedef struct {
    ew_bytes bytes;
    const char *path;
    bool names_only; /* faces and lines may be left out */
    ew_ldraw_dialect dialect;
} ew_ldraw_text;

/* The document refers to nothing but `arena`. The caller rewinds `scratch`. */
ew_status ew_ldraw_parse(const ew_document **result, ew_ldraw_text text, ew_arena *arena,
                         ew_arena *scratch, ew_error *error);

ew_status ew_name_make(ew_name *name, ew_arena *arena, ew_bytes text);

/* Turns a face's winding over, and keeps its first point. */
static inline void ew_face_reverse(ew_soup_face *face)
{
    const uint32_t *p = face->point;
    *face = p[3] == EW_NONE ? (ew_soup_face){{p[0], p[2], p[1], p[3]}, face->material}
                            : (ew_soup_face){{p[0], p[3], p[2], p[1]}, face->material};
}

/* The definition of a code among the first `defined` of a block, or NULL. */
const ew_color_def *ew_block_definition(const ew_block *block, uint32_t defined, uint32_t code);

#endif
