/* Queues, and the commands other than launches. */
#include "opencl.h"

yoke_status queue_create(yoke_plugin_device *device, int priority, yoke_plugin_queue **queue) {
    (void)priority; /* OpenCL 1.2 has none */
    yoke_plugin_queue *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    cl_int code = CL_SUCCESS;
    made->device = device;
    made->handle = clCreateCommandQueue(device->context, device->entry->id, 0, &code);
    if (code != CL_SUCCESS) {
        free(made);
        return driver_check(device->host, code, "make a queue");
    }
    *queue = made;
    return YOKE_OK;
}

void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
    (void)device;
    if (queue->is_shared)
        queue_stop_sharing(queue);
    for (size_t i = 0; i < PACE_EVENTS; i++)
        if (queue->pace[i])
            clReleaseEvent(queue->pace[i]);
    if (queue->untimed)
        clReleaseCommandQueue(queue->untimed);
    clReleaseCommandQueue(queue->handle);
    free(queue);
}

cl_event *queue_pace(yoke_plugin_queue *queue) {
    if (++queue->commands % PACE_STRIDE != 0)
        return NULL;
    cl_event *oldest = &queue->pace[queue->commands / PACE_STRIDE % PACE_EVENTS];
    if (*oldest) {
        clWaitForEvents(1, oldest); /* a failure is the next fence's to report */
        clReleaseEvent(*oldest);
        *oldest = NULL;
    }
    return oldest;
}

cl_int queue_mark(cl_command_queue queue, cl_event *marker) {
    cl_int code = clEnqueueMarkerWithWaitList(queue, 0, NULL, marker);
    if (code == CL_SUCCESS && (code = clFlush(queue)) != CL_SUCCESS) {
        clReleaseEvent(*marker);
        *marker = NULL;
    }
    return code;
}

cl_int queue_follow(cl_command_queue queue, cl_command_queue leader) {
    cl_event last = NULL;
    cl_int code = queue == leader ? CL_SUCCESS : queue_mark(leader, &last);
    if (last) {
        code = clEnqueueBarrierWithWaitList(queue, 1, &last, NULL);
        clReleaseEvent(last);
    }
    return code;
}

/* Timing slows every command and is fixed when an OpenCL queue is made, so a second queue takes
 * over from the first, and starts by waiting for it. */
cl_int queue_start_timing(yoke_plugin_queue *queue) {
    if (queue->untimed || queue->is_shared)
        return CL_SUCCESS;
    cl_int code = CL_SUCCESS;
    cl_command_queue timed = clCreateCommandQueue(queue->device->context, queue->device->entry->id,
                                                  CL_QUEUE_PROFILING_ENABLE, &code);
    if (code != CL_SUCCESS)
        return code;
    code = queue_follow(timed, queue->handle);
    if (code != CL_SUCCESS) {
        clReleaseCommandQueue(timed);
        return code;
    }
    queue->untimed = queue->handle;
    queue->handle = timed;
    return CL_SUCCESS;
}

yoke_status queue_flush(yoke_plugin_queue *queue) {
    return driver_check(queue->device->host, clFlush(queue->handle), "flush a queue");
}

yoke_status queue_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                       yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    cl_int code = parts_begin(queue->device, queue->handle, to, from);
    if (code == CL_SUCCESS && (to->image_size[0] || from->image_size[0]))
        code = image_copy(queue, to, to_offset, from, from_offset);
    else if (code == CL_SUCCESS)
        code = clEnqueueCopyBuffer(queue->handle, from->whole.handle, to->whole.handle, from_offset,
                                   to_offset, bytes, 0, NULL, queue_pace(queue));
    parts_end(queue->device);
    return driver_check(queue->device->host, code, "queue a copy");
}

yoke_status queue_fill(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                       uint64_t bytes, const void *pattern, size_t pattern_size) {
    cl_int code = parts_begin(queue->device, queue->handle, to, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueFillBuffer(queue->handle, to->whole.handle, pattern, pattern_size, offset,
                                   bytes, 0, NULL, queue_pace(queue));
    parts_end(queue->device);
    return driver_check(queue->device->host, code, "queue a fill");
}
