#include "core/system.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000
#define LONGEST_UNPREEMPTED_NS 15000
#define SHORTEST_SLICE_NS 100000

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

int64_t rs_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t rs_cpu_meter_lap(rs_cpu_meter *meter)
{
    int64_t now_ns = rs_now_ns();
    int64_t lap_ns = now_ns - meter->wall_ns;
    meter->wall_ns = now_ns;
    if (lap_ns > LONGEST_UNPREEMPTED_NS) {
        lap_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - meter->cpu_ns;
        lap_ns = lap_ns > 0 ? lap_ns : 0;
        meter->wall_ns = rs_now_ns();
    }
    meter->cpu_ns += lap_ns;
    return lap_ns;
}

int rs_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                    rs_fault *fault)
{
    sigset_t blocked;
    sigset_t earlier;
    sigfillset(&blocked);
    /* A fault in a callback must still reach the host's crash handler. */
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
    for (size_t i = 0; i < RS_COUNT_OF(synchronous); i++) {
        sigdelset(&blocked, synchronous[i]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
    /* The name is inherited too. Naming another thread would take a descriptor, and /proc. */
    char own_name[16] = "";
    prctl(PR_GET_NAME, own_name);
    prctl(PR_SET_NAME, name);
    int os_errno = pthread_create(thread, NULL, run, argument);
    prctl(PR_SET_NAME, own_name);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    if (os_errno != 0) {
        rs_fail(fault, RINGSCAN_NO_MEMORY,
                "cannot start a thread; lower --threads, or raise the limit on processes");
        fault->os_errno = os_errno;
        return fault->status;
    }
    return 0;
}

void rs_thread_prefer_promptness(void)
{
    /* The kernel's sched_attr, whose header clashes with the C library's. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } attributes = {0};
    /* The seccomp filters of hardened services answer this call by killing the process. */
    if (prctl(PR_GET_SECCOMP) == 0 &&
        syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.slice_ns = SHORTEST_SLICE_NS;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}

void rs_brief_lock_init(pthread_mutex_t *lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
#endif
    pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

int rs_bell_create(int *bell, rs_fault *fault)
{
    *bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return *bell < 0 ? rs_fail_os(fault, errno, "cannot create an eventfd") : 0;
}

void rs_bell_ring(int bell)
{
    int earlier_errno = errno;
    eventfd_write(bell, 1);
    errno = earlier_errno;
}

void rs_bell_silence(int bell)
{
    eventfd_t rings;
    eventfd_read(bell, &rings);
}

void rs_poll_until(struct pollfd *fds, size_t count, int64_t deadline_ns)
{
    int64_t left_ns = deadline_ns == RS_NEVER ? 0 : deadline_ns - rs_now_ns();
    left_ns = left_ns > 0 ? left_ns : 0;
    struct timespec left = {left_ns / NS_PER_SECOND, left_ns % NS_PER_SECOND};
    ppoll(fds, count, deadline_ns == RS_NEVER ? NULL : &left, NULL);
}

void rs_close(int *fd)
{
    if (*fd >= 0) {
        close(*fd);
        *fd = -1;
    }
}
