/* libedgewise: read 3D models, precompute their lines, cache them and draw them.
 *
 * The library never prints or exits. A handle belongs to one thread at a time; separate handles
 * work on separate threads, and a model may be read by many. Results come first in argument
 * lists, and are set only on EW_OK. Every _free function accepts NULL. */
#ifndef EDGEWISE_H
#define EDGEWISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

const char *ew_version(void);

/* ---- Errors ---- */

typedef enum {
    EW_OK,
    EW_BAD_INPUT,
    EW_BAD_ARGUMENT,
    EW_OVER_LIMIT,
    EW_IO_ERROR,
    EW_UNAVAILABLE, /* OpenGL, or another library that is loaded at first use */
    EW_NO_MEMORY,   /* the one failure that leaves its ew_error untouched */
} ew_status;

typedef struct {
    char where[512]; /* "file", "file:line" or empty */
    char text[1024];
} ew_error;

/* ---- Geometry ---- */

#define EW_NONE UINT32_MAX

typedef struct {
    float u, v; /* right and down from an image's top left */
} ew_uv;

typedef struct {
    float x, y, z;
} ew_vec3;

typedef struct {
    double x, y, z;
} ew_double3;

typedef struct {
    ew_vec3 min, max; /* empty when min.x > max.x */
} ew_box;

typedef struct {
    float row[3][4]; /* p' = row . (p, 1) */
} ew_affine;

typedef struct {
    uint32_t first, count;
} ew_range;

typedef struct {
    uint64_t low, high;
} ew_digest;

/* ---- Colours ---- */

typedef struct {
    uint8_t r, g, b, a; /* sRGB, straight alpha */
} ew_rgba;

typedef enum {
    EW_COLOR_FIXED,
    EW_COLOR_INHERITED,      /* LDraw's 16: the colour that the placement above gives */
    EW_COLOR_INHERITED_EDGE, /* LDraw's 24: that colour's edge */
} ew_color_source;

typedef enum {
    EW_FINISH_PLAIN,
    EW_FINISH_CHROME,
    EW_FINISH_PEARL,
    EW_FINISH_RUBBER,
    EW_FINISH_MATTE_METAL,
    EW_FINISH_METAL,
    EW_FINISH_GLITTER,
    EW_FINISH_SPECKLE,
    EW_FINISH_FABRIC,
} ew_finish;

typedef struct {
    ew_rgba face, edge;
    uint32_t code;  /* LDraw's code, or 0x2RRGGBB */
    uint8_t source; /* ew_color_source */
    uint8_t finish; /* ew_finish */
    uint8_t luminance;
    uint8_t reserved;
} ew_color;

typedef struct {
    ew_color color;
    char name[48];
} ew_named_color;

typedef struct {
    const ew_named_color *colors; /* in order of code */
    uint32_t count;
} ew_palette;

/* ---- Meshes ---- */

typedef struct {
    uint32_t vertex[3]; /* anticlockwise from the front */
} ew_triangle;

typedef struct {
    uint32_t vertex[2];
} ew_line;

/* The line p0-p1 shows when just one of the triangles (p0, p1, a) and (p1, p0, b) faces the eye. */
typedef struct {
    uint32_t p0, p1, a, b;
} ew_pair;

enum {
    EW_TWO_SIDED = 1
};

typedef struct {
    ew_color color;
    uint32_t texture; /* in the mesh's textures, or EW_NONE */
    uint32_t flags;   /* EW_TWO_SIDED: the winding says nothing, so no face may be culled */
    float ior;        /* of the solid that its transparent faces enclose; 0 if it has none */
    float dispersion; /* 20 / Abbe number, as in glTF */
} ew_material;

/* What a mesh draws in one material. Triangles, authored edges and authored pairs take the
 * material's face colour; creases and derived pairs, which are found on its triangles, take its
 * edge colour. A run has authored lines or triangles, never both. */
typedef struct {
    ew_material material;
    ew_range triangles, edges, creases, pairs;
} ew_run;

/* A PNG or JPEG file. Its alpha, and all of the plane outside 0..1 unless it repeats, lets the
 * material's colour through. */
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t flags;
} ew_texture;

enum {
    EW_REPEAT_U = 1,
    EW_REPEAT_V = 2
};

