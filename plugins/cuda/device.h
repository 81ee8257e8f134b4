/* The plugin's objects, and its operations, which plugin.h describes. */
#ifndef CUDA_DEVICE_H
#define CUDA_DEVICE_H

#include "common/failure.h"
#include "compilers/nvrtc/nvrtc.h"
#include "compilers/opencl_ptx/opencl_ptx.h"
#include "driver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef char device_name[256];

struct yoke_plugin_backend {
    const yoke_host *host;
    int version; /* of CUDA, as the driver has it: 12040 for 12.4 */
    yoke_device_info *infos;
    device_name *names;
    char driver[64];
    const char *languages[5];
    nvrtc nvrtc;
    opencl_ptx_tools opencl;
    phrase native_id; /* for the cache's key, of every language but OpenCL C */
};

struct yoke_plugin_device {
    const yoke_host *host;
    const yoke_plugin_backend *backend;
    const yoke_device_info *info;
    CUdevice handle;
    CUcontext context; /* the primary one, which other libraries share */
    int sm;            /* 90 for compute capability 9.0 */
    uint64_t max_grid[3];
    bool has_cooperative, has_clusters; /* kinds of launch */
    atomic_bool prints;                 /* a program that may call printf has been loaded */
    CUmodule copy_module;               /* see rect.c */
    CUfunction copy_kernel;             /* NULL if it could not be loaded */
    struct staging *staging;
    struct cublas *cublas; /* NULL until matmul.c needs it */

    pthread_mutex_t fence_lock;         /* over the three below, and each fence's time */
    yoke_plugin_fence *spare_fences[2]; /* untimed and timed */
    size_t spare_count;
    yoke_plugin_fence *origin; /* the timed fence that others are measured from */
};

struct yoke_plugin_memory {
    CUdeviceptr address;
    bool owned, staging;
    struct image *image; /* NULL for ordinary memory */
};

struct yoke_plugin_queue {
    yoke_plugin_device *device;
    CUstream stream;
    bool borrowed;  /* the stream is another library's */
    CUevent bridge; /* orders it with other libraries' streams; made on first use */
};

struct yoke_plugin_kernel {
    CUfunction function;
    const yoke_plugin_kernel_info *info;
    bool is_opencl;
    bool needs_cluster; /* it is written for clusters, and leaves their size to the launch */
    atomic_uint dynamic_shared_limit; /* what the driver lets a launch have, as last set */
    /* The driver has no call that reads these back. */
    atomic_uint cache_preference, bank_configuration;
};

/* Makes the device's context current, and returns the one to give to device_leave. */
static inline CUcontext device_enter(const yoke_plugin_device *device) {
    CUcontext previous = NULL;
    (void)cu.CtxGetCurrent(&previous);
    if (previous != device->context)
        (void)cu.CtxSetCurrent(device->context);
    return previous;
}

/* Setting no context pops the one that device_enter pushed on an empty stack. */
static inline void device_leave(const yoke_plugin_device *device, CUcontext previous) {
    if (previous != device->context)
        (void)cu.CtxSetCurrent(previous);
}

/* Leaves, and turns a result into a status. */
static inline yoke_status device_done(const yoke_plugin_device *device, CUcontext previous,
                                      CUresult result, const char *action) {
    device_leave(device, previous);
    return driver_check(device->host, result, action);
}

static inline bool is_language(const yoke_plugin_source *source, const char *language) {
    return strcmp(source->language, language) == 0;
}

/* device.c */
yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **backend,
                         const yoke_device_info **infos, size_t *count);
void backend_close(yoke_plugin_backend *backend);
yoke_status device_open(yoke_plugin_backend *backend, size_t index, yoke_plugin_device **device);
void device_close(yoke_plugin_device *device);
yoke_status device_sync(yoke_plugin_device *device);
const void *device_extension(yoke_plugin_device *device, const char *name);

/* compile.c. This note on a signature_list says that the code has kernels beyond those listed,
 * which only the driver can list. */
enum { NOTE_HAS_UNLISTED_KERNELS = 1 };
yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build);
const char *program_compiler_id(yoke_plugin_device *device, const char *language);

