/* One thread's memcpy is several times slower than the bus, so a large transfer is cut into parts
 * with a thread each. A part alternates between two slots: the bus moves one while the thread
 * copies the other. */
#include "transfer.h"

#include "device.h"
#include "recorder.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define SLOT_BYTES (2 * MIB)
#define LEAST_PART_BYTES (8 * MIB)
#define MAX_PARTS 8

/* Uploads and downloads use one queue family, so a stager serves both. */
typedef struct stager {
    struct stager *next;
    block slots;
    recorder recorders[2];
    uint64_t values[2]; /* on the lane, of the copies in flight; or 0 */
} stager;

typedef struct part {
    yoke_plugin_device *device;
    lane *lane;
    const unsigned char *source; /* an upload's */
    unsigned char *target;       /* a download's */
    VkBuffer buffer;
    uint64_t offset, bytes;
    stager *stager;
    VkResult result;
} part;

static void stager_destroy(yoke_plugin_device *device, stager *self) {
    recorder_deinit(&self->recorders[0]);
    recorder_deinit(&self->recorders[1]);
    block_destroy(device, &self->slots);
    free(self);
}

static VkResult stager_take(yoke_plugin_device *device, stager **taken) {
    pthread_mutex_lock(&device->lock);
    stager *self = device->idle_stagers;
    if (self)
        device->idle_stagers = self->next;
    pthread_mutex_unlock(&device->lock);
    *taken = self;
    if (self)
        return VK_SUCCESS;
    self = calloc(1, sizeof *self);
    if (!self)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = block_create(device, BLOCK_STAGING, 2 * SLOT_BYTES, &self->slots);
    for (int i = 0; i < 2 && !result; i++)
        result = recorder_init(&self->recorders[i], device->upload_lane, RECORD_ONCE);
    if (result)
        stager_destroy(device, self);
    else
        *taken = self;
    return result;
}

static void stager_return(yoke_plugin_device *device, stager *self) {
    pthread_mutex_lock(&device->lock);
    self->next = device->idle_stagers;
    device->idle_stagers = self;
    pthread_mutex_unlock(&device->lock);
}

void transfer_free_stagers(yoke_plugin_device *device) {
    while (device->idle_stagers) {
        stager *first = device->idle_stagers;
        device->idle_stagers = first->next;
        stager_destroy(device, first);
    }
}

static uint64_t piece_bytes(const part *self, uint64_t piece) {
    return smaller(SLOT_BYTES, self->bytes - piece * SLOT_BYTES);
}

static VkResult start_piece(part *self, uint64_t piece) {
    stager *through = self->stager;
    recorder *into = &through->recorders[piece % 2];
    uint64_t slot = piece % 2 * SLOT_BYTES, place = self->offset + piece * SLOT_BYTES;
    VkBufferCopy region = {self->source ? slot : place, self->source ? place : slot,
                           piece_bytes(self, piece)};
    VkResult result = recorder_begin(into);
    if (result)
        return result;
    if (self->source)
        memcpy(through->slots.mapped + slot, self->source + piece * SLOT_BYTES, region.size);
    /* The core has waited for all that conflicts, but on a lane shared with kernels the validation
     * layer cannot tell. */
    if (self->lane->family == self->device->adapter->compute.index)
        recorder_order(into, VK_PIPELINE_STAGE_TRANSFER_BIT, NULL, 0);
    self->device->vk.CmdCopyBuffer(into->commands,
                                   self->source ? through->slots.buffer : self->buffer,
                                   self->source ? self->buffer : through->slots.buffer, 1, &region);
    if (self->target)
        recorder_show_host(into, VK_PIPELINE_STAGE_TRANSFER_BIT);
    result = recorder_end(into);
    return result ? result
                  : lane_submit(self->lane, into->commands, NULL, &through->values[piece % 2]);
}

static VkResult await_slot(part *self, uint64_t slot) {
    uint64_t value = self->stager->values[slot];
    self->stager->values[slot] = 0;
    return lane_wait(self->lane, value, UINT64_MAX);
}

static VkResult finish_piece(part *self, uint64_t piece) {
    VkResult result = await_slot(self, piece % 2);
    if (!result && self->target)
        memcpy(self->target + piece * SLOT_BYTES,
               self->stager->slots.mapped + piece % 2 * SLOT_BYTES, piece_bytes(self, piece));
    return result;
}

static void *run_part(void *argument) {
    part *self = argument;
    self->result = stager_take(self->device, &self->stager);
    if (self->result)
        return NULL;
    uint64_t pieces = divide_up(self->bytes, SLOT_BYTES);
    for (uint64_t i = 0; i <= pieces && !self->result; i++) {
        if (i < pieces)
            self->result = start_piece(self, i);
        if (i > 0 && !self->result)
            self->result = finish_piece(self, i - 1);
    }
    /* After a failure, a copy may still be in flight. */
    (void)await_slot(self, 0);
    (void)await_slot(self, 1);
    stager_return(self->device, self->stager);
    return NULL;
}

static size_t part_count(uint64_t bytes) {
    cpu_set_t cpus;
    if (bytes < 2 * LEAST_PART_BYTES || sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return 1;
    return smaller(smaller(bytes / LEAST_PART_BYTES, MAX_PARTS), (uint64_t)CPU_COUNT(&cpus));
}

/* The user's signals stay on the user's threads. A fault cannot, and blocking it would bypass the
 * user's handler. */
static bool start_thread(pthread_t *thread, part *work) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run_part, work) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static part slice(part whole, size_t index, size_t count) {
    uint64_t share = whole.bytes / count / 4096 * 4096, skipped = index * share;
    whole.bytes = index + 1 < count ? share : whole.bytes - skipped;
    whole.offset += skipped;
    if (whole.source)
        whole.source += skipped;
    else
        whole.target += skipped;
    return whole;
}

static yoke_status run_staged(part whole, const char *action) {
    part parts[MAX_PARTS];
    pthread_t threads[MAX_PARTS];
    bool threaded[MAX_PARTS];
    size_t count = part_count(whole.bytes);
    for (size_t i = 0; i < count; i++) {
        parts[i] = slice(whole, i, count);
        threaded[i] = i > 0 && start_thread(&threads[i], &parts[i]);
    }
    VkResult result = VK_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        if (threaded[i])
            pthread_join(threads[i], NULL);
        else
            run_part(&parts[i]);
        result = result ? result : parts[i].result;
    }
    yoke_status status = vulkan_status(whole.device->host, result, action);
    return status ? status : backend_verdict(whole.device->backend);
}

yoke_status transfer_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                            const void *from, uint64_t bytes, uint32_t flags) {
    (void)flags;
    if (to->block.mapped) {
        memcpy(to->block.mapped + to->offset + offset, from, bytes);
        return YOKE_OK;
    }
    return run_staged((part){.device = device,
                             .lane = device->upload_lane,
                             .source = from,
                             .buffer = to->block.buffer,
                             .offset = to->offset + offset,
                             .bytes = bytes},
                      "upload");
}

yoke_status transfer_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                              uint64_t offset, uint64_t bytes, uint32_t flags) {
    (void)flags;
    if (from->block.mapped) {
        memcpy(to, from->block.mapped + from->offset + offset, bytes);
        return YOKE_OK;
    }
    return run_staged((part){.device = device,
                             .lane = device->download_lane,
                             .target = to,
                             .buffer = from->block.buffer,
                             .offset = from->offset + offset,
                             .bytes = bytes},
                      "download");
}
