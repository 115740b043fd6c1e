/* The commands, and the options that each takes. */
#ifndef EW_CLI_COMMANDS_COMMANDS_H
#define EW_CLI_COMMANDS_COMMANDS_H

#include "cli/options/groups.h"

#define MOST_GROUPS 24

extern const command bake_command, info_command, render_command, draw_command, export_command,
    dice_command, verify_command;

/* What dice shares with bake and export. The formats are in the order of ew_format. */
#define EXPORT_FORMATS "glb|obj|ply|stl|json"
extern const option_group coordinate_options;

/* Ended by NULL. */
const command *const *all_commands(void);

/* Its own groups, then those that it shares with others, then NULL. */
void command_groups(const option_group *groups[static MOST_GROUPS], const command *command);

/* Ends the program, with a suggestion, if there is none of that name. */
const command *find_command(const char *name);

void print_overview(FILE *stream);
void print_command_help(const command *command);
void print_version(void);

/* Every command and option, for what generates or checks manuals and completions. */
void print_help_json(void);

#endif
