/* The parameters that a shader's images and samplers make. */
#ifndef SPIRV_IMAGE_PARAMS_H
#define SPIRV_IMAGE_PARAMS_H

#include "interface.h"

/* Describes a variable that is no buffer, and gives its type of descriptor. Returns NULL, or else
 * what the variable is that yoke cannot pass. `type_name` is NULL after a lack of memory. */
const char *image_param_describe(const entry_point *entry, const spirv_instruction *variable,
                                 yoke_param *param, VkDescriptorType *descriptor);

#endif
