/* What the files of the parser share. parse.c dispatches lines to geometry.c (types 1 to 5), and to
 * color_def.c, texmap.c, pe_tex.c and editors.c (meta-commands); they all add to the block in
 * block.c. */
#ifndef EW_READ_LDRAW_PARSER_H
#define EW_READ_LDRAW_PARSER_H

#include "read/ldraw/timeline.h"
#include "read/ldraw/tokeniser.h"

#define EW_MAX_TEXMAP_NESTING 32

/* What editors have said of the next line. */
typedef struct {
    bool is_wanted; /* any of the rest is set */
    bool is_hidden, is_bent;
    uint32_t hidden_from; /* a step, or 0 */
    EW_LIST(ew_digest) labels;
} ew_next_line;

/* A flexible part whose shape has not come yet. */
typedef struct {
    ew_bytes name;
    uint32_t line; /* 0 if there is none */
    bool is_block; /* any geometry in the block is its shape */
} ew_flexible;

/* The state that is reset for each block. */
typedef struct {
    ew_block block;
    enum {
        EW_IN_PREAMBLE, /* before any FILE: all of a plain file */
        EW_IN_FILE,
        EW_IN_DATA,
        EW_IN_NOTHING
    } place;
    bool has_lines, has_geometry;

    enum {
        EW_BFC_UNKNOWN,
        EW_BFC_CERTIFIED,
        EW_BFC_UNCERTIFIED
    } bfc;
    bool clockwise, no_clip, invert_next;

    uint32_t section;
    uint32_t texmap_depth; /* counts a START that was refused too, so that its END matches */
    uint32_t outer_sections[EW_MAX_TEXMAP_NESTING];
    bool texmap_for_next;

    ew_print next_print; /* only its path is set */
    bool has_uvs;        /* the face that is being added */

    ew_block_slice slice; /* the open one, whose counts are not yet set */
    ew_step view;

    ew_next_line next;
    ew_flexible flexible;
    uint32_t stored_buffers; /* a bit for each */
    ew_event form;           /* of the open BUILD_MOD; else EW_EVENT_LINES */
    EW_LIST(ew_event) outer_forms;
    EW_LIST(ew_group_label) open_groups;
    ew_map group_names; /* by LDCad's numbers */

    ew_map name_indices;
} ew_block_state;

typedef struct {
    ew_arena *arena, *scratch;
    const char *path;
    ew_error *error;
    bool names_only;
    ew_ldraw_dialect dialect;
    uint32_t line;
    ew_block_state now;

    uint32_t *recent_points; /* a direct-mapped cache; welding joins what it misses */
    unsigned recent_shift;

    EW_LIST(ew_vec3) points;
    EW_LIST(ew_uv) uvs;
    EW_LIST(ew_line_state) states;
    EW_LIST(ew_soup_face) faces;
    EW_LIST(ew_soup_line) lines;
    EW_LIST(ew_subfile_ref) references;
    EW_LIST(ew_name) names;
    EW_LIST(ew_texmap) texmaps;
    EW_LIST(ew_print) prints;
    EW_LIST(ew_color_def) definitions;
    ew_timeline timeline;
    EW_LIST(char) base64;
    EW_LIST(ew_diagnostic) diagnostics, file_diagnostics;

    EW_LIST(ew_block) blocks;
    ew_map blocks_by_name;
} ew_parser;

/* From a position and three rows, as a line of type 1 has them. */
static inline ew_affine ew_affine_of_ldraw(const float n[static 12])
{
    return (ew_affine){
        {{n[3], n[4], n[5], n[0]}, {n[6], n[7], n[8], n[1]}, {n[9], n[10], n[11], n[2]}}};
}

/* block.c. A loss is a diagnostic for geometry that is left out, which makes a model incomplete. */
ew_status ew_parser_diagnose(ew_parser *parser, bool is_loss, const char *format, ...) EW_PRINTF(3);
#define EW_PARSER_WARN(parser, ...) ew_parser_diagnose(parser, false, __VA_ARGS__)
#define EW_PARSER_LOSE(parser, ...) ew_parser_diagnose(parser, true, __VA_ARGS__)
/* This kind is reported whichever of the file's blocks are used. The text must be a constant. */
ew_status ew_parser_warn_of_file(ew_parser *parser, const char *text);
ew_status ew_parser_name(uint32_t *index, ew_parser *parser, ew_bytes token, bool is_image);
ew_status ew_parser_end_step(ew_parser *parser);
ew_status ew_parser_event(ew_parser *parser, ew_event event);
void ew_parser_start_block(ew_parser *parser);
ew_status ew_parser_end_block(ew_parser *parser);

/* These take the line after its type or keyword. */
ew_status ew_parse_geometry(ew_parser *parser, int type, const char **at);
ew_status ew_parse_definition(ew_parser *parser, const char *at);
ew_status ew_parse_texmap(ew_parser *parser, const char *at);
ew_status ew_parse_print_path(ew_parser *parser, const char *at);
ew_status ew_parse_print(ew_parser *parser, const char *at);
ew_status ew_parse_clear(ew_parser *parser, const char *at);
ew_status ew_parse_buffer_exchange(ew_parser *parser, const char *at);
ew_status ew_parse_mlcad(ew_parser *parser, const char *at);
ew_status ew_parse_leocad(ew_parser *parser, const char *at);
ew_status ew_parse_lpub(ew_parser *parser, const char *at);
ew_status ew_parse_ldcad(ew_parser *parser, const char *at);
ew_status ew_parse_lsynth(ew_parser *parser, const char *at);

void ew_parser_end_texmap(ew_parser *parser);

/* Takes what follows a face's points. If that is texture coordinates, gives the face points of its
 * own that have them, and sets has_uvs; anything else gets a warning. */
ew_status ew_parse_uvs(ew_parser *parser, uint32_t *points, int count, const char *at);

/* After a line of type 1: applies what editors have said of it, if it has added a reference. */
ew_status ew_parser_apply_next(ew_parser *parser, bool has_placed);

/* Reports what editors have left open at the end of a block. */
ew_status ew_parser_check_unclosed(ew_parser *parser);

#endif
