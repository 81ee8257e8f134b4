/* yoke_compute_begin and yoke_compute_end. Between them a thread's launches may be batched, and the
 * end waits and reports the profile. */
#include "base/thread.h"
#include "observe/observe.h"
#include "queue/queue.h"
#include "queue/timing.h"

#include <stdlib.h>

static yoke_status begin(yoke_context *context, const char *name) {
    thread_state *state;
    TRY(thread_check_live(context, "a compute bracket"));
    TRY(thread_get(context, &state));
    bracket *opened = malloc(sizeof *opened);
    if (!opened) {
        thread_tidy(state);
        return error_host_memory();
    }
    *opened = (bracket){state->bracket, observe_bracket_begin(context, name)};
    state->bracket = opened;
    return YOKE_OK;
}

yoke_status yoke_compute_begin(yoke_context *context, const char *name) {
    TRY(context_enter(context, __func__));
    return context_leave(context, begin(context, name));
}

static yoke_status end(yoke_context *context) {
    thread_state *state = thread_find(context);
    if (!state || !state->bracket)
        return error_set(YOKE_ERROR_STATE, "this thread has no compute bracket to end");
    TRY(thread_check_live(context, "ending a compute bracket"));
    bracket ended = *state->bracket;
    free(state->bracket);
    state->bracket = ended.outer;
    thread_tidy(state);

    saved_error failure = {0};
    error_save(&failure, queues_finish(context, true));
    bool waited = failure.status == YOKE_OK;
    if (waited)
        error_save(&failure, queues_report(context, false));
    if (waited && !ended.outer)
        (void)timing_settle(context, false);
    error_save(&failure, observe_bracket_end(context, ended.observed, waited && !ended.outer));
    return error_restore(&failure);
}

yoke_status yoke_compute_end(yoke_context *context) {
    TRY(context_enter(context, __func__));
    return context_leave(context, end(context));
}
