#include "base/number.h"

#include <locale.h>
#include <stdlib.h>

const char *ew_number_parse_slowly(double *value, const char *text)
{
    const char *digits = text + (*text == '-' || *text == '+');
    const char *first = digits + (*digits == '.');
    if (*first < '0' || *first > '9' || (digits[0] == '0' && (digits[1] | 0x20) == 'x'))
        return NULL;
    locale_t plain =
        newlocale(LC_ALL_MASK, "C", (locale_t)0); /* a static object in the C library */
    char *end;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    return end;
}
