/* What the files of this folder share. Call it with the context locked. */
#ifndef CORE_OBSERVE_OBSERVER_H
#define CORE_OBSERVE_OBSERVER_H

#include "observe.h"
#include "program/text.h"

struct observer {
    void (*write)(const char *line, void *user); /* NULL: stderr */
    void *user;
    struct profile *profile; /* NULL until there is something to record */
    list models;             /* of the brackets that are open with show_compute_model on */
};

/* Makes the context's `observer`, the first time. NULL when memory is out. */
struct observer *observer_of(yoke_context *context);

/* Logs the text and frees it. */
void log_text(yoke_context *context, text *lines);

void trace_copy(yoke_context *context, const copy_note *note);
void trace_command(yoke_context *context, const command_note *note);

#endif
