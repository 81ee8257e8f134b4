/* Passes each event on to the trace, the compute model and the profile. */
#include "profile.h"

#include <stdlib.h>

typedef struct open_bracket {
    brief name;
    uint64_t started_ns;
    bool profiled;
    model *model;
} open_bracket;

void observe_copy(yoke_context *context, const copy_note *note) {
    if (context_has(context, YOKE_MODE_TRACE_COPIES))
        trace_copy(context, note);
    /* One that was queued comes again, as a command. */
    if (note->skipped || !note->ended_ns)
        return;
    model_copy(context, note);
    if (context_has(context, YOKE_MODE_PROFILE))
        profile_copy(context, note);
}

void observe_command(yoke_context *context, const command_note *note) {
    if (context_has(context, YOKE_MODE_TRACE_LAUNCHES))
        trace_command(context, note);
    model_command(context, note);
}

bool observe_record(yoke_context *context, record *added, const char *title, const char *lane,
                    uint64_t *number) {
    profile *self = profile_of(context);
    *number = self ? self->next : 0;
    return self && profile_add(self, added, title, lane);
}

void observe_times(yoke_context *context, uint64_t number, record *done) {
    profile_complete(context->profile, number, done);
}

void *observe_bracket_begin(yoke_context *context, const char *title) {
    if (!context_has(context, YOKE_MODE_PROFILE | YOKE_MODE_SHOW_COMPUTE_MODEL))
        return NULL;
    open_bracket *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->name = format_name(title ? title : "compute");
    if (context_has(context, YOKE_MODE_SHOW_COMPUTE_MODEL))
        self->model = model_begin(context, self->name.text);
    self->profiled = context_has(context, YOKE_MODE_PROFILE) && profile_of(context);
    if (self->profiled)
        context->profile->open_brackets++;
    self->started_ns = clock_ns();
    return self;
}

static yoke_status end_profiled(yoke_context *context, const open_bracket *self, bool outermost) {
    profile *source = context->profile;
    record whole = {.kind = YOKE_RECORD_BRACKET,
                    .queued = self->started_ns,
                    .submitted = self->started_ns,
                    .started = self->started_ns,
                    .ended = clock_ns()};
    bool added = profile_add(source, &whole, self->name.text, "brackets");
    source->open_brackets--;
    if (!outermost || !added)
        return YOKE_OK;
    report_period(context, INSIDE, &whole);
    return export_configured(context, false);
}

yoke_status observe_bracket_end(yoke_context *context, void *bracket, bool outermost) {
    open_bracket *self = bracket;
    if (!self)
        return YOKE_OK;
    if (self->model)
        model_end(context, self->model);
    yoke_status status = self->profiled ? end_profiled(context, self, outermost) : YOKE_OK;
    free(self);
    return status;
}

void observe_device_chosen(const yoke_device *device, const char *reason) {
    yoke_context *context = device->context;
    if (!context_has(context, YOKE_MODE_INFO))
        return;
    const yoke_device_info *info = &device->info;
    const char *kind = info->kind == YOKE_DEVICE_GPU   ? "GPU"
                       : info->kind == YOKE_DEVICE_CPU ? "CPU"
                                                       : "other";
    log_format(
        context, "yoke: device %s, %s (%s, %u compute units, %s, driver %s)\nyoke: reason: %s",
        device->label, info->name, kind, info->compute_units, format_bytes(info->memory_bytes).text,
        info->driver ? info->driver : "unknown", reason);
}

yoke_status observe_close(yoke_context *context) {
    profile *source = context->profile;
    yoke_status status = YOKE_OK;
    if (source) {
        report_period(context, INSIDE, NULL);
        report_period(context, OUTSIDE, NULL);
        status = export_configured(context, true);
        profile_empty(source);
    }
    free(source);
    context->profile = NULL;
    return status;
}
