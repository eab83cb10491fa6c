/*
 * Threads that take turns among jobs. The ready job that has had the least time for its
 * priority goes next, so a higher priority gets more and none starves.
 */
#ifndef RS_CORE_WORKERS_H
#define RS_CORE_WORKERS_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "core/system.h"

typedef struct rs_workers rs_workers;

typedef struct rs_worker {
    size_t number;
    rs_cpu_meter meter; /* for the jobs to read */
} rs_worker;

typedef struct rs_job {
    /*
     * Runs on any number of workers at once, and never waits. It returns when it has no work,
     * or when rs_workers_are_wanted; in that case it wakes itself first if work is left.
     */
    void (*run)(void *context, rs_worker *worker);
    void *context;
    unsigned priority;

    /* The workers' own. */
    TAILQ_ENTRY(rs_job) link;
    atomic_bool is_ready;
    bool is_attached;
    size_t runner_count;
    int64_t weighted_ns;
} rs_job;

int rs_workers_start(rs_workers **workers, size_t count, rs_fault *fault);

/* Accepts NULL. No job may be attached. */
void rs_workers_stop(rs_workers *workers);

void rs_workers_attach(rs_workers *workers, rs_job *job);

/* Waits until no worker is in the job. Later wakes are ignored. */
void rs_workers_detach(rs_workers *workers, rs_job *job);

/* Has one more worker run the job soon. */
void rs_workers_wake(rs_workers *workers, rs_job *job);

/* Whether another job waits for a worker. */
bool rs_workers_are_wanted(const rs_workers *workers, const rs_job *job);

/* Whether more than one job is attached. */
bool rs_workers_are_shared(const rs_workers *workers);

/* Whether the calling thread is a worker, of any runtime. */
bool rs_is_on_worker(void);

#endif
