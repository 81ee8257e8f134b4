/* Queues, which are streams that do not wait for the default one, and their copies and fills. */
#include "device.h"
#include "image.h"

#include <stdlib.h>

enum { DEFAULT_STREAM = 1, PER_THREAD_STREAM = 2, FIRST_ADDRESS = 1 << 16 };

yoke_status queue_create(yoke_plugin_device *device, int priority, yoke_plugin_queue **queue) {
    yoke_plugin_queue *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    made->device = device;
    CUcontext previous = device_enter(device);
    /* CUDA's lower numbers run sooner, and it clamps them to the device's range. */
    int native = priority == INT_MIN ? INT_MAX : -priority;
    CUresult result = cu.StreamCreateWithPriority(&made->stream, CU_STREAM_NON_BLOCKING, native);
    if (result == CUDA_SUCCESS)
        *queue = made;
    else
        free(made);
    return device_done(device, previous, result, "create a stream");
}

yoke_status queue_wrap(yoke_plugin_device *device, intptr_t stream, yoke_plugin_queue **queue) {
    /* The driver takes any other number for an address, and would crash on a small one. */
    if (stream < 0 || (stream > PER_THREAD_STREAM && stream < FIRST_ADDRESS))
        return yoke_plugin_fail(
            device->host, YOKE_ERROR_ARGUMENT, 0,
            "%ld is no CUDA stream; expected its handle, or 0 for the default one", (long)stream);
    CUcontext previous = device_enter(device), owner = NULL;
    yoke_status status =
        device_done(device, previous, cu.StreamGetCtx(as_pointer((uint64_t)stream), &owner),
                    "look up a stream");
    if (status != YOKE_OK)
        return status;
    if (owner != device->context)
        return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0,
                                "the stream is not of cuda:%d's primary context",
                                device->info->dlpack_id);
    *queue = malloc(sizeof **queue);
    if (!*queue)
        return host_out_of_memory(device->host);
    **queue = (yoke_plugin_queue){
        .device = device, .stream = as_pointer((uint64_t)stream), .borrowed = true};
    return YOKE_OK;
}

int queue_captures(yoke_plugin_queue *queue) {
    CUstreamCaptureStatus capture = 0;
    CUcontext previous = device_enter(queue->device);
    CUresult result = cu.StreamIsCapturing(queue->stream, &capture);
    device_leave(queue->device, previous);
    return result == CUDA_SUCCESS && capture != 0;
}

void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
    CUcontext previous = device_enter(device);
    if (queue->bridge)
        (void)cu.EventDestroy(queue->bridge);
    if (!queue->borrowed)
        (void)cu.StreamDestroy(queue->stream);
    device_leave(device, previous);
    free(queue);
}

/* The driver starts each command as it gets it. */
yoke_status queue_flush(yoke_plugin_queue *queue) {
    (void)queue;
    return YOKE_OK;
}

yoke_status queue_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                       yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    CUcontext previous = device_enter(queue->device);
    CUdeviceptr target = to->address + to_offset, source = from->address + from_offset;
    CUresult result = to->image     ? image_copy(to->image, source, true, queue->stream)
                      : from->image ? image_copy(from->image, target, false, queue->stream)
                                    : cu.MemcpyDtoDAsync(target, source, bytes, queue->stream);
    return device_done(queue->device, previous, result, "copy device memory");
}

/* `size` is 1, 2 or 4, and divides the address. */
static CUresult fill_words(CUstream stream, CUdeviceptr to, uint64_t bytes, const void *pattern,
                           size_t size) {
    union {
        uint8_t byte;
        uint16_t half;
        uint32_t word;
    } value = {.word = 0};
    memcpy(&value, pattern, size);
    if (size == 1)
        return cu.MemsetD8Async(to, value.byte, bytes, stream);
    return size == 2 ? cu.MemsetD16Async(to, value.half, bytes / 2, stream)
                     : cu.MemsetD32Async(to, value.word, bytes / 4, stream);
}

/* The driver's fills take a pattern of at most four aligned bytes. Any other pattern is written
 * once, piece by piece, and then spread by copies that each double the filled part. */
static CUresult fill(CUstream stream, CUdeviceptr to, uint64_t bytes, const char *pattern,
                     size_t size) {
    while (size > 1 && memcmp(pattern, pattern + size / 2, size / 2) == 0)
        size /= 2;
    size_t piece = size < 4 ? size : 4;
    while (piece > 1 && to % piece != 0)
        piece /= 2;
    if (piece == size)
        return fill_words(stream, to, bytes, pattern, size);

    CUresult result = CUDA_SUCCESS;
    for (size_t done = 0; done < size && result == CUDA_SUCCESS; done += piece)
        result = fill_words(stream, to + done, piece, pattern + done, piece);
    for (uint64_t done = size; done < bytes && result == CUDA_SUCCESS; done *= 2)
        result =
            cu.MemcpyDtoDAsync(to + done, to, done < bytes - done ? done : bytes - done, stream);
    return result;
}

yoke_status queue_fill(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                       uint64_t bytes, const void *pattern, size_t pattern_size) {
    if (bytes == 0)
        return YOKE_OK;
    CUcontext previous = device_enter(queue->device);
    CUresult result = fill(queue->stream, to->address + offset, bytes, pattern, pattern_size);
    return device_done(queue->device, previous, result, "fill device memory");
}

intptr_t queue_native(yoke_plugin_queue *queue) {
    return (intptr_t)queue->stream;
}

/* DLPack's 1 and 2 are the driver's own handles for the legacy and per-thread default streams. */
yoke_status queue_order(yoke_plugin_queue *queue, intptr_t stream, yoke_order order) {
    CUstream other = as_pointer((uint64_t)stream);
    if (stream == -1 || other == queue->stream)
        return YOKE_OK;
    CUstream first = order == YOKE_ORDER_QUEUE_WAITS ? other : queue->stream;
    CUstream second = order == YOKE_ORDER_QUEUE_WAITS ? queue->stream : other;
    CUcontext previous = device_enter(queue->device);
    /* Asking is cheaper than a wait on the device, and the default stream is mostly idle. */
    if (first == as_pointer(DEFAULT_STREAM) && cu.StreamQuery(first) == CUDA_SUCCESS) {
        device_leave(queue->device, previous);
        return YOKE_OK;
    }
    CUresult result =
        queue->bridge ? CUDA_SUCCESS : cu.EventCreate(&queue->bridge, CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS)
        result = cu.EventRecord(queue->bridge, first);
    if (result == CUDA_SUCCESS)
        result = cu.StreamWaitEvent(second, queue->bridge, 0);
    return device_done(queue->device, previous, result, "order a queue with another stream");
}
