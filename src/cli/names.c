#include "cli/names.h"

#include "cli/bytes.h"
#include "cli/settings.h"

#include <stdlib.h>
#include <string.h>

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *extension_of(const char *path)
{
    const char *name = base_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

char *folder_of(const char *path)
{
    size_t length = (size_t)(base_name(path) - path);
    return must(length ? strndup(path, length > 1 ? length - 1 : 1) : strdup("."));
}

char *output_prefix(void)
{
    if (settings.out_dir)
        return format_string("%s%s", settings.out_dir, *base_name(settings.out_dir) ? "/" : "");
    return must(strndup(settings.output, (size_t)(base_name(settings.output) - settings.output)));
}

/* Whatever a zip or a cache calls a model, its output is one visible file in the chosen folder. */
static void add_safely(buffer *to, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool unsafe =
            byte < ' ' || byte == 0x7F || byte == '/' || byte == '\\' || (byte == '.' && i == 0);
        buffer_add(to, unsafe ? "_" : &text[i], 1);
    }
    if (!length)
        buffer_add(to, "_", 1);
}

char *output_stem(const char *input_name)
{
    buffer stem = {0};
    add_safely(&stem, input_name, (size_t)(extension_of(input_name) - input_name));
    buffer_add_string(&stem, "");
    return stem.data;
}

static void add_text(buffer *to, const char *text)
{
    buffer_add(to, text, strlen(text));
}

static void add_name(buffer *to, const task *task)
{
    const char *name = task->input.name;
    add_safely(to, name, task->is_qualified ? strlen(name) : (size_t)(extension_of(name) - name));
}

static void add_source_extension(buffer *to, const task *task)
{
    const char *extension = extension_of(task->input.name);
    if (*extension)
        add_safely(to, extension + 1, strlen(extension + 1));
}

static void add_folder(buffer *to, const task *task)
{
    for (const char *at = task->input.folder; *at;) {
        size_t length = strcspn(at, "/");
        add_safely(to, at, length);
        at += length;
        if (*at)
            buffer_add(to, at++, 1);
    }
}

static void add_value(buffer *to, const name_field *field)
{
    if (field->value)
        add_safely(to, field->value, strlen(field->value));
    else
        buffer_add(to, &field->wildcard, 1);
}

static void add_varying_values(buffer *to, const name_field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fields[i].varies) {
            add_text(to, "-");
            add_value(to, &fields[i]);
        }
}

static bool starts_with_field(const char *text, const char *field)
{
    size_t length = strlen(field);
    return *text == '{' && !strncmp(text + 1, field, length) && text[length + 1] == '}';
}

/* An empty {dir} leaves no slash behind. */
static void add_template(buffer *to, const task *task, const name_field *fields, size_t count)
{
    for (const char *at = settings.name_template; *at; at++) {
        if (*at != '{') {
            if (*at != '/' || to->data[to->size - 1] != '/')
                buffer_add(to, at, 1);
            continue;
        }
        if (starts_with_field(at, "name"))
            add_name(to, task);
        if (starts_with_field(at, "dir"))
            add_folder(to, task);
        if (starts_with_field(at, "source"))
            add_source_extension(to, task);
        if (starts_with_field(at, "ext"))
            add_text(to, settings.format);
        for (size_t i = 0; i < count; i++)
            if (starts_with_field(at, fields[i].field))
                add_value(to, &fields[i]);
        at += strcspn(at, "}");
    }
}

static bool template_has(const char *field)
{
    for (const char *at = settings.name_template; *at; at++)
        if (starts_with_field(at, field))
            return true;
    return false;
}

static bool template_ends_with_format(void)
{
    const char *extension = extension_of(settings.name_template);
    return *extension &&
           (!strcasecmp(extension + 1, settings.format) || !strcmp(extension + 1, "{ext}"));
}

