/*
 * Loads an integer column into one array, on all workers at once:
 *   parallel_loader PATH COLUMN MOST_ROWS SECONDS
 *
 * Row offsets are dense, so each batch has a place of its own and no lock is needed.
 */
#include <inttypes.h>
#include <ringscan/ringscan.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct table {
    int64_t *values;
    int64_t capacity;
} table;

/* Runs on the workers. Nulls stay 0. */
static int load_batch(void *context, struct ArrowArray *batch, const ringscan_batch_info *info,
                      ringscan_error *error)
{
    const table *target = context;
    if (info->row_offset + batch->length > target->capacity) {
        snprintf(error->reason, sizeof error->reason, "the table is full at %" PRId64 " rows",
                 target->capacity);
        return ENOSPC;
    }
    const struct ArrowArray *column = batch->children[0];
    const uint8_t *validity = column->buffers[0];
    const int64_t *values = column->buffers[1];
    for (int64_t row = 0; row < batch->length; row++) {
        int64_t at = column->offset + row;
        if (!validity || (validity[at / 8] >> at % 8 & 1)) {
            target->values[info->row_offset + row] = values[at];
        }
    }
    return 0;
}

static int open_scan(const char *path, const char *column, const char *seconds,
                     ringscan_scan **scan, ringscan_error *error)
{
    ringscan_options *options = ringscan_options_create();
    if (!options) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return RINGSCAN_NO_MEMORY;
    }
    char type[256];
    snprintf(type, sizeof type, "%s=int64", column);
    const char *settings[][2] = {{"columns", column}, {"type", type}, {"timeout", seconds}};
    int status = 0;
    for (size_t i = 0; i < sizeof settings / sizeof *settings && status == 0; i++) {
        status = ringscan_options_set(options, settings[i][0], settings[i][1], error);
    }
    if (status == 0) {
        status = ringscan_open(&path, 1, options, scan, error);
    }
    ringscan_options_destroy(options);
    return status;
}

static void report(ringscan_scan *scan, const table *loaded)
{
    ringscan_stats stats = {.size = sizeof stats};
    ringscan_get_stats(scan, &stats);
    int64_t rises = 0;
    for (int64_t row = 1; row < stats.rows; row++) {
        rises += loaded->values[row] > loaded->values[row - 1];
    }
    printf("%" PRId64 " rows, %" PRId64 " of them above the row before\n", stats.rows, rises);
}

int main(int argc, const char **argv)
{
    table target = {.capacity = argc == 5 ? strtoll(argv[3], NULL, 10) : 0};
    if (target.capacity <= 0) {
        fprintf(stderr, "usage: parallel_loader PATH COLUMN MOST_ROWS SECONDS\n");
        return 2;
    }
    target.values = calloc((size_t)target.capacity, sizeof *target.values);
    if (!target.values) {
        perror("parallel_loader");
        return 1;
    }

    ringscan_error error = {.size = sizeof error};
    ringscan_scan *scan = NULL;
    int status = open_scan(argv[1], argv[2], argv[4], &scan, &error);
    if (status == 0) {
        status = ringscan_push(scan, load_batch, &target, &error);
    }
    if (status == 0) {
        status = ringscan_wait(scan, RINGSCAN_FOREVER, &error);
    }
    if (status == RINGSCAN_END) {
        report(scan, &target);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    ringscan_close(scan); /* no callback runs after this, so the table can go */
    free(target.values);

    if (status == RINGSCAN_TIMED_OUT) {
        return 124;
    }
    return status == RINGSCAN_END ? 0 : 1;
}
