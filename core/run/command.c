/* The way of every command to its queue: place, fetch, order, send, record. */
#include "run/command.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "memory/place.h"
#include "observe/observe.h"
#include "run/batch.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable. */
#define EACH_BINDING(use, self)                                                                    \
    for (binding *use = (self)->bindings, *use##_end = (use) + (self)->count; (use) < use##_end;   \
         (use)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t offset_of(const binding *use) {
    return use->span.begin - use->replica->span.begin;
}

/* The end of a cycle sends the launches that are held, and so may lose data. */
static batch *choose_batch(const command *self) {
    yoke_queue *queue = self->queue;
    if (self->kind != YOKE_RECORD_KERNEL || queue->exposed ||
        context_has(queue->base.context, YOKE_MODE_PROFILE | YOKE_MODE_SYNCHRONOUS))
        return NULL;
    return self->batch || !self->in_bracket ? self->batch : repeats_watch(queue, &self->launch);
}

static yoke_status emit(command *self, batch *through) {
    const yoke_plugin_ops *ops = self->queue->device->ops;
    yoke_plugin_queue *native = self->queue->native;
    const binding *to = self->bindings;
    if (self->kind == YOKE_RECORD_KERNEL)
        return through || self->queue->holding ? batch_launch(through, self->queue, &self->launch)
                                               : ops->launch(native, &self->launch);
    TRY(batch_flush(self->queue));
    if (self->kind == YOKE_RECORD_FILL)
        return ops->fill(native, to->memory, offset_of(to), range_size(to->span), self->pattern,
                         self->pattern_size);
    return ops->copy(native, to->memory, offset_of(to), to[1].memory, offset_of(to + 1),
                     range_size(to->span));
}

/* Those that replicate are recorded alike, except that the other copies stay valid. */
static void record(command *self) {
    yoke_queue *queue = self->queue;
    yoke_context *context = queue->base.context;
    bool wanted_elsewhere = false;
    queue->submitted++;
    EACH_BINDING (use, self) {
        storage *data = use->storage;
        hazards_record(&context->memory->nodes, queue, use);
        heap_touch(use->replica);
        data->last_device = queue->device;
        if (!(use->access & YOKE_WRITE))
            continue;
        if (self->replicates) {
            ranges_set(&context->memory->nodes, &use->replica->valid, use->span, 1);
            continue;
        }
        storage_write(data, use->replica, use->span);
        wanted_elsewhere |= data->crossings > 0;
        data->crossings -= data->crossings > 0;
    }
    if (self->kind == YOKE_RECORD_KERNEL) {
        context->stats.launches++;
        queue_remember(queue, self->launch.kernel, self->name);
    }
    fence *after;
    if (wanted_elsewhere && queue_fence_at((point){queue, queue->submitted}, &after) == YOKE_OK)
        queue_poll(queue);
}

/* `losses` is the count from when the command's data was last seen to be current. */
static yoke_status emit_and_record(command *self, uint64_t losses) {
    yoke_queue *queue = self->queue;
    memory *shared = queue->base.context->memory;
    size_t changes = 0;
    batch *through = choose_batch(self);
    TRY(error_restore(&queue->device->lost));
    EACH_BINDING (use, self) {
        range gap;
        if (losses != shared->losses && use->access & YOKE_READ &&
            ranges_gap(&use->replica->valid, use->span, &gap))
            return coherence_lost(use->storage, gap, use->name);
        changes += hazards_changes(use) + storage_write_changes(use->storage);
    }
    if (!ranges_reserve(&shared->nodes, changes))
        return error_host_memory();
    yoke_status status = emit(self, through);
    if (status)
        return device_note(queue->device, status);
    record(self);
    return YOKE_OK;
}

static __attribute__((noinline)) yoke_status emit_observed(command *self, uint64_t losses) {
    yoke_queue *queue = self->queue;
    data_note data[YOKE_MAX_PARAMS];
    EACH_BINDING (use, self) {
        if (self->target && !use->storage->first_param)
            use->storage->first_param = strdup(use->name);
        data[use - self->bindings] =
            (data_note){use->storage->id, storage_name(use->storage, use->name), use->span.begin,
                        use->span.end, use->access};
    }
    command_note note = {.kind = self->kind,
                         .name = self->name,
                         .queue = queue,
                         .data = data,
                         .data_count = self->count,
                         .target = self->target,
                         .launch = self->target ? &self->launch : NULL,
                         .queued_ns = self->queued_ns ? self->queued_ns : clock_ns()};
    observe_command_begin(&note);
    yoke_status status = emit_and_record(self, losses);
    /* With no clock on the device, the host's has to see the command end. */
    bool host_timed =
        context_has(queue->base.context, YOKE_MODE_PROFILE) && !queue->device->ops->fence_time;
    if (!status && host_timed) {
        (void)queue_wait((point){queue, queue->submitted}, false);
        note.data_count = 0; /* a label may have changed meanwhile */
    }
    observe_command_end(&note, status);
    return status;
}

yoke_status command_send(command *self) {
    yoke_queue *queue = self->queue;
    yoke_context *context = queue->base.context;
    uint64_t losses = context->memory->losses;
    TRY(object_check(&queue->base));
    EACH_BINDING (use, self) {
        use->usage = use->replica->usages;
        if (!hazards_only_own(use->replica, queue))
            TRY(hazards_order(queue, use));
        if (self->args) {
            self->args[use->slot].memory = use->memory;
            self->args[use->slot].offset = offset_of(use);
        }
    }
    return context_has(context, OBSERVED) ? emit_observed(self, losses)
                                          : emit_and_record(self, losses);
}

static inline void note_skips(const command *self) {
    yoke_context *context = self->queue->base.context;
    EACH_BINDING (use, self) {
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
        EACH_BINDING (use, self) {
            uint64_t copies = work->copies;
            work->name = use->name;
            if (use->access & YOKE_READ)
                TRY(coherence_fetch(work, use->replica, use->span));
            use->fetched |= copies != work->copies;
        }
        EACH_BINDING (use, self) {
            TRY(hazards_wait_on_host(self->queue, use, true));
        }
    } while (losses != shared->losses);
    return YOKE_OK;
}

static yoke_status each_anchor(command *self, job *work,
                               yoke_status (*step)(job *, storage *, range, yoke_access)) {
    EACH_BINDING (use, self) {
        work->name = use->name;
        if (anchor_applies(use->storage))
            TRY(step(work, use->storage, use->span, use->access));
    }
    return YOKE_OK;
}

static yoke_status prepare_and_send(command *self, job *work) {
    TRY(object_check(&self->queue->base));
    TRY(place_bindings(work, self->queue->device, self->bindings, self->count));
    TRY(each_anchor(self, work, anchor_before));
    TRY(fetch_all(self, work));
    note_skips(self);
    TRY(command_send(self));
    return each_anchor(self, work, anchor_after);
}

static __attribute__((noinline)) yoke_status run_as_job(command *self) {
    job work = {.context = self->queue->base.context, .user = self->name, .queue = self->queue};
    yoke_status status = prepare_and_send(self, &work);
    job_end(&work);
    return status;
}

static yoke_status wait_and_report(yoke_queue *queue) {
    TRY(queue_wait((point){queue, queue->submitted}, true));
    return queue_report(queue);
}

yoke_status command_run(command *self) {
    yoke_queue *queue = self->queue;
    yoke_context *context = queue->base.context;
    if (context_has(context, YOKE_MODE_PROFILE))
        TRY(observe_make_room(queue));
    TRY(error_restore(&queue->device->lost));
    if (place_if_ready(queue, self->bindings, self->count)) {
        note_skips(self);
        TRY(command_send(self));
    } else {
        TRY(run_as_job(self));
    }
    bool waits = context_has(context, YOKE_MODE_SYNCHRONOUS) ||
                 !context_has(context, YOKE_MODE_MINIMIZE_COPIES);
    return waits ? wait_and_report(queue) : YOKE_OK;
}
