/* libedgewise: read 3D models, precompute their lines, cache them and draw them.
 *
 * The library never prints or exits, but for an assertion about its own workings. It forks a child,
 * and waits for it, to read through Assimp or Open CASCADE. A handle belongs
 * to one thread at a time; separate handles work on separate threads, and a model may be read by
 * many. Results come first in argument lists, and are set only on EW_OK. Every _free function
 * accepts NULL. */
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

/* ---- Options ---- */

/* Start each struct of options from its _default function, and set what should differ. Each ends in
 * this room for the fields of later versions, in which zero will mean what happens now. Calls fail
 * with EW_BAD_ARGUMENT unless it is all zero. */
typedef struct {
    uint64_t words[8];
} ew_reserved;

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
    ew_vec3 min, max; /* an axis-aligned bounding box; empty when min.x > max.x */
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
    uint8_t in_shade; /* 1 darkens an inherited colour once it is known, as on a contrast stud */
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

/* A conditional line: p0-p1 shows when just one of the triangles (p0, p1, a) and (p1, p0, b) faces
 * the eye. */
typedef struct {
    uint32_t p0, p1, a, b;
} ew_pair;

enum {
    EW_TWO_SIDED = 1, /* the winding is unreliable, so no face may be culled */
    EW_PBR = 2,       /* it has an ew_pbr, and its texture multiplies its colour: it is no decal */
    EW_VERTEX_COLORS = 4 /* the mesh's vertex colours multiply its colour */
};

typedef struct {
    ew_color color;
    uint32_t texture; /* in the mesh's textures, or EW_NONE */
    uint32_t flags;   /* as above */
    float ior;        /* of the solid that its transparent faces enclose; 0 if it has none */
    float dispersion; /* 20 / Abbe number, as in glTF */
} ew_material;

typedef enum {
    EW_ALPHA_OPAQUE, /* alpha is ignored */
    EW_ALPHA_MASK,   /* the face has a hole wherever alpha is below the cutoff */
    EW_ALPHA_BLEND,
} ew_alpha_mode;

/* The rest of a metal-roughness material, as in glTF. Its base colour is the material's colour
 * times its texture times the vertex colour, in linear light. The alpha of the material's colour is
 * 255 unless the mode is EW_ALPHA_BLEND. */
typedef struct {
    float uv_transform[2][3];  /* uv' = row . (u, v, 1), for all of its textures */
    float metallic, roughness; /* 0 to 1 */
    float emission[3];         /* linear */
    float alpha_cutoff;
    /* These are in the mesh's textures, or EW_NONE. */
    uint32_t metal_roughness_texture; /* blue and green multiply the two, as linear data */
    uint32_t emission_texture;        /* multiplies the emission, as sRGB */
    uint32_t alpha_mode;              /* ew_alpha_mode */
    uint32_t unlit;                   /* 1 shows the base colour as it is */
    uint32_t reserved[8];
} ew_pbr;

/* What a mesh draws in one material. Triangles, authored edges and authored pairs take the
 * material's face colour; creases and derived pairs, which are found on its triangles, take its
 * edge colour. A run has authored lines or triangles, never both. */
typedef struct {
    ew_material material;
    ew_range triangles, edges, creases, pairs;
} ew_run;

/* A PNG or JPEG file. Without EW_PBR it is a decal: the material's colour shows where it is
 * transparent, and outside 0..1 unless it repeats. With EW_PBR, it clamps unless it repeats or is
 * mirrored. */
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t flags;
} ew_texture;

enum {
    EW_REPEAT_U = 1,
    EW_REPEAT_V = 2,
    EW_MIRROR_U = 4, /* every other repeat is mirrored */
    EW_MIRROR_V = 8,
    EW_NEAREST = 16 /* magnified texels are sharp squares */
};

/* An extra array, which a cache stores unchanged. Whoever reads it must check its content. */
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
    double vector_area[3]; /* the sum of area times normal, for the volume after a move */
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

/* One for each run, or NULL. It is there, and counts, for each run that has EW_PBR. */
const ew_pbr *ew_mesh_pbr(const ew_mesh *mesh);

/* One for each vertex, or NULL. They are there, and count, for each run that has EW_VERTEX_COLORS.
 * Their alpha counts only with EW_PBR. */
const ew_rgba *ew_mesh_colors(const ew_mesh *mesh);

/* ---- Models ---- */

enum {
    EW_PLACES_GROUP = 1,
    EW_PLACES_AGAIN = 2 /* an earlier step showed it too, and a later one took it away */
};

/* An instance of a mesh or a group, within a group. The matrix is rigid (it rotates, mirrors and
 * translates) to within the rounding of the source. A mirror reverses the triangles' winding. */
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
    EW_LOCAL_GROUPS = 64,    /* it has an origin, and its submodels have coordinates of their own */
    EW_TESSELLATED = 128,    /* its source has curved surfaces, which were meshed to a tolerance */
    EW_EXPORTED_LDRAW = 256, /* its source is our own export of LDraw, and is drawn by its rules */
    EW_DENOISED = 512        /* its creases were told from noise, and not by crease_degrees alone */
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
     * zero unless the model lies so far out, as map data does, that floats would lose precision. */
    ew_double3 origin;
    void *decoded_textures; /* the library's own; may be NULL */
    /* The names by which a mesh file looked for other files, each ended by a line feed: see
     * ew_inputs_fingerprint_again. NULL in a model from a cache. */
    const char *assets;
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

/* Like the model's origin, for a group that is selected alone. */
ew_double3 ew_model_group_origin(const ew_model *model, uint32_t group);

/* Fills a colour for each group: that of its first placement, when the model has `color`. */
void ew_model_group_colors(ew_color *colors, const ew_model *model, ew_color color);

/* Whether any face or line takes the colour that is given to the whole model. */
ew_status ew_model_takes_color(bool *takes, const ew_model *model);

/* Makes a model whose faces and lines all take that colour, in place of their own colours and
 * textures. It refers to the given model, so free it first. */
ew_status ew_model_unpaint(ew_model **result, const ew_model *model);

