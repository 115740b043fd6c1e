/* The names of output files. */
#ifndef EW_CLI_NAMES_H
#define EW_CLI_NAMES_H

#include "cli/tasks.h"

const char *base_name(const char *path);

/* From the last dot of the base name, or the empty end of the path. */
const char *extension_of(const char *path);

/* The caller frees these. */
char *folder_of(const char *path);

/* How the path of every output starts: empty, or a folder and a slash. */
char *output_prefix(void);

/* A name without its extension, made safe as one file's name. */
char *output_stem(const char *input_name);

/* All that the input adds to the path of its outputs under --out-dir. */
char *output_identity(const task *task);

/* `path` is -o with the values that vary, or the file's place under --out-dir. */
ew_status output_path(char **path, const task *task, const name_field *fields, size_t field_count,
                      ew_error *error);

/* That path with wildcards for the fields that count. NULL if none varies. */
char *output_pattern(const task *task, const name_field *fields, size_t field_count);

/* Whether the names of one input's series lie together, when they are sorted. */
bool name_precedes_numbers(void);

/* Refuses unknown fields, and a template that leads out of its folder. */
void name_template_check(const char *template, const char *fields);

#endif
