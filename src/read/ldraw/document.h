/* An LDraw file, parsed. It depends on nothing but the file's bytes, so that it can be kept. */
#ifndef EW_READ_LDRAW_DOCUMENT_H
#define EW_READ_LDRAW_DOCUMENT_H

#include "base/map.h"
#include "base/token.h"
#include "mesh/bake.h"
#include "scene/color.h"

typedef enum {
    EW_ROLE_UNKNOWN,
    EW_ROLE_MODEL,
    EW_ROLE_PART,
    EW_ROLE_SUBPART,
    EW_ROLE_PRIMITIVE,
} ew_role;

/* A line's place in a !TEXMAP. A section is EW_SECTION_KINDS times the texmap, plus one of these.
 */
enum {
    EW_SECTION_PAINTED,      /* always drawn */
    EW_SECTION_PAINTED_ONLY, /* drawn if the image is there */
    EW_SECTION_FALLBACK,     /* drawn if it is not */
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

/* All that bears on a line besides its points. */
typedef struct {
    uint32_t code;
    uint32_t defined; /* how many of the block's colours are defined by then */
    uint32_t section; /* or EW_NONE */
    uint32_t one_sided;
    uint32_t line; /* where it is first used */
} ew_style;

typedef struct {
    ew_affine matrix;
    ew_style style;
    uint32_t name; /* in the block's names */
    bool inverted;
} ew_reference;

typedef struct {
    const char *written, *folded;
    ew_digest key; /* of the folded name */
    bool is_image;
} ew_name;

typedef struct {
    ew_named_color named;
    uint32_t edge_code; /* EW_NONE unless the edge is given as another colour */
    ew_digest digest;   /* of this definition and those before it */
    uint64_t codes;     /* the bits of the same */
} ew_definition;

/* One of 64 bits, so that sets of codes can be told to have none in common. */
static inline uint64_t ew_code_bit(uint32_t code)
{
    return code == EW_CODE_MAIN || code == EW_CODE_EDGE ? 0 : (uint64_t)1 << code % 61;
}

/* Some lines, or a whole block. Its faces and lines use only its own points and styles. */
typedef struct {
    ew_range points, styles, faces, lines, references;
} ew_span;

/* A span, and the steps that show it. */
typedef struct {
    ew_span span;
    uint32_t step, end_step; /* the latter is EW_NONE if it stays in the finished block */
    bool is_back;            /* an earlier showing has ended */
} ew_showing;

typedef struct {
    const char *text;
    uint32_t line;
    bool loses_geometry;
} ew_fault;

/* A plain file, or one FILE or !DATA of an MPD. */
typedef struct {
    const char *name; /* NULL in a plain file */
    const char *title, *category;
    ew_role role;
    bool is_flexible_section;
    ew_bytes data; /* of !DATA; otherwise NULL */
    const ew_vec3 *points;
    const ew_style *styles;
    const ew_soup_face *faces; /* anticlockwise; their materials are styles */
    const ew_soup_line *lines;
    const ew_reference *references;
    const ew_name *names;
    const ew_texmap *texmaps;
    const ew_definition *definitions;
    const ew_fault *faults;
    const ew_step *steps;
    const ew_showing *showings; /* those that stay come first, in order of step */
    ew_span whole;
    bool takes_away;            /* so the finished block may be less than the whole */
    ew_map definitions_by_code; /* see definition.c */
    uint32_t name_count, texmap_count, definition_count, fault_count, step_count, showing_count;
} ew_block;

typedef struct {
    const ew_block *blocks, *model;
    ew_map blocks_by_name; /* their indices, by the keys of names */
    ew_digest digest;      /* of the bytes */
} ew_document;

typedef struct {
    ew_bytes bytes;
    const char *path;
    bool names_only; /* faces and lines may be left out */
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
const ew_definition *ew_block_definition(const ew_block *block, uint32_t defined, uint32_t code);

#endif
