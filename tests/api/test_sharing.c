/* Scans on one runtime. */
#include <stdio.h>
#include <unistd.h>

#include "api/harness.h"
#include "support/random.h"

#define ROWS 60000

static int make_inputs(void **state)
{
    require(enter_scratch_folder(state) == 0);
    put_rows("rows.csv", 0, ROWS);
    put_rows("rows.zst", 0, ROWS);
    put_rows("long.csv", 0, 5 * ROWS);
    put_rows_with_misfit("misfit.csv", ROWS);
    return 0;
}

static void assert_another_scan_finishes(ringscan_runtime *runtime)
{
    ringscan_scan *scan = open_on(runtime, "rows.zst", "memory=8M");
    assert_ends_with_rows(drain_from(scan, 0), ROWS);
    ringscan_close(scan);
}

static void scans_on_a_runtime_are_independent(void **state)
{
    (void)state;
    ringscan_runtime *runtime = runtime_of("threads=1");
    ringscan_scan *stalled = open_on(runtime, "long.csv", "memory=4M");
    stats_at_rest(stalled);
    assert_another_scan_finishes(runtime);

    int writer = put_idle_pipe("idle", 0);
    ringscan_scan *idle = open_on(runtime, "idle", "");
    AWAIT(stats_of(idle).reads_in_flight == 1);
    assert_another_scan_finishes(runtime);

    ringscan_scan *endless = open_on(runtime, ENDLESS_PATH, ENDLESS_OPTIONS);
    assert_int_equal(ringscan_push(endless, discard_batch, NULL, NULL), 0);
    AWAIT(stats_of(endless).batches > 0);
    assert_another_scan_finishes(runtime);

    ringscan_scan *failing = open_on(runtime, "misfit.csv", "infer=1K");
    assert_another_scan_finishes(runtime);
    check_outcome(drain_from(failing, 0), RINGSCAN_BAD_INPUT, ROWS);
    assert_another_scan_finishes(runtime);

    /* The scans keep the runtime alive, and none has touched another. */
    ringscan_runtime_release(runtime);
    ringscan_close(failing);
    assert_int_equal(ringscan_wait(endless, 0, NULL), RINGSCAN_NOT_YET);
    ringscan_close(endless);
    assert_int_equal(next_status(idle, 0), RINGSCAN_NOT_YET);
    ringscan_close(idle);
    close(writer);
    assert_ends_with_rows(drain_from(stalled, 0), 5 * ROWS);
    ringscan_close(stalled);
}

typedef struct gate {
    atomic_int waiting_count;
    atomic_bool is_open;
} gate;

static int wait_at_gate(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                        ringscan_error *error)
{
    gate *self = context;
    self->waiting_count++;
    AWAIT(self->is_open);
    return discard_batch(context, batch, info, error);
}

static void blocked_callbacks_leave_a_worker_to_other_scans(void **state)
{
    (void)state;
    ringscan_runtime *runtime = runtime_of("threads=3");
    ringscan_scan *other = open_on(runtime, "long.csv", "memory=4M");
    ringscan_scan *blocked = open_on(runtime, "long.csv", "memory=16M");
    stats_at_rest(blocked);
    gate shut = {0};
    assert_int_equal(ringscan_push(blocked, wait_at_gate, &shut, NULL), 0);
    AWAIT(shut.waiting_count == 2);
    assert_ends_with_rows(drain_from(other, 0), 5 * ROWS);
    assert_int_equal(shut.waiting_count, 2);

    /* A cancel is not reported while a callback may still use the caller's memory. */
    ringscan_cancel(blocked);
    assert_int_equal(ringscan_wait(blocked, 10, NULL), RINGSCAN_NOT_YET);
    shut.is_open = true;
    assert_int_equal(ringscan_wait(blocked, PATIENCE_MS, NULL), RINGSCAN_CANCELLED);
    assert_int_equal(shut.waiting_count, 2);
    ringscan_close(blocked);
    ringscan_close(other);
    ringscan_runtime_release(runtime);
}

