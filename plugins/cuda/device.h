/* The cuda plugin's objects, and what its files share. */
#ifndef CUDA_DEVICE_H
#define CUDA_DEVICE_H

#include "common/failure.h"
#include "common/operations.h"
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
    bool borrowed;           /* the stream is another library's */
    CUevent bridge;          /* orders it with other libraries' streams; made on first use */
    bool after_large_upload; /* a queued one, since the last queued download */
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

/* This note on a signature_list says that the code has kernels beyond those listed, which only the
 * driver can list. */
enum { NOTE_HAS_UNLISTED_KERNELS = 1 };

/* transfer.c. NULL when memory runs out. */
struct staging *transfer_create_staging(yoke_plugin_device *device);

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

/* The rest need the device's context current. */

/* launch.c: lets launches have `bytes` of dynamic shared memory, if the device can. */
CUresult kernel_allow_shared(const yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t bytes);

/* fence.c and matmul.c, for the device's close. */
void fences_free(yoke_plugin_device *device);
void matmul_close(yoke_plugin_device *device);

extern const yoke_matmul_extension matmul_extension;

#endif
