/*
 * A parser of your own: own_parser PATH...
 *
 * ringscan reads, decompresses and splits web server logs into lines. This counts the responses
 * by class, from lines such as:  host - - [date] "GET / HTTP/1.1" 200 512
 */
#include <ringscan/ringscan.h>
#include <stdio.h>

enum { CLASSES = 6 }; /* 1xx to 5xx; 0 counts the lines that have no status */

/* The status follows the quote that closes the request. */
static int status_class(const char *line, int32_t size)
{
    int quotes = 0;
    for (int32_t i = 0; i + 2 < size; i++) {
        if (line[i] == '\\') {
            i++;
        } else if (line[i] == '"' && ++quotes == 2) {
            return line[i + 2] >= '1' && line[i + 2] <= '5' ? line[i + 2] - '0' : 0;
        }
    }
    return 0;
}

static int count_classes(ringscan_scan *scan, long long *counts, ringscan_error *error)
{
    struct ArrowArray batch;
    int status;
    while ((status = ringscan_next(scan, RINGSCAN_FOREVER, &batch, NULL, error)) == 0) {
        const struct ArrowArray *lines = batch.children[0];
        const int32_t *starts = (const int32_t *)lines->buffers[1] + lines->offset;
        const char *text = lines->buffers[2];
        for (int64_t row = 0; row < batch.length; row++) {
            counts[status_class(text + starts[row], starts[row + 1] - starts[row])]++;
        }
        batch.release(&batch);
    }
    return status;
}

int main(int argc, const char **argv)
{
    ringscan_options *options = ringscan_options_create();
    if (!options) {
        perror("own_parser");
        return 1;
    }
    ringscan_error error = {.size = sizeof error};
    ringscan_scan *scan = NULL;
    long long counts[CLASSES] = {0};
    int status = ringscan_options_set(options, "format", "lines", &error);
    if (status == 0) {
        /* Logs may hold any bytes; take them as they are. */
        status = ringscan_options_set(options, "encoding", "binary", &error);
    }
    if (status == 0) {
        status = ringscan_open(argv + 1, (size_t)argc - 1, options, &scan, &error);
    }
    ringscan_options_destroy(options);
    if (status == 0) {
        status = count_classes(scan, counts, &error);
    }
    ringscan_close(scan);
    if (status != RINGSCAN_END) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int i = 1; i < CLASSES; i++) {
        printf("%dxx %lld\n", i, counts[i]);
    }
    printf("other %lld\n", counts[0]);
    return 0;
}
