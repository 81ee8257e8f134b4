#include "memory/send.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "queue/batch.h"
#include "queue/relay.h"
#include "queue/timing.h"

#include <string.h>

static uint64_t offset_of(const operand *use) {
    return use->span.begin - use->replica->span.begin;
}

/* A fill as a launch with no kernel, which is how batches and the relay carry it. */
static void describe_fill(command *self, yoke_plugin_arg args[2]) {
    const operand *to = self->operands;
    args[0] = (yoke_plugin_arg){YOKE_PARAM_BUFFER, YOKE_WRITE,           to->memory,
                                offset_of(to),     range_size(to->span), NULL};
    args[1] = (yoke_plugin_arg){
        .kind = YOKE_PARAM_VALUE, .length = self->pattern_size, .value = self->pattern};
    self->launch =
        (yoke_plugin_launch){.struct_size = sizeof self->launch, .arg_count = 2, .args = args};
}

static bool suits_a_graph(const command *self) {
    return (self->kind == YOKE_RECORD_KERNEL && self->kernel) ||
           (self->kind == YOKE_RECORD_FILL && self->pattern_size == 4 &&
            self->queue->device->info.flags & YOKE_DEVICE_GRAPH_FILLS);
}

/* The end of a cycle sends the launches that are held back, and so may lose data. */
static batch *choose_batch(const command *self) {
    yoke_queue *queue = self->queue;
    if ((!self->batch && !self->in_bracket) || !suits_a_graph(self) || queue->exposed ||
        queue->backlog ||
        context_has(queue->base.context, YOKE_MODE_PROFILE | YOKE_MODE_SYNCHRONOUS))
        return NULL;
    return self->batch ? self->batch : cycle_watch(queue, &self->launch);
}

static yoke_status emit_copy(const command *self) {
    const operand *first = self->operands;
    strided copy =
        self->block ? *self->block
                    : strided_run(first->span.begin, first[1].span.begin, range_size(first->span));
    place ends[2] = {{.memory = self->staging}, {.memory = self->staging}};
    EACH_OPERAND (use, self) {
        copy_end end = use == first && self->kind != YOKE_RECORD_DOWNLOAD ? TO : FROM;
        ends[end] = self->by_relay ? replica_place(use->replica) : (place){.memory = use->memory};
        copy.start[end] -= use->replica->span.begin;
    }
    TRY(batch_flush(self->queue));
    return self->by_relay ? relay_transfer(self->queue, ends, &copy)
                          : relay_copy(self->queue, ends, &copy, self->block != NULL);
}

static yoke_status emit(command *self, batch *through) {
    yoke_queue *queue = self->queue;
    if (self->kind != YOKE_RECORD_KERNEL && self->kind != YOKE_RECORD_FILL)
        return emit_copy(self);
    return through || queue->open_batch ? batch_launch(through, queue, &self->launch)
                                        : relay_launch(queue, &self->launch);
}

/* Those that replicate are recorded alike, except that the other copies stay valid. */
static void record_command(command *self) {
    yoke_queue *queue = self->queue;
    yoke_context *context = queue->base.context;
    bool wanted_elsewhere = false;
    if (self->kind == YOKE_RECORD_KERNEL)
        command_record_launch(queue, self->launch.kernel, self->name);
    else
        queue->submitted++;
    EACH_OPERAND (use, self) {
        storage *data = use->storage;
        hazards_record(&context->memory->nodes, use,
                       command_record_use(queue, use->replica, use->usage));
        if (!(use->access & YOKE_WRITE))
            continue;
        if (self->replicates) {
            ranges_set(&context->memory->nodes, &use->replica->valid, use->span, 1);
            continue;
        }
        storage_write(data, use->replica, use->span);
        wanted_elsewhere |= data->eager_fences > 0;
        data->eager_fences -= data->eager_fences > 0;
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
    EACH_OPERAND (use, self) {
        range gap;
        if (losses != shared->losses && use->access & YOKE_READ &&
            ranges_gap(&use->replica->valid, use->span, &gap))
            return coherence_lost(use->storage, gap, use->name);
        changes += hazards_changes(use) + storage_write_changes(use->storage);
    }
    if (!ranges_reserve(&shared->nodes, changes))
        return error_host_memory();
    FORBID_UNLOCKING(queue->base.context);
    yoke_status status = emit(self, through);
    if (!status)
        record_command(self);
    ALLOW_UNLOCKING(queue->base.context);
    return status ? device_note(queue->device, status) : YOKE_OK;
}

static __attribute__((noinline)) yoke_status emit_observed(command *self, uint64_t losses) {
    yoke_queue *queue = self->queue;
    data_note data[YOKE_MAX_PARAMS];
    EACH_OPERAND (use, self) {
        if (self->target && !use->storage->first_param)
            use->storage->first_param = strdup(use->name);
        bool is_block = !self->target && self->block;
        data[use - self->operands] = (data_note){
            use->storage->id, storage_name(use->storage, use->name),
            use->span.begin,  use->span.end,
            use->access,      is_block ? range_size(use->span) - strided_bytes(self->block) : 0};
    }
    command_note note = {.kind = self->kind,
                         .name = self->name,
                         .lane = queue->label,
                         .data = data,
                         .data_count = self->count,
                         .params = self->target ? self->target->info.params : NULL,
                         .slots = self->target ? self->target->slots : NULL,
                         .launch = self->target ? &self->launch : NULL,
                         .queued_ns = self->queued_ns ? self->queued_ns : clock_ns()};
    timing *timed = timing_begin(queue, &note);
    yoke_status status = emit_and_record(self, losses);
    /* With no clock on the device, the host's has to see the command end. */
    bool host_timed =
        context_has(queue->base.context, YOKE_MODE_PROFILE) && !queue->device->ops->fence_time;
    if (!status && host_timed)
        (void)queue_wait((point){queue, queue->submitted}, false);
    timing_end(queue, timed, status == YOKE_OK);
    return status;
}

yoke_status command_send(command *self) {
    yoke_queue *queue = self->queue;
    yoke_context *context = queue->base.context;
    uint64_t losses = context->memory->losses;
    TRY(object_check(&queue->base));
    ASSERT_MAY_UNLOCK(context);
    EACH_OPERAND (use, self) {
        use->usage = use->replica->usages;
        if (self->by_relay || !hazards_only_own(use->replica, queue))
            TRY(hazards_order(queue, use, self->by_relay ? FOLLOW_BY_RELAY : 0));
        if (self->args) {
            self->args[use->slot].memory = use->memory;
            self->args[use->slot].offset = offset_of(use);
        }
    }
    yoke_plugin_arg fill_args[2];
    if (self->kind == YOKE_RECORD_FILL)
        describe_fill(self, fill_args);
    /* A transfer is reported as one, by transfer_note. */
    bool observed = context_has(context, OBSERVED) && !self->staging && !self->by_relay;
    return observed ? emit_observed(self, losses) : emit_and_record(self, losses);
}
