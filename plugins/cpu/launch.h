/* A launch of a kernel, and the workers that run its blocks. */
#ifndef PLUGINS_CPU_LAUNCH_H
#define PLUGINS_CPU_LAUNCH_H

#include "block.h"
#include "fault.h"
#include "program.h"

typedef enum launch_step {
    STEP_NEW,
    STEP_PREPARE, /* for the sanitizer */
    STEP_BLOCKS,
    STEP_FINISH /* for the sanitizer, after a fault, or to flush what was printed */
} launch_step;

typedef struct launch_arg {
    unsigned char *data; /* a buffer's, which may be NULL, or the copy of a value */
    uint64_t length;
    bool is_buffer, is_writable;
    void *pointer; /* what the kernel gets for a buffer */
} launch_arg;

#define NO_BLOCK UINT64_MAX

/* One allocation, with the arguments after it. */
typedef struct launch {
    yoke_plugin_device *device;
    const yoke_plugin_kernel *kernel;
    uint32_t dims, arg_count;
    unsigned grid[3], block[3];
    uint64_t block_count, shared_bytes;
    launch_arg *args;
    void **values; /* module_worker.args */
    size_t size;   /* of the allocation */

    launch_step step;
    struct sanitized_launch *sanitized;
    atomic_bool has_printed;
    _Atomic uint64_t failed_block; /* later blocks need not run; NO_BLOCK if none has failed */
    fault fault;                   /* under the device's lock */
    outcome outcome;
} launch;

/* One thread of the pool. */
typedef struct worker {
    module_worker module;
    yoke_plugin_device *device;
    size_t index;
    pthread_t thread;
    launch *launch;          /* that it is running */
    struct checker *checker; /* its part of the sanitizer; NULL for an ordinary launch */
    block block;
    _Alignas(MEMORY_ALIGNMENT) unsigned char dynamic_shared[SHARED_BYTES];
} worker;

static inline worker *worker_of(module_worker *module) {
    return (worker *)module;
}

/* NULL when memory runs out. worker_destroy takes that too. */
worker *worker_create(yoke_plugin_device *device, size_t index);
void worker_destroy(worker *self);

/* Checks the request against CUDA's limits, and copies it. Release the result with free. */
yoke_status launch_create(yoke_plugin_device *device, const yoke_plugin_launch *request,
                          launch **made);
/* Moves on once all the units of a step have run. Returns those of the next, or 0 at the end. */
uint64_t launch_next_step(launch *self);
void launch_run_units(launch *self, worker *by, uint64_t first, uint64_t end);

/* services.c: what modules call. */
extern const module_services services;

#endif
