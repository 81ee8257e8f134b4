/* Scopes: each thread's stack of owners. */
#include "base/thread.h"

#include <stdlib.h>

void scope_close(scope *self, saved_error *failure) {
    while (!list_empty(&self->objects)) {
        yoke_status status = object_close_locked(LIST_ITEM(self->objects.previous, object, link));
        if (status && status != YOKE_ERROR_DATA_LOST && failure->status == YOKE_ERROR_DATA_LOST)
            failure->status = YOKE_OK;
        error_save(failure, status);
    }
}

/* Closing a graph can end its recording, and free the state; so the state is finished first. */
void scope_end_innermost(thread_state *state, saved_error *failure) {
    scope *ended = state->scope;
    state->scope = ended->parent->parent ? ended->parent : NULL;
    thread_tidy(state);
    scope_close(ended, failure);
    free(ended);
}

static yoke_status begin(yoke_context *context) {
    thread_state *state;
    TRY(thread_get(context, &state));
    scope *made = malloc(sizeof *made);
    if (!made) {
        thread_tidy(state);
        return error_host_memory();
    }
    made->parent = state->scope ? state->scope : &context->root;
    list_init(&made->objects);
    state->scope = made;
    return YOKE_OK;
}

yoke_status yoke_scope_begin(yoke_context *context) {
    TRY(context_enter(context, __func__));
    return context_leave(context, begin(context));
}

yoke_status yoke_scope_end(yoke_context *context) {
    TRY(context_enter(context, __func__));
    thread_state *state = thread_find(context);
    if (!state || !state->scope)
        return context_leave(context,
                             error_set(YOKE_ERROR_STATE, "this thread has no scope to end"));
    saved_error failure = {0};
    scope_end_innermost(state, &failure);
    return context_leave(context, error_restore(&failure));
}
