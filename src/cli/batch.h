/* The one way in which every command goes through its inputs. */
#ifndef EW_CLI_BATCH_H
#define EW_CLI_BATCH_H

#include "cli/command.h"

/* After the options have been checked. Returns the exit status. */
int batch_run(const command *command, string_list operands);

#endif
