/* Clocks, threads and wake-ups. */
#ifndef RS_CORE_SYSTEM_H
#define RS_CORE_SYSTEM_H

#include <poll.h>
#include <pthread.h>

#include "core/fault.h"

#define RS_NEVER INT64_MAX

/* CLOCK_MONOTONIC. */
int64_t rs_now_ns(void);
int64_t rs_thread_cpu_ns(void);

/* The thread has every signal blocked: they are for the host's threads. */
int rs_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                    rs_fault *fault);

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
