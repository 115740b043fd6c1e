/* Options are declared once, in tables that drive parsing, help, manuals and completions. */
#ifndef EW_CLI_OPTIONS_PARSE_H
#define EW_CLI_OPTIONS_PARSE_H

#include "cli/buffer.h"

#define MOST_OPTIONS 128

typedef struct option_spec option_spec;

/* Stores the value, or calls usage_error. `text` is NULL for a flag. */
typedef void option_parser(void *value, const option_spec *option, const char *text);

struct option_spec {
    const char *name;     /* without its dashes; NULL ends a table */
    const char *argument; /* as help shows it; NULL for a flag */
    const char *help;
    option_parser *parse;
    size_t offset;   /* of its value, in the struct that is filled */
    double min, max; /* for numbers */
    char letter;
    bool is_single;           /* a second is refused, as for any string or point */
    bool ends_parsing;        /* what follows it is not looked at */
    bool no_effect_on_output; /* so a change to it redoes nothing in an incremental run */
};

typedef struct {
    const char *title;
    const option_spec *options;
} option_group;

option_parser parse_flag;    /* bool */
option_parser parse_string;  /* const char * */
option_parser parse_strings; /* string_list; it may repeat */
option_parser parse_int;     /* int or uint32_t, from min to max */
option_parser parse_float;   /* float, from min to max */
option_parser parse_point;   /* ew_double3, from X,Y,Z */
option_parser parse_choice;  /* int or an enum: its place in "a|b|c" */

/* The place of a word in "a|b|c", whatever its case, or -1. */
int find_choice(const char *choices, const char *word);

typedef struct {
    const option_spec *known[MOST_OPTIONS];
    bool given[MOST_OPTIONS];
    size_t count;
    ew_digest digest; /* of all that was given and bears on the outputs */
    string_list operands;
} command_line;

/* Parses the arguments that follow argv[0], the command's name. The groups end with NULL. */
void options_parse(command_line *line, void *values, const option_group *const *groups, int argc,
                   char **argv);

bool option_was_given(const command_line *line, const char *name);

#endif
