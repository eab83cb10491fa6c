#include <cstdio>
#include <ringscan/ringscan.h>

int main(int argc, char **argv)
{
    ringscan_scan *scan = nullptr;
    ArrowArray batch{};
    long long rows = 0;
    int status = ringscan_open(argv + 1, static_cast<size_t>(argc) - 1, nullptr, &scan, nullptr);
    while (!status && !(status = ringscan_next(scan, RINGSCAN_FOREVER, &batch, nullptr, nullptr))) {
        rows += batch.length;
        batch.release(&batch);
    }
    ringscan_close(scan);
    std::printf("%lld rows\n", rows);
    return status == RINGSCAN_END ? 0 : 1;
}
