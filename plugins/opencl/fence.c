/* Fences. Each is the event of an OpenCL marker. OpenCL has no wait with a timeout, so a wait
 * sleeps until the event's callback comes. It also polls, since some drivers call back milliseconds
 * late. */
#include "opencl.h"

#include "common/workers.h"
#include <sched.h>

enum {
    GPU_SPIN_NS = 200000, /* a CPU device needs the core that spinning would take */
    SHORTEST_NAP_NS = 50000,
    LONGEST_NAP_NS = 2000000,
    NAPS_PER_WAIT = 16 /* a late callback adds at most this part of the time waited */
};

struct yoke_plugin_fence {
    cl_event event;
    atomic_bool has_callback;
};

/* Shared by all fences, because a callback may come after its fence and device are gone. */
static pthread_mutex_t bell_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t bell = PTHREAD_COND_INITIALIZER;
static atomic_uint rings;

static void CL_CALLBACK ring(cl_event event, cl_int state, void *user) {
    (void)event, (void)state, (void)user;
    pthread_mutex_lock(&bell_lock);
    rings++;
    pthread_mutex_unlock(&bell_lock);
    pthread_cond_broadcast(&bell);
}

static void nap(unsigned rings_heard, uint64_t until_ns) {
    pthread_mutex_lock(&bell_lock);
    if (rings == rings_heard)
        wait_until(&bell, &bell_lock, until_ns);
    pthread_mutex_unlock(&bell_lock);
}

/* CL_COMPLETE, a negative error code, or a positive state of work in progress. */
static cl_int state_of(cl_event event) {
    cl_int state = CL_QUEUED;
    cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return code == CL_SUCCESS ? state : code;
}

static uint64_t nap_length(uint64_t waited, uint64_t left) {
    uint64_t length = SHORTEST_NAP_NS + waited / NAPS_PER_WAIT;
    if (length > LONGEST_NAP_NS)
        length = LONGEST_NAP_NS;
    return length < left ? length : left;
}

static cl_int wait_until_timeout(const yoke_plugin_device *device, yoke_plugin_fence *fence,
                                 uint64_t timeout_ns) {
    const uint64_t spin_ns = device->info->kind == YOKE_DEVICE_CPU ? 0 : GPU_SPIN_NS;
    const uint64_t start = clock_ns();
    for (;;) {
        unsigned rings_heard = rings;
        cl_int state = state_of(fence->event);
        uint64_t waited = clock_ns() - start;
        if (state <= CL_COMPLETE || waited >= timeout_ns)
            return state;
        if (waited < spin_ns)
            sched_yield();
        else if (!atomic_exchange(&fence->has_callback, true))
            clSetEventCallback(fence->event, CL_COMPLETE, ring, NULL); /* or polling will do */
        else
            nap(rings_heard, start + waited + nap_length(waited, timeout_ns - waited));
    }
}

static cl_int wait_forever(cl_event event) {
    cl_int code = clWaitForEvents(1, &event);
    cl_int state = state_of(event);
    return state < 0 ? state : code;
}

yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns) {
    cl_int state = timeout_ns == YOKE_FOREVER ? wait_forever(fence->event)
                                              : wait_until_timeout(device, fence, timeout_ns);
    if (state < 0)
        return command_check(device, state, "finish the queued commands");
    return state == CL_COMPLETE ? YOKE_OK : YOKE_ERROR_TIMEOUT;
}

yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **fence) {
    yoke_plugin_fence *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(queue->device->host);
    cl_int code = flags & YOKE_FENCE_TIMED ? queue_start_timing(queue) : CL_SUCCESS;
    if (code == CL_SUCCESS)
        code = queue_mark(queue->handle, &made->event);
    if (code != CL_SUCCESS) {
        fence_destroy(queue->device, made);
        /* After a kernel's fault, this may be the first call that the driver refuses. */
        return command_check(queue->device, code, "mark a queue");
    }
    *fence = made;
    return YOKE_OK;
}

void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    (void)device;
    if (fence->event)
        clReleaseEvent(fence->event);
    free(fence);
}

yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns) {
    cl_int code =
        clGetEventProfilingInfo(fence->event, CL_PROFILING_COMMAND_END, sizeof *ns, ns, NULL);
    if (code == CL_PROFILING_INFO_NOT_AVAILABLE)
        return device->host->fail(YOKE_ERROR_UNSUPPORTED, code,
                                  "opencl: a wrapped queue has no times unless it was made with "
                                  "CL_QUEUE_PROFILING_ENABLE");
    return driver_check(device->host, code, "read the time of an event");
}

yoke_status queue_wait(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    /* Waiting for an event that has failed would fail this queue's commands too. */
    if (state_of(fence->event) <= CL_COMPLETE)
        return YOKE_OK;
    cl_int code = clEnqueueBarrierWithWaitList(queue->handle, 1, &fence->event, queue_pace(queue));
    return driver_check(queue->device->host, code, "order two queues");
}
