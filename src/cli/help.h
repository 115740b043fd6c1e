/* Help, made from the tables of commands and options. */
#ifndef EW_CLI_HELP_H
#define EW_CLI_HELP_H

#include "cli/command.h"

/* --help and --version, which print and exit as soon as they are parsed. */
extern const option_group help_options;
extern const command *running_command;

void print_overview(FILE *stream);
void print_command_help(const command *command);
void print_version(void);

/* Every command and option, for what generates or checks manuals and completions. */
void print_help_json(void);

#endif
