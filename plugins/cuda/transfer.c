/* Blocking copies to and from the device. Each caller has a lane to itself, so that callers neither
 * wait for each other nor for kernels; helper threads join the large copies. */
#include "device.h"
#include "stage.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>

enum {
    MAX_HELPERS = 63,
    /* Below this the driver's own staging is as fast as ours. */
    STAGED_UPLOAD_BYTES = 4 << 20,
    /* Below this a download is not worth splitting into chunks. */
    CHUNKED_DOWNLOAD_BYTES = 512 << 10,
    /* What a thread must have to do to be worth waking. */
    BYTES_PER_THREAD = 1 << 20,
    MIN_CHUNK_BYTES = 128 << 10,
    CHUNKS_PER_THREAD = 4
};

typedef struct lane {
    struct lane *next;
    CUstream stream;
    stage stage;
} lane;

/* A copy that helpers may join. It lives on its caller's stack. */
typedef struct job {
    struct job *next;
    staged_copy *copy;
    unsigned helpers, max_helpers;
} job;

typedef struct transfers {
    yoke_plugin_device *device;
    unsigned max_threads;

    pthread_mutex_t lock; /* over all below, and each job's `helpers` */
    pthread_cond_t job_posted, helper_left;
    lane *idle_lanes;
    job *jobs;
    pthread_t helpers[MAX_HELPERS];
    unsigned helper_count;
    bool closing;
} transfers;

transfers *transfers_create(yoke_plugin_device *device) {
    transfers *t = malloc(sizeof *t);
    if (t)
        *t = (transfers){
            .device = device,
            .max_threads = (unsigned)device->host->setting_number(device->host, "transfer_threads"),
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .job_posted = PTHREAD_COND_INITIALIZER,
            .helper_left = PTHREAD_COND_INITIALIZER,
        };
    return t;
}

void transfers_destroy(transfers *t) {
    (void)pthread_mutex_lock(&t->lock);
    t->closing = true;
    (void)pthread_cond_broadcast(&t->job_posted);
    (void)pthread_mutex_unlock(&t->lock);
    for (unsigned i = 0; i < t->helper_count; i++)
        (void)pthread_join(t->helpers[i], NULL);
    for (lane *l = t->idle_lanes, *next; l; l = next) {
        next = l->next;
        stage_free(&l->stage);
        (void)cu.StreamDestroy(l->stream);
        free(l);
    }
    (void)pthread_cond_destroy(&t->helper_left);
    (void)pthread_cond_destroy(&t->job_posted);
    (void)pthread_mutex_destroy(&t->lock);
    free(t);
}

/* ---- Helpers ---- */

static job *neediest_job(const transfers *t) {
    job *best = NULL;
    for (job *j = t->jobs; j; j = j->next)
        if (j->helpers < j->max_helpers && staged_copy_has_work(j->copy) &&
            (!best || j->helpers < best->helpers))
            best = j;
    return best;
}

/* One that gets no pinned memory ends at once, and the others do its share. */
static void *help(void *argument) {
    transfers *t = argument;
    stage own = {0};
    CUcontext previous = device_enter(t->device);
    bool ready = stage_prepare(&own) == CUDA_SUCCESS;
    (void)pthread_mutex_lock(&t->lock);
    while (ready && !t->closing) {
        job *j = neediest_job(t);
        if (!j) {
            (void)pthread_cond_wait(&t->job_posted, &t->lock);
            continue;
        }
        j->helpers++;
        (void)pthread_mutex_unlock(&t->lock);
        stage_work(&own, j->copy);
        (void)pthread_mutex_lock(&t->lock);
        if (--j->helpers == 0)
            (void)pthread_cond_broadcast(&t->helper_left);
    }
    (void)pthread_mutex_unlock(&t->lock);
    stage_free(&own);
    device_leave(t->device, previous);
    return NULL;
}

