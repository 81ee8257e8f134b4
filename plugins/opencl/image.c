/* Images and samplers. */
#include "opencl.h"

#include "common/opencl_images.h"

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

yoke_status image_create(yoke_plugin_device *device, const yoke_plugin_image *image,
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
    const cl_image_format format = opencl_image_format(image);
    const cl_image_desc shape = opencl_image_shape(image);
    cl_mem_flags flags = image->access == YOKE_READ ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int code = CL_SUCCESS;
    made->whole.handle = clCreateImage(device->context, flags, &format, &shape, NULL, &code);
    if (code != CL_SUCCESS) {
        free(made);
        if (!has_format(device, flags, shape.image_type, format))
            return image_refuse_format(device->host, device->info->name, image);
        return driver_check(device->host, code, "make an image");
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
    cl_int code = CL_SUCCESS;
    if (!device->samplers[flags])
        device->samplers[flags] = opencl_sampler_create(device->context, flags, &code);
    *sampler = device->samplers[flags];
    return code;
}