/* A further typed array, which goes through the cache as it is. Its user checks its content. */
typedef struct {
    char tag[4];
    uint32_t item_size;
    uint64_t count;
    const void *items;
} ew_section;

typedef struct {
    uint64_t triangles, lines, conditional_lines; /* as authored */
    uint64_t pairs, creases;                      /* as baked */
    double area, signed_volume;
    double vector_area[3]; /* the sum of area times normal, which carries the volume along */
    ew_box bounds;         /* of faces and edges, without the control points of pairs */
} ew_totals;

/* Vertices that were welded into one point have positions that are equal bit for bit. */
typedef struct {
    const ew_vec3 *positions;
    const uint32_t *normals; /* GL_INT_2_10_10_10_REV; 0 where only lines use the vertex */
    const ew_uv *uvs;        /* NULL without textures */
    const ew_triangle *triangles;
    const ew_line *edges, *creases;
    const ew_pair *pairs;
    const ew_run *runs;
    const ew_texture *textures;
    const ew_section *extras;
    uint32_t vertex_count, triangle_count, edge_count, crease_count, pair_count, run_count;
    uint32_t texture_count, extra_count;
    uint32_t drawn_vertex_count; /* the vertices after these serve authored pairs only */
    ew_totals totals;
} ew_mesh;

/* ---- Models ---- */

enum {
    EW_PLACES_GROUP = 1,
    EW_PLACES_AGAIN = 2 /* an earlier step showed it too, and a later one took it away */
};

/* A mesh or a group within a group. The matrix only turns, mirrors and moves, to within the
 * rounding of the source; a mirror turns the winding of the triangles over. */
typedef struct {
    ew_affine matrix;
    uint32_t target; /* a mesh or, with EW_PLACES_GROUP, an earlier group */
    uint32_t color;  /* in the model's colors */
    uint32_t step;   /* among its group's steps, from 0; never decreases within the group */
    uint32_t flags;
} ew_placement;

/* A placement that some building steps show and the finished group lacks, such as a part that
 * hovers over its place. It shows from its own step up to, but not in, `end_step`. */
typedef struct {
    ew_placement placement;
    uint32_t group;    /* that holds it: a model or a submodel */
    uint32_t end_step; /* at most that group's number of steps */
} ew_transient;

typedef enum {
    EW_GROUP_MODEL, /* the model or a submodel */
    EW_GROUP_PART,
    EW_GROUP_DETAIL, /* a piece of a part, such as a stud */
} ew_group_kind;

typedef struct {
    uint32_t name;       /* offset in the model's text */
    uint32_t kind;       /* ew_group_kind */
    ew_range placements; /* of the finished group */
    ew_range steps;      /* at least one */
    ew_box bounds;       /* encloses the group; tight for the root */
} ew_group;

typedef enum {
    EW_TURN_NONE,
    EW_TURN_RELATIVE, /* the model is turned by rotation, then seen from the usual view */
    EW_TURN_ABSOLUTE, /* the model is turned by rotation, then seen from the front */
} ew_turn;

typedef struct {
    float rotation[3][3]; /* rows, in the model's axes */
    uint32_t turn;        /* ew_turn */
} ew_step;

typedef enum {
    EW_NOTE_LIBRARY,    /* something was repaired in a library file */
    EW_NOTE_WARNING,    /* something was repaired or ignored */
    EW_NOTE_INCOMPLETE, /* something could not be drawn */
    EW_NOTE_MISSING,    /* the same, because the file named by subject was not found */
} ew_note_kind;

typedef struct {
    uint32_t kind;                /* ew_note_kind */
    uint32_t line;                /* from 1, or 0 */
    uint32_t file, text, subject; /* offsets in the model's text */
} ew_note;

typedef enum {
    EW_UP_DEFAULT, /* in options only: as is usual for the format */
    EW_UP_MINUS_Y, /* LDraw */
    EW_UP_Y,
    EW_UP_Z,
    EW_UP_MINUS_Z,
    EW_UP_X,
    EW_UP_MINUS_X,
} ew_up;

