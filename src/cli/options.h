/* Options are declared once, in tables that drive parsing and help. */
#ifndef EW_CLI_OPTIONS_H
#define EW_CLI_OPTIONS_H

#include "edgewise.h"

typedef struct option_spec option_spec;

struct option_spec {
    const char *name;     /* without its dashes; NULL ends a table */
    const char *argument; /* as help shows it; NULL for a flag */
    const char *help;
    /* Stores the value, or calls usage_error. `text` is NULL for a flag. */
    void (*parse)(const option_spec *option, const char *text);
    void *value;
    double min, max; /* for numbers */
    char letter;
    bool no_effect_on_output; /* so a change to it redoes nothing in an incremental run */
};

typedef struct {
    const char *title;
    const option_spec *options;
} option_group;

typedef struct {
    const char **items;
    size_t count;
} string_list;

void parse_flag(const option_spec *option, const char *text);    /* bool */
void parse_string(const option_spec *option, const char *text);  /* const char * */
void parse_strings(const option_spec *option, const char *text); /* string_list; it may repeat */
void parse_int(const option_spec *option, const char *text);     /* int, from min to max */
void parse_float(const option_spec *option, const char *text);   /* float, from min to max */
void parse_point(const option_spec *option, const char *text);   /* ew_double3, from X,Y,Z */
void parse_choice(const option_spec *option, const char *text);  /* int: its place in "a|b|c" */

/* For a value of which a user might expect each to get an output. */
void parse_int_once(const option_spec *option, const char *text);

void string_list_add(string_list *list, const char *text);

/* The place of a word in "a|b|c", whatever its case, or -1. */
int find_choice(const char *choices, const char *word);

/* Parses the arguments that follow argv[0], the command's name, and returns those that are not
 * options. The groups end with NULL. */
string_list options_parse(const option_group *const *groups, int argc, char **argv);

bool option_was_given(const char *name);

/* Makes an incremental run notice a change in a file that an option names. */
void options_depend_on_file(const char *path);
string_list options_files(void);

/* Of all that was given and bears on the outputs. */
ew_digest options_digest(void);

#endif
