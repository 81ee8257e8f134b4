#include "workers.h"

#include <errno.h>
#include <signal.h>
#include <yoke/types.h>

enum { NS_PER_SECOND = 1000000000 };

int worker_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    /* A fault while its signal is blocked kills the process, whatever handler the program has. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

uint64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return timespec_ns(now);
}

uint64_t deadline_after(uint64_t timeout_ns) {
    uint64_t now = clock_ns();
    return timeout_ns > YOKE_FOREVER - now ? YOKE_FOREVER : now + timeout_ns;
}

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline) {
    if (deadline == YOKE_FOREVER)
        return pthread_cond_wait(condition, lock) == 0;
    struct timespec until = {(time_t)(deadline / NS_PER_SECOND), (long)(deadline % NS_PER_SECOND)};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}
