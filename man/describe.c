/* Fills the manual and the shell completions in from the program's own tables of options.
 *
 *     describe [COMMAND] <TEMPLATE >RESULT
 *
 * Each line of the template that holds one of the marks at the end of this file is replaced. */
#include "cli/commands/commands.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WRAP_COLUMN 66 /* leaves room for escapes within the 80 bytes that mandoc asks for */

static const command *described;

typedef void option_printer(const command *command, const option_spec *option);

static void print_options(const command *command, bool as_sections, option_printer *print)
{
    const option_group *groups[MOST_GROUPS];
    command_groups(groups, command);
    for (const option_group **group = groups; *group; group++) {
        if (as_sections)
            printf(".Ss %s\n.Bl -tag -width Ds\n", (*group)->title);
        for (const option_spec *option = (*group)->options; option->name; option++)
            print(command, option);
        if (as_sections)
            puts(".El");
    }
}

/* ---- The manual ---- */

static int print_roff(const char *text, size_t length)
{
    int width = *text == '.' || *text == '\'' ? printf("\\&") : 0;
    for (const char *at = text; at < text + length; at++)
        width += *at == '\\'  ? printf("\\e")
                 : *at == '-' ? printf("\\-")
                 : *at == '"' ? printf("\\(dq")
                              : printf("%c", *at);
    return width;
}

/* Gives a phrase its capital and its full stop, and starts each sentence on a new line. */
static void print_prose(const char *text)
{
    char *prose = format_string("%s.", text);
    if (strchr(" ,;:.", prose[strspn(prose, "abcdefghijklmnopqrstuvwxyz")]))
        *prose = (char)toupper(*prose);
    int column = 0;
    for (const char *word = prose; *word; word += strspn(word, " \n")) {
        size_t length = strcspn(word, " \n");
        if (column) {
            bool wraps = column + (int)length > WRAP_COLUMN || word[-2] == '.';
            putchar(wraps ? '\n' : ' ');
            column = wraps ? 0 : column + 1;
        }
        column += print_roff(word, length);
        word += length;
    }
    putchar('\n');
    free(prose);
}

static void manual_option(const command *command, const option_spec *option)
{
    (void)command;
    printf(".It ");
    if (option->letter)
        printf("Fl %c , ", option->letter);
    printf("Fl -%s", option->name);
    if (option->argument) {
        printf(" %s ", strchr(option->argument, '|') ? "Cm" : "Ar");
        print_roff(option->argument, strlen(option->argument));
    }
    putchar('\n');
    print_prose(option->help);
}

static void manual_options(void)
{
    if (described->formats)
        printf("The formats are\n.Cm %s .\nThe fields of\n.Fl -name\nare\n.Cm " INPUT_NAME_FIELDS
               "%s%s .\n",
               described->formats, described->name_fields ? "|" : "",
               described->name_fields ? described->name_fields : "");
    print_options(described, true, manual_option);
}

static void manual_name(void)
{
    printf(".Nm edgewise-%s\n.Nd %s\n", described->name, described->summary);
    printf(".Sh SYNOPSIS\n.Nm edgewise Cm %s\n.Ar input ...\n", described->name);
    if (described->formats)
        puts(".Fl o Ar file | Fl -out-dir Ar dir");
    puts(".Op Ar option ...");
}

static void manual_examples(void)
{
    puts(".Bd -literal -offset 2n");
    for (const char *line = described->examples; *line; line += strspn(line, "\n")) {
        print_roff(line, strcspn(line, "\n"));
        putchar('\n');
        line += strcspn(line, "\n");
    }
    puts(".Ed");
}

static void manual_commands(void)
{
    puts(".Bl -tag -width Ds");
    for (const command *const *each = all_commands(); *each; each++) {
        printf(".It Xr edgewise-%s 1\n", (*each)->name);
        print_prose((*each)->summary);
    }
    puts(".El");
}

/* ---- Completions ---- */

