/* A seeded generator (SplitMix64), so that a failing case replays from its seed. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct random_source {
    uint64_t state;
} random_source;

uint64_t random_next(random_source *source);

/* From 0 to bound - 1. */
size_t random_below(random_source *source, size_t bound);

bool random_one_in(random_source *source, size_t odds);

#endif
