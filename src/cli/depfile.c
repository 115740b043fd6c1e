#include "cli/depfile.h"

#include "cli/guard.h"
#include "cli/output.h"
#include "cli/settings.h"

#include <stdlib.h>
#include <string.h>

static output *rules;
static digest_map seen;
static buffer all_sources;
static buffer targets; /* of the rule that is being written */
static size_t unwritable_names;

/* Make has no way to write a line's end in a name, nor a backslash at its end. */
static bool is_writable(const char *path)
{
    return *path && !strpbrk(path, "\n\r\t") && path[strlen(path) - 1] != '\\';
}

static void print_name(const char *path, bool is_target)
{
    for (const char *at = path; *at; at++) {
        const char *special = is_target ? " #:*?[]%" : " #:*?[]|";
        if (*at == '$')
            fputc('$', rules->stream);
        else if (strchr(special, *at) || (*at == '\\' && strchr(special, at[strspn(at, "\\")])))
            fputc('\\', rules->stream);
        if (*at == '=')
            fputs("$(or =)", rules->stream); /* or the line would be an assignment */
        else if (*at == ';')
            fputs("\\$(or ;)", rules->stream);
        else
            fputc(*at, rules->stream);
    }
}

static void add_source(const char *path)
{
    if (!is_writable(path)) {
        unwritable_names++;
        return;
    }
    bool is_new = !map_put(&seen, digest_string(path), rules);
    if (is_new)
        buffer_add_string(&all_sources, path);
    if (is_new || !settings.output) {
        fputs(" \\\n  ", rules->stream);
        print_name(path, false);
    }
}

static bool same_bytes(buffer a, buffer b)
{
    return a.size == b.size && !memcmp(a.data, b.data, a.size);
}

static void begin_rule(buffer outputs)
{
    if (targets.size)
        fputc('\n', rules->stream);
    targets.size = 0;
    buffer_add(&targets, outputs.data, outputs.size);
    FOR_EACH_STRING (path, outputs) {
        if (path != outputs.data)
            fputc(' ', rules->stream);
        if (is_writable(path))
            print_name(path, true);
        else
            unwritable_names++;
    }
    fputc(':', rules->stream);
    string_list named = options_files();
    for (size_t i = 0; i < named.count; i++)
        add_source(named.items[i]);
    for (size_t i = 0; i < settings.lists.count; i++)
        if (strcmp(settings.lists.items[i], "-") != 0)
            add_source(settings.lists.items[i]);
}

ew_status depfile_start(ew_error *error)
{
    if (!settings.depfile)
        return EW_OK;
    return output_open(&rules, settings.depfile, NAMED_BY_USER, error);
}

void depfile_add(const result *result)
{
    buffer outputs = result->parts[PART_OUTPUTS];
    if (!rules || !outputs.size)
        return;
    if (!same_bytes(outputs, targets))
        begin_rule(outputs);
    FOR_EACH_STRING (path, result->parts[PART_SOURCES])
        add_source(path);
}

/* Each source gets an empty rule, so that Make carries on when it has been deleted. */
static ew_status write_end(ew_error *error)
{
    fputs("\n\n", rules->stream);
    FOR_EACH_STRING (path, all_sources) {
        print_name(path, true);
        fputs(":\n", rules->stream);
    }
    if (unwritable_names)
        return fail(error, EW_BAD_ARGUMENT,
                    "cannot write %s: Make cannot name a file that has a tab or a line's end in "
                    "its name",
                    settings.depfile);
    TRY(guard_inputs(settings.depfile, all_sources, error));
    return output_commit(rules, error);
}

ew_status depfile_finish(ew_error *error)
{
    ew_status status = rules && targets.size ? write_end(error) : EW_OK;
    output_free(rules);
    map_free(&seen);
    free(all_sources.data);
    free(targets.data);
    return status;
}
