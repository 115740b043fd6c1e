/* Help, made from the tables of commands and options. */
#include "cli/commands/commands.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define PAGE_WIDTH 80
#define HELP_COLUMN 28

void print_version(void)
{
    printf("edgewise %s\n", ew_version());
#ifndef HAVE_GL_OSMESA_H
    puts("built without OSMesa: no --backend osmesa");
#endif
#ifndef HAVE_EGL_EGL_H
    puts("built without EGL: no --backend egl");
#endif
#ifndef HAVE_ASSIMP_CIMPORT_H
    puts("built without Assimp: no input in the formats that it reads, such as DAE and FBX");
#endif
#ifndef HAVE_OCCT
    puts("built without Open CASCADE: no input in STEP or IGES");
#endif
#ifndef HAVE_DRACO_COMPRESSION_DECODE_H
    puts("built without Draco: no glTF that needs KHR_draco_mesh_compression");
#endif
#ifndef HAVE_MESHOPTIMIZER_H
    puts("built without meshoptimizer: no glTF that needs EXT_meshopt_compression");
#endif
}

void print_overview(FILE *stream)
{
    fputs("Usage: edgewise COMMAND INPUT... [OPTION...]\n\n"
          "Reads 3D models, LDraw first; precomputes their lines, caches them and draws\n"
          "them, with no display.\n\nCommands:\n",
          stream);
    for (const command *const *each = all_commands(); *each; each++)
        fprintf(stream, "  %-8s %s\n", (*each)->name, (*each)->summary);
    fputs("\nAn input is a model file, a cache, a folder, a zip, a part's name such as 3001,\n"
          "or - for standard input.\n\nExamples:\n",
          stream);
    for (const command *const *each = all_commands(); *each; each++)
        fprintf(stream, "  %.*s\n", (int)strcspn((*each)->examples, "\n"), (*each)->examples);
    fputs("\nExit status: 0 complete; 1 an input failed; 2 wrong usage; 3 written, but\n"
          "something in a model could not be drawn.\n\n"
          "'edgewise COMMAND --help' lists a command's options; 'man edgewise' tells more.\n",
          stream);
}

/* Starts at HELP_COLUMN, on the next line if the text before reaches that far. */
static void print_wrapped(const char *text, int column)
{
    if (column >= HELP_COLUMN - 1)
        column = PAGE_WIDTH;
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column + 1 + length >= PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int blanks = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        column += printf("%*s%.*s", blanks, "", length, text);
        text += length;
        text += strspn(text, " \n");
    }
    putchar('\n');
}

static void print_option(const option_spec *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s", option->name);
    if (option->argument)
        column += printf(" %s", option->argument);
    print_wrapped(option->help, column);
}

static void print_usage(const command *command)
{
    printf("Usage: edgewise %s INPUT...%s [OPTION...]\n\n", command->name,
           command->formats ? " (-o FILE | --out-dir DIR)" : "");
    printf("%c%s.\n", toupper(*command->summary), command->summary + 1);
    if (command->formats)
        printf("Formats: %s. Fields of --name: " INPUT_NAME_FIELDS "%s%s.\n", command->formats,
               command->name_fields ? "|" : "", command->name_fields ? command->name_fields : "");
}

void print_command_help(const command *command)
{
    print_usage(command);
    puts("\nExamples:");
    for (const char *line = command->examples; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
    const option_group *groups[MOST_GROUPS];
    command_groups(groups, command);
    for (const option_group **group = groups; *group; group++) {
        printf("\n%s:\n", (*group)->title);
        for (const option_spec *option = (*group)->options; option->name; option++)
            print_option(option);
    }
}

/* ---- JSON ---- */

static json_t *split_json(const char *text, const char *separator)
{
    json_t *list = json_array();
    while (text && *text) {
        size_t length = strcspn(text, separator);
        json_array_append_new(list, json_stringn(text, length));
        text += length;
        text += strspn(text, separator);
    }
    return list;
}

static json_t *group_json(const option_group *group)
{
    json_t *options = json_array();
    for (const option_spec *option = group->options; option->name; option++) {
        const char *choices = option->parse == parse_choice ? option->argument : NULL;
        json_array_append_new(
            options,
            json_pack("{ss so ss? so ss}", "name", option->name, "letter",
                      option->letter ? json_stringn(&option->letter, 1) : json_null(), "argument",
                      option->argument, "choices", split_json(choices, "|"), "help", option->help));
    }
    return json_pack("{ss so}", "title", group->title, "options", options);
}

static json_t *command_json(const command *command)
{
    const option_group *groups[MOST_GROUPS];
    command_groups(groups, command);
    json_t *list = json_array();
    for (const option_group **group = groups; *group; group++)
        json_array_append_new(list, group_json(*group));
    return json_pack("{ss ss so so so so}", "name", command->name, "summary", command->summary,
                     "examples", split_json(command->examples, "\n"), "formats",
                     split_json(command->formats, "|"), "name_fields",
                     split_json(command->name_fields, "|"), "groups", list);
}

void print_help_json(void)
{
    json_t *commands = json_array();
    for (const command *const *each = all_commands(); *each; each++)
        json_array_append_new(commands, command_json(*each));
    json_t *all = must(json_pack("{ss so}", "version", ew_version(), "commands", commands));
    json_dumpf(all, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(all);
}
