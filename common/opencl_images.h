/* yoke's images and samplers in OpenCL's terms. Include it after <CL/cl.h>. */
#ifndef COMMON_OPENCL_IMAGES_H
#define COMMON_OPENCL_IMAGES_H

#include <yoke/plugin.h>

static inline cl_image_format opencl_image_format(const yoke_plugin_image *image) {
    static const cl_channel_order orders[] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    static const cl_channel_type types[][2] = {[YOKE_I8] = {CL_SIGNED_INT8, CL_SNORM_INT8},
                                               [YOKE_U8] = {CL_UNSIGNED_INT8, CL_UNORM_INT8},
                                               [YOKE_I16] = {CL_SIGNED_INT16, CL_SNORM_INT16},
                                               [YOKE_U16] = {CL_UNSIGNED_INT16, CL_UNORM_INT16},
                                               [YOKE_I32] = {CL_SIGNED_INT32, 0},
                                               [YOKE_U32] = {CL_UNSIGNED_INT32, 0},
                                               [YOKE_F16] = {0, CL_HALF_FLOAT},
                                               [YOKE_F32] = {0, CL_FLOAT}};
    return (cl_image_format){orders[image->channels], types[image->type][image->gives_floats != 0]};
}

static inline cl_image_desc opencl_image_shape(const yoke_plugin_image *image) {
    return (cl_image_desc){.image_type =
                               image->dims == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D,
                           .image_width = image->size[0],
                           .image_height = image->size[1],
                           .image_depth = image->size[2]};
}

static inline cl_sampler opencl_sampler_create(cl_context context, uint32_t flags, cl_int *code) {
    static const cl_addressing_mode addresses[] = {[YOKE_SAMPLER_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
                                                   [YOKE_SAMPLER_BORDER] = CL_ADDRESS_CLAMP,
                                                   [YOKE_SAMPLER_REPEAT] = CL_ADDRESS_REPEAT,
                                                   [YOKE_SAMPLER_MIRROR] =
                                                       CL_ADDRESS_MIRRORED_REPEAT};
    return clCreateSampler(
        context, (flags & YOKE_SAMPLER_NORMALIZED) != 0, addresses[flags & YOKE_SAMPLER_ADDRESS],
        flags & YOKE_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, code);
}

#endif
