#include "rig.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { MOST = 64, HOST_GUARD = 61 };

rig_state rig;
const yoke_plugin_ops *const ops = &rig.instance.ops;

static block blocks[MOST];
static yoke_plugin_queue *queues[MOST];
static atomic_size_t block_count, queue_count;

void expect_status(yoke_status found, yoke_status expected, const char *call) {
    const char *name = strstr(call, "ops->") == call ? call + strlen("ops->") : call;
    int length = (int)strcspn(name, "(");
    const char *message = host_message();
    EXPECT(found == expected, "%.*s returned %s where %s is right%s%s", length, name,
           yoke_status_name(found), yoke_status_name(expected), *message ? ": " : "", message);
    EXPECT(found == YOKE_OK || found == YOKE_ERROR_TIMEOUT || *message,
           "%.*s returned %s without a message; return host->fail(...)", length, name,
           yoke_status_name(found));
}

void expect_support(yoke_status found, const char *call) {
    if (found == YOKE_ERROR_UNSUPPORTED)
        conclude(UNSUPPORTED, "%s", host_message());
    expect_status(found, YOKE_OK, call);
}

void rig_open(void) {
    MUST(instance_open(&rig.instance, rig.plugin));
    size_t index = *rig.device_index;
    EXPECT(index < rig.instance.count, "open no longer lists device %zu", index);
    contract_read_device(rig.plugin, rig.instance.infos, index, &rig.info);
    MUST(ops->device_open(rig.instance.backend, index, &rig.device));
    rig.queue = rig_queue(0);
}

void rig_close(void) {
    for (size_t i = 0; i < queue_count; i++)
        rig_finish(queues[i]);
    for (size_t i = 0; i < block_count; i++) {
        if (blocks[i].memory)
            ops->memory_destroy(blocks[i].device, blocks[i].memory);
        free(blocks[i].model);
    }
    for (size_t i = 0; i < queue_count; i++)
        ops->queue_destroy(rig.device, queues[i]);
    ops->device_close(rig.device);
    instance_close(&rig.instance);
}

yoke_plugin_queue *rig_queue(int priority) {
    yoke_plugin_queue **queue = &queues[queue_count++];
    MUST(ops->queue_create(rig.device, priority, queue));
    return *queue;
}

yoke_plugin_fence *rig_fence(yoke_plugin_queue *queue, uint32_t flags) {
    yoke_plugin_fence *fence = NULL;
    MUST(ops->fence_create(queue, flags, &fence));
    return fence;
}

void rig_finish(yoke_plugin_queue *queue) {
    yoke_plugin_fence *fence = rig_fence(queue, 0);
    MUST(ops->fence_wait(rig.device, fence, YOKE_FOREVER));
    ops->fence_destroy(rig.device, fence);
}

typedef struct task {
    pthread_t thread;
    void (*work)(size_t index, void *user);
    size_t index;
    void *user;
} task;

static void *run_task(void *argument) {
    const task *self = argument;
    self->work(self->index, self->user);
    return NULL;
}

void rig_threads(void (*work)(size_t index, void *user), void *user) {
    task tasks[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        tasks[i] = (task){.work = work, .index = i, .user = user};
        EXPECT(!pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]),
               "yoke-conform cannot start a thread");
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(tasks[i].thread, NULL);
}

void *rig_allocate(size_t bytes) {
    void *data = NULL;
    EXPECT(!posix_memalign(&data, 4096, bytes), "yoke-conform cannot allocate %zu bytes", bytes);
    return memset(data, 0, bytes);
}

void rig_randomize(void *data, size_t bytes) {
    static atomic_uint calls;
    uint64_t state = 0x9e3779b97f4a7c15U * ++calls;
    for (size_t i = 0; i < bytes; i += 4) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        uint32_t word = (uint32_t)(state >> 32);
        if (bytes - i >= 4)
            memcpy((char *)data + i, &word, 4);
        else
            memcpy((char *)data + i, &word, bytes - i);
    }
}

void rig_sleep(uint64_t ns) {
    nanosleep(&(struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)}, NULL);
}

block *block_new_on(yoke_plugin_device *device, uint64_t bytes) {
    if (bytes > rig.info.max_allocation_bytes)
        conclude(UNSUPPORTED, "the case needs an allocation of %" PRIu64 " bytes", bytes);
    block *self = &blocks[block_count++];
    *self = (block){.device = device, .model = rig_allocate(bytes), .bytes = bytes};
    MUST(ops->memory_create(device, bytes, &self->memory));
    block_scramble(self, 0, bytes);
    return self;
}

block *block_new(uint64_t bytes) {
    return block_new_on(rig.device, bytes);
}

/* The source is spoilt at once, since the bytes must have arrived by then. */
void block_scramble(block *self, uint64_t offset, uint64_t bytes) {
    unsigned char *source = rig_allocate(HOST_GUARD + bytes + HOST_GUARD);
    rig_randomize(self->model + offset, bytes);
    memcpy(source + HOST_GUARD, self->model + offset, bytes);
    MUST(ops->upload(self->device, self->memory, offset, source + HOST_GUARD, bytes, 0));
    explicit_bzero(source + HOST_GUARD, bytes);
    free(source);
}

void expect_bytes(const void *found, const void *expected, uint64_t bytes, const char *after) {
    if (!memcmp(found, expected, bytes))
        return;
    const unsigned char *a = found, *b = expected;
    uint64_t at = 0;
    while (at + 1 < bytes && a[at] == b[at])
        at++;
    conclude(FAILED, "after %s, byte %" PRIu64 " of %" PRIu64 " is 0x%02x where 0x%02x is right",
             after, at, bytes, a[at], b[at]);
}

void block_check_range(const block *self, uint64_t offset, uint64_t bytes, const char *after) {
    static const unsigned char zeros[HOST_GUARD];
    unsigned char *guarded = rig_allocate(HOST_GUARD + bytes + HOST_GUARD);
    unsigned char *found = guarded + HOST_GUARD;
    MUST(ops->download(self->device, found, self->memory, offset, bytes, 0));
    expect_bytes(found, self->model + offset, bytes, after);
    EXPECT(!memcmp(guarded, zeros, HOST_GUARD) && !memcmp(found + bytes, zeros, HOST_GUARD),
           "a download of %" PRIu64 " bytes wrote outside its destination", bytes);
    free(guarded);
}

void block_check(const block *self, const char *after) {
    block_check_range(self, 0, self->bytes, after);
}

void finish_and_check(yoke_plugin_queue *queue, const block *self, const char *after) {
    rig_finish(queue);
    block_check(self, after);
}
