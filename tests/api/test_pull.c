/* Pulling: timeouts, event loops, several threads, and how long batches live. */
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "api/harness.h"

#define ROWS 100000
#define SMALL_BATCHES "block-size=4K infer=1K"

static int make_inputs(void **state)
{
    require(enter_scratch_folder(state) == 0);
    put_rows("in/a.csv", 0, ROWS / 2);
    put_rows("in/b.zst", ROWS / 2, ROWS / 2);
    return 0;
}

static void timeouts_can_be_retried(void **state)
{
    (void)state;
    ringscan_options *options = options_of("");
    int writer = put_idle_pipe("pipe", 0);
    ringscan_scan *scan = open_with("pipe", options);
    struct ArrowSchema schema;
    char *text;
    for (int timeout_ms = 0; timeout_ms <= 5; timeout_ms += 5) {
        assert_int_equal(next_status(scan, timeout_ms), RINGSCAN_NOT_YET);
        assert_int_equal(ringscan_schema(scan, timeout_ms, &schema, NULL), RINGSCAN_NOT_YET);
        assert_null(schema.release);
        assert_int_equal(ringscan_describe(scan, timeout_ms, RINGSCAN_DESCRIBE_TEXT, &text, NULL),
                         RINGSCAN_NOT_YET);
        assert_null(text);
    }
    AWAIT(stats_of(scan).reads_in_flight == 1);
    rs_space rows = numbered_rows(0, 100);
    assert_int_equal(write(writer, rows.data, rows.size), rows.size);
    free(rows.data);
    close(writer);
    assert_ends_with_rows(drain_from(scan, 0), 100);
    ringscan_close(scan);
}

static int watch(ringscan_scan *scan, uint32_t trigger)
{
    int loop = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event = {.events = EPOLLIN | trigger};
    assert_int_equal(epoll_ctl(loop, EPOLL_CTL_ADD, ringscan_ready_fd(scan), &event), 0);
    return loop;
}

static bool wakes(int loop, int timeout_ms)
{
    struct epoll_event event;
    return epoll_wait(loop, &event, 1, timeout_ms) == 1;
}

/* A level-triggered loop takes one batch per wake-up, and an edge-triggered one takes them all. */
static void run_loop(const char *words, uint32_t trigger)
{
    ringscan_scan *scan = open_scan("in", words);
    int loop = watch(scan, trigger);
    int64_t rows = 0;
    int status = 0;
    while (status == 0 || status == RINGSCAN_NOT_YET) {
        if (status != 0 || trigger != EPOLLET) {
            assert_true(wakes(loop, PATIENCE_MS));
        }
        struct ArrowArray batch;
        status = ringscan_next(scan, 0, &batch, NULL, NULL);
        if (status == 0) {
            assert_true(has_rows_from(&batch, rows));
            rows += batch.length;
            batch.release(&batch);
        }
    }
    assert_int_equal(status, RINGSCAN_END);
    assert_int_equal(rows, ROWS);
    assert_true(trigger == EPOLLET || wakes(loop, PATIENCE_MS));
    close(loop);
    ringscan_close(scan);
}

static void readiness_descriptor_misses_no_batch(void **state)
{
    (void)state;
    run_loop(SMALL_BATCHES, 0);
    run_loop(SMALL_BATCHES, EPOLLET);
    run_loop(SMALL_BATCHES " timeout=600", 0);
    run_loop(SMALL_BATCHES " timeout=600", EPOLLET);
}

