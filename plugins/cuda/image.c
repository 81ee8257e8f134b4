#include "image.h"

#include "common/images.h"
#include "common/layout.h"
#include <stdlib.h>

static unsigned array_format(yoke_type type) {
    static const unsigned formats[] = {
        [YOKE_I8] = CU_AD_FORMAT_SIGNED_INT8,   [YOKE_U8] = CU_AD_FORMAT_UNSIGNED_INT8,
        [YOKE_I16] = CU_AD_FORMAT_SIGNED_INT16, [YOKE_U16] = CU_AD_FORMAT_UNSIGNED_INT16,
        [YOKE_I32] = CU_AD_FORMAT_SIGNED_INT32, [YOKE_U32] = CU_AD_FORMAT_UNSIGNED_INT32,
        [YOKE_F16] = CU_AD_FORMAT_HALF,         [YOKE_F32] = CU_AD_FORMAT_FLOAT};
    return type < COUNT_OF(formats) ? formats[type] : 0;
}

static yoke_status check_format(const yoke_plugin_device *device, const yoke_plugin_image *format) {
    if (!array_format(format->type))
        return image_refuse_format(device->host, device->info->name, format);
    /* The attributes for the height and the depth follow each of these. */
    static const CUdevice_attribute widths[2][2] = {
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH}};
    CUdevice_attribute first = widths[format->access != YOKE_READ][format->dims == 3];
    uint64_t most[3] = {0};
    for (unsigned d = 0; d < format->dims && d < 3; d++) {
        int side = 0;
        (void)cu.DeviceGetAttribute(&side, first + d, device->handle);
        most[d] = (uint64_t)side;
    }
    return image_check_size(device->host, device->info->name, format, most);
}

static CUresult create_texture(const image *self, uint32_t sampler, unsigned long long *texture) {
    static const unsigned modes[] = {[0] = CU_TR_ADDRESS_MODE_CLAMP,
                                     [YOKE_SAMPLER_EDGE] = CU_TR_ADDRESS_MODE_CLAMP,
                                     [YOKE_SAMPLER_BORDER] = CU_TR_ADDRESS_MODE_BORDER,
                                     [YOKE_SAMPLER_REPEAT] = CU_TR_ADDRESS_MODE_WRAP,
                                     [YOKE_SAMPLER_MIRROR] = CU_TR_ADDRESS_MODE_MIRROR};
    unsigned mode = modes[sampler & YOKE_SAMPLER_ADDRESS];
    bool gives_floats = self->format.gives_floats;
    texture_description how = {
        .address_modes = {mode, mode, mode},
        .filter_mode = gives_floats && sampler & YOKE_SAMPLER_LINEAR ? CU_TR_FILTER_MODE_LINEAR
                                                                     : CU_TR_FILTER_MODE_POINT,
        .flags = (gives_floats ? 0 : CU_TRSF_READ_AS_INTEGER) |
                 (sampler & YOKE_SAMPLER_NORMALIZED ? CU_TRSF_NORMALIZED_COORDINATES : 0)};
    resource_description of = {.type = CU_RESOURCE_TYPE_ARRAY, .array = self->array};
    return cu.TexObjectCreate(texture, &of, &how, NULL);
}

static CUresult create_objects(image *self) {
    const yoke_plugin_image *format = &self->format;
    bool is_written = format->access != YOKE_READ;
    array_description shape = {
        .size = {format->size[0], format->size[1], format->dims == 3 ? format->size[2] : 0},
        .format = array_format(format->type),
        .channels = format->channels,
        .flags = is_written ? CUDA_ARRAY3D_SURFACE_LDST : 0};
    CUresult result = cu.Array3DCreate(&self->array, &shape);
    if (result != CUDA_SUCCESS)
        return result;
    if (is_written) {
        resource_description of = {.type = CU_RESOURCE_TYPE_ARRAY, .array = self->array};
        result = cu.SurfObjectCreate(&self->handle, &of);
        self->table.surface = self->handle;
        return result;
    }
    if (format->is_sampled)
        return create_texture(self, format->sampler, &self->handle);
    for (unsigned i = 0; i < 2 * OPENCL_ADDRESSINGS && result == CUDA_SUCCESS; i++) {
        unsigned is_linear = i / OPENCL_ADDRESSINGS, addressing = i % OPENCL_ADDRESSINGS;
        result = create_texture(self, addressing | is_linear * YOKE_SAMPLER_LINEAR,
                                &self->table.textures[is_linear][addressing]);
    }
    return result;
}

void image_free(image *self) {
    for (unsigned i = 0; i < 2 * OPENCL_ADDRESSINGS; i++) {
        CUtexObject texture = self->table.textures[i / OPENCL_ADDRESSINGS][i % OPENCL_ADDRESSINGS];
        if (texture)
            (void)cu.TexObjectDestroy(texture);
    }
    if (self->handle)
        (void)(self->table.surface ? cu.SurfObjectDestroy : cu.TexObjectDestroy)(self->handle);
    if (self->array)
        (void)cu.ArrayDestroy(self->array);
    free(self);
}

yoke_status image_create(yoke_plugin_device *device, const yoke_plugin_image *format,
                         yoke_plugin_memory **memory) {
    yoke_plugin_memory *made = NULL;
    yoke_status status = check_format(device, format);
    if (status == YOKE_OK)
        status = memory_create(device, sizeof(opencl_image), &made);
    if (status != YOKE_OK)
        return status;
    image *self = made->image = calloc(1, sizeof *self);
    if (self) {
        self->format = *format;
        self->table = (opencl_image){
            .size = {(int)format->size[0], (int)format->size[1], (int)format->size[2]},
            .channels = (int)format->channels,
            .type = (int)format->type,
            .gives_floats = format->gives_floats != 0};
        CUcontext previous = device_enter(device);
        status = device_done(device, previous, create_objects(self), "create an image");
    } else {
        status = host_out_of_memory(device->host);
    }
    if (status == YOKE_OK && !format->is_sampled)
        status = memory_upload(device, made, 0, &self->table, sizeof self->table, 0);
    if (status == YOKE_OK)
        *memory = made;
    else
        memory_destroy(device, made);
    return status;
}

CUresult image_copy(const image *self, CUdeviceptr address, bool to_image, CUstream stream) {
    const yoke_plugin_image *format = &self->format;
    size_t row_bytes = format->size[0] * format->channels * type_size(format->type);
    copy_end texels = {.memory_type = CU_MEMORYTYPE_ARRAY, .array = self->array};
    copy_end rows = {.memory_type = CU_MEMORYTYPE_DEVICE,
                     .device = address,
                     .pitch = row_bytes,
                     .height = format->size[1]};
    copy_3d copy = {.from = to_image ? rows : texels,
                    .to = to_image ? texels : rows,
                    .row_bytes = row_bytes,
                    .rows = format->size[1],
                    .slices = format->size[2]};
    return cu.Memcpy3DAsync(&copy, stream);
}
