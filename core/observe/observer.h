/* What the files of this folder share. Call these with the context locked. */
#ifndef CORE_OBSERVE_OBSERVER_H
#define CORE_OBSERVE_OBSERVER_H

#include "format.h"
#include "observe.h"

const char *record_kind_name(yoke_record_kind kind);

static inline yoke_record_kind copy_kind(const copy_note *note) {
    return !note->from ? YOKE_RECORD_UPLOAD : !note->to ? YOKE_RECORD_DOWNLOAD : YOKE_RECORD_COPY;
}

/* "host -> cuda:0". */
static inline brief copy_route(const copy_note *note) {
    return format_brief("%s -> %s", note->from ? note->from->label : "host",
                        note->to ? note->to->label : "host");
}

void trace_copy(yoke_context *context, const copy_note *note);
void trace_command(yoke_context *context, const command_note *note);

/* A model takes the commands and copies of the thread that began it. Beginning gives NULL if that
 * thread has one already; the end logs it and frees it. */
typedef struct model model;
model *model_begin(yoke_context *context, const char *name);
void model_command(yoke_context *context, const command_note *note);
void model_copy(yoke_context *context, const copy_note *note);
void model_end(yoke_context *context, model *self);

#endif