/* A placed mesh of the flattened model. */
typedef struct {
    ew_affine matrix;
    ew_color color; /* always fixed: what the mesh's inherited colours become */
    uint32_t mesh;
    uint32_t step;     /* of the group that was flattened */
    uint32_t end_step; /* of a transient; else EW_NONE */
    bool is_back;      /* see EW_PLACES_AGAIN */
    uint32_t part;     /* from 0 in drawing order; the meshes of one placed part share a number */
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
    /* Every edge that bends by more is a crease. 0 means 30, less the noise of a mesh; or whatever
     * a cache was baked with. */
    float crease_degrees;
    ew_up up;
    float metres_per_unit;  /* 0 means what a source states, or is assumed to have */
    const char *asset_root; /* a mesh may name any file within this folder; with NULL, within the
                               folder or zip that was added, or else its own */
    __extension__ union {
        ew_reserved reserved;
        __extension__ struct {
            const char *password; /* of encrypted zips and Studio files, or NULL */
            /* How far the faces of a STEP or IGES solid may stray from it, in the model's units. 0
             * suits the size of each solid. */
            double tolerance;
            const char *ldconfig; /* a file of LDraw colours, in place of the library's; or NULL */
        };
    };
} ew_load_options;

ew_load_options ew_load_default(void);

/* Holds the libraries, and remembers the library files that it has read. */
typedef struct ew_loader ew_loader;

ew_status ew_loader_new(ew_loader **result, const ew_load_options *options, ew_error *error);
void ew_loader_free(ew_loader *loader); /* after its lists of inputs and its models */

/* A model is then read on up to so many threads, and is the same for any number. */
void ew_loader_set_threads(ew_loader *loader, uint32_t threads);

/* Frees the files that it remembers, and its working memory. Its models and lists stay valid. */
void ew_loader_trim(ew_loader *loader);

/* Loads the one model that a file, a cache or a part name stands for. */
ew_status ew_model_load(ew_model **model, ew_loader *loader, const char *input, ew_error *error);

/* A list of models that have been found but not yet read. */
typedef struct ew_inputs ew_inputs;

typedef struct {
    bool recursive;            /* look in the folders within a folder */
    const char *const *select; /* keep only names that match one of these globs, in any case */
    size_t select_count;
    const char *stdin_name; /* its extension gives the format; NULL means LDraw or a cache */
    /* Returns true to skip a file that is found in a folder on disk. May be NULL. */
    bool (*leaves_out)(void *context, const char *path);
    void *context;
    ew_reserved reserved;
} ew_input_options;

ew_input_options ew_input_default(void);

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

/* Counts the files that the last ew_inputs_add passed over in a folder or a zip, because their
 * names are of no known format, and gives one's name. Hidden files, images, MTLs and glTF's buffers
 * do not count. */
size_t ew_inputs_passed_over(const ew_inputs *inputs, const char **example);

/* Whether one of the globs, by its index, has matched any name so far. */
bool ew_inputs_matched(const ew_inputs *inputs, size_t glob);

size_t ew_inputs_count(const ew_inputs *inputs);
ew_input ew_inputs_get(const ew_inputs *inputs, size_t index);

/* Called for each file on disk that a model is made from. */
typedef struct {
    void (*found)(void *context, const char *path);
    void *context;
} ew_file_listener;

/* The listener may be NULL. */
ew_status ew_inputs_load(ew_model **model, ew_inputs *inputs, size_t index,
                         const ew_file_listener *listener, ew_error *error);

/* The fingerprint that the model would have, without baking it. It depends on content alone, never
 * on paths or times. For a model in a cache, it is that of the stored bytes instead. */
ew_status ew_inputs_fingerprint(ew_digest *fingerprint, ew_inputs *inputs, size_t index,
                                const ew_file_listener *listener, ew_error *error);

/* Given the `assets` of a model that the input once gave, this gives that model's fingerprint if
 * nothing has changed, and else another. A mesh file is then only hashed, and not parsed. */
ew_status ew_inputs_fingerprint_again(ew_digest *fingerprint, ew_inputs *inputs, size_t index,
                                      const char *assets, const ew_file_listener *listener,
                                      ew_error *error);

/* The caches that were added to the list, whether or not any model of theirs was selected. */
size_t ew_inputs_cache_count(const ew_inputs *inputs);

/* Checks every byte of one of them. */
ew_status ew_inputs_verify(const ew_inputs *inputs, size_t cache, ew_error *error);

/* ---- Writing caches ---- */

/* It never seeks, so the stream may be a pipe. Models are added in strcmp order of their
 * names, and the same models always give the same bytes. */
typedef struct ew_cache_writer ew_cache_writer;

ew_status ew_cache_writer_new(ew_cache_writer **writer, FILE *stream, bool compress);
ew_status ew_cache_writer_add(ew_cache_writer *writer, const ew_model *model, ew_error *error);

/* Adds all models of a whole cache that another writer has just made, without decoding them. */
ew_status ew_cache_writer_merge(ew_cache_writer *writer, const void *cache, size_t size,
                                ew_error *error);
ew_status ew_cache_writer_finish(ew_cache_writer *writer, ew_error *error);
void ew_cache_writer_free(ew_cache_writer *writer);

/* ---- Cameras ---- */

#define EW_MAX_IMAGE_SIDE 16384

/* A camera apart from any model, as a file holds it. */
typedef struct {
    ew_double3 eye; /* in the source's coordinates, so that models of any origin line up */
    /* Of unit length, and square to each other. If right and up are zero, the camera stands upright
     * on the model's up axis, and the direction may have any length. */
    ew_vec3 right, up, direction;
    float focal;     /* as in ew_camera */
    float near, far; /* depths to clip at; 0 clips nothing */
    /* The depths that it was used with, or zeros. They are used again if they hold the model, which
     * gives the very same pixels. */
    float depth_range[2];
    uint32_t width, height;
    bool ortho;
    uint32_t reserved[8]; /* zero */
} ew_saved_camera;

