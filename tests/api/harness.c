#include "api/harness.h"

#include <stdio.h>

static const char *backend = "auto";
static bool is_backend_checked;
static size_t descriptors_before;

static void *do_nothing(void *argument)
{
    return argument;
}

int begin_test(void **state)
{
    /* TSan starts a thread of its own with the first one, and it would take the library's name. */
    pthread_join(start_thread(do_nothing, NULL), NULL);
    backend = *state;
    is_backend_checked = false;
    descriptors_before = count_descriptors();
    return 0;
}

int end_test(void **state)
{
    (void)state;
    assert_int_equal(count_descriptors(), descriptors_before);
    AWAIT(count_library_threads() == 0);
    return 0;
}

static void set_option(ringscan_options *options, const char *name, const char *value)
{
    ringscan_error error = {.size = sizeof error};
    if (ringscan_options_set(options, name, value, &error) != 0) {
        fail_msg("%s", error.message);
    }
}

static void skip_without_ring(ringscan_options *options)
{
    ringscan_runtime *runtime;
    ringscan_error error = {.size = sizeof error};
    if (ringscan_runtime_create(options, &runtime, &error) == RINGSCAN_IO_FAILED) {
        print_message("%s\n", error.message);
        ringscan_options_destroy(options);
        skip();
        abort();
    }
    ringscan_runtime_release(runtime);
}

ringscan_options *options_of(const char *words)
{
    ringscan_options *options = ringscan_options_create();
    require(options);
    set_option(options, "io", backend);
    if (!is_backend_checked && strcmp(backend, "uring") == 0) {
        is_backend_checked = true;
        skip_without_ring(options);
    }
    char copy[256];
    snprintf(copy, sizeof copy, "%s", words);
    for (char *rest = copy, *word; (word = strsep(&rest, " ")) && *word;) {
        const char *name = strsep(&word, "=");
        set_option(options, name, word);
    }
    return options;
}

ringscan_runtime *runtime_of(const char *words)
{
    ringscan_options *options = options_of(words);
    ringscan_runtime *runtime;
    assert_int_equal(ringscan_runtime_create(options, &runtime, NULL), 0);
    ringscan_options_destroy(options);
    return runtime;
}

ringscan_scan *open_with(const char *path, ringscan_options *options)
{
    ringscan_scan *scan;
    ringscan_error error = {.size = sizeof error};
    if (ringscan_open(&path, 1, options, &scan, &error) != 0) {
        fail_msg("%s", error.message);
    }
    ringscan_options_destroy(options);
    return scan;
}

ringscan_scan *open_on(ringscan_runtime *runtime, const char *path, const char *words)
{
    ringscan_options *options = options_of(words);
    ringscan_options_set_runtime(options, runtime);
    return open_with(path, options);
}

ringscan_scan *open_scan(const char *path, const char *words)
{
    return open_on(NULL, path, words);
}

ringscan_stats stats_of(ringscan_scan *scan)
{
    ringscan_stats stats = {.size = sizeof stats};
    ringscan_get_stats(scan, &stats);
    return stats;
}

ringscan_stats stats_at_rest(ringscan_scan *scan)
{
    AWAIT((await_sleep(), stats_of(scan).reads_in_flight == 0));
    return stats_of(scan);
}

outcome drain_from(ringscan_scan *scan, int64_t first_id)
{
    outcome result = {.is_in_order = true, .error.size = sizeof result.error};
    struct ArrowArray batch;
    while ((result.status = ringscan_next(scan, PATIENCE_MS, &batch, NULL, &result.error)) == 0) {
        result.is_in_order &= has_rows_from(&batch, first_id + result.rows);
        result.rows += batch.length;
        batch.release(&batch);
    }
    return result;
}

outcome scan_all(const char *path, const char *words)
{
    ringscan_scan *scan = open_scan(path, words);
    outcome result = drain_from(scan, 0);
    ringscan_stats stats = stats_of(scan);
    ringscan_close(scan);
    assert_in_range(stats.peak_bytes, 1, stats.budget_bytes);
    return result;
}

void check_outcome_at(outcome result, int status, int64_t count, const char *file, int line)
{
    if (result.status != status || result.rows != count || !result.is_in_order) {
        fail_msg("%s:%d: expected status %d after %lld rows, got %d after %lld%s: %s", file, line,
                 status, (long long)count, result.status, (long long)result.rows,
                 result.is_in_order ? "" : " wrong ones", result.error.message);
    }
}

int next_status(ringscan_scan *scan, int timeout_ms)
{
    struct ArrowArray batch;
    int status = ringscan_next(scan, timeout_ms, &batch, NULL, NULL);
    assert_int_equal(status == 0, batch.release != NULL);
    if (batch.release) {
        batch.release(&batch);
    }
    return status;
}

void add_to_hoard(hoard *kept, struct ArrowArray *batch)
{
    assert_true(has_rows_from(batch, kept->rows));
    struct ArrowArray *grown = realloc(kept->batches, (kept->count + 1) * sizeof *batch);
    require(grown);
    kept->batches = grown;
    kept->batches[kept->count++] = *batch;
    kept->rows += batch->length;
    batch->release = NULL;
}

int hoard_batches(hoard *kept, ringscan_scan *scan, int timeout_ms)
{
    struct ArrowArray batch;
    int status;
    while ((status = ringscan_next(scan, timeout_ms, &batch, NULL, NULL)) == 0) {
        add_to_hoard(kept, &batch);
    }
    return status;
}

void release_hoard(hoard *kept)
{
    int64_t first_id = kept->rows;
    while (kept->count > 0) {
        struct ArrowArray *batch = &kept->batches[--kept->count];
        first_id -= batch->length;
        assert_true(has_rows_from(batch, first_id));
        batch->release(batch);
        assert_null(batch->release);
    }
    free(kept->batches);
    kept->batches = NULL;
}

int discard_batch(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                  ringscan_error *error)
{
    (void)context, (void)batch, (void)info, (void)error;
    return 0;
}
