/* Device memory, and blocking transfers. */
#include "opencl.h"

#include <inttypes.h>

uint64_t next_serial(void) {
    static atomic_uint_fast64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

static void CL_CALLBACK free_host(cl_mem handle, void *host) {
    (void)handle;
    free(host);
}

/* Allocates the bytes on the host. A transfer is then a memcpy, which need not wait for one of the
 * driver's busy threads. */
static cl_int create_in_place(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    size_t alignment = device->info->offset_alignment;
    void *host = NULL;
    if (posix_memalign(&host, alignment < 256 ? 256 : alignment, memory->whole.bytes) != 0)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_int code = CL_SUCCESS;
    cl_mem handle = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   memory->whole.bytes, host, &code);
    if (code == CL_SUCCESS)
        code = clSetMemObjectDestructorCallback(handle, free_host, host);
    if (code != CL_SUCCESS) {
        if (handle)
            clReleaseMemObject(handle);
        free(host);
        return code;
    }
    memory->whole.handle = handle;
    memory->host = host;
    return CL_SUCCESS;
}

/* Copies between `host` and the memory, and waits. A blocking write promises only that `host` is
 * free again; its event says that the bytes have arrived, for the commands of other queues. */
static cl_int transfer(yoke_plugin_device *device, yoke_plugin_memory *memory, uint64_t offset,
                       void *host, uint64_t bytes, bool is_upload) {
    cl_command_queue queue = is_upload ? device->uploads : device->downloads;
    cl_mem handle = memory->whole.handle;
    cl_bool blocks = !device->takes_turns;
    cl_event done = NULL;
    cl_int code = parts_begin(device, queue, memory, NULL);
    if (code == CL_SUCCESS && is_upload)
        code = clEnqueueWriteBuffer(queue, handle, blocks, offset, bytes, host, 0, NULL, &done);
    else if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(queue, handle, blocks, offset, bytes, host, 0, NULL,
                                   blocks ? NULL : &done);
    parts_end(device);
    if (code == CL_SUCCESS && done) {
        code = clWaitForEvents(1, &done);
        clReleaseEvent(done);
    }
    return code;
}

/* Drivers allocate at a buffer's first use. Writing one byte makes a lack of memory show here,
 * where the core can still make room. */
static cl_int create_on_device(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    cl_int code = CL_SUCCESS;
    cl_mem handle =
        clCreateBuffer(device->context, CL_MEM_READ_WRITE, memory->whole.bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    memory->whole.handle = handle;
    code = transfer(device, memory, 0, &(char){0}, 1, true);
    if (code != CL_SUCCESS) {
        parts_free(memory);
        clReleaseMemObject(handle);
    }
    return code;
}

yoke_plugin_memory *memory_new(uint64_t bytes) {
    yoke_plugin_memory *memory = calloc(1, sizeof *memory);
    if (memory)
        memory->whole = (region){.serial = next_serial(), .bytes = bytes};
    return memory;
}

static yoke_status no_room(yoke_plugin_device *device, cl_int code, uint64_t bytes) {
    if (code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_INVALID_BUFFER_SIZE) {
        yoke_status status = command_check(device, code, "allocate memory");
        if (status == YOKE_ERROR_DEVICE_LOST || code != CL_OUT_OF_RESOURCES)
            return status;
    }
    return yoke_plugin_fail(device->host, YOKE_ERROR_DEVICE_MEMORY, code,
                            "%s has no room for %" PRIu64 " bytes (it has %" PRIu64
                            " in all, and at most %" PRIu64 " in one buffer)",
                            device->info->name, bytes, device->info->memory_bytes,
                            device->info->max_allocation_bytes);
}

yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes, yoke_plugin_memory **memory) {
    if (bytes > device->info->memory_bytes || (size_t)bytes != bytes)
        return no_room(device, CL_INVALID_BUFFER_SIZE, bytes);
    yoke_plugin_memory *made = memory_new(bytes);
    if (!made)
        return host_out_of_memory(device->host);
    cl_int code = device->info->flags & YOKE_DEVICE_SHARES_HOST_MEMORY
                      ? create_in_place(device, made)
                      : create_on_device(device, made);
    if (code != CL_SUCCESS) {
        free(made);
        return no_room(device, code, bytes);
    }
    *memory = made;
    return YOKE_OK;
}

yoke_status memory_import(yoke_plugin_device *device, void *host, uint64_t bytes,
                          yoke_access access, yoke_plugin_memory **memory) {
    if (!(device->info->flags & YOKE_DEVICE_SHARES_HOST_MEMORY) ||
        bytes > device->info->max_allocation_bytes)
        return yoke_plugin_fail(device->host, YOKE_ERROR_UNSUPPORTED, 0,
                                "%s cannot work on %" PRIu64 " bytes of host memory in place",
                                device->info->name, bytes);
    yoke_plugin_memory *made = memory_new(bytes);
    if (!made)
        return host_out_of_memory(device->host);
    cl_mem_flags flags = access == YOKE_READ ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int code = CL_SUCCESS;
    made->host = host;
    made->whole.handle =
        clCreateBuffer(device->context, flags | CL_MEM_USE_HOST_PTR, bytes, host, &code);
    if (code != CL_SUCCESS) {
        free(made);
        return driver_check(device->host, code, "use host memory in place");
    }
    *memory = made;
    return YOKE_OK;
}

void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    if (memory->staging) {
        staging_memory_destroy(device, memory);
        return;
    }
    parts_free(memory);
    clReleaseMemObject(memory->whole.handle);
    free(memory);
}

yoke_status memory_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    (void)flags;
    if (to->host) {
        memcpy(to->host + offset, from, bytes);
        return YOKE_OK;
    }
    cl_int code = transfer(device, to, offset, (void *)from, bytes, true);
    return command_check(device, code, "upload");
}

yoke_status memory_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    (void)flags;
    if (from->host) {
        memcpy(to, from->host + offset, bytes);
        return YOKE_OK;
    }
    cl_int code = transfer(device, from, offset, to, bytes, false);
    return command_check(device, code, "download");
}
