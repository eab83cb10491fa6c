/* Callbacks on the workers. */
#include <stdio.h>

#include "api/harness.h"

#define ROWS 200000
#define SMALL_BATCHES "block-size=16K infer=1K threads=4"

static int make_inputs(void **state)
{
    require(enter_scratch_folder(state) == 0);
    put_rows("in/a.zst", 0, ROWS / 2);
    put_rows("in/b.csv", ROWS / 2, ROWS / 2);
    put_rows("long.csv", 0, ROWS);
    put_rows_with_misfit("misfit.csv", ROWS / 4);
    return 0;
}

typedef struct loader {
    int64_t ids_plus_one[ROWS];
    atomic_long rows;
    atomic_int running_count;
    int64_t last_offset; /* batches beyond it return verdict */
    int verdict;
} loader;

static loader sink;

static int load(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                ringscan_error *error)
{
    loader *self = context;
    self->running_count++;
    for (int64_t row = 0; row < batch->length; row++) {
        self->ids_plus_one[info->row_offset + row] += ids_of(batch)[row] + 1;
    }
    self->rows += batch->length;
    int verdict = info->row_offset > self->last_offset ? self->verdict : 0;
    if (verdict != 0) {
        snprintf(error->reason, sizeof error->reason, "the table\nis full");
        nap_ms(2);
    }
    self->running_count--;
    return verdict;
}

static outcome push_all(const char *path, const char *words, int verdict)
{
    memset(&sink, 0, sizeof sink);
    sink.last_offset = ROWS / 10;
    sink.verdict = verdict;
    ringscan_scan *scan = open_scan(path, words);
    outcome result = {.is_in_order = true, .error.size = sizeof result.error};
    assert_int_equal(ringscan_push(scan, load, &sink, NULL), 0);
    result.status = ringscan_wait(scan, PATIENCE_MS, &result.error);
    assert_int_equal(sink.running_count, 0);
    result.rows = sink.rows;
    assert_int_equal(stats_at_rest(scan).rows, result.rows);
    assert_int_equal(ringscan_wait(scan, 0, NULL), result.status);
    ringscan_close(scan);
    assert_int_equal(sink.rows, result.rows);
    return result;
}

static void row_offsets_are_dense(void **state)
{
    (void)state;
    enum { DROPPED = 777 };
    assert_ends_with_rows(push_all("in", SMALL_BATCHES " where=id>=777", 0), ROWS - DROPPED);
    for (int64_t row = 0; row < ROWS - DROPPED; row++) {
        assert_int_equal(sink.ids_plus_one[row], row + DROPPED + 1);
    }

    assert_ends_with_rows(push_all("in", SMALL_BATCHES " unordered", 0), ROWS);
    static bool is_seen[ROWS + 1];
    memset(is_seen, 0, sizeof is_seen);
    for (int64_t row = 0; row < ROWS; row++) {
        int64_t value = sink.ids_plus_one[row];
        require(value >= 1 && value <= ROWS && !is_seen[value]);
        is_seen[value] = true;
    }
}

static void callback_can_fail_the_scan(void **state)
{
    (void)state;
    outcome result = push_all("in", SMALL_BATCHES, ENOSPC);
    assert_int_equal(result.status, RINGSCAN_CALLBACK_FAILED);
    assert_int_equal(result.error.os_errno, ENOSPC);
    assert_contains(result.error.message, "the table\\nis full");
    assert_in_range(result.rows, ROWS / 10, ROWS / 2);
}

static void callback_can_end_the_scan(void **state)
{
    (void)state;
    outcome result = push_all("in", SMALL_BATCHES, RINGSCAN_END);
    assert_int_equal(result.status, RINGSCAN_END);
    assert_in_range(result.rows, ROWS / 10, ROWS / 2);
}

static void bad_record_comes_after_all_earlier_callbacks(void **state)
{
    (void)state;
    check_outcome(push_all("misfit.csv", SMALL_BATCHES, 0), RINGSCAN_BAD_INPUT, ROWS / 4);
}

/* For one worker, whose callbacks are in order. */
static int keep(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                ringscan_error *error)
{
    (void)info, (void)error;
    add_to_hoard(context, batch);
    return 0;
}

static void callback_can_keep_batches(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("long.csv", "memory=4M threads=1");
    hoard kept = {0};
    assert_int_equal(ringscan_push(scan, keep, &kept, NULL), 0);
    assert_int_equal(ringscan_wait(scan, PATIENCE_MS, NULL), RINGSCAN_HELD);
    int status = RINGSCAN_HELD;
    while (status == RINGSCAN_HELD) {
        /* The first release lets the callback run again. */
        hoard full = kept;
        kept = (hoard){.rows = full.rows};
        release_hoard(&full);
        status = ringscan_wait(scan, PATIENCE_MS, NULL);
    }
    assert_int_equal(status, RINGSCAN_END);
    assert_int_equal(kept.rows, ROWS);
    ringscan_close(scan);
    release_hoard(&kept);
}

