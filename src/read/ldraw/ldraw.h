/* Reading LDraw: files are parsed (document.h), their names are linked (link.h), the tree of
 * references is planned as groups and meshes (plan.h), and those are baked. */
#ifndef EW_READ_LDRAW_LDRAW_H
#define EW_READ_LDRAW_LDRAW_H

#include "base/parallel.h"
#include "read/library.h"
#include "read/source.h"

/* Parsed library files, kept from one model to the next. A zeroed cache is empty. */
typedef struct {
    const ew_dir_index *dirs; /* only its files are kept, since it outlives the cache */
    int threads;              /* that may parse and bake one model; 0 is 1 */
    ew_arena arenas[EW_MAX_THREADS];
    ew_map documents[2];      /* whole, and with names only */
    ew_arena parsing, baking; /* scratch */
} ew_parse_cache;

/* Leaves it empty. */
void ew_parse_cache_free(ew_parse_cache *cache);

/* What a Studio file holds for the names that no library has. */
typedef struct {
    const ew_dir_entry *bricklink_model; /* model2.ldr, or NULL */
    ew_dir_entry *custom_parts;          /* the folder, or NULL */
} ew_spare_parts;

/* What the LDraw reader needs besides its source. */
typedef struct {
    ew_located_file located; /* its file is NULL for a stream */
    const ew_library *library;
    ew_parse_cache *parsed_files;
    ew_ldraw_dialect dialect;
    ew_spare_parts spares;
} ew_ldraw_input;

/* As an ew_reader. If only the fingerprint is wanted, it stops the builder after linking. */
ew_status ew_read_ldraw(const ew_source *source, const ew_ldraw_input *from);

#endif