/* How to look at a model. */
typedef struct {
    uint32_t width, height;
    float latitude, longitude; /* degrees; 0, 0 is the front, and 0, 90 the right side */
    float fov_degrees;         /* across the shorter side */
    float scale;               /* pixels for each unit at the model's middle; 0 fits the model */
    float margin;              /* pixels left free on each side by fitting */
    float near, far;           /* depths to clip at; 0 clips nothing */
    ew_vec3 eye, target;       /* of a free camera */
    bool free_camera;
    bool ortho;
    bool follow_steps;  /* one camera for each step, turned as the step asks */
    uint32_t turntable; /* cameras round the up axis; 0 is the same as 1 */
    __extension__ union {
        ew_reserved reserved;
        __extension__ struct {
            /* If it is not NULL, only follow_steps and the size count besides. A size of 0 by 0 is
             * the camera's own, and any other keeps its field of view across the shorter side. */
            const ew_saved_camera *camera;
            bool auto_direction; /* the direction that shows it best, in place of the angles */
        };
    };
} ew_view;

/* A point that `to_eye` takes to (x, y, z) has the depth -z. It is drawn at
 *     width / 2 + focal * x / w,  height / 2 - focal * y / w
 * pixels from the top left corner, where w is the depth, or 1 in an orthographic view. */
typedef struct {
    ew_affine to_eye; /* the view matrix: it rotates and translates only */
    ew_vec3 eye;
    ew_vec3 direction; /* of unit length, from the eye into the scene */
    float focal;
    float near, far; /* what lies outside these depths is cut off; near > 0 in perspective */
    uint32_t width, height;
    bool ortho;
} ew_camera;

/* 512 pixels square, from latitude 30 and longitude 45, with a field of 30 degrees. */
ew_view ew_view_default(void);

/* Makes the cameras of a view of a group, step by step and within a step turn by turn. They share
 * one framing, which holds the whole group in all of them. The caller frees them with free(). */
ew_status ew_cameras_fit(ew_camera **cameras, size_t *count, const ew_model *model, uint32_t group,
                         const ew_view *view, ew_error *error);

/* The first of those cameras. */
ew_status ew_camera_fit(ew_camera *camera, const ew_model *model, uint32_t group,
                        const ew_view *view, ew_error *error);

/* Makes a view that has a scale, and no free camera, large enough to hold the group within its
 * margin. In perspective, the field of view changes to suit. A view that holds it stays as it is.
 */
ew_status ew_view_grow(ew_view *view, const ew_model *model, uint32_t group, ew_error *error);

/* Gives x and y in pixels from the top left corner, and the depth as z. */
ew_vec3 ew_camera_project(const ew_camera *camera, ew_vec3 point);

/* For a camera that was fitted with that view, which may be NULL, to a group with that origin. */
ew_saved_camera ew_camera_save(const ew_camera *camera, const ew_view *view, ew_double3 origin);

/* Writes one line of JSON. The name is a label for whoever reads it, and may be NULL. */
ew_status ew_saved_camera_write(FILE *stream, const ew_saved_camera *camera, const char *name,
                                ew_error *error);

/* Reads at least one camera from the text of a file, whose name is for messages. One that has no
 * size gets that of the view, which may be NULL. The caller frees the list with free(). */
ew_status ew_saved_cameras_parse(ew_saved_camera **cameras, size_t *count, const char *text,
                                 size_t size, const char *name, const ew_view *view,
                                 ew_error *error);

/* What of a model is drawn. */
typedef struct {
    uint32_t group;
    uint32_t step;  /* the group as this step leaves it, from 0; EW_NONE for the finished one */
    ew_color color; /* what inherited colours become at the top */
} ew_selection;

ew_selection ew_select_all(const ew_model *model);

/* Selects the submodel of that name, or with NULL the model. `color` is the model's; a submodel
 * gets that of its first placement. Fails if the submodel is absent or empty, or if there is no
 * such step. */
ew_status ew_select(ew_selection *selection, const ew_model *model, const char *submodel,
                    uint32_t step, ew_color color, ew_error *error);

/* Lists one group for each submodel, after those that it places, and last the root. The caller
 * frees the list with free(). */
ew_status ew_model_submodels(uint32_t **groups, size_t *count, const ew_model *model);

/* Whether a group lacks all faces and edges, or does not exist. A library's placeholder does not
 * count as empty. */
bool ew_group_is_empty(const ew_model *model, uint32_t group);

/* ---- Frames ---- */

/* A series of pictures: each colour, in each view, of each submodel, at each step and turn. */
typedef struct {
    const ew_view *views; /* with none, the default view */
    size_t view_count;
    const ew_color *colors; /* of the model; with none, the default colour */
    size_t color_count;
    const char *submodel; /* NULL for the model */
    bool all_submodels;   /* those of ew_model_submodels, in place of that one */
    bool colors_submodel; /* submodels take the colours, not those that they are placed in */
    bool grow;            /* views with a scale go through ew_view_grow */
    uint32_t step;        /* the only step that views with follow_steps show, or EW_NONE */
    /* Unless these are the same point, they replace the eye and target of each free camera. They
     * are in the source's coordinates, and so keep their precision far from the origin. */
    ew_double3 eye, target;
    const ew_camera *camera; /* used in place of the fitted cameras; may be NULL */
    ew_reserved reserved;
} ew_frame_options;

ew_frame_options ew_frame_default(void);

typedef struct {
    ew_camera camera;
    ew_selection selection;
    float scale;          /* of its view */
    uint32_t color, view; /* in the lists of the options */
    uint32_t submodel;    /* in the list of groups */
    uint32_t turn;        /* of a turntable, from 0 */
    bool follows_steps;   /* its framing holds all that any step shows */
    bool is_cut_off;      /* its view has a scale, at which the model does not fit */
    uint32_t reserved[4]; /* for the fields of later versions */
} ew_frame;

typedef struct {
    ew_frame *items; /* in the order given above, the last fastest */
    size_t count;
    uint32_t *groups; /* the submodels that were asked for; an empty one has no frames */
    size_t group_count;
} ew_frames;

ew_status ew_model_frames(ew_frames *frames, const ew_model *model, const ew_frame_options *options,
                          ew_error *error);

