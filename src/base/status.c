#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

const char *ew_version(void)
{
    return PACKAGE_VERSION;
}

void ew_describe(ew_error *error, const char *file, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    if (file && line)
        snprintf(error->where, sizeof error->where, "%s:%zu", file, line);
    else
        snprintf(error->where, sizeof error->where, "%s", file ? file : "");
}

void ew_describe_errno(ew_error *error, const char *file, const char *action)
{
    char meaning[128];
    ew_describe(error, file, 0, "cannot %s: %s", action,
                strerror_r(errno, meaning, sizeof meaning));
}

ew_status ew_check_reserved(const ew_reserved *reserved, ew_error *error)
{
    if (!memcmp(reserved, &(ew_reserved){0}, sizeof *reserved))
        return EW_OK;
    if (error)
        ew_describe(error, NULL, 0,
                    "the options were not made by this version's _default function");
    return EW_BAD_ARGUMENT;
}