static void readiness_descriptor_is_quiet_until_cancel_or_deadline(void **state)
{
    (void)state;
    const uint32_t triggers[] = {0, EPOLLET};
    for (size_t i = 0; i < RS_COUNT_OF(triggers); i++) {
        ringscan_options *options = options_of("infer=1K");
        int writer = put_idle_pipe("pipe", 8000);
        ringscan_scan *scan = open_with("pipe", options);
        int loop = watch(scan, triggers[i]);
        hoard kept = {0};
        AWAIT(hoard_batches(&kept, scan, 0) == RINGSCAN_NOT_YET && kept.rows == 8000);
        release_hoard(&kept);
        await_sleep();
        assert_int_equal(next_status(scan, 0), RINGSCAN_NOT_YET);
        assert_false(wakes(loop, 5));
        ringscan_cancel(scan);
        assert_true(wakes(loop, PATIENCE_MS));
        assert_int_equal(next_status(scan, 0), RINGSCAN_CANCELLED);
        close(loop);
        ringscan_close(scan);

        scan = open_scan("pipe", "timeout=0.02");
        loop = watch(scan, triggers[i]);
        assert_true(wakes(loop, PATIENCE_MS));
        assert_int_equal(next_status(scan, 0), RINGSCAN_TIMED_OUT);
        close(loop);
        ringscan_close(scan);
        close(writer);
    }
}

typedef struct team {
    ringscan_scan *scan;
    atomic_uchar times_seen[ROWS];
    atomic_int wrong_count;
    atomic_int end_count;
} team;

static void *pull_with_team(void *argument)
{
    team *self = argument;
    struct ArrowArray batch;
    ringscan_batch_info info = {.size = sizeof info};
    int status;
    while ((status = ringscan_next(self->scan, PATIENCE_MS, &batch, &info, NULL)) == 0) {
        int64_t file_index = info.row_offset / (ROWS / 2);
        self->wrong_count += !has_rows_from(&batch, info.row_offset) ||
                             info.file_index != file_index ||
                             info.first_record != info.row_offset % (ROWS / 2) + 1 ||
                             strcmp(info.file, file_index == 0 ? "in/a.csv" : "in/b.zst") != 0;
        for (int64_t row = 0; row < batch.length; row++) {
            self->times_seen[info.row_offset + row]++;
        }
        batch.release(&batch);
    }
    self->end_count += status == RINGSCAN_END;
    return NULL;
}

static void several_threads_pull_each_row_once(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("in", SMALL_BATCHES " threads=3");
    team *pullers = calloc(1, sizeof *pullers);
    require(pullers);
    pullers->scan = scan;
    pthread_t threads[6];
    for (size_t i = 0; i < RS_COUNT_OF(threads); i++) {
        threads[i] = start_thread(pull_with_team, pullers);
    }
    for (size_t i = 0; i < RS_COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(pullers->end_count, RS_COUNT_OF(threads));
    assert_int_equal(pullers->wrong_count, 0);
    for (size_t row = 0; row < ROWS; row++) {
        assert_int_equal(pullers->times_seen[row], 1);
    }
    free(pullers);
    ringscan_close(scan);
}

static void *wait_for_cancel(void *scan)
{
    return drain_from(scan, 0).status == RINGSCAN_CANCELLED ? scan : NULL;
}

static void *wait_for_schema(void *scan)
{
    struct ArrowSchema schema;
    return ringscan_schema(scan, PATIENCE_MS, &schema, NULL) == RINGSCAN_CANCELLED ? scan : NULL;
}

static void cancel_wakes_every_waiter(void **state)
{
    (void)state;
    int writer = put_idle_pipe("pipe", 0);
    ringscan_scan *scan = open_scan("pipe", "");
    pthread_t threads[6];
    for (size_t i = 0; i < RS_COUNT_OF(threads); i++) {
        threads[i] = start_thread(i % 2 ? wait_for_cancel : wait_for_schema, scan);
    }
    await_sleep();
    ringscan_cancel(scan);
    for (size_t i = 0; i < RS_COUNT_OF(threads); i++) {
        void *woken;
        pthread_join(threads[i], &woken);
        assert_ptr_equal(woken, scan);
    }
    ringscan_close(scan);
    close(writer);
}

static void *release_column(void *argument)
{
    struct ArrowArray *column = argument;
    column->release(column);
    return NULL;
}

static void batches_and_columns_outlive_scan_and_runtime(void **state)
{
    (void)state;
    const char *const lendings[] = {"batches=lent", "batches=handed-over"};
    for (size_t i = 0; i < RS_COUNT_OF(lendings); i++) {
        ringscan_runtime *runtime = runtime_of("");
        ringscan_scan *scan = open_on(runtime, "in", lendings[i]);
        struct ArrowSchema schema;
        struct ArrowArray batch;
        ringscan_batch_info info = {.size = sizeof info};
        require(ringscan_schema(scan, PATIENCE_MS, &schema, NULL) == 0);
        require(ringscan_next(scan, PATIENCE_MS, &batch, &info, NULL) == 0);
        ringscan_close(scan);
        ringscan_runtime_release(runtime);
        AWAIT(count_library_threads() == 0);

        assert_true(has_rows_from(&batch, 0));
        struct ArrowArray column = *batch.children[1];
        batch.children[1]->release = NULL;
        batch.release(&batch);
        assert_int_equal(((const int64_t *)column.buffers[1])[column.length - 1],
                         2 * (column.length - 1));
        assert_string_equal(info.file, "in/a.csv");
        assert_string_equal(schema.children[1]->name, "twice");
        pthread_join(start_thread(release_column, &column), NULL);
        assert_null(column.release);
        schema.release(&schema);
    }
}

static void *release_kept(void *kept)
{
    release_hoard(kept);
    return NULL;
}

static void batches_can_be_released_during_close(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        ringscan_scan *scan = open_scan("in/a.csv", SMALL_BATCHES " memory=4M threads=2");
        hoard kept = {0};
        AWAIT((hoard_batches(&kept, scan, 0), kept.count > (size_t)round));
        pthread_t releaser = start_thread(release_kept, &kept);
        assert_int_equal(ringscan_close(scan), 0);
        pthread_join(releaser, NULL);
    }
}

