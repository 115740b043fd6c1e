/* What a reader is given, and the readers there are. */
#ifndef EW_READ_SOURCE_H
#define EW_READ_SOURCE_H

#include "base/file.h"
#include "read/folder.h"
#include "scene/builder.h"

typedef struct {
    ew_bytes bytes;       /* padded, and not yet decoded as text */
    const char *name;     /* without folders; notes are made under this name */
    const char *path;     /* for errors */
    ew_entry *folder;     /* that holds it */
    ew_entry *top;        /* that folder, or one above it: what it names must lie within */
    ew_entry *asset_root; /* NULL, or a further folder on disk that it may name files in */
    const ew_file_listener *listener; /* or NULL */
    ew_arena *scratch;                /* lasts until the model is finished */
    float crease_degrees;
    bool is_for_fingerprint; /* the rest of the model will be thrown away */
} ew_source;

/* Fills a builder, up to and including its root group. */
typedef ew_status ew_reader(ew_builder *builder, const ew_source *source, ew_error *error);

/* Reads a file that the source refers to, such as an MTL or a texture, into its scratch. `bytes`
 * gets NULL data if the name is not found where the source may look. Case and the kind of slash
 * do not matter. The file becomes a part of the model's fingerprint. */
ew_status ew_source_read_beside(ew_bytes *bytes, ew_builder *builder, const ew_source *source,
                                const char *name, ew_error *error);

/* Notes that a file of some kind, such as "texture", was not found. */
ew_status ew_source_note_missing(ew_builder *builder, const ew_source *source, size_t line,
                                 const char *kind, const char *name);

/* A file that is missing, which has NULL data, or that cannot be decoded gives a note and a texture
 * with NULL bytes. */
ew_status ew_source_texture(ew_texture *texture, ew_builder *builder, const ew_source *source,
                            size_t line, const char *name, ew_bytes file);

/* The reader of a mesh format by its extension, such as ".obj" in any case, or NULL. */
ew_reader *ew_mesh_reader_for(const char *extension);

#endif
