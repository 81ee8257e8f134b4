/* A module is a built program that is loaded on a device. Programs with the same cache key share
 * one module. module.c also keeps the cache in memory. Call these with the context locked. */
#ifndef CORE_PROGRAM_MODULE_H
#define CORE_PROGRAM_MODULE_H

#include "build.h"

/* Once `loading` is false, only `link` and `users` change. */
typedef struct module {
    list link; /* in the context's modules, while others may share it */
    size_t users;
    bool loading;
    yoke_device *device;
    digest key;
    bool is_reusable; /* the key covers every input */
    recipe *recipe;
    const yoke_plugin_source *const *sources; /* those of the recipe that were built */
    entry *entry;                             /* NULL for a plugin without `compile` */
    loaded plugin;
    arena memory;
    yoke_plugin_kernel_info *kernels; /* as kernel_target has them */
    struct name_table *names;         /* leads from a name to its kernel */
    size_t kernel_count;
    const char *log, *code;
} module;

/* Finds the module or builds it, and unlocks the context meanwhile. After a failure, `log` has what
 * the compiler said, for the caller to free. */
yoke_status module_obtain(recipe *from, yoke_device *device, module **found, text *log);
/* The last user's drop waits for the device and unloads, which unlocks meanwhile. */
void module_drop(module *self);
/* NULL if it has none of that name. */
const yoke_plugin_kernel_info *module_kernel(const module *self, const char *name);

#endif
