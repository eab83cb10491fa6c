/*
 * Two scans in one epoll loop: event_loop PATH PATH
 *
 * They share one set of threads, yet neither waits for the other: one may be an idle pipe, or fail.
 */
#include <inttypes.h>
#include <ringscan/ringscan.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { JOBS = 2 };

typedef struct job {
    const char *path;
    ringscan_scan *scan;
    int64_t rows;
} job;

static int open_scans(job *jobs, ringscan_error *error)
{
    ringscan_options *options = ringscan_options_create();
    if (!options) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return RINGSCAN_NO_MEMORY;
    }
    ringscan_runtime *runtime;
    int status = ringscan_runtime_create(NULL, &runtime, error);
    ringscan_options_set_runtime(options, runtime);
    for (int i = 0; i < JOBS && status == 0; i++) {
        status = ringscan_open(&jobs[i].path, 1, options, &jobs[i].scan, error);
    }
    ringscan_options_destroy(options);
    ringscan_runtime_release(runtime); /* the scans keep it alive */
    return status;
}

/* Takes at most one batch, so that the other scan gets its turn. */
static int serve(job *ready)
{
    ringscan_error error = {.size = sizeof error};
    struct ArrowArray batch;
    int status = ringscan_next(ready->scan, 0, &batch, NULL, &error);
    if (status == 0) {
        ready->rows += batch.length;
        batch.release(&batch);
    } else if (status == RINGSCAN_END) {
        printf("%s: %" PRId64 " rows\n", ready->path, ready->rows);
        fflush(stdout);
    } else if (status != RINGSCAN_NOT_YET) {
        fprintf(stderr, "%s\n", error.message);
    }
    return status;
}

static bool run_loop(int epoll, job *jobs)
{
    for (int i = 0; i < JOBS; i++) {
        struct epoll_event event = {.events = EPOLLIN, .data.ptr = &jobs[i]};
        if (epoll_ctl(epoll, EPOLL_CTL_ADD, ringscan_ready_fd(jobs[i].scan), &event) != 0) {
            perror("epoll_ctl");
            return false;
        }
    }
    bool all_ended_well = true;
    for (int running = JOBS; running > 0;) {
        struct epoll_event event;
        if (epoll_wait(epoll, &event, 1, -1) != 1) {
            continue; /* a signal */
        }
        job *ready = event.data.ptr;
        int status = serve(ready);
        if (status != 0 && status != RINGSCAN_NOT_YET) {
            epoll_ctl(epoll, EPOLL_CTL_DEL, ringscan_ready_fd(ready->scan), NULL);
            all_ended_well &= status == RINGSCAN_END;
            running--;
        }
    }
    return all_ended_well;
}

int main(int argc, const char **argv)
{
    if (argc != 1 + JOBS) {
        fprintf(stderr, "usage: event_loop PATH PATH\n");
        return 2;
    }
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0) {
        perror("epoll_create1");
        return 1;
    }
    job jobs[JOBS] = {{.path = argv[1]}, {.path = argv[2]}};
    ringscan_error error = {.size = sizeof error};
    bool ended_well = false;
    if (open_scans(jobs, &error) == 0) {
        ended_well = run_loop(epoll, jobs);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    close(epoll);
    for (int i = 0; i < JOBS; i++) {
        ringscan_close(jobs[i].scan);
    }
    return ended_well ? 0 : 1;
}
