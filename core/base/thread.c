#include "base/thread.h"
#include "base/float_mode.h"

#include <stdlib.h>
#include <string.h>

_Thread_local unsigned thread_jobs;

thread_state *thread_find(yoke_context *context) {
    ASSERT_LOCKED(context);
    LIST_EACH (link, &context->threads) {
        thread_state *state = LIST_ITEM(link, thread_state, link);
        if (state->id == thread_id())
            return state;
    }
    return NULL;
}

yoke_status thread_get(yoke_context *context, thread_state **state) {
    *state = thread_find(context);
    if (*state)
        return YOKE_OK;
    *state = calloc(1, sizeof **state);
    if (!*state)
        return error_host_memory();
    (*state)->id = thread_id();
    list_append(&context->threads, &(*state)->link);
    return YOKE_OK;
}

scope *scope_innermost(yoke_context *context) {
    const thread_state *state = thread_find(context);
    return state && state->scope ? state->scope : &context->root;
}

void thread_tidy(thread_state *state) {
    if (state->scope || state->bracket || state->recording)
        return;
    list_remove(&state->link);
    free(state);
}

yoke_status thread_check_live(yoke_context *context, const char *what) {
    const thread_state *state = thread_find(context);
    if (state && state->recording)
        return error_set(YOKE_ERROR_STATE,
                         "%s is not allowed while recording, where nothing runs: do it before or "
                         "after the recording",
                         what);
    return YOKE_OK;
}

void thread_call_out(yoke_context *context, user_call *call) {
    *call = (user_call){.thread = thread_id(), .in_job = thread_jobs > 0};
    list_append(&context->user_calls, &call->link);
    context->float_modes -= float_mode_restore();
    context_unlock(context);
}

void thread_come_back(yoke_context *context, user_call *call) {
    context_lock(context);
    context_guard_float_mode(context);
    list_remove(&call->link);
}

yoke_status thread_check_reentry(yoke_context *context, bool closing) {
    LIST_EACH (link, &context->user_calls) {
        const user_call *call = LIST_ITEM(link, user_call, link);
        if (call->thread == thread_id() && (closing || call->in_job))
            return error_set(
                YOKE_ERROR_STATE,
                "the context cannot be %s from within a call of its own%s; stop that call first",
                closing ? "closed" : "used", closing ? "" : " that is moving data");
    }
    return YOKE_OK;
}

static _Thread_local bool ignores_interrupts;

void context_ignore_interrupts(void) {
    ignores_interrupts = true;
}

yoke_status context_check_interrupt(yoke_context *context) {
    int (*check)(void *) = context->interrupt;
    void *user = context->interrupt_user;
    if (!check || ignores_interrupts)
        return YOKE_OK;
    user_call call;
    thread_call_out(context, &call);
    int stop = check(user);
    thread_come_back(context, &call);
    return stop ? error_set(YOKE_ERROR_INTERRUPTED, "the wait was interrupted") : YOKE_OK;
}

yoke_status context_await_until(yoke_context *context, uint64_t deadline, bool interruptible,
                                uint64_t *checked) {
    uint64_t next_check = *checked + INTERRUPT_PERIOD_NS;
    bool checks = interruptible && context->interrupt && next_check < deadline;
    context_await_on(context, &context->changed, checks ? next_check : deadline);
    if (!checks || clock_ns() < next_check)
        return YOKE_OK;
    *checked = clock_ns();
    return context_check_interrupt(context);
}

yoke_status thread_start(pthread_t *thread, void *(*run)(void *), void *data) {
    int failure = worker_start(thread, run, data);
    if (failure)
        return error_set(YOKE_ERROR_HOST_MEMORY, "cannot start a thread: %s", strerror(failure));
    return YOKE_OK;
}
