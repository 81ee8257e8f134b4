/* What only the opencl backend has: OpenCL's own handles, so that a library such as CLBlast works
 * on yoke's data with no copy. It needs no OpenCL header; docs/opencl.md has examples.
 *
 * On this backend the calls of yoke.h that share memory and streams take these handles:
 *
 *     yoke_buffer_lend          gives a cl_mem as its pointer; for a view, a sub-buffer
 *     yoke_buffer_wrap_native   takes a cl_mem of the device's context
 *     yoke_queue_native         gives a cl_command_queue as its stream
 *     yoke_queue_wrap_native    takes an in-order cl_command_queue of the device's context
 *
 * OpenCL has no default stream. Instead, yoke orders its use of a lent or wrapped buffer with every
 * open queue that yoke_queue_native has given out or yoke_queue_wrap_native has taken in. Finish
 * the work on any other queue before yoke uses the buffer.
 *
 * yoke retains the handles that you give it. Do not release those that it gives you. */
#ifndef YOKE_OPENCL_H
#define YOKE_OPENCL_H

#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Attributes of a device that give two of the handles below as numbers, for other languages. */
#define YOKE_OPENCL_CONTEXT "context"
#define YOKE_OPENCL_DEVICE "device"

/* For yoke_device_extension. The functions take the `native_device` that it gives, and their
 * results last until the yoke context is closed. Each device has an OpenCL context of its own. */
#define YOKE_OPENCL_EXTENSION "opencl"
typedef struct yoke_opencl_extension {
    size_t struct_size;
    void *(*platform)(void *native_device); /* the cl_platform_id */
    void *(*device)(void *native_device);   /* the cl_device_id */
    void *(*context)(void *native_device);  /* the cl_context */
} yoke_opencl_extension;

#ifdef __cplusplus
}
#endif
#endif
