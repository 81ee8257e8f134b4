#include "target.h"

#define AS_PRESENCE(name, vulkan_name, version, capability) (version)->vulkan_name,
#define FLOAT_CONTROLS(from, bits)                                                                 \
    .keeps_specials = (from)->v12.shaderSignedZeroInfNanPreserveFloat##bits,                       \
    .keeps_denormals = (from)->v12.shaderDenormPreserveFloat##bits,                                \
    .rounds_to_even = (from)->v12.shaderRoundingModeRTEFloat##bits

/* Only what has been seen of a driver is assumed of it. */
static void add_known_traits(const adapter *from, vulkan_device *device) {
    switch (from->v12.driverID) {
    case VK_DRIVER_ID_NVIDIA_PROPRIETARY:
        device->floats.fuses = device->doubles.fuses = true;
        device->floats.divides_exactly = device->floats.rounds_to_even;
        device->doubles.divides_exactly = device->doubles.roots_exactly = true;
        device->breaks_byte_swaps = true;
        break;
    case VK_DRIVER_ID_MESA_LLVMPIPE:
        device->floats.divides_exactly = device->doubles.divides_exactly = true;
        device->floats.roots_exactly = device->doubles.roots_exactly = true;
        device->cuts_loops = device->miscompares_extended = device->loads_for_idle_items = true;
        device->waits_at_group_fences = true;
        break;
    default:
        break;
    }
}

vulkan_device target_describe(const adapter *from) {
    const VkPhysicalDeviceFeatures *v10 = &from->features.base.features;
    const VkPhysicalDeviceVulkan11Features *v11 = &from->features.v11;
    const VkPhysicalDeviceVulkan12Features *v12 = &from->features.v12;
    const VkPhysicalDeviceLimits *limits = &from->properties.limits;
    vulkan_device device = {
        .has = {VULKAN_FEATURES(AS_PRESENCE)},
        .floats = {FLOAT_CONTROLS(from, 32)},
        .doubles = {FLOAT_CONTROLS(from, 64)},
        .push_bytes = (uint32_t)smaller(limits->maxPushConstantsSize, YOKE_MAX_VALUE_BYTES),
        .local_bytes = limits->maxComputeSharedMemorySize};
    /* Such a device wants one mode for all widths. */
    if (from->v12.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        device.doubles.keeps_denormals = device.floats.keeps_denormals &=
            device.doubles.keeps_denormals;
    add_known_traits(from, &device);
    return device;
}

const char *target_lack(const adapter *from) {
    const feature_set *set = &from->features;
    return !set->base.features.shaderInt64 ? "shaderInt64"
           : !set->v12.bufferDeviceAddress ? "bufferDeviceAddress"
           : !set->v12.vulkanMemoryModel   ? "vulkanMemoryModel"
                                           : NULL;
}
