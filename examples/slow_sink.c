/*
 * Backpressure: slow_sink PATH...
 *
 * Pulls as fast as it can and queues every batch for a slow sink. Queued batches still count
 * against the budget, so the reads stop until the sink has caught up.
 */
#include <inttypes.h>
#include <poll.h>
#include <ringscan/ringscan.h>
#include <stdio.h>

enum { QUEUE_SLOTS = 4096, SINK_DELAY_MS = 50 };

static int64_t read_kib(ringscan_scan *scan)
{
    ringscan_stats stats = {.size = sizeof stats};
    ringscan_get_stats(scan, &stats);
    return stats.bytes_read / 1024;
}

/* Takes its time, and shows how little is read meanwhile. Returns the number of rows. */
static int64_t sink(ringscan_scan *scan, struct ArrowArray *queue, int count)
{
    int64_t before = read_kib(scan);
    poll(NULL, 0, SINK_DELAY_MS);
    printf("%d batches queued; read %" PRId64 " KiB, and %" PRId64 " KiB after a pause\n", count,
           before, read_kib(scan));

    int64_t rows = 0;
    for (int i = 0; i < count; i++) {
        rows += queue[i].length;
        queue[i].release(&queue[i]);
    }
    return rows;
}

static int drain(ringscan_scan *scan, ringscan_error *error)
{
    static struct ArrowArray queue[QUEUE_SLOTS];
    int64_t rows = 0;
    int status = 0;
    while (status == 0 || status == RINGSCAN_HELD) {
        int count = 0;
        do {
            status = ringscan_next(scan, RINGSCAN_FOREVER, &queue[count], NULL, error);
        } while (status == 0 && ++count < QUEUE_SLOTS);
        rows += sink(scan, queue, count);
    }
    if (status == RINGSCAN_END) {
        ringscan_stats stats = {.size = sizeof stats};
        ringscan_get_stats(scan, &stats);
        printf("%" PRId64 " rows; peak %" PRId64 " KiB of %" PRId64 " KiB\n", rows,
               stats.peak_bytes / 1024, stats.budget_bytes / 1024);
    }
    return status;
}

int main(int argc, const char **argv)
{
    ringscan_options *options = ringscan_options_create();
    if (!options) {
        perror("slow_sink");
        return 1;
    }
    ringscan_error error = {.size = sizeof error};
    ringscan_scan *scan = NULL;
    int status = ringscan_options_set(options, "memory", "16M", &error);
    if (status == 0) {
        status = ringscan_open(argv + 1, (size_t)argc - 1, options, &scan, &error);
    }
    ringscan_options_destroy(options);
    if (status == 0) {
        status = drain(scan, &error);
    }
    ringscan_close(scan);
    if (status != RINGSCAN_END) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}
