/* Staging memory and rectangular copies: the queued transfers.
 *
 * Staging memory is a buffer that the driver allocates on the host, and that stays mapped. A mapped
 * buffer may not be copied, so transfers read and write it through its address. Drivers know that
 * address for pinned, and queue such a transfer without waiting. */
#include "opencl.h"

yoke_status memory_create_staging(yoke_plugin_device *device, uint64_t bytes,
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
        staging_memory_destroy(device, made);
        return driver_check(device->host, code ? code : CL_OUT_OF_HOST_MEMORY,
                            "allocate staging memory");
    }
    *memory = made;
    *host = made->staging;
    return YOKE_OK;
}

void staging_memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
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

/* Drivers check that an origin lies within its row and its slice, and NVIDIA's that each slice is
 * whole within the buffer. So a single slice is given as rows alone, with no slice pitch. */
static yoke_plugin_rect_end find_origin(yoke_plugin_rect_end end, uint64_t slices,
                                        size_t origin[3]) {
    end.slice_pitch = slices > 1 ? end.slice_pitch : 0;
    origin[0] = end.offset % end.row_pitch;
    origin[1] = (end.slice_pitch ? end.offset % end.slice_pitch : end.offset) / end.row_pitch;
    origin[2] = end.slice_pitch ? end.offset / end.slice_pitch : 0;
    return end;
}

static cl_int enqueue_row(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    const yoke_plugin_memory *to = rect->to.memory, *from = rect->from.memory;
    if (from->staging)
        return clEnqueueWriteBuffer(queue->handle, to->whole.handle, CL_FALSE, rect->to.offset,
                                    rect->row_bytes, from->staging + rect->from.offset, 0, NULL,
                                    queue_pace(queue));
    if (to->staging)
        return clEnqueueReadBuffer(queue->handle, from->whole.handle, CL_FALSE, rect->from.offset,
                                   rect->row_bytes, to->staging + rect->to.offset, 0, NULL,
                                   queue_pace(queue));
    return clEnqueueCopyBuffer(queue->handle, from->whole.handle, to->whole.handle,
                               rect->from.offset, rect->to.offset, rect->row_bytes, 0, NULL,
                               queue_pace(queue));
}

static cl_int enqueue_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    const size_t size[3] = {rect->row_bytes, rect->rows, rect->slices}, zero[3] = {0};
    size_t to_origin[3], from_origin[3];
    const yoke_plugin_rect_end ends[] = {find_origin(rect->to, rect->slices, to_origin),
                                         find_origin(rect->from, rect->slices, from_origin)};
    const yoke_plugin_rect_end *to = &ends[0], *from = &ends[1];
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

/* NVIDIA's driver refuses a rectangle whose last slice or row would, with its pitch, pass the
 * buffer's end. It is halved until the driver takes the parts, which it always does for a single
 * row. */
static cl_int enqueue_in_parts(yoke_plugin_queue *queue, yoke_plugin_rect rect) {
    if (rect.rows == 1 && rect.slices == 1)
        return enqueue_row(queue, &rect);
    cl_int code = enqueue_rect(queue, &rect);
    if (code != CL_INVALID_VALUE)
        return code;
    yoke_plugin_rect rest = rect;
    if (rect.slices > 1) {
        rect.slices /= 2;
        rest.slices -= rect.slices;
        rest.to.offset += rect.slices * rect.to.slice_pitch;
        rest.from.offset += rect.slices * rect.from.slice_pitch;
    } else {
        rect.rows /= 2;
        rest.rows -= rect.rows;
        rest.to.offset += rect.rows * rect.to.row_pitch;
        rest.from.offset += rect.rows * rect.from.row_pitch;
    }
    code = enqueue_in_parts(queue, rect);
    return code == CL_SUCCESS ? enqueue_in_parts(queue, rest) : code;
}

yoke_status queue_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    yoke_plugin_memory *to = rect->to.memory, *from = rect->from.memory;
    cl_int code = parts_begin(queue->device, queue->handle, to->staging ? NULL : to,
                              from->staging ? NULL : from);
    if (code == CL_SUCCESS)
        code = enqueue_in_parts(queue, *rect);
    parts_end(queue->device);
    return driver_check(queue->device->host, code, "queue a rectangular copy");
}
