/* Comparing tokens: slices of a text, with no NUL in them, and none needed after. Only ASCII
 * letters have a case here. strncasecmp would follow the locale, and Turkish has another I. */
#ifndef EW_BASE_TOKEN_H
#define EW_BASE_TOKEN_H

#include "base/file.h"

#include <string.h>

/* The arguments of "%.*s" for at most so many bytes of a token. */
#define EW_TOKEN_START(token, most)                                                                \
    (int)((token).size < (most) ? (token).size : (most)), (token).data
#define EW_SHOWN(token) EW_TOKEN_START(token, 40)

typedef enum {
    EW_EXACT_CASE,
    EW_ANY_CASE
} ew_case_rule;

/* A NULL string gives an empty token. */
static inline ew_bytes ew_token_of(const char *text)
{
    return (ew_bytes){text ? text : "", text ? strlen(text) : 0};
}

static inline ew_bytes ew_token_unquoted(ew_bytes token)
{
    if (token.size >= 2 && token.data[0] == '"' && token.data[token.size - 1] == '"')
        return (ew_bytes){token.data + 1, token.size - 2};
    return token;
}

static inline char ew_ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool ew_starts_with_nocase(const char *text, ew_bytes start)
{
    for (size_t i = 0; i < start.size; i++)
        if (ew_ascii_lower(text[i]) != ew_ascii_lower(start.data[i]))
            return false;
    return true;
}

static inline bool ew_token_is(ew_bytes token, const char *text)
{
    return token.size == strlen(text) && !memcmp(token.data, text, strlen(text));
}

/* The text is not empty. If it is a literal, all but the last test compile to integer compares. */
static inline bool ew_token_is_nocase(ew_bytes token, const char *text)
{
    return token.size == strlen(text) && (*token.data | 0x20) == (*text | 0x20) &&
           (ew_token_is(token, text) || ew_starts_with_nocase(text, token));
}

/* The index of the token in a list such as "a|b|c", or -1. */
static inline int ew_token_index(ew_bytes token, const char *list, ew_case_rule rule)
{
    for (int index = 0;; index++) {
        size_t size = strcspn(list, "|");
        if (size == token.size && (rule == EW_ANY_CASE ? ew_starts_with_nocase(list, token)
                                                       : !memcmp(list, token.data, size)))
            return index;
        if (!list[size])
            return -1;
        list += size + 1;
    }
}

static inline bool ew_token_in_nocase(ew_bytes token, const char *list)
{
    return ew_token_index(token, list, EW_ANY_CASE) >= 0;
}

/* False unless the token is all digits of the base, which is 10 or 16, and is below EW_NONE. */
static inline bool ew_token_unsigned(uint32_t *value, ew_bytes token, unsigned base)
{
    uint64_t number = 0;
    for (size_t i = 0; i < token.size; i++) {
        char c = ew_ascii_lower(token.data[i]);
        unsigned digit = c >= '0' && c <= '9' ? c - '0' : c >= 'a' ? c - 'a' + 10 : 16;
        number = number * base + digit;
        if (digit >= base || number >= EW_NONE)
            return false;
    }
    *value = (uint32_t)number;
    return token.size > 0;
}

#endif
