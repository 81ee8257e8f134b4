/* The last step of every command: ordering it after other queues, handing it to the plugin, and
 * recording what it reads and writes. Coherence sends its own copies and fills this way too.
 * Call these with the context locked, and with the command's storages and program held. */
#ifndef CORE_MEMORY_SEND_H
#define CORE_MEMORY_SEND_H

#include "base/strided.h"
#include "memory/heap.h"
#include "program/kernel.h"
#include "queue/queue.h"

/* A launch, fill or copy whose arguments have been checked. */
typedef struct command {
    yoke_record_kind kind; /* KERNEL, FILL, COPY, UPLOAD or DOWNLOAD */
    const char *name;
    yoke_queue *queue;
    operand *operands; /* a fill has one; a copy has its destination, then its source */
    size_t count;
    uint64_t queued_ns; /* 0 unless observed */

    yoke_kernel *kernel;
    kernel_target *target;
    yoke_plugin_launch launch;
    yoke_plugin_arg *args; /* launch.args */
    bool in_bracket;
    struct batch *batch; /* of the graph that is replaying it */

    const void *pattern;
    size_t pattern_size;
    const strided *block; /* of a copy or a transfer, in the storages' bytes; NULL: whole ranges */
    yoke_plugin_memory *staging; /* the other end of an upload or a download */
    bool by_relay;               /* a copy whose ends may be anywhere, made by the queue's relay */
    bool replicates; /* it spreads data that is current already, and so makes no copy stale */
} command;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable. */
#define EACH_OPERAND(use, self)                                                                    \
    for (operand *use = (self)->operands, *use##_end = (use) + (self)->count; (use) < use##_end;   \
         (use)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Queues a command whose operands are placed and current, and need no wait on the host. It unlocks
 * only once the command is queued. */
yoke_status command_send(command *self);

/* What every launch records once the plugin has it, on the fast path too. */

/* Gives the launch the queue's next number. */
static inline void command_record_launch(yoke_queue *queue, const yoke_plugin_kernel *kernel,
                                         const char *name) {
    queue->submitted++;
    queue->base.context->stats.launches++;
    queue_remember(queue, kernel, name);
}

/* Notes that the last command of the usage's queue uses the replica, and returns its number. */
static inline uint64_t command_record_use(const yoke_queue *queue, replica *where, usage *own) {
    where->storage->last_device = queue->device;
    where->storage->uses++;
    heap_touch(where);
    return own->last = queue->submitted;
}

#endif
