#include "base/control_groups.h"
#include "base/cpus.h"
#include "testing.h"

#include <stdio.h>
#include <sys/stat.h>

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

TEST(the_least_quota_on_the_way_up_holds) {
    static const char *const FOLDERS[] = {"groups", "groups/a", "groups/a/b", "groups/cpu", "groups/cpu/c"};
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++)
        mkdir(FOLDERS[i], 0700);
    put("groups/cpu.max", "max 100000\n");
    put("groups/a/cpu.max", "250000 100000\n");
    put("groups/a/b/cpu.max", "800000 100000\n");
    put("groups/cpu/c/cpu.cfs_quota_us", "200000\n");
    put("groups/cpu/c/cpu.cfs_period_us", "100000\n");
    put("memberships", "0::/a/b\n");
    assert_int_equal(cpus_of_groups("memberships", "groups"), 3);
    put("memberships", "5:cpuset:/x\n4:cpu,cpuacct:/c/not/mounted\n");
    assert_int_equal(cpus_of_groups("memberships", "groups"), 2);
    put("memberships", "0::/\n");
    assert_int_equal(cpus_of_groups("memberships", "groups"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_least_quota_on_the_way_up_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
