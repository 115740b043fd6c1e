#include "cli/messages.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

void print_safely(FILE *stream, const char *text)
{
    while (*text) {
        utf8proc_int32_t character;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &character);
        if (size > 0 && utf8proc_category(character) != UTF8PROC_CATEGORY_CC)
            text += fwrite(text, 1, (size_t)size, stream) ? size : 1;
        else
            fprintf(stream, "\\x%02X", (unsigned char)*text++);
    }
}

void print_message(FILE *stream, const char *where, const char *kind, const char *text)
{
    print_safely(stream, where);
    fprintf(stream, ": %s: ", kind);
    print_safely(stream, text);
    fputc('\n', stream);
}

void print_error(FILE *stream, const char *where, ew_status status, const ew_error *error)
{
    if (status == EW_NO_MEMORY)
        print_message(stream, where, "error", "out of memory");
    else
        print_message(stream, *error->where ? error->where : where, "error", error->text);
}

void die(int exit_status, const char *format, ...)
{
    ew_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    print_message(stderr, "edgewise", "error", error.text);
    exit(exit_status);
}

bool finish_stdout(void)
{
    if (!fflush(stdout) && !ferror(stdout))
        return true;
    fprintf(stderr, "standard output: error: cannot write: %s\n", strerror(errno));
    return false;
}

void *must(void *allocated)
{
    if (!allocated)
        fatal("out of memory");
    return allocated;
}

char *format_string(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}
