/* Copies a rectangle of many narrow rows, such as a grid's column, with the shader rows.spvasm.
 * vkCmdCopyBuffer would need a region for each row, and a GPU takes microseconds over each. */
#ifndef SPIRV_ROWS_H
#define SPIRV_ROWS_H

#include "adapter.h"
#include "recorder.h"

/* Whether the device can run the shader, and gains by it. */
bool rows_have_shader(const adapter *device);
/* Likewise, for one copy. */
bool rows_suit(const adapter *device, const yoke_plugin_rect *rect);
/* Finds or builds the device's pipeline. */
yoke_status rows_pipeline(yoke_plugin_device *device, VkPipeline *handle);
/* The caller orders it as a command of the compute stage. */
void rows_record(recorder *into, VkPipeline handle, const yoke_plugin_rect *rect);

#endif