/* They inherit the caller's affinity. They block every signal but those that their own accesses to
 * the user's memory can raise. The caller holds the lock. */
static void start_helpers(transfers *t, unsigned count) {
    sigset_t blocked;
    sigset_t before;
    (void)sigfillset(&blocked);
    (void)sigdelset(&blocked, SIGSEGV);
    (void)sigdelset(&blocked, SIGBUS);
    (void)pthread_sigmask(SIG_BLOCK, &blocked, &before);
    while (t->helper_count < count &&
           pthread_create(&t->helpers[t->helper_count], NULL, help, t) == 0)
        (void)pthread_setname_np(t->helpers[t->helper_count++], "yoke-transfer");
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void post(transfers *t, job *j) {
    (void)pthread_mutex_lock(&t->lock);
    if (t->helper_count < j->max_helpers)
        start_helpers(t, j->max_helpers);
    j->next = t->jobs;
    t->jobs = j;
    bool needs_all = j->max_helpers == t->helper_count;
    (void)pthread_mutex_unlock(&t->lock);
    if (needs_all)
        (void)pthread_cond_broadcast(&t->job_posted);
    for (unsigned i = 0; !needs_all && i < j->max_helpers; i++)
        (void)pthread_cond_signal(&t->job_posted);
}

static void withdraw(transfers *t, job *j) {
    (void)pthread_mutex_lock(&t->lock);
    job **link = &t->jobs;
    while (*link != j)
        link = &(*link)->next;
    *link = j->next;
    while (j->helpers > 0)
        (void)pthread_cond_wait(&t->helper_left, &t->lock);
    (void)pthread_mutex_unlock(&t->lock);
}

static unsigned threads_for(const transfers *t, uint64_t bytes) {
    uint64_t threads = bytes / BYTES_PER_THREAD;
    cpu_set_t allowed;
    if (threads > 1 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        threads > (uint64_t)CPU_COUNT(&allowed))
        threads = (uint64_t)CPU_COUNT(&allowed);
    return threads < 1 ? 1 : threads < t->max_threads ? (unsigned)threads : t->max_threads;
}

/* ---- Copies ---- */

static CUresult copy_staged(transfers *t, lane *l, staged_copy *copy) {
    unsigned threads = threads_for(t, copy->bytes);
    copy->chunk_bytes = STAGE_SLOT_BYTES;
    while (copy->chunk_bytes > MIN_CHUNK_BYTES &&
           copy->chunk_bytes * threads * CHUNKS_PER_THREAD > copy->bytes)
        copy->chunk_bytes /= 2;
    job shared = {.copy = copy, .max_helpers = threads - 1};
    if (threads > 1)
        post(t, &shared);
    stage_work(&l->stage, copy);
    if (threads > 1)
        withdraw(t, &shared);
    CUresult result = atomic_load(&copy->result);
    if (result != CUDA_SUCCESS) /* no chunk may still be on its way */
        (void)cu.StreamSynchronize(copy->stream);
    return result;
}

static CUresult copy_direct(const staged_copy *copy) {
    CUresult result = copy->is_upload
                          ? cu.MemcpyHtoDAsync(copy->device, copy->host, copy->bytes, copy->stream)
                          : cu.MemcpyDtoHAsync(copy->host, copy->device, copy->bytes, copy->stream);
    return result == CUDA_SUCCESS ? cu.StreamSynchronize(copy->stream) : result;
}

/* The driver's own staging takes some microseconds longer. */
static CUresult download_through_slot(const lane *l, const staged_copy *copy) {
    CUresult result = cu.MemcpyDtoHAsync(l->stage.slots, copy->device, copy->bytes, copy->stream);
    if (result == CUDA_SUCCESS)
        result = cu.StreamSynchronize(copy->stream);
    if (result == CUDA_SUCCESS)
        memcpy(copy->host, l->stage.slots, copy->bytes);
    return result;
}

static CUresult copy_on_lane(transfers *t, lane *l, staged_copy *copy, uint32_t flags) {
    copy->stream = l->stream;
    bool direct =
        (flags & YOKE_TRANSFER_PINNED) || (copy->is_upload && copy->bytes < STAGED_UPLOAD_BYTES);
    if (!direct && stage_prepare(&l->stage) == CUDA_SUCCESS)
        return copy->bytes < CHUNKED_DOWNLOAD_BYTES ? download_through_slot(l, copy)
                                                    : copy_staged(t, l, copy);
    CUresult result = copy_direct(copy);
    /* The driver refuses a range of which only a part is pinned. */
    if (result == CUDA_ERROR_INVALID_VALUE && stage_prepare(&l->stage) == CUDA_SUCCESS)
        return copy_staged(t, l, copy);
    return result;
}

/* The device's context is current. */
static yoke_status take_lane(transfers *t, lane **taken) {
    (void)pthread_mutex_lock(&t->lock);
    lane *l = t->idle_lanes;
    if (l)
        t->idle_lanes = l->next;
    (void)pthread_mutex_unlock(&t->lock);
    if (!l) {
        l = calloc(1, sizeof *l);
        if (!l)
            return out_of_memory(t->device->host);
        CUresult result = cu.StreamCreateWithPriority(&l->stream, CU_STREAM_NON_BLOCKING, 0);
        if (result != CUDA_SUCCESS) {
            free(l);
            return driver_fail(t->device->host, result, "create a stream for copies");
        }
    }
    *taken = l;
    return YOKE_OK;
}

static void return_lane(transfers *t, lane *l) {
    (void)pthread_mutex_lock(&t->lock);
    l->next = t->idle_lanes;
    t->idle_lanes = l;
    (void)pthread_mutex_unlock(&t->lock);
}

static yoke_status transfer(yoke_plugin_device *device, staged_copy *copy, uint32_t flags) {
    CUcontext previous = device_enter(device);
    lane *l = NULL;
    yoke_status status = take_lane(device->transfers, &l);
    if (l) {
        status = driver_check(device->host, copy_on_lane(device->transfers, l, copy, flags),
                              copy->is_upload ? "upload" : "download");
        return_lane(device->transfers, l);
    }
    device_leave(device, previous);
    return status;
}

yoke_status transfer_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                            const void *from, uint64_t bytes, uint32_t flags) {
    staged_copy copy = {
        .host = (char *)from, .device = to->address + offset, .bytes = bytes, .is_upload = true};
    return transfer(device, &copy, flags);
}

