/* Digits are made eight at a time in one 64-bit word (SWAR). A float gets the fewest decimals, from
 * a first guess, that keep it within half an ULP. */
#include "write/decimal.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#define EIGHT_DIGITS 100000000u
#define ASCII_ZEROS 0x3030303030303030u

static const double tens[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

/* The eight digits of a value below 1e8, a byte each, with the first in the lowest. Each step
 * divides all lanes at once, by multiplying. */
static inline uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007Fu;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t leading = (twos * 103 >> 10) & 0x000F000F000F000Fu;
    return leading | (twos - leading * 10) << 8;
}

static inline void store_digits(char *to, uint64_t digits)
{
    digits |= ASCII_ZEROS;
    memcpy(to, &digits, sizeof digits);
}

static inline char *put_short_uint(char *to, uint32_t value)
{
    uint64_t digits = spread_digits(value);
    int unused_bits = __builtin_ctzll(digits | (uint64_t)1 << 56) & 56;
    store_digits(to, digits >> unused_bits);
    return to + 8 - unused_bits / 8;
}

char *ew_put_uint(char *to, uint32_t value)
{
    if (value < EIGHT_DIGITS)
        return put_short_uint(to, value);
    to = put_short_uint(to, value / EIGHT_DIGITS);
    store_digits(to, spread_digits(value % EIGHT_DIGITS));
    return to + 8;
}

/* Writes a count of hundred-millionths. */
static inline char *put_scaled(char *to, bool negative, uint64_t scaled)
{
    *to = '-';
    to = ew_put_uint(to + (negative && scaled), (uint32_t)(scaled / EIGHT_DIGITS));
    uint64_t fraction = spread_digits((uint32_t)(scaled % EIGHT_DIGITS));
    *to = '.';
    store_digits(to + 1, fraction);
    return fraction ? to + 9 - __builtin_clzll(fraction) / 8 : to;
}

/* Rounds to the fewest decimals, from `decimals` up, at which the error is below the slack.
 * Returns hundred-millionths, or 0 if eight decimals do not do. */
static inline uint64_t round_within(double size, double slack, int decimals)
{
    for (; decimals <= 8; decimals++) {
        double exact = size * tens[decimals];
        int64_t rounded = (int64_t)(exact + 0.5);
        if (fabs((double)rounded - exact) < slack * tens[decimals])
            return (uint64_t)(rounded * (int64_t)tens[8 - decimals]);
    }
    return 0;
}

/* Very large and very small numbers get an exponent. */
static char *put_scientific(char *to, float value, double slack)
{
    int exponent = (int)floor(log10(fabsf(value)));
    double scale = pow(10, -exponent);
    double size = fabsf(value) * scale;
    uint64_t scaled = round_within(size, slack * scale, 5);
    to = put_scaled(to, value < 0, scaled ? scaled : (uint64_t)llround(size * EIGHT_DIGITS));
    to[0] = 'e';
    to[1] = '-';
    return put_short_uint(to + 1 + (exponent < 0), (uint32_t)(exponent < 0 ? -exponent : exponent));
}

char *ew_put_float(char *to, float value)
{
    float size = fabsf(value);
    if (!(size > 0 && size <= FLT_MAX)) {
        *to = '0';
        return to + 1;
    }
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    int power_of_two = (int)(bits >> 23) - 127;
    bits--;
    float below;
    memcpy(&below, &bits, sizeof below);
    /* Just under half the gap to the nearer neighbour, so that a reader may be a little off. */
    double slack = 0.499 * ((double)size - below);
    if (power_of_two >= -14 && power_of_two < 29) {
        /* Start from six or seven digits in all; 1233 / 4096 is log10(2). */
        int decimals = 5 - (power_of_two * 1233 >> 12);
        uint64_t scaled = round_within(size, slack, decimals < 0 ? 0 : decimals > 8 ? 8 : decimals);
        if (scaled)
            return put_scaled(to, value < 0, scaled);
    }
    return put_scientific(to, value, slack);
}

char *ew_put_fixed(char *to, double value, int decimals)
{
    if (!(fabs(value) < 1e9))
        return ew_put_float(to, (float)value);
    int64_t rounded = (int64_t)(fabs(value) * tens[decimals] + 0.5);
    return put_scaled(to, value < 0, (uint64_t)(rounded * (int64_t)tens[8 - decimals]));
}

char *ew_put_double(char *to, double value, int decimals)
{
    assert(decimals >= 0 && decimals <= EW_MAX_DECIMALS);
    double scaled = fabs(value);
    for (int left = decimals; left > 0; left -= 9)
        scaled *= tens[left < 9 ? left : 9];
    if (!(scaled < 1e18))
        return ew_put_float(to, (float)value);
    uint64_t digits = (uint64_t)(scaled + 0.5);
    if (value < 0 && digits)
        *to++ = '-';
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    char backwards[EW_DECIMAL_ROOM];
    int count = 0;
    for (; digits || count <= decimals; digits /= 10)
        backwards[count++] = (char)('0' + digits % 10);
    while (count) {
        if (count == decimals)
            *to++ = '.';
        *to++ = backwards[--count];
    }
    return to;
}
