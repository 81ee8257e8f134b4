/* The hooks, each of which tells the trace, the compute model and the profile. */
#include "observer.h"

#include "run/queue.h"
#include "setup/setup.h"
#include <stdlib.h>

struct observer *observer_of(yoke_context *context) {
    if (!context->observer) {
        context->observer = calloc(1, sizeof *context->observer);
        if (context->observer)
            list_init(&context->observer->models);
    }
    return context->observer;
}

void observe_copy(yoke_context *context, const copy_note *note) {
    if (context_has(context, YOKE_MODE_TRACE_COPIES))
        trace_copy(context, note);
}

void observe_command_begin(command_note *note) {
    yoke_context *context = note->queue->device->context;
    if (context_has(context, YOKE_MODE_TRACE_LAUNCHES))
        trace_command(context, note);
}

void observe_command_end(command_note *note, yoke_status status) {
    (void)note;
    (void)status;
}

void *observe_bracket_begin(yoke_context *context, const char *name) {
    (void)context;
    (void)name;
    return NULL;
}

yoke_status observe_bracket_end(yoke_context *context, void *bracket, bool outermost) {
    (void)context;
    (void)bracket;
    (void)outermost;
    return YOKE_OK;
}

void observe_open(yoke_context *context) {
    (void)context;
}

yoke_status observe_close(yoke_context *context) {
    free(context->observer);
    context->observer = NULL;
    return YOKE_OK;
}