enum {
    EW_UNIT_ASSUMED = 1, /* neither the source nor the user gave the unit */
    EW_UP_ASSUMED = 2,   /* the same of the up axis */
    EW_FROM_LDRAW = 4,
    EW_STEPS_INCOMPLETE = 8, /* something that only building steps show is missing */
    EW_EMPTY_BY_DESIGN = 16, /* a library's placeholder, with nothing to draw */
    EW_PIECE_OF_PART = 32,   /* a subpart, a primitive, or a section of a flexible part */
    EW_LOCAL_GROUPS = 64     /* it has an origin, and its submodels have coordinates of their own */
};

typedef struct {
    const char *name, *title, *category;
    const char *text; /* UTF-8 strings, each ended by a NUL; offset 0 is the empty string */
    const ew_mesh *meshes;
    const ew_group *groups; /* at least one; the last is the root */
    const ew_placement *placements;
    const ew_step *steps;
    const ew_color *colors;
    const ew_note *notes;
    const ew_section *extras;
    uint32_t text_size, mesh_count, group_count, placement_count, step_count, color_count;
    uint32_t note_count, extra_count;
    ew_palette palette;
    uint32_t up; /* ew_up */
    float metres_per_unit;
    float crease_degrees;
    ew_digest fingerprint; /* of every file and option that went into the model */
    ew_totals totals;
    const ew_transient *transients; /* in order of group */
    uint32_t transient_count;
    uint32_t flags;
    /* Where the point 0, 0, 0 of this model, its cameras and its drawings lies in the source. It is
     * zero unless the model is so far out, as in a survey, that floats would spoil it. */
    ew_double3 origin;
    void *decoded_textures; /* the library's own; may be NULL */
} ew_model;

void ew_model_free(ew_model *model);

/* False when some note says that something could not be drawn. */
bool ew_model_is_complete(const ew_model *model);

/* True when the finished model has no line, and no face with an area. Its last note then starts
 * with the words below, and may give a cause. */
bool ew_model_is_empty(const ew_model *model);
#define EW_NOTHING_TO_DRAW "there is nothing to draw"

/* The model's palette, or the built-in one if it has none or is NULL. */
ew_palette ew_model_palette(const ew_model *model);

/* Reads a code, a name in that palette, #RRGGBB or #RRGGBBAA. */
ew_status ew_color_parse(ew_color *color, const char *text, const ew_model *model, ew_error *error);

/* The colour of a part that nothing gives a colour to. */
ew_color ew_color_default(void);

/* The group of that name, whatever its case and with or without its extension, or EW_NONE. */
uint32_t ew_model_find_group(const ew_model *model, const char *name);

/* What the model's origin is to the whole, for one group that is taken alone. */
ew_double3 ew_model_group_origin(const ew_model *model, uint32_t group);

/* Fills a colour for each group: that of its first placement, when the model has `color`. */
void ew_model_group_colors(ew_color *colors, const ew_model *model, ew_color color);

/* Whether any face or line takes the colour that is given to the whole model. */
ew_status ew_model_takes_color(bool *takes, const ew_model *model);

/* Makes a model whose faces and lines all take that colour, in place of their own colours and
 * textures. It refers to the given model, so free it first. */
ew_status ew_model_unpaint(ew_model **result, const ew_model *model);

/* A mesh as it stands in the flattened model. */
typedef struct {
    ew_affine matrix;
    ew_color color; /* always fixed: what the mesh's inherited colours become */
    uint32_t mesh;
    uint32_t step;     /* of the group that was flattened */
    uint32_t end_step; /* of a transient; else EW_NONE */
    bool is_back;      /* see EW_PLACES_AGAIN */
} ew_instance;

/* Lists the meshes under a finished group in drawing order. The caller frees the list with free().
 * With no such group, it fails with EW_BAD_ARGUMENT. */
ew_status ew_model_flatten(ew_instance **instances, size_t *count, const ew_model *model,
                           uint32_t group, ew_color color);

typedef struct {
    const char *name;
    ew_color color;
    uint64_t count;
} ew_part_count;

/* Lists the parts of a model by name and colour. The caller frees the list with free(). */
ew_status ew_model_parts(ew_part_count **parts, size_t *count, const ew_model *model);

/* ---- Loading ---- */

