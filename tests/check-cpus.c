/* Quotas of CPU time, in mocks of /proc/self and of both versions of cgroups. */
#include "cli/options/cpus.h"
#include "tests/support/support.h"

#include <sys/stat.h>

static int quota_with(const char *groups, const char *root, const char *kind)
{
    char mounts[2048];
    snprintf(mounts, sizeof mounts,
             "20 1 8:1 / / rw - ext4 /dev/root rw\n30 20 0:26 %s %s rw shared:4 - %s\n", root,
             scratch_path("fs"), kind);
    write_text("mountinfo", mounts);
    write_text("cgroup", groups);
    return cpus_by_quota(scratch_path("."));
}

static void make_groups(void)
{
    ck_assert(!mkdir(scratch_path("fs"), 0700) && !mkdir(scratch_path("fs/pod"), 0700) &&
              !mkdir(scratch_path("fs/pod/job"), 0700));
}

START_TEST(the_least_quota_above_counts_in_version_2)
{
    make_groups();
    write_text("fs/pod/job/cpu.max", "max 100000\n");
    ck_assert_int_eq(quota_with("0::/pod/job\n", "/", "cgroup2 cgroup2 rw"), MOST_JOBS);
    write_text("fs/pod/cpu.max", "250000 100000\n");
    write_text("fs/cpu.max", "800000 100000\n");
    ck_assert_int_eq(quota_with("0::/pod/job\n", "/", "cgroup2 cgroup2 rw"), 3);
    ck_assert_int_eq(quota_with("0::/\n", "/", "cgroup2 cgroup2 rw"), 8);
}
END_TEST

START_TEST(version_1_counts_on_a_host_and_in_a_container)
{
    static const char kind[] = "cgroup cgroup rw,cpu,cpuacct";
    make_groups();
    write_text("fs/pod/job/cpu.cfs_quota_us", "-1\n");
    write_text("fs/pod/cpu.cfs_quota_us", "100000\n");
    write_text("fs/pod/cpu.cfs_period_us", "50000\n");
    write_text("fs/cpu.cfs_quota_us", "600000\n");
    write_text("fs/cpu.cfs_period_us", "100000\n");
    ck_assert_int_eq(quota_with("5:cpuset:/\n4:cpu,cpuacct:/pod/job\n0::/\n", "/", kind), 2);
    ck_assert_int_eq(quota_with("4:cpu,cpuacct:/docker/1f\n", "/docker/1f", kind), 6);
    ck_assert_int_eq(quota_with("4:cpu,cpuacct:/docker/1f/pod\n", "/docker/1f", kind), 2);
    ck_assert_int_eq(quota_with("5:cpuset:/pod\n", "/", "cgroup cgroup rw,cpuset"), MOST_JOBS);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("cpus");
    TCase *tests = tcase_create("quotas");
    tcase_add_test(tests, the_least_quota_above_counts_in_version_2);
    tcase_add_test(tests, version_1_counts_on_a_host_and_in_a_container);
    suite_add_tcase(suite, tests);
    return suite;
}
