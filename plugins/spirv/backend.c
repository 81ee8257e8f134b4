#include "backend.h"

#include "target.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 64

static VKAPI_ATTR VkBool32 VKAPI_CALL hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                           VkDebugUtilsMessageTypeFlagsEXT type,
                                           const VkDebugUtilsMessengerCallbackDataEXT *data,
                                           void *user) {
    (void)severity;
    /* Images keep one layout on purpose, so that no queue has to know what another did last. */
    if (type == VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT &&
        strstr(data->pMessage, "instead of GENERAL"))
        return VK_FALSE;
    yoke_plugin_backend *backend = user;
    pthread_mutex_lock(&backend->lock);
    if (!backend->complaint[0])
        (void)snprintf(backend->complaint, sizeof backend->complaint,
                       "spirv: the validation layer says: %s", data->pMessage);
    pthread_mutex_unlock(&backend->lock);
    return VK_FALSE;
}

yoke_status backend_verdict(yoke_plugin_backend *backend) {
    if (!backend->messenger)
        return YOKE_OK;
    pthread_mutex_lock(&backend->lock);
    bool failed = backend->reported = backend->complaint[0] != '\0';
    pthread_mutex_unlock(&backend->lock);
    if (!failed)
        return YOKE_OK;
    return backend->host->fail(YOKE_ERROR_DEVICE, VK_ERROR_VALIDATION_FAILED_EXT,
                               backend->complaint);
}

static yoke_status listen_to_layer(yoke_plugin_backend *backend) {
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        /* The third type, general, is the loader's remarks on drivers for other hardware. */
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = hear,
        .pUserData = backend};
    VkResult result = backend->vk.CreateDebugUtilsMessengerEXT(backend->instance, &info, NULL,
                                                               &backend->messenger);
    return vulkan_status(backend->host, result, "listen to the validation layer");
}

/* Takes OpenCL C from the device's languages, with the reason, if it cannot be translated. */
static void offer_opencl_c(yoke_plugin_backend *backend, yoke_device_info *info, const char *lack) {
    if (lack || backend->tools.advice.length)
        info->languages = spirv_languages + 1;
    phrase advice = {0};
    if (lack) {
        phrase_add(&advice, "OpenCL C needs the Vulkan feature %s, which %s lacks", lack,
                   info->name);
        backend->host->advise(backend->host, advice.text);
    }
}

static yoke_status describe_devices(yoke_plugin_backend *backend, const VkPhysicalDevice *handles,
                                    uint32_t count) {
    const yoke_host *host = backend->host;
    bool zero_copy = host->setting_number(host, "zero_copy");
    char unusable[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE + 128] = "";
    for (uint32_t i = 0; i < count; i++) {
        adapter *next = &backend->adapters[backend->count];
        memset(next, 0, sizeof *next);
        VkResult result = adapter_describe(next, &backend->vk, handles[i], zero_copy,
                                           backend->messenger != VK_NULL_HANDLE);
        if (result == VK_SUCCESS)
            offer_opencl_c(backend, &next->info, target_lack(next));
        if (result == VK_SUCCESS)
            backend->infos[backend->count++] = next->info;
        else if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
            (void)snprintf(unusable, sizeof unusable,
                           "%s has Vulkan 1.%u, and yoke needs 1.2 with a compute queue: install a "
                           "newer driver",
                           next->properties.deviceName,
                           VK_API_VERSION_MINOR(next->properties.apiVersion));
        else
            return vulkan_status(host, result, "describe a device");
    }
    if (backend->count == 0)
        return host->fail(YOKE_ERROR_NO_DEVICE, 0, unusable);
    if (unusable[0])
        host->advise(host, unusable);
    if (backend->tools.advice.length)
        host->advise(host, backend->tools.advice.text);
    return YOKE_OK;
}

static yoke_status list_devices(yoke_plugin_backend *backend) {
    VkPhysicalDevice handles[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    VkResult result = backend->vk.EnumeratePhysicalDevices(backend->instance, &count, handles);
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY)
        return host_out_of_memory(backend->host);
    if (result < 0 || count == 0)
        return backend->host->fail(YOKE_ERROR_NO_DEVICE, result,
                                   "no Vulkan driver found a device: install the GPU's driver, or "
                                   "mesa-vulkan-drivers, which also runs on the CPU");
    backend->adapters = calloc(count, sizeof *backend->adapters);
    backend->infos = calloc(count, sizeof *backend->infos);
    if (!backend->adapters || !backend->infos)
        return host_out_of_memory(backend->host);
    return describe_devices(backend, handles, count);
}

yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **backend,
                         const yoke_device_info **infos, size_t *count) {
    yoke_plugin_backend *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(host);
    self->host = host;
    pthread_mutex_init(&self->lock, NULL);
    vulkan_find_tools(&self->tools, host->setting(host, "clang"), host->setting(host, "libclc"),
                      (int)host->setting_number(host, "compile_seconds"));
    bool validate = host->setting_number(host, "validate");
    yoke_status status = loader_create_instance(host, validate, &self->instance, &self->vk);
    if (!status && validate)
        status = listen_to_layer(self);
    if (!status)
        status = list_devices(self);
    if (status) {
        backend_close(self);
        return status;
    }
    *backend = self;
    *infos = self->infos;
    *count = self->count;
    return YOKE_OK;
}

void backend_close(yoke_plugin_backend *backend) {
    if (backend->messenger)
        backend->vk.DestroyDebugUtilsMessengerEXT(backend->instance, backend->messenger, NULL);
    if (backend->instance)
        backend->vk.DestroyInstance(backend->instance, NULL);
    /* The user asked for these messages, and no call is left to fail with one from closing. */
    if (backend->complaint[0] && !backend->reported)
        (void)fprintf(stderr, "%s\n", backend->complaint);
    pthread_mutex_destroy(&backend->lock);
    vulkan_free_tools(&backend->tools);
    free(backend->adapters);
    free(backend->infos);
    free(backend);
}
