/* What a plugin's own threads need: a start that leaves the program's signals alone, and waits that
 * end at a deadline. */
#ifndef COMMON_WORKERS_H
#define COMMON_WORKERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* As pthread_create. The thread blocks every signal but those of its own faults, so the program's
 * signals go to the program's threads. */
int worker_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Nanoseconds on CLOCK_MONOTONIC. A deadline of YOKE_FOREVER never passes. */
uint64_t monotonic_ns(void);
uint64_t deadline_after(uint64_t timeout_ns);
/* As pthread_cond_wait; false once the deadline has passed. */
bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline);

#endif
