/* Formats the lines that the `trace` setting prints for copies and commands. */
#include "observer.h"

#include "common/numeric.h"
#include "common/small_float.h"
#include <inttypes.h>

static void add_range(text *line, const data_note *data) {
    text_add(line, "%s bytes %" PRIu64 "..%" PRIu64 " (%s%s)", format_name(data->name).text,
             data->begin, data->end, format_bytes(data_bytes(data)).text,
             data->gaps ? ", strided" : "");
}

void trace_copy(yoke_context *context, const copy_note *note) {
    text line = {0};
    text_add(&line, "yoke: %s ", note->skipped ? "skip" : record_kind_name(copy_kind(note)));
    add_range(&line, &note->data);
    if (note->skipped)
        text_add(&line, " on %s", note->to ? note->to->label : "host");
    else
        text_add(&line, " %s", copy_route(note).text);
    if (note->user)
        text_add(&line, " for %s", format_name(note->user).text);
    text_add(&line, ": %s", note->reason);
    log_text(context, &line);
}

static void add_extent(text *line, const char *name, const uint64_t extent[3], uint32_t dims) {
    if (!(extent[0] | (dims > 1 ? extent[1] : 0) | (dims > 2 ? extent[2] : 0)))
        return;
    text_add(line, ", %s ", name);
    for (uint32_t i = 0; i < dims; i++)
        text_add(line, "%s%" PRIu64, i ? "x" : "", extent[i]);
}

static void add_value(text *line, const yoke_param *param, const yoke_plugin_arg *arg) {
    yoke_type type = param->kind == YOKE_PARAM_WORD ? YOKE_I64 : param->type;
    size_t size = yoke_type_size(type);
    if (type == YOKE_UNKNOWN || (type > YOKE_F64 && !is_small_float(type)) ||
        size * param->width > arg->length) {
        text_add(line, ": %s", format_bytes(arg->length).text);
        return;
    }
    text_add(line, param->width > 1 ? " = (" : " = ");
    for (uint32_t i = 0; i < param->width; i++) {
        text_append(line, ", ", i ? 2 : 0);
        numeric_write(line, type, (const char *)arg->value + i * size, type == YOKE_F64 ? 15 : 7);
    }
    text_append(line, ")", param->width > 1);
}

static void add_sampler(text *line, uint32_t flags) {
    static const char *const addresses[] = {"edge", "edge", "border", "repeat", "mirror"};
    text_add(line, " = %s %s%s", flags & YOKE_SAMPLER_LINEAR ? "linear" : "nearest",
             addresses[(flags & YOKE_SAMPLER_ADDRESS) / YOKE_SAMPLER_EDGE],
             flags & YOKE_SAMPLER_NORMALIZED ? " normalized" : "");
}

static const char *access_name(yoke_access access) {
    return access == YOKE_READ ? "read" : access == YOKE_WRITE ? "write" : "read-write";
}

static void add_launch(text *line, const command_note *note) {
    const yoke_plugin_launch *launch = note->launch;
    add_extent(line, "size", launch->size, launch->dims);
    add_extent(line, "group", launch->group, launch->dims);
    add_extent(line, "offset", launch->offset, launch->dims);
    if (launch->shared_bytes)
        text_add(line, ", shared %s", format_bytes(launch->shared_bytes).text);
    add_extent(line, "cluster", launch->cluster, launch->dims);
    if (launch->flags & YOKE_LAUNCH_COOPERATIVE)
        text_put(line, ", cooperative");
    text_add(line, " (");
    for (uint32_t i = 0; i < launch->arg_count; i++) {
        const yoke_param *param = &note->params[note->slots[i]];
        const yoke_plugin_arg *arg = &launch->args[note->slots[i]];
        text_add(line, "%s%s %s", i ? ", " : "", param->type_name, format_name(param->name).text);
        if (param->kind == YOKE_PARAM_SAMPLER)
            add_sampler(line, *(const uint32_t *)arg->value);
        else if (arg->kind == YOKE_PARAM_VALUE)
            add_value(line, param, arg);
        else
            text_add(line, ": %s %s",
                     arg->kind == YOKE_PARAM_LOCAL ? "local" : access_name(arg->access),
                     format_bytes(arg->length).text);
    }
    text_add(line, ")");
}

void trace_command(yoke_context *context, const command_note *note) {
    text line = {0};
    const char *verb = note->launch ? "launch " : note->kind == YOKE_RECORD_MARKER ? "mark " : "";
    text_add(&line, "yoke: %s%s on %s", verb, format_name(note->name).text, note->lane);
    if (note->launch)
        add_launch(&line, note);
    for (size_t i = 0; !note->launch && i < note->data_count; i++) {
        text_add(&line, "%s %s ", i ? "," : ":", access_name(note->data[i].access));
        add_range(&line, &note->data[i]);
    }
    log_text(context, &line);
}
