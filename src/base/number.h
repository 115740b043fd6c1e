/* Parsing decimal numbers, in any locale: the digits as one integer, times a power of ten. This is
 * most of the cost of reading a text model, and strtod is ten times slower. */
#ifndef EW_BASE_NUMBER_H
#define EW_BASE_NUMBER_H

#include "edgewise.h"

/* Appends a run of digits to `value`, which may wrap round, and returns the run's end. */
static inline const char *ew_digits_parse(uint64_t *value, const char *at)
{
    uint64_t number = *value;
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        number = number * 10 + digit;
    *value = number;
    return at;
}

/* The rare paths of ew_number_parse. */
const char *ew_number_parse_slowly(double *value, const char *text);
const char *ew_number_scale(double *value, const char *text, const char *exponent);

/* Reads a number such as -1, .5, +3. or 1e-5 and returns its end, or NULL if none starts at text.
 * The words nan and inf and hexadecimal are not numbers; an overflow gives infinity. */
static inline const char *ew_number_parse(double *value, const char *text)
{
    static const double tenths[] = {1,     1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,
                                    1e-7,  1e-8,  1e-9,  1e-10, 1e-11, 1e-12, 1e-13,
                                    1e-14, 1e-15, 1e-16, 1e-17, 1e-18};
    bool negative = *text == '-';
    const char *start = text + negative;
    uint64_t digits = 0;
    const char *at = ew_digits_parse(&digits, start);
    size_t count = (size_t)(at - start);
    size_t decimals = 0;
    if (*at == '.') {
        start = at + 1;
        at = ew_digits_parse(&digits, start);
        decimals = (size_t)(at - start);
    }
    count += decimals;
    if (count == 0 || count > 18)
        return ew_number_parse_slowly(value, text);
    /* Within an ulp of a double, which is far below what a float keeps. */
    *value = (double)(negative ? -(int64_t)digits : (int64_t)digits) * tenths[decimals];
    return (*at | 0x20) == 'e' ? ew_number_scale(value, text, at + 1) : at;
}

#endif
