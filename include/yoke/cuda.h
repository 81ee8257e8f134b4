/* What only the cuda backend has. It needs no CUDA header; docs/cuda.md has examples.
 *
 * Every CU_DEVICE_ATTRIBUTE_* is also a device attribute, in lower case and without that prefix:
 * "warp_size", "compute_capability_major". */
#ifndef YOKE_CUDA_H
#define YOKE_CUDA_H

#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Attributes of both devices and kernels, which can be set. A kernel's wins over its device's. */

#define YOKE_CUDA_CACHE_PREFERENCE "cache_preference"
enum {
    YOKE_CUDA_PREFER_NONE = 0,
    YOKE_CUDA_PREFER_SHARED = 1,
    YOKE_CUDA_PREFER_L1 = 2,
    YOKE_CUDA_PREFER_EQUAL = 3
};
/* The width of a bank of shared memory: 4, 8, or 0 for the default. A GPU whose width is fixed
 * accepts and ignores it. */
#define YOKE_CUDA_SHARED_BANK_BYTES "shared_bank_bytes"

/* Limits of a device, which can be set. They hold for every library that uses it in this process.
 * The printf buffer and the heap are fixed once a kernel that uses them has run. */

#define YOKE_CUDA_STACK_BYTES "stack_bytes" /* per thread */
#define YOKE_CUDA_PRINTF_BYTES "printf_bytes"
#define YOKE_CUDA_HEAP_BYTES "heap_bytes"
#define YOKE_CUDA_PENDING_LAUNCHES "pending_launches" /* made by kernels */
#define YOKE_CUDA_L2_FETCH_BYTES "l2_fetch_bytes"
#define YOKE_CUDA_PERSISTING_L2_BYTES "persisting_l2_bytes"

/* Attributes of a kernel, beside the portable "max_group_items" and "local_bytes". The latter is
 * CUDA's static shared memory; what CUDA calls local memory is private here, as in OpenCL. */

#define YOKE_CUDA_CONSTANT_BYTES "constant_bytes"
#define YOKE_CUDA_PRIVATE_BYTES "private_bytes"
#define YOKE_CUDA_REGISTERS "registers"
#define YOKE_CUDA_PTX_VERSION "ptx_version"       /* 90 for compute_90 */
#define YOKE_CUDA_BINARY_VERSION "binary_version" /* 90 for sm_90 */
#define YOKE_CUDA_CACHE_MODE_CA "cache_mode_ca"   /* 1 if it was built with -dlcm=ca */
/* Its CUfunction, valid until the program is closed. */
#define YOKE_CUDA_FUNCTION "function"

/* These can be set. A launch raises the first by itself. */
#define YOKE_CUDA_MAX_DYNAMIC_SHARED_BYTES "max_dynamic_shared_bytes"
#define YOKE_CUDA_SHARED_CARVEOUT "shared_carveout" /* percent of the L1 cache; -1: the default */
#define YOKE_CUDA_NON_PORTABLE_CLUSTERS "non_portable_clusters" /* 0 or 1 */

/* For yoke_device_extension. The functions take the `native_device` that it gives. A queue's
 * CUstream comes from yoke_queue_native, and a buffer's address from yoke_buffer_lend. */
#define YOKE_CUDA_EXTENSION "cuda"
typedef struct yoke_cuda_extension {
    size_t struct_size;
    int (*device)(void *native_device);    /* the CUdevice */
    void *(*context)(void *native_device); /* its primary CUcontext */
} yoke_cuda_extension;

#ifdef __cplusplus
}
#endif
#endif
