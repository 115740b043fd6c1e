/* Compares the fixed text of a tag a word at a time, and runs over its values by a table. */
#include "read/3mf/pattern.h"

bool ew_pattern_learn(ew_pattern *pattern, ew_bytes text)
{
    const char *end = text.data + text.size;
    if (text.size < 4 || end[-2] != '/' || end[-1] != '>')
        return false;
    size_t size = 0, piece_start = 0, value_count = 0;
    pattern->line_count = 0;
    for (const char *at = text.data; at < end; at++) {
        if (size + 2 >= EW_PATTERN_SIZE || !*at || *at & 0x80)
            return false;
        pattern->text[size++] = *at;
        pattern->line_count += *at == '\n';
        if (*at != '"' && *at != '\'')
            continue;
        at = memchr(at + 1, *at, (size_t)(end - at - 1));
        if (!at || value_count == pattern->value_count)
            return false;
        pattern->sizes[value_count++] = (uint8_t)(size - piece_start);
        piece_start = size;
        pattern->text[size++] = *at;
    }
    pattern->sizes[value_count] = (uint8_t)(size - piece_start);
    return value_count == pattern->value_count;
}

static inline uint64_t difference(const char *a, const char *b)
{
    uint64_t first, second;
    memcpy(&first, a, sizeof first);
    memcpy(&second, b, sizeof second);
    return first ^ second;
}

/* It reads whole words, up to seven bytes past the end. */
static inline bool is_same(const char *a, const char *b, size_t size)
{
    for (; size > sizeof(uint64_t); size -= sizeof(uint64_t), a += 8, b += 8)
        if (difference(a, b))
            return false;
    static const char ones[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return !(difference(a, b) & difference(ones + 8 - size, ones + 8));
}

/* What may stand in a value as it is: printable ASCII, except for markup and quotes. */
static inline bool is_plain(unsigned char c)
{
    __extension__ static const bool table[256] = {
        [' ' ... '!'] = true, ['#' ... '%'] = true, ['(' ... ';'] = true, ['=' ... '~'] = true};
    return table[c];
}

char *ew_pattern_match(const char **values, const ew_pattern *pattern, char *text)
{
    char *ends[EW_PATTERN_VALUES];
    const char *piece = pattern->text;
    uint32_t count = pattern->value_count;
    for (uint32_t i = 0;; i++) {
        size_t size = pattern->sizes[i];
        if (!is_same(text, piece, size))
            return NULL;
        text += size;
        piece += size;
        if (i == count)
            break;
        values[i] = text;
        while (is_plain((unsigned char)*text))
            text++;
        ends[i] = text;
    }
    for (uint32_t i = 0; i < count; i++)
        *ends[i] = '\0';
    return text;
}