/* program.c */
yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count);
void program_unload(yoke_plugin_device *device, yoke_plugin_program *program);
yoke_status program_global(yoke_plugin_device *device, yoke_plugin_program *program,
                           const char *name, void **pointer, uint64_t *bytes);

/* memory.c */
yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory **memory);
void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory);
yoke_status memory_wrap(yoke_plugin_device *device, void *pointer, uint64_t bytes,
                        yoke_plugin_memory **memory);
yoke_status memory_locate(yoke_plugin_device *device, const void *pointer, uint64_t bytes,
                          yoke_plugin_memory **memory, uint64_t *offset);
void *memory_pointer(yoke_plugin_device *device, yoke_plugin_memory *memory);
yoke_status memory_info(yoke_plugin_device *device, uint64_t *free_bytes, uint64_t *total_bytes);
yoke_status host_pin(yoke_plugin_device *device, void *host, uint64_t bytes);
void host_unpin(yoke_plugin_device *device, void *host);

/* image.c */
yoke_status image_create(yoke_plugin_device *device, const yoke_plugin_image *format,
                         yoke_plugin_memory **memory);

/* transfer.c. The first returns NULL when memory runs out. */
struct staging *transfer_create_staging(yoke_plugin_device *device);
yoke_status transfer_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                            const void *from, uint64_t bytes, uint32_t flags);
yoke_status transfer_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                              uint64_t offset, uint64_t bytes, uint32_t flags);
yoke_status transfer_peer(yoke_plugin_device *to_device, yoke_plugin_memory *to, uint64_t to_offset,
                          yoke_plugin_device *from_device, yoke_plugin_memory *from,
                          uint64_t from_offset, uint64_t bytes);

/* queue.c */
yoke_status queue_create(yoke_plugin_device *device, int priority, yoke_plugin_queue **queue);
void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue);
yoke_status queue_flush(yoke_plugin_queue *queue);
yoke_status queue_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                       yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes);
yoke_status queue_fill(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                       uint64_t bytes, const void *pattern, size_t pattern_size);
yoke_status queue_wrap(yoke_plugin_device *device, intptr_t stream, yoke_plugin_queue **queue);
int queue_captures(yoke_plugin_queue *queue);
intptr_t queue_native(yoke_plugin_queue *queue);
yoke_status queue_order(yoke_plugin_queue *queue, intptr_t stream, yoke_order order);

/* rect.c */
typedef struct copy_side {
    uint64_t address, row_pitch, slice_pitch;
} copy_side;

/* The parameter of the plugin's own copy kernel. */
typedef struct copy_params {
    copy_side to, from;
    uint64_t count, row_units, rows;
    uint32_t unit, word;
} copy_params;

/* A launch of it, which points into itself. */
typedef struct copy_call {
    copy_params values;
    void *params[1];
    kernel_node_params node;
} copy_call;

void copy_kernel_load(yoke_plugin_device *device);
/* The launch that makes a graph's fill. */
void copy_kernel_fill(const yoke_plugin_device *device, const yoke_plugin_arg args[2],
                      copy_call *call);
yoke_status staging_memory_create(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host);
yoke_status queue_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect);

/* fence.c. fences_free, at the device's close, needs its context current. */
yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **fence);
void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence);
yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns);
yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns);
yoke_status fence_queue_wait(yoke_plugin_queue *queue, yoke_plugin_fence *fence);
void fences_free(yoke_plugin_device *device);

/* launch.c. kernel_allow_shared lets launches have `bytes` of dynamic shared memory if the device
 * can, and needs its context current. */
yoke_status kernel_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch);
CUresult kernel_allow_shared(const yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t bytes);
yoke_status graph_create(yoke_plugin_queue *queue, const yoke_plugin_launch *const *launches,
                         size_t count, yoke_plugin_graph **graph);
yoke_status graph_update(yoke_plugin_graph *graph, const yoke_plugin_launch *const *launches,
                         size_t count);
yoke_status graph_launch(yoke_plugin_queue *queue, yoke_plugin_graph *graph);
void graph_destroy(yoke_plugin_device *device, yoke_plugin_graph *graph);

/* attribute.c */
const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel, size_t index);
yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t *value);
yoke_status attribute_set(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t value);
yoke_status kernel_occupancy(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t group_items, uint64_t shared_bytes, uint32_t *groups);

#endif
