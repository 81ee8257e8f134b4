/* Public calls that record and replay graphs. A replay runs the recorded commands through the
 * general path, which keeps the data coherent and notices a replica that has moved. A batch turns
 * them into native graphs. */
#include "base/abi.h"
#include "base/thread.h"
#include "queue/batch.h"
#include "run/arguments.h"
#include "run/recording.h"
#include "run/scalar.h"

#include <stdlib.h>

/* How often a long replay lets other threads in, and asks whether to stop. */
#define COMMANDS_PER_TURN 4096

struct yoke_graph {
    object base;
    recording recorded;
    thread_state *recorder; /* until the recording ends */
    uint64_t replayer;      /* the thread that is replaying it, or 0 */
    batch *once, *unrolled; /* for one pass, and for as many as fill a chunk */
};

/* The context's close ends recordings itself, and frees their threads' states. */
static void stop_recording(yoke_graph *self) {
    if (self->recorder && !self->base.context->closed) {
        self->recorder->recording = NULL;
        thread_tidy(self->recorder);
    }
    self->recorder = NULL;
}

static void free_commands(yoke_graph *self) {
    batch_free(self->once);
    batch_free(self->unrolled);
    recording_free(&self->recorded);
}

/* A replay that is under way frees the commands as it ends. */
static yoke_status graph_close(object *base) {
    yoke_graph *self = (yoke_graph *)base;
    stop_recording(self);
    if (!self->replayer)
        free_commands(self);
    while (self->replayer && self->replayer != thread_id())
        context_await(base->context);
    return YOKE_OK;
}

static void graph_destroy(object *base) {
    free(base);
}

static const object_class graph_class = {"graph", graph_close, graph_destroy};
OBJECT_LIFETIME(graph)

static yoke_status begin(yoke_context *context, yoke_graph **graph) {
    thread_state *state;
    TRY(thread_check_live(context, "another recording"));
    TRY(layer_before_any_write(context));
    TRY(thread_get(context, &state));
    yoke_graph *self = calloc(1, sizeof *self);
    if (!self) {
        thread_tidy(state);
        return error_host_memory();
    }
    object_init(&self->base, &graph_class, context);
    self->recorder = state;
    state->recording = &self->recorded;
    *graph = self;
    return YOKE_OK;
}

yoke_status yoke_record_begin(yoke_context *context, yoke_graph **graph) {
    if (!graph)
        return error_null("graph");
    *graph = NULL;
    TRY(context_enter(context, __func__));
    return context_leave(context, begin(context, graph));
}

yoke_status yoke_record_end(yoke_graph *graph) {
    TRY(object_enter((object *)graph, &graph_class, __func__));
    yoke_context *context = graph->base.context;
    object_hold(&graph->base);
    yoke_status status = graph->recorder
                             ? layer_before_recording_ends(context)
                             : error_set(YOKE_ERROR_STATE, "the graph is not being recorded");
    stop_recording(graph);
    object_drop(&graph->base);
    return context_leave(context, status);
}

/* The batch for `passes` at a time, if all the commands are launches on one queue. */
static batch *batch_for(yoke_graph *self, size_t passes) {
    batch **kept = passes == 1 ? &self->once : &self->unrolled;
    for (size_t i = 0; !*kept && i < self->recorded.count; i++)
        if (!self->recorded.commands[i]->kernel ||
            self->recorded.commands[i]->queue != self->recorded.commands[0]->queue)
            return NULL;
    if (!*kept)
        *kept = batch_create(self->recorded.commands[0]->queue, passes * self->recorded.count);
    return *kept;
}

static yoke_status take_turns(const yoke_graph *self) {
    yoke_context *context = self->base.context;
    context_unlock(context);
    context_lock(context);
    TRY(context_check_interrupt(context));
    return object_check(&self->base);
}

static yoke_status run_passes(yoke_graph *self, batch *through, uint64_t passes, bool in_bracket) {
    yoke_status status = YOKE_OK;
    for (uint64_t pass = 0, since_turn = 0; pass < passes && !status; pass++) {
        for (size_t i = 0; i < self->recorded.count && !status; i++) {
            command *each = self->recorded.commands[i];
            each->batch = through;
            each->in_bracket = in_bracket;
            if ((status = command_run(each)))
                error_reword("%s: %s", each->name, yoke_last_error());
        }
        if (!status && (since_turn += self->recorded.count) >= COMMANDS_PER_TURN) {
            since_turn = 0;
            status = take_turns(self);
        }
    }
    if (through)
        batch_rewind(through);
    return status;
}

