#include "queue/batch.h"
#include "queue/relay.h"

#include <stdlib.h>
#include <string.h>

typedef struct native_graph {
    struct native_graph *next;
    yoke_plugin_graph *native;
    uint64_t sequence; /* of its last run */
} native_graph;

typedef struct chunk {
    native_graph *graph;
    uint64_t generation; /* the device's, when the graph was made */
    bool new_values, new_kernels;
    bool refused; /* by the plugin; not asked again until the kernels change */
} chunk;

struct batch {
    yoke_queue *queue; /* held */
    size_t count;
    size_t sent, position;         /* the places from `sent` up to `position` are held */
    yoke_plugin_launch **launches; /* each in one block with its arguments and their values */
    chunk *chunks;
};

static size_t chunk_count(size_t count) {
    return (count + BATCH_CHUNK - 1) / BATCH_CHUNK;
}

batch *batch_create(yoke_queue *queue, size_t count) {
    if (!queue->device->ops->graph_create || count < 2)
        return NULL;
    batch *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (batch){.queue = queue,
                    .count = count,
                    .launches = calloc(count, sizeof *self->launches),
                    .chunks = calloc(chunk_count(count), sizeof *self->chunks)};
    object_hold(&queue->base);
    if (self->launches && self->chunks)
        return self;
    batch_free(self);
    return NULL;
}

void batch_collect(yoke_queue *queue) {
    const yoke_device *device = queue->device;
    for (native_graph **link = &queue->retired; *link;) {
        native_graph *graph = *link;
        if (graph->sequence > queue->completed) {
            link = &graph->next;
            continue;
        }
        *link = graph->next;
        device->ops->graph_destroy(device->native, graph->native);
        free(graph);
    }
}

static void retire(yoke_queue *queue, chunk *part) {
    if (!part->graph)
        return;
    part->graph->next = queue->retired;
    queue->retired = part->graph;
    part->graph = NULL;
    batch_collect(queue);
}

void batch_free(batch *self) {
    if (!self)
        return;
    batch_rewind(self);
    for (size_t i = 0; self->chunks && i < chunk_count(self->count); i++)
        retire(self->queue, &self->chunks[i]);
    for (size_t i = 0; self->launches && i < self->count; i++)
        free(self->launches[i]);
    object_drop(&self->queue->base);
    free(self->launches);
    free(self->chunks);
    free(self);
}

size_t batch_count(const batch *self) {
    return self->count;
}

void batch_rewind(batch *self) {
    if (self->queue->open_batch == self)
        (void)batch_flush(self->queue);
    self->sent = self->position = 0;
}

void batch_discard(yoke_queue *queue) {
    if (queue->open_batch)
        queue->open_batch->sent = queue->open_batch->position;
    queue->open_batch = NULL;
}

yoke_status batch_flush(yoke_queue *queue) {
    ASSERT_LOCKED(queue->base.context);
    batch *self = queue->open_batch;
    if (!self)
        return YOKE_OK;
    yoke_status status = YOKE_OK;
    while (!status && self->sent < self->position)
        status = relay_launch(queue, self->launches[self->sent++]);
    batch_discard(queue);
    if (status)
        queue_fail(queue, status);
    return status;
}

static bool same_launch(const yoke_plugin_launch *a, const yoke_plugin_launch *b) {
    if (memcmp(a, b, offsetof(yoke_plugin_launch, args)) != 0 || a->flags != b->flags ||
        memcmp(a->cluster, b->cluster, sizeof a->cluster) != 0)
        return false;
    for (uint32_t i = 0; i < a->arg_count; i++) {
        const yoke_plugin_arg *x = &a->args[i], *y = &b->args[i];
        if (memcmp(x, y, offsetof(yoke_plugin_arg, value)) != 0 ||
            (x->kind == YOKE_PARAM_VALUE && memcmp(x->value, y->value, x->length) != 0))
            return false;
    }
    return true;
}

