/*
 * A FUSE mount, served by a child process, whose files all have the same content. From
 * FAULT_OFFSET on, each reads as its name says:
 *
 *     short     a few bytes at a time (from the start)
 *     flaky     EINTR and EAGAIN before each success (from the start)
 *     busy      EAGAIN for ever
 *     broken    EIO
 *     stuck     not until the gate is open, whatever is cancelled; stuck-cached is the same
 *               through the page cache
 *
 * The folder "slow" lists entries without end.
 */
#ifndef TESTS_API_FAULTY_MOUNT_H
#define TESTS_API_FAULTY_MOUNT_H

#include <stdatomic.h>
#include <sys/types.h>

#include "core/base.h"

#define FAULT_OFFSET (512 * 1024)

/* In memory that both processes share. */
typedef struct faulty_mount {
    pid_t server;
    atomic_bool is_mounted;
    atomic_bool is_gate_open;
    atomic_int stuck_count;
    atomic_int fault_count;
    atomic_int lookup_count;
} faulty_mount;

/* Call before any thread starts. NULL if FUSE cannot be used. It ends with this process. */
faulty_mount *mount_faulty(const char *folder, rs_bytes content);
void unmount_faulty(faulty_mount *mount);

#endif
