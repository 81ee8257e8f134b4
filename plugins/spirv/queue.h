/* A yoke queue: gathers commands into batches, and submits them to its lane. */
#ifndef SPIRV_QUEUE_H
#define SPIRV_QUEUE_H

#include "recorder.h"

typedef struct batch {
    struct batch *next;
    recorder recorder;
    uint64_t value; /* it has ended when the lane reaches this */
} batch;

struct yoke_plugin_queue {
    yoke_plugin_device *device;
    lane *lane;
    batch *open;            /* being written, or NULL */
    uint64_t weight;        /* of the commands in it */
    batch *oldest, *newest; /* submitted */
    size_t batch_count;
    uint64_t waits[MAX_COMPUTE_LANES]; /* for the next submission */
    uint64_t value;                    /* of the last one, or a later one that it waits for */
    VkResult failure;                  /* of a submission that no fence has reported */
    uint64_t first_value;              /* of the first submission since the last fence, or 0 */
    struct printout *printout;         /* of the launches since the last fence, or NULL */
};

/* Makes sure of `queue->open`, to whose recorder the caller then adds commands. */
yoke_status queue_begin(yoke_plugin_queue *queue);
/* Counts commands just added, and submits once enough have gathered. */
yoke_status queue_added(yoke_plugin_queue *queue, uint64_t weight);

/* The weight of a command over so many work-items or words. The least is 1. */
static inline uint64_t weight_of(uint64_t items) {
    return 1 + items / 16384;
}

#endif
