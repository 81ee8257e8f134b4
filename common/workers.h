/* What the library's and the plugins' own threads need: a start that leaves the program's signals
 * alone, a clock, and waits that end at a deadline. */
#ifndef COMMON_WORKERS_H
#define COMMON_WORKERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* As pthread_create. The thread blocks every signal but those of its own faults, so the program's
 * signals go to the program's threads. */
int worker_start(pthread_t *thread, void *(*run)(void *), void *argument);

static inline uint64_t timespec_ns(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Nanoseconds on CLOCK_MONOTONIC. A deadline of YOKE_FOREVER never passes. */
uint64_t clock_ns(void);
uint64_t deadline_after(uint64_t timeout_ns);
/* As pthread_cond_wait; false once the deadline has passed. */
bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline);

#endif