/* Gives the model as it will be drawn in a frame, as by an ew_smoother. That need only last until
 * the next call. */
typedef ew_status (*ew_frame_shaper)(const ew_model **shaped, void *context, const ew_frame *frame,
                                     ew_error *error);

/* As ew_model_frames. Unless `shaper` is NULL, each view of each submodel is then fitted again, to
 * the shape that it has through the first fit. So it is framed as it would be alone. */
ew_status ew_shaped_model_frames(ew_frames *frames, const ew_model *model,
                                 const ew_frame_options *options, ew_frame_shaper shaper,
                                 void *context, ew_error *error);

/* Leaves them zeroed. */
void ew_frames_free(ew_frames *frames);

/* ---- Pictures ---- */

typedef struct {
    ew_rgba *pixels; /* rows from the top */
    uint32_t width, height;
} ew_image;

ew_status ew_png_write(FILE *stream, const ew_image *image, ew_error *error);

/* The same bytes, made on up to so many threads. */
ew_status ew_png_write_parallel(FILE *stream, const ew_image *image, uint32_t threads,
                                ew_error *error);

typedef struct {
    uint32_t x, y; /* of its top left pixel */
    uint32_t width, height;
} ew_region;

/* The smallest region that holds every pixel but those of the background; all zero if there is no
 * other. Clear pixels count as equal, whatever their colour. */
ew_region ew_image_bounds(const ew_image *image, ew_rgba background);

/* Keeps only that region, which must lie within the image. The pixels stay in their block. */
ew_status ew_image_crop(ew_image *image, ew_region region, ew_error *error);

typedef enum {
    EW_PICTURE_PNG,
    EW_PICTURE_WEBP,
    EW_PICTURE_JPEG, /* it has no alpha, so the picture is laid over white */
} ew_picture_format;

#define EW_MAX_WEBP_SIDE 16383
#define EW_BEST_QUALITY 100
#define EW_MAX_EFFORT 9

typedef struct {
    ew_picture_format format;
    /* From 1 to EW_BEST_QUALITY, at which a WebP is lossless. 0 loses nothing that shows. A PNG is
     * always lossless. */
    uint32_t quality;
    uint32_t effort;  /* up to EW_MAX_EFFORT, for a smaller PNG or WebP; 0 is the format's usual */
    uint32_t threads; /* the most to use, which changes no byte */
    ew_reserved reserved;
} ew_picture_options;

/* A PNG, as ew_png_write makes it. */
ew_picture_options ew_picture_default(void);

ew_status ew_picture_write(FILE *stream, const ew_image *image, const ew_picture_options *options,
                           ew_error *error);

/* Browsers slow down frames of 10 ms or less. */
#define EW_MIN_FRAME_RATE 0.01
#define EW_MAX_FRAME_RATE 90

/* A WebP that loops for ever. It holds its frames compressed, and a copy of the last. */
typedef struct ew_animation ew_animation;

/* The format must be EW_PICTURE_WEBP. */
ew_status ew_animation_new(ew_animation **animation, double frames_per_second,
                           const ew_picture_options *options, ew_error *error);
void ew_animation_free(ew_animation *animation);

/* Every frame must have the size of the first. */
ew_status ew_animation_add(ew_animation *animation, const ew_image *frame, ew_error *error);

/* Writes the frames so far. A lone one makes a still picture. */
ew_status ew_animation_write(FILE *stream, const ew_animation *animation, ew_error *error);

/* ---- Rendering ---- */

typedef enum {
    EW_BACKEND_AUTO, /* the CPU; for what only OpenGL does, OSMesa, else EGL */
    EW_BACKEND_OSMESA,
    EW_BACKEND_EGL, /* a GPU if there is one, else software */
    EW_BACKEND_CPU, /* our own rasteriser, which gives the same pixels on every machine */
} ew_backend;

typedef enum {
    EW_SHADING_SMOOTH,
    EW_SHADING_FLAT,
    EW_SHADING_NONE, /* the exact colours */
} ew_shading;

typedef enum {
    EW_CONDITIONAL_TEST,    /* the side test */
    EW_CONDITIONAL_STENCIL, /* pairs from display lists; needs OpenGL, and one depth slice */
} ew_conditional;

typedef enum {
    EW_LOOK_CATALOG,      /* true, bright colours */
    EW_LOOK_INSTRUCTIONS, /* flat colour and a heavier outline */
    EW_LOOK_STUDIO,       /* ambient occlusion, soft shadows and flecks */
} ew_look;

typedef enum {
    EW_EDGES_AUTO,     /* whatever shows well on each face */
    EW_EDGES_AUTHORED, /* the model's own edge colours */
    EW_EDGES_FIXED,    /* the style's edge_color */
} ew_edge_colors;

#define EW_MAX_SAMPLES 64
#define EW_WIDEST_LINE 64
#define EW_MAX_DEPTH_SLICES 64

/* How a picture looks. */
typedef struct {
    ew_rgba background;
    ew_shading shading;
    ew_conditional conditional;
    float line_width;      /* pixels; 0 suits the size, and thins the lines of a distant model */
    float fade;            /* how far the steps before the selected one pale, from 0 to 1 */
    uint32_t samples;      /* for each pixel, rounded up to a square; 0 suits the look */
    uint32_t depth_slices; /* 0 means 1, which has the precision for any range of depths */
    bool no_lines;
    bool two_sided; /* draw the backs of faces even where the model says that none can be seen */
    __extension__ union {
        ew_reserved reserved;
        __extension__ struct {
            ew_look look;
            ew_edge_colors edge_colors;
            ew_rgba edge_color;
            ew_rgba highlight; /* marks the parts that the selected step adds, unless it is clear */
        };
    };
} ew_render_style;

ew_render_style ew_style_default(void);

/* The widest line that a style draws in a picture of that size, in pixels. */
float ew_style_line_width(const ew_render_style *style, uint32_t width, uint32_t height);

typedef struct ew_renderer ew_renderer;

/* Returns at once. An OpenGL back end starts meanwhile; if that fails, rendering says so. A picture
 * is made on up to `threads` threads, and is the same for any number. */
