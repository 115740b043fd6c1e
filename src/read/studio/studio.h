/* The reader of BrickLink Studio's .io files. */
#ifndef EW_READ_STUDIO_H
#define EW_READ_STUDIO_H

#include "read/ldraw/ldraw.h"

ew_status ew_read_studio(ew_source *source, const ew_ldraw_input *from);

#endif
