/* Drives the real flow through one seeded order of events, and checks it after each. */
#ifndef TESTS_SIMULATOR_WORLD_H
#define TESTS_SIMULATOR_WORLD_H

#include "consumer.h"
#include "scenario.h"

typedef struct run_plan {
    bool is_serial; /* one worker, a sound disk, and a consumer that keeps nothing */
    uint64_t seed;
    bool removes_reserve; /* lets younger work take the whole budget, which the checks must catch */
} run_plan;

typedef struct run_report {
    const char *violation; /* NULL if every check held */
    bool was_interrupted;  /* by a cancel or a failed allocation */
    outcome seen;
} run_report;

void world_run(const scenario *input, run_plan plan, run_report *report);

#endif
