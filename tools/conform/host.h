/* Stands in for the core towards a plugin. libyoke only loads the plugins and reads the config. */
#ifndef TOOLS_CONFORM_HOST_H
#define TOOLS_CONFORM_HOST_H

#include "common/contract.h"
#include "common/sized.h"
#include "common/words.h"
#include "compilers/opencl_spirv/service.h"
#include <yoke/plugin.h>
#include <yoke/yoke.h>

/* One opening of a plugin. */
typedef struct instance {
    opencl_host offered; /* first, so that the plugin's pointer leads back here */
    const yoke_plugin *plugin;
    yoke_plugin_ops ops; /* at our own size */
    yoke_plugin_backend *backend;
    const yoke_device_info *infos;
    size_t count;
    struct instance *delegate;
    yoke_plugin_device *delegate_device;
    yoke_device_info delegate_info;
} instance;

/* Finds a backend's name or a file's path; on failure, prints why and returns NULL. */
const yoke_plugin *host_load(const char *target);
void host_unload(void);
/* Opens a context of libyoke's on the plugin; `device` is a value of that key, or NULL. */
yoke_status host_open_context(const yoke_plugin *plugin, const char *device,
                              yoke_context **context);
/* The configured value of a plugin's key; NULL if libyoke did not accept the plugin. */
const char *host_setting_text(const yoke_plugin *plugin, const char *key);
/* The last message that a plugin set on this thread, which the caller may clear. */
char *host_message(void);

/* `self` must stay where it is until instance_close. */
yoke_status instance_open(instance *self, const yoke_plugin *plugin);
void instance_close(instance *self);

#endif