ew_status ew_renderer_new(ew_renderer **renderer, ew_backend backend, uint32_t threads);
void ew_renderer_free(ew_renderer *renderer);

/* Names what draws pictures of that style, with GL_RENDERER if that is OpenGL. The name lasts as
 * long as the renderer. */
ew_status ew_renderer_name(const char **name, ew_renderer *renderer, const ew_render_style *style,
                           ew_error *error);

/* Prepares a model for any number of pictures. It must last until the last of them is made. */
ew_status ew_renderer_set_model(ew_renderer *renderer, const ew_model *model, ew_error *error);

/* Materials that have an index of refraction refract, with the default optics. The caller frees
 * image->pixels with free(). */
ew_status ew_render(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                    const ew_selection *selection, const ew_render_style *style, ew_error *error);

typedef struct {
    uint64_t pairs;
    uint64_t inked, differing; /* pixels, by either method and by just one */
} ew_pair_check;

/* Draws the conditional lines of each mesh from four views, by the stencil method and by the plain
 * side test. Fails with EW_BAD_INPUT if more than 4 pixels and 1% of a mesh's ink differ, and with
 * EW_UNAVAILABLE if OpenGL is missing or its driver is faulty. */
ew_status ew_check_pairs(ew_pair_check *check, ew_renderer *renderer, const ew_model *model,
                         ew_error *error);

typedef struct {
    uint64_t samples, differing;
} ew_rasteriser_check;

/* Draws a small view of the model by the CPU and by OpenGL. Fails with EW_UNAVAILABLE if over 0.5%
 * of the samples differ in what covers them or in depth. The renderer keeps its own model. */
ew_status ew_check_rasterisers(ew_rasteriser_check *check, ew_renderer *renderer,
                               const ew_model *model, ew_error *error);

/* ---- Arbitrary output variables ---- */

typedef enum {
    EW_AOV_DEPTH = 1,
    EW_AOV_NORMAL = 2,
    EW_AOV_ID = 4
} ew_aov;

/* The first surface at the centre of each pixel, in rows from the top; 0 where there is none. Glass
 * counts, but not lines, nor what is cut out or wholly clear. A kind not asked for is NULL. */
typedef struct {
    float *depths;    /* along the view axis, in the model's units */
    ew_vec3 *normals; /* of unit length, in the eye's space */
    uint32_t *ids;    /* 1 + the `part` of its ew_instance, in any step and for any camera */
    uint32_t width, height;
    void *reserved[4];
} ew_aovs;

/* `kinds` is a sum of ew_aov. Of the style, only two_sided and flat shading count. */
ew_status ew_render_aovs(ew_aovs *aovs, ew_renderer *renderer, const ew_camera *camera,
                         const ew_selection *selection, const ew_render_style *style,
                         uint32_t kinds, ew_error *error);

/* Leaves them zeroed. */
void ew_aovs_free(ew_aovs *aovs);

/* Writes one kind: depths as a PFM, and the others as PNGs, on up to so many threads. */
ew_status ew_aov_write(FILE *stream, const ew_aovs *aovs, ew_aov kind, uint32_t threads,
                       ew_error *error);

/* Writes a line of JSON with the camera's matrices, and what each number is. It starts so: */
#define EW_AOV_KEY_SIGNATURE "{\"generator\":\"Edgewise\""
ew_status ew_aovs_write_key(FILE *stream, const ew_aovs *aovs, const ew_model *model,
                            const ew_selection *selection, const ew_saved_camera *camera,
                            ew_error *error);

/* ---- Studs and seams ---- */

typedef enum {
    EW_STUDS_PLAIN,
    EW_STUDS_LOGO,     /* with raised letters */
    EW_STUDS_CONTRAST, /* with dark sides, as in printed instructions */
} ew_studs;

#define EW_USUAL_SEAM 0.4f /* LDU */
#define EW_WIDEST_SEAM 2

typedef struct {
    ew_studs studs;
    float seam_width; /* each part gets so many LDU smaller along its own axes */
    ew_reserved reserved;
} ew_brick_options;

/* Plain studs, and no seams. */
ew_brick_options ew_brick_default(void);

/* Makes a model with such studs and seams. It has the same parts, colours and steps, but its groups
 * and meshes may have other numbers. It refers to the given model, so free it first. Only LDraw
 * changes, and only before it is warped. */
ew_status ew_model_restyle(ew_model **result, const ew_model *model,
                           const ew_brick_options *options, ew_error *error);

/* ---- Smooth curves ---- */

typedef struct {
    /* How far an outline may fall short of its true curve. With a camera it is in pixels, and 0
     * means a quarter. Without, 0 means 0.05 LDU, or 1/2000 of the diagonal of any other model. */
    double tolerance;
    const ew_camera *camera; /* may be NULL; what is out of its view stays as it is */
    uint32_t group;          /* the one that is shown, or EW_NONE for the root */
    uint32_t threads;        /* the result is the same for any number */
    ew_reserved reserved;
} ew_smooth_options;

ew_smooth_options ew_smooth_default(void);

/* Makes a model whose facets are bent into the curves that they stand for. It has the same groups
 * and placements, and refers to the given model, so free it first. The result is NULL when nothing
 * needs bending. */
ew_status ew_model_smooth(ew_model **result, const ew_model *model,
                          const ew_smooth_options *options, ew_error *error);

/* The same for a series of cameras: it keeps each mesh at each level of detail that it has made.
 * The model must outlive it. */
typedef struct ew_smoother ew_smoother;

ew_status ew_smoother_new(ew_smoother **result, const ew_model *model);
void ew_smoother_free(ew_smoother *smoother);

/* The result may be the smoother's own model. It lasts until a call fails or sets `has_changed`,
 * which may be NULL. Before the first call, the last result counts as that model. */
ew_status ew_smoother_apply(const ew_model **result, bool *has_changed, ew_smoother *smoother,
                            const ew_smooth_options *options, ew_error *error);

/* ---- Warps ---- */

typedef struct {
    ew_double3 position;
    ew_double3 along[3]; /* the columns of the Jacobian: how the position moves with x, y and z */
} ew_warped;

