/* Clocks, threads and wake-ups. */
#ifndef RS_CORE_SYSTEM_H
#define RS_CORE_SYSTEM_H

#include <poll.h>
#include <pthread.h>

#include "core/fault.h"

#define RS_NEVER INT64_MAX

/* CLOCK_MONOTONIC. */
int64_t rs_now_ns(void);

/*
 * Splits a thread's processor time into laps. Its clock is a system call that costs as much as
 * scheduling a step, so a lap too short to have been preempted is taken from the wall clock.
 */
typedef struct rs_cpu_meter {
    int64_t wall_ns; /* at the end of the last lap */
    int64_t cpu_ns;  /* that laps have been given so far */
} rs_cpu_meter;

/* The meter starts zeroed, and stays with one thread. */
int64_t rs_cpu_meter_lap(rs_cpu_meter *meter);

/* The thread has every signal blocked: they are for the host's threads. */
int rs_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                    rs_fault *fault);

/*
 * For a thread that works briefly and keeps others busy: once woken, it should not wait for a
 * worker's time slice to end. It gets no larger share of the processor. Works from Linux 6.12.
 */
void rs_thread_prefer_promptness(void);

/* For a lock that is held briefly: a waiter spins a little before it sleeps. */
void rs_brief_lock_init(pthread_mutex_t *lock);

/* A bell is an eventfd: readable from the time it is rung until it is silenced. */
int rs_bell_create(int *bell, rs_fault *fault);
/* Async-signal-safe, and keeps errno. */
void rs_bell_ring(int bell);
void rs_bell_silence(int bell);

/* Waits for one of fds, a signal or the deadline, whichever comes first. */
void rs_poll_until(struct pollfd *fds, size_t count, int64_t deadline_ns);

/* Accepts -1, and sets *fd to it. */
void rs_close(int *fd);

#endif
