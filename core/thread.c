#include "thread.h"
#include "memory/job.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

uint64_t thread_id(void) {
    static atomic_uint_least64_t last;
    static _Thread_local uint64_t id;
    if (!id)
        id = ++last;
    return id;
}

thread_state *thread_find(yoke_context *context) {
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

void thread_call_out(yoke_context *context, callout *call) {
    *call = (callout){.thread = thread_id(), .claiming = job_on_this_thread()};
    list_append(&context->callouts, &call->link);
    context_unlock(context);
}

void thread_come_back(yoke_context *context, callout *call) {
    context_lock(context);
    list_remove(&call->link);
}

yoke_status thread_check_reentry(yoke_context *context, bool closing) {
    LIST_EACH (link, &context->callouts) {
        const callout *call = LIST_ITEM(link, callout, link);
        if (call->thread == thread_id() && (closing || call->claiming))
            return error_set(
                YOKE_ERROR_STATE,
                "the context cannot be %s from within a call of its own%s; stop that call first",
                closing ? "closed" : "used", closing ? "" : " that is moving data");
    }
    return YOKE_OK;
}

yoke_status thread_start(pthread_t *thread, void *(*run)(void *), void *data) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return error_set(YOKE_ERROR_HOST_MEMORY, "cannot start a thread: %s", strerror(failure));
    return YOKE_OK;
}