/* How a warp behaves within a ball. Bounds may be loose, which costs triangles, but never low. */
typedef struct {
    double stretch;       /* a Lipschitz constant: no distance grows by a greater factor */
    double curvature;     /* bounds the second derivative along any unit vector; 0 where the warp is
                             affine, and INFINITY where it has a kink */
    double smooth_length; /* up to this length, a straight edge becomes near enough a cubic. With
                             0, the curvature alone decides: that is safe, but blind to direction */
} ew_nonlinearity;

/* A continuous map of space. Fill one in for a warp of your own, or get one from ew_warp_parse. */
typedef struct ew_warp ew_warp;

struct ew_warp {
    const char *name; /* for messages */
    /* Fills the result, and returns false where the warp is singular or not defined. */
    bool (*apply)(ew_warped *result, const ew_warp *warp, ew_double3 point);
    ew_nonlinearity (*nonlinearity)(const ew_warp *warp, ew_double3 centre, double radius);
    const void *context; /* these two are for the functions above */
    double settings[24];
    bool on_screen; /* it was made for one camera */
};

/* Reads a warp such as "twist:axis=y,rate=2". Only a lens on the screen needs the camera: without
 * one it is checked, and then leaves every point in place. */
ew_status ew_warp_parse(ew_warp *warp, const char *spec, const ew_camera *camera, ew_error *error);

/* ---- Dicing ---- */

#define EW_DICE_LIMIT 20000000

typedef struct {
    const ew_warp *warps; /* the first is applied first */
    size_t warp_count;
    /* No point of the result is further than this from where the warps take the point that it
     * stands for. The default is 1/2000 of the result's diagonal. */
    double tolerance;
    const ew_camera *cameras; /* with any, the tolerance is in their pixels */
    size_t camera_count;
    size_t limit; /* on the triangles and lines made; by default and at most, EW_DICE_LIMIT */
    ew_reserved reserved;
} ew_dice_options;

ew_dice_options ew_dice_default(void);

/* Makes a warped model with the same parts, colours and steps. It refers to nothing of `model`.
 * Warps work in the source's coordinates, with the model's origin added. The result may have
 * another origin, and cameras and lenses on the screen go by that. */
ew_status ew_model_dice(ew_model **result, const ew_model *model, const ew_dice_options *options,
                        ew_error *error);

typedef struct {
    const char *const *specs; /* as for ew_warp_parse; lenses on the screen come last */
    size_t spec_count;
    double tolerance; /* as in ew_dice_options */
    bool in_pixels;
    ew_reserved reserved;
} ew_warp_options;

ew_warp_options ew_warp_default(void);

/* Like ew_model_dice, for a model that will be seen in a series of frames; NULL is the default one.
 * With a tolerance in pixels or a lens on the screen, `frames` gets that series, for the result.
 * Otherwise it is zeroed. A lens needs all frames to have one camera: pass that as `camera` for any
 * further series of the result. */
ew_status ew_model_warp(ew_model **result, ew_frames *frames, const ew_model *model,
                        const ew_warp_options *options, const ew_frame_options *series,
                        ew_error *error);

/* The dicing error: about how far a diced model may be from the true one, or 0. A line that lies on
 * a face, but not along its sides, may have sunk into it by twice this. */
float ew_model_straying(const ew_model *model);

/* Whether a model is skinned: it has a rest shape and warps of its own, from which dicing starts.
 * Only then does a tolerance without warps change anything. */
bool ew_model_is_posed(const ew_model *model);

/* ---- Attributes and passes, which come from edgewise-mesh(5) files ---- */

typedef struct {
    const float *values; /* of vertex i: `size` floats from values[i * stride] */
    uint32_t size, stride;
} ew_attribute;

/* `values` is NULL when the mesh has no attribute of that name. */
ew_attribute ew_mesh_attribute(const ew_mesh *mesh, const char *name);

typedef enum {
    EW_BLEND_ALPHA,
    EW_BLEND_NONE,
    EW_BLEND_ADD,
    EW_BLEND_MULTIPLY,
} ew_blend;

typedef enum {
    EW_JOIN_ROUND,
    EW_JOIN_MITER,
    EW_JOIN_BEVEL,
} ew_join;

typedef enum {
    EW_CAP_ROUND,
    EW_CAP_BUTT,
    EW_CAP_SQUARE,
} ew_cap;

enum {
    EW_PASS_DEPTH_TEST = 1,
    EW_PASS_DEPTH_WRITE = 2,
    EW_PASS_LIT = 4,
    EW_PASS_VERTEX_COLORS = 8, /* the attribute "color" multiplies the pass's colour */
    EW_PASS_SILHOUETTES = 16 /* it draws the silhouettes and creases of faces, and not the faces */
};

#define EW_MAX_LINE_WIDTH 1000
#define EW_MAX_STIPPLE 8
#define EW_MIN_STIPPLE_PERIOD 1

typedef struct {
    ew_range sets; /* in the sets of ew_passes */
    ew_rgba color;
    uint32_t texture;              /* in the mesh's textures, or EW_NONE */
    float line_width;              /* of wide lines, in pixels */
    float stipple[EW_MAX_STIPPLE]; /* pixels on, off, on and so on; all 0 for a solid line */
    uint8_t blend, join, cap, flags;
} ew_pass;

typedef struct {
    uint32_t run;
    uint32_t is_wide; /* the run's edges are wide lines, joined where one starts at the last */
} ew_pass_set;

typedef struct {
    const ew_pass *passes;
    const ew_pass_set *sets;
    uint32_t count;
} ew_passes;

/* A mesh with passes is drawn by them alone, in order. Most meshes have none. */
ew_passes ew_mesh_passes(const ew_mesh *mesh);

/* The greatest line width of any pass, for which a camera should leave room; 0 without passes. */
float ew_model_widest_pass(const ew_model *model);

/* ---- Contours ---- */

typedef enum {
    EW_PATH_EDGE,       /* a line that the model's author drew */
    EW_PATH_CREASE,     /* faces meet at more than the crease angle, or three or more meet */
    EW_PATH_BOUNDARY,   /* a surface ends */
    EW_PATH_SILHOUETTE, /* a face turned to the eye meets one that is turned away */
    EW_PATH_CONTOUR,    /* the interpolated normal is square to the line of sight */
    EW_PATH_KINDS
} ew_path_kind;

