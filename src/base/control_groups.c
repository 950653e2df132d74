#include "base/control_groups.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The two integers that open a file. What is missing, or is "max", gives 0. */
static void read_integers(const char *folder, const char *name, long *first, long *second) {
    char text[64] = "", path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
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
static long quota_in_cpus(const char *folder) {
    long quota, period, unused;
    read_integers(folder, "cpu.max", &quota, &period);
    if (period <= 0) {
        read_integers(folder, "cpu.cfs_quota_us", &quota, &unused);
        if (quota > 0)
            read_integers(folder, "cpu.cfs_period_us", &period, &unused);
    }
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

/* Either may be 0, for no limit. */
static long within(long count, long limit) {
    return limit > 0 && (count == 0 || limit < count) ? limit : count;
}

static long least_on_the_way_up(const char *root, const char *mount, const char *group) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", root, mount, strcmp(group, "/") == 0 ? "" : group);
    long least = quota_in_cpus(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(mount), '/'));) {
        *slash = '\0';
        least = within(least, quota_in_cpus(folder));
    }
    return least;
}

/* A line is "NUMBER:CONTROLLERS:GROUP", with no controllers in version 2. */
long cpus_of_groups(const char *memberships, const char *root) {
    FILE *file = fopen(memberships, "re");
    char line[PATH_MAX];
    long least = 0;
    while (file && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strstr(line, ":/");
        if (group && strstr(line, "::/"))
            least = within(least, least_on_the_way_up(root, "", group + 1));
        else if (group && (strstr(line, "cpu:/") || strstr(line, "cpu,")))
            least = within(least, least_on_the_way_up(root, "/cpu", group + 1));
    }
    if (file)
        fclose(file);
    return least;
}
