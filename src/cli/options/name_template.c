#include "cli/options/name_template.h"

#include "cli/command.h"

bool starts_with_field(const char *text, const char *field)
{
    size_t length = strlen(field);
    return *text == '{' && !strncmp(text + 1, field, length) && text[length + 1] == '}';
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
