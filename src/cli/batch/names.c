#include "cli/batch/names.h"

#include "cli/paths.h"

#include <stdlib.h>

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
    add_safely(&stem, input_name, stem_length(input_name));
    buffer_add_string(&stem, "");
    return stem.data;
}

static void add_text(buffer *to, const char *text)
{
    buffer_add(to, text, strlen(text));
}

static void add_name(buffer *to, const output_name *name)
{
    const char *text = name->input->name;
    add_safely(to, text, name->keeps_extension ? strlen(text) : stem_length(text));
}

static void add_source_extension(buffer *to, const ew_input *input)
{
    const char *extension = ew_extension(input->name);
    if (*extension)
        add_safely(to, extension + 1, strlen(extension + 1));
}

static void add_folder(buffer *to, const ew_input *input)
{
    for (const char *at = input->folder; *at;) {
        size_t length = strcspn(at, "/");
        add_safely(to, at, length);
        at += length;
        if (*at)
            buffer_add(to, at++, 1);
    }
}

static void add_value(buffer *to, const name_field *field, bool as_pattern)
{
    if (as_pattern && field->varies && field->wildcard)
        buffer_add(to, &field->wildcard, 1);
    else
        add_safely(to, field->value, strlen(field->value));
}

static void add_varying_values(buffer *to, const output_name *name, bool as_pattern)
{
    for (size_t i = 0; i < name->field_count; i++)
        if (name->fields[i].varies) {
            add_text(to, "-");
            add_value(to, &name->fields[i], as_pattern);
        }
}

/* An empty {dir} leaves no slash behind. */
static void add_template(buffer *to, const output_name *name, bool as_pattern)
{
    for (const char *at = name->settings->name_template; *at; at++) {
        if (*at != '{') {
            if (*at != '/' || to->data[to->size - 1] != '/')
                buffer_add(to, at, 1);
            continue;
        }
        if (starts_with_field(at, "name"))
            add_name(to, name);
        if (starts_with_field(at, "dir"))
            add_folder(to, name->input);
        if (starts_with_field(at, "source"))
            add_source_extension(to, name->input);
        if (starts_with_field(at, "ext"))
            add_text(to, name->settings->format);
        for (size_t i = 0; i < name->field_count; i++)
            if (starts_with_field(at, name->fields[i].field))
                add_value(to, &name->fields[i], as_pattern);
        at += strcspn(at, "}");
    }
}

static bool template_has(const char *text, const char *field)
{
    while (*text && !starts_with_field(text, field))
        text++;
    return *text;
}

static bool template_ends_with_format(const settings *settings)
{
    const char *extension = settings->name_template ? ew_extension(settings->name_template) : "";
    return *extension &&
           (!strcasecmp(extension + 1, settings->format) || !strcmp(extension + 1, "{ext}"));
}

static void name_in_folder(buffer *to, const output_name *name, bool as_pattern)
{
    add_text(to, name->settings->prefix);
    if (name->settings->name_template) {
        add_template(to, name, as_pattern);
    } else {
        add_folder(to, name->input);
        add_text(to, *name->input->folder ? "/" : "");
        add_name(to, name);
        add_varying_values(to, name, as_pattern);
    }
    if (!template_ends_with_format(name->settings)) {
        add_text(to, ".");
        add_text(to, name->settings->format);
    }
}

static char *make_path(const output_name *name, bool as_pattern)
{
    buffer path = {0};
    const char *output = name->settings->output;
    if (output) {
        buffer_add(&path, output, stem_length(output));
        add_varying_values(&path, name, as_pattern);
        add_text(&path, ew_extension(output));
    } else {
        name_in_folder(&path, name, as_pattern);
    }
    buffer_add_string(&path, "");
    return path.data;
}

ew_status check_output_name(const output_name *name, ew_error *error)
{
    const settings *settings = name->settings;
    for (size_t i = 0; i < name->field_count; i++) {
        const name_field *field = &name->fields[i];
        if (field->varies && settings->name_template &&
            !template_has(settings->name_template, field->field))
            return EW_FAIL(error, EW_BAD_ARGUMENT, "--name needs {%s} to tell the outputs apart",
                           field->field);
        if (field->varies && settings->output_is_stream)
            return EW_FAIL(error, EW_BAD_ARGUMENT, "-o %s takes one file, not one for each %s",
                           settings->output, field->field);
    }
    return EW_OK;
}

char *output_path(const output_name *name)
{
    return make_path(name, false);
}

char *output_pattern(const output_name *name)
{
    for (size_t i = 0; i < name->field_count; i++)
        if (name->fields[i].varies && name->fields[i].wildcard)
            return make_path(name, true);
    return NULL;
}

bool name_precedes_numbers(const settings *settings)
{
    const char *at = settings->name_template;
    for (; at && *at && !starts_with_field(at, "name"); at++)
        if (starts_with_field(at, "step") || starts_with_field(at, "frame") ||
            starts_with_field(at, "submodel"))
            return false;
    return true;
}

const char *aov_suffix(int bit)
{
    static const char *const suffixes[AOV_KINDS] = {".depth.pfm", ".normal.png", ".id.png"};
    return suffixes[bit];
}

char *companion_path(const char *output, const char *suffix)
{
    return format_string("%.*s%s", (int)stem_length(output), output, suffix);
}

bool is_aov_of(const char *picture, const char *path)
{
    if (!picture || strncmp(picture, path, stem_length(picture)) != 0)
        return false;
    const char *suffix = path + stem_length(picture);
    for (int bit = 0; bit < AOV_KINDS; bit++)
        if (!strcmp(suffix, aov_suffix(bit)))
            return true;
    return !strcmp(suffix, AOV_KEY_SUFFIX);
}
