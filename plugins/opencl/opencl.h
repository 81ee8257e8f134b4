/* The opencl plugin's devices, memory, queues and fences. It calls OpenCL 1.2 alone. */
#ifndef OPENCL_OPENCL_H
#define OPENCL_OPENCL_H

#include "common/failure.h"
#include "common/images.h"
#include "common/operations.h"
#include "common/text.h"
#include "common/words.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* ---- error.c ---- */

/* Unless `code` is CL_SUCCESS, fails with "opencl: cannot `action`: CL_..." and a suitable status.
 */
yoke_status driver_check(const yoke_host *host, cl_int code, const char *action);
/* The same for a command that has run, whose failure may have taken the device with it.
 * Finding that out waits for the device. */
yoke_status command_check(yoke_plugin_device *device, cl_int code, const char *action);
const char *code_name(cl_int code);

/* ---- signals.c ---- */

/* Leaving puts back the signal handlers that the driver has replaced since entering. Several
 * threads may be between the two. */
void signals_enter(void);
void signals_leave(void);

/* ---- backend.c ---- */

/* What listing a device found out, beyond its yoke_device_info. */
typedef struct device_entry {
    cl_platform_id platform;
    cl_device_id id;
    bool is_pocl;
    bool is_nvidia;
    cl_ulong max_constant_bytes;
    clCreateProgramWithILKHR_fn create_with_il; /* NULL if it takes no SPIR-V */
    char name[256];
    char vendor[256];
    char driver[256];
    char compiler[1024]; /* the blob's layout, and the platform's version */
} device_entry;

enum { MAX_DEVICES = 128 };

struct yoke_plugin_backend {
    const yoke_host *host;
    size_t count;
    device_entry entries[MAX_DEVICES];
    yoke_device_info infos[MAX_DEVICES];
};

/* Adds the platforms of the Python environment's own drivers, and returns the new count.
 * `problem` gets the reason of the first one that does not load. */
cl_uint environment_add_platforms(cl_platform_id *ids, cl_uint count, cl_uint room,
                                  phrase *problem);

/* ---- device.c ---- */

struct yoke_plugin_device {
    const yoke_host *host;
    const device_entry *entry;
    const yoke_device_info *info;
    cl_context context;
    cl_command_queue uploads; /* also for the plugin's own small jobs */
    cl_command_queue downloads;
    atomic_bool has_built;
    struct clblast *clblast;          /* NULL until matmul.c needs it */
    pthread_mutex_t lock;             /* guards the two below */
    struct compiled *compiled;        /* built by `compile`, and waiting for `load` */
    yoke_plugin_queue *shared_queues; /* whose handles other libraries have */
    bool takes_turns;                 /* see parts.c */
    pthread_mutex_t turn_lock;
    cl_sampler samplers[SAMPLER_LIMIT]; /* by their flags; made by the first launch with each */
};

/* Whether a CPU device's commands and the host see each other's writes to CL_MEM_USE_HOST_PTR
 * memory, at any address and without a map. OpenCL allows that, but does not promise it. */
bool device_works_in_place(const device_entry *entry);

/* ---- memory.c, parts.c ---- */

/* A buffer or a sub-buffer. Drivers reuse the values of freed handles, so `serial` tells which
 * one a kernel's argument holds; it is never 0. */
typedef struct region {
    struct region *next;
    cl_mem handle;
    uint64_t serial;
    uint64_t offset;
    uint64_t bytes;
} region;

/* A stretch of time in which a memory is used only whole, or only through sub-buffers. */
typedef struct turn {
    bool uses_parts;
    cl_event start; /* the end of the turn before, or NULL */
    text queues;    /* an array of the cl_command_queues that have used it in this turn; retained */
} turn;

struct yoke_plugin_memory {
    region whole;
    region *parts;          /* those that kernels use; the last used comes first */
    region *lent;           /* those that other libraries were given */
    unsigned char *host;    /* where the bytes are, on a device that works in place */
    unsigned char *staging; /* where they are, in staging memory */
    turn turn;
    size_t image_size[3]; /* zeros, unless it is an image */
};

uint64_t next_serial(void);
/* One with no handle yet, or NULL. */
yoke_plugin_memory *memory_new(uint64_t bytes);
/* Finds or makes a sub-buffer in one of the memory's lists. Its `keep` last used stay valid. */
cl_int parts_find(const yoke_plugin_memory *memory, region **list, uint64_t offset, uint64_t bytes,
                  size_t keep, const region **part);
void parts_free(yoke_plugin_memory *memory);
/* Every command on memory is queued between these two, without waiting for it. `a` and `b` are
 * memories that it uses whole, or NULL. Call parts_end after a failure too. */
cl_int parts_begin(yoke_plugin_device *device, cl_command_queue queue, yoke_plugin_memory *a,
                   yoke_plugin_memory *b);
void parts_end(yoke_plugin_device *device);
/* Between those two, names a further memory that the command uses. */
cl_int parts_admit(const yoke_plugin_device *device, cl_command_queue queue,
                   yoke_plugin_memory *memory, bool uses_parts);

/* ---- queue.c, rect.c ---- */

/* PoCL queues commands without bound, at about 1 KiB each. So one command in PACE_STRIDE gets an
 * event, and a queue is full when PACE_EVENTS of those have not happened. */
enum { PACE_STRIDE = 256, PACE_EVENTS = 16 };

struct yoke_plugin_queue {
    yoke_plugin_device *device;
    cl_command_queue handle;
    cl_command_queue untimed; /* what `handle` was before the first timed fence */
    uint64_t commands;
    cl_event pace[PACE_EVENTS];
    bool is_shared; /* so `handle` cannot change */
    yoke_plugin_queue *next_shared;
};

/* Waits for room, and gives the `event` argument for the next command: nearly always NULL. */
cl_event *queue_pace(yoke_plugin_queue *queue);
/* Flushes, and gives an event for the end of the queue's commands so far. */
cl_int queue_mark(cl_command_queue queue, cl_event *marker);
/* Makes the later commands of `queue` wait for those that `leader` has so far. */
cl_int queue_follow(cl_command_queue queue, cl_command_queue leader);
/* Makes the queue time its commands from now on. */
cl_int queue_start_timing(yoke_plugin_queue *queue);
void staging_memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory);

/* ---- matmul.c ---- */

/* NULL unless the `clblast` key wants it for this device. */
const yoke_matmul_extension *matmul_extension(const yoke_plugin_device *device);
/* At the device's close. */
void matmul_close(yoke_plugin_device *device);

/* ---- image.c ---- */

/* Queues a copy of which one end is an image. */
cl_int image_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                  yoke_plugin_memory *from, uint64_t from_offset);
cl_int sampler_for(yoke_plugin_device *device, uint32_t flags, cl_sampler *sampler);

/* ---- share.c ---- */

void queue_stop_sharing(yoke_plugin_queue *queue);

#endif
