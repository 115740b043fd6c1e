#include "cli/batch/workers.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MEGABYTE ((size_t)1 << 20)

typedef struct {
    size_t crash_every; /* 0 for never */
    size_t most_bytes;
    size_t stop_after; /* 0 for never */
    size_t delivered, arrived, lost;
    atomic_size_t *begun; /* shared */
    size_t begun_at_first_delivery;
} trial;

static size_t size_of_payload(const trial *trial, size_t task)
{
    uint64_t seed = task + 1;
    return (size_t)random_between(&seed, 0, (float)trial->most_bytes);
}

static bool crashes(const trial *trial, size_t task)
{
    return trial->crash_every && task % trial->crash_every == 0;
}

static void add_payload(result *result, size_t size)
{
    char *bytes = malloc(size + 1);
    memset(bytes, (char)result->task, size);
    buffer_add(&result->parts[PART_PAYLOAD], bytes, size);
    free(bytes);
}

static void work(void *context, result *result)
{
    if (crashes(context, result->task))
        raise(SIGKILL);
    add_payload(result, size_of_payload(context, result->task));
    buffer_add_string(&result->parts[PART_LABELS], "last part");
}

static void arrived(void *context, const result *result)
{
    (void)result;
    ((trial *)context)->arrived++;
}

static bool deliver(void *context, const result *result)
{
    trial *trial = context;
    ck_assert_uint_eq(result->task, trial->delivered++);
    ck_assert_int_eq(result->outcome == OUTCOME_FAILED, crashes(trial, result->task));
    trial->lost += result->outcome == OUTCOME_FAILED;
    if (result->outcome == OUTCOME_OK) {
        buffer payload = result->parts[PART_PAYLOAD];
        ck_assert_uint_eq(payload.size, size_of_payload(trial, result->task));
        ck_assert(!payload.size || (payload.data[0] == (char)result->task &&
                                    payload.data[payload.size - 1] == (char)result->task));
        ck_assert_str_eq(result_title(result), "last part");
    }
    return trial->delivered != trial->stop_after;
}

static const struct {
    size_t tasks, workers, crash_every, most_bytes;
} runs[] = {
    {0, 2, 0, 10},     {50, 0, 0, 1000},     {1, 1, 1, 10},
    {20, 3, 1, 10},    {5000, 1, 499, 100},  {5000, 4, 333, 100},
    {300, 40, 7, 100}, {200, 3, 13, 300000}, {12, 2, 5, 5 * MEGABYTE},
};

START_TEST(each_result_comes_once_in_order_and_a_crash_costs_one)
{
    trial trial = {runs[_i].crash_every, runs[_i].most_bytes};
    size_t count = runs[_i].tasks;
    ck_assert(
        workers_run(&(work_order){count, runs[_i].workers, 0, &trial, work, arrived, deliver}));
    ck_assert_uint_eq(trial.delivered, count);
    ck_assert_uint_eq(trial.arrived, count);
    size_t every = trial.crash_every;
    ck_assert_uint_eq(trial.lost, every ? (count + every - 1) / every : 0);
}
END_TEST

START_TEST(deliver_can_end_the_run)
{
    trial trial = {.most_bytes = 100000, .stop_after = 5};
    ck_assert(!workers_run(&(work_order){100000, 3, 0, &trial, work, NULL, deliver}));
    ck_assert_uint_eq(trial.delivered, 5);
}
END_TEST

static void hang_first(void *context, result *result)
{
    ++*((trial *)context)->begun;
    while (!result->task)
        pause();
    add_payload(result, 4 * MEGABYTE);
}

static bool note_lead(void *context, const result *result)
{
    trial *trial = context;
    trial->lost += result->outcome == OUTCOME_FAILED;
    if (!trial->delivered++) {
        ck_assert_ptr_nonnull(strstr(result->parts[PART_MESSAGES].data, "gave up"));
        trial->begun_at_first_delivery = *trial->begun;
    }
    return true;
}

/* The worker that must wait is blocked for longer than the timeout, and is not taken for hung. */
START_TEST(results_do_not_pile_up_behind_a_hang)
{
    trial trial = {.begun = shared_memory(sizeof *trial.begun)};
    ck_assert(workers_run(&(work_order){60, 2, 1.5, &trial, hang_first, NULL, note_lead}));
    ck_assert_uint_eq(trial.delivered, 60);
    ck_assert_uint_eq(trial.lost, 1);
    ck_assert_uint_le(trial.begun_at_first_delivery, 20);
}
END_TEST

static void work_slowly(void *context, result *result)
{
    for (int i = 0; i < 30; i++) {
        usleep(50000);
        worker_heartbeat();
    }
    work(context, result);
}

START_TEST(a_task_that_gets_on_may_outlast_the_timeout)
{
    trial trial = {0};
    ck_assert(workers_run(&(work_order){1, 1, 1, &trial, work_slowly, NULL, deliver}));
    ck_assert_uint_eq(trial.delivered, 1);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("workers");
    tcase_add_loop_test(tests, each_result_comes_once_in_order_and_a_crash_costs_one, 0,
                        sizeof runs / sizeof *runs);
    tcase_add_test(tests, deliver_can_end_the_run);
    tcase_add_test(tests, results_do_not_pile_up_behind_a_hang);
    tcase_add_test(tests, a_task_that_gets_on_may_outlast_the_timeout);
    Suite *suite = suite_create("workers");
    suite_add_tcase(suite, tests);
    return suite;
}
