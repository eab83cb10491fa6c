/* The pool of workers, with jobs that are not scans. */
#include <sched.h>
#include <signal.h>

#include "core/system.h"
#include "core/workers.h"
#include "support/testing.h"

typedef struct chore {
    rs_job job;
    rs_workers *workers;
    bool repeats;
    size_t company; /* a turn lasts until this many have begun */
    atomic_size_t begun_count;
    atomic_size_t finished_count;
    atomic_uint worker_bits;
    atomic_bool is_misplaced;
} chore;

static void await_count(const atomic_size_t *count, size_t least)
{
    int64_t give_up_ns = rs_now_ns() + 60 * 1000000000LL;
    while (*count < least) {
        require(rs_now_ns() < give_up_ns);
        sched_yield();
    }
}

static void run_chore(void *context, rs_worker *worker)
{
    chore *self = context;
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    if (!rs_is_on_worker() || !sigismember(&blocked, SIGINT) || sigismember(&blocked, SIGSEGV)) {
        self->is_misplaced = true;
    }
    self->worker_bits |= 1U << worker->number;
    if (++self->begun_count < self->company || self->repeats) {
        rs_workers_wake(self->workers, &self->job);
    }
    await_count(&self->begun_count, self->company);
    self->finished_count++;
}

static rs_workers *start_workers(size_t count)
{
    rs_workers *workers;
    rs_fault fault;
    require(rs_workers_start(&workers, count, &fault) == 0);
    return workers;
}

static void attach(chore *self, rs_workers *workers, unsigned priority)
{
    self->workers = workers;
    self->job = (rs_job){.run = run_chore, .context = self, .priority = priority};
    rs_workers_attach(workers, &self->job);
    rs_workers_wake(workers, &self->job);
}

static void one_job_spreads_over_every_worker(void **state)
{
    (void)state;
    rs_workers *workers = start_workers(4);
    chore wide = {.company = 4};
    attach(&wide, workers, 1);
    assert_false(rs_workers_are_shared(workers));
    await_count(&wide.finished_count, 4);
    rs_workers_detach(workers, &wide.job);
    rs_workers_stop(workers);
    assert_int_equal(wide.worker_bits, 0xF);
    assert_false(wide.is_misplaced);
    assert_false(rs_is_on_worker());
}

static void detached_job_never_runs_again(void **state)
{
    (void)state;
    rs_workers *workers = start_workers(3);
    chore steady = {.repeats = true};
    attach(&steady, workers, 1);
    for (int round = 0; round < 20; round++) {
        chore brief = {.repeats = true};
        attach(&brief, workers, 1);
        await_count(&brief.finished_count, 1);
        rs_workers_detach(workers, &brief.job);
        size_t finished = brief.finished_count;
        rs_workers_wake(workers, &brief.job);
        await_count(&steady.finished_count, steady.finished_count + 10);
        assert_int_equal(brief.begun_count, finished);
    }
    rs_workers_detach(workers, &steady.job);
    rs_workers_stop(workers);
}

static void lowest_priority_still_gets_turns(void **state)
{
    (void)state;
    rs_workers *workers = start_workers(1);
    chore high = {.repeats = true};
    chore low = {.repeats = true};
    attach(&high, workers, 100);
    attach(&low, workers, 1);
    assert_true(rs_workers_are_shared(workers));
    await_count(&low.finished_count, 100);
    await_count(&high.finished_count, high.finished_count + 100);
    rs_workers_detach(workers, &low.job);
    rs_workers_detach(workers, &high.job);
    rs_workers_stop(workers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_job_spreads_over_every_worker),
        cmocka_unit_test(detached_job_never_runs_again),
        cmocka_unit_test(lowest_priority_still_gets_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
