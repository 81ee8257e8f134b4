#include "loader.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static PFN_vkGetInstanceProcAddr find_function;
static PFN_vkCreateInstance create_instance;
static char open_error[512];

/* The loader unloads drivers with its last instance, which is slow to undo and which some of them
 * do not survive. This one lists no devices, so it starts no threads, and is never destroyed. */
static VkInstance anchor;

static const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                              .pEngineName = "yoke",
                                              .apiVersion = VK_API_VERSION_1_3};

static void open_loader(void) {
    void *library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library)
        find_function = (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr");
    if (!find_function) {
        (void)snprintf(open_error, sizeof open_error, "%s", dlerror());
        return;
    }
    create_instance = (PFN_vkCreateInstance)find_function(NULL, "vkCreateInstance");
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    (void)create_instance(&info, NULL, &anchor);
}

static VkResult create(bool validate, VkInstance *instance) {
    static const char *const layers[] = {"VK_LAYER_KHRONOS_validation"};
    static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                             VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    static const VkValidationFeatureEnableEXT enabled =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    /* With its cache, the layer writes a file of its own and skips shaders that it has seen. */
    static const VkValidationFeatureDisableEXT disabled =
        VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .enabledValidationFeatureCount = 1,
                                      .pEnabledValidationFeatures = &enabled,
                                      .disabledValidationFeatureCount = 1,
                                      .pDisabledValidationFeatures = &disabled};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = validate ? &checks : NULL,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = validate ? COUNT_OF(layers) : 0,
                                 .ppEnabledLayerNames = layers,
                                 .enabledExtensionCount = validate ? COUNT_OF(extensions) : 0,
                                 .ppEnabledExtensionNames = extensions};
    return create_instance(&info, NULL, instance);
}

yoke_status loader_create_instance(const yoke_host *host, bool validate, VkInstance *instance,
                                   instance_functions *vk) {
    pthread_once(&once, open_loader);
    if (!find_function)
        return yoke_plugin_fail(host, YOKE_ERROR_NO_DEVICE, 0,
                                "no Vulkan loader (%s): install libvulkan1, and the GPU's Vulkan "
                                "driver or mesa-vulkan-drivers",
                                open_error);
    VkInstance made = VK_NULL_HANDLE;
    VkResult result = create(validate, &made);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return host->fail(YOKE_ERROR_NO_DEVICE, result,
                          "no Vulkan driver: install the GPU's, or mesa-vulkan-drivers, which also "
                          "runs on the CPU");
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return host->fail(YOKE_ERROR_CONFIG, result,
                          "spirv.validate is on, but Vulkan's validation layer is missing: install "
                          "vulkan-validationlayers");
    if (result != VK_SUCCESS)
        return vulkan_status(host, result, "start Vulkan");
#define FIND(name) vk->name = (PFN_vk##name)find_function(made, "vk" #name);
    INSTANCE_FUNCTIONS(FIND)
#undef FIND
    *instance = made;
    return YOKE_OK;
}

void loader_device_functions(const instance_functions *from, VkDevice device,
                             device_functions *vk) {
#define FIND(name) vk->name = (PFN_vk##name)from->GetDeviceProcAddr(device, "vk" #name);
    DEVICE_FUNCTIONS(FIND)
#undef FIND
}

yoke_status vulkan_status(const yoke_host *host, VkResult result, const char *action) {
    static const struct {
        const char *name;
        VkResult result;
        yoke_status status;
    } known[] = {
#define RESULT(name, status) {#name, name, status}
        RESULT(VK_ERROR_OUT_OF_HOST_MEMORY, YOKE_ERROR_HOST_MEMORY),
        RESULT(VK_ERROR_OUT_OF_DEVICE_MEMORY, YOKE_ERROR_DEVICE_MEMORY),
        RESULT(VK_ERROR_TOO_MANY_OBJECTS, YOKE_ERROR_DEVICE_MEMORY),
        RESULT(VK_ERROR_DEVICE_LOST, YOKE_ERROR_DEVICE_LOST),
        RESULT(VK_ERROR_INITIALIZATION_FAILED, YOKE_ERROR_DEVICE),
        RESULT(VK_ERROR_MEMORY_MAP_FAILED, YOKE_ERROR_DEVICE),
        RESULT(VK_ERROR_EXTENSION_NOT_PRESENT, YOKE_ERROR_DEVICE),
        RESULT(VK_ERROR_FEATURE_NOT_PRESENT, YOKE_ERROR_DEVICE),
        RESULT(VK_ERROR_UNKNOWN, YOKE_ERROR_DEVICE),
#undef RESULT
    };
    if (result == VK_SUCCESS)
        return YOKE_OK;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].result == result)
            return yoke_plugin_fail(host, known[i].status, result, "spirv: cannot %s: %s", action,
                                    known[i].name);
    return yoke_plugin_fail(host, YOKE_ERROR_DEVICE, result, "spirv: cannot %s: VkResult %d",
                            action, (int)result);
}