const char *ew_path_kind_name(ew_path_kind kind);

typedef struct {
    ew_range points; /* at least two; a closed path repeats its first */
    uint8_t kind;    /* ew_path_kind */
    bool visible;    /* always true where nothing was tested */
    bool closed;
} ew_path;

typedef struct {
    ew_vec3 eye; /* if ortho, the direction in which the eye lies */
    uint32_t group;
    bool ortho;
    bool smooth; /* contours where normals are smooth, and silhouettes only elsewhere */
    ew_reserved reserved;
} ew_contour_query;

/* The whole model, from its origin. */
ew_contour_query ew_contour_default(const ew_model *model);

/* Silhouettes and contours in the model's coordinates, chained within each mesh, hidden or not. */
typedef struct {
    const ew_path *paths;
    const ew_vec3 *points;
    size_t path_count, point_count;
} ew_contours;

/* Caches a model's search structures from one query to the next. The model must outlive it. */
typedef struct ew_contour_finder ew_contour_finder;

ew_status ew_contour_finder_new(ew_contour_finder **finder, const ew_model *model);
void ew_contour_finder_free(ew_contour_finder *finder);

/* Kept so that older programs compile. */
__attribute__((deprecated("it does nothing: leave the call out"))) static inline void
ew_contour_finder_scan_all(ew_contour_finder *finder)
{
    (void)finder;
}

ew_contour_query ew_contour_query_of(const ew_camera *camera, uint32_t group, bool smooth);

/* The contours last until the finder's next call. */
ew_status ew_contours_find(ew_contours *contours, ew_contour_finder *finder,
                           const ew_contour_query *query, ew_error *error);

/* Makes a model that also holds the contours of these views and the cone trees of its larger
 * meshes; a cache keeps both. It refers to the given model, so free it first. The result is NULL
 * when there is nothing to add. */
ew_status ew_model_store_contours(ew_model **result, const ew_model *model,
                                  const ew_contour_query *views, size_t view_count,
                                  ew_error *error);

size_t ew_stored_view_count(const ew_model *model);

/* Like ew_contours_find, for a stored view, whose query it also gives. */
ew_status ew_contours_stored(ew_contours *contours, ew_contour_query *query,
                             ew_contour_finder *finder, size_t index, ew_error *error);

/* ---- Line drawings ---- */

typedef enum {
    EW_HIDDEN_NONE,
    EW_HIDDEN_DOTTED,
    EW_HIDDEN_SOLID,
} ew_hidden;

typedef struct {
    ew_hidden hidden;
    bool smooth;       /* as in ew_contour_query */
    bool opaque;       /* transparent faces hide lines too */
    bool world_dashes; /* dashes are laid out on the model, and so are foreshortened */
    bool follows;      /* this frame follows the drafter's last, and carries on its dashes */
    float dash, gap;   /* pixels */
    int threads;
    ew_reserved reserved;
} ew_draw_options;

typedef struct {
    ew_vec3 position;
    float x, y; /* pixels from the top left */
    float arc;  /* pixels along the path */
    /* The phases of the dash pattern at the ends of the segment to the next point. They are counted
     * in periods, and a dash is centred on each whole number. Both are 0 unless it is dotted. */
    float dash_from, dash_to;
} ew_path_point;

typedef struct {
    ew_camera camera;
    ew_draw_options options;
    const ew_path *paths; /* the visible ones first, and within each half by kind */
    const ew_path_point *points;
    size_t path_count, point_count;
    bool used_stored_view;
    ew_double3 origin; /* the model's */
} ew_drawing;

/* The context of hidden-line removal. It keeps a model's BVH from one drawing to the next. The
 * model must outlive it. */
typedef struct ew_drafter ew_drafter;

ew_draw_options ew_draw_default(void);
ew_status ew_drafter_new(ew_drafter **drafter, const ew_model *model);
void ew_drafter_free(ew_drafter *drafter);

/* Needs no OpenGL. The drawing lasts until the drafter's next. */
ew_status ew_draw(ew_drawing *drawing, ew_drafter *drafter, const ew_camera *camera,
                  const ew_selection *selection, const ew_draw_options *options, ew_error *error);

/* The front, top, side and isometric views of a sheet, in that order. */
#define EW_SHEET_VIEWS 4

/* Makes orthographic cameras of one scale that each put a group in its own place on one page, in
 * third-angle projection. Of the view, only the size, the margin and the scale count, and
 * with follow_steps there is room for all that any step shows. */
ew_status ew_sheet_cameras(ew_camera cameras[EW_SHEET_VIEWS], const ew_model *model, uint32_t group,
                           const ew_view *view, ew_error *error);

/* Drawings of one size, laid over each other, and how they are inked. */
typedef struct {
    const ew_drawing *drawings;
    size_t drawing_count; /* at least one */
    const char *title;    /* may be NULL */
    const ew_image *fill; /* stretched over the page under the lines of an SVG; may be NULL */
    ew_rgba ink, background;
    float line_width;   /* pixels; hidden lines are thinner */
    float mm_per_pixel; /* 0 gives an SVG its size in pixels */
    bool cut_dashes;    /* in an SVG, each dash is a stroke of its own, as pen plotters need */
    ew_reserved reserved;
} ew_page;

/* Black lines of one pixel on a transparent background, with no drawings yet. */
ew_page ew_page_default(void);

ew_status ew_page_write_svg(FILE *stream, const ew_page *page, ew_error *error);

/* One line of JSON for each drawing. */
ew_status ew_page_write_json(FILE *stream, const ew_page *page, ew_error *error);

/* Paints the page's lines, or only its hidden ones, over a picture of its size. */
ew_status ew_page_paint(ew_image *image, const ew_page *page, bool hidden_only);

/* Paints a page on its background. With a renderer, which has the model, flat colour goes under the
 * lines. The caller frees image->pixels with free(). */
