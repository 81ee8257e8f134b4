#include "base/context.h"
#include "base/float_mode.h"
#include "base/log.h"
#include "base/thread.h"

#include <stdio.h>
#include <stdlib.h>

void context_guard_float_mode(yoke_context *context) {
    if (!float_mode_is_default())
        context->float_modes += float_mode_set_default();
}

/* Inline, since every launch comes through here. */
static inline __attribute__((always_inline)) void begin_call(yoke_context *context,
                                                             const char *call) {
    context->calls++;
    context_guard_float_mode(context);
    if (context_has(context, YOKE_MODE_TRACE_CALLS) && !context->closed)
        log_format(context, "yoke: call %s", call);
}

void context_begin_call(yoke_context *context, const char *call) {
    begin_call(context, call);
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
                         : list_empty(&context->user_calls) ? YOKE_OK
                                                            : thread_check_reentry(context, false);
    if (status) {
        context_unlock(context);
        return status;
    }
    begin_call(context, call);
    return YOKE_OK;
}

yoke_status context_leave(yoke_context *context, yoke_status status) {
    context->calls--;
    if (context->float_modes)
        context->float_modes -= float_mode_restore();
    if (context->closed)
        context_notify(context);
    bool may_have_logged = context->log_write || context->closed;
    context_unlock(context);
    if (may_have_logged && log_pending)
        log_deliver();
    return status;
}

void context_unreference(yoke_context *context) {
    if (--context->references)
        return;
    context->hooks->free_context(context);
    pthread_cond_destroy(&context->changed);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

void context_shut_down(yoke_context *context) {
    context_lock(context);
    bool now = context->emptied && !context->device_users && !context->shut_down;
    context->shut_down |= now;
    context_unlock(context);
    if (now)
        context->hooks->close_devices(context);
}

#ifdef YOKE_CHECK_LOCKS
void context_break_contract(const char *function, const char *rule) {
    (void)fprintf(stderr, "yoke: %s: %s\n", function, rule);
    abort();
}
#endif