static void name_in_folder(buffer *to, const task *task, const name_field *fields, size_t count)
{
    char *prefix = output_prefix();
    add_text(to, prefix);
    free(prefix);
    if (settings.name_template) {
        add_template(to, task, fields, count);
    } else {
        add_folder(to, task);
        add_text(to, *task->input.folder ? "/" : "");
        add_name(to, task);
        add_varying_values(to, fields, count);
    }
    if (!settings.name_template || !template_ends_with_format()) {
        add_text(to, ".");
        add_text(to, settings.format);
    }
}

static char *make_path(const task *task, const name_field *fields, size_t count)
{
    buffer name = {0};
    if (settings.out_dir) {
        name_in_folder(&name, task, fields, count);
    } else {
        const char *extension = extension_of(settings.output);
        buffer_add(&name, settings.output, (size_t)(extension - settings.output));
        add_varying_values(&name, fields, count);
        add_text(&name, extension);
    }
    buffer_add_string(&name, "");
    return name.data;
}

char *output_identity(const task *task)
{
    return make_path(task, NULL, 0);
}

ew_status output_path(char **path, const task *task, const name_field *fields, size_t field_count,
                      ew_error *error)
{
    for (size_t i = 0; i < field_count; i++) {
        if (fields[i].varies && settings.name_template && !template_has(fields[i].field))
            return fail(error, EW_BAD_ARGUMENT, "--name needs {%s} to tell the outputs apart",
                        fields[i].field);
        if (fields[i].varies && settings.output_is_stream)
            return fail(error, EW_BAD_ARGUMENT, "-o %s takes one file, not one for each %s",
                        settings.output, fields[i].field);
    }
    *path = make_path(task, fields, field_count);
    return EW_OK;
}

char *output_pattern(const task *task, const name_field *fields, size_t field_count)
{
    name_field *open = must(calloc(field_count + 1, sizeof *open));
    bool counts = false;
    for (size_t i = 0; i < field_count; i++) {
        open[i] = fields[i];
        if (fields[i].varies && fields[i].wildcard) {
            open[i].value = NULL;
            counts = true;
        }
    }
    char *pattern = counts ? make_path(task, open, field_count) : NULL;
    free(open);
    return pattern;
}

bool name_precedes_numbers(void)
{
    const char *at = settings.name_template;
    for (; at && *at && !starts_with_field(at, "name"); at++)
        if (starts_with_field(at, "step") || starts_with_field(at, "frame") ||
            starts_with_field(at, "submodel"))
            return false;
    return true;
}

static void check_fields(const char *template, const char *fields)
{
    char known[128], field[64];
    snprintf(known, sizeof known, INPUT_NAME_FIELDS "%s%s", fields ? "|" : "",
             fields ? fields : "");
    for (const char *at = template; (at = strpbrk(at, "{}"));) {
        size_t length = strcspn(at + 1, "{}");
        if (*at == '}' || at[length + 1] != '}')
            usage_error("--name has a brace with no partner in '%s'", template);
        snprintf(field, sizeof field, "%.*s", (int)length, at + 1);
        if (find_choice(known, field) < 0 || !strstr(known, field))
            usage_error("--name has no field {%s}: the fields are %s", field, known);
        at += length + 2;
    }
}

/* Whether a piece of a path is empty, "." or "..", or would be where {dir} and {source} are empty.
 * A {dir} that is a whole folder may be: it takes its slash along. */
static bool is_only_dots(const char *piece, size_t length)
{
    size_t dots = 0;
    for (const char *at = piece; at < piece + length; at++)
        if (starts_with_field(at, "dir") || starts_with_field(at, "source"))
            at = strchr(at, '}');
        else if (*at != '.' || ++dots > 2)
            return false;
    return dots || !length || !piece[length];
}

void name_template_check(const char *template, const char *fields)
{
    check_fields(template, fields);
    for (const char *at = template;; at++) {
        size_t length = strcspn(at, "/");
        if (is_only_dots(at, length))
            usage_error("--name must be a file's path within --out-dir, not '%s'", template);
        at += length;
        if (!*at)
            return;
    }
}
