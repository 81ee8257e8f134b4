/* Sub-buffers, through which a kernel gets a buffer at an offset.
 *
 * OpenCL leaves it undefined to use a buffer and one of its sub-buffers at once, even on different
 * bytes: a driver may keep a sub-buffer as a copy. The core orders only commands that touch the
 * same bytes. So on such drivers a memory is used in turns, either whole or through its parts, and
 * each turn starts by waiting for all the queues of the one before. */
#include "opencl.h"

/* The driver keeps a released sub-buffer until the commands that use it have ended. */
static void release_regions(region **link) {
    while (*link) {
        region *part = *link;
        *link = part->next;
        clReleaseMemObject(part->handle);
        free(part);
    }
}

/* A wrapped buffer may itself be a sub-buffer, which can have none of its own. */
static cl_int create_region(const yoke_plugin_memory *memory, uint64_t offset, uint64_t bytes,
                            region **part) {
    region *made = malloc(sizeof *made);
    if (!made)
        return CL_OUT_OF_HOST_MEMORY;
    cl_mem whole = memory->whole.handle, parent = NULL;
    size_t origin = 0;
    clGetMemObjectInfo(whole, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    if (parent)
        clGetMemObjectInfo(whole, CL_MEM_OFFSET, sizeof origin, &origin, NULL);
    const cl_buffer_region range = {origin + offset, bytes};
    cl_int code = CL_SUCCESS;
    *made = (region){.serial = next_serial(), .offset = offset, .bytes = bytes};
    made->handle =
        clCreateSubBuffer(parent ? parent : whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &range, &code);
    if (code == CL_SUCCESS)
        *part = made;
    else
        free(made);
    return code;
}

cl_int parts_find(const yoke_plugin_memory *memory, region **list, uint64_t offset, uint64_t bytes,
                  size_t keep, const region **part) {
    region **link = list;
    for (size_t seen = 0; *link && ((*link)->offset != offset || (*link)->bytes != bytes); seen++) {
        if (seen == keep)
            release_regions(link);
        else
            link = &(*link)->next;
    }
    region *found = *link;
    if (found) {
        *link = found->next;
    } else {
        cl_int code = create_region(memory, offset, bytes, &found);
        if (code != CL_SUCCESS)
            return code;
    }
    found->next = *list;
    *list = found;
    *part = found;
    return CL_SUCCESS;
}

/* ---- Turns ---- */

static cl_command_queue *queues_of(const turn *self, size_t *count) {
    *count = self->queues.size / sizeof(cl_command_queue);
    return (cl_command_queue *)(void *)self->queues.data;
}

static void end_turn(turn *self) {
    size_t count = 0;
    cl_command_queue *queues = queues_of(self, &count);
    for (size_t i = 0; i < count; i++)
        clReleaseCommandQueue(queues[i]);
    text_free(&self->queues);
    if (self->start)
        clReleaseEvent(self->start);
    *self = (turn){0};
}

void parts_free(yoke_plugin_memory *memory) {
    release_regions(&memory->parts);
    release_regions(&memory->lent);
    end_turn(&memory->turn);
}

static cl_int start_turn(turn *self, cl_command_queue queue, bool uses_parts) {
    size_t count = 0;
    cl_command_queue *queues = queues_of(self, &count);
    cl_event start = NULL;
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < count && code == CL_SUCCESS; i++)
        code = queue_follow(queue, queues[i]);
    if (code == CL_SUCCESS)
        code = queue_mark(queue, &start);
    if (code == CL_SUCCESS) {
        end_turn(self);
        *self = (turn){.uses_parts = uses_parts, .start = start};
    }
    return code;
}

cl_int parts_admit(const yoke_plugin_device *device, cl_command_queue queue,
                   yoke_plugin_memory *memory, bool uses_parts) {
    if (!device->takes_turns || !memory)
        return CL_SUCCESS;
    turn *self = &memory->turn;
    cl_int code = self->uses_parts == uses_parts ? CL_SUCCESS : start_turn(self, queue, uses_parts);
    size_t count = 0;
    cl_command_queue *queues = queues_of(self, &count);
    for (size_t i = 0; i < count; i++)
        if (queues[i] == queue)
            return code;
    if (code == CL_SUCCESS && self->start)
        code = clEnqueueBarrierWithWaitList(queue, 1, &self->start, NULL);
    if (code != CL_SUCCESS)
        return code;
    text_append(&self->queues, &queue, sizeof(cl_command_queue));
    if (!self->queues.failed)
        return clRetainCommandQueue(queue);
    self->queues.failed = false;
    return CL_OUT_OF_HOST_MEMORY;
}

cl_int parts_begin(yoke_plugin_device *device, cl_command_queue queue, yoke_plugin_memory *a,
                   yoke_plugin_memory *b) {
    if (device->takes_turns)
        pthread_mutex_lock(&device->turn_lock);
    cl_int code = parts_admit(device, queue, a, false);
    return code == CL_SUCCESS ? parts_admit(device, queue, b, false) : code;
}

void parts_end(yoke_plugin_device *device) {
    if (device->takes_turns)
        pthread_mutex_unlock(&device->turn_lock);
}
