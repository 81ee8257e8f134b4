/* Formats the lines that the `trace` setting prints for copies and commands. */
#include "observer.h"

#include "common/small_float.h"
#include "format.h"
#include <inttypes.h>
#include <string.h>

static void add_range(text *line, const data_note *data) {
    text_add(line, "%s bytes %" PRIu64 "..%" PRIu64 " (%s%s)", format_name(data->name).text,
             data->begin, data->end, format_bytes(data_bytes(data)).text,
             data->gaps ? ", strided" : "");
}

void trace_copy(yoke_context *context, const copy_note *note) {
    const char *to = note->to ? note->to->label : "host";
    const char *verb = note->skipped ? "skip"
                       : !note->from ? "upload"
                       : !note->to   ? "download"
                                     : "copy";
    text line = {0};
    text_add(&line, "yoke: %s ", verb);
    add_range(&line, &note->data);
    if (note->skipped)
        text_add(&line, " on %s", to);
    else
        text_add(&line, " %s -> %s", note->from ? note->from->label : "host", to);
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

static void add_number(text *line, yoke_type type, const void *data) {
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        int32_t i32;
        uint32_t u32;
        int64_t i64;
        uint64_t u64;
        float f32;
        double f64;
    } v = {.u64 = 0};
    memcpy(&v, data, yoke_type_size(type));
    switch (type) {
    case YOKE_F16:
    case YOKE_BF16:
    case YOKE_F8_E4M3:
    case YOKE_F8_E5M2:
    case YOKE_F32:
        text_add(line, "%.7g", type == YOKE_F32 ? v.f32 : small_float_to_double(type, v.u16));
        break;
    case YOKE_F64:
        text_add(line, "%.15g", v.f64);
        break;
    case YOKE_I8:
    case YOKE_I16:
    case YOKE_I32:
        text_add(line, "%" PRId32, type == YOKE_I8 ? v.i8 : type == YOKE_I16 ? v.i16 : v.i32);
        break;
    case YOKE_I64:
        text_add(line, "%" PRId64, v.i64);
        break;
    case YOKE_U64:
        text_add(line, "%" PRIu64, v.u64);
        break;
    default:
        text_add(line, "%" PRIu32, type == YOKE_U32 ? v.u32 : type == YOKE_U16 ? v.u16 : v.u8);
    }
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
        add_number(line, type, (const char *)arg->value + i * size);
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
