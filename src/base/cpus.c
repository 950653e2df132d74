#include "base/cpus.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The two integers that open a file. What is missing, or is "max", gives 0. */
static void read_integers(const char *path, long *first, long *second) {
    char text[64] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(text, sizeof text, file))
            text[0] = '\0';
        fclose(file);
    }
    char *rest;
    *first = strtol(text, &rest, 10);
    *second = strtol(rest, NULL, 10);
}

/* Control groups give microseconds per period: version 2 in one file, version 1 in two. */
static long quota_in_cpus(void) {
    long quota, period, unused;
    read_integers("/sys/fs/cgroup/cpu.max", &quota, &period);
    if (quota <= 0) {
        read_integers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused);
        read_integers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
    }
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

static long within(long count, long limit) {
    return limit > 0 && limit < count ? limit : count;
}

size_t cpus_allowed(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        count = CPU_COUNT(&mask);
#endif
    const char *asked = getenv("OMP_NUM_THREADS");
    count = within(within(count, quota_in_cpus()), asked ? strtol(asked, NULL, 10) : 0);
    return count > 1 ? (size_t)count : 1;
}
