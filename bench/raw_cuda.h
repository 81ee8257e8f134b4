/* The raw driver's side of the benchmarks, on the device that yoke chose. Its context is current
 * only between raw_enter and raw_leave, so yoke pays for making it current, as in a plain program.
 */
#ifndef BENCH_RAW_CUDA_H
#define BENCH_RAW_CUDA_H

#include "../plugins/cuda/driver.h"
#include "harness.h"

#include <stdlib.h>
#include <yoke/cuda.h>

static CUcontext raw_context;
static CUstream raw_stream;

static inline void raw_check(CUresult result) {
    if (result != CUDA_SUCCESS)
        bench_expect(false, driver_error_text(result));
}

static inline void raw_enter(void) {
    raw_check(cu.CtxSetCurrent(raw_context));
}

static inline void raw_leave(void) {
    raw_check(cu.CtxSetCurrent(NULL));
}

/* Ends the program, with success, if there is no GPU. */
static inline yoke_context *raw_open(void) {
    yoke_context *context = bench_open("backend=cuda");
    if (!context)
        exit(EXIT_SUCCESS);
    yoke_device *device = NULL;
    const void *table = NULL;
    void *native = NULL;
    bench_check(yoke_context_device(context, NULL, &device));
    bench_check(yoke_device_extension(device, YOKE_CUDA_EXTENSION, &table, &native));
    bench_expect(!driver_start(), "the driver does not start");
    raw_context = ((const yoke_cuda_extension *)table)->context(native);
    raw_enter();
    raw_check(cu.StreamCreateWithPriority(&raw_stream, CU_STREAM_NON_BLOCKING, 0));
    raw_leave();
    return context;
}

/* It lasts as long as the context. */
static inline CUdeviceptr raw_alloc(size_t bytes) {
    CUdeviceptr address = 0;
    raw_enter();
    raw_check(cu.MemAlloc(&address, bytes));
    raw_leave();
    return address;
}

/* The very code that yoke launches. */
static inline CUfunction raw_function(yoke_kernel *kernel) {
    int64_t handle = 0;
    bench_check(yoke_kernel_attribute(kernel, NULL, YOKE_CUDA_FUNCTION, &handle));
    return as_pointer((uint64_t)handle);
}

static inline void raw_wait(void) {
    raw_check(cu.StreamSynchronize(raw_stream));
}

/* Both return when the bytes have arrived. */
static inline void raw_upload(CUdeviceptr to, const void *from, size_t bytes) {
    raw_check(cu.MemcpyHtoDAsync(to, from, bytes, raw_stream));
    raw_wait();
}

static inline void raw_download(void *to, CUdeviceptr from, size_t bytes) {
    raw_check(cu.MemcpyDtoHAsync(to, from, bytes, raw_stream));
    raw_wait();
}

#endif
