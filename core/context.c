/* Opening and closing a context, and the bracket around each public call. */
#include "abi.h"
#include "memory/storage.h"
#include "observe/observe.h"
#include "run/queue.h"
#include "setup/setup.h"
#include "thread.h"

#include <stdlib.h>

const char *yoke_version(void) {
    return PACKAGE_VERSION;
}

void context_begin_call(yoke_context *context, const char *call) {
    context->calls++;
    if (context_has(context, YOKE_MODE_TRACE_CALLS) && !context->closed)
        observe_call(context, call);
}

yoke_status context_enter(yoke_context *context, const char *call) {
    if (!context)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: the context is NULL", call);
    if (context->process != process_id())
        return error_set(YOKE_ERROR_FORKED,
                         "this context was opened before a fork, and its devices belong to the "
                         "parent; start the child with spawn or exec");
    context_lock(context);
    yoke_status status = context->closed
                             ? error_set(YOKE_ERROR_RELEASED, "the context has been closed")
                         : list_empty(&context->callouts) ? YOKE_OK
                                                          : thread_check_reentry(context, false);
    if (status) {
        context_unlock(context);
        return status;
    }
    context_begin_call(context, call);
    return YOKE_OK;
}

yoke_status context_leave(yoke_context *context, yoke_status status) {
    context->calls--;
    if (context->closed)
        context_notify(context);
    bool may_have_logged = context->observer || context->closed;
    context_unlock(context);
    if (may_have_logged && observe_pending)
        observe_deliver();
    return status;
}

void context_unreference(yoke_context *context) {
    if (--context->references)
        return;
    setup_free(context);
    memory_free(context);
    pthread_cond_destroy(&context->changed);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

static yoke_status open_context(const char *const *keys, const char *const *values, size_t count,
                                uint32_t flags, yoke_context **opened) {
    yoke_context *context = calloc(1, sizeof *context);
    if (!context)
        return error_host_memory();
    pthread_mutex_init(&context->lock, NULL);
    pthread_cond_init(&context->changed, NULL);
    context->references = 1;
    context->process = process_id();
    context->opened_ns = clock_ns();
    list_init(&context->root.objects);
    list_init(&context->threads);
    list_init(&context->callouts);
    list_init(&context->devices);
    list_init(&context->queues);

    yoke_status status = setup_open(context, keys, values, count, flags);
    if (!status)
        status = memory_create(context);
    if (status) {
        setup_close(context);
        context_unreference(context);
        return status;
    }
    *opened = context;
    context_lock(context);
    context->calls++;
    observe_open(context);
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
    option_list parsed = {0};
    TRY(options_parse(options, &parsed));
    yoke_status status = open_context((const char *const *)parsed.keys,
                                      (const char *const *)parsed.values, parsed.count, 0, context);
    options_free(&parsed);
    return status;
}

void context_shut_down(yoke_context *context) {
    context_lock(context);
    bool now = context->emptied && !context->loans && !context->shut_down;
    if (now) {
        context->shut_down = true;
        builds_free(context);
        memory_shut_down(context);
    }
    context_unlock(context);
    if (now)
        setup_close(context);
}

static yoke_status close_everything(yoke_context *context) {
    saved_error failure = {0}, closing = {0};
    queues_wait(context, NULL, false);
    error_save(&failure, queues_report(context, true));
    memory_drop_orphans(context);
    scopes_close_all(context, &closing);
    scope_close(&context->root, &closing);
    /* The failure that lost the data has been reported, just now or before. */
    if (closing.status != YOKE_ERROR_DATA_LOST)
        error_save(&failure, error_restore(&closing));
    error_save(&failure, observe_close(context));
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
    if (!status && !context->closed)
        status = queues_finish(context, true);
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

yoke_mode yoke_context_mode(const yoke_context *context) {
    return context ? context->mode : 0;
}

yoke_status yoke_context_set_mode(yoke_context *context, yoke_mode mode) {
    const yoke_mode fixed = YOKE_MODE_GPU | YOKE_MODE_CPU | YOKE_MODE_REQUIRE_FP64;
    const yoke_mode known = 2 * YOKE_MODE_SYNCHRONOUS - 1;
    if (mode & ~known)
        return error_set(YOKE_ERROR_ARGUMENT, "the mode has unknown bits: %#llx",
                         (unsigned long long)(mode & ~known));
    TRY(context_enter(context, __func__));
    /* Without minimize_copies, wrapped memory is read unmapped: it must be current from now on. */
    yoke_status status = YOKE_OK;
    if (context->mode & ~mode & YOKE_MODE_MINIMIZE_COPIES)
        status = memory_sync_wraps(context);
    if (!status)
        context->mode = (context->mode & fixed) | (mode & ~fixed);
    return context_leave(context, status);
}

yoke_status yoke_context_set_interrupt(yoke_context *context, int (*check)(void *user),
                                       void *user) {
    TRY(context_enter(context, __func__));
    context->interrupt = check;
    context->interrupt_user = user;
    return context_leave(context, YOKE_OK);
}

yoke_status yoke_context_stats(yoke_context *context, yoke_stats *stats) {
    TRY(context_enter(context, __func__));
    return context_leave(context, ABI_WRITE(yoke_stats, stats, &context->stats));
}
