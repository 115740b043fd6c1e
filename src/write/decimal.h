/* Numbers as text, whatever the locale, and many times faster than printf.
 *
 * Each function returns the end of its text and writes no NUL. It may write past that end, so
 * `to` must have EW_DECIMAL_ROOM bytes of room. The text is valid in JSON, SVG and OBJ. */
#ifndef EW_WRITE_DECIMAL_H
#define EW_WRITE_DECIMAL_H

#include "edgewise.h"

#define EW_DECIMAL_ROOM 32

char *ew_put_uint(char *to, uint32_t value);

/* Text that reads back as the same float, and is short if the float came from short text. What is
 * not finite is written as 0, as is -0. */
char *ew_put_float(char *to, float value);

/* Rounds to 0 to 8 decimals, and drops zeros at the end. From 1e9 up it is ew_put_float. */
char *ew_put_fixed(char *to, double value, int decimals);

/* The same, more slowly, for up to EW_MAX_DECIMALS decimals and 18 digits in all. */
#define EW_MAX_DECIMALS 22
char *ew_put_double(char *to, double value, int decimals);

#endif
