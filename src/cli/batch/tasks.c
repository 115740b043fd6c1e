/* Finds the inputs, gives each a name that no other has, and keeps those of this shard. */
#include "cli/batch/tasks.h"

#include "base/text.h"
#include "cli/batch/names.h"
#include "cli/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

#define BLANKS " \t"

/* ---- Earlier outputs among the inputs ---- */

/* What is left of a file's path below the output folder, or NULL. The caller frees it. */
static char *path_below_outputs(input_filter *filter, const char *path)
{
    if (!filter->outputs)
        filter->outputs = real_location(filter->settings->prefix);
    size_t length = (size_t)(ew_base_name(path) - path);
    if (!filter->last_folder || strlen(filter->last_folder) != length ||
        strncmp(filter->last_folder, path, length) != 0) {
        free(filter->last_folder);
        free(filter->last_real);
        filter->last_folder = must(strndup(path, length));
        filter->last_real = real_location(filter->last_folder);
    }
    if (strncmp(filter->last_real, filter->outputs, strlen(filter->outputs)) != 0)
        return NULL;
    return format_string("%s%s", filter->last_real + strlen(filter->outputs), ew_base_name(path));
}

/* For two folders that hold one file: whether the first lies inside the second. */
static bool is_deeper(const char *folder, const char *other)
{
    char *real = realpath(folder, NULL), *other_real = realpath(other, NULL);
    bool is_longer = real && other_real && strlen(real) > strlen(other_real);
    free(other_real);
    free(real);
    return is_longer;
}

/* In an output folder inside the input folder, a file is skipped if it has the run's format (the
 * state may be lost) or if the state lists it. Where both folders are one, the user may want
 * earlier outputs as inputs, so a file is skipped only if both hold. */
static bool is_own_output(input_filter *filter, const char *as_output)
{
    const settings *settings = filter->settings;
    const char *extension = ew_extension(as_output);
    bool has_format = *extension && !strcasecmp(extension + 1, settings->format);
    bool is_below_input = settings->out_dir && is_deeper(settings->out_dir, filter->input);
    if (has_format && is_below_input) {
        set_add(&filter->skipped, as_output);
        return true;
    }
    if (settings->out_dir ? !has_format && !is_below_input
                          : strcmp(as_output, settings->output) != 0)
        return false;
    if (!filter->earlier)
        filter->earlier = state_open(settings->prefix, (ew_digest){0});
    return state_is_unmodified(filter->earlier, as_output);
}

static bool is_earlier_output(void *context, const char *path)
{
    input_filter *filter = context;
    const settings *settings = filter->settings;
    if (!settings->out_dir && (!settings->output || settings->output_is_stream))
        return false;
    char *below = path_below_outputs(filter, path);
    if (!below)
        return false;
    char *as_output = format_string("%s%s", settings->prefix, below);
    bool is_output = is_own_output(filter, as_output);
    free(as_output);
    free(below);
    return is_output;
}

ew_status check_skipped(const input_filter *filter, const output *file, state *state,
                        ew_error *error)
{
    ew_digest present;
    if (!set_has(&filter->skipped, file->path) || !ew_digest_file(&present, file->path) ||
        ew_digest_equal(present, file->digest) || state_is_unmodified(state, file->path))
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_ARGUMENT,
        "will not overwrite %s, which lies among the inputs and is not as Edgewise wrote it",
        file->path);
}

/* ---- Finding the inputs ---- */

/* Blanks at the ends are a part of the name only if a file has it so. */
static char *trim(char *name)
{
    char *start = name + strspn(name, BLANKS), *end = start + strlen(start);
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    if ((start == name && !*end) || !access(name, F_OK))
        return name;
    *end = '\0';
    return start;
}

static void read_list(string_list *names, const char *path, char end)
{
    FILE *list = is_dash(path) ? stdin : fopen(path, "re");
    if (!list)
        fatal("cannot read the list %s: %s", path, strerror(errno));
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getdelim(&line, &capacity, end, list)) > 0;) {
        length -= line[length - 1] == end;
        length -= end && length && line[length - 1] == '\r';
        line[length] = '\0';
        if (strlen(line) != (size_t)length)
            fatal("the list %s has NUL bytes: give -0, or save it as UTF-8", path);
        const char *name = end ? trim(line + (strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3)) : line;
        if (*name)
            string_list_add(names, must(strdup(name)));
    }
    if (ferror(list))
        fatal("cannot read the list %s: %s", path, strerror(errno));
    free(line);
    if (list != stdin)
        fclose(list);
}

