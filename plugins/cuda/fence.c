/* Fences, which are events. The driver has no wait with a timeout, so waits poll. */
#include "device.h"

#include "common/workers.h"
#include <stdlib.h>
#include <time.h>

/* A wait spins at first, since a sleep overshoots by some 60 µs. Later it sleeps for a small part
 * of the time that has passed, which keeps the delay in proportion. */
enum { SPIN_NS = 2000000, SLEEP_FRACTION = 64, MAX_SLEEP_NS = 500000 };
enum { MAX_SPARE_FENCES = 256 };
/* The driver gives intervals as float milliseconds, which are exact to 0.1 µs only up to here. */
#define MAX_ORIGIN_DISTANCE_MS 1000.0F
/* The first fence that is asked has this time, so that earlier ones have one too. */
#define FIRST_TIME_NS ((uint64_t)1 << 50)

struct yoke_plugin_fence {
    yoke_plugin_fence *next_spare;
    CUevent event;
    bool timed;
    bool destroyed;             /* by the core, while it is still the origin */
    uint64_t time;              /* 0 until it is known */
    _Atomic uint64_t waited_ns; /* over all waits, so that a wait in slices spins only once */
};

static void discard(const yoke_plugin_device *device, yoke_plugin_fence *fence) {
    if (fence->event) {
        CUcontext previous = device_enter(device);
        (void)cu.EventDestroy(fence->event);
        device_leave(device, previous);
    }
    free(fence);
}

static yoke_plugin_fence *take_spare(yoke_plugin_device *device, bool timed) {
    (void)pthread_mutex_lock(&device->fence_lock);
    yoke_plugin_fence *fence = device->spare_fences[timed];
    if (fence) {
        device->spare_fences[timed] = fence->next_spare;
        device->spare_count--;
    }
    (void)pthread_mutex_unlock(&device->fence_lock);
    return fence;
}

yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **fence) {
    yoke_plugin_device *device = queue->device;
    bool timed = (flags & YOKE_FENCE_TIMED) != 0;
    yoke_plugin_fence *made = take_spare(device, timed);
    if (!made)
        made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    CUevent event = made->event;
    CUcontext previous = device_enter(device);
    CUresult result = CUDA_SUCCESS;
    if (!event)
        result = cu.EventCreate(&event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS) {
        *made = (yoke_plugin_fence){.event = event, .timed = timed};
        result = cu.EventRecord(event, queue->stream);
    }
    if (result == CUDA_SUCCESS)
        *fence = made;
    else
        discard(device, made);
    return device_done(device, previous, result, "record an event");
}

/* The caller holds fence_lock. */
static void retire(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    if (device->spare_count == MAX_SPARE_FENCES) {
        discard(device, fence);
        return;
    }
    fence->next_spare = device->spare_fences[fence->timed];
    device->spare_fences[fence->timed] = fence;
    device->spare_count++;
}

void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    (void)pthread_mutex_lock(&device->fence_lock);
    if (fence == device->origin)
        fence->destroyed = true;
    else
        retire(device, fence);
    (void)pthread_mutex_unlock(&device->fence_lock);
}

void fences_free(yoke_plugin_device *device) {
    if (device->origin)
        discard(device, device->origin);
    for (int timed = 0; timed < 2; timed++)
        for (yoke_plugin_fence *fence; (fence = take_spare(device, timed));)
            discard(device, fence);
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static CUresult poll_event(yoke_plugin_fence *fence, uint64_t timeout_ns) {
    uint64_t earlier = atomic_load_explicit(&fence->waited_ns, memory_order_relaxed);
    uint64_t start = clock_ns();
    uint64_t waited = 0;
    CUresult result = CUDA_ERROR_NOT_READY;
    while (result == CUDA_ERROR_NOT_READY && waited < timeout_ns) {
        if (earlier + waited > SPIN_NS) {
            uint64_t pause = least((earlier + waited) / SLEEP_FRACTION, MAX_SLEEP_NS);
            struct timespec sleep = {.tv_nsec = (long)least(pause, timeout_ns - waited)};
            (void)nanosleep(&sleep, NULL);
        }
        result = cu.EventQuery(fence->event);
        waited = clock_ns() - start;
    }
    atomic_store_explicit(&fence->waited_ns, earlier + waited, memory_order_relaxed);
    return result;
}

yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns) {
    CUcontext previous = device_enter(device);
    CUresult result = cu.EventQuery(fence->event);
    if (result == CUDA_ERROR_NOT_READY && timeout_ns > 0)
        result = poll_event(fence, timeout_ns);
    /* It takes a microsecond, and is what makes the driver write out kernels' printf. */
    if (result == CUDA_SUCCESS && device->prints)
        result = cu.EventSynchronize(fence->event);
    device_leave(device, previous);
    if (result == CUDA_ERROR_NOT_READY)
        return YOKE_ERROR_TIMEOUT;
    return driver_check(device->host, result, "wait for an event");
}

/* The caller holds fence_lock. */
static CUresult measure(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    yoke_plugin_fence *origin = device->origin;
    if (!origin) {
        fence->time = FIRST_TIME_NS;
        device->origin = fence;
        return CUDA_SUCCESS;
    }
    float ms = 0;
    CUresult result = cu.EventElapsedTime(&ms, origin->event, fence->event);
    if (result != CUDA_SUCCESS)
        return result;
    fence->time = origin->time + (uint64_t)(int64_t)((double)ms * 1e6);
    if (ms > MAX_ORIGIN_DISTANCE_MS || ms < -MAX_ORIGIN_DISTANCE_MS) {
        device->origin = fence;
        if (origin->destroyed)
            retire(device, origin);
    }
    return CUDA_SUCCESS;
}

yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns) {
    CUcontext previous = device_enter(device);
    (void)pthread_mutex_lock(&device->fence_lock);
    CUresult result = fence->time ? CUDA_SUCCESS : measure(device, fence);
    *ns = fence->time;
    (void)pthread_mutex_unlock(&device->fence_lock);
    return device_done(device, previous, result, "read an event's time");
}

yoke_status queue_wait(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    CUcontext previous = device_enter(queue->device);
    CUresult result = cu.StreamWaitEvent(queue->stream, fence->event, 0);
    return device_done(queue->device, previous, result, "make a stream wait for an event");
}
