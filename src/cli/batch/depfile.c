#include "cli/batch/depfile.h"

#include "cli/paths.h"

#include <stdlib.h>

/* Make has no way to write a line's end in a name, nor a backslash at its end. */
static bool is_writable(const char *path)
{
    return *path && !strpbrk(path, "\n\r\t") && path[strlen(path) - 1] != '\\';
}

static void print_name(FILE *stream, const char *path, bool is_target)
{
    for (const char *at = path; *at; at++) {
        const char *special = is_target ? " #:*?[]%" : " #:*?[]|";
        if (*at == '$')
            fputc('$', stream);
        else if (strchr(special, *at) || (*at == '\\' && strchr(special, at[strspn(at, "\\")])))
            fputc('\\', stream);
        if (*at == '=')
            fputs("$(or =)", stream); /* or the line would be an assignment */
        else if (*at == ';')
            fputs("\\$(or ;)", stream);
        else
            fputc(*at, stream);
    }
}

static void print_prerequisite(depfile *file, const char *path)
{
    fputs(" \\\n  ", file->rules->stream);
    print_name(file->rules->stream, path, false);
}

static void add_source(depfile *file, const char *path)
{
    if (!is_writable(path)) {
        file->has_unwritable_name = true;
        return;
    }
    bool is_new = set_add(&file->seen, path);
    if (is_new)
        buffer_add_string(&file->all_sources, path);
    if (is_new || !file->settings->output)
        print_prerequisite(file, path);
}

static bool same_bytes(buffer a, buffer b)
{
    return a.size == b.size && !memcmp(a.data, b.data, a.size);
}

static void begin_rule(depfile *file, buffer outputs)
{
    if (file->targets.size)
        fputc('\n', file->rules->stream);
    file->targets.size = 0;
    buffer_add(&file->targets, outputs.data, outputs.size);
    FOR_EACH_STRING (path, outputs) {
        if (path != outputs.data)
            fputc(' ', file->rules->stream);
        if (is_writable(path))
            print_name(file->rules->stream, path, true);
        else
            file->has_unwritable_name = true;
    }
    fputc(':', file->rules->stream);
    string_list named = file->settings->option_files;
    for (size_t i = 0; i < named.count; i++)
        add_source(file, named.items[i]);
    for (size_t i = 0; i < file->settings->lists.count; i++)
        if (!is_dash(file->settings->lists.items[i]))
            add_source(file, file->settings->lists.items[i]);
}

ew_status depfile_start(depfile *file, const settings *settings, ew_error *error)
{
    file->settings = settings;
    if (!file->settings->depfile)
        return EW_OK;
    return output_open(&file->rules, file->settings->depfile, NAMED_BY_USER, error);
}

void depfile_add(depfile *file, const result *result)
{
    buffer outputs = result->parts[PART_OUTPUTS];
    if (!file->rules || !outputs.size)
        return;
    if (!same_bytes(outputs, file->targets))
        begin_rule(file, outputs);
    FOR_EACH_STRING (path, result->parts[PART_SOURCES])
        add_source(file, path);
}

void depfile_add_summary(depfile *file, const char *path)
{
    if (!file->rules)
        return;
    file->has_unwritable_name |= !is_writable(path);
    fputc('\n', file->rules->stream);
    print_name(file->rules->stream, path, true);
    fputc(':', file->rules->stream);
    FOR_EACH_STRING (source, file->all_sources)
        print_prerequisite(file, source);
}

/* Each source gets an empty rule, so that Make carries on when it has been deleted. */
static ew_status write_end(depfile *file, guard *guard, ew_error *error)
{
    fputs("\n\n", file->rules->stream);
    FOR_EACH_STRING (path, file->all_sources) {
        print_name(file->rules->stream, path, true);
        fputs(":\n", file->rules->stream);
    }
    if (file->has_unwritable_name)
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "cannot write %s: Make cannot name a file that has a tab or a line's end in "
                       "its name",
                       file->settings->depfile);
    EW_TRY(guard_inputs(guard, file->settings->depfile, file->all_sources, error));
    return output_commit(file->rules, error);
}

ew_status depfile_finish(depfile *file, guard *guard, ew_error *error)
{
    ew_status status = file->rules && file->targets.size ? write_end(file, guard, error) : EW_OK;
    output_free(file->rules);
    map_free(&file->seen);
    free(file->all_sources.data);
    free(file->targets.data);
    return status;
}
