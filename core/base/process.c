/* Identities of processes and threads, and the clock. */
#include "base/context.h"

#include <time.h>

static unsigned forks;

static void count_fork(void) {
    forks++;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned process_id(void) {
    return forks + 1;
}

uint64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t thread_id(void) {
    static atomic_uint_least64_t last;
    static _Thread_local uint64_t id;
    if (!id)
        id = ++last;
    return id;
}
