/* What every reader is given, and the readers of mesh formats. */
#ifndef EW_READ_SOURCE_H
#define EW_READ_SOURCE_H

#include "read/dir_index.h"
#include "scene/builder.h"

/* One input file, while it is read into a builder. */
typedef struct {
    ew_builder *builder;
    ew_error *error;
    const ew_file_listener *listener; /* or NULL */
    bool is_for_fingerprint;          /* the rest of the model will be thrown away */
    float crease_degrees;
    bool denoises;        /* no angle was given, so a mesh's creases are told from its noise */
    double tolerance;     /* of tessellation, or 0 */
    const char *password; /* of zips, or NULL */
    int threads;          /* that a reader may use: at least 1 */
    ew_arena *scratch;    /* lasts until the model is finished */

    ew_bytes bytes;           /* padded, and not yet decoded as text */
    const char *name;         /* without folders; for notes */
    const char *path;         /* for errors */
    size_t line;              /* for both: the one being read, or 0 */
    ew_dir_entry *folder;     /* that holds it */
    ew_dir_entry *top;        /* that folder, or one above it: what it names must lie within */
    ew_dir_entry *asset_root; /* NULL, or a further folder on disk that it may name files in */
} ew_source;

/* Fills the source's builder, up to and including its root group. */
typedef ew_status ew_reader(ew_source *source);
ew_reader ew_read_obj, ew_read_ply, ew_read_stl, ew_read_through_assimp, ew_read_json_mesh;
ew_reader ew_read_gltf, ew_read_3mf, ew_read_step, ew_read_iges;

#define EW_SOURCE_NOTE(source, kind, ...)                                                          \
    ew_builder_note((source)->builder, kind, (source)->name, (source)->line, NULL, __VA_ARGS__)
#define EW_SOURCE_FAIL(source, status, ...)                                                        \
    EW_FAIL_AT((source)->error, status, (source)->path, (source)->line, __VA_ARGS__)

/* Reads an asset, such as an MTL or a texture, into the source's scratch, and adds it to the
 * model's fingerprint. `bytes` gets NULL data if the name is not found where the source may look.
 * Case and the kind of slash do not matter. */
ew_status ew_source_read_asset(ew_bytes *bytes, const ew_source *source, const char *name);

/* The same, but if the name is not found, its base name and its percent-decoded form are tried.
 * Programs often write a path of the machine that they ran on, or a URI. */
ew_status ew_source_search_asset(ew_bytes *bytes, const ew_source *source, const char *name);

/* Does to the fingerprint and the listener what reading those assets would. They are listed as in
 * ew_model. */
ew_status ew_source_digest_assets(const ew_source *source, const char *assets);

/* Notes that an asset of some kind, such as "texture", was not found. */
ew_status ew_source_note_missing(const ew_source *source, const char *kind, const char *name);

/* A file that is missing, which has NULL data, or that cannot be decoded gives a note and a texture
 * with NULL bytes. */
ew_status ew_source_texture(ew_texture *texture, const ew_source *source, const char *name,
                            ew_bytes file);

/* Follows the reader of a mesh format, and finishes the model unless that has stopped. */
ew_status ew_source_finish_mesh(const ew_source *source);

/* Runs a reader in a child process, so that a crash in the library that it calls, which messages
 * name, is only an error. Load that library first, to do so once for all inputs. */
ew_status ew_read_isolated(ew_source *source, ew_reader *read, const char *library);

#endif
