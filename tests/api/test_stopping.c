/* Every way to stop a scan, in every state that a scan can be in. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/harness.h"

#define ROWS 300000
#define PIPE_ROWS 8000
#define DEADLINE_MS 100

typedef enum consumer { TAKES_NOTHING, KEEPS_BATCHES, IS_PUSHED_TO } consumer;

typedef struct situation {
    const char *name;
    const char *path;
    const char *words;
    consumer consumer;
    bool comes_to_rest;
    bool makes_wait; /* a call that waits would wait for ever */
} situation;

static const situation situations[] = {
    {"just opened", "rows.zst", "memory=8M", TAKES_NOTHING, false, false},
    {"paused", "rows.zst", "memory=8M infer=64K", TAKES_NOTHING, true, false},
    {"read to its end", "few.csv", "", TAKES_NOTHING, true, false},
    {"held", "rows.csv", "memory=4M infer=64K", KEEPS_BATCHES, true, false},
    {"waiting for a release", "rows.csv", "memory=4M infer=64K wait-for-release", KEEPS_BATCHES,
     true, true},
    {"a pipe without a writer", "lonely", "", TAKES_NOTHING, true, true},
    {"an idle pipe, after rows", "idle", "infer=1K", KEEPS_BATCHES, true, true},
    {"rejects that nobody reads", "rows.csv", "type=name=int64 rejects=unread", TAKES_NOTHING, true,
     true},
    {"at full speed", ENDLESS_PATH, ENDLESS_OPTIONS, IS_PUSHED_TO, false, true},
};

typedef struct stage {
    const situation *situation;
    ringscan_scan *scan;
    hoard kept;
    int pipes[2];
} stage;

static int make_inputs(void **state)
{
    require(enter_scratch_folder(state) == 0);
    put_rows("rows.csv", 0, ROWS);
    put_rows("rows.zst", 0, ROWS);
    put_rows("few.csv", 0, 10);
    put_rows_with_misfit("misfit.csv", 50000);
    return mkfifo("lonely", 0600);
}

static stage reach(const situation *wanted, const char *more_words)
{
    char words[128];
    snprintf(words, sizeof words, "%s %s", more_words, wanted->words);
    ringscan_options *options = options_of(words);
    stage made = {wanted, .pipes = {put_idle_pipe("idle", PIPE_ROWS), put_idle_pipe("unread", 0)}};
    made.scan = open_with(wanted->path, options);
    if (wanted->consumer == IS_PUSHED_TO) {
        assert_int_equal(ringscan_push(made.scan, discard_batch, NULL, NULL), 0);
        AWAIT(stats_of(made.scan).batches > 10 ||
              ringscan_wait(made.scan, 0, NULL) == RINGSCAN_TIMED_OUT);
    }
    for (int64_t before = -1; wanted->comes_to_rest && before != made.kept.rows;) {
        before = made.kept.rows;
        await_sleep();
        if (wanted->consumer == KEEPS_BATCHES) {
            hoard_batches(&made.kept, made.scan, 0);
        }
    }
    return made;
}

static void leave(stage *reached)
{
    assert_int_equal(ringscan_close(reached->scan), 0);
    release_hoard(&reached->kept);
    close(reached->pipes[0]);
    close(reached->pipes[1]);
}

static void assert_stops_with(const stage *reached, int expected)
{
    ringscan_scan *scan = reached->scan;
    for (int timeout_ms = PATIENCE_MS; timeout_ms >= 0; timeout_ms -= PATIENCE_MS) {
        int status = reached->situation->consumer == IS_PUSHED_TO
                         ? ringscan_wait(scan, timeout_ms, NULL)
                         : next_status(scan, timeout_ms);
        if (status != expected) {
            fail_msg("%s: status %d, not %d", reached->situation->name, status, expected);
        }
    }
    ringscan_stats stats = stats_at_rest(scan);
    assert_int_equal(stats.steps_running, 0);
    assert_int_equal(stats.held_decode_bytes + stats.held_parse_bytes + stats.held_queued_bytes, 0);
}

static ringscan_scan *_Atomic interrupted_scan;

