/* A command is a launch, fill or copy whose arguments have been checked.
 * Call it all with the context locked, and with the command's storages and program held. */
#ifndef CORE_RUN_COMMAND_H
#define CORE_RUN_COMMAND_H

#include "memory/job.h"
#include "program/kernel.h"
#include "run/queue.h"

typedef struct command {
    yoke_record_kind kind; /* KERNEL, FILL or COPY */
    const char *name;
    yoke_queue *queue;
    binding *bindings; /* a fill has one; a copy has its destination, then its source */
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
    bool replicates; /* it spreads data that is current already, and so makes no copy stale */
} command;

/* ---- command.c ---- */

/* Makes its data current, queues it and, where the mode asks, waits. It may unlock meanwhile. */
yoke_status command_run(command *self);
/* Queues a command that is placed, current, and clear of what only the host can wait for. It
 * unlocks only once it is queued. */
yoke_status command_send(command *self);

/* ---- graph.c ---- */

/* Runs the command or, if the calling thread is recording, adds a copy of it to the graph. */
yoke_status command_submit(command *self);

/* ---- memory/fill.c ---- */

/* Runs a fill or a copy on the device if it can take it, and else on the host. */
yoke_status command_run_anywhere(command *self);

#endif
