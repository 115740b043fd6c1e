/* Which reader a file's name calls for. The case of an extension does not matter. */
#ifndef EW_LOAD_FORMATS_H
#define EW_LOAD_FORMATS_H

#include "read/source.h"

typedef struct {
    const char *extensions;
    ew_reader *read;
    bool is_self_contained; /* it names no other files */
    bool is_tessellated;    /* the tolerance bears on it */
} ew_mesh_format;

/* NULL for any other name, whose file is tried as LDraw. */
const ew_mesh_format *ew_mesh_format_of(const char *name);

/* Whether it is named like a model. Most .json files are not, so those need ".mesh.json". */
bool ew_is_model_file_name(const char *name);

bool ew_is_cache_file_name(const char *name);

/* Whether it is named like a file that a mesh uses. */
bool ew_is_asset_file_name(const char *name);

ew_status ew_refuse_unknown_format(const char *path, ew_error *error);

#endif
