/* The configuration, the plugins and the choice of device, as the layers above use them. These
 * functions are thread-safe and may start a driver, so call them with the context unlocked. */
#ifndef CORE_SETUP_SETUP_H
#define CORE_SETUP_SETUP_H

#include "base/device.h"
#include "common/arena.h"

typedef struct option_list {
    const char **keys, **values;
    size_t count;
} option_list;

/* Splits the `options` of yoke_context_open, which may be NULL. */
yoke_status options_parse(arena *pool, const char *text, option_list *options);

/* Reads the config and loads the plugins; sets the context's `setup` and `mode` and, unless
 * `flags` has YOKE_OPEN_NO_DEVICE, its `device`. After a failure, still call the next two. */
yoke_status setup_open(yoke_context *context, const char *const *keys, const char *const *values,
                       size_t count, uint32_t flags);
/* Closes the devices and the backends. */
void setup_close(yoke_context *context);
/* Frees the rest: the settings, and the yoke_device structs with their strings. */
void setup_free(yoke_context *context);

/* Sets the device's `native`, the first time. */
yoke_status setup_open_device(yoke_device *device);

/* Whether the device lists the source's language, and its plugin accepts the source. */
bool setup_device_takes(const yoke_device *device, const yoke_plugin_source *source);
/* The variant that the device builds: the first that it takes as it is, or else the first that it
 * translates. NULL if it takes none. */
const yoke_plugin_source *const *
setup_variant(const yoke_device *device, const yoke_plugin_source *const *sources, size_t count);
/* If `device` would translate its variant, replaces it by the best device that need not, provided
 * that there is one and that the settings allow it. */
yoke_status setup_avoid_translation(const yoke_plugin_source *const *sources, size_t count,
                                    yoke_device **device);
/* The home device of a program with these variants. */
yoke_status setup_home_device(yoke_context *context, const yoke_plugin_source *const *sources,
                              size_t count, yoke_device **device);
/* The YOKE_ERROR_BUILD for a device that takes none of them: what the program has, what the device
 * takes, and which backends could run it. */
yoke_status setup_refuse_sources(yoke_device *device, const yoke_plugin_source *const *sources,
                                 size_t count);

/* These never block, and may be called with the context locked. */

/* A key of [yoke], in its standard spelling. `cache_dir` is an absolute path or "off", and an
 * unset `profile_file` is "". */
const char *setup_text(const yoke_context *context, const char *key);
/* In bytes; an unset `memory_limit` is 0. */
uint64_t setup_size(const yoke_context *context, const char *key);
/* The language that a plugin declares for the ending of this path, or NULL. */
const char *setup_language_of(const yoke_context *context, const char *path);
/* Why the context's device was chosen, for `info`. */
const char *setup_reason(const yoke_context *context);
/* The plugin's file, for the cache's key. */
const char *setup_plugin_path(const yoke_device *device);

#endif
