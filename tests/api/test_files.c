/* Files that change, and processes with tight limits. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "api/harness.h"

#define ROWS 200000
#define PAUSING "memory=8M block-size=16K infer=1K threads=2"

static void shrinking_file_is_an_error(void **state)
{
    (void)state;
    const char *const words[] = {PAUSING, PAUSING " direct"};
    for (size_t i = 0; i < RS_COUNT_OF(words); i++) {
        int64_t size = put_rows("shrinks.csv", 0, ROWS);
        ringscan_scan *scan = open_scan("shrinks.csv", words[i]);
        assert_true(stats_at_rest(scan).bytes_read < size / 2);
        assert_int_equal(truncate("shrinks.csv", size / 2), 0);
        outcome result = drain_from(scan, 0);
        check_outcome(result, RINGSCAN_IO_FAILED, result.rows);
        assert_in_range(result.rows, ROWS / 3, ROWS * 2 / 3);
        assert_contains(result.error.message, "truncated");
        ringscan_close(scan);
    }
}

static void vanished_file_is_an_error_unless_it_is_open(void **state)
{
    (void)state;
    ringscan_options *options = options_of(PAUSING);
    put_rows("first.csv", 0, ROWS);
    put_text("empty.csv", "id,twice,name\n");
    put_rows("last.csv", ROWS, 1);
    /* More files than a scan opens ahead. */
    const char *paths[200] = {"first.csv"};
    for (size_t i = 1; i < RS_COUNT_OF(paths); i++) {
        paths[i] = i + 1 < RS_COUNT_OF(paths) ? "empty.csv" : "last.csv";
    }
    ringscan_scan *scan;
    assert_int_equal(ringscan_open(paths, RS_COUNT_OF(paths), options, &scan, NULL), 0);
    ringscan_options_destroy(options);
    stats_at_rest(scan);
    assert_true(unlink("first.csv") == 0 && unlink("last.csv") == 0);
    outcome result = drain_from(scan, 0);
    check_outcome(result, RINGSCAN_IO_FAILED, ROWS);
    assert_int_equal(result.error.os_errno, ENOENT);
    assert_string_equal(result.error.file, "last.csv");
    ringscan_close(scan);
}

static void direct_reads_give_the_same_rows(void **state)
{
    (void)state;
    put_rows("direct/a.csv", 0, 1);
    put_rows("direct/b.csv", 1, 30000);
    put_rows("direct/c.zst", 30001, 30000);
    ringscan_scan *scan = open_scan("direct", "direct block-size=8K");
    assert_ends_with_rows(drain_from(scan, 0), 60001);
    bool was_direct = stats_of(scan).io_note[0] == '\0';
    ringscan_close(scan);
    if (!was_direct) {
        print_message("this file system refuses O_DIRECT; only the fallback was tested\n");
        skip();
    }
}

static void procfs_file_of_size_0_is_read(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("/proc/self/limits", "format=lines direct");
    outcome result = drain_from(scan, 0);
    assert_int_equal(result.status, RINGSCAN_END);
    assert_true(result.rows > 10);
    ringscan_close(scan);
}

/* Returns the earlier limit. */
static rlim_t set_limit(int resource, rlim_t limit)
{
    struct rlimit limits;
    require(getrlimit((unsigned)resource, &limits) == 0);
    rlim_t earlier = limits.rlim_cur;
    limits.rlim_cur = limit;
    assert_int_equal(setrlimit((unsigned)resource, &limits), 0);
    return earlier;
}

/* With this capability the limit would not apply. Threads that start later inherit the loss. */
static void give_up_locking_memory(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    assert_int_equal(syscall(SYS_capget, &header, sets), 0);
    sets[0].effective &= ~(1U << CAP_IPC_LOCK);
    assert_int_equal(syscall(SYS_capset, &header, sets), 0);
}

static void scan_needs_no_locked_memory(void **state)
{
    (void)state;
    put_rows("unlocked.csv", 0, 50000);
    give_up_locking_memory();
    /* Some kernels charge the ring itself, so one is also made before the limit falls. */
    ringscan_runtime *runtime = runtime_of("");
    rlim_t earlier = set_limit(RLIMIT_MEMLOCK, 0);
    ringscan_scan *scan = open_on(runtime, "unlocked.csv", "");
    outcome on_ring = drain_from(scan, 0);
    outcome anew = scan_all("unlocked.csv", "io=auto");
    set_limit(RLIMIT_MEMLOCK, earlier);
    ringscan_close(scan);
    ringscan_runtime_release(runtime);
    assert_ends_with_rows(on_ring, 50000);
    assert_ends_with_rows(anew, 50000);
}

static void many_small_files_need_few_descriptors(void **state)
{
    (void)state;
    /* ext4 allows 65,000 links to a file. */
    enum { HALF = IS_SANITIZED ? 1000 : 50000 };
    ringscan_options *options = options_of("memory=32M");
    put_rows("small/.plain", 0, 2);
    put_rows("small/.other", 0, 2);
    put_links("small/.plain", "small/a", HALF);
    put_links("small/.other", "small/b", HALF);
    rlim_t earlier = set_limit(RLIMIT_NOFILE, 64);
    ringscan_scan *scan = open_with("small", options);
    outcome result = drain_from(scan, 0);
    set_limit(RLIMIT_NOFILE, earlier);
    assert_string_equal(result.error.message, "");
    assert_int_equal(result.rows, 4 * HALF);
    assert_int_equal(stats_of(scan).files_done, 2 * HALF);
    ringscan_close(scan);
}

static void one_free_descriptor_is_enough(void **state)
{
    (void)state;
    ringscan_options *options = options_of(PAUSING);
    for (int i = 0; i < 100; i++) {
        char path[32] = "tight/00.csv";
        path[6] = (char)('0' + i / 10);
        path[7] = (char)('0' + i % 10);
        put_rows(path, i * 100, 100);
    }
    /* The lowest free descriptor of a scan that has ended is the one that its inputs get. */
    put_text("none.csv", "");
    ringscan_scan *scan = open_scan("none.csv", PAUSING);
    stats_at_rest(scan);
    int lowest = open("none.csv", O_RDONLY | O_CLOEXEC);
    close(lowest);
    ringscan_close(scan);

    rlim_t earlier = set_limit(RLIMIT_NOFILE, (rlim_t)lowest + 1);
    scan = open_with("tight", options);
    outcome result = drain_from(scan, 0);
    set_limit(RLIMIT_NOFILE, earlier);
    ringscan_close(scan);
    assert_ends_with_rows(result, 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(shrinking_file_is_an_error),
        ON_BOTH_BACKENDS(vanished_file_is_an_error_unless_it_is_open),
        ON_BOTH_BACKENDS(direct_reads_give_the_same_rows),
        ON_BOTH_BACKENDS(procfs_file_of_size_0_is_read),
        ON_ANY_BACKEND(many_small_files_need_few_descriptors),
        ON_BOTH_BACKENDS(one_free_descriptor_is_enough),
        ON_BACKEND(scan_needs_no_locked_memory, "uring"),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