static void print_choices(const command *command, const option_spec *option)
{
    const char *choices = strcmp(option->name, "format") ? option->argument : command->formats;
    for (; *choices; choices++)
        putchar(*choices == '|' ? ' ' : *choices);
}

typedef enum {
    TAKES_NOTHING,
    TAKES_FILE,
    TAKES_FOLDER,
    TAKES_CHOICE,
    TAKES_OTHER
} argument_kind;

static argument_kind kind_of(const option_spec *option)
{
    if (!option->argument)
        return TAKES_NOTHING;
    if (option->parse == parse_choice || !strcmp(option->name, "format"))
        return TAKES_CHOICE;
    if (find_choice("FILE|PATH", option->argument) >= 0)
        return TAKES_FILE;
    return strcmp(option->argument, "DIR") ? TAKES_OTHER : TAKES_FOLDER;
}

static void bash_spelling(const command *command, const option_spec *option, const char *name)
{
    static const char *const kinds[] = {"nothing", "file", "folder", "choice ", "other"};
    printf("        [%s%s]='%s", name == option->name ? "--" : "-", name, kinds[kind_of(option)]);
    if (kind_of(option) == TAKES_CHOICE)
        print_choices(command, option);
    puts("'");
}

static void bash_option(const command *command, const option_spec *option)
{
    bash_spelling(command, option, option->name);
    if (option->letter)
        bash_spelling(command, option, (char[]){option->letter, '\0'});
}

static void bash_options(void)
{
    for (const command *const *each = all_commands(); *each; each++) {
        printf("    %s) takes=(\n", (*each)->name);
        print_options(*each, false, bash_option);
        puts("    ) ;;");
    }
}

static void bash_commands(void)
{
    for (const command *const *each = all_commands(); *each; each++)
        printf("    commands+=' %s'\n", (*each)->name);
}

/* Within single quotes, and within a specification for _arguments. */
static void print_zsh(const char *text)
{
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text == '\n' ? ' ' : *text);
}

static void zsh_option(const command *command, const option_spec *option)
{
    static const char *const actions[] = {"", "_files", "_files -/", "(", " "};
    bool takes = option->argument;
    const char *equals = takes ? "=" : "";
    if (option->letter)
        printf("        '*'{--%s%s,-%c%s}'[", option->name, equals, option->letter,
               takes ? "+" : "");
    else
        printf("        '*--%s%s[", option->name, equals);
    print_zsh(option->help);
    putchar(']');
    if (takes) {
        putchar(':');
        print_zsh(option->argument);
        printf(":%s", actions[kind_of(option)]);
    }
    if (kind_of(option) == TAKES_CHOICE) {
        print_choices(command, option);
        putchar(')');
    }
    puts("'");
}

static void zsh_options(void)
{
    for (const command *const *each = all_commands(); *each; each++) {
        printf("    %s) specs=(\n", (*each)->name);
        print_options(*each, false, zsh_option);
        puts("    ) ;;");
    }
}

static void zsh_commands(void)
{
    for (const command *const *each = all_commands(); *each; each++) {
        printf("    '%s:", (*each)->name);
        print_zsh((*each)->summary);
        puts("'");
    }
}

static void print_line(const char *line)
{
    static const struct {
        const char *mark;
        void (*print)(void);
    } marks[] = {
        {"@NAME_AND_SYNOPSIS@", manual_name}, {"@OPTIONS@", manual_options},
        {"@EXAMPLES@", manual_examples},      {"@COMMANDS@", manual_commands},
        {"@BASH_OPTIONS@", bash_options},     {"@BASH_COMMANDS@", bash_commands},
        {"@ZSH_OPTIONS@", zsh_options},       {"@ZSH_COMMANDS@", zsh_commands},
    };
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strstr(line, marks[i].mark)) {
            marks[i].print();
            return;
        }
    fputs(line, stdout);
}

int main(int argc, char **argv)
{
    described = argc > 1 ? find_command(argv[1]) : *all_commands();
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) >= 0;)
        print_line(line);
    free(line);
    return ferror(stdin) || fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
