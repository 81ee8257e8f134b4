/* Images, which are CUDA arrays with texture and surface objects over them. */
#ifndef CUDA_IMAGE_H
#define CUDA_IMAGE_H

#include "device.h"

/* A kernel in CUDA C gets `handle`. One in OpenCL C gets the address of a copy of `table` in device
 * memory, because its sampler is a parameter of its own, or a constant in the code. */
typedef struct image {
    CUarray array;
    yoke_plugin_image format;
    unsigned long long handle; /* the texture object, or for a writable image the surface object */
    opencl_image table;
} image;

/* Both need the device's context current. */
void image_free(image *self);
/* Copies all of an image from rows at `address` or, unless `to_image`, the other way. */
CUresult image_copy(const image *self, CUdeviceptr address, bool to_image, CUstream stream);

#endif
