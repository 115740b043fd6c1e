/* How many CPUs this process may keep busy. */
#ifndef EW_CLI_OPTIONS_CPUS_H
#define EW_CLI_OPTIONS_CPUS_H

#define MOST_JOBS 1024

/* The least quota of this process's cgroups and of those above them, in either version, rounded up.
 * `proc` is the process's folder, such as /proc/self. */
int cpus_by_quota(const char *proc);

int usable_cpus(void);

#endif