static string_list name_inputs(const command *command, const settings *settings)
{
    string_list operands = settings->line.operands;
    if (!operands.count && !settings->lists.count)
        usage_error("%s needs an input; see 'edgewise %s --help'", command->name, command->name);
    if (count_dashes(operands) + count_dashes(settings->lists) > 1)
        usage_error("standard input can be read only once");
    for (size_t i = 0; i < settings->lists.count; i++)
        read_list(&operands, settings->lists.items[i], settings->null_separated ? '\0' : '\n');
    if (settings->input.stdin_name && !count_dashes(operands))
        usage_error("--stdin-name needs - as an input");
    return operands;
}

static void open_libraries(task_list *tasks)
{
    const settings *settings = tasks->settings;
    ew_load_options load = settings->load;
    load.libraries = settings->libraries.items;
    load.library_count = settings->libraries.count;
    ew_input_options choice = settings->input;
    choice.select = settings->select.items;
    choice.select_count = settings->select.count;
    choice.leaves_out = is_earlier_output;
    choice.context = &tasks->filter;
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

static void note_passed_over(const task_list *tasks, const char *folder)
{
    const char *example;
    size_t count = ew_inputs_passed_over(tasks->inputs, &example);
    if (!count || tasks->settings->quiet)
        return;
    char *text = format_string("passed over %zu file%s of an unknown format%s %s", count,
                               plural(count), count == 1 ? ":" : ", such as", example);
    print_message(stderr, folder, "note", text);
    free(text);
}

static void find_models(task_list *tasks)
{
    buffer found = {0};
    for (size_t i = 0; i < tasks->named.count; i++) {
        const char *name = tasks->filter.input = tasks->named.items[i];
        size_t index = ew_inputs_count(tasks->inputs);
        ew_error error;
        ew_status status = ew_inputs_add(tasks->inputs, name, &error);
        note_passed_over(tasks, name);
        for (; index < ew_inputs_count(tasks->inputs); index++) {
            bool is_explicit = tasks->settings->select.count ||
                               !strcmp(ew_inputs_get(tasks->inputs, index).path, name);
            buffer_add(&found, &(task){.index = index, .is_explicit = is_explicit}, sizeof(task));
        }
        if (status != EW_OK) {
            task failed = {
                {ew_base_name(name), name, .folder = ""}, index, describe(name, status, &error)};
            buffer_add(&found, &failed, sizeof failed);
        }
    }
    for (size_t i = 0; ew_inputs_count(tasks->inputs) && i < tasks->settings->select.count; i++) {
        const char *glob = tasks->settings->select.items[i];
        if (!ew_inputs_matched(tasks->inputs, i))
            buffer_add(&found,
                       &(task){{glob, glob, .folder = ""},
                               0,
                               format_string("no model matches this --select")},
                       sizeof(task));
    }
    tasks->items = (task *)found.data;
    tasks->count = found.size / sizeof(task);
    for (size_t i = 0; i < tasks->count; i++)
        if (tasks->items[i].failure)
            tasks->has_unfound = true;
        else
            tasks->items[i].input = ew_inputs_get(tasks->inputs, tasks->items[i].index);
}

/* ---- Naming them ---- */

char *full_name(const ew_input *input)
{
    return format_string("%s%s%s", input->folder, *input->folder ? "/" : "", input->name);
}

static void drop_duplicates(task_list *tasks)
{
    digest_map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        const task *next = &tasks->items[i];
        ew_digest key = digest_add_string(ew_digest_string(next->input.path), next->input.name);
        if (next->failure || !map_put(&seen, key, tasks))
            tasks->items[kept++] = *next;
    }
    tasks->count = kept;
    map_free(&seen);
}

