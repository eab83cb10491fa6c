#include "support/random.h"

uint64_t random_next(random_source *source)
{
    uint64_t mixed = source->state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

size_t random_below(random_source *source, size_t bound)
{
    return (size_t)(random_next(source) % bound);
}

bool random_one_in(random_source *source, size_t odds)
{
    return random_below(source, odds) == 0;
}
