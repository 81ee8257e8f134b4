#include "image_params.h"

#include "common/layout.h"

/* The words of an OpTypeImage. */
enum { SAMPLED_TYPE = 2, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT };

#define FORMATS(bits, suffix, type)                                                                \
    [SpvImageFormatR##bits##suffix] = {type, 1}, [SpvImageFormatRg##bits##suffix] = {type, 2},     \
    [SpvImageFormatRgba##bits##suffix] = {type, 4}

/* What a storage image's format qualifier stores. */
static const struct {
    yoke_type type;
    uint32_t channels;
} formats[] = {FORMATS(32, f, YOKE_F32), FORMATS(16, f, YOKE_F16),   FORMATS(8, , YOKE_U8),
               FORMATS(16, , YOKE_U16),  FORMATS(8, Snorm, YOKE_I8), FORMATS(16, Snorm, YOKE_I16),
               FORMATS(8, i, YOKE_I8),   FORMATS(16, i, YOKE_I16),   FORMATS(32, i, YOKE_I32),
               FORMATS(8, ui, YOKE_U8),  FORMATS(16, ui, YOKE_U16),  FORMATS(32, ui, YOKE_U32)};

static const char *describe_image(const entry_point *entry, const spirv_instruction *variable,
                                  const uint32_t *words, yoke_param *param,
                                  VkDescriptorType *descriptor) {
    yoke_type texel = spirv_scalar_type(spirv_get(entry->in, words[SAMPLED_TYPE]));
    uint32_t format = words[FORMAT], dims = words[DIM] == SpvDim3D ? 3 : 2;
    if ((words[DIM] != SpvDim2D && words[DIM] != SpvDim3D) || words[DEPTH] == 1 || words[ARRAYED] ||
        words[MULTISAMPLED])
        return "another kind of image than a plain 2-D or 3-D one";
    if (type_size(texel) != 4 || (format && (format >= COUNT_OF(formats) || !formats[format].type)))
        return "an image whose channels are not all of 8, 16 or 32 bits";
    bool is_storage = words[SAMPLED] == 2, is_combined = param->flags & YOKE_PARAM_SAMPLED;
    bool is_written = is_storage && !spirv_decoration(entry->in, variable->result, SPIRV_WHOLE,
                                                      SpvDecorationNonWritable);
    *descriptor = is_combined  ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                  : is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                               : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    param->kind = YOKE_PARAM_IMAGE;
    param->access = is_written ? YOKE_READ_WRITE : YOKE_READ;
    param->flags |= dims == 3 ? YOKE_PARAM_3D : YOKE_PARAM_2D;
    param->flags |= texel == YOKE_F32   ? YOKE_PARAM_FLOAT_TEXELS
                    : texel == YOKE_I32 ? YOKE_PARAM_INT_TEXELS
                                        : YOKE_PARAM_UINT_TEXELS;
    yoke_layout stored = layout_of_vector(formats[format].type, formats[format].channels, 0);
    if (!format || layout_copy(entry->pool, &stored, &param->layout))
        param->type_name =
            arena_format(entry->pool, "%s%s%s%uD", is_storage && !is_written ? "readonly " : "",
                         texel == YOKE_F32   ? ""
                         : texel == YOKE_I32 ? "i"
                                             : "u",
                         is_combined  ? "sampler"
                         : is_storage ? "image"
                                      : "texture",
                         dims);
    return NULL;
}

const char *image_param_describe(const entry_point *entry, const spirv_instruction *variable,
                                 yoke_param *param, VkDescriptorType *descriptor) {
    const spirv_instruction *type = spirv_pointee(entry->in, variable);
    *param = (yoke_param){.name = spirv_name(entry->in, variable->result, SPIRV_WHOLE), .width = 1};
    switch (type->opcode) {
    case SpvOpTypeSampler:
        param->kind = YOKE_PARAM_SAMPLER;
        param->type_name = "sampler";
        *descriptor = VK_DESCRIPTOR_TYPE_SAMPLER;
        return NULL;
    case SpvOpTypeSampledImage:
        param->flags = YOKE_PARAM_SAMPLED;
        return describe_image(entry, variable, spirv_get(entry->in, type->words[2])->words, param,
                              descriptor);
    case SpvOpTypeImage:
        return describe_image(entry, variable, type->words, param, descriptor);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return "an array of descriptors";
    default:
        return "no buffer, image or sampler";
    }
}
