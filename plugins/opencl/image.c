/* Images and samplers. */
#include "opencl.h"

static cl_image_format format_of(const yoke_plugin_image *image) {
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

static yoke_status check_size(const yoke_plugin_device *device, const yoke_plugin_image *image) {
    static const cl_device_info limits[2][3] = {
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}};
    uint64_t most[3] = {1, 1, 1};
    for (uint32_t d = 0; d < image->dims; d++) {
        size_t limit = 0;
        clGetDeviceInfo(device->entry->id, limits[image->dims - 2][d], sizeof limit, &limit, NULL);
        most[d] = limit;
    }
    return image_check_size(device->host, device->info->name, image, most);
}

/* Drivers differ in the code that they give for a format which they lack. */
static bool has_format(const yoke_plugin_device *device, cl_mem_flags flags,
                       cl_mem_object_type type, cl_image_format wanted) {
    cl_image_format formats[512];
    cl_uint count = 0;
    clGetSupportedImageFormats(device->context, flags, type, COUNT_OF(formats), formats, &count);
    for (cl_uint i = 0; i < count && i < COUNT_OF(formats); i++)
        if (memcmp(&formats[i], &wanted, sizeof wanted) == 0)
            return true;
    return false;
}

yoke_status opencl_image_create(yoke_plugin_device *device, const yoke_plugin_image *image,
                                yoke_plugin_memory **memory) {
    yoke_status status = check_size(device, image);
    if (status != YOKE_OK)
        return status;
    /* PoCL makes such an image, and its kernels then read a constant from it. */
    if (device->entry->is_pocl && image->type == YOKE_F16 && image->channels == 1)
        return image_refuse_format(device->host, device->info->name, image);
    yoke_plugin_memory *made = memory_new(image_bytes(image));
    if (!made)
        return host_out_of_memory(device->host);
    const cl_image_format format = format_of(image);
    const cl_image_desc shape = {.image_type = image->dims == 2 ? CL_MEM_OBJECT_IMAGE2D
                                                                : CL_MEM_OBJECT_IMAGE3D,
                                 .image_width = image->size[0],
                                 .image_height = image->size[1],
                                 .image_depth = image->size[2]};
    cl_mem_flags flags = image->access == YOKE_READ ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int code = CL_SUCCESS;
    made->whole.handle = clCreateImage(device->context, flags, &format, &shape, NULL, &code);
    if (code != CL_SUCCESS) {
        free(made);
        if (!has_format(device, flags, shape.image_type, format))
            return image_refuse_format(device->host, device->info->name, image);
        return driver_fail(device->host, code, "make an image");
    }
    for (int d = 0; d < 3; d++)
        made->image_size[d] = image->size[d];
    *memory = made;
    return YOKE_OK;
}

cl_int image_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                  yoke_plugin_memory *from, uint64_t from_offset) {
    const size_t origin[3] = {0};
    if (to->image_size[0])
        return clEnqueueCopyBufferToImage(queue->handle, from->whole.handle, to->whole.handle,
                                          from_offset, origin, to->image_size, 0, NULL,
                                          queue_pace(queue));
    return clEnqueueCopyImageToBuffer(queue->handle, from->whole.handle, to->whole.handle, origin,
                                      from->image_size, to_offset, 0, NULL, queue_pace(queue));
}

cl_int sampler_for(yoke_plugin_device *device, uint32_t flags, cl_sampler *sampler) {
    static const cl_addressing_mode addresses[] = {[YOKE_SAMPLER_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
                                                   [YOKE_SAMPLER_BORDER] = CL_ADDRESS_CLAMP,
                                                   [YOKE_SAMPLER_REPEAT] = CL_ADDRESS_REPEAT,
                                                   [YOKE_SAMPLER_MIRROR] =
                                                       CL_ADDRESS_MIRRORED_REPEAT};
    cl_int code = CL_SUCCESS;
    if (!device->samplers[flags])
        device->samplers[flags] = clCreateSampler(
            device->context, (flags & YOKE_SAMPLER_NORMALIZED) != 0,
            addresses[flags & YOKE_SAMPLER_ADDRESS],
            flags & YOKE_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
    *sampler = device->samplers[flags];
    return code;
}
