#include "rows.h"

#include "common/spirv/tools.h"
#include "device.h"

#include <string.h>

/* Each row of a wider copy has enough bytes to pay for its region. */
enum { WIDEST_ROW = 4096, FEWEST_ROWS = 8 };
/* The shader's group, and the most groups that every device takes along a dimension. */
enum { GROUP_BYTES = 16, GROUP_ROWS = 8, MAX_GROUPS = 65535, SPIRV_1_5 = 0x10500 };

/* rows.spvasm, followed by a NUL. */
extern const unsigned char rows_source[];

/* As the shader declares its push constants. */
typedef struct pushed_end {
    uint64_t address, row_pitch, slice_pitch;
} pushed_end;

typedef struct pushed_rect {
    pushed_end to, from;
    uint32_t row_bytes, rows;
} pushed_rect;

/* A CPU copies regions faster. With zero_copy = off it takes the ways of a discrete GPU. */
bool rows_have_shader(const adapter *device) {
    const feature_set *has = &device->features;
    bool is_cpu = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    return has->base.features.shaderInt64 && has->v12.bufferDeviceAddress &&
           has->v12.storageBuffer8BitAccess && !(is_cpu && device->host_visible);
}

bool rows_suit(const adapter *device, const yoke_plugin_rect *rect) {
    return rect->row_bytes <= WIDEST_ROW && rect->rows * rect->slices >= FEWEST_ROWS &&
           rows_have_shader(device);
}

static VkResult create_module(yoke_plugin_device *device, VkShaderModule *module) {
    const char *source = (const char *)rows_source;
    text code = {0};
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (spirv_assemble(source, strlen(source), &code, &(phrase){0}) && !code.failed) {
        uint32_t *words = (uint32_t *)(void *)code.data;
        words[1] = SPIRV_1_5;
        result = pipelines_create_module(device, words, code.size, module);
    }
    text_free(&code);
    return result;
}

static yoke_status add_pipeline(yoke_plugin_device *device, VkPipeline *handle) {
    recipe from = {.name = "the shader that copies rows", .entry = "main"};
    VkResult result = create_module(device, &from.module);
    if (!result && !device->row_copier.layout)
        result =
            pipelines_lay_out(device, &device->row_copier, VK_NULL_HANDLE, sizeof(pushed_rect));
    yoke_status status = vulkan_status(device->host, result, "load the shader that copies rows");
    if (!status)
        status = pipelines_add(device, &device->row_copier, "", 0, &from, handle);
    device->vk.DestroyShaderModule(device->handle, from.module, NULL);
    return status;
}

yoke_status rows_pipeline(yoke_plugin_device *device, VkPipeline *handle) {
    pthread_mutex_lock(&device->lock);
    *handle = pipelines_find(&device->row_copier, "", 0);
    yoke_status status = *handle ? YOKE_OK : add_pipeline(device, handle);
    pthread_mutex_unlock(&device->lock);
    return status;
}

static pushed_end end_from(const yoke_plugin_rect_end *end, uint64_t row, uint64_t slice) {
    uint64_t offset = end->offset + row * end->row_pitch + slice * end->slice_pitch;
    return (pushed_end){memory_address(end->memory) + offset, end->row_pitch, end->slice_pitch};
}

void rows_record(recorder *into, VkPipeline handle, const yoke_plugin_rect *rect) {
    const yoke_plugin_device *device = into->device;
    const uint64_t most_rows = (uint64_t)MAX_GROUPS * GROUP_ROWS;
    recorder_bind(into, handle);
    for (uint64_t slice = 0; slice < rect->slices; slice += MAX_GROUPS) {
        for (uint64_t row = 0; row < rect->rows; row += most_rows) {
            pushed_rect part = {end_from(&rect->to, row, slice), end_from(&rect->from, row, slice),
                                (uint32_t)rect->row_bytes,
                                (uint32_t)smaller(rect->rows - row, most_rows)};
            device->vk.CmdPushConstants(into->commands, device->row_copier.layout,
                                        VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof part, &part);
            device->vk.CmdDispatch(into->commands, (uint32_t)divide_up(part.row_bytes, GROUP_BYTES),
                                   (uint32_t)divide_up(part.rows, GROUP_ROWS),
                                   (uint32_t)smaller(rect->slices - slice, MAX_GROUPS));
        }
    }
}
