/* The cpu backend runs CUDA C on the machine's own processors. docs/cpu.md describes it for users.
 *
 * compilers/host turns a source into a module, which program.c loads. queue.c lists commands, and
 * the workers of pool.c take them in parts: for a launch (launch.c), some blocks at a time. block.c
 * decides which thread of a block runs next, and sanitize/ checks accesses when mock asks. */
#ifndef PLUGINS_CPU_CPU_H
#define PLUGINS_CPU_CPU_H

#include "common/failure.h"
#include "common/operations.h"
#include "common/workers.h"
#include "compilers/host/host.h"
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_ALIGNMENT = 256,  /* the most that a parameter asks for */
    SHARED_BYTES = 227 << 10 /* of a block, as on the largest GPUs */
};

struct yoke_plugin_backend {
    const yoke_host *host;
    yoke_device_info info;
    char name[128], driver[64];
    host_target target;
};

struct yoke_plugin_device {
    const yoke_host *host;
    const yoke_plugin_backend *backend;
    _Atomic uint64_t allocated_bytes;

    pthread_mutex_t lock;    /* guards the rest, and the queues, their commands and the fences */
    pthread_cond_t work;     /* workers wait here */
    pthread_cond_t progress; /* callers wait here */
    yoke_plugin_queue *queues;
    struct worker **workers; /* started by the first command */
    size_t worker_count;
    bool closing;
};

struct yoke_plugin_memory {
    unsigned char *data;
    uint64_t owned_bytes; /* 0 if the data is someone else's */
};

/* A failed command, as a fence reports it. */
typedef struct outcome {
    yoke_status status;
    char message[1024];
} outcome;

struct yoke_plugin_fence {
    bool passed;
    bool internal; /* nobody waits for it, so it leaves a failure to the next */
    uint64_t time;
    size_t references;
    outcome outcome;
};

typedef enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_RECT,
    COMMAND_SIGNAL,
    COMMAND_WAIT
} command_kind;

/* Workers share a command's work in units: a launch's blocks, or pieces of a copy. */
typedef struct command {
    struct command *next;
    command_kind kind;
    uint64_t units, claimed;
    size_t running; /* workers that hold some units */
    union {
        struct launch *launch;
        yoke_plugin_fence *fence;
        yoke_plugin_rect rect; /* whose units are its rows */
        struct {
            unsigned char *to;
            const unsigned char *from;
            uint64_t bytes;
            unsigned char pattern[16];
        };
    };
} command;

/* The bytes in one unit of a copy or a fill. */
enum { UNIT_BYTES = 1 << 20 };

struct yoke_plugin_queue {
    yoke_plugin_queue *next;
    yoke_plugin_device *device;
    command *head, *tail; /* unfinished; the head stays here while it runs */
    size_t length;
    outcome failure; /* the first since the last fence */
};

/* ---- memory.c ---- */

/* Does the units from `first` up to `end` of a command that is no launch. */
void memory_run_units(const command *self, uint64_t first, uint64_t end);

/* ---- pool.c ---- */

/* Appends a command, or on failure leaves it to the caller. Call it with the device locked. */
yoke_status pool_append(yoke_plugin_queue *queue, command *added);
/* Ends the workers. The queues are gone. */
void pool_stop(yoke_plugin_device *device);
/* With the device locked. */
void fence_drop(yoke_plugin_fence *fence);

#endif