static size_t padded(size_t bytes) {
    return (bytes + 15) & ~(size_t)15;
}

yoke_plugin_launch *launch_copy(const yoke_plugin_launch *launch) {
    size_t head = padded(sizeof *launch + launch->arg_count * sizeof *launch->args), size = head;
    for (uint32_t i = 0; i < launch->arg_count; i++)
        if (launch->args[i].kind == YOKE_PARAM_VALUE)
            size += padded(launch->args[i].length);
    yoke_plugin_launch *copy = malloc(size);
    if (!copy)
        return NULL;
    yoke_plugin_arg *args = (yoke_plugin_arg *)(copy + 1);
    char *values = (char *)copy + head;
    *copy = *launch;
    copy->args = args;
    for (uint32_t i = 0; i < launch->arg_count; i++) {
        args[i] = launch->args[i];
        if (args[i].kind == YOKE_PARAM_VALUE) {
            args[i].value = memcpy(values, args[i].value, args[i].length);
            values += padded(args[i].length);
        }
    }
    return copy;
}

static yoke_status store(batch *self, const yoke_plugin_launch *launch) {
    yoke_plugin_launch **kept = &self->launches[self->position];
    if (*kept && same_launch(*kept, launch))
        return YOKE_OK;
    yoke_plugin_launch *copy = launch_copy(launch);
    if (!copy)
        return error_host_memory();
    chunk *part = &self->chunks[self->position / BATCH_CHUNK];
    part->new_values = true;
    part->new_kernels |= !*kept || (*kept)->kernel != launch->kernel;
    free(*kept);
    *kept = copy;
    return YOKE_OK;
}

/* Leaves the chunk with a graph of the held launches, or with none. */
static void refresh(batch *self, chunk *part) {
    yoke_queue *queue = self->queue;
    const yoke_device *device = queue->device;
    const yoke_plugin_launch *const *held =
        (const yoke_plugin_launch *const *)self->launches + self->sent;
    size_t count = self->position - self->sent;
    bool stale = part->new_kernels || part->generation != device->generation;
    if (part->graph && !stale && part->new_values)
        stale = !device->ops->graph_update ||
                device->ops->graph_update(part->graph->native, held, count) != YOKE_OK;
    if (stale)
        retire(queue, part);
    part->refused &= !part->new_kernels;
    part->new_values = part->new_kernels = false;
    part->generation = device->generation;
    if (part->graph || part->refused)
        return;
    part->graph = calloc(1, sizeof *part->graph);
    if (part->graph &&
        device->ops->graph_create(queue->native, held, count, &part->graph->native)) {
        free(part->graph);
        part->graph = NULL;
        part->refused = true;
    }
}

static yoke_status send_chunk(batch *self) {
    yoke_queue *queue = self->queue;
    chunk *part = &self->chunks[self->sent / BATCH_CHUNK];
    refresh(self, part);
    if (!part->graph || queue->device->ops->graph_launch(queue->native, part->graph->native))
        return batch_flush(queue);
    part->graph->sequence = queue->submitted + 1;
    for (size_t i = self->sent; i < self->position; i++)
        queue->base.context->stats.batched_launches += self->launches[i]->kernel != NULL;
    batch_discard(queue);
    return YOKE_OK;
}

yoke_status batch_launch(batch *self, yoke_queue *queue, const yoke_plugin_launch *launch) {
    if (queue->open_batch != self)
        TRY(batch_flush(queue));
    if (!self)
        return relay_launch(queue, launch);
    if (self->position == self->count)
        self->sent = self->position = 0;
    if (self->sent % BATCH_CHUNK) { /* part of this chunk has gone singly, so the rest does too */
        self->sent = ++self->position;
        return relay_launch(queue, launch);
    }
    TRY(store(self, launch));
    queue->open_batch = self;
    self->position++;
    if (self->position % BATCH_CHUNK == 0 || self->position == self->count)
        return send_chunk(self);
    return YOKE_OK;
}
