/* The readers of mesh formats. */
#ifndef EW_FORMATS_READERS_H
#define EW_FORMATS_READERS_H

#include "read/source.h"

ew_reader ew_read_obj, ew_read_ply, ew_read_stl, ew_read_through_assimp;

#endif
