/* The plugin files that this process has loaded. They are never unloaded, since vendors' drivers
 * crash when they are. */
#ifndef CORE_SETUP_MODULE_H
#define CORE_SETUP_MODULE_H

#include "base/error.h"
#include <yoke/plugin.h>

typedef struct module module;

/* Loads the file, the first time. Unless the status is YOKE_ERROR_HOST_MEMORY, a failure's message
 * says why the file is no usable plugin. */
yoke_status module_load(const char *path, module **loaded);
/* At our own size, as its keys and operations are; of its pointers only `keys` can be NULL. */
const yoke_plugin *module_plugin(const module *self);

/* Call it before starting the driver. Fails if a parent process has started it. */
yoke_status module_begin_start(module *self);
/* Takes that back, when the driver did not start. */
void module_cancel_start(module *self);

#endif
