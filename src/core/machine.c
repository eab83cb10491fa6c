#include "core/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads up to two numbers. One that is absent, "max" or negative is 0. */
static void read_numbers(const char *folder, const char *name, size_t numbers[2])
{
    char path[2 * PATH_MAX];
    char line[64];
    numbers[0] = numbers[1] = 0;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    if (fgets(line, sizeof line, file) && line[0] != '-') {
        char *rest;
        numbers[0] = strtoull(line, &rest, 10);
        numbers[1] = strtoull(rest, NULL, 10);
    }
    fclose(file);
}

static void tighten_cpus(rs_cgroup_limits *limits, size_t quota, size_t period)
{
    if (quota > 0 && period > 0) {
        limits->cpus = rs_min(limits->cpus, (quota + period - 1) / period);
    }
}

static void tighten_memory(rs_cgroup_limits *limits, const char *folder, const char *name)
{
    /* Version 1 spells "no limit" as a number near 2^63. */
    static const size_t unlimited = (size_t)1 << 62;
    size_t bytes[2];
    read_numbers(folder, name, bytes);
    if (bytes[0] > 0 && bytes[0] < unlimited) {
        limits->memory_bytes = rs_min(limits->memory_bytes, bytes[0]);
    }
}

static void read_unified(const char *folder, rs_cgroup_limits *limits)
{
    size_t cpu[2];
    read_numbers(folder, "cpu.max", cpu);
    tighten_cpus(limits, cpu[0], cpu[1]);
    tighten_memory(limits, folder, "memory.max");
    tighten_memory(limits, folder, "memory.high");
}

static void read_v1_cpu(const char *folder, rs_cgroup_limits *limits)
{
    size_t quota[2];
    size_t period[2];
    read_numbers(folder, "cpu.cfs_quota_us", quota);
    read_numbers(folder, "cpu.cfs_period_us", period);
    tighten_cpus(limits, quota[0], period[0]);
}

static void read_v1_memory(const char *folder, rs_cgroup_limits *limits)
{
    tighten_memory(limits, folder, "memory.limit_in_bytes");
}

/* A container often has its own cgroup mounted as the root, which the walk up reaches too. */
static void walk_up(const char *root, const char *mount, const char *group,
                    void (*read_limits)(const char *, rs_cgroup_limits *), rs_cgroup_limits *limits)
{
    char folder[PATH_MAX];
    int mount_size = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, mount);
    snprintf(folder + mount_size, sizeof folder - (size_t)mount_size, "%s",
             strcmp(group, "/") == 0 ? "" : group);
    for (char *slash = folder; slash;) {
        read_limits(folder, limits);
        slash = strrchr(folder + mount_size, '/');
        if (slash) {
            *slash = '\0';
        }
    }
}

static bool lists_controller(const char *controllers, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = strstr(controllers, name); at; at = strstr(at + 1, name)) {
        if ((at == controllers || at[-1] == ',') && (at[size] == ',' || at[size] == '\0')) {
            return true;
        }
    }
    return false;
}

rs_cgroup_limits rs_read_cgroup_limits(const char *root)
{
    rs_cgroup_limits limits = {SIZE_MAX, SIZE_MAX};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file) {
        return limits;
    }
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (!controllers || !group) {
            continue;
        }
        if (controllers[0] == '\0') {
            walk_up(root, "", group, read_unified, &limits);
        }
        if (lists_controller(controllers, "cpu")) {
            walk_up(root, "/cpu", group, read_v1_cpu, &limits);
        }
        if (lists_controller(controllers, "memory")) {
            walk_up(root, "/memory", group, read_v1_memory, &limits);
        }
    }
    fclose(file);
    return limits;
}

size_t rs_affinity_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}