typedef struct {
    const char *const *libraries; /* folders, zips and caches; the first to hold a name wins */
    size_t library_count;         /* with none: $LDRAWDIR, else the usual places */
    bool prefer_unofficial;
    float crease_degrees; /* 0 means 30 for a source, and whatever a cache was baked with */
    ew_up up;
    float metres_per_unit;  /* 0 means what a source states, or is assumed to have */
    const char *asset_root; /* a mesh may name any file within this folder; with NULL, within the
                               folder or zip that was added, or else its own */
} ew_load_options;

/* Holds the libraries, and remembers the library files that it has read. */
typedef struct ew_loader ew_loader;

ew_status ew_loader_new(ew_loader **result, const ew_load_options *options, ew_error *error);
void ew_loader_free(ew_loader *loader); /* after its lists of inputs and its models */

/* Loads the one model that a file, a cache or a part name stands for. */
ew_status ew_model_load(ew_model **model, ew_loader *loader, const char *input, ew_error *error);

/* A list of models that have been found but not yet read. */
typedef struct ew_inputs ew_inputs;

typedef struct {
    bool recursive;            /* look in the folders within a folder */
    const char *const *select; /* keep only names that match one of these globs, in any case */
    size_t select_count;
    const char *stdin_name; /* its extension gives the format; NULL means LDraw or a cache */
    /* Says which of the files that are found in folders on disk are no inputs. May be NULL. */
    bool (*leaves_out)(void *context, const char *path);
    void *context;
} ew_input_options;

typedef struct {
    const char *name;   /* the file name, without folders */
    const char *path;   /* where it is, for messages */
    const char *file;   /* the file on disk that holds it, or NULL for standard input */
    bool is_baked;      /* it is in a cache */
    const char *folder; /* below the folder, zip or cache that was added, such as "a/b"; or "" */
} ew_input;

ew_status ew_inputs_new(ew_inputs **result, ew_loader *loader, const ew_input_options *options);
void ew_inputs_free(ew_inputs *inputs);

/* Adds the models of a file, cache, folder or zip, of "-" for standard input, or a part name. */
ew_status ew_inputs_add(ew_inputs *inputs, const char *input, ew_error *error);

/* Whether one of the globs, by its index, has matched any name so far. */
bool ew_inputs_matched(const ew_inputs *inputs, size_t glob);

size_t ew_inputs_count(const ew_inputs *inputs);
ew_input ew_inputs_get(const ew_inputs *inputs, size_t index);

/* Told of each file on disk that a model is made from. */
typedef struct {
    void (*found)(void *context, const char *path);
    void *context;
} ew_file_listener;

/* The listener may be NULL. */
ew_status ew_inputs_load(ew_model **model, ew_inputs *inputs, size_t index,
                         const ew_file_listener *listener, ew_error *error);

/* The fingerprint that the model would have, at a small part of the cost of loading it. It
 * depends on content alone, never on paths or times. For a model in a cache, it is that of the
 * stored bytes instead. */
ew_status ew_inputs_fingerprint(ew_digest *fingerprint, ew_inputs *inputs, size_t index,
                                const ew_file_listener *listener, ew_error *error);

/* The caches that were added to the list, whether or not any model of theirs was selected. */
size_t ew_inputs_cache_count(const ew_inputs *inputs);

/* Checks every byte of one of them. */
ew_status ew_inputs_verify(const ew_inputs *inputs, size_t cache, ew_error *error);

/* ---- Writing caches ---- */

/* Writes straight through, so the stream may be a pipe. Models are added in strcmp order of their
 * names, and the same models always give the same bytes. */
typedef struct ew_cache_writer ew_cache_writer;

ew_status ew_cache_writer_new(ew_cache_writer **writer, FILE *stream, bool compress);
ew_status ew_cache_writer_add(ew_cache_writer *writer, const ew_model *model, ew_error *error);

/* Adds all models of a whole cache that another writer has just made, without decoding them. */
ew_status ew_cache_writer_merge(ew_cache_writer *writer, const void *cache, size_t size,
                                ew_error *error);
ew_status ew_cache_writer_finish(ew_cache_writer *writer, ew_error *error);
void ew_cache_writer_free(ew_cache_writer *writer);

#include "render/api.h"

#include "dice/api.h"
#include "draw/api.h"
#include "refract/api.h"
#include "write/api.h"

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
