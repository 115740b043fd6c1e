/* Make rules that say what each output is made from. */
#ifndef EW_CLI_DEPFILE_H
#define EW_CLI_DEPFILE_H

#include "cli/result.h"

/* These do nothing without --depfile. */
ew_status depfile_start(ew_error *error);
void depfile_add(const result *result);
ew_status depfile_finish(ew_error *error);

#endif
