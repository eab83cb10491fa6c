/*
 * Holds seeded, disorderly runs of the real scheduler and ledger to a serial run.
 *
 * test_simulator [COUNT [FIRST]] runs COUNT seeds from FIRST on, so `test_simulator 1 SEED`
 * replays a failure.
 */
#include <inttypes.h>
#include <malloc.h>

#include "support/testing.h"
#include "world.h"

#define SEEDS_PER_SCENARIO 16

static uint64_t first_seed = 0;
static uint64_t seed_count = 10000;

static bool has_same_rows(const outcome *a, const outcome *b, bool is_ordered)
{
    return a->row_count == b->row_count && a->row_set_hash == b->row_set_hash &&
           (!is_ordered || a->row_order_hash == b->row_order_hash) &&
           a->reject_count == b->reject_count && a->reject_set_hash == b->reject_set_hash &&
           a->schema_hash == b->schema_hash;
}

/*
 * The words for too small a budget depend on how much had been seen: which budget would do, or
 * that the record which does not fit is endless because of a quote.
 */
static bool is_refused_by_budget(const ringscan_error *error)
{
    return error->status == RINGSCAN_NO_MEMORY || strstr(error->reason, "its record never ends");
}

static bool has_same_error(const ringscan_error *a, const ringscan_error *b)
{
    return (is_refused_by_budget(a) && is_refused_by_budget(b)) ||
           (a->status == b->status && strcmp(a->message, b->message) == 0);
}

static const char *compare(const scenario *input, const outcome *serial, const run_report *run)
{
    const outcome *seen = &run->seen;
    int status = seen->ending.status;
    bool is_ordered = !input->options.settings.is_unordered;
    if (run->was_interrupted && (status == RINGSCAN_CANCELLED || status == RINGSCAN_NO_MEMORY)) {
        return is_ordered && seen->row_count > serial->row_count ? "it had rows too many" : NULL;
    }
    if (!is_ordered && serial->ending.status != RINGSCAN_END) {
        return status == RINGSCAN_END ? "it ended well, and the serial run did not" : NULL;
    }
    if (!has_same_error(&seen->ending, &serial->ending)) {
        return "its error differed from the serial run's";
    }
    return has_same_rows(seen, serial, is_ordered) ? NULL
                                                   : "its rows differed from the serial run's";
}

static const char *check_serial(const scenario *input, const run_report *serial)
{
    bool is_complete = serial->seen.ending.status == RINGSCAN_END &&
                       serial->seen.row_count == input->expected_rows;
    return serial->violation                         ? serial->violation
           : input->expected_rows < 0 || is_complete ? NULL
                                                     : "the serial run lost or invented rows";
}

typedef struct survey {
    uint64_t failed_seed;
    const char *violation;
    uint64_t ended_well;
    uint64_t bad_input;
    uint64_t out_of_budget;
    uint64_t interrupted;
    run_report serial;
    run_report run;
} survey;

static void run_seeds(survey *result, uint64_t first, uint64_t count, bool removes_reserve)
{
    for (uint64_t seed = first; seed < first + count && !result->violation;) {
        uint64_t scenario_seed = seed / SEEDS_PER_SCENARIO;
        scenario input;
        scenario_make(&input, scenario_seed);
        world_run(&input, (run_plan){.is_serial = true}, &result->serial);
        result->violation = check_serial(&input, &result->serial);
        result->failed_seed = seed;
        for (; seed < first + count && seed / SEEDS_PER_SCENARIO == scenario_seed &&
               !result->violation;
             seed++) {
            run_report *run = &result->run;
            world_run(&input, (run_plan){.seed = seed, .removes_reserve = removes_reserve}, run);
            result->violation =
                run->violation ? run->violation : compare(&input, &result->serial.seen, run);
            result->failed_seed = seed;
            int status = run->seen.ending.status;
            result->ended_well += status == RINGSCAN_END;
            result->bad_input += status == RINGSCAN_BAD_INPUT || status == RINGSCAN_IO_FAILED;
            result->out_of_budget += status == RINGSCAN_NO_MEMORY && !run->was_interrupted;
            result->interrupted += run->was_interrupted;
        }
        scenario_free(&input);
    }
}

static void every_order_of_events_gives_the_serial_answer(void **state)
{
    (void)state;
    survey result = {0};
    run_seeds(&result, first_seed, seed_count, false);
    if (result.violation) {
        fail_msg("seed %" PRIu64 ": %s\nserial: %" PRId64 " rows; %s\nthis:   %" PRId64 " rows; %s",
                 result.failed_seed, result.violation, result.serial.seen.row_count,
                 result.serial.seen.ending.message, result.run.seen.row_count,
                 result.run.seen.ending.message);
    }
    print_message("%" PRIu64 " seeds: %" PRIu64 " ended well, %" PRIu64 " met bad input, %" PRIu64
                  " did not fit, %" PRIu64 " were interrupted\n",
                  seed_count, result.ended_well, result.bad_input, result.out_of_budget,
                  result.interrupted);
    if (seed_count >= 1000) {
        assert_true(result.ended_well > seed_count / 4);
        assert_true(result.bad_input > 0 && result.out_of_budget > 0 && result.interrupted > 0);
    }
}

static void a_removed_reserve_is_caught(void **state)
{
    (void)state;
    survey result = {0};
    run_seeds(&result, 0, 20000, true);
    require(result.violation);
    print_message("caught at seed %" PRIu64 ": %s\n", result.failed_seed, result.violation);
    assert_contains(result.violation, "the oldest work was stuck");
}

int main(int argc, char **argv)
{
    seed_count = argc > 1 ? strtoull(argv[1], NULL, 10) : seed_count;
    first_seed = argc > 2 ? strtoull(argv[2], NULL, 10) : first_seed;
    if (argc > 1) {
        cmocka_set_test_filter("every_order*");
    }
    /* Fresh pages from the kernel would take most of the time. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_order_of_events_gives_the_serial_answer),
        cmocka_unit_test(a_removed_reserve_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
