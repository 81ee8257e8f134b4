/* The parts of NVIDIA's Driver API that yoke uses, so that it builds with no toolkit.
 * tests/cuda/test_declarations.c compares them with NVIDIA's headers. */
#ifndef CUDA_API_H
#define CUDA_API_H

#include <stddef.h>

#define DRIVER_CONSTANTS(X)                                                                        \
    X(CUDA_SUCCESS, 0)                                                                             \
    X(CUDA_ERROR_INVALID_VALUE, 1)                                                                 \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                 \
    X(CUDA_ERROR_DEINITIALIZED, 4)                                                                 \
    X(CUDA_ERROR_NO_DEVICE, 100)                                                                   \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                                           \
    X(CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                                           \
    X(CUDA_ERROR_UNSUPPORTED_LIMIT, 215)                                                           \
    X(CUDA_ERROR_NVLINK_UNCORRECTABLE, 220)                                                        \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                     \
    X(CUDA_ERROR_NOT_FOUND, 500)                                                                   \
    X(CUDA_ERROR_NOT_READY, 600)                                                                   \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                             \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                              \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                        \
    X(CUDA_ERROR_ASSERT, 710)                                                                      \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                        \
    X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                                                         \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                                          \
    X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                                                       \
    X(CUDA_ERROR_INVALID_PC, 718)                                                                  \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                               \
    X(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720)                                                \
    X(CUDA_ERROR_NOT_SUPPORTED, 801)                                                               \
    X(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                                                       \
    X(CUDA_ERROR_EXTERNAL_DEVICE, 911)                                                             \
    X(CUDA_ERROR_INVALID_CLUSTER_SIZE, 912)                                                        \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                                      \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, 22)                                             \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 24)                                             \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, 56)                                             \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, 58)                                             \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95)                                                  \
    X(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 120)                                                     \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                   \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                  \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                      \
    X(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 2)                                                       \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                       \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                               \
    X(CU_FUNC_ATTRIBUTE_PTX_VERSION, 5)                                                            \
    X(CU_FUNC_ATTRIBUTE_BINARY_VERSION, 6)                                                         \
    X(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA, 7)                                                          \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                          \
    X(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 9)                                       \
    X(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, 10)                                              \
    X(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 11)                                                \
    X(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 14)                                     \
    X(CU_FUNC_CACHE_PREFER_NONE, 0)                                                                \
    X(CU_FUNC_CACHE_PREFER_SHARED, 1)                                                              \
    X(CU_FUNC_CACHE_PREFER_L1, 2)                                                                  \
    X(CU_FUNC_CACHE_PREFER_EQUAL, 3)                                                               \
    X(CU_LIMIT_STACK_SIZE, 0)                                                                      \
    X(CU_LIMIT_PRINTF_FIFO_SIZE, 1)                                                                \
    X(CU_LIMIT_MALLOC_HEAP_SIZE, 2)                                                                \
    X(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 4)                                                \
    X(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 5)                                                        \
    X(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 6)                                                        \
    X(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                                                          \
    X(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)                                                    \
    X(CU_JIT_MAX_REGISTERS, 0)                                                                     \
    X(CU_JIT_INFO_LOG_BUFFER, 3)                                                                   \
    X(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 4)                                                        \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                  \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                       \
    X(CU_JIT_OPTIMIZATION_LEVEL, 7)                                                                \
    X(CU_JIT_GENERATE_DEBUG_INFO, 11)                                                              \
    X(CU_JIT_LOG_VERBOSE, 12)                                                                      \
    X(CU_JIT_GENERATE_LINE_INFO, 13)                                                               \
    X(CU_JIT_CACHE_MODE, 14)                                                                       \
    X(CU_JIT_CACHE_OPTION_CG, 1)                                                                   \
    X(CU_JIT_CACHE_OPTION_CA, 2)                                                                   \
    X(CU_JIT_INPUT_CUBIN, 0)                                                                       \
    X(CU_JIT_INPUT_PTX, 1)                                                                         \
    X(CU_JIT_INPUT_FATBINARY, 2)                                                                   \
    X(CU_JIT_INPUT_OBJECT, 3)                                                                      \
    X(CU_JIT_INPUT_LIBRARY, 4)                                                                     \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                         \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                      \
    X(CU_MEMORYTYPE_DEVICE, 2)                                                                     \
    X(CU_MEMORYTYPE_ARRAY, 3)                                                                      \
    X(CU_RESOURCE_TYPE_ARRAY, 0)                                                                   \
    X(CU_AD_FORMAT_UNSIGNED_INT8, 1)                                                               \
    X(CU_AD_FORMAT_UNSIGNED_INT16, 2)                                                              \
    X(CU_AD_FORMAT_UNSIGNED_INT32, 3)                                                              \
    X(CU_AD_FORMAT_SIGNED_INT8, 8)                                                                 \
    X(CU_AD_FORMAT_SIGNED_INT16, 9)                                                                \
    X(CU_AD_FORMAT_SIGNED_INT32, 10)                                                               \
    X(CU_AD_FORMAT_HALF, 16)                                                                       \
    X(CU_AD_FORMAT_FLOAT, 32)                                                                      \
    X(CUDA_ARRAY3D_SURFACE_LDST, 2)                                                                \
    X(CU_TR_ADDRESS_MODE_WRAP, 0)                                                                  \
    X(CU_TR_ADDRESS_MODE_CLAMP, 1)                                                                 \
    X(CU_TR_ADDRESS_MODE_MIRROR, 2)                                                                \
    X(CU_TR_ADDRESS_MODE_BORDER, 3)                                                                \
    X(CU_TR_FILTER_MODE_POINT, 0)                                                                  \
    X(CU_TR_FILTER_MODE_LINEAR, 1)                                                                 \
    X(CU_TRSF_READ_AS_INTEGER, 1)                                                                  \
    X(CU_TRSF_NORMALIZED_COORDINATES, 2)                                                           \
    X(CU_STREAM_NON_BLOCKING, 1)                                                                   \
    X(CU_EVENT_DEFAULT, 0)                                                                         \
    X(CU_EVENT_DISABLE_TIMING, 2)                                                                  \
    X(CU_MEMHOSTREGISTER_PORTABLE, 1)

/* X(name without "cu", the symbol's version, parameters); all are in CUDA 12.0. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(Init, , (unsigned))                                                                          \
    X(DriverGetVersion, , (int *))                                                                 \
    X(GetErrorName, , (CUresult, const char **))                                                   \
    X(GetErrorString, , (CUresult, const char **))                                                 \
    X(DeviceGetCount, , (int *))                                                                   \
    X(DeviceGet, , (CUdevice *, int))                                                              \
    X(DeviceGetName, , (char *, int, CUdevice))                                                    \
    X(DeviceTotalMem, _v2, (size_t *, CUdevice))                                                   \
    X(DeviceGetAttribute, , (int *, CUdevice_attribute, CUdevice))                                 \
    X(DeviceCanAccessPeer, , (int *, CUdevice, CUdevice))                                          \
    X(DevicePrimaryCtxRetain, , (CUcontext *, CUdevice))                                           \
    X(DevicePrimaryCtxRelease, _v2, (CUdevice))                                                    \
    X(CtxGetCurrent, , (CUcontext *))                                                              \
    X(CtxSetCurrent, , (CUcontext))                                                                \
    X(CtxSynchronize, , (void))                                                                    \
    X(CtxEnablePeerAccess, , (CUcontext, unsigned))                                                \
    X(CtxGetLimit, , (size_t *, CUlimit))                                                          \
    X(CtxSetLimit, , (CUlimit, size_t))                                                            \
    X(CtxGetCacheConfig, , (CUfunc_cache *))                                                       \
    X(CtxSetCacheConfig, , (CUfunc_cache))                                                         \
    X(ModuleLoadDataEx, , (CUmodule *, const void *, unsigned, CUjit_option *, void **))           \
    X(ModuleUnload, , (CUmodule))                                                                  \
    X(ModuleGetFunction, , (CUfunction *, CUmodule, const char *))                                 \
    X(ModuleGetGlobal, _v2, (CUdeviceptr *, size_t *, CUmodule, const char *))                     \
    X(LinkCreate, _v2, (unsigned, CUjit_option *, void **, CUlinkState *))                         \
    X(LinkAddData, _v2,                                                                            \
      (CUlinkState, CUjitInputType, void *, size_t, const char *, unsigned, CUjit_option *,        \
       void **))                                                                                   \
    X(LinkComplete, , (CUlinkState, void **, size_t *))                                            \
    X(LinkDestroy, , (CUlinkState))                                                                \
    X(FuncGetAttribute, , (int *, CUfunction_attribute, CUfunction))                               \
    X(FuncSetAttribute, , (CUfunction, CUfunction_attribute, int))                                 \
    X(FuncSetCacheConfig, , (CUfunction, CUfunc_cache))                                            \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, , (int *, CUfunction, int, size_t))               \
    X(LaunchKernel, ,                                                                              \
      (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, \
       void **, void **))                                                                          \
    X(LaunchKernelEx, , (const CUlaunchConfig *, CUfunction, void **, void **))                    \
    X(OccupancyMaxActiveClusters, , (int *, CUfunction, const CUlaunchConfig *))                   \
    X(OccupancyMaxPotentialClusterSize, , (int *, CUfunction, const CUlaunchConfig *))             \
    X(MemGetInfo, _v2, (size_t *, size_t *))                                                       \
    X(MemAlloc, _v2, (CUdeviceptr *, size_t))                                                      \
    X(MemFree, _v2, (CUdeviceptr))                                                                 \
    X(MemHostAlloc, , (void **, size_t, unsigned))                                                 \
    X(MemFreeHost, , (void *))                                                                     \
    X(MemHostRegister, _v2, (void *, size_t, unsigned))                                            \
    X(MemHostUnregister, , (void *))                                                               \
    X(PointerGetAttribute, , (void *, CUpointer_attribute, CUdeviceptr))                           \
    X(MemcpyAsync, , (CUdeviceptr, CUdeviceptr, size_t, CUstream))                                 \
    X(MemcpyHtoDAsync, _v2, (CUdeviceptr, const void *, size_t, CUstream))                         \
    X(MemcpyDtoHAsync, _v2, (void *, CUdeviceptr, size_t, CUstream))                               \
    X(MemcpyDtoDAsync, _v2, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                          \
    X(MemcpyPeerAsync, , (CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream))       \
    X(MemsetD8Async, , (CUdeviceptr, unsigned char, size_t, CUstream))                             \
    X(MemsetD16Async, , (CUdeviceptr, unsigned short, size_t, CUstream))                           \
    X(MemsetD32Async, , (CUdeviceptr, unsigned, size_t, CUstream))                                 \
    X(Memcpy3DAsync, _v2, (const CUDA_MEMCPY3D *, CUstream))                                       \
    X(Array3DCreate, _v2, (CUarray *, const CUDA_ARRAY3D_DESCRIPTOR *))                            \
    X(ArrayDestroy, , (CUarray))                                                                   \
    X(TexObjectCreate, ,                                                                           \
      (CUtexObject *, const CUDA_RESOURCE_DESC *, const CUDA_TEXTURE_DESC *,                       \
       const CUDA_RESOURCE_VIEW_DESC *))                                                           \
    X(TexObjectDestroy, , (CUtexObject))                                                           \
    X(SurfObjectCreate, , (CUsurfObject *, const CUDA_RESOURCE_DESC *))                            \
    X(SurfObjectDestroy, , (CUsurfObject))                                                         \
    X(StreamCreateWithPriority, , (CUstream *, unsigned, int))                                     \
    X(StreamDestroy, _v2, (CUstream))                                                              \
    X(StreamSynchronize, , (CUstream))                                                             \
    X(StreamQuery, , (CUstream))                                                                   \
    X(StreamGetCtx, , (CUstream, CUcontext *))                                                     \
    X(StreamIsCapturing, , (CUstream, CUstreamCaptureStatus *))                                    \
    X(StreamWaitEvent, , (CUstream, CUevent, unsigned))                                            \
    X(EventCreate, , (CUevent *, unsigned))                                                        \
    X(EventDestroy, _v2, (CUevent))                                                                \
    X(EventRecord, , (CUevent, CUstream))                                                          \
    X(EventQuery, , (CUevent))                                                                     \
    X(EventSynchronize, , (CUevent))                                                               \
    X(EventElapsedTime, , (float *, CUevent, CUevent))                                             \
    X(GraphCreate, , (CUgraph *, unsigned))                                                        \
    X(GraphDestroy, , (CUgraph))                                                                   \
    X(GraphAddKernelNode, _v2,                                                                     \
      (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_KERNEL_NODE_PARAMS *))      \
    X(GraphInstantiateWithFlags, , (CUgraphExec *, CUgraph, unsigned long long))                   \
    X(GraphExecKernelNodeSetParams, _v2,                                                           \
      (CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS *))                                 \
    X(GraphLaunch, , (CUgraphExec, CUstream))                                                      \
    X(GraphExecDestroy, , (CUgraphExec))

/* Deprecated, so a later driver may lack them. */
#define DRIVER_BANK_FUNCTIONS(X)                                                                   \
    X(CtxGetSharedMemConfig, , (CUsharedconfig *))                                                 \
    X(CtxSetSharedMemConfig, , (CUsharedconfig))                                                   \
    X(FuncSetSharedMemConfig, , (CUfunction, CUsharedconfig))

/* From CUDA 12.4. */
#define DRIVER_REFLECTION_FUNCTIONS(X)                                                             \
    X(ModuleGetFunctionCount, , (unsigned *, CUmodule))                                            \
    X(ModuleEnumerateFunctions, , (CUfunction *, unsigned, CUmodule))                              \
    X(FuncGetName, , (const char **, CUfunction))                                                  \
    X(FuncGetParamInfo, , (CUfunction, size_t, size_t *, size_t *))

typedef struct kernel_node_params {
    struct CUfunc_st *function;
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    void **params;
    void **extra;
    void *kernel;
    void *context;
} kernel_node_params;

typedef struct launch_attribute {
    unsigned id;
    _Alignas(8) unsigned value[16]; /* a union; yoke's attributes have one number, or three */
} launch_attribute;

typedef struct launch_config {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    struct CUstream_st *stream;
    launch_attribute *attributes;
    unsigned attribute_count;
} launch_config;

typedef struct copy_end {
    size_t x_bytes, y, z, level;
    unsigned memory_type;
    void *host;
    unsigned long long device;
    struct CUarray_st *array;
    void *reserved;
    size_t pitch, height;
} copy_end;

typedef struct copy_3d {
    copy_end from, to;
    size_t row_bytes, rows, slices;
} copy_3d;

typedef struct array_description {
    size_t size[3]; /* a depth of 0 makes two dimensions */
    unsigned format, channels, flags;
} array_description;

typedef struct resource_description {
    unsigned type;
    struct CUarray_st *array; /* the start of a union */
    int rest_of_union[30];
    unsigned flags;
} resource_description;

typedef struct texture_description {
    unsigned address_modes[3], filter_mode, flags;
    int rest[21]; /* for mipmaps, and the border's colour */
} texture_description;

/* The test that compares has NVIDIA's own. */
#ifndef CUDA_VERSION
#define DECLARE_CONSTANT(name, value) name = (value),
enum { DRIVER_CONSTANTS(DECLARE_CONSTANT) };
#undef DECLARE_CONSTANT

typedef unsigned CUresult, CUdevice_attribute, CUfunction_attribute, CUpointer_attribute, CUlimit,
    CUfunc_cache, CUsharedconfig, CUstreamCaptureStatus, CUjit_option, CUjitInputType;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
typedef unsigned long long CUtexObject, CUsurfObject;
typedef struct CUarray_st *CUarray;
typedef struct CUDA_RESOURCE_VIEW_DESC_st CUDA_RESOURCE_VIEW_DESC;
typedef copy_3d CUDA_MEMCPY3D;
typedef array_description CUDA_ARRAY3D_DESCRIPTOR;
typedef resource_description CUDA_RESOURCE_DESC;
typedef texture_description CUDA_TEXTURE_DESC;
typedef launch_config CUlaunchConfig;
typedef kernel_node_params CUDA_KERNEL_NODE_PARAMS;
#endif

#endif
