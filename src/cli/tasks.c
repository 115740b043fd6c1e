#include "cli/tasks.h"

#include "cli/bytes.h"
#include "cli/names.h"
#include "cli/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void read_list(string_list *names, const char *path)
{
    FILE *list = strcmp(path, "-") ? fopen(path, "re") : stdin;
    if (!list)
        fatal("cannot read the list %s: %s", path, strerror(errno));
    char end = settings.null_separated ? '\0' : '\n';
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getdelim(&line, &capacity, end, list)) > 0;) {
        length -= line[length - 1] == end;
        length -= end && length && line[length - 1] == '\r';
        line[length] = '\0';
        if (strlen(line) != (size_t)length)
            fatal("the list %s has NUL bytes: give -0, or save it as UTF-8", path);
        const char *name = line + (end && !strncmp(line, BYTE_ORDER_MARK, 3) ? 3 : 0);
        if (*name)
            string_list_add(names, must(strdup(name)));
    }
    if (ferror(list))
        fatal("cannot read the list %s: %s", path, strerror(errno));
    free(line);
    if (list != stdin)
        fclose(list);
}

static size_t count_dashes(string_list names)
{
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++)
        count += !strcmp(names.items[i], "-");
    return count;
}

static string_list name_inputs(const command *command, string_list operands)
{
    if (!operands.count && !settings.lists.count)
        usage_error("%s needs an input; see 'edgewise %s --help'", command->name, command->name);
    if (count_dashes(operands) + count_dashes(settings.lists) > 1)
        usage_error("standard input can be read only once");
    for (size_t i = 0; i < settings.lists.count; i++)
        read_list(&operands, settings.lists.items[i]);
    if (settings.stdin_name && !count_dashes(operands))
        usage_error("--stdin-name needs - as an input");
    return operands;
}

static void open_libraries(task_list *tasks)
{
    ew_load_options load = {
        .libraries = settings.libraries.items,
        .library_count = settings.libraries.count,
        .prefer_unofficial = settings.prefer_unofficial,
        .crease_degrees = settings.crease_degrees,
        .up = (ew_up)settings.up,
    };
    ew_input_options choice = {settings.recursive, settings.select.items, settings.select.count,
                               settings.stdin_name};
    ew_error error;
    ew_status status = ew_loader_new(&tasks->loader, &load, &error);
    if (status == EW_OK)
        status = ew_inputs_new(&tasks->inputs, tasks->loader, &choice);
    if (status != EW_OK) {
        print_error(stderr, "edgewise", status, &error);
        exit(EXIT_FAILED);
    }
}

static char *describe(const char *name, ew_status status, const ew_error *error)
{
    if (status == EW_NO_MEMORY)
        return format_string("out of memory");
    if (*error->where && strcmp(error->where, name) != 0)
        return format_string("%s: %s", error->where, error->text);
    return format_string("%s", error->text);
}

static void find_models(task_list *tasks)
{
    buffer found = {0};
    for (size_t i = 0; i < tasks->named.count; i++) {
        const char *name = tasks->named.items[i];
        size_t index = ew_inputs_count(tasks->inputs);
        ew_error error;
        ew_status status = ew_inputs_add(tasks->inputs, name, &error);
        for (; index < ew_inputs_count(tasks->inputs); index++)
            buffer_add(&found, &(task){.index = index}, sizeof(task));
        if (status != EW_OK) {
            task refused = {{base_name(name), name}, index, describe(name, status, &error)};
            buffer_add(&found, &refused, sizeof refused);
        }
    }
    for (size_t i = 0; ew_inputs_count(tasks->inputs) && i < settings.select.count; i++) {
        const char *glob = settings.select.items[i];
        if (!ew_inputs_matched(tasks->inputs, i))
            buffer_add(&found,
                       &(task){{glob, glob}, 0, format_string("no model matches this --select")},
                       sizeof(task));
    }
    tasks->items = (task *)found.data;
    tasks->count = found.size / sizeof(task);
    for (size_t i = 0; i < tasks->count; i++)
        if (!tasks->items[i].refusal)
            tasks->items[i].input = ew_inputs_get(tasks->inputs, tasks->items[i].index);
}

/* The same input twice counts once. Of two that would get one name, the second fails. */
static void refuse_namesakes(task_list *tasks)
{
    digest_map holders = {0};
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        task *next = &tasks->items[kept++];
        *next = tasks->items[i];
        if (next->refusal)
            continue;
        char *stem = settings.out_dir ? output_stem(next->input.name) : NULL;
        const char *name = stem ? stem : next->input.name;
        ew_digest key = digest_string(name);
        const task *holder = map_get(&holders, key);
        if (!holder)
            map_put(&holders, key, next);
        else if (!strcmp(holder->input.path, next->input.path) &&
                 !strcmp(holder->input.name, next->input.name))
            kept--;
        else
            next->refusal =
                format_string("would get the same name, '%s', as %s", name, holder->input.path);
        free(stem);
    }
    tasks->count = kept;
    map_free(&holders);
}

static int compare_names(const void *left, const void *right)
{
    const task *a = left, *b = right;
    int order = strcmp(a->input.name, b->input.name);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void keep_shard(task_list *tasks)
{
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++)
        if (i % settings.shard_count == settings.shard)
            tasks->items[kept++] = tasks->items[i];
        else
            free(tasks->items[i].refusal);
    tasks->count = kept;
}

static void check_count(const task_list *tasks, const command *command)
{
    if (!tasks->count && settings.select.count)
        fatal("no model matches --select '%s'", settings.select.items[0]);
    if (!tasks->count && tasks->named.count)
        fatal("there are no models in %s", tasks->named.items[0]);
    if (tasks->count > 1 && settings.output && !command->joiner)
        usage_error("-o takes one model, and there are %zu: use --out-dir, or --select one",
                    tasks->count);
    if (tasks->count > 1 && settings.name_template && !strstr(settings.name_template, "{name}"))
        usage_error("--name needs {name} to tell the inputs apart");
}

void tasks_gather(task_list *tasks, const command *command, string_list operands)
{
    *tasks = (task_list){.named = name_inputs(command, operands)};
    open_libraries(tasks);
    find_models(tasks);
    if (command->formats)
        refuse_namesakes(tasks);
    check_count(tasks, command);
    if (tasks->count && (settings.output || option_was_given("shard")))
        qsort(tasks->items, tasks->count, sizeof *tasks->items, compare_names);
    tasks->count_in_all_shards = tasks->count;
    keep_shard(tasks);
}
