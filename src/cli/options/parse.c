/* Parses a command line with getopt_long, but writes its own error messages. */
#include "cli/options/parse.h"

#include "base/token.h"
#include "cli/options/suggest.h"

#include <assert.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#define FIRST_LONG_CODE 256 /* getopt_long's codes below this are letters */

/* ---- Values ---- */

void parse_flag(void *value, const option_spec *option, const char *text)
{
    (void)option, (void)text;
    *(bool *)value = true;
}

static const char *not_empty(const option_spec *option, const char *text)
{
    if (!*text)
        usage_error("--%s wants %s, not an empty string", option->name, option->argument);
    return text;
}

void parse_string(void *value, const option_spec *option, const char *text)
{
    *(const char **)value = not_empty(option, text);
}

void parse_strings(void *value, const option_spec *option, const char *text)
{
    string_list_add(value, not_empty(option, text));
}

void parse_int(void *value, const option_spec *option, const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || (double)number < option->min || (double)number > option->max)
        usage_error("--%s wants a whole number from %.0f to %.0f, not '%s'", option->name,
                    option->min, option->max, text);
    *(int *)value = (int)number;
}

void parse_float(void *value, const option_spec *option, const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= option->min && number <= option->max))
        usage_error("--%s wants a number from %g to %g, not '%s'", option->name, option->min,
                    option->max, text);
    *(float *)value = (float)number;
}

void parse_point(void *value, const option_spec *option, const char *text)
{
    double xyz[3];
    const char *at = text;
    for (int i = 0; i < 3; i++) {
        char *end;
        xyz[i] = strtod(at, &end);
        bool is_number = end != at && isfinite((float)xyz[i]);
        at = end + strspn(end, " ");
        if (!is_number || *at++ != (i < 2 ? ',' : '\0'))
            usage_error("--%s wants X,Y,Z, not '%s'", option->name, text);
    }
    *(ew_double3 *)value = (ew_double3){xyz[0], xyz[1], xyz[2]};
}

int find_choice(const char *choices, const char *word)
{
    return ew_token_index(ew_token_of(word), choices, EW_ANY_CASE);
}

void parse_choice(void *value, const option_spec *option, const char *text)
{
    int place = find_choice(option->argument, text);
    if (place < 0)
        usage_error("--%s wants %s, not '%s'", option->name, option->argument, text);
    *(int *)value = place;
}

/* ---- The command line ---- */

static size_t index_of_code(const command_line *line, int code)
{
    if (code >= FIRST_LONG_CODE)
        return (size_t)(code - FIRST_LONG_CODE);
    size_t index = 0;
    while (index < line->count && (!code || line->known[index]->letter != code))
        index++;
    return index;
}

static void refuse_unknown(const command_line *line, const char *command_name, const char *argument)
{
    char typed[64];
    const char *name = argument + strspn(argument, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    suggestion guess = {typed};
    for (size_t i = 0; i < line->count; i++)
        suggestion_offer(&guess, line->known[i]->name);
    if (guess.best)
        usage_error("%s has no option '%s'%s", command_name, argument,
                    suggestion_text(&guess, "--"));
    usage_error("%s has no option '%s'; see 'edgewise %s --help'", command_name, argument,
                command_name);
}

static void refuse(const command_line *line, int code, const char *command_name,
                   const char *argument)
{
    size_t index = index_of_code(line, optopt);
    if (index == line->count)
        refuse_unknown(line, command_name, argument);
    if (code == ':')
        usage_error("--%s wants %s", line->known[index]->name, line->known[index]->argument);
    usage_error("--%s takes no value", line->known[index]->name);
}

/* getopt would read "-ortho" as "-o rtho". */
static void refuse_single_dash(const command_line *line, const char *argument)
{
    if (argument && argument[0] == '-')
        for (size_t i = 0; i < line->count; i++)
            if (!strcmp(argument + 1, line->known[i]->name))
                usage_error("'%s' needs two dashes: '-%s'", argument, argument);
}

static const option_spec *take(command_line *line, void *values, size_t index, const char *text)
{
    const option_spec *option = line->known[index];
    if (line->given[index] &&
        (option->is_single || option->parse == parse_string || option->parse == parse_point))
        usage_error("--%s is given twice", option->name);
    option->parse((char *)values + option->offset, option, text);
    line->given[index] = true;
    if (!option->no_effect_on_output)
        line->digest =
            digest_add_string(digest_add_string(line->digest, option->name), text ? text : "");
    return option;
}

static void describe_for_getopt(struct option *longs, char *letters, const command_line *line)
{
    for (size_t i = 0; i < line->count; i++) {
        const option_spec *option = line->known[i];
        longs[i] = (struct option){option->name, option->argument ? required_argument : no_argument,
                                   NULL, FIRST_LONG_CODE + (int)i};
        if (option->letter)
            *letters++ = option->letter;
        if (option->letter && option->argument)
            *letters++ = ':';
    }
}

void options_parse(command_line *line, void *values, const option_group *const *groups, int argc,
                   char **argv)
{
    for (; *groups; groups++)
        for (const option_spec *option = (*groups)->options; option->name; option++) {
            assert(line->count < MOST_OPTIONS);
            line->known[line->count++] = option;
        }
    struct option longs[MOST_OPTIONS + 1] = {0};
    char letters[2 * MOST_OPTIONS + 3] = "-:"; /* operands come in order; the messages are ours */
    describe_for_getopt(longs, letters + 2, line);

    for (;;) {
        const char *argument = argv[optind];
        refuse_single_dash(line, argument);
        int code = getopt_long(argc, argv, letters, longs, NULL);
        if (code == -1)
            break;
        if (code == 1)
            string_list_add(&line->operands, optarg);
        else if (code == '?' || code == ':')
            refuse(line, code, argv[0], argument);
        else if (take(line, values, index_of_code(line, code), optarg)->ends_parsing)
            return;
    }
    while (optind < argc)
        string_list_add(&line->operands, argv[optind++]);
}

bool option_was_given(const command_line *line, const char *name)
{
    for (size_t i = 0; i < line->count; i++)
        if (line->given[i] && !strcmp(line->known[i]->name, name))
            return true;
    return false;
}
