/* Takes the least of the affinity mask and the CPU quotas of cgroups. */
#include "cli/options/cpus.h"

#include "cli/messages.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name)
{
    char *path = format_string("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    free(path);
    return file;
}

/* Gives the first two numbers of a file, and 0 for each that is not there. */
static void read_numbers(long numbers[2], const char *folder, const char *name)
{
    char line[64] = "", *end;
    FILE *file = open_in(folder, name);
    if (file && !fgets(line, sizeof line, file))
        *line = '\0';
    if (file)
        fclose(file);
    numbers[0] = strtol(line, &end, 10);
    numbers[1] = strtol(end, NULL, 10);
}

static int quota_of(const char *folder, bool is_unified)
{
    long quota[2], period[2];
    read_numbers(quota, folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us");
    period[0] = quota[1];
    if (!is_unified && quota[0] > 0)
        read_numbers(period, folder, "cpu.cfs_period_us");
    if (quota[0] <= 0 || period[0] <= 0 || quota[0] / period[0] >= MOST_JOBS)
        return MOST_JOBS;
    return (int)((quota[0] + period[0] - 1) / period[0]);
}

static bool lists_cpu(char *options)
{
    for (const char *option; (option = strsep(&options, ",\n"));)
        if (!strcmp(option, "cpu"))
            return true;
    return false;
}

/* Its lines are "number:controllers:path". The caller frees the path; NULL if there is none. */
static char *own_group(const char *proc, bool is_unified)
{
    FILE *groups = open_in(proc, "cgroup");
    char *line = NULL, *found = NULL;
    for (size_t size = 0; groups && !found && getline(&line, &size, groups) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && (is_unified ? !*controllers : lists_cpu(controllers)))
            found = must(strndup(rest, strcspn(rest, "\n")));
    }
    free(line);
    if (groups)
        fclose(groups);
    return found;
}

/* A mount shows the groups from `root` down. In a container, that may be all that is seen. */
static int least_quota(const char *mount, const char *root, const char *group, bool is_unified)
{
    size_t length = strcmp(root, "/") ? strlen(root) : 0;
    bool is_within = group && !strncmp(group, root, length) && group[length] == '/';
    char *folder = format_string("%s%s", mount, is_within ? group + length : "");
    int least = MOST_JOBS;
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(mount);
         end = strrchr(folder, '/')) {
        *end = '\0';
        int quota = quota_of(folder, is_unified);
        least = quota < least ? quota : least;
    }
    free(folder);
    return least;
}

/* The line is "id parent device root mount options... - type source options". */
static int quota_by_mount(char *line, const char *proc)
{
    char *kind = strstr(line, " - cgroup");
    if (!kind)
        return MOST_JOBS;
    bool is_unified = kind[strlen(" - cgroup")] == '2';
    if (!is_unified && !lists_cpu(strrchr(kind, ' ') + 1))
        return MOST_JOBS;
    const char *root = NULL, *mount = NULL;
    for (int field = 0; field < 5; field++) {
        root = mount;
        mount = strsep(&line, " ");
    }
    char *group = own_group(proc, is_unified);
    int quota = root && mount ? least_quota(mount, root, group, is_unified) : MOST_JOBS;
    free(group);
    return quota;
}

int cpus_by_quota(const char *proc)
{
    FILE *mounts = open_in(proc, "mountinfo");
    if (!mounts)
        return MOST_JOBS;
    int least = MOST_JOBS;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, mounts) > 0;) {
        int quota = quota_by_mount(line, proc);
        least = quota < least ? quota : least;
    }
    free(line);
    fclose(mounts);
    return least;
}

int usable_cpus(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) ? MOST_JOBS : CPU_COUNT(&allowed);
    int quota = cpus_by_quota("/proc/self");
    return count < quota ? count : quota;
}