ew_status ew_page_render(ew_image *image, ew_renderer *renderer, const ew_page *page,
                         const ew_selection *selection, ew_error *error);

/* Gives only the flat colour, for the `fill` of an SVG, at up to twice the page's size. */
ew_status ew_page_fill(ew_image *image, ew_renderer *renderer, const ew_page *page,
                       const ew_selection *selection, ew_error *error);

/* How a frame becomes a page. */
typedef struct {
    ew_draw_options draw; /* a dash or a gap of 0 is three line widths; `follows` is not read */
    float line_width;     /* pixels; 0 means 1, or 0.2 mm where the page has a size on paper */
    float true_scale;     /* length on paper over length on the model, or 0; not in perspective */
    bool sheet;           /* the views of ew_sheet_cameras, in place of the frame's own */
    float paper_width_mm, paper_height_mm; /* of a sheet; with 0 it has the frame's pixels */
    float margin;                          /* of a sheet, in pixels; a negative one is 5% */
    ew_reserved reserved;
} ew_layout_options;

ew_layout_options ew_layout_default(void);

/* Holds a drafter for each view of a page. The model must outlive it. */
typedef struct ew_layout ew_layout;

ew_status ew_layout_new(ew_layout **layout, const ew_model *model);
void ew_layout_free(ew_layout *layout);

/* Draws a frame, and gives a page with the default ink and background. Its drawings last until the
 * layout's next call. Dashes carry on from turn to turn, if the frames come in order. */
ew_status ew_page_draw(ew_page *page, ew_layout *layout, const ew_frame *frame,
                       const ew_layout_options *options, ew_error *error);

/* ---- Refraction ---- */

#define EW_MAX_IOR 5
#define EW_MAX_DISPERSION 5
#define EW_MAX_ABSORPTION 1000
#define EW_MAX_BOUNCES 255
#define EW_MAX_BANDS 32
#define EW_MAX_BEAM_BUDGET 4096

/* An environment map, for glass to reflect. It moves with the camera, as the lights do. */
typedef struct ew_environment ew_environment;

/* Reads a panorama of 360 by 180 degrees, whose middle lies straight ahead, from a PNG, JPEG, WebP,
 * TGA or BMP file. */
ew_status ew_environment_load(ew_environment **environment, const char *path, ew_error *error);
void ew_environment_free(ew_environment *environment);

/* How transparent solids bend light. */
typedef struct {
    float ior;            /* of all transparent faces; 0 leaves it to their materials */
    float dispersion;     /* 20 / Abbe number; a negative one leaves it to the materials */
    float absorption;     /* how deeply a solid's colour tints light; 1 is usual and 0 is clear */
    uint32_t bounces;     /* the most facets that light may meet */
    uint32_t bands;       /* of the spectrum, where there is dispersion; at least 3 */
    uint32_t beam_budget; /* beams for each four samples and band, on average over a block */
    const ew_environment *environment; /* NULL is the built-in studio */
    bool no_fresnel;                   /* a facet that lets light through reflects none */
    bool show_bounces;                 /* colour glass by how many facets its light met */
    ew_reserved reserved;
} ew_optics;

ew_optics ew_optics_default(void);

typedef struct {
    const char *name;
    float ior, dispersion;
} ew_substance;

/* Diamond, glass, water and so on. The last has no name. */
const ew_substance *ew_substances(void);

#define EW_REPORTED_SOLIDS 8

typedef struct {
    uint32_t count;
    const char *names[EW_REPORTED_SOLIDS]; /* of the first so many; they are the model's */
} ew_solid_list;

typedef struct {
    uint64_t solids;           /* that refract */
    uint64_t visited;          /* beams that were followed */
    uint64_t culled;           /* beams that were too dim to follow */
    uint64_t cut_short;        /* beams that reached the limit of bounces */
    uint64_t redrawn;          /* beams through which the model was rasterised */
    uint32_t deepest;          /* the most facets that a beam met */
    ew_solid_list open;        /* solids that are not closed */
    ew_solid_list over_budget; /* solids in which the budget of beams ran out */
} ew_refraction_report;

/* Holds the optics and one model's BVH, for any number of pictures. */
typedef struct ew_refractor ew_refractor;

/* The renderer must keep the model that it has, and the environment must last, until the refractor
 * is freed. */
ew_status ew_refractor_new(ew_refractor **refractor, ew_renderer *renderer, const ew_optics *optics,
                           ew_error *error);
void ew_refractor_free(ew_refractor *refractor);

/* Like ew_render, with the refractor's optics. */
ew_status ew_render_refracted(ew_image *image, ew_refraction_report *report,
                              ew_refractor *refractor, const ew_camera *camera,
                              const ew_selection *selection, const ew_render_style *style,
                              ew_error *error);

/* ---- Export ---- */

typedef enum {
    EW_FORMAT_GLB,
    EW_FORMAT_OBJ,
    EW_FORMAT_PLY,
    EW_FORMAT_STL,
    EW_FORMAT_JSON, /* edges, creases, pairs and stored contours */
} ew_format;

typedef struct {
    ew_format format;
    bool no_lines; /* leaves out of a GLB or an OBJ all but the faces */

    /* Opens a file that goes with an OBJ, such as ".mtl" or "-0.png", and gives the name that leads
     * to it from there. The stream is used only until the next call, and the caller closes it.
     * Without this, an OBJ has no materials. */
    ew_status (*open_companion)(void *context, FILE **stream, const char **name, const char *suffix,
                                ew_error *error);
    void *context;

    /* Leaves the numbers of an STL, an OBJ or a PLY as the model has them. Otherwise they follow
     * the format's unit and up axis, unless the model's own are only assumed. */
    bool keep_coordinates;
    ew_reserved reserved;
} ew_export_options;

/* A GLB with its lines. */
ew_export_options ew_export_default(void);

/* The first line of an OBJ and of its MTL. */
#define EW_OBJ_SIGNATURE "# Written by Edgewise\n"

/* It never seeks, so the stream may be a pipe. */
ew_status ew_export(FILE *stream, const ew_model *model, const ew_selection *selection,
                    const ew_export_options *options, ew_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
