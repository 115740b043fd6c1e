/* What a loader holds, and what a list of inputs holds. */
#ifndef EW_LOAD_LOADER_H
#define EW_LOAD_LOADER_H

#include "load/formats.h"
#include "read/ldraw/ldraw.h"

/* A cache, a zip, or all that came from a stream. It lasts as long as the loader. */
typedef struct {
    ew_store store; /* padded, if it is in memory */
    ew_cache *cache;
    ew_dir_entry *zip;
    const ew_library *library; /* if the zip is a library: its layers, then the loader's */
} ew_archive;

struct ew_loader {
    ew_dir_index dirs; /* of the libraries and archives */
    ew_load_options options;
    ew_dir_entry *asset_root; /* or NULL */
    ew_library bare_library;  /* no layers: only the built-in colours, and the user's */
    ew_library library;
    bool library_is_open;
    EW_LIST(ew_archive *) archives;
    ew_map archives_by_identity;
    ew_parse_cache parsed_files;
    ew_arena scratch;
};

/* Default libraries are opened when a source first needs them. */
ew_status ew_loader_open_library(ew_loader *loader, ew_error *error);

/* Opens a regular file once, however often it is named. Gives NULL unless it is a cache or zip. */
ew_status ew_archive_open(ew_archive **result, ew_loader *loader, const char *path,
                          ew_error *error);

/* Wraps what a stream held, and opens it if it is a cache, or a zip and `may_be_zip`. The bytes are
 * padded, and last as long as the loader. */
ew_status ew_archive_of(ew_archive **archive, ew_loader *loader, ew_bytes bytes, const char *path,
                        bool may_be_zip, ew_error *error);

/* One model: a file, a model in a cache, or else the archive's bytes. */
typedef struct {
    ew_input about;
    ew_located_file located;
    const ew_archive *archive; /* that it lies in, or NULL */
    ew_dir_entry *top;         /* the folder or zip that it was found under, or NULL */
} ew_input_item;

struct ew_inputs {
    ew_loader *loader;
    ew_dir_index dirs; /* of the user's folders */
    ew_input_options options;
    bool *matched; /* for each glob */
    EW_LIST(ew_input_item) items;
    EW_LIST(const ew_cache *) caches;
    size_t passed_over_count; /* by the last that was added */
    const char *passed_over;  /* the first of them */
};

#endif
