#include "cli/options.h"

#include "cli/bytes.h"
#include "cli/messages.h"
#include "cli/suggest.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_OPTIONS 128
#define FIRST_LONG_CODE 256 /* getopt_long's codes below this are letters */

static const option_spec *known[MOST_OPTIONS];
static bool given[MOST_OPTIONS];
static size_t known_count;
static ew_digest digest;
static string_list named_files;

void string_list_add(string_list *list, const char *text)
{
    if (!(list->count & (list->count + 1))) /* the capacity is always one less than a power of 2 */
        list->items = must(realloc(list->items, (2 * list->count + 1) * sizeof *list->items));
    list->items[list->count++] = text;
}

/* ---- Values ---- */

void parse_flag(const option_spec *option, const char *text)
{
    (void)text;
    *(bool *)option->value = true;
}

static const char *not_empty(const option_spec *option, const char *text)
{
    if (!*text)
        usage_error("--%s wants %s, not an empty string", option->name, option->argument);
    return text;
}

static void refuse_repeat(const option_spec *option)
{
    if (option_was_given(option->name))
        usage_error("--%s is given twice", option->name);
}

void parse_string(const option_spec *option, const char *text)
{
    refuse_repeat(option);
    *(const char **)option->value = not_empty(option, text);
}

void parse_strings(const option_spec *option, const char *text)
{
    string_list_add(option->value, not_empty(option, text));
}

void parse_int(const option_spec *option, const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || (double)number < option->min || (double)number > option->max)
        usage_error("--%s wants a whole number from %.0f to %.0f, not '%s'", option->name,
                    option->min, option->max, text);
    *(int *)option->value = (int)number;
}

void parse_int_once(const option_spec *option, const char *text)
{
    refuse_repeat(option);
    parse_int(option, text);
}

void parse_float(const option_spec *option, const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= option->min && number <= option->max))
        usage_error("--%s wants a number from %g to %g, not '%s'", option->name, option->min,
                    option->max, text);
    *(float *)option->value = (float)number;
}

void parse_point(const option_spec *option, const char *text)
{
    refuse_repeat(option);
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
    *(ew_double3 *)option->value = (ew_double3){xyz[0], xyz[1], xyz[2]};
}

int find_choice(const char *choices, const char *word)
{
    for (int place = 0;; place++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && !strncasecmp(choices, word, length))
            return place;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

void parse_choice(const option_spec *option, const char *text)
{
    int place = find_choice(option->argument, text);
    if (place < 0)
        usage_error("--%s wants %s, not '%s'", option->name, option->argument, text);
    *(int *)option->value = place;
}

/* ---- The command line ---- */

static size_t index_of_code(int code)
{
    if (code >= FIRST_LONG_CODE)
        return (size_t)(code - FIRST_LONG_CODE);
    size_t index = 0;
    while (index < known_count && (!code || known[index]->letter != code))
        index++;
    return index;
}

static void refuse_unknown(const char *command_name, const char *argument)
{
    char typed[64];
    const char *name = argument + strspn(argument, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    suggestion guess = {typed};
    for (size_t i = 0; i < known_count; i++)
        suggestion_offer(&guess, known[i]->name);
    if (guess.best)
        usage_error("%s has no option '%s'%s", command_name, argument,
                    suggestion_text(&guess, "--"));
    usage_error("%s has no option '%s'; see 'edgewise %s --help'", command_name, argument,
                command_name);
}

static void refuse(int code, const char *command_name, const char *argument)
{
    size_t index = index_of_code(optopt);
    if (index == known_count)
        refuse_unknown(command_name, argument);
    if (code == ':')
        usage_error("--%s wants %s", known[index]->name, known[index]->argument);
    usage_error("--%s takes no value", known[index]->name);
}

/* getopt would read "-ortho" as "-o rtho". */
static void refuse_single_dash(const char *argument)
{
    if (argument && argument[0] == '-')
        for (size_t i = 0; i < known_count; i++)
            if (!strcmp(argument + 1, known[i]->name))
                usage_error("'%s' needs two dashes: '-%s'", argument, argument);
}

static void take(size_t index, const char *text)
{
    const option_spec *option = known[index];
    option->parse(option, text);
    given[index] = true;
    if (!option->no_effect_on_output)
        digest = digest_add_string(digest_add_string(digest, option->name), text ? text : "");
}

static void describe_for_getopt(struct option *longs, char *letters)
{
    for (size_t i = 0; i < known_count; i++) {
        const option_spec *option = known[i];
        longs[i] = (struct option){option->name, option->argument ? required_argument : no_argument,
                                   NULL, FIRST_LONG_CODE + (int)i};
        if (option->letter)
            *letters++ = option->letter;
        if (option->letter && option->argument)
            *letters++ = ':';
    }
}

string_list options_parse(const option_group *const *groups, int argc, char **argv)
{
    for (; *groups; groups++)
        for (const option_spec *option = (*groups)->options; option->name; option++) {
            if (known_count == MOST_OPTIONS)
                fatal("%s has more than %d options", argv[0], MOST_OPTIONS);
            known[known_count++] = option;
        }
    struct option longs[MOST_OPTIONS + 1] = {0};
    char letters[2 * MOST_OPTIONS + 3] = "-:"; /* operands come in order; the messages are ours */
    describe_for_getopt(longs, letters + 2);

    string_list operands = {0};
    for (;;) {
        const char *argument = argv[optind];
        refuse_single_dash(argument);
        int code = getopt_long(argc, argv, letters, longs, NULL);
        if (code == -1)
            break;
        if (code == 1)
            string_list_add(&operands, optarg);
        else if (code == '?' || code == ':')
            refuse(code, argv[0], argument);
        else
            take(index_of_code(code), optarg);
    }
    while (optind < argc)
        string_list_add(&operands, argv[optind++]);
    return operands;
}

bool option_was_given(const char *name)
{
    for (size_t i = 0; i < known_count; i++)
        if (given[i] && !strcmp(known[i]->name, name))
            return true;
    return false;
}

void options_depend_on_file(const char *path)
{
    string_list_add(&named_files, must(strdup(path)));
}

string_list options_files(void)
{
    return named_files;
}

ew_digest options_digest(void)
{
    ew_digest all = digest;
    for (size_t i = 0; i < named_files.count; i++) {
        ew_digest content;
        bool readable = digest_file(&content, named_files.items[i]);
        if (!readable && getentropy(&content, sizeof content)) /* a pipe may hold anything */
            fatal("cannot read %s", named_files.items[i]);
        all = digest_add(all, &content, sizeof content);
    }
    return all;
}
