#include "setup.h"

#include "base/abi.h"
#include "choice.h"
#include <stdlib.h>

struct setup {
    registry registry;
    phrase reason;
};

const registry *registry_of(const yoke_context *context) {
    return &context->setup->registry;
}

static const config_setting *main_setting(const yoke_context *context, const char *key) {
    return config_find(&registry_of(context)->config.main, key);
}

static yoke_status choose_context_device(yoke_context *context) {
    struct setup *self = context->setup;
    const config_setting *backends = main_setting(context, "backend");
    const config_setting *which = main_setting(context, "device");
    TRY(choice_check_settings(&self->registry));
    TRY(choice_make(&self->registry, &(device_request){.which = which->value.text},
                    &context->device, &self->reason));
    phrase_add(&self->reason, "; backend = %s (%s), device = %s (%s)", backends->value.text,
               backends->origin, which->value.text, which->origin);
    if (context->device->info.kind == YOKE_DEVICE_GPU)
        context->mode |= YOKE_MODE_GPU;
    if (context->device->info.kind == YOKE_DEVICE_CPU)
        context->mode |= YOKE_MODE_CPU;
    return YOKE_OK;
}

yoke_status setup_open(yoke_context *context, const char *const *keys, const char *const *values,
                       size_t count, uint32_t flags) {
    struct setup *self = context->setup = calloc(1, sizeof *self);
    if (!self)
        return error_host_memory();
    TRY(config_read(&self->registry.config, keys, values, count));
    context->mode = config_mode(&self->registry.config);
    TRY(registry_load(&self->registry, context));
    return flags & YOKE_OPEN_NO_DEVICE ? YOKE_OK : choose_context_device(context);
}

void setup_close(yoke_context *context) {
    if (!context->setup)
        return;
    for (backend *file = context->setup->registry.files; file; file = file->next)
        backend_close(file);
}

void setup_free(yoke_context *context) {
    if (!context->setup)
        return;
    registry *all = &context->setup->registry;
    while (all->files) {
        backend *file = all->files;
        all->files = file->next;
        backend_free(file);
    }
    config_free(&all->config);
    free(context->setup);
    context->setup = NULL;
}

bool setup_device_takes(const yoke_device *device, const yoke_plugin_source *source) {
    return words_have(device->info.languages, source->language) &&
           (!device->ops->accepts ||
            device->ops->accepts(device->backend->native, device->info.index, source));
}

const yoke_plugin_source *const *
setup_variant(const yoke_device *device, const yoke_plugin_source *const *sources, size_t count) {
    const yoke_plugin_source *const *translated = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!setup_device_takes(device, sources[i]))
            continue;
        if (!backend_translates(device->backend, sources[i]))
            return &sources[i];
        translated = translated ? translated : &sources[i];
    }
    return translated;
}

static yoke_status refuse_no_device(void) {
    return error_set(YOKE_ERROR_NO_DEVICE, "the context was opened with YOKE_OPEN_NO_DEVICE");
}

/* Leaves `device` as it is if there is no such device, or if the settings allow no other. */
static yoke_status choose_other(yoke_context *context, device_request request,
                                yoke_device **device) {
    request.which = setup_text(context, "device");
    if (strcmp(setup_text(context, "backend"), "auto") != 0 || choice_is_exact(request.which))
        return YOKE_OK;
    phrase reason = {0};
    yoke_status status = choice_make(registry_of(context), &request, device, &reason);
    return status == YOKE_ERROR_NO_DEVICE ? YOKE_OK : status;
}

/* If no device takes the sources, the home is the context's device. Building for it fails with an
 * explanation, but a deferred program can still be built for a device that the caller names. */
yoke_status setup_home_device(yoke_context *context, const yoke_plugin_source *const *sources,
                              size_t count, yoke_device **device) {
    *device = context->device;
    if (!*device)
        return refuse_no_device();
    if (setup_variant(*device, sources, count))
        return YOKE_OK;
    return choose_other(context, (device_request){.sources = sources, .source_count = count},
                        device);
}

yoke_status setup_avoid_translation(const yoke_plugin_source *const *sources, size_t count,
                                    yoke_device **device) {
    const yoke_plugin_source *const *variant = setup_variant(*device, sources, count);
    if (!variant || !backend_translates((*device)->backend, *variant))
        return YOKE_OK;
    device_request request = {.sources = sources, .source_count = count, .untranslated = true};
    return choose_other((*device)->context, request, device);
}

static void describe_other_backends(const yoke_device *device, const char *language, phrase *text) {
    const registry *all = registry_of(device->context);
    size_t found = 0;
    for (size_t i = 0; i < all->ranked_count; i++) {
        const backend *other = all->ranked[i];
        if (other != device->backend && words_have(other->plugin->languages, language))
            phrase_add(text, "%s%s", found++ ? " or " : "; try backend = ", other->name);
    }
    phrase_add(text, found ? " for %s" : "; no other installed backend takes %s", language);
}

yoke_status setup_refuse_sources(yoke_device *device, const yoke_plugin_source *const *sources,
                                 size_t count) {
    phrase text = {0};
    phrase_add(&text, "%s (%s) cannot run ", device->label, device->info.name);
    for (size_t i = 0; i < count; i++)
        phrase_add(&text, "%s%s (%s%s)", i ? " or " : "", sources[i]->name, sources[i]->language,
                   words_have(device->info.languages, sources[i]->language)
                       ? ", but of a kind that this device does not take"
                       : "");
    size_t languages = words_count(device->info.languages);
    phrase_add(&text, ": it takes %s", languages ? "" : "no language");
    phrase_add_list(&text, device->info.languages, languages);
    for (size_t i = 0; i < count; i++)
        describe_other_backends(device, sources[i]->language, &text);
    phrase_add(&text, "%s", languages ? "; a program can also hold a variant for this device" : "");
    if (*device->backend->advice)
        phrase_add(&text, "\n  %s: %s", device->backend->name, device->backend->advice);
    return error_set(YOKE_ERROR_BUILD, "%s", text.text);
}

