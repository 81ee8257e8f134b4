/* Blocking copies to and from the device. Each caller has a stream to itself, so that callers wait
 * neither for each other nor for kernels. Large copies go through common/staging. */
#include "device.h"

#include "common/failure.h"
#include "common/staging.h"

enum {
    /* Below this the driver's own staging is as fast as ours. */
    STAGED_UPLOAD_BYTES = 4 << 20,
    /* Below this a download is not worth splitting into chunks. */
    CHUNKED_DOWNLOAD_BYTES = 512 << 10,
    MIN_CHUNK_BYTES = 128 << 10
};

typedef struct cuda_stage {
    stage base;
    CUevent done[2];
    CUstream stream; /* of a caller; helper threads use their caller's */
} cuda_stage;

/* ---- What common/staging calls, with the device's context current ---- */

static void start_thread(void *device) {
    (void)device_enter(device);
}

static int prepare_stage(void *device, stage *base) {
    (void)device;
    cuda_stage *self = (cuda_stage *)base;
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < 2 && result == CUDA_SUCCESS; i++)
        if (!self->done[i])
            result = cu.EventCreate(&self->done[i], CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS && !base->slots) {
        void *slots = NULL;
        result = cu.MemHostAlloc(&slots, (size_t)2 * STAGE_SLOT_BYTES, 0);
        base->slots = result == CUDA_SUCCESS ? slots : NULL;
    }
    return (int)result;
}

static void release_stage(void *device, stage *base) {
    (void)device;
    cuda_stage *self = (cuda_stage *)base;
    if (base->slots)
        (void)cu.MemFreeHost(base->slots);
    for (int i = 0; i < 2; i++)
        if (self->done[i])
            (void)cu.EventDestroy(self->done[i]);
    if (self->stream)
        (void)cu.StreamDestroy(self->stream);
}

static CUresult queue_bytes(const staged_copy *copy, char *host, uint64_t offset, uint64_t bytes) {
    return copy->is_upload ? cu.MemcpyHtoDAsync(copy->address + offset, host, bytes, copy->handle)
                           : cu.MemcpyDtoHAsync(host, copy->address + offset, bytes, copy->handle);
}

static int start_chunk(stage *base, int slot, const staged_copy *copy, uint64_t offset,
                       uint64_t bytes) {
    CUresult result =
        queue_bytes(copy, base->slots + (size_t)slot * STAGE_SLOT_BYTES, offset, bytes);
    if (result == CUDA_SUCCESS)
        result = cu.EventRecord(((cuda_stage *)base)->done[slot], copy->handle);
    return (int)result;
}

static int await_chunk(stage *base, int slot) {
    return (int)cu.EventSynchronize(((cuda_stage *)base)->done[slot]);
}

staging *transfer_create_staging(yoke_plugin_device *device) {
    static const staging_ops ops = {.stage_size = sizeof(cuda_stage),
                                    .min_chunk_bytes = MIN_CHUNK_BYTES,
                                    .start_thread = start_thread,
                                    .prepare = prepare_stage,
                                    .release = release_stage,
                                    .start = start_chunk,
                                    .wait = await_chunk};
    int64_t threads = device->host->setting_number(device->host, "transfer_threads");
    return staging_create(&ops, device, (unsigned)threads);
}

/* ---- Copies ---- */

static CUresult copy_in_chunks(yoke_plugin_device *device, stage *own, const staged_copy *copy) {
    CUresult result = (CUresult)staging_copy(device->staging, own, copy);
    if (result != CUDA_SUCCESS) /* no chunk may still be on its way */
        (void)cu.StreamSynchronize(copy->handle);
    return result;
}

static CUresult copy_at_once(const staged_copy *copy, char *host) {
    CUresult result = queue_bytes(copy, host, 0, copy->bytes);
    return result == CUDA_SUCCESS ? cu.StreamSynchronize(copy->handle) : result;
}

/* The driver's own staging takes some microseconds longer. */
static CUresult download_through_slot(const stage *own, const staged_copy *copy) {
    CUresult result = copy_at_once(copy, own->slots);
    if (result == CUDA_SUCCESS)
        memcpy(copy->host, own->slots, copy->bytes);
    return result;
}

static CUresult copy_the_best_way(yoke_plugin_device *device, stage *own, const staged_copy *copy,
                                  uint32_t flags) {
    bool direct =
        (flags & YOKE_TRANSFER_PINNED) || (copy->is_upload && copy->bytes < STAGED_UPLOAD_BYTES);
    if (!direct && prepare_stage(device, own) == CUDA_SUCCESS)
        return copy->bytes < CHUNKED_DOWNLOAD_BYTES ? download_through_slot(own, copy)
                                                    : copy_in_chunks(device, own, copy);
    CUresult result = copy_at_once(copy, copy->host);
    /* The driver refuses a range of which only a part is pinned. */
    if (result == CUDA_ERROR_INVALID_VALUE && prepare_stage(device, own) == CUDA_SUCCESS)
        return copy_in_chunks(device, own, copy);
    return result;
}

/* Gives a stage that has a stream, or NULL. The device's context is current. */
static yoke_status take_stage(yoke_plugin_device *device, cuda_stage **taken) {
    cuda_stage *own = (cuda_stage *)staging_take(device->staging);
    if (!own)
        return host_out_of_memory(device->host);
    CUresult result = CUDA_SUCCESS;
    if (!own->stream)
        result = cu.StreamCreateWithPriority(&own->stream, CU_STREAM_NON_BLOCKING, 0);
    if (result == CUDA_SUCCESS)
        *taken = own;
    else
        staging_return(device->staging, &own->base);
    return driver_check(device->host, result, "create a stream for copies");
}

static yoke_status transfer(yoke_plugin_device *device, staged_copy *copy, uint32_t flags) {
    CUcontext previous = device_enter(device);
    cuda_stage *own = NULL;
    yoke_status status = take_stage(device, &own);
    if (own) {
        copy->handle = own->stream;
        status = driver_check(device->host, copy_the_best_way(device, &own->base, copy, flags),
                              copy->is_upload ? "upload" : "download");
        staging_return(device->staging, &own->base);
    }
    device_leave(device, previous);
    return status;
}

yoke_status memory_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    staged_copy copy = {
        .host = (char *)from, .address = to->address + offset, .bytes = bytes, .is_upload = true};
    return transfer(device, &copy, flags);
}

yoke_status memory_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    staged_copy copy = {.host = to, .address = from->address + offset, .bytes = bytes};
    return transfer(device, &copy, flags);
}

yoke_status memory_peer_copy(yoke_plugin_device *to_device, yoke_plugin_memory *to,
                             uint64_t to_offset, yoke_plugin_device *from_device,
                             yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    CUcontext previous = device_enter(to_device);
    /* Without peer access, which may be on already or not be had, the driver goes by the host. */
    int reachable = 0;
    if (cu.DeviceCanAccessPeer(&reachable, to_device->handle, from_device->handle) ==
            CUDA_SUCCESS &&
        reachable)
        (void)cu.CtxEnablePeerAccess(from_device->context, 0);
    cuda_stage *own = NULL;
    yoke_status status = take_stage(to_device, &own);
    if (own) {
        CUresult result = cu.MemcpyPeerAsync(to->address + to_offset, to_device->context,
                                             from->address + from_offset, from_device->context,
                                             bytes, own->stream);
        if (result == CUDA_SUCCESS)
            result = cu.StreamSynchronize(own->stream);
        staging_return(to_device->staging, &own->base);
        status = driver_check(to_device->host, result, "copy between devices");
    }
    device_leave(to_device, previous);
    return status;
}
