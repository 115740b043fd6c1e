/* The names of output files. The caller frees those that are returned. */
#ifndef EW_CLI_BATCH_NAMES_H
#define EW_CLI_BATCH_NAMES_H

#include "cli/options/settings.h"

/* In the pattern of a series of outputs, these stand for a field's values. */
enum {
    ANY_NUMBER = 1,       /* three digits or more */
    ANY_NUMBERED_NAME = 2 /* those, a dash and a name */
};

/* What tells one output of an input from another, such as {"frame", "007", true}. */
typedef struct {
    const char *field;
    const char *value;
    bool varies;   /* without --name, each value that varies is added to the name after a dash */
    char wildcard; /* of a field that counts; else 0 */
    const char *caption; /* the value in words, for the gallery; may be NULL */
} name_field;

typedef struct {
    const settings *settings;
    const ew_input *input;
    bool keeps_extension; /* of the input, since another shares its stem */
    const name_field *fields;
    size_t field_count;
} output_name;

/* A name without its extension, made safe as one file's name. */
char *output_stem(const char *input_name);

/* Fails if a field varies, and the outputs would share a name all the same. */
ew_status check_output_name(const output_name *name, ew_error *error);

/* -o with the values that vary, or the file's place under --out-dir. */
char *output_path(const output_name *name);

/* That path with wildcards for the fields that count. NULL if none varies. */
char *output_pattern(const output_name *name);

/* Whether the names of one input's series lie together, when they are sorted. */
bool name_precedes_numbers(const settings *settings);

/* What follows a picture's name, in place of its extension, for each bit of ew_aov. */
#define AOV_KINDS 3
#define AOV_KEY_SUFFIX ".json"
const char *aov_suffix(int bit);

/* An output's path without its extension, then the suffix. */
char *companion_path(const char *output, const char *suffix);

/* Whether a path is that of one of a picture's AOVs, or of their key. The picture may be NULL. */
bool is_aov_of(const char *picture, const char *path);

#endif
