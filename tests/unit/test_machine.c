/* Limits of cgroups, read from a made-up /proc and /sys. */
#include <sched.h>

#include "core/machine.h"
#include "support/scratch_folder.h"
#include "support/testing.h"

static void assert_limits(const char *root, size_t cpus, size_t memory_bytes)
{
    rs_cgroup_limits limits = rs_read_cgroup_limits(root);
    assert_int_equal(limits.cpus, cpus);
    assert_int_equal(limits.memory_bytes, memory_bytes);
}

static void version_2_takes_the_tightest_ancestor(void **state)
{
    (void)state;
    put_text("v2/proc/self/cgroup", "0::/pod/app\n");
    put_text("v2/sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
    put_text("v2/sys/fs/cgroup/pod/app/memory.max", "max\n");
    put_text("v2/sys/fs/cgroup/other/memory.max", "4096\n");
    assert_limits("v2", SIZE_MAX, SIZE_MAX);
    put_text("v2/sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    put_text("v2/sys/fs/cgroup/pod/memory.max", "1073741824\n");
    assert_limits("v2", 3, RS_GIB);
    put_text("v2/sys/fs/cgroup/pod/app/cpu.max", "1000 100000\n");
    put_text("v2/sys/fs/cgroup/pod/app/memory.high", "67108864\n");
    assert_limits("v2", 1, 64 * RS_MIB);
}

static void version_1_has_a_tree_per_controller(void **state)
{
    (void)state;
    put_text("v1/proc/self/cgroup", "5:cpuset:/tiny\n4:cpu,cpuacct:/job\n3:memory:/job\n0::/\n");
    put_text("v1/sys/fs/cgroup/cpu/tiny/cpu.cfs_quota_us", "1000\n");
    put_text("v1/sys/fs/cgroup/cpu/tiny/cpu.cfs_period_us", "100000\n");
    put_text("v1/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
    put_text("v1/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    put_text("v1/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
    assert_limits("v1", SIZE_MAX, SIZE_MAX);
    put_text("v1/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "200000\n");
    put_text("v1/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "134217728\n");
    assert_limits("v1", 2, 128 * RS_MIB);
}

static void container_sees_its_own_group_as_the_root(void **state)
{
    (void)state;
    put_text("box/proc/self/cgroup", "3:memory:/docker/a:b\n");
    put_text("box/sys/fs/cgroup/memory/memory.limit_in_bytes", "33554432\n");
    assert_limits("box", SIZE_MAX, 32 * RS_MIB);
}

static void what_cannot_be_read_is_no_limit(void **state)
{
    (void)state;
    assert_limits("absent", SIZE_MAX, SIZE_MAX);
    put_text("odd/proc/self/cgroup", "nonsense\n\n0::/\n");
    put_text("odd/sys/fs/cgroup/cpu.max", "5000 0\n");
    put_text("odd/sys/fs/cgroup/memory.max", "");
    assert_limits("odd", SIZE_MAX, SIZE_MAX);
}

static void affinity_is_counted(void **state)
{
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(rs_affinity_count(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_ancestor),
        cmocka_unit_test(version_1_has_a_tree_per_controller),
        cmocka_unit_test(container_sees_its_own_group_as_the_root),
        cmocka_unit_test(what_cannot_be_read_is_no_limit),
        cmocka_unit_test(affinity_is_counted),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
