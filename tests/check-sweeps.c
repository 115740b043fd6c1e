/* Sweeps over the fuzzer's seeds. Files named seed-* are sound; the others are what it has found.
 */
#include "base/digest.h"
#include "fuzz/targets.h"
#include "tests/support/support.h"

#include <errno.h>
#include <glob.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* ---- Allocations that fail. The linker sends the library's calls here. ---- */

static size_t allocations, failing = SIZE_MAX;

static bool fails(void)
{
    if (allocations++ != failing)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP(function, parameters, ...)                                                            \
    void *__real_##function parameters;                                                            \
    void *__wrap_##function parameters;                                                            \
    void *__wrap_##function parameters                                                             \
    {                                                                                              \
        return fails() ? NULL : __real_##function(__VA_ARGS__);                                    \
    }

WRAP(malloc, (size_t size), size)
WRAP(calloc, (size_t count, size_t size), count, size)
WRAP(realloc, (void *old, size_t size), old, size)
WRAP(strdup, (const char *text), text)
WRAP(ew_arena_alloc, (ew_arena * arena, size_t count, size_t size), arena, count, size)
WRAP(ew_arena_zeroed, (ew_arena * arena, size_t count, size_t size), arena, count, size)
WRAP(ew_arena_copy, (ew_arena * arena, const void *items, size_t count, size_t size), arena, items,
     count, size)
WRAP(ew_arena_string, (ew_arena * arena, const char *text, size_t length), arena, text, length)
WRAP(ew_list_grow,
     (ew_arena * arena, void *items, size_t count, size_t *capacity, size_t wanted, size_t size),
     arena, items, count, capacity, wanted, size)
// NOLINTEND(bugprone-reserved-identifier)

/* ---- The sweeps ---- */

typedef void sweep(const fuzz_target *target, const char *path, ew_bytes seed);

static size_t for_each_seed(const fuzz_target *target, const char *pattern, sweep *run)
{
    ew_arena arena = {0};
    fuzz_start(source_path("."), scratch_path(ew_arena_printf(&arena, "%s/.", target->name)));
    glob_t found = {0};
    glob(source_path(ew_arena_printf(&arena, "fuzz/seeds/%s/%s", target->name, pattern)), 0, NULL,
         &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        ew_bytes seed;
        ASSERT_OK(ew_file_read(&seed, &arena, found.gl_pathv[i], &test_error));
        run(target, found.gl_pathv[i], seed);
    }
    globfree(&found);
    ew_arena_free(&arena);
    return count;
}

static void replay(const fuzz_target *target, const char *path, ew_bytes seed)
{
    ew_digest first, second;
    ew_status status = fuzz_run(&first, target, seed);
    ck_assert_msg(status != EW_NO_MEMORY && fuzz_run(&second, target, seed) == status &&
                      ew_digest_equal(first, second),
                  "%s does not give one result", path);
}

static void cut_at_every_byte(const fuzz_target *target, const char *path, ew_bytes seed)
{
    ew_digest outcome;
    ck_assert_msg(fuzz_run(&outcome, target, seed) == EW_OK, "%s is not sound", path);
    for (size_t size = 0; size < seed.size; size++) {
        ew_status status = fuzz_run(&outcome, target, (ew_bytes){seed.data, size});
        if (status != EW_OK && status != EW_BAD_INPUT && status != EW_BAD_ARGUMENT &&
            status != EW_OVER_LIMIT)
            ck_abort_msg("%s, cut at %zu, gives the status %d", path, size, status);
    }
}

static void fail_each_allocation(const fuzz_target *target, const char *path, ew_bytes seed)
{
    ew_digest wanted, outcome;
    allocations = 0;
    fuzz_run(&wanted, target, seed);
    size_t count = allocations;
    ck_assert_uint_gt(count, target->is_exchange_text ? 0 : 50);
    for (size_t turn = 0; turn < count; turn++) {
        allocations = 0;
        failing = turn;
        ew_status status = fuzz_run(&outcome, target, seed);
        failing = SIZE_MAX;
        if (status != EW_NO_MEMORY && !(status == EW_OK && ew_digest_equal(outcome, wanted)))
            ck_abort_msg("%s: when allocation %zu of %zu fails, the status is %d and the result "
                         "is wrong",
                         path, turn, count, status);
    }
}

START_TEST(every_seed_and_finding_gives_one_result)
{
    size_t count = 0;
    for (size_t i = 0; i < fuzz_target_count; i++)
        count += for_each_seed(&fuzz_targets[i], "*", replay);
    ck_assert_uint_ge(count, fuzz_target_count);
}
END_TEST

START_TEST(a_file_cut_short_is_read_or_refused)
{
    ck_assert_uint_gt(for_each_seed(&fuzz_targets[_i], "seed-*", cut_at_every_byte), 0);
}
END_TEST

START_TEST(a_failed_allocation_is_reported_or_harmless)
{
    json_set_alloc_funcs(__wrap_malloc, free);
    ck_assert_uint_gt(for_each_seed(&fuzz_targets[_i], "seed-*", fail_each_allocation), 0);
}
END_TEST

Suite *make_suite(void)
{
    /* The two targets for caches come last, and have no seeds: every model goes through one. */
    int sources = (int)fuzz_target_count - 2;
    Suite *suite = suite_create("sweeps");
    TCase *tests = tcase_create("seeds");
    tcase_add_test(tests, every_seed_and_finding_gives_one_result);
    tcase_add_loop_test(tests, a_file_cut_short_is_read_or_refused, 0, sources);
    tcase_add_loop_test(tests, a_failed_allocation_is_reported_or_harmless, 0, sources);
    suite_add_tcase(suite, tests);
    return suite;
}