static yoke_status replay(yoke_graph *self, uint64_t times) {
    const thread_state *state = thread_find(self->base.context);
    bool in_bracket = state && state->bracket;
    if (!self->recorded.count)
        return YOKE_OK;
    size_t unroll = BATCH_CHUNK / self->recorded.count;
    if (unroll > 1 && times >= unroll) {
        TRY(run_passes(self, batch_for(self, unroll), times - times % unroll, in_bracket));
        times %= unroll;
    }
    return times ? run_passes(self, batch_for(self, 1), times, in_bracket) : YOKE_OK;
}

/* Waits until the graph is the caller's alone; the caller holds it. */
static yoke_status await_turn(yoke_graph *self) {
    if (self->replayer == thread_id())
        return error_set(YOKE_ERROR_STATE, "the graph cannot be used from within its own replay");
    while (self->replayer)
        context_await(self->base.context);
    TRY(object_check(&self->base));
    return self->recorder ? error_set(YOKE_ERROR_STATE, "the graph is still being recorded")
                          : YOKE_OK;
}

yoke_status yoke_graph_replay(yoke_graph *graph, uint64_t times) {
    TRY(object_enter((object *)graph, &graph_class, __func__));
    yoke_context *context = graph->base.context;
    object_hold(&graph->base);
    yoke_status status = thread_check_live(context, "a replay");
    if (!status)
        status = layer_before_any_write(context);
    if (!status)
        status = await_turn(graph);
    if (!status) {
        graph->replayer = thread_id();
        status = replay(graph, times);
        if (graph->base.closed)
            free_commands(graph);
        graph->replayer = 0;
        context_notify(context);
    }
    object_drop(&graph->base);
    return context_leave(context, status);
}

/* Converts the value for this launch, if it has the parameter, and stores it unless `trial`. */
static yoke_status set_in(command *launch, const yoke_arg *value, bool trial, bool *found) {
    const yoke_kernel *kernel = launch->kernel;
    for (size_t index = 0; index < kernel->param_count; index++) {
        const yoke_param *param = &kernel->params[index];
        if (strcmp(param->name, value->name) != 0)
            continue;
        size_t slot = launch->target->slots[index];
        const yoke_plugin_arg *arg = &launch->args[slot];
        char bytes[YOKE_MAX_VALUE_BYTES];
        uint64_t size = 0;
        yoke_status status =
            arg->kind != YOKE_PARAM_VALUE || param->kind == YOKE_PARAM_SAMPLER
                ? error_set(YOKE_ERROR_ARGUMENT, "and only a by-value parameter can be changed")
                : scalar_convert(&launch->target->info.params[slot], value, bytes, sizeof bytes,
                                 &size);
        if (!status && size != arg->length)
            status =
                error_set(YOKE_ERROR_ARGUMENT, "got a value of another size than was recorded");
        if (status) {
            (void)arguments_blame(param, status);
            return error_wrap(status, "%s: %s", kernel->name, yoke_last_error());
        }
        if (!trial)
            memcpy((void *)arg->value, bytes, size);
        *found = true;
    }
    return YOKE_OK;
}

static yoke_status set(yoke_graph *self, size_t wanted, const yoke_arg *given) {
    yoke_arg value;
    TRY(ABI_READ(yoke_arg, &value, given));
    if (!value.name)
        return error_set(YOKE_ERROR_ARGUMENT, "the value has no name to tell its parameter");
    TRY(await_turn(self));
    bool found = false;
    for (int trial = 1; trial >= 0; trial--)
        for (size_t i = 0, launches = 0; i < self->recorded.count; i++)
            if (self->recorded.commands[i]->kernel && (launches++ == wanted || wanted == YOKE_ALL))
                TRY(set_in(self->recorded.commands[i], &value, trial, &found));
    if (found)
        return YOKE_OK;
    if (wanted == YOKE_ALL)
        return error_set(YOKE_ERROR_ARGUMENT, "no launch in the graph has a parameter '%s'",
                         value.name);
    return error_set(YOKE_ERROR_ARGUMENT, "the graph has no launch %zu with a parameter '%s'",
                     wanted, value.name);
}

yoke_status yoke_graph_set(yoke_graph *graph, size_t launch, const yoke_arg *value) {
    TRY(object_enter((object *)graph, &graph_class, __func__));
    yoke_context *context = graph->base.context;
    object_hold(&graph->base);
    yoke_status status = set(graph, launch, value);
    object_drop(&graph->base);
    return context_leave(context, status);
}