static void priority_gives_more_and_starves_none(void **state)
{
    (void)state;
    /* One block of this keeps a worker busy for long, so no scan waits for the disk. */
    static uint8_t lines[RS_MIB];
    memset(lines, '\n', sizeof lines);
    for (size_t i = 0; i < sizeof lines; i += 2) {
        lines[i] = '7';
    }
    put_repeated("busy.zst", (rs_bytes){lines, sizeof lines}, 32, 20);
    put_links("busy.zst", "busy", 1000);

    ringscan_runtime *runtime = runtime_of("threads=1");
    ringscan_scan *scans[3];
    for (size_t i = 0; i < RS_COUNT_OF(scans); i++) {
        char words[96];
        snprintf(words, sizeof words, "memory=8M infer=1K format=csv priority=%d", i < 2 ? 10 : 1);
        scans[i] = open_on(runtime, "busy", words);
        assert_int_equal(ringscan_push(scans[i], discard_batch, NULL, NULL), 0);
        AWAIT(stats_of(scans[i]).batches > 0);
    }
    int64_t high_before = stats_of(scans[0]).batches + stats_of(scans[1]).batches;
    int64_t low_before = stats_of(scans[2]).batches;
    AWAIT(stats_of(scans[2]).batches >= low_before + 100);
    int64_t low = stats_of(scans[2]).batches - low_before;
    int64_t high = stats_of(scans[0]).batches + stats_of(scans[1]).batches - high_before;
    /* Equal turns would make it 2 to 1, and the priorities make it 20 to 1. */
    assert_true(high > 5 * low);
    for (size_t i = 0; i < RS_COUNT_OF(scans); i++) {
        assert_int_equal(ringscan_wait(scans[i], 0, NULL), RINGSCAN_NOT_YET);
    }
    for (size_t i = 0; i < RS_COUNT_OF(scans); i++) {
        ringscan_close(scans[i]);
    }
    ringscan_runtime_release(runtime);
}

typedef struct member {
    ringscan_scan *scan;
    pthread_t thread;
    int64_t cancel_after_steps; /* negative: never */
    outcome result;
} member;

static void *drain_member(void *argument)
{
    member *self = argument;
    self->result = drain_from(self->scan, 0);
    return NULL;
}

static bool cancel_those_due(member *members, size_t count)
{
    bool is_any_left = false;
    for (member *each = members; each < members + count; each++) {
        ringscan_stats stats = stats_of(each->scan);
        if (each->cancel_after_steps >= 0 &&
            (stats.steps >= each->cancel_after_steps || stats.rows == ROWS)) {
            ringscan_cancel(each->scan);
        } else {
            is_any_left |= each->cancel_after_steps >= 0;
        }
    }
    return !is_any_left;
}

static void sixty_four_scans_survive_random_cancels(void **state)
{
    (void)state;
    static member members[64];
    random_source random = {64};
    ringscan_runtime *runtime = runtime_of("threads=4");
    for (member *each = members; each < members + RS_COUNT_OF(members); each++) {
        char words[96];
        snprintf(words, sizeof words, "memory=8M infer=16K block-size=%zuK priority=%zu",
                 (size_t)4 << random_below(&random, 4), 1 + random_below(&random, 100));
        each->scan = open_on(runtime, random_one_in(&random, 2) ? "rows.csv" : "rows.zst", words);
        each->cancel_after_steps =
            random_one_in(&random, 3) ? -1 : (int64_t)random_below(&random, 200);
        each->thread = start_thread(drain_member, each);
        cancel_those_due(members, (size_t)(each - members) + 1);
    }
    ringscan_runtime_release(runtime);
    AWAIT(cancel_those_due(members, RS_COUNT_OF(members)));

    size_t cancelled_count = 0;
    for (member *each = members; each < members + RS_COUNT_OF(members); each++) {
        pthread_join(each->thread, NULL);
        assert_in_range(stats_of(each->scan).peak_bytes, 1, 8 * RS_MIB);
        ringscan_close(each->scan);
        if (each->cancel_after_steps >= 0 && each->result.status == RINGSCAN_CANCELLED) {
            assert_true(each->result.is_in_order);
            cancelled_count++;
        } else {
            assert_ends_with_rows(each->result, ROWS);
        }
    }
    assert_true(cancelled_count > 0);
}

static void a_scan_cannot_insist_on_a_ring_that_its_runtime_lacks(void **state)
{
    (void)state;
    ringscan_runtime *runtime = runtime_of("io=pread threads=2");
    ringscan_options *options = options_of("io=uring");
    ringscan_options_set_runtime(options, runtime);
    ringscan_scan *scan;
    ringscan_error error = {.size = sizeof error};
    assert_int_equal(ringscan_open((const char *[]){"rows.csv"}, 1, options, &scan, &error),
                     RINGSCAN_BAD_USAGE);
    assert_null(scan);
    assert_contains(error.message, "--io pread");
    ringscan_options_destroy(options);

    scan = open_on(runtime, "rows.csv", "threads=8");
    assert_string_equal(stats_of(scan).io, "pread");
    assert_int_equal(stats_of(scan).threads, 2);
    ringscan_close(scan);
    ringscan_runtime_release(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_BACKENDS(scans_on_a_runtime_are_independent),
        ON_ANY_BACKEND(blocked_callbacks_leave_a_worker_to_other_scans),
        ON_ANY_BACKEND(priority_gives_more_and_starves_none),
        ON_BOTH_BACKENDS(sixty_four_scans_survive_random_cancels),
        ON_ANY_BACKEND(a_scan_cannot_insist_on_a_ring_that_its_runtime_lacks),
    };
    return cmocka_run_group_tests(tests, make_inputs, leave_scratch_folder);
}
