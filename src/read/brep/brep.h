/* STEP and IGES, through the module that holds Open CASCADE. */
#ifndef EW_READ_BREP_BREP_H
#define EW_READ_BREP_BREP_H

#include "read/source.h"

/* Loads the module, and starts no thread, so that processes forked later need not each load it.
 * Fails with EW_UNAVAILABLE. */
ew_status ew_brep_prepare(const ew_source *source);

#endif
