/* The options that every command shares. */
#ifndef EW_CLI_SETTINGS_H
#define EW_CLI_SETTINGS_H

#include "cli/command.h"

typedef struct {
    string_list libraries, select, lists;
    bool recursive, null_separated, prefer_unofficial;
    const char *stdin_name, *asset_root;
    float crease_degrees, metres_per_unit;
    int up; /* ew_up */

    const char *output, *out_dir, *format, *name_template, *depfile;
    bool force, gallery;
    bool output_is_stream; /* -o is standard output, a pipe or a device */

    int jobs;
    size_t shard, shard_count;
    float timeout_seconds;
    const char *report;
    bool allow_incomplete, strict, progress;
} shared_settings;

extern shared_settings settings;
extern const option_group input_options, output_options, run_options;

/* Refuses options that do not go together, and settles the format and the number of jobs. */
void settings_check(const command *command);

bool writes_to_stdout(void);

#endif
