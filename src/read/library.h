/* The LDraw search path: a list of layers, each the official or unofficial half of a folder or zip,
 * or a cache. The first layer to hold a name wins. */
#ifndef EW_READ_LIBRARY_H
#define EW_READ_LIBRARY_H

#include "cache/cache.h"
#include "read/dir_index.h"
#include "read/ldraw/document.h"

/* A file in a layer, or a model in its cache. */
typedef struct {
    ew_dir_entry *file;
    const ew_cache *cache;
    size_t cache_index;
    const char *cache_path;
    const char *label;  /* such as parts/s/3001s01.dat: the same on every machine */
    ew_ldraw_type type; /* as its folder implies */
} ew_located_file;

/* A folder of a layer, such as p/ or parts/. */
typedef struct {
    ew_dir_entry *folder;
    const char *label;
    ew_ldraw_type type;
} ew_search_dir;

typedef struct ew_search_layer ew_search_layer;

struct ew_search_layer {
    ew_search_layer *next;
    ew_arena *arena;
    ew_dir_entry *root; /* or else there is a cache */
    const ew_cache *cache;
    const char *cache_path;
    ew_search_dir dirs[4];
    size_t dir_count;
    ew_map found_files; /* by the keys of names; NULL for a miss */
};

typedef struct {
    ew_search_layer *layers;
    ew_palette palette;
    ew_digest palette_digest;
    const ew_dir_entry *palette_file; /* or NULL */
    bool has_ldconfig;                /* the user gave that file, and no layer's colours count */
    ew_diagnostic ldconfig_fault;     /* the first in it, if it has a text */
} ew_library;

/* Takes the colours of a file, over those that the library has, and no others after them. */
ew_status ew_library_set_ldconfig(ew_library *library, const ew_dir_entry *file, ew_error *error);

/* Fails if the user's colours differ from any that was baked into a model. */
ew_status ew_library_check_baked(const ew_library *library, const ew_model *baked, const char *path,
                                 ew_error *error);

/* Steps into ldraw/ if `root` only wraps that. `parts` gets its parts folder, or NULL. */
ew_status ew_library_find_root(ew_dir_entry **root, ew_dir_entry **parts);

/* These put layers in front of those that a library has, and take their colours if they have any.
 * A copy of the library made before is not changed. */
ew_status ew_library_add_folder(ew_library *library, ew_dir_entry *root, bool prefer_unofficial,
                                ew_error *error);

/* A Studio file's CustomParts, whose parts may also lie at its top or in s/. */
ew_status ew_library_add_custom_parts(ew_library *library, ew_dir_entry *root, ew_error *error);

ew_status ew_library_add_cache(ew_library *library, ew_arena *arena, const ew_cache *cache,
                               const char *path, ew_error *error);

/* Gives NULL if the layer lacks the name. */
ew_status ew_layer_find(const ew_located_file **result, ew_search_layer *layer,
                        const ew_name *name);

/* Gives a file its label and type if it lies under a layer's parts or p; else leaves them. */
ew_status ew_library_classify(ew_located_file *located, const ew_library *library, ew_arena *arena);

#endif
