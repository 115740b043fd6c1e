/* Help, made from the tables of commands and options. */
#ifndef EW_CLI_COMMANDS_HELP_H
#define EW_CLI_COMMANDS_HELP_H

#include "cli/command.h"

void print_overview(FILE *stream);
void print_command_help(const command *command);
void print_version(void);

/* Every command and option, for what generates or checks manuals and completions. */
void print_help_json(void);

#endif
