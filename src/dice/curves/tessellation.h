/* What tessellate.c makes of a surface, and assemble.c turns into a mesh. */
#ifndef EW_DICE_CURVES_TESSELLATION_H
#define EW_DICE_CURVES_TESSELLATION_H

#include "dice/curves/shell.h"

typedef struct {
    EW_LIST(ew_shell_triangle) triangles; /* in any order of runs, as are the lines */
    EW_LIST(ew_shell_line) lines;
} ew_tessellation;

ew_status ew_assemble_tessellation(ew_mesh *mesh, const ew_shell *shell,
                                   const ew_tessellation *made, ew_arena *arena);

#endif
