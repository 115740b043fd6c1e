/* The LDraw tokeniser. Spaces and tabs part tokens, and nothing is quoted, escaped or continued.
 * Functions that take `at` by address move it on. At the end of a line, tokens are empty. */
#ifndef EW_READ_LDRAW_TOKENISER_H
#define EW_READ_LDRAW_TOKENISER_H

#include "base/number.h"
#include "base/token.h"
#include "scene/builder.h"

#include <math.h>

static inline bool ew_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* A NUL ends the text, and Ctrl-Z ends files that have been through DOS. */
static inline bool ew_is_line_end(char c)
{
    return c == '\r' || c == '\n' || c == '\0' || c == '\x1A';
}

/* Looks at 16 bytes at once, which the text's padding allows. strcspn takes twice as long. */
static inline const char *ew_find_line_end(const char *at)
{
    typedef unsigned char sixteen __attribute__((vector_size(16)));
    for (;; at += sizeof(sixteen)) {
        sixteen bytes;
        memcpy(&bytes, at, sizeof bytes);
        bytes = (sixteen)((bytes == '\r') | (bytes == '\n') | (bytes == 0) | (bytes == 0x1A));
        uint64_t ends[2];
        memcpy(ends, &bytes, sizeof ends);
        if (ends[0] | ends[1])
            return at + (ends[0] ? 0 : 8) + __builtin_ctzll(ends[0] ? ends[0] : ends[1]) / 8;
    }
}

static inline const char *ew_skip_blanks(const char *at)
{
    while (ew_is_blank(*at))
        at++;
    return at;
}

static inline ew_bytes ew_next_token(const char **at)
{
    const char *start = ew_skip_blanks(*at);
    const char *end = start;
    while (!ew_is_blank(*end) && !ew_is_line_end(*end))
        end++;
    *at = end;
    return (ew_bytes){start, (size_t)(end - start)};
}

static inline ew_bytes ew_rest_of_line(const char **at)
{
    const char *start = ew_skip_blanks(*at);
    size_t length = (size_t)(ew_find_line_end(start) - start);
    *at = start + length;
    while (length && ew_is_blank(start[length - 1]))
        length--;
    return (ew_bytes){start, length};
}

static inline bool ew_next_number(float *value, const char **at)
{
    ew_bytes token = ew_next_token(at);
    double number;
    if (!token.size || ew_number_parse(&number, token.data) != *at ||
        !(fabs(number) <= EW_MAX_COORDINATE))
        return false;
    *value = (float)number;
    return true;
}

/* A decimal integer, or a hexadecimal one after "0x", as colour codes are written. */
static inline bool ew_token_code(uint32_t *code, ew_bytes token)
{
    if (token.size > 2 && ew_starts_with_nocase(token.data, ew_token_of("0x")))
        return ew_token_unsigned(code, (ew_bytes){token.data + 2, token.size - 2}, 16);
    return ew_token_unsigned(code, token, 10);
}

#endif
