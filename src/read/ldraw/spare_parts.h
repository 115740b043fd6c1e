/* Looks names up among what a Studio file holds besides its model and its library. */
#ifndef EW_READ_LDRAW_SPARE_PARTS_H
#define EW_READ_LDRAW_SPARE_PARTS_H

#include "read/dir_index.h"
#include "read/ldraw/document.h"

/* A zeroed index is ready. */
typedef struct {
    ew_map files; /* by the keys of the ends of their paths */
    bool has_files;
    const ew_document *bricklink_model;
    ew_map bricklink_names; /* by the keys of the model's names */
} ew_spare_index;

/* A file at any depth under a folder, whose path ends as the name does; or NULL. */
ew_status ew_spares_find_file(ew_dir_entry **file, ew_spare_index *index, ew_arena *arena,
                              ew_dir_entry *folder, const ew_name *name);

/* Learns what model2.ldr calls the parts of model.ldr. */
ew_status ew_spares_pair_models(ew_spare_index *index, ew_arena *arena, const ew_document *model,
                                const ew_document *bricklink_model);

/* After that: the block of model2.ldr for a name, or NULL. */
ew_status ew_spares_find_block(const ew_block **block, const ew_spare_index *index, ew_arena *arena,
                               const ew_name *name);

#endif
