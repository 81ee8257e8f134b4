/* Device memory, staging memory, and the pinning of host memory. */
#include "device.h"
#include "image.h"

#include <stdlib.h>

yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory **memory) {
    yoke_plugin_memory *made = malloc(sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    *made = (yoke_plugin_memory){.owned = true};
    CUcontext previous = device_enter(device);
    CUresult result = cu.MemAlloc(&made->address, bytes);
    if (result == CUDA_SUCCESS)
        *memory = made;
    else
        free(made);
    return device_done(device, previous, result, "allocate device memory");
}

yoke_status memory_create_staging(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host) {
    yoke_plugin_memory *made = malloc(sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    CUcontext previous = device_enter(device);
    CUresult result = cu.MemHostAlloc(host, bytes, 0);
    if (result == CUDA_SUCCESS) {
        /* With unified addressing, which every 64-bit process has, the two addresses are one. */
        *made = (yoke_plugin_memory){.address = (uintptr_t)*host, .staging = true};
        *memory = made;
    } else {
        free(made);
    }
    return device_done(device, previous, result, "allocate pinned memory");
}

void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    if (memory->owned || memory->staging) {
        CUcontext previous = device_enter(device);
        if (memory->image)
            image_free(memory->image);
        (void)(memory->owned ? cu.MemFree(memory->address)
                             : cu.MemFreeHost(as_pointer(memory->address)));
        device_leave(device, previous);
    }
    free(memory);
}

/* A kernel that meets a foreign address takes the whole process's context with it, so both ends of
 * the range are checked first. */
static yoke_status check_range(const yoke_plugin_device *device, const void *pointer,
                               uint64_t bytes) {
    CUdeviceptr first = (uintptr_t)pointer;
    unsigned type = 0;
    int ordinal = 0;
    CUcontext previous = device_enter(device);
    CUresult result =
        cu.PointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, first + bytes - 1);
    if (result == CUDA_SUCCESS)
        result = cu.PointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, first);
    device_leave(device, previous);
    if (result == CUDA_ERROR_INVALID_VALUE)
        return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, result,
                                "the %llu bytes at %p are not memory that CUDA allocated; host "
                                "memory is for yoke_buffer_wrap",
                                (unsigned long long)bytes, pointer);
    if (result == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE &&
        ordinal != device->info->dlpack_id)
        return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0,
                                "the memory at %p is on cuda:%d, not on cuda:%d", pointer, ordinal,
                                device->info->dlpack_id);
    return driver_check(device->host, result, "look up a pointer");
}

yoke_status memory_wrap(yoke_plugin_device *device, void *pointer, uint64_t bytes,
                        yoke_plugin_memory **memory) {
    yoke_status status = bytes > 0 ? check_range(device, pointer, bytes) : YOKE_OK;
    if (status != YOKE_OK)
        return status;
    yoke_plugin_memory *made = malloc(sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    *made = (yoke_plugin_memory){.address = (uintptr_t)pointer};
    *memory = made;
    return YOKE_OK;
}

yoke_status memory_locate(yoke_plugin_device *device, const void *pointer, uint64_t bytes,
                          yoke_plugin_memory **memory, uint64_t *offset) {
    static yoke_plugin_memory all_addresses;
    *memory = &all_addresses;
    *offset = (uintptr_t)pointer;
    return check_range(device, pointer, bytes);
}

void *memory_pointer(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    (void)device;
    return as_pointer(memory->address);
}

yoke_status memory_info(yoke_plugin_device *device, uint64_t *free_bytes, uint64_t *total_bytes) {
    size_t available = 0;
    size_t total = 0;
    CUcontext previous = device_enter(device);
    CUresult result = cu.MemGetInfo(&available, &total);
    *free_bytes = available;
    *total_bytes = total;
    return device_done(device, previous, result, "count the free memory");
}

yoke_status host_pin(yoke_plugin_device *device, void *host, uint64_t bytes) {
    CUcontext previous = device_enter(device);
    CUresult result = cu.MemHostRegister(host, bytes, CU_MEMHOSTREGISTER_PORTABLE);
    return device_done(device, previous, result, "pin host memory");
}

void host_unpin(yoke_plugin_device *device, void *host) {
    CUcontext previous = device_enter(device);
    (void)cu.MemHostUnregister(host);
    device_leave(device, previous);
}
