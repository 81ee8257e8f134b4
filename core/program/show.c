#include "show.h"

#include "base/log.h"
#include "program.h"
#include "signature.h"
#include <inttypes.h>

void show_sources(const build *work) {
    yoke_context *context = work->device->context;
    if (!context_has(context, YOKE_MODE_SHOW_CODE))
        return;
    for (size_t i = 0; i < work->request.source_count; i++) {
        const yoke_plugin_source *source = work->request.sources[i];
        text options = {0};
        for (const char *const *option = source->options; *option; option++)
            text_add(&options, " %s", *option);
        log_format(context, "yoke: source %s (%s%s) for %s", source->name, source->language,
                   text_string(&options), work->device->label);
        text_free(&options);
        if (source_is_text(source))
            log_format(context, "%s", (const char *)source->data);
    }
}

static const char *role(const yoke_param *param) {
    switch (param->kind) {
    case YOKE_PARAM_BUFFER:
        return param->access == YOKE_READ ? "buffer, read" : "buffer, read-write";
    case YOKE_PARAM_IMAGE:
        return param->access == YOKE_READ ? "image, read" : "image, written";
    case YOKE_PARAM_SAMPLER:
        return "sampler";
    case YOKE_PARAM_LOCAL:
        return "local memory";
    case YOKE_PARAM_WORD:
        return "buffer or value";
    default:
        return "value";
    }
}

static void write_param(text *out, const yoke_param *param) {
    text_add(out, "\n  %-16s %-20s %s", param->name, param->type_name, role(param));
    if (param->size)
        text_add(out, ", %" PRIu32 " byte%s%s", param->size, param->size == 1 ? "" : "s",
                 param->kind == YOKE_PARAM_BUFFER || param->kind == YOKE_PARAM_LOCAL ? " each"
                                                                                     : "");
    if (param->min_bytes)
        text_add(out, ", at least %" PRIu64 " bytes", param->min_bytes);
}

static void write_model(text *out, yoke_device *device, const yoke_plugin_kernel_info *info) {
    signature_write(out, info->name, info->params, info->param_count);
    text_add(out, " on %s", device->label);
    for (size_t i = 0; i < info->param_count; i++)
        write_param(out, &info->params[i]);
    if (info->problem) {
        text_add(out, "\n  cannot be launched: %s", info->problem);
        return;
    }
    if (info->required_group[0])
        text_add(out, "\n  required group = %" PRIu64 "x%" PRIu64 "x%" PRIu64,
                 info->required_group[0], info->required_group[1], info->required_group[2]);
    const char *name;
    for (size_t i = 0; (name = attribute_name(device, info, i)); i++) {
        int64_t value;
        if (attribute_get(device, info, name, &value) == YOKE_OK)
            text_add(out, "\n  %s = %" PRId64, name, value);
    }
}

void show_module(const module *built, const build *work, uint64_t elapsed_ns) {
    yoke_device *device = built->device;
    yoke_context *context = device->context;
    const char *name = built->sources[0]->name;
    bool uncached = work->compiled && work->why_uncached;
    if (context_has(context, YOKE_MODE_INFO))
        log_format(context, "yoke: %s for %s: %s, %.1f ms%s%s", name, device->label, work->origin,
                   (double)elapsed_ns / 1e6, uncached ? "; not kept on disk: " : "",
                   uncached ? work->why_uncached : "");
    if (context_has(context, YOKE_MODE_SHOW_CODE) && *built->code)
        log_format(context, "yoke: code made from %s for %s\n%s", name, device->label, built->code);
    if (!context_has(context, YOKE_MODE_SHOW_KERNEL_MODEL))
        return;
    for (size_t i = 0; i < built->kernel_count; i++) {
        text model = {0};
        context_unlock(context);
        write_model(&model, device, &built->kernels[i]);
        context_lock(context);
        log_format(context, "yoke: kernel %s", text_string(&model));
        text_free(&model);
    }
}

void show_refusal(const char *message, const yoke_device *next) {
    if (context_has(next->context, YOKE_MODE_INFO))
        log_format(next->context, "yoke: %s\nyoke: so it goes to %s", message, next->label);
}