/* What two inputs must not share. The caller frees it. */
static char *claimed_name(const task_list *tasks, const task *task)
{
    if (tasks->settings->out_dir)
        return output_path(&(output_name){tasks->settings, &task->input, task->is_qualified});
    /* A cache has its names in UTF-8. */
    ew_arena arena = {0};
    const ew_input *input = &task->input;
    const char *folder = task->is_qualified ? input->folder : "";
    char *name =
        full_name(&(ew_input){must(ew_text_utf8(&arena, input->name, strlen(input->name))),
                              .folder = must(ew_text_utf8(&arena, folder, strlen(folder)))});
    ew_arena_free(&arena);
    return name;
}

static void qualify_both(const task_list *tasks, task *holder, task *next)
{
    const ew_input *a = &holder->input, *b = &next->input;
    if (tasks->settings->out_dir ? strcmp(a->name, b->name) != 0
                                 : strcmp(a->folder, b->folder) != 0)
        holder->is_qualified = next->is_qualified = true;
}

static void fail_second(const task_list *tasks, task *holder, task *next)
{
    char *name = claimed_name(tasks, next);
    next->failure = format_string("would get the same name, '%s', as %s", name, holder->input.path);
    free(name);
}

/* Calls `resolve` for each task whose name an earlier one holds. False if there is none. */
static bool resolve_collisions(task_list *tasks,
                               void (*resolve)(const task_list *tasks, task *holder, task *next))
{
    digest_map holders = {0};
    bool has_any = false;
    for (task *next = tasks->items; next < tasks->items + tasks->count; next++) {
        if (next->failure)
            continue;
        char *name = claimed_name(tasks, next);
        task *holder = (task *)map_get(&holders, ew_digest_string(name));
        has_any |= holder != NULL;
        if (holder)
            resolve(tasks, holder, next);
        else
            map_put(&holders, ew_digest_string(name), next);
        free(name);
    }
    map_free(&holders);
    return has_any;
}

static void name_tasks(task_list *tasks, const command *command)
{
    if (tasks->count > 1) {
        drop_duplicates(tasks);
        if (resolve_collisions(tasks, qualify_both))
            resolve_collisions(tasks, fail_second);
    }
    for (task *next = tasks->items; next < tasks->items + tasks->count; next++) {
        if (tasks->settings->out_dir)
            next->key = full_name(&next->input);
        else /* under -o, a series is known by its output, whatever the input */
            next->key = command->joins_caches ? claimed_name(tasks, next)
                                              : must(strdup(ew_base_name(tasks->settings->output)));
        if (tasks->settings->output && command->joins_caches && !next->failure)
            set_add(&tasks->keys, next->key);
    }
}

static int compare_names(const void *left, const void *right)
{
    const task *a = left, *b = right;
    int order = a->key ? strcmp(a->key, b->key) : strcmp(a->input.name, b->input.name);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void keep_shard(task_list *tasks)
{
    size_t kept = 0;
    for (size_t i = 0; i < tasks->count; i++)
        if (i % tasks->settings->shard.count == tasks->settings->shard.index) {
            tasks->items[kept++] = tasks->items[i];
        } else {
            free(tasks->items[i].failure);
            free(tasks->items[i].key);
        }
    tasks->count = kept;
}

static void check_count(const task_list *tasks, const command *command)
{
    if (!tasks->count && tasks->settings->select.count)
        fatal("no model matches --select '%s'", tasks->settings->select.items[0]);
    bool needs_one = tasks->settings->output && !command->joins_caches;
    if (!tasks->count && tasks->named.count && (needs_one || !ew_inputs_cache_count(tasks->inputs)))
        fatal("there are no models in %s", tasks->named.items[0]);
    if (tasks->count > 1 && needs_one)
        usage_error("-o takes one model, and there are %zu: use --out-dir, or --select one",
                    tasks->count);
    if (tasks->count > 1 && tasks->settings->name_template &&
        !strstr(tasks->settings->name_template, "{name}"))
        usage_error("--name needs {name} to tell the inputs apart");
}

void tasks_find(task_list *tasks, const command *command, const settings *settings)
{
    *tasks = (task_list){settings, {settings}, .named = name_inputs(command, settings)};
    open_libraries(tasks);
    find_models(tasks);
    if (command->formats)
        name_tasks(tasks, command);
    check_count(tasks, command);
    if (tasks->count && (settings->output || was_given(settings, "shard")))
        qsort(tasks->items, tasks->count, sizeof *tasks->items, compare_names);
    tasks->count_in_all_shards = tasks->count;
    keep_shard(tasks);
}
