#include "base/number.h"

#include "base/status.h"

#include <locale.h>
#include <stdlib.h>

const char *ew_number_parse_slowly(double *value, const char *text)
{
    const char *digits = text + (*text == '-' || *text == '+');
    const char *first = digits + (*digits == '.');
    if (*first < '0' || *first > '9' || (digits[0] == '0' && (digits[1] | 0x20) == 'x'))
        return NULL;
    /* This does not allocate: glibc keeps the C locale in a static object. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    return end;
}

/* Applies the exponent to the value of the digits before it. Text STL has one in every number. */
const char *ew_number_scale(double *value, const char *text, const char *exponent)
{
    static const double tens[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *start = exponent + (*exponent == '-' || *exponent == '+');
    const char *at = start;
    size_t power = 0;
    for (; *at >= '0' && *at <= '9' && power < EW_COUNT(tens); at++)
        power = power * 10 + (size_t)(*at - '0');
    if (at == start || power >= EW_COUNT(tens))
        return ew_number_parse_slowly(value, text);
    *value = *exponent == '-' ? *value / tens[power] : *value * tens[power];
    return at;
}
