/* Numbers that tell processes and threads apart. */
#include "base/context.h"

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

uint64_t thread_id(void) {
    static atomic_uint_least64_t last;
    static _Thread_local uint64_t id;
    if (!id)
        id = ++last;
    return id;
}
