#include "core/workers.h"

#include <errno.h>
#include <stdlib.h>

struct rs_workers {
    pthread_mutex_t lock;
    pthread_cond_t job_is_ready;
    pthread_cond_t runner_has_left;
    TAILQ_HEAD(, rs_job) ready;
    atomic_size_t ready_count;
    atomic_size_t attached_count;
    int64_t weighted_ns; /* of the job that was picked last */
    bool is_stopping;
    size_t numbered_count;
    size_t thread_count;
    pthread_t threads[];
};

static _Thread_local bool is_worker;

bool rs_is_on_worker(void)
{
    return is_worker;
}

static void remove_ready(rs_workers *workers, rs_job *job)
{
    TAILQ_REMOVE(&workers->ready, job, link);
    job->is_ready = false;
    workers->ready_count--;
}

static rs_job *least_served(rs_workers *workers)
{
    rs_job *least = TAILQ_FIRST(&workers->ready);
    for (rs_job *job = least; job; job = TAILQ_NEXT(job, link)) {
        least = job->weighted_ns < least->weighted_ns ? job : least;
    }
    return least;
}

static void run_turn(rs_workers *workers, rs_job *job, rs_worker *worker)
{
    /* A turn is long only while no other job wants one, and that must not count against it. */
    static const int64_t longest_turn_ns = 20000000;

    remove_ready(workers, job);
    job->runner_count++;
    workers->weighted_ns = job->weighted_ns;
    pthread_mutex_unlock(&workers->lock);

    int64_t start_ns = rs_now_ns();
    job->run(job->context, worker);
    int64_t turn_ns = rs_now_ns() - start_ns;

    pthread_mutex_lock(&workers->lock);
    job->weighted_ns += (turn_ns < longest_turn_ns ? turn_ns : longest_turn_ns) / job->priority + 1;
    if (--job->runner_count == 0 && !job->is_attached) {
        pthread_cond_broadcast(&workers->runner_has_left);
    }
}

static void *work(void *argument)
{
    rs_workers *workers = argument;
    is_worker = true;
    pthread_mutex_lock(&workers->lock);
    rs_worker self = {.number = workers->numbered_count++};
    while (!workers->is_stopping) {
        rs_job *job = least_served(workers);
        if (job) {
            run_turn(workers, job, &self);
        } else {
            pthread_cond_wait(&workers->job_is_ready, &workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

int rs_workers_start(rs_workers **workers, size_t count, rs_fault *fault)
{
    *workers = NULL;
    rs_workers *made = calloc(1, sizeof *made + count * sizeof made->threads[0]);
    if (!made) {
        return rs_fail_os(fault, ENOMEM, "cannot start the workers");
    }
    rs_brief_lock_init(&made->lock);
    pthread_cond_init(&made->job_is_ready, NULL);
    pthread_cond_init(&made->runner_has_left, NULL);
    TAILQ_INIT(&made->ready);
    for (; made->thread_count < count; made->thread_count++) {
        int status =
            rs_thread_start(&made->threads[made->thread_count], "ringscan-work", work, made, fault);
        if (status != 0) {
            rs_workers_stop(made);
            return status;
        }
    }
    *workers = made;
    return 0;
}

void rs_workers_stop(rs_workers *workers)
{
    if (!workers) {
        return;
    }
    pthread_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    pthread_cond_broadcast(&workers->job_is_ready);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->thread_count; i++) {
        pthread_join(workers->threads[i], NULL);
    }
    pthread_cond_destroy(&workers->runner_has_left);
    pthread_cond_destroy(&workers->job_is_ready);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

void rs_workers_attach(rs_workers *workers, rs_job *job)
{
    pthread_mutex_lock(&workers->lock);
    job->is_attached = true;
    workers->attached_count++;
    pthread_mutex_unlock(&workers->lock);
}

void rs_workers_detach(rs_workers *workers, rs_job *job)
{
    pthread_mutex_lock(&workers->lock);
    job->is_attached = false;
    workers->attached_count--;
    if (job->is_ready) {
        remove_ready(workers, job);
    }
    while (job->runner_count > 0) {
        pthread_cond_wait(&workers->runner_has_left, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
}

void rs_workers_wake(rs_workers *workers, rs_job *job)
{
    /* The flag is cleared before the job runs, so that run will see what the caller has done. */
    if (job->is_ready) {
        return;
    }
    pthread_mutex_lock(&workers->lock);
    bool is_news = job->is_attached && !job->is_ready;
    if (is_news) {
        /* Time spent idle is not saved up. */
        if (job->weighted_ns < workers->weighted_ns) {
            job->weighted_ns = workers->weighted_ns;
        }
        TAILQ_INSERT_TAIL(&workers->ready, job, link);
        workers->ready_count++;
        job->is_ready = true;
    }
    pthread_mutex_unlock(&workers->lock);
    if (is_news) {
        pthread_cond_signal(&workers->job_is_ready);
    }
}

bool rs_workers_are_wanted(const rs_workers *workers, const rs_job *job)
{
    return rs_workers_are_shared(workers) && workers->ready_count > (job->is_ready ? 1 : 0);
}

bool rs_workers_are_shared(const rs_workers *workers)
{
    return workers->attached_count > 1;
}
