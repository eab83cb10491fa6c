/* Counts the rows of files, folders or globs: count_rows PATH... */
#include <ringscan/ringscan.h>
#include <stdio.h>

int main(int argc, const char **argv)
{
    ringscan_error error = {.size = sizeof error};
    ringscan_scan *scan;
    struct ArrowArray batch;
    long long rows = 0;

    int status = ringscan_open(argv + 1, (size_t)argc - 1, NULL, &scan, &error);
    while (!status && !(status = ringscan_next(scan, RINGSCAN_FOREVER, &batch, NULL, &error))) {
        rows += batch.length;
        batch.release(&batch);
    }
    ringscan_close(scan);
    if (status != RINGSCAN_END) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%lld rows\n", rows);
    return 0;
}