yoke_status transfer_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                              uint64_t offset, uint64_t bytes, uint32_t flags) {
    staged_copy copy = {.host = to, .device = from->address + offset, .bytes = bytes};
    return transfer(device, &copy, flags);
}

yoke_status transfer_peer(yoke_plugin_device *to_device, yoke_plugin_memory *to, uint64_t to_offset,
                          yoke_plugin_device *from_device, yoke_plugin_memory *from,
                          uint64_t from_offset, uint64_t bytes) {
    CUcontext previous = device_enter(to_device);
    /* Without peer access, which may be on already or not be had, the driver goes by the host. */
    int reachable = 0;
    if (cu.DeviceCanAccessPeer(&reachable, to_device->handle, from_device->handle) ==
            CUDA_SUCCESS &&
        reachable)
        (void)cu.CtxEnablePeerAccess(from_device->context, 0);
    lane *l = NULL;
    yoke_status status = take_lane(to_device->transfers, &l);
    if (l) {
        CUresult result =
            cu.MemcpyPeerAsync(to->address + to_offset, to_device->context,
                               from->address + from_offset, from_device->context, bytes, l->stream);
        if (result == CUDA_SUCCESS)
            result = cu.StreamSynchronize(l->stream);
        return_lane(to_device->transfers, l);
        status = driver_check(to_device->host, result, "copy between devices");
    }
    device_leave(to_device, previous);
    return status;
}
