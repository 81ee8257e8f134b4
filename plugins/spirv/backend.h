/* One Vulkan instance, its devices, and what the validation layer has said about them. */
#ifndef SPIRV_BACKEND_H
#define SPIRV_BACKEND_H

#include "adapter.h"
#include "compilers/vulkan/vulkan.h"

#include <pthread.h>

struct yoke_plugin_backend {
    const yoke_host *host;
    VkInstance instance;
    instance_functions vk;
    adapter *adapters;
    yoke_device_info *infos;
    size_t count;
    vulkan_tools tools; /* for OpenCL C */

    VkDebugUtilsMessengerEXT messenger; /* only with `validate` */
    pthread_mutex_t lock;               /* guards the two fields below */
    char complaint[1900];               /* the layer's first message */
    bool reported;
};

/* Fails from the validation layer's first message on, so that no retry can hide it. */
yoke_status backend_verdict(yoke_plugin_backend *backend);

#endif
