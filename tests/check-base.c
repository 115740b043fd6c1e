/* The small shared pieces of base/: base64, tokens, maps and paths. */
#include "base/map.h"
#include "base/text.h"
#include "base/token.h"
#include "tests/support/support.h"

#include <stdlib.h>

static ew_arena arena;

static const char *decoded(const char *text)
{
    char *to = ew_arena_zeroed(&arena, strlen(text) + 1, 1);
    to[ew_base64_decode(to, ew_token_of(text))] = '\0';
    return to;
}

START_TEST(base64_decodes_the_vectors_of_rfc_4648_with_any_of_their_padding)
{
    static const char *const vectors[] = {"",         "Zg==",     "Zm8=",    "Zm9v",
                                          "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    const char *wanted = ew_arena_string(&arena, "foobar", (size_t)_i);
    for (size_t size = strcspn(vectors[_i], "="); size <= strlen(vectors[_i]); size++)
        ck_assert_str_eq(decoded(ew_arena_string(&arena, vectors[_i], size)), wanted);
}
END_TEST

START_TEST(base64_skips_blanks_and_refuses_damage)
{
    ck_assert_str_eq(decoded(" Zm 9v\tYg= = "), "foob");
    static const char *const damaged[] = {"Zm9vA",    "Zm9v=", "Zg===", "Zm8==", "Zh==",    "Zm9",
                                          "Zg==Zg==", "Zm-v",  "Zm_v",  "Zm9v*", "Zm9\xF6", "=Zg="};
    for (size_t i = 0; i < EW_COUNT(damaged); i++)
        ck_assert_msg(!*decoded(damaged[i]), "%s is decoded", damaged[i]);
}
END_TEST

START_TEST(base64_undoes_the_base64_program)
{
    uint64_t seed = 1 + (uint64_t)_i;
    char bytes[1002], text[2048], back[2048];
    size_t size = sizeof bytes - (size_t)_i;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(int)random_between(&seed, 0, 256);
    const char *path = write_scratch("bytes", bytes, size);
    FILE *program = popen(ew_arena_printf(&arena, "base64 -w0 '%s'", path), "r");
    ck_assert_ptr_nonnull(program);
    ew_bytes encoded = {text, fread(text, 1, sizeof text, program)};
    ck_assert_int_eq(pclose(program), 0);
    ck_assert_uint_eq(ew_base64_decode(back, encoded), size);
    ck_assert_mem_eq(back, bytes, size);
}
END_TEST

START_TEST(tokens_match_whole_and_fold_only_letters)
{
    ew_bytes token = {"Solid body", 5};
    ck_assert(ew_token_is(token, "Solid") && !ew_token_is(token, "solid"));
    ck_assert(ew_token_is_nocase(token, "sOLID"));
    ck_assert(!ew_token_is_nocase(token, "soli") && !ew_token_is_nocase(token, "solid "));
    ck_assert(!ew_token_is_nocase(ew_token_of("a["), "a{"));
    ck_assert_int_eq(ew_token_index(token, "Sol|solid|Solids|Solid", EW_EXACT_CASE), 3);
    ck_assert_int_eq(ew_token_index(token, "Sol|solid|Solids|Solid", EW_ANY_CASE), 1);
    ck_assert_int_eq(ew_token_index(ew_token_of(NULL), "a|b", EW_ANY_CASE), -1);
    ck_assert_int_eq(ew_token_index(ew_token_of(""), "a||b", EW_ANY_CASE), 1);
    ck_assert(ew_token_is(ew_token_unquoted(ew_token_of("\"a b\"")), "a b"));
    ck_assert(ew_token_is(ew_token_unquoted(ew_token_of("\"")), "\""));
}
END_TEST

START_TEST(unsigned_tokens_agree_with_printf)
{
    uint32_t value;
    for (uint64_t number = 0; number < EW_NONE; number = 3 * number + 1) {
        const char *texts[] = {ew_arena_printf(&arena, "%u", (unsigned)number),
                               ew_arena_printf(&arena, "%x", (unsigned)number),
                               ew_arena_printf(&arena, "%08X", (unsigned)number)};
        for (size_t i = 0; i < EW_COUNT(texts); i++)
            ck_assert(ew_token_unsigned(&value, ew_token_of(texts[i]), i ? 16 : 10) &&
                      value == number);
    }
    static const char *const bad[] = {"", "-1", "1g", ":", "@", "`", "\xE9", "FFFFFFFF"};
    for (size_t i = 0; i < EW_COUNT(bad); i++)
        ck_assert(!ew_token_unsigned(&value, ew_token_of(bad[i]), 16));
    ck_assert(!ew_token_unsigned(&value, ew_token_of("1a"), 10));
}
END_TEST

START_TEST(interning_numbers_keys_as_a_linear_search_does)
{
    uint64_t seed = 7;
    ew_map map = {0};
    int distinct[300];
    uint32_t count = 0;
    for (int i = 0; i < 2000; i++) {
        int item = (int)random_between(&seed, 0, 299);
        uint32_t index, wanted = 0;
        while (wanted < count && distinct[wanted] != item)
            wanted++;
        ASSERT_OK(ew_map_intern(&index, &map, &arena, ew_digest_of(&item, sizeof item), count));
        ck_assert_uint_eq(index, wanted);
        if (index == count)
            distinct[count++] = item;
    }
    ck_assert_uint_eq(map.count, count);
}
END_TEST

START_TEST(a_joined_path_lies_under_its_folder)
{
    static const char *const cases[][2] = {{"a", "a/b"}, {"a/", "a/b"}, {"/", "/b"}};
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ck_assert_str_eq(ew_path_join(&arena, cases[i][0], (ew_bytes){"bc", 1}), cases[i][1]);
        ck_assert_str_eq(ew_path_under(cases[i][1], cases[i][0]), "b");
    }
    ck_assert_str_eq(ew_path_join(&arena, ".", ew_token_of("b")), "b");
    ck_assert_str_eq(ew_path_join(&arena, "", ew_token_of("b")), "b");
    ck_assert_ptr_null(ew_path_under("ab/c", "a"));
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("base");
    tcase_add_loop_test(tests, base64_decodes_the_vectors_of_rfc_4648_with_any_of_their_padding, 0,
                        7);
    tcase_add_test(tests, base64_skips_blanks_and_refuses_damage);
    tcase_add_loop_test(tests, base64_undoes_the_base64_program, 0, 3);
    tcase_add_test(tests, tokens_match_whole_and_fold_only_letters);
    tcase_add_test(tests, unsigned_tokens_agree_with_printf);
    tcase_add_test(tests, interning_numbers_keys_as_a_linear_search_does);
    tcase_add_test(tests, a_joined_path_lies_under_its_folder);
    Suite *suite = suite_create("base");
    suite_add_tcase(suite, tests);
    return suite;
}
