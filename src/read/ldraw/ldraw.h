/* Reading LDraw: files are parsed (document.h), their names are linked (link.h), the tree of
 * references is planned as groups and meshes (plan.h), and those are baked. */
#ifndef EW_READ_LDRAW_LDRAW_H
#define EW_READ_LDRAW_LDRAW_H

#include "read/library.h"
#include "read/source.h"

/* Library files, parsed, for the models that follow. A zeroed memory is empty. */
typedef struct {
    const ew_tree *tree; /* only its files are kept, since it outlives the memory */
    ew_arena arena;
    ew_map documents[2]; /* whole, and with names only */
    ew_arena parsing, baking;
} ew_ldraw_memory;

void ew_ldraw_memory_free(ew_ldraw_memory *memory);

/* What the LDraw reader needs besides its source. */
typedef struct {
    ew_holding holding; /* its file is NULL for a stream */
    const ew_library *library;
    ew_ldraw_memory *memory;
} ew_ldraw_source;

/* As an ew_reader. If only the fingerprint is wanted, it stops the builder after linking. */
ew_status ew_read_ldraw(const ew_source *source, const ew_ldraw_source *from);

#endif
