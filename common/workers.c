#include "workers.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <yoke/types.h>

enum { NS_PER_SECOND = 1000000000 };

int worker_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

uint64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t deadline_after(uint64_t timeout_ns) {
    uint64_t now = monotonic_ns();
    return timeout_ns > YOKE_FOREVER - now ? YOKE_FOREVER : now + timeout_ns;
}

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline) {
    if (deadline == YOKE_FOREVER)
        return pthread_cond_wait(condition, lock) == 0;
    struct timespec until = {(time_t)(deadline / NS_PER_SECOND), (long)(deadline % NS_PER_SECOND)};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}
