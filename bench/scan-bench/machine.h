/* Facts about this process and the machine under it. */
#ifndef SCAN_BENCH_MACHINE_H
#define SCAN_BENCH_MACHINE_H

#include "output.h"

int64_t peak_resident_bytes(void);

/* One JSON object. */
void put_machine(output *out);

#endif
