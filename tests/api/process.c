#include "api/process.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>

typedef struct census {
    size_t count;
    size_t awake_count;
    uint64_t switch_count;
} census;

void nap_ms(int ms)
{
    poll(NULL, 0, ms);
}

size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    require(folder);
    size_t count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

/* Returns false for a thread that has just exited. */
static bool read_status(const char *task, char *status, size_t capacity)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/self/task/%s/status", task);
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    size_t size = fread(status, 1, capacity - 1, file);
    status[size] = '\0';
    fclose(file);
    return size > 0;
}

static uint64_t number_after(const char *status, const char *label)
{
    const char *at = strstr(status, label);
    return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

static census take_census(void)
{
    census found = {0};
    DIR *folder = opendir("/proc/self/task");
    require(folder);
    for (const struct dirent *task; (task = readdir(folder));) {
        char status[8192];
        if (read_status(task->d_name, status, sizeof status) && task->d_name[0] != '.' &&
            (strstr(status, "Name:\tringscan-") || strstr(status, "Name:\tiou-"))) {
            found.count++;
            found.awake_count += !strstr(status, "State:\tS");
            found.switch_count += number_after(status, "\nvoluntary_ctxt_switches:") +
                                  number_after(status, "nonvoluntary_ctxt_switches:");
        }
    }
    closedir(folder);
    return found;
}

size_t count_library_threads(void)
{
    return take_census().count;
}

static bool stays_asleep(void)
{
    census before = take_census();
    if (before.awake_count > 0) {
        return false;
    }
    nap_ms(5);
    census after = take_census();
    return after.awake_count == 0 && after.switch_count == before.switch_count;
}

void await_sleep(void)
{
    AWAIT(stays_asleep());
}

size_t peak_resident_bytes(void)
{
    char status[8192];
    require(read_status("..", status, sizeof status));
    return number_after(status, "VmHWM:") * RS_KIB;
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}