static void stream_keeps_the_scan_alive_and_hands_over(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("in", "memory=8M");
    struct ArrowArrayStream stream;
    require(ringscan_export_stream(scan, &stream, NULL) == 0);
    assert_int_equal(stats_of(scan).open_streams, 1);
    struct ArrowArray first;
    require(stream.get_next(&stream, &first) == 0);
    assert_int_equal(stats_of(scan).held_lent_bytes, 0);
    ringscan_close(scan);

    struct ArrowSchema schema;
    require(stream.get_schema(&stream, &schema) == 0);
    assert_int_equal(schema.n_children, 3);
    schema.release(&schema);
    int64_t rows = first.length;
    for (;;) {
        struct ArrowArray batch;
        require(stream.get_next(&stream, &batch) == 0);
        if (!batch.release) {
            break;
        }
        assert_true(has_rows_from(&batch, rows));
        rows += batch.length;
        batch.release(&batch);
    }
    assert_int_equal(rows, ROWS);
    assert_null(stream.get_last_error(&stream));
    stream.release(&stream);
    assert_null(stream.release);
    assert_true(has_rows_from(&first, 0));
    first.release(&first);
}

static void stream_lends_on_request_and_reports_failure(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("in", "batches=lent");
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    require(ringscan_export_stream(scan, &stream, NULL) == 0);
    require(stream.get_next(&stream, &batch) == 0);
    assert_true(stats_of(scan).held_lent_bytes > 0);
    batch.release(&batch);

    ringscan_cancel(scan);
    assert_int_equal(stream.get_next(&stream, &batch), ECANCELED);
    assert_contains(stream.get_last_error(&stream), "cancelled");
    stream.release(&stream);
    assert_int_equal(next_status(scan, 0), RINGSCAN_CANCELLED);
    ringscan_close(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(timeouts_can_be_retried),
        ON_BOTH_BACKENDS(readiness_descriptor_misses_no_batch),
        ON_BOTH_BACKENDS(readiness_descriptor_is_quiet_until_cancel_or_deadline),
        ON_BOTH_BACKENDS(several_threads_pull_each_row_once),
        ON_ANY_BACKEND(cancel_wakes_every_waiter),
        ON_ANY_BACKEND(batches_and_columns_outlive_scan_and_runtime),
        ON_BOTH_BACKENDS(batches_can_be_released_during_close),
        ON_ANY_BACKEND(stream_keeps_the_scan_alive_and_hands_over),
        ON_ANY_BACKEND(stream_lends_on_request_and_reports_failure),
    };
    return cmocka_run_group_tests(tests, make_inputs, leave_scratch_folder);
}
