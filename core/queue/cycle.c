/* Notices when the launches in a compute bracket repeat, and then gives them a batch. It keeps a
 * hash of each recent launch, and guesses the loop's length from where the last eight occurred
 * before. */
#include "queue/batch.h"

#include <stdlib.h>
#include <string.h>

enum {
    HISTORY = 1024, /* launches remembered, and so the longest cycle */
    /* Building a graph costs about as much as launching its kernels twice, so a cycle must first
     * last this long, and twice as long again after each graph that did not pay. */
    FIRST_THRESHOLD = 48,
    MOST_THRESHOLD = 1 << 16,
    PAYING_RUN = 4 * BATCH_CHUNK
};

typedef struct cycle {
    uint64_t hashes[HISTORY];
    uint64_t last_seen[HISTORY]; /* by a hash of the last eight launches: where it last occurred */
    uint64_t count, window;
    uint64_t period, run, threshold;
    bool batching;
    batch *batch;
} cycle;

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

static uint64_t hash_value(const unsigned char *bytes, uint64_t length) {
    uint64_t hash = 0;
    for (uint32_t word; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash * 0x100000001B3U + word;
    }
    while (length--)
        hash = hash * 257 + *bytes++;
    return hash;
}

/* Where the plugin can give a graph other arguments, they do not tell launches apart. */
static uint64_t hash_launch(const yoke_plugin_launch *launch, bool with_arguments) {
    uint64_t hash = mix((uintptr_t)launch->kernel, launch->shared_bytes);
    for (uint32_t d = 0; d < launch->dims; d++)
        hash = mix(hash, launch->size[d] ^ launch->group[d] << 48 ^ launch->offset[d] << 24);
    for (uint32_t i = 0; with_arguments && i < launch->arg_count; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        uint64_t word = (uintptr_t)arg->memory + arg->offset * 0x10001 + arg->length;
        hash =
            mix(hash, arg->kind == YOKE_PARAM_VALUE ? hash_value(arg->value, arg->length) : word);
    }
    return hash;
}

static void stop(cycle *self) {
    if (self->batch)
        batch_rewind(self->batch);
    bool paid = self->run >= self->threshold + PAYING_RUN;
    if (paid || self->threshold < MOST_THRESHOLD)
        self->threshold = paid ? FIRST_THRESHOLD : 2 * self->threshold;
    self->batching = false;
}

static void start(cycle *self, yoke_queue *queue) {
    /* Buffers often take turns in twos, threes or fours. A batch of a whole number of such rounds
     * has the same arguments each time, and its graph needs no update. */
    size_t round = self->period * 12;
    round = round <= BATCH_CHUNK ? round : self->period * 2;
    size_t count = round < BATCH_CHUNK ? BATCH_CHUNK / round * round : round;
    if (!self->batch || batch_count(self->batch) != count) {
        batch_free(self->batch);
        self->batch = batch_create(queue, count);
    }
    self->batching = true;
}

batch *cycle_watch(yoke_queue *queue, const yoke_plugin_launch *launch) {
    if (!queue->cycle) {
        if (!queue->device->ops->graph_create || !(queue->cycle = calloc(1, sizeof(cycle))))
            return NULL;
        queue->cycle->threshold = FIRST_THRESHOLD;
    }
    cycle *self = queue->cycle;
    uint64_t hash = hash_launch(launch, !queue->device->ops->graph_update), now = ++self->count;
    self->window = self->window << 8 ^ (hash & 0xFF);
    uint64_t *seen = &self->last_seen[mix(0, self->window) % HISTORY];
    if (self->period && self->hashes[(now - self->period) % HISTORY] == hash) {
        self->run++;
    } else {
        if (self->batching)
            stop(self);
        self->period = now - *seen < HISTORY ? now - *seen : 0;
        self->run = 0;
    }
    *seen = now;
    self->hashes[now % HISTORY] = hash;
    if (!self->batching && self->period && self->run >= self->threshold &&
        self->run >= self->period)
        start(self, queue);
    return self->batching ? self->batch : NULL;
}

bool cycle_found(const yoke_queue *queue) {
    return queue->cycle && queue->cycle->batching;
}

void cycle_free(yoke_queue *queue) {
    if (queue->cycle)
        batch_free(queue->cycle->batch);
    free(queue->cycle);
    queue->cycle = NULL;
}
