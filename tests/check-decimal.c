/* Numbers as text, held against the C library. */
#include "base/status.h"
#include "tests/support/support.h"
#include "write/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static char text[EW_DECIMAL_ROOM];

static const char *ended(char *end)
{
    *end = '\0';
    return text;
}

START_TEST(whole_numbers_match_printf)
{
    for (uint64_t step = 1; step <= UINT32_MAX; step *= 10)
        for (uint64_t value = step - 1; value <= 10 * step && value <= UINT32_MAX;
             value += 1 + step / 3) {
            char wanted[EW_DECIMAL_ROOM];
            snprintf(wanted, sizeof wanted, "%u", (uint32_t)value);
            ck_assert_str_eq(ended(ew_put_uint(text, (uint32_t)value)), wanted);
        }
    ck_assert_str_eq(ended(ew_put_uint(text, UINT32_MAX)), "4294967295");
}
END_TEST

START_TEST(floats_of_every_size_read_back_the_same)
{
    for (uint64_t pattern = 1; pattern <= UINT32_MAX; pattern += 9973) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)pattern}, sizeof value);
        if (isfinite(value) && strtof(ended(ew_put_float(text, value)), NULL) != value)
            ck_abort_msg("%.9g is written as %s", value, text);
    }
}
END_TEST

START_TEST(short_text_stays_short)
{
    static const char *const numbers[] = {"0",       "1",      "-20",  "0.1",   "-0.707",
                                          "31.5308", "123456", "1e-7", "2.5e20"};
    for (size_t i = 0; i < EW_COUNT(numbers); i++)
        ck_assert_str_eq(ended(ew_put_float(text, strtof(numbers[i], NULL))), numbers[i]);
}
END_TEST

START_TEST(what_json_cannot_hold_is_zero)
{
    ck_assert_str_eq(ended(ew_put_float(text, NAN)), "0");
    ck_assert_str_eq(ended(ew_put_float(text, -INFINITY)), "0");
    ck_assert_str_eq(ended(ew_put_float(text, -0.0f)), "0");
    ck_assert_str_eq(ended(ew_put_fixed(text, NAN, 2)), "0");
}
END_TEST

START_TEST(fixed_decimals_round_and_drop_their_zeros)
{
    ck_assert_str_eq(ended(ew_put_fixed(text, 1.2049, 2)), "1.2");
    ck_assert_str_eq(ended(ew_put_fixed(text, -9.9996, 3)), "-10");
    ck_assert_str_eq(ended(ew_put_fixed(text, -0.004, 2)), "0");
    ck_assert_str_eq(ended(ew_put_fixed(text, 0.00000001, 8)), "0.00000001");
    ck_assert_str_eq(ended(ew_put_fixed(text, 999999999.6, 0)), "1000000000");
}
END_TEST

START_TEST(doubles_keep_their_digits)
{
    ck_assert_str_eq(ended(ew_put_double(text, 5412345.1000000015, 7)), "5412345.1");
    ck_assert_str_eq(ended(ew_put_double(text, -5412345100, 3)), "-5412345100");
    ck_assert_str_eq(ended(ew_put_double(text, 1.25e-12, 20)), "0.00000000000125");
    ck_assert_str_eq(ended(ew_put_double(text, -0.0004, 3)), "0");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("decimal");
    TCase *tests = tcase_create("decimal");
    tcase_add_test(tests, whole_numbers_match_printf);
    tcase_add_test(tests, floats_of_every_size_read_back_the_same);
    tcase_add_test(tests, short_text_stays_short);
    tcase_add_test(tests, what_json_cannot_hold_is_zero);
    tcase_add_test(tests, fixed_decimals_round_and_drop_their_zeros);
    tcase_add_test(tests, doubles_keep_their_digits);
    suite_add_tcase(suite, tests);
    return suite;
}
