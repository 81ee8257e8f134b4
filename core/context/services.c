#include "context/services.h"
#include "base/thread.h"
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "memory/heap.h"
#include "program/program.h"
#include "run/matmul.h"

#include <string.h>

yoke_context *service_context_of(const yoke_device *device) {
    return device->context;
}

uint64_t service_memory_of(const yoke_device *device) {
    return device->heap->limit;
}

yoke_status service_enter(yoke_context *context, const char *call,
                          layer *(*create)(yoke_context *context), layer **found, bool *recording) {
    TRY(context_enter(context, call));
    if (!context->layer && !(context->layer = create(context)))
        return context_leave(context, error_host_memory());
    const thread_state *state = thread_find(context);
    *recording = state && state->recording;
    *found = context->layer;
    context_unlock(context);
    return YOKE_OK;
}

void service_leave(yoke_context *context, object *const *handles, size_t count,
                   const object_class *class) {
    context_lock(context);
    for (size_t i = 0; i < count; i++)
        object_init(handles[i], class, context);
    (void)context_leave(context, YOKE_OK);
}

void service_unlocked(object *self, void (*work)(object *self, layer *found)) {
    context_unlock(self->context);
    work(self, self->context->layer);
    context_lock(self->context);
}

void service_disown(yoke_buffer *buffer) {
    context_lock(buffer->base.context);
    object_disown(&buffer->base);
    context_unlock(buffer->base.context);
}

void service_close(void *handle) {
    object *self = handle;
    yoke_context *context = self->context;
    context_lock(context);
    (void)object_close_locked(self);
    context_unlock(context);
}

yoke_status service_build(yoke_device *device, const yoke_source *source, const char *title,
                          yoke_program **program, yoke_kernel **kernel) {
    yoke_program_params params = {.struct_size = sizeof params,
                                  .sources = source,
                                  .source_count = 1,
                                  .flags = YOKE_PROGRAM_DEFER};
    TRY(yoke_program_create(device->context, &params, program));
    context_lock(device->context);
    object_disown(&(*program)->base);
    (*program)->home = device;
    context_unlock(device->context);
    char *name = arena_bytes(&(*program)->memory, title, strlen(title) + 1);
    yoke_status status = name ? yoke_program_kernel(*program, "run", kernel) : error_host_memory();
    if (!status) { /* a target is found by the kernel's name, so it comes before the new name */
        kernel_target *target;
        context_lock(device->context);
        status = kernel_target_for(*kernel, device, &target);
        context_unlock(device->context);
    }
    if (status)
        service_close(*program);
    else
        (*kernel)->name = name;
    return status;
}

yoke_status service_matmul(yoke_queue *queue, const yoke_matmul_extension *library,
                           const yoke_plugin_matmul *work, yoke_buffer *const *buffers) {
    yoke_context *context = buffers[0]->base.context;
    TRY(context_enter(context, "yoke_array_matmul"));
    return context_leave(context, matmul_submit(queue, library, work, buffers));
}

yoke_status service_describe(yoke_context *context, const yoke_buffer *buffer,
                             buffer_facts *facts) {
    context_lock(context);
    yoke_status status = buffer_check(buffer, context);
    if (!status) {
        const storage *data = buffer->storage;
        *facts = (buffer_facts){.storage_id = data->id,
                                .first_byte = buffer->span.begin,
                                .readonly = buffer->readonly,
                                .aligned = range_size(buffer->span) == data->bytes &&
                                           !data->wrapped && !data->master};
    }
    context_unlock(context);
    return status;
}

bool service_watch(yoke_buffer *buffer) {
    storage *data = buffer->storage;
    context_lock(data->context);
    data->watched = true;
    bool seen = !data->master && !data->ended && !(data->wrapped && master_applies(data));
    seen &= ranges_max(&data->mapped, (range){0, data->bytes}) != MAPPED_FOR_WRITING;
    context_unlock(data->context);
    return seen;
}
