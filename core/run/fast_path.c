/* Fast path for a launch whose buffers are already current on its queue, as in most loops. It skips
 * placement and the search for hazards: the queue has used these ranges in the same way before, so
 * only the numbers of their last commands change. */
#include "run/fast_path.h"
#include "base/abi.h"
#include "base/thread.h"
#include "memory/buffer.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "observe/observe.h"
#include "queue/batch.h"
#include "run/arguments.h"
#include "run/scalar.h"

#include <string.h>

enum { MAX_ARGS = 32 };

typedef struct repeated_use {
    replica *where;
    uint64_t *sequence; /* of the queue's last such use */
} repeated_use;

static inline bool is_only_copy(const replica *where) {
    const storage *data = where->storage;
    for (const replica *each = data->replicas; each; each = each->next)
        if (each != where && each->valid.root)
            return false;
    return !data->zeros.root && !data->eager_fences && !data->images;
}

/* Whether the buffer is current at the start of device memory of yoke's, which suits any parameter,
 * and the queue alone has used just this range of it in just this way. */
static inline bool find_use(const yoke_buffer *buffer, const yoke_queue *queue, yoke_access access,
                            repeated_use *use) {
    const storage *data = buffer->storage;
    if (!storage_is_free(data) || (data->watched && access & YOKE_WRITE))
        return false;
    replica *where = data->replicas;
    while (where && where->device != queue->device)
        where = where->next;
    if (!where || where->foreign || where->span.begin != buffer->span.begin ||
        !hazards_only_own(where, queue) || !where->valid.root ||
        !range_contains(where->valid.root->span, buffer->span) ||
        (access & YOKE_WRITE && !is_only_copy(where)))
        return false;
    use->where = where;
    use->sequence = ranges_only_value(
        access & YOKE_WRITE ? &where->usages->writes : &where->usages->reads, buffer->span);
    return use->sequence != NULL;
}

static inline bool bind_number(const kernel_target *target, uint32_t slot, const yoke_arg *arg,
                               uint64_t *value, yoke_plugin_arg *bound) {
    const known_number *known = &target->numbers[slot];
    if (!known->size || known->kind != arg->kind || known->type != arg->type)
        return false;
    *value = known->converted;
    *bound = (yoke_plugin_arg){.kind = YOKE_PARAM_VALUE, .length = known->size, .value = value};
    return known->given == arg->value.u ||
           !scalar_convert(&target->info.params[slot], arg, value, sizeof *value, &bound->length);
}

static inline bool is_plain_context(const yoke_context *context) {
    return context_has(context, YOKE_MODE_MINIMIZE_COPIES) &&
           !context_has(context, OBSERVED | YOKE_MODE_SYNCHRONOUS);
}

/* A caller that was built before `cluster` was added gives a shorter struct. */
static inline bool same_geometry(const yoke_geometry *last, const yoke_geometry *given) {
    enum { START = offsetof(yoke_geometry, dims), SHORTER = offsetof(yoke_geometry, cluster) };
    if (given->struct_size == sizeof *given)
        return memcmp(last, given, sizeof *given) == 0;
    return given->struct_size == SHORTER && last->struct_size &&
           !(last->cluster[0] | last->cluster[1] | last->cluster[2]) &&
           memcmp((const char *)last + START, (const char *)given + START, SHORTER - START) == 0;
}

static inline bool is_ready(const kernel_target *target, const yoke_queue *queue,
                            const yoke_geometry *geometry) {
    const known_geometry *last = &target->geometry;
    return queue->device == target->device && !queue->base.closed && !queue->open_batch &&
           !queue->backlog && !queue->borrowed && !queue->device->lost.status && !last->empty &&
           !last->local_bytes && same_geometry(&last->given, geometry);
}

/* Within a bracket, the search for a cycle must see the launch. Once it has found one, launches
 * take the general path, to be held back. */
static bool thread_allows(yoke_queue *queue, const yoke_plugin_launch *launch) {
    const thread_state *state = thread_find(queue->base.context);
    if (state && state->recording)
        return false;
    if (!state || !state->bracket || queue->exposed)
        return true;
    if (cycle_found(queue))
        return false;
    (void)cycle_watch(queue, launch);
    return true;
}

bool fast_path_launch(yoke_kernel *kernel, yoke_queue *queue, const yoke_geometry *geometry,
                      const yoke_arg *given, size_t count, yoke_status *status) {
    yoke_context *context = kernel->program->context;
    kernel_target *target = kernel->targets;
    if (queue && (queue->base.class != &queue_class || queue->base.context != context))
        return false;
    queue = queue ? queue : kernel->home->queue;
    if (!target || !queue || !geometry || !given || count != kernel->param_count ||
        count > MAX_ARGS || !is_plain_context(context) || !is_ready(target, queue, geometry))
        return false;

    yoke_plugin_arg args[MAX_ARGS];
    uint64_t values[MAX_ARGS];
    repeated_use uses[MAX_ARGS], *end = uses;
    unsigned reads = 0;
    for (size_t i = 0; i < count; i++) {
        const yoke_arg *arg = abi_element(given, i);
        uint32_t slot = target->slots[i];
        if (given->struct_size < offsetof(yoke_arg, layout) || arg->name || arg->marks)
            return false;
        if (arg->kind != YOKE_ARG_BUFFER) {
            if (!bind_number(target, slot, arg, &values[i], &args[slot]))
                return false;
            continue;
        }
        const yoke_param *param = &target->info.params[slot];
        const yoke_buffer *buffer = arg->value.buffer;
        if ((param->layout && given->struct_size < sizeof *given) ||
            !arguments_is_plain_buffer(arg, param, context) ||
            !find_use(buffer, queue, param->access, end))
            return false;
        for (const repeated_use *earlier = uses; earlier < end; earlier++)
            if (earlier->where == end->where)
                return false;
        args[slot] = (yoke_plugin_arg){.kind = YOKE_PARAM_BUFFER,
                                       .access = param->access,
                                       .memory = end++->where->memory,
                                       .length = range_size(buffer->span)};
        reads += (param->access & YOKE_READ) != 0;
    }
    yoke_plugin_launch *launch = &target->geometry.launch;
    launch->args = args;
    if (!list_empty(&context->threads) && !thread_allows(queue, launch))
        return false;

    context->stats.skipped_copies += reads;
    *status = queue->device->ops->launch(queue->native, launch);
    if (*status) {
        *status = error_wrap(device_note(queue->device, *status), "%s: %s", kernel->name,
                             yoke_last_error());
        return true;
    }
    command_record_launch(queue, launch->kernel, kernel->name);
    for (const repeated_use *use = uses; use < end; use++)
        *use->sequence = command_record_use(queue, use->where, use->where->usages);
    return true;
}
