/* The groups of options that commands share. Checks end the program by usage_error. */
#ifndef EW_CLI_OPTIONS_GROUPS_H
#define EW_CLI_OPTIONS_GROUPS_H

#include "cli/command.h"

extern const option_group input_options, output_options, run_options, help_options;
extern const option_group aov_options, backend_options, warp_options;
extern const option_group view_options, camera_options, color_options, hidden_options,
    contour_options;

void settings_start(settings *settings);

/* For every command. It also chooses the format and the number of jobs. */
void check_common_options(settings *settings, const command *command);

void check_view_options(settings *settings);

/* After check_view_options. It reads the file of --camera. */
void check_camera_options(settings *settings);

/* `usual` holds unless --hidden is given. Where the command draws no line but hidden ones, pass
 * `only_hidden`. */
void check_hidden_options(settings *settings, ew_hidden usual, bool only_hidden);

/* The first option that was given, from there to the end of its table, or NULL. */
const char *first_given(const settings *settings, const option_spec *options);

void refuse_together(const settings *settings, const char *first, const char *second);

/* Says "--NAME REASON" if any of the options was given. */
#define REFUSE_ANY(settings, reason, ...)                                                          \
    refuse_any(settings, reason, (const char *const[]){__VA_ARGS__, NULL})
void refuse_any(const settings *settings, const char *reason, const char *const *names);

#endif
