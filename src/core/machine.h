/* How much of the machine this process may use. */
#ifndef RS_CORE_MACHINE_H
#define RS_CORE_MACHINE_H

#include "core/base.h"

/* SIZE_MAX where there is no limit. */
typedef struct rs_cgroup_limits {
    size_t cpus; /* the quota, rounded up */
    size_t memory_bytes;
} rs_cgroup_limits;

/*
 * The tightest limits of the process's cgroups and their ancestors, version 1 or 2. root is
 * put before /proc and /sys: "" outside tests.
 */
rs_cgroup_limits rs_read_cgroup_limits(const char *root);

/* CPUs in the affinity mask. */
size_t rs_affinity_count(void);

#endif
