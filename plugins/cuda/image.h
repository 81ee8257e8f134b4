/* Tells compiled inputs apart. The driver takes them without a size, so a file that was cut short
 * must be caught before it reads past the end. */
#ifndef CUDA_IMAGE_H
#define CUDA_IMAGE_H

#include <stddef.h>

typedef enum image_kind {
    IMAGE_UNKNOWN,
    IMAGE_TRUNCATED,
    IMAGE_CUBIN,
    IMAGE_FATBIN,
    IMAGE_OBJECT, /* a host object file, which may hold device code */
    IMAGE_LIBRARY /* an archive of those */
} image_kind;

image_kind image_identify(const void *data, size_t size);

#endif