static void cancel_on_signal(int number)
{
    (void)number;
    ringscan_cancel(interrupted_scan); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void *cancel_soon(void *scan)
{
    nap_ms(2);
    ringscan_cancel(scan);
    return NULL;
}

static void *interrupt_soon(void *scan)
{
    interrupted_scan = scan;
    nap_ms(2);
    kill(getpid(), SIGINT);
    return NULL;
}

static void cancel_everywhere(void *(*canceller)(void *))
{
    for (size_t i = 0; i < RS_COUNT_OF(situations); i++) {
        stage reached = reach(&situations[i], "threads=2");
        pthread_t thread = start_thread(canceller, reached.scan);
        if (situations[i].makes_wait) {
            assert_stops_with(&reached, RINGSCAN_CANCELLED);
        }
        pthread_join(thread, NULL);
        nap_ms(1);
        assert_stops_with(&reached, RINGSCAN_CANCELLED);
        leave(&reached);
    }
}

static void cancel_works_in_every_state(void **state)
{
    (void)state;
    cancel_everywhere(cancel_soon);
}

static void cancel_works_from_a_signal_handler(void **state)
{
    (void)state;
    struct sigaction action = {.sa_handler = cancel_on_signal};
    assert_int_equal(sigaction(SIGINT, &action, NULL), 0);
    cancel_everywhere(interrupt_soon);
    signal(SIGINT, SIG_DFL);
}

static void deadline_works_in_every_state(void **state)
{
    (void)state;
    for (size_t i = 0; i < RS_COUNT_OF(situations); i++) {
        stage reached = reach(&situations[i], "threads=2 timeout=0.1");
        if (!situations[i].makes_wait) {
            AWAIT(stats_of(reached.scan).seconds >= DEADLINE_MS / 1e3);
        }
        assert_stops_with(&reached, RINGSCAN_TIMED_OUT);
        leave(&reached);
    }
}

/* The teardown finds any thread or descriptor that is left. */
static void close_works_in_every_state(void **state)
{
    (void)state;
    for (size_t i = 0; i < RS_COUNT_OF(situations); i++) {
        stage reached = reach(&situations[i], "threads=2");
        leave(&reached);
        AWAIT(count_library_threads() == 0);
    }
}

static void limit_works_in_every_state(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("rows.csv", "memory=8M limit=5000");
    ringscan_stats paused = stats_at_rest(scan);
    assert_true(paused.bytes_read < paused.bytes_total / 2);
    assert_ends_with_rows(drain_from(scan, 0), 5000);
    assert_int_equal(stats_at_rest(scan).bytes_read, paused.bytes_read);
    ringscan_close(scan);

    scan = open_scan("rows.csv", "memory=4M limit=200000");
    hoard kept = {0};
    assert_int_equal(hoard_batches(&kept, scan, PATIENCE_MS), RINGSCAN_HELD);
    release_hoard(&kept);
    assert_ends_with_rows(drain_from(scan, kept.rows), 200000 - kept.rows);
    ringscan_close(scan);

    int writer = put_idle_pipe("idle", PIPE_ROWS);
    assert_ends_with_rows(scan_all("idle", "infer=1K limit=8000"), PIPE_ROWS);
    close(writer);

    outcome endless = scan_all(ENDLESS_PATH, ENDLESS_OPTIONS " limit=3");
    assert_int_equal(endless.status, RINGSCAN_END);
    assert_int_equal(endless.rows, 3);
    assert_ends_with_rows(scan_all("rows.zst", "limit=0"), 0);
    assert_ends_with_rows(scan_all("misfit.csv", "infer=1K limit=50000"), 50000);
}

/* Nobody calls into the scan, and still it lets go of its input. */
static void stopping_needs_no_consumer(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("rows.csv", "memory=4M");
    await_sleep();
    size_t with_input = count_descriptors();
    ringscan_cancel(scan);
    AWAIT(count_descriptors() == with_input - 1);
    ringscan_close(scan);

    scan = open_scan("lonely", "timeout=0.1");
    nap_ms(DEADLINE_MS);
    AWAIT(count_descriptors() == with_input - 1);
    ringscan_close(scan);
}

static void stopping_an_ended_scan_changes_nothing(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("few.csv", "");
    assert_ends_with_rows(drain_from(scan, 0), 10);
    ringscan_cancel(scan);
    assert_int_equal(next_status(scan, 0), RINGSCAN_END);
    ringscan_close(scan);
}

static void error_surfaces_once_after_earlier_rows(void **state)
{
    (void)state;
    const char *paths[] = {"misfit.csv", "rows.zst", "few.csv"};
    ringscan_options *options = options_of("threads=8 block-size=16K infer=1K type=id=int64");
    ringscan_scan *scan;
    assert_int_equal(ringscan_open(paths, RS_COUNT_OF(paths), options, &scan, NULL), 0);
    ringscan_options_destroy(options);
    outcome first = drain_from(scan, 0);
    check_outcome(first, RINGSCAN_BAD_INPUT, 50000);
    ringscan_stats ended = stats_of(scan);
    assert_int_equal(ended.steps_running, 0);

    ringscan_cancel(scan);
    outcome again = drain_from(scan, 0);
    check_outcome(again, RINGSCAN_BAD_INPUT, 0);
    assert_string_equal(again.error.message, first.error.message);
    ringscan_stats later = stats_at_rest(scan);
    assert_int_equal(later.steps, ended.steps);
    assert_int_equal(later.held_decode_bytes + later.held_parse_bytes + later.held_queued_bytes, 0);
    ringscan_close(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(cancel_works_in_every_state),
        ON_ANY_BACKEND(cancel_works_from_a_signal_handler),
        ON_BOTH_BACKENDS(deadline_works_in_every_state),
        ON_BOTH_BACKENDS(close_works_in_every_state),
        ON_BOTH_BACKENDS(limit_works_in_every_state),
        ON_BOTH_BACKENDS(stopping_needs_no_consumer),
        ON_ANY_BACKEND(stopping_an_ended_scan_changes_nothing),
        ON_BOTH_BACKENDS(error_surfaces_once_after_earlier_rows),
    };
    return cmocka_run_group_tests(tests, make_inputs, leave_scratch_folder);
}
