/* Opening and draining scans, in tests that run on each backend and must leave nothing behind. */
#ifndef TESTS_API_HARNESS_H
#define TESTS_API_HARNESS_H

#include <stdatomic.h>

#include "api/inputs.h"
#include "api/process.h"

/* Each test ends with the descriptors that it began with, and no thread of the library. */
#define ON_BACKEND(test, io)                                                                       \
    ((struct CMUnitTest){#test " (" io ")", test, begin_test, end_test, io})
#define ON_ANY_BACKEND(test) ON_BACKEND(test, "auto")
#define ON_BOTH_BACKENDS(test) ON_BACKEND(test, "uring"), ON_BACKEND(test, "pread")

int begin_test(void **state);
int end_test(void **state);

/* An input that never ends, and the options for it. */
#define ENDLESS_PATH "/dev/zero"
#define ENDLESS_OPTIONS "format=raw memory=8M"

/*
 * Options from words such as "memory=4M unordered", on the test's backend. The first call in a
 * test skips it if that backend is unavailable.
 */
ringscan_options *options_of(const char *words);

ringscan_runtime *runtime_of(const char *words);

/* Destroys options. */
ringscan_scan *open_with(const char *path, ringscan_options *options);
ringscan_scan *open_on(ringscan_runtime *runtime, const char *path, const char *words);
ringscan_scan *open_scan(const char *path, const char *words);

ringscan_stats stats_of(ringscan_scan *scan);

/* Waits until the scan can do nothing more by itself. */
ringscan_stats stats_at_rest(ringscan_scan *scan);

typedef struct outcome {
    int64_t rows;
    bool is_in_order; /* the rows were numbered, and none was missing */
    int status;
    ringscan_error error;
} outcome;

/* Pulls and releases until the status is not 0. Safe on any thread. */
outcome drain_from(ringscan_scan *scan, int64_t first_id);

/* Opens, drains from id 0, checks that the budget held, and closes. */
outcome scan_all(const char *path, const char *words);

#define assert_ends_with_rows(result, count) check_outcome((result), RINGSCAN_END, (count))
#define check_outcome(result, status, count)                                                       \
    check_outcome_at(result, status, count, __FILE__, __LINE__)
void check_outcome_at(outcome result, int status, int64_t count, const char *file, int line);

/* The status of one ringscan_next, whose batch is released. */
int next_status(ringscan_scan *scan, int timeout_ms);

/* Batches that a consumer keeps. */
typedef struct hoard {
    struct ArrowArray *batches;
    size_t count;
    int64_t rows; /* ever taken */
} hoard;

/* Moves in the batch, which must have the next numbered rows. */
void add_to_hoard(hoard *kept, struct ArrowArray *batch);

/* Keeps numbered batches until the status is not 0, and returns it. */
int hoard_batches(hoard *kept, ringscan_scan *scan, int timeout_ms);

/* Checks that they are still intact, and releases them. The hoard can be used again. */
void release_hoard(hoard *kept);

/* A callback that lets every batch go. */
int discard_batch(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                  ringscan_error *error);

#endif
