/* Scopes. A scope owns the handles that its thread makes, and closes them when it ends. Each thread
 * has its own stack of them. */
#include "base/thread.h"

#include <stdlib.h>

/* Returns false, with some objects left, if it was interrupted. */
static bool close_objects(scope *self, yoke_status (*close)(object *), saved_error *failure) {
    while (!list_empty(&self->objects)) {
        yoke_status status = close(LIST_ITEM(self->objects.previous, object, link));
        if (status && status != YOKE_ERROR_DATA_LOST && failure->status == YOKE_ERROR_DATA_LOST)
            failure->status = YOKE_OK;
        error_save(failure, status);
        if (status == YOKE_ERROR_INTERRUPTED)
            return false;
    }
    return true;
}

void scope_close(scope *self, saved_error *failure) {
    (void)close_objects(self, object_close_locked, failure);
}

/* Closing a graph can end its recording, and free the state; so the state is finished first. */
void scope_end_innermost(yoke_context *context, thread_state *state, bool interruptible,
                         saved_error *failure) {
    scope *ended = state->scope;
    state->scope = ended->parent->parent ? ended->parent : NULL;
    thread_tidy(state);
    if (!interruptible) {
        scope_close(ended, failure);
    } else if (!close_objects(ended, object_close_interruptibly, failure)) {
        ended->parent = scope_innermost(context);
        while (!list_empty(&ended->objects))
            object_keep_locked(LIST_ITEM(ended->objects.next, object, link));
    }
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
    made->parent = scope_innermost(context);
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
    scope_end_innermost(context, state, true, &failure);
    return context_leave(context, error_restore(&failure));
}
