#include "run/command.h"
#include "base/thread.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "memory/image.h"
#include "memory/place.h"
#include "observe/observe.h"
#include "queue/relay.h"
#include "queue/timing.h"
#include "run/recording.h"

#include <string.h>

static inline void note_skips(const command *self) {
    yoke_context *context = self->queue->base.context;
    EACH_OPERAND (use, self) {
        if (!(use->access & YOKE_READ) || use->fetched)
            continue;
        if (context_has(context, OBSERVED))
            coherence_skip(use->storage, use->span, self->queue->device, self->name, use->name);
        else
            context->stats.skipped_copies++;
    }
}

static yoke_status fetch_all(command *self, job *work) {
    const memory *shared = work->context->memory;
    uint64_t losses;
    do {
        losses = shared->losses;
        EACH_OPERAND (use, self) {
            uint64_t copies = work->copies;
            work->name = use->name;
            if (use->access & YOKE_READ)
                TRY(coherence_fetch(work, use->replica, use->span));
            use->fetched |= copies != work->copies;
        }
        EACH_OPERAND (use, self) {
            TRY(hazards_wait_on_host(self->queue, use, true));
        }
    } while (losses != shared->losses);
    return YOKE_OK;
}

static yoke_status each_master(command *self, job *work,
                               yoke_status (*step)(job *, storage *, range, yoke_access)) {
    EACH_OPERAND (use, self) {
        work->name = use->name;
        if (master_applies(use->storage))
            TRY(step(work, use->storage, use->span, use->access));
    }
    return YOKE_OK;
}

static yoke_status prepare_and_send(command *self, job *work) {
    TRY(object_check(&self->queue->base));
    TRY(place_operands(work, self->queue->device, self->operands, self->count));
    TRY(each_master(self, work, master_before_use));
    TRY(fetch_all(self, work));
    note_skips(self);
    TRY(command_send(self));
    return each_master(self, work, master_after_use);
}

static __attribute__((noinline)) yoke_status run_as_job(command *self) {
    job work = {.context = self->queue->base.context,
                .user = self->name,
                .queue = self->queue,
                .in_bracket = self->in_bracket};
    yoke_status status = prepare_and_send(self, &work);
    job_end(&work);
    return status;
}

/* yoke would not see the other library replay the command, and so not know what it writes. */
static yoke_status refuse_capture(const yoke_queue *queue) {
    const yoke_plugin_ops *ops = queue->device->ops;
    if (!ops->queue_captures || !ops->queue_captures(queue->native))
        return YOKE_OK;
    return error_set(YOKE_ERROR_STATE,
                     "the stream of %s is being captured, where buffers and plain arrays are not "
                     "allowed; pass memory of the library that captures it",
                     queue->label);
}

yoke_status command_run_on_device(command *self) {
    yoke_queue *queue = self->queue;
    yoke_context *context = queue->base.context;
    if (context_has(context, YOKE_MODE_PROFILE))
        TRY(timing_make_room(queue));
    if (queue->backlog > MOST_BACKLOG)
        TRY(relay_wait(queue, MOST_BACKLOG / 2, true));
    TRY(error_restore(&queue->device->lost));
    if (queue->borrowed && self->count)
        TRY(refuse_capture(queue));
    if (place_if_ready(queue, self->operands, self->count)) {
        note_skips(self);
        TRY(command_send(self));
    } else {
        TRY(run_as_job(self));
    }
    bool waits = context_has(context, YOKE_MODE_SYNCHRONOUS) ||
                 !context_has(context, YOKE_MODE_MINIMIZE_COPIES);
    return waits ? queue_wait_and_report(queue) : YOKE_OK;
}

static void fill_host(char *to, uint64_t bytes, const void *pattern, size_t size) {
    memcpy(to, pattern, size);
    for (uint64_t done = size; done < bytes; done *= 2)
        memcpy(to + done, to, done < bytes - done ? done : bytes - done);
}

static yoke_status run_on_host(job *work, const command *self) {
    const operand *to = self->operands, *from = self->count == 2 ? to + 1 : NULL;
    job_lock_operands(work, to, self->count);
    for (size_t i = 0; i < self->count; i++)
        TRY(storage_check(to[i].storage, to[i].span, to[i].access, NULL));
    if (from)
        TRY(coherence_acquire_host(work, from->storage, from->span, YOKE_READ));
    TRY(coherence_acquire_host(work, to->storage, to->span, YOKE_WRITE));
    char *target = to->storage->host->host + to->span.begin;
    context_unlock(work->context);
    if (from)
        memmove(target, from->storage->host->host + from->span.begin, range_size(to->span));
    else
        fill_host(target, range_size(to->span), self->pattern, self->pattern_size);
    context_lock(work->context);
    return to->storage->master ? master_after_use(work, to->storage, to->span, YOKE_WRITE)
                               : YOKE_OK;
}

static bool device_can(const command *self) {
    const yoke_plugin_ops *ops = self->queue->device->ops;
    const operand *to = self->operands;
    size_t size = self->pattern_size;
    if (self->queue->device->lost.status)
        return false;
    if (self->kind == YOKE_RECORD_FILL)
        return ops->fill && size <= 16 && !(size & (size - 1));
    return ops->copy && (to->storage != to[1].storage || !range_overlaps(to->span, to[1].span));
}

yoke_status command_run(command *self) {
    if (self->kind == YOKE_RECORD_KERNEL || storage_is_opaque(self->operands[0].storage) ||
        storage_is_opaque(self->operands[self->count - 1].storage))
        return command_run_on_device(self);
    if (self->block)
        return command_run_block_copy(self);
    if (device_can(self)) {
        yoke_status status = command_run_on_device(self);
        if (status != YOKE_ERROR_DEVICE_MEMORY)
            return status;
    }
    job work = {.context = self->queue->base.context, .user = self->name};
    yoke_status status = run_on_host(&work, self);
    job_end(&work);
    return status;
}

yoke_status command_submit(command *self) {
    for (size_t i = 0; i < self->count; i++)
        if (self->operands[i].access & YOKE_WRITE)
            TRY(storage_before_write(self->operands[i].storage));
    const thread_state *state = thread_find(self->queue->base.context);
    if (state && state->recording)
        return recording_add(state->recording, self);
    self->in_bracket = state && state->bracket;
    return command_run(self);
}
