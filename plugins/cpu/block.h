/* Decides which thread of a block runs next, once one of them has had to wait.
 *
 * Threads run one at a time, in the order of their numbers, each until it waits or ends. Only the
 * module switches between their fibers; see compilers/host/abi.h. */
#ifndef PLUGINS_CPU_BLOCK_H
#define PLUGINS_CPU_BLOCK_H

#include "compilers/host/abi.h"
#include <stdbool.h>
#include <stddef.h>

/* Each mask has a bit for each lane. A live lane is in at most one of the others; if in none, it is
 * running or at a barrier. */
typedef struct warp {
    unsigned live;
    unsigned ready, exchanging, converging, paused;
    unsigned long values[WARP_LANES]; /* of the last exchange */
} warp;

typedef struct block {
    bool on_fibers;
    unsigned warp_count;
    unsigned first_thread;   /* the first that waited; its fiber goes on to the next block */
    unsigned live_threads;   /* that have not ended */
    unsigned arrived, votes; /* at the barrier */
    unsigned first_arrived;
    unsigned steps; /* in a row at which lanes converged */
    fiber fresh;    /* for a thread that is about to start */
    warp warps[BLOCK_MAX_THREADS / WARP_LANES];
    thread_wait *waits[BLOCK_MAX_THREADS]; /* NULL for a thread that has not started */

    unsigned char *stacks; /* one mapping: the first fiber's stack, and then each thread's */
    size_t stack_bytes;
} block;

/* Makes sure of stacks for this many threads, and sets the module's `first_stack`. False when
 * memory runs out. */
bool block_prepare(block *self, module_worker *module, unsigned threads);
void block_free(block *self);

/* module_services.wait. */
fiber *block_wait(module_worker *module, thread_wait *wait);

#endif
