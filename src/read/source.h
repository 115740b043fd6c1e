/* What a reader is given, and the readers there are. */
#ifndef EW_READ_SOURCE_H
#define EW_READ_SOURCE_H

#include "base/file.h"
#include "read/folder.h"
#include "scene/builder.h"

typedef struct {
    ew_bytes bytes;   /* padded, and not yet decoded as text */
    const char *name; /* without folders; notes are made under this name */
    const char *path; /* for errors */
    ew_entry *folder; /* that holds it: the only way to the files that it refers to */
    const ew_file_listener *listener; /* or NULL */
    ew_arena *scratch;                /* lasts until the model is finished */
    float crease_degrees;
    ew_up up; /* EW_UP_DEFAULT, unless the user overrides the format */
} ew_source;

/* Fills a builder, up to and including its root group. */
typedef ew_status ew_reader(ew_builder *builder, const ew_source *source, ew_error *error);

/* Reads a file that the source refers to, such as an MTL or a texture, into its scratch. `bytes`
 * gets NULL data if the name is not found within the source's folder. Case and the kind of slash
 * do not matter. The file becomes a part of the model's fingerprint. */
ew_status ew_source_read_beside(ew_bytes *bytes, ew_builder *builder, const ew_source *source,
                                const char *name, ew_error *error);

/* The reader of a mesh format by its extension, such as ".obj" in any case, or NULL. */
ew_reader *ew_mesh_reader_for(const char *extension);

#endif