const char *setup_text(const yoke_context *context, const char *key) {
    return main_setting(context, key)->value.text;
}

uint64_t setup_size(const yoke_context *context, const char *key) {
    return (uint64_t)main_setting(context, key)->value.number;
}

const char *setup_language_of(const yoke_context *context, const char *path) {
    const registry *all = registry_of(context);
    for (size_t i = 0; i < all->ranked_count; i++) {
        const char *const *endings = all->ranked[i]->plugin->endings;
        for (; endings && *endings; endings++) {
            size_t length = strcspn(*endings, "=");
            if (length <= strlen(path) &&
                strncasecmp(path + strlen(path) - length, *endings, length) == 0)
                return *endings + length + 1;
        }
    }
    return NULL;
}

const char *setup_reason(const yoke_context *context) {
    return context->setup->reason.text;
}

const char *setup_plugin_path(const yoke_device *device) {
    return device->backend->path;
}

static yoke_status describe_setting(const registry *all, size_t index, yoke_setting *setting) {
    const config_section *section = &all->config.main;
    size_t at = index;
    for (size_t i = 0; at >= section->count; i++) {
        if (i == all->ranked_count)
            return error_set(YOKE_ERROR_NOT_FOUND, "there is no setting %zu", index);
        at -= section->count;
        section = &all->ranked[i]->section;
    }
    const config_setting *found = &section->settings[at];
    yoke_setting ours = {.section = section->name,
                         .key = found->key->name,
                         .value = found->value.text,
                         .origin = found->origin,
                         .help = found->key->help};
    return ABI_WRITE(yoke_setting, setting, &ours);
}

yoke_status yoke_context_setting(yoke_context *context, size_t index, yoke_setting *setting) {
    TRY(context_enter(context, __func__));
    return context_leave(context, describe_setting(registry_of(context), index, setting));
}

yoke_status yoke_context_ignored_setting(yoke_context *context, size_t index,
                                         yoke_setting *setting) {
    TRY(context_enter(context, __func__));
    const registry *all = registry_of(context);
    yoke_setting ours;
    return context_leave(
        context, config_find_ignored(&all->config, all->names, index, &ours)
                     ? ABI_WRITE(yoke_setting, setting, &ours)
                     : error_set(YOKE_ERROR_NOT_FOUND, "there is no ignored setting %zu", index));
}

static yoke_status describe_backend(const registry *all, size_t index, yoke_backend_info *info) {
    static const yoke_plugin skipped = {.description = "", .languages = words_none};
    TRY(abi_check(info, "yoke_backend_info"));
    backend *file = all->files;
    for (size_t i = 0; file && i < index; i++)
        file = file->next;
    if (!file)
        return error_set(YOKE_ERROR_NOT_FOUND, "there is no backend %zu", index);
    yoke_status status = backend_start(file);
    if (status == YOKE_ERROR_HOST_MEMORY)
        return status;
    const yoke_plugin *plugin = file->plugin ? file->plugin : &skipped;
    yoke_backend_info ours = {.name = file->name,
                              .path = file->path,
                              .description = plugin->description,
                              .problem = status == YOKE_OK ? NULL : file->problem.message,
                              .advice = *file->advice ? file->advice : NULL,
                              .languages = plugin->languages,
                              .priority = plugin->priority,
                              .explicit_only = (plugin->flags & YOKE_PLUGIN_EXPLICIT_ONLY) != 0,
                              .device_count = (uint32_t)file->device_count};
    return ABI_WRITE(yoke_backend_info, info, &ours);
}

yoke_status yoke_context_backend(yoke_context *context, size_t index, yoke_backend_info *info) {
    TRY(context_enter(context, __func__));
    context_unlock(context);
    yoke_status status = describe_backend(registry_of(context), index, info);
    context_lock(context);
    return context_leave(context, status);
}

static yoke_status find_device(yoke_context *context, const char *which, yoke_device **device) {
    if (!which) {
        *device = context->device;
        return *device ? YOKE_OK : refuse_no_device();
    }
    arena pool = {0};
    key_value value;
    phrase reason = {0};
    yoke_status status =
        value_parse(&pool, main_setting(context, "device")->key, which, NULL, &value);
    if (status == YOKE_ERROR_CONFIG)
        status = error_wrap(YOKE_ERROR_ARGUMENT, "device: %s", yoke_last_error());
    if (status == YOKE_OK) {
        device_request request = {.which = value.text,
                                  .within = context->device ? context->device->backend : NULL,
                                  .any_precision = choice_is_exact(value.text)};
        status = choice_make(registry_of(context), &request, device, &reason);
    }
    arena_free(&pool);
    return status;
}

yoke_status yoke_context_device(yoke_context *context, const char *which, yoke_device **device) {
    if (!device)
        return error_null("device");
    *device = NULL;
    TRY(context_enter(context, __func__));
    context_unlock(context);
    yoke_status status = find_device(context, which, device);
    context_lock(context);
    return context_leave(context, status);
}

yoke_status yoke_device_describe(yoke_device *device, yoke_device_info *info) {
    if (!device)
        return error_null("device");
    TRY(context_enter(device->context, __func__));
    return context_leave(device->context, ABI_WRITE(yoke_device_info, info, &device->info));
}
