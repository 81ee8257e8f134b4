/* Fast copies between ordinary host memory and a device.
 *
 * A device's copy engine reads and writes only pinned memory, and one thread's memcpy is several
 * times slower than the bus. So a copy is cut into chunks, which several threads share. Each thread
 * has a stage: two slots of pinned memory, so that the bus works on one slot while the thread fills
 * or empties the other. A plugin supplies the driver's calls in a staging_ops.
 *
 * Any number of threads may copy at once. Results are the driver's own codes, with 0 for success.
 */
#ifndef COMMON_STAGING_H
#define COMMON_STAGING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STAGE_SLOT_BYTES = 2 << 20 };

/* The first member of a plugin's own struct, which starts as zeros. */
typedef struct stage {
    struct stage *next; /* while no thread has it */
    char *slots;        /* 2 * STAGE_SLOT_BYTES of pinned memory, once prepared */
} stage;

typedef struct staged_copy {
    char *host;
    uint64_t bytes;
    bool is_upload;
    void *handle;     /* for the plugin: the stream or buffer to copy with */
    uint64_t address; /* for the plugin: where the bytes start on the device */
} staged_copy;

typedef struct staging_ops {
    size_t stage_size;        /* of the plugin's struct */
    uint64_t min_chunk_bytes; /* a power of two, large enough to hide the cost of `start` */
    /* Optional: the first call on each helper thread. */
    void (*start_thread)(void *device);
    /* Makes what the stage lacks, `slots` included. `release` follows, even after a failure. */
    int (*prepare)(void *device, stage *self);
    void (*release)(void *device, stage *self);
    /* Starts to move `bytes` between a slot and the device, at `offset` within the copy. */
    int (*start)(stage *self, int slot, const staged_copy *copy, uint64_t offset, uint64_t bytes);
    /* Waits for the slot's last successful `start`. */
    int (*wait)(stage *self, int slot);
} staging_ops;

/* A device's stages and helper threads. Both are made when a copy first needs them. */
typedef struct staging staging;

/* One copy uses at most `max_threads`, its caller included. NULL without memory. */
staging *staging_create(const staging_ops *ops, void *device, unsigned max_threads);
/* Every stage must have been returned. */
void staging_destroy(staging *self);

/* Lends the calling thread a stage, which may not be prepared yet. NULL without memory. */
stage *staging_take(staging *self);
void staging_return(staging *self, stage *taken);

/* Returns when the bytes have arrived. `own` is the caller's prepared stage. */
int staging_copy(staging *self, stage *own, const staged_copy *copy);

#endif
