/* LDraw libraries: folders, zips and caches, layered so that the first to hold a name wins. */
#ifndef EW_READ_LIBRARY_H
#define EW_READ_LIBRARY_H

#include "cache/cache.h"
#include "read/folder.h"
#include "read/ldraw/document.h"

/* A file in a layer, or a model in its cache. */
typedef struct {
    ew_entry *file;
    const ew_cache *cache;
    size_t cache_index;
    const char *cache_path;
    const char *label; /* such as parts/s/3001s01.dat: the same on every machine */
    ew_role role;      /* as its place tells it */
} ew_holding;

typedef struct {
    ew_entry *folder;
    const char *label;
    ew_role role;
} ew_shelf;

typedef struct ew_layer ew_layer;

struct ew_layer {
    ew_layer *next;
    ew_arena *arena;
    ew_entry *root; /* or else there is a cache */
    const ew_cache *cache;
    const char *cache_path;
    ew_shelf shelves[4];
    size_t shelf_count;
    ew_map holdings; /* by the keys of names; NULL for a miss */
};

typedef struct {
    ew_layer *layers;
    ew_palette palette;
    ew_digest palette_digest;
    const ew_entry *palette_file; /* or NULL */
} ew_library;

/* The parts folder of a library's root, which may also be ldraw/parts; NULL if there is none. */
ew_status ew_library_parts(ew_entry **parts, ew_entry *root);

/* These put layers in front of those that a library has, and take their colours if they have any.
 * A copy of the library made before is not changed. */
ew_status ew_library_add_folder(ew_library *library, ew_entry *root, bool prefer_unofficial,
                                ew_error *error);
ew_status ew_library_add_cache(ew_library *library, ew_arena *arena, const ew_cache *cache,
                               const char *path, ew_error *error);

/* Gives NULL if the layer lacks the name. */
ew_status ew_layer_find(const ew_holding **result, ew_layer *layer, const ew_name *name);

/* Gives a file its label and role if it lies under a layer's parts or p; else leaves them. */
ew_status ew_library_place(ew_holding *holding, const ew_library *library, ew_arena *arena);

#endif
