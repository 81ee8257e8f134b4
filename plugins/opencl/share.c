/* Shares buffers and queues with other libraries, as yoke/opencl.h describes. */
#include "opencl.h"

#include <inttypes.h>
#include <yoke/opencl.h>

/* DLPack's numbers for "no stream" and the default streams, which are no handles. */
static bool is_handle(intptr_t stream) {
    return stream < -1 || stream > 2;
}

static cl_command_queue queue_of(intptr_t stream) {
    return (cl_command_queue)stream; /* NOLINT(performance-no-int-to-ptr) */
}

static yoke_status refuse(const yoke_plugin_device *device, const char *reason) {
    return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0, "opencl: %s", reason);
}

/* ---- Memory ---- */

yoke_status memory_wrap(yoke_plugin_device *device, void *pointer, uint64_t bytes,
                        yoke_plugin_memory **memory) {
    cl_mem handle = pointer;
    cl_context context = NULL;
    cl_mem_object_type type = 0;
    size_t size = 0;
    clGetMemObjectInfo(handle, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, NULL);
    clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (context != device->context)
        return refuse(device, "the cl_mem belongs to another OpenCL context: make it in the "
                              "device's, which yoke/opencl.h gives");
    if (type != CL_MEM_OBJECT_BUFFER)
        return refuse(device, "the cl_mem is an image or a pipe; expected a buffer");
    if (size < bytes)
        return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0,
                                "opencl: the cl_mem has %zu bytes; expected at least %" PRIu64,
                                size, bytes);
    *memory = memory_new(size);
    if (!*memory)
        return host_out_of_memory(device->host);
    clRetainMemObject(handle);
    (*memory)->whole.handle = handle;
    return YOKE_OK;
}

void *memory_pointer(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    (void)device;
    return memory->whole.handle;
}

yoke_status memory_handle(yoke_plugin_device *device, yoke_plugin_memory *memory, uint64_t offset,
                          uint64_t bytes, void **handle) {
    uint64_t alignment = device->info->offset_alignment;
    *handle = NULL;
    if (bytes == 0)
        return YOKE_OK;
    if (alignment && offset % alignment != 0)
        return yoke_plugin_fail(device->host, YOKE_ERROR_UNSUPPORTED, 0,
                                "opencl: the view starts at byte %" PRIu64 ", and a cl_mem on %s "
                                "only at a multiple of %" PRIu64 ": lend the whole buffer, and "
                                "give the offset to the other library",
                                offset, device->info->name, alignment);
    const region *part = &memory->whole;
    cl_int code = offset ? parts_find(memory, &memory->lent, offset, bytes, SIZE_MAX, &part) : 0;
    if (code != CL_SUCCESS)
        return driver_check(device->host, code, "make a sub-buffer");
    *handle = part->handle;
    return YOKE_OK;
}

/* ---- Queues ---- */

static void add_shared(yoke_plugin_queue *queue) {
    yoke_plugin_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    queue->is_shared = true;
    queue->next_shared = device->shared_queues;
    device->shared_queues = queue;
    pthread_mutex_unlock(&device->lock);
}

void queue_stop_sharing(yoke_plugin_queue *queue) {
    pthread_mutex_lock(&queue->device->lock);
    yoke_plugin_queue **link = &queue->device->shared_queues;
    while (*link != queue)
        link = &(*link)->next_shared;
    *link = queue->next_shared;
    pthread_mutex_unlock(&queue->device->lock);
}

/* The first timed fence replaces the handle, which cannot be done once another library has it. So
 * timing is turned on before the handle is given out. */
intptr_t queue_native(yoke_plugin_queue *queue) {
    if (!queue->is_shared) {
        (void)queue_start_timing(queue);
        add_shared(queue);
    }
    return (intptr_t)queue->handle;
}

static yoke_status check_stream(const yoke_plugin_device *device, intptr_t stream) {
    if (!is_handle(stream))
        return refuse(device, "OpenCL has no default stream; expected a cl_command_queue");
    cl_command_queue handle = queue_of(stream);
    cl_device_id id = NULL;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL);
    clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (context != device->context || id != device->entry->id)
        return refuse(device, "the cl_command_queue belongs to another OpenCL context: make it in "
                              "the device's, which yoke/opencl.h gives");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return refuse(device, "the cl_command_queue runs out of order; expected an in-order one");
    return YOKE_OK;
}

yoke_status queue_wrap(yoke_plugin_device *device, intptr_t stream, yoke_plugin_queue **queue) {
    yoke_status status = check_stream(device, stream);
    if (status != YOKE_OK)
        return status;
    *queue = calloc(1, sizeof **queue);
    if (!*queue)
        return host_out_of_memory(device->host);
    (*queue)->device = device;
    (*queue)->handle = queue_of(stream);
    clRetainCommandQueue((*queue)->handle);
    add_shared(*queue);
    return YOKE_OK;
}

static cl_int order_with(const yoke_plugin_queue *queue, cl_command_queue other, yoke_order order) {
    return order == YOKE_ORDER_QUEUE_WAITS ? queue_follow(queue->handle, other)
                                           : queue_follow(other, queue->handle);
}

yoke_status queue_order(yoke_plugin_queue *queue, intptr_t stream, yoke_order order) {
    yoke_plugin_device *device = queue->device;
    cl_int code = CL_SUCCESS;
    if (is_handle(stream)) {
        yoke_status status = check_stream(device, stream);
        if (status != YOKE_OK)
            return status;
        code = order_with(queue, queue_of(stream), order);
    } else {
        pthread_mutex_lock(&device->lock);
        for (const yoke_plugin_queue *other = device->shared_queues; other && code == CL_SUCCESS;
             other = other->next_shared)
            code = order_with(queue, other->handle, order);
        pthread_mutex_unlock(&device->lock);
    }
    return driver_check(device->host, code, "order two queues");
}

/* It waits for markers, so that it holds no lock meanwhile. */
yoke_status device_sync(yoke_plugin_device *device) {
    text markers = {0};
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&device->lock);
    for (const yoke_plugin_queue *queue = device->shared_queues; queue && code == CL_SUCCESS;
         queue = queue->next_shared) {
        cl_event marker = NULL;
        code = queue_mark(queue->handle, &marker);
        if (code == CL_SUCCESS)
            text_append(&markers, &marker, sizeof(cl_event));
        if (code == CL_SUCCESS && markers.failed) {
            clReleaseEvent(marker);
            code = CL_OUT_OF_HOST_MEMORY;
        }
    }
    pthread_mutex_unlock(&device->lock);
    const cl_event *events = (const cl_event *)(void *)markers.data;
    for (size_t i = 0; i < markers.size / sizeof(cl_event); i++) {
        if (code == CL_SUCCESS)
            code = clWaitForEvents(1, &events[i]);
        clReleaseEvent(events[i]);
    }
    text_free(&markers);
    return command_check(device, code, "wait for the shared queues");
}

/* ---- The extension ---- */

static void *platform_of(void *device) {
    return ((yoke_plugin_device *)device)->entry->platform;
}

static void *id_of(void *device) {
    return ((yoke_plugin_device *)device)->entry->id;
}

static void *context_of(void *device) {
    return ((yoke_plugin_device *)device)->context;
}

const void *device_extension(yoke_plugin_device *device, const char *name) {
    if (strcmp(name, YOKE_MATMUL_EXTENSION) == 0)
        return matmul_extension(device);
    static const yoke_opencl_extension table = {sizeof table, platform_of, id_of, context_of};
    return strcmp(name, YOKE_OPENCL_EXTENSION) == 0 ? &table : NULL;
}