typedef struct attempts {
    ringscan_scan *own;
    ringscan_scan *other;
    int waiting[5];
    int polling;
    ringscan_error error;
} attempts;

static int try_waiting(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                       ringscan_error *error)
{
    attempts *self = context;
    struct ArrowArray array;
    struct ArrowSchema schema;
    self->waiting[0] = ringscan_wait(self->own, RINGSCAN_FOREVER, &self->error);
    self->waiting[1] = ringscan_next(self->other, 1, &array, NULL, NULL);
    self->waiting[2] = ringscan_schema(self->other, RINGSCAN_FOREVER, &schema, NULL);
    self->waiting[3] = ringscan_close(self->own);
    self->waiting[4] = ringscan_close(self->other);
    self->polling = ringscan_wait(self->own, 0, NULL);
    ringscan_cancel(self->own);
    return discard_batch(context, batch, info, error);
}

static void waiting_calls_from_a_worker_are_refused(void **state)
{
    (void)state;
    attempts made = {.own = open_scan("in", "threads=1"),
                     .other = open_scan("in", ""),
                     .error.size = sizeof made.error};
    assert_int_equal(ringscan_push(made.own, try_waiting, &made, NULL), 0);
    assert_int_equal(ringscan_wait(made.own, PATIENCE_MS, NULL), RINGSCAN_CANCELLED);
    for (size_t i = 0; i < RS_COUNT_OF(made.waiting); i++) {
        assert_int_equal(made.waiting[i], RINGSCAN_WOULD_DEADLOCK);
    }
    assert_contains(made.error.message, "timeout of 0");
    assert_int_equal(made.polling, RINGSCAN_NOT_YET);
    assert_ends_with_rows(drain_from(made.other, 0), ROWS);
    ringscan_close(made.own);
    ringscan_close(made.other);
}

static int release_stream(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                          ringscan_error *error)
{
    struct ArrowArrayStream *stream = context;
    stream->release(stream);
    discard_batch(NULL, batch, info, error);
    return RINGSCAN_END;
}

static void stream_released_on_a_worker_still_closes_its_scan(void **state)
{
    (void)state;
    ringscan_scan *other = open_scan("in", "");
    struct ArrowArrayStream stream;
    assert_int_equal(ringscan_export_stream(other, &stream, NULL), 0);
    ringscan_scan *scan = open_scan("in", "threads=1");
    assert_int_equal(ringscan_push(scan, release_stream, &stream, NULL), 0);
    assert_int_equal(ringscan_wait(scan, PATIENCE_MS, NULL), RINGSCAN_END);
    assert_int_equal(stats_of(scan).has_ended, 1);
    AWAIT(stats_of(other).open_streams == 0);
    assert_int_equal(stats_of(other).has_ended, 0);
    ringscan_close(other);
    ringscan_close(scan);
}

static void push_takes_over_from_pull_once(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("in", SMALL_BATCHES);
    assert_int_equal(ringscan_wait(scan, 0, NULL), RINGSCAN_BAD_USAGE);
    assert_int_equal(next_status(scan, PATIENCE_MS), 0);
    assert_int_equal(ringscan_push(scan, NULL, NULL, NULL), RINGSCAN_BAD_USAGE);
    assert_int_equal(ringscan_push(scan, discard_batch, NULL, NULL), 0);
    assert_int_equal(ringscan_push(scan, discard_batch, NULL, NULL), RINGSCAN_BAD_USAGE);
    assert_int_equal(next_status(scan, 0), RINGSCAN_BAD_USAGE);

    struct pollfd ready = {.fd = ringscan_ready_fd(scan), .events = POLLIN};
    AWAIT(poll(&ready, 1, PATIENCE_MS) == 1 && ringscan_wait(scan, 0, NULL) == RINGSCAN_END);
    assert_int_equal(stats_of(scan).rows, ROWS);
    ringscan_close(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(row_offsets_are_dense),
        ON_ANY_BACKEND(callback_can_fail_the_scan),
        ON_ANY_BACKEND(callback_can_end_the_scan),
        ON_ANY_BACKEND(bad_record_comes_after_all_earlier_callbacks),
        ON_ANY_BACKEND(callback_can_keep_batches),
        ON_ANY_BACKEND(waiting_calls_from_a_worker_are_refused),
        ON_ANY_BACKEND(push_takes_over_from_pull_once),
        ON_ANY_BACKEND(stream_released_on_a_worker_still_closes_its_scan),
    };
    return cmocka_run_group_tests(tests, make_inputs, leave_scratch_folder);
}
