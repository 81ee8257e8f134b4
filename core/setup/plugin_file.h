/* Loads plugin files (shared libraries), once for the whole process. They are never unloaded, since
 * vendors' drivers crash when they are. */
#ifndef CORE_SETUP_PLUGIN_FILE_H
#define CORE_SETUP_PLUGIN_FILE_H

#include "base/error.h"
#include <yoke/plugin.h>

typedef struct plugin_file plugin_file;

/* Loads the file, the first time. Unless the status is YOKE_ERROR_HOST_MEMORY, a failure's message
 * says why the file is no usable plugin. */
yoke_status plugin_file_load(const char *path, plugin_file **loaded);
/* A checked copy of the plugin's descriptor, at this release's size. Of its pointers, only `keys`
 * can be NULL. */
const yoke_plugin *plugin_file_descriptor(const plugin_file *self);

/* Call it before starting the driver. Fails if a parent process has started it. */
yoke_status plugin_file_begin_start(plugin_file *self);
/* Takes that back, when the driver did not start. */
void plugin_file_cancel_start(plugin_file *self);

#endif
