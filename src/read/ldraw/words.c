/* The words of a line. */
#include "base/number.h"
#include "read/ldraw/parser.h"
#include "scene/builder.h"

#include <math.h>
ew_bytes ew_next_word(const char **at)
{
    const char *start = ew_skip_blanks(*at);
    const char *end = start;
    while (!ew_is_blank(*end) && !ew_is_line_end(*end))
        end++;
    *at = end;
    return (ew_bytes){start, (size_t)(end - start)};
}

ew_bytes ew_rest_of_line(const char **at)
{
    const char *start = ew_skip_blanks(*at);
    size_t length = (size_t)(ew_find_line_end(start) - start);
    *at = start + length;
    while (length && ew_is_blank(start[length - 1]))
        length--;
    return (ew_bytes){start, length};
}

bool ew_next_number(float *value, const char **at)
{
    ew_bytes word = ew_next_word(at);
    double number;
    if (!word.size || ew_number_parse(&number, word.data) != *at ||
        !(fabs(number) <= EW_MAX_COORDINATE))
        return false;
    *value = (float)number;
    return true;
}

bool ew_word_code(uint32_t *code, ew_bytes word)
{
    bool is_hex = word.size > 2 && word.data[0] == '0' && ew_ascii_lower(word.data[1]) == 'x';
    uint64_t value = 0;
    for (size_t i = is_hex ? 2 : 0; i < word.size; i++) {
        char c = ew_ascii_lower(word.data[i]);
        if (c >= '0' && c <= '9')
            value = value * (is_hex ? 16 : 10) + (uint64_t)(c - '0');
        else if (is_hex && c >= 'a' && c <= 'f')
            value = value * 16 + (uint64_t)(c - 'a' + 10);
        else
            return false;
        if (value >= EW_NONE)
            return false;
    }
    *code = (uint32_t)value;
    return word.size > 0;
}
