/* A scan does no more than its consumer and its budget allow, and always finishes. */
#include <stdio.h>
#include <unistd.h>

#include "api/harness.h"

#define ROWS 600000

static int64_t text_bytes;

static int make_inputs(void **state)
{
    require(enter_scratch_folder(state) == 0);
    text_bytes = put_rows("rows.csv", 0, ROWS);
    put_rows("rows.zst", 0, ROWS);
    return 0;
}

static void assert_stays_stopped(ringscan_scan *scan, ringscan_stats stopped)
{
    assert_in_range(stopped.bytes_decoded, 1, text_bytes / 2);
    assert_int_equal(stopped.steps_running, 0);
    nap_ms(20);
    ringscan_stats later = stats_at_rest(scan);
    assert_int_equal(later.reads_submitted, stopped.reads_submitted);
    assert_int_equal(later.bytes_read, stopped.bytes_read);
    assert_int_equal(later.bytes_decoded, stopped.bytes_decoded);
    assert_int_equal(later.steps, stopped.steps);
    assert_true(later.wait_consumer_seconds > stopped.wait_consumer_seconds);
    assert_true(later.bytes_read < later.bytes_total);
}

static void stalled_consumer_stops_reads_and_decoding(void **state)
{
    (void)state;
    const char *paths[] = {"rows.csv", "rows.zst"};
    for (size_t i = 0; i < RS_COUNT_OF(paths); i++) {
        ringscan_scan *scan = open_scan(paths[i], "memory=8M threads=4 block-size=16K infer=64K");
        ringscan_stats stopped = stats_at_rest(scan);
        assert_true(stopped.held_queued_bytes > 0);
        assert_stays_stopped(scan, stopped);
        assert_ends_with_rows(drain_from(scan, 0), ROWS);
        assert_int_equal(stats_of(scan).bytes_decoded, text_bytes);
        ringscan_close(scan);
    }
}

static void lent_batches_stop_the_source(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("rows.csv", "memory=4M threads=2 infer=64K");
    hoard kept = {0};
    assert_int_equal(hoard_batches(&kept, scan, PATIENCE_MS), RINGSCAN_HELD);
    ringscan_stats stopped = stats_at_rest(scan);
    assert_in_range(stopped.held_lent_bytes, RS_MIB, 4 * RS_MIB);
    assert_stays_stopped(scan, stopped);

    /* The release alone sets it going again. */
    release_hoard(&kept);
    ringscan_stats resumed = stats_at_rest(scan);
    assert_int_equal(resumed.held_lent_bytes, 0);
    assert_true(resumed.steps > stopped.steps);
    assert_ends_with_rows(drain_from(scan, kept.rows), ROWS - kept.rows);
    ringscan_close(scan);
}

/* Holds each batch until it has the next, which must never stall. */
static void scan_holding_one(const char *path, const char *words)
{
    ringscan_scan *scan = open_scan(path, words);
    struct ArrowArray held = {0};
    int64_t rows = 0;
    int status;
    do {
        struct ArrowArray batch;
        status = ringscan_next(scan, PATIENCE_MS, &batch, NULL, NULL);
        assert_true(status != 0 || has_rows_from(&batch, rows));
        rows += status == 0 ? batch.length : 0;
        if (held.release) {
            held.release(&held);
        }
        held = batch;
    } while (status == 0);
    assert_int_equal(status, RINGSCAN_END);
    assert_int_equal(rows, ROWS);
    assert_true(stats_of(scan).peak_bytes <= stats_of(scan).budget_bytes);
    ringscan_close(scan);
}

static void one_worker_finishes_at_the_smallest_budget(void **state)
{
    (void)state;
    scan_holding_one("rows.csv", "memory=4M threads=1");
    scan_holding_one("rows.zst", "memory=8M threads=1");
}

static void huge_output_of_a_tiny_file_stays_in_budget(void **state)
{
    (void)state;
    enum { ROW_BYTES = 256, UNIT_ROWS = RS_MIB / ROW_BYTES, UNITS = IS_SANITIZED ? 64 : 2048 };
    static uint8_t unit[RS_MIB];
    memset(unit, 'x', sizeof unit);
    for (uint8_t *row = unit; row < unit + sizeof unit; row += ROW_BYTES) {
        row[0] = '7';
        row[1] = ',';
        row[ROW_BYTES - 1] = '\n';
    }
    put_repeated("tiny.zst", (rs_bytes){unit, sizeof unit}, UNITS, 21);

    ringscan_scan *scan = open_scan("tiny.zst", "memory=8M threads=2 no-header");
    assert_in_range(stats_at_rest(scan).bytes_decoded, 1, 8 * RS_MIB);
    outcome result = drain_from(scan, 0);
    ringscan_stats stats = stats_of(scan);
    assert_int_equal(result.status, RINGSCAN_END);
    assert_int_equal(result.rows, UNITS * UNIT_ROWS);
    assert_int_equal(stats.bytes_decoded, UNITS * RS_MIB);
    assert_true(stats.bytes_read * 1000 < stats.bytes_decoded);
    assert_in_range(stats.peak_bytes, 1, 8 * RS_MIB);
    ringscan_close(scan);
}

/* Holds up the first step of file 0 after the sample, with its worker. */
typedef struct brake {
    ringscan_scan *_Atomic scan;
    atomic_bool is_applied;
    atomic_bool is_lifted;
} brake;

static void hold_first_file(void *context, const ringscan_step_info *step)
{
    brake *self = context;
    AWAIT(self->scan);
    if (step->file_index == 0 && stats_of(self->scan).bytes_read > 0 &&
        !atomic_exchange(&self->is_applied, true)) {
        AWAIT(self->is_lifted);
    }
}

