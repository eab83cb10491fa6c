/* What the kernel says about this process, and waiting for a state. */
#ifndef TESTS_API_PROCESS_H
#define TESTS_API_PROCESS_H

#include "core/system.h"
#include "support/testing.h"

/* How long a state may take to come about. Only a failing test waits this long. */
#define PATIENCE_MS 60000

#define AWAIT(condition)                                                                           \
    for (int64_t give_up_ns = rs_now_ns() + PATIENCE_MS * 1000000LL; !(condition); nap_ms(1)) {    \
        if (rs_now_ns() > give_up_ns) {                                                            \
            fail_msg("this never came true: %s", #condition);                                      \
        }                                                                                          \
    }

void nap_ms(int ms);

size_t count_descriptors(void);

/* The library's threads, with those that the kernel starts for a ring. */
size_t count_library_threads(void);

/* Waits until each of them is asleep and stays so: none is scheduled between two looks. */
void await_sleep(void);

/* The most memory that was resident since the last exec. */
size_t peak_resident_bytes(void);

pthread_t start_thread(void *(*run)(void *), void *argument);

#endif
