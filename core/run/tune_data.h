/* The data that a tuning runs on. Each argument that the kernel writes is replaced by a scratch
 * buffer, which is reset from the user's data before every run, so the user's data never changes.
 * These functions call yoke as a user would: call them with the context unlocked, inside a scope
 * that will close the buffers they make. */
#ifndef CORE_RUN_TUNE_DATA_H
#define CORE_RUN_TUNE_DATA_H

#include "common/arena.h"
#include "common/text.h"
#include "program/kernel.h"
#include "queue/queue.h"

typedef struct tune_output {
    const char *name;
    const void *identity; /* the user's buffer or array, which may be given twice */
    yoke_buffer *original, *scratch;
    void *expected; /* what the first run left in `scratch` */
} tune_output;

typedef struct tune_data {
    arena pool;
    yoke_queue *queue;
    yoke_arg *args;
    size_t count;
    tune_output *outputs; /* the written arguments, and then the program's globals */
    size_t output_count, first_global;
    uint64_t output_bytes;
    bool has_local_args;
} tune_data;

/* `args` have been checked against the kernel, and have this release's size. After a failure too,
 * call tune_data_close. */
yoke_status tune_data_open(tune_data *self, yoke_kernel *kernel, yoke_queue *queue,
                           const yoke_arg *args, size_t count);
/* Queues the copies that give the next run the user's data. */
yoke_status tune_data_reset(const tune_data *self);
/* Keeps the results of the last run as the right ones. */
yoke_status tune_data_expect(tune_data *self);
/* Compares the results of the last run with those. `differing` gets the name of an output that
 * differs, or NULL. Floating-point numbers may differ by `tolerance`, or if that is 0 by a default
 * for their type, relative to the larger of their own size and the output's mean size. */
yoke_status tune_data_compare(const tune_data *self, double tolerance, const char **differing);
/* Puts the program's globals back as they were. */
yoke_status tune_data_close(tune_data *self);

#endif
