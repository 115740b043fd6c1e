/* The text of a STEP or IGES file, before Open CASCADE sees it. */
#ifndef EW_READ_BREP_EXCHANGE_TEXT_H
#define EW_READ_BREP_EXCHANGE_TEXT_H

#include "base/file.h"

/* These decode padded bytes, and refuse a file that is of another format or is cut short. STEP
 * text is left without its last semicolon, which a file may lack. */
ew_status ew_step_text(ew_bytes *text, ew_arena *arena, const char *path, ew_error *error);
ew_status ew_iges_text(ew_bytes *text, ew_arena *arena, const char *path, ew_error *error);

/* False if it surely refers to no other file. */
bool ew_step_may_name_files(ew_bytes text);

#endif
