/* Staging memory and rectangular copies: the queued transfers.
 *
 * Staging memory is a buffer that the driver allocates on the host, and that stays mapped. A mapped
 * buffer may not be copied, so transfers read and write it through its address. Drivers know that
 * address for pinned, and queue such a transfer without waiting. */
#include "opencl.h"

yoke_status opencl_staging_create(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host) {
    yoke_plugin_memory *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    cl_int code = CL_SUCCESS;
    /* A CPU's driver needs no pinning, and a map would wait for a free worker thread. */
    if (device->info->kind == YOKE_DEVICE_CPU) {
        made->staging = malloc(bytes);
    } else {
        made->whole.handle = clCreateBuffer(
            device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
        if (code == CL_SUCCESS)
            made->staging =
                clEnqueueMapBuffer(device->uploads, made->whole.handle, CL_TRUE,
                                   CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    }
    if (!made->staging) {
        opencl_staging_destroy(device, made);
        return driver_fail(device->host, code ? code : CL_OUT_OF_HOST_MEMORY,
                           "allocate staging memory");
    }
    *memory = made;
    *host = made->staging;
    return YOKE_OK;
}

void opencl_staging_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    cl_mem handle = memory->whole.handle;
    if (!handle) {
        free(memory->staging);
    } else {
        if (memory->staging && clEnqueueUnmapMemObject(device->uploads, handle, memory->staging, 0,
                                                       NULL, NULL) == CL_SUCCESS)
            clFinish(device->uploads);
        clReleaseMemObject(handle);
    }
    free(memory);
}

/* Drivers check that each origin lies within its row and its slice. */
static void find_origin(const yoke_plugin_rect_end *end, size_t origin[3]) {
    origin[0] = end->offset % end->row_pitch;
    origin[1] = end->offset % end->slice_pitch / end->row_pitch;
    origin[2] = end->offset / end->slice_pitch;
}

static cl_int enqueue_row(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    const yoke_plugin_memory *to = rect->to.memory, *from = rect->from.memory;
    if (from->staging)
        return clEnqueueWriteBuffer(queue->handle, to->whole.handle, CL_FALSE, rect->to.offset,
                                    rect->row_bytes, from->staging + rect->from.offset, 0, NULL,
                                    queue_pace(queue));
    return clEnqueueReadBuffer(queue->handle, from->whole.handle, CL_FALSE, rect->from.offset,
                               rect->row_bytes, to->staging + rect->to.offset, 0, NULL,
                               queue_pace(queue));
}

static cl_int enqueue_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    const yoke_plugin_rect_end *to = &rect->to, *from = &rect->from;
    const size_t size[3] = {rect->row_bytes, rect->rows, rect->slices}, zero[3] = {0};
    size_t to_origin[3], from_origin[3];
    find_origin(to, to_origin);
    find_origin(from, from_origin);
    if (from->memory->staging)
        return clEnqueueWriteBufferRect(
            queue->handle, to->memory->whole.handle, CL_FALSE, to_origin, zero, size, to->row_pitch,
            to->slice_pitch, from->row_pitch, from->slice_pitch,
            from->memory->staging + from->offset, 0, NULL, queue_pace(queue));
    if (to->memory->staging)
        return clEnqueueReadBufferRect(
            queue->handle, from->memory->whole.handle, CL_FALSE, from_origin, zero, size,
            from->row_pitch, from->slice_pitch, to->row_pitch, to->slice_pitch,
            to->memory->staging + to->offset, 0, NULL, queue_pace(queue));
    return clEnqueueCopyBufferRect(queue->handle, from->memory->whole.handle,
                                   to->memory->whole.handle, from_origin, to_origin, size,
                                   from->row_pitch, from->slice_pitch, to->row_pitch,
                                   to->slice_pitch, 0, NULL, queue_pace(queue));
}

yoke_status opencl_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    yoke_plugin_memory *to = rect->to.memory, *from = rect->from.memory;
    bool is_transfer = to->staging || from->staging;
    cl_int code = parts_begin(queue->device, queue->handle, to->staging ? from : to,
                              is_transfer ? NULL : from);
    if (code == CL_SUCCESS)
        code = is_transfer && rect->rows == 1 && rect->slices == 1 ? enqueue_row(queue, rect)
                                                                   : enqueue_rect(queue, rect);
    parts_end(queue->device);
    return code == CL_SUCCESS ? YOKE_OK
                              : driver_fail(queue->device->host, code, "queue a rectangular copy");
}
