/* Opening and closing a context, which involves every layer. */
#include "base/abi.h"
#include "base/float_mode.h"
#include "base/thread.h"
#include "memory/heap.h"
#include "observe/observe.h"
#include "program/kernel.h"
#include "queue/queue.h"
#include "queue/staging_pool.h"
#include "queue/timing.h"
#include "setup/setup.h"

#include <stdlib.h>

static void close_devices(yoke_context *context) {
    bool replaced = float_mode_set_default();
    context_lock(context);
    builds_free(context);
    LIST_EACH (link, &context->devices)
        staging_pool_free(LIST_ITEM(link, yoke_device, link));
    memory_shut_down(context);
    context_unlock(context);
    setup_close(context);
    if (replaced)
        (void)float_mode_restore();
}

static void free_context(yoke_context *context) {
    if (context->layer)
        context->layer->hooks->free(context->layer);
    setup_free(context);
    memory_free(context);
}

static const core_hooks hooks = {.device_added = heap_create,
                                 .commands_failed = memory_lose_writes,
                                 .device_lost = memory_lose_device,
                                 .close_devices = close_devices,
                                 .free_context = free_context};

static yoke_status open_context(const char *const *keys, const char *const *values, size_t count,
                                uint32_t flags, yoke_context **opened) {
    yoke_context *context = calloc(1, sizeof *context);
    if (!context)
        return error_host_memory();
    pthread_mutex_init(&context->lock, NULL);
    pthread_cond_init(&context->changed, NULL);
    context->references = 1;
    context->hooks = &hooks;
    context->process = process_id();
    context->opened_ns = clock_ns();
    list_init(&context->root.objects);
    list_init(&context->threads);
    list_init(&context->user_calls);
    list_init(&context->devices);
    list_init(&context->queues);
    list_init(&context->models);

    context_guard_float_mode(context);
    yoke_status status = setup_open(context, keys, values, count, flags);
    if (!status)
        status = memory_create(context);
    if (status) {
        setup_close(context);
        (void)float_mode_restore();
        context_unreference(context);
        return status;
    }
    *opened = context;
    context_lock(context);
    context->calls++;
    context->profile_file = setup_text(context, "profile_file");
    if (context->device)
        observe_device_chosen(context->device, setup_reason(context));
    return context_leave(context, YOKE_OK);
}

yoke_status yoke_context_open_with(const char *const *keys, const char *const *values, size_t count,
                                   uint32_t flags, yoke_context **context) {
    if (!context)
        return error_null("context");
    *context = NULL;
    TRY(abi_check_flags(flags, YOKE_OPEN_NO_DEVICE));
    for (size_t i = 0; i < count; i++)
        if (!keys || !values || !keys[i] || !values[i])
            return error_null("a key or a value");
    return open_context(keys, values, count, flags, context);
}

yoke_status yoke_context_open(const char *options, yoke_context **context) {
    if (!context)
        return error_null("context");
    *context = NULL;
    arena pool = {0};
    option_list parsed;
    yoke_status status = options_parse(&pool, options, &parsed);
    if (status == YOKE_OK)
        status = open_context(parsed.keys, parsed.values, parsed.count, 0, context);
    arena_free(&pool);
    return status;
}

/* Ends the scopes, brackets and recordings of every thread. */
static void end_threads(yoke_context *context, saved_error *failure) {
    while (!list_empty(&context->threads)) {
        thread_state *state = LIST_ITEM(context->threads.next, thread_state, link);
        state->recording = NULL;
        while (state->bracket) {
            bracket *open = state->bracket;
            state->bracket = open->outer;
            error_save(failure, observe_bracket_end(context, open->observed, false));
            free(open);
        }
        if (state->scope)
            scope_end_innermost(context, state, false, failure);
        else
            thread_tidy(state);
    }
}

static yoke_status close_everything(yoke_context *context) {
    saved_error failure = {0}, closing = {0};
    queues_wait(context, NULL, false);
    error_save(&failure, queues_report(context, true));
    memory_drop_orphans(context);
    end_threads(context, &closing);
    scope_close(&context->root, &closing);
    layer_close(context);
    /* The failure that lost the data has been reported, just now or before. */
    if (closing.status != YOKE_ERROR_DATA_LOST)
        error_save(&failure, error_restore(&closing));
    (void)timing_settle(context, false);
    error_save(&failure, observe_close(context));
    timing_free(context);
    LIST_EACH (link, &context->devices) {
        yoke_device *device = LIST_ITEM(link, yoke_device, link);
        object_close_locked(&device->queue->base);
    }
    context->emptied = true;
    return error_restore(&failure);
}

yoke_status yoke_context_close(yoke_context *context) {
    if (!context || context->process != process_id())
        return YOKE_OK;
    context_lock(context);
    context_begin_call(context, __func__);
    yoke_status status = thread_check_reentry(context, true);
    if (!status && !context->closed && queues_finish(context, true) == YOKE_ERROR_INTERRUPTED)
        status = YOKE_ERROR_INTERRUPTED;
    if (status || context->closed)
        return context_leave(context, status);
    context->closed = true;
    while (context->calls > 1)
        context_await(context);
    status = context_leave(context, close_everything(context));
    context_shut_down(context);
    context_unreference(context);
    return status;
}

void yoke_context_retain(yoke_context *context) {
    if (!context || context->process != process_id())
        return;
    context_lock(context);
    context->retained++;
    context->references++;
    context_unlock(context);
}

yoke_status yoke_context_release(yoke_context *context) {
    if (!context || context->process != process_id())
        return YOKE_OK;
    context_lock(context);
    bool retained = context->retained > 0;
    context->retained -= retained;
    context_unlock(context);
    if (!retained)
        return yoke_context_close(context);
    context_unreference(context);
    return YOKE_OK;
}