static void await_stillness(ringscan_scan *scan)
{
    int64_t before;
    AWAIT((before = stats_of(scan).steps, nap_ms(50),
           stats_of(scan).steps == before && stats_of(scan).steps_running == 1));
}

static void reorder_queue_behind_a_slow_file_is_charged(void **state)
{
    (void)state;
    enum { FILES = 80, FILE_ROWS = 10000 };
    /* The later files are plain: their decoders could take all the credit before any parser. */
    for (int i = 0; i < FILES; i++) {
        char path[32];
        snprintf(path, sizeof path, "parts/%02d.%s", i, i == 0 ? "zst" : "csv");
        put_rows(path, i * FILE_ROWS, FILE_ROWS);
    }
    brake first = {.is_applied = false};
    ringscan_options *options = options_of("memory=32M threads=4 infer=64K");
    ringscan_options_set_tracer(options, hold_first_file, &first);
    ringscan_scan *scan = open_with("parts", options);
    first.scan = scan;
    AWAIT(first.is_applied && stats_of(scan).held_queued_bytes > 0);
    await_stillness(scan);

    ringscan_stats waiting = stats_of(scan);
    assert_int_equal(next_status(scan, 0), RINGSCAN_NOT_YET);
    assert_in_range(waiting.held_queued_bytes + waiting.held_parse_bytes, 1, 32 * RS_MIB / 3);
    assert_true(waiting.bytes_read < waiting.bytes_total);
    first.is_lifted = true;
    assert_ends_with_rows(drain_from(scan, 0), FILES * FILE_ROWS);
    assert_in_range(stats_of(scan).peak_bytes, 1, 32 * RS_MIB);
    ringscan_close(scan);
}

static void thousand_files_finish_on_one_worker(void **state)
{
    (void)state;
    enum { FILES = 1000, FILE_ROWS = 300 };
    for (int i = 0; i < FILES; i++) {
        char path[32];
        snprintf(path, sizeof path, "many/%04d.%s", i, i % 3 == 0 ? "zst" : "csv");
        if (access(path, F_OK) != 0) {
            put_rows(path, i * FILE_ROWS, FILE_ROWS);
        }
    }
    ringscan_scan *scan = open_scan("many", "memory=8M threads=1 block-size=4K");
    assert_ends_with_rows(drain_from(scan, 0), FILES * FILE_ROWS);
    assert_int_equal(stats_of(scan).files_done, FILES);
    ringscan_close(scan);
}

static void keeping_everything_is_reported_and_can_be_retried(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("rows.zst", "memory=8M");
    hoard kept = {0};
    int refusals = 0;
    while (hoard_batches(&kept, scan, RINGSCAN_FOREVER) == RINGSCAN_HELD) {
        outcome again = drain_from(scan, kept.rows);
        check_outcome(again, RINGSCAN_HELD, 0);
        assert_contains(again.error.message, "--batches handed-over");
        assert_true(kept.count >= 2);
        release_hoard(&kept);
        refusals++;
    }
    assert_int_equal(next_status(scan, 0), RINGSCAN_END);
    assert_int_equal(kept.rows, ROWS);
    assert_true(refusals >= 2);
    ringscan_close(scan);
    release_hoard(&kept);
}

static void handed_over_batches_leave_the_budget(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("rows.csv", "memory=4M batches=handed-over");
    hoard kept = {0};
    assert_int_equal(hoard_batches(&kept, scan, PATIENCE_MS), RINGSCAN_END);
    assert_int_equal(kept.rows, ROWS);
    assert_int_equal(stats_of(scan).held_lent_bytes, 0);
    release_hoard(&kept);
    assert_in_range(stats_of(scan).peak_bytes, 1, 4 * RS_MIB);
    ringscan_close(scan);
}

static void *release_later(void *kept)
{
    nap_ms(10);
    release_hoard(kept);
    return NULL;
}

static void wait_for_release_waits_for_another_thread(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("rows.csv", "memory=4M infer=64K wait-for-release");
    hoard kept = {0};
    for (int64_t before = -1; before != kept.rows;) {
        before = kept.rows;
        stats_at_rest(scan);
        assert_int_equal(hoard_batches(&kept, scan, 0), RINGSCAN_NOT_YET);
    }
    assert_int_equal(next_status(scan, 10), RINGSCAN_NOT_YET);
    int64_t taken = kept.rows;
    pthread_t releaser = start_thread(release_later, &kept);
    outcome rest = drain_from(scan, taken);
    pthread_join(releaser, NULL);
    assert_ends_with_rows(rest, ROWS - taken);
    ringscan_close(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(stalled_consumer_stops_reads_and_decoding),
        ON_BOTH_BACKENDS(lent_batches_stop_the_source),
        ON_BOTH_BACKENDS(one_worker_finishes_at_the_smallest_budget),
        ON_ANY_BACKEND(huge_output_of_a_tiny_file_stays_in_budget),
        ON_BOTH_BACKENDS(reorder_queue_behind_a_slow_file_is_charged),
        ON_BOTH_BACKENDS(thousand_files_finish_on_one_worker),
        ON_ANY_BACKEND(keeping_everything_is_reported_and_can_be_retried),
        ON_ANY_BACKEND(handed_over_batches_leave_the_budget),
        ON_ANY_BACKEND(wait_for_release_waits_for_another_thread),
    };
    return cmocka_run_group_tests(tests, make_inputs, leave_scratch_folder);
}
