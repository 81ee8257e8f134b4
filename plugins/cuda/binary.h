/* Tells compiled inputs apart. The driver takes them without a size, so a file that was cut short
 * must be caught before it reads past the end. */
#ifndef CUDA_BINARY_H
#define CUDA_BINARY_H

#include <stddef.h>

typedef enum binary_kind {
    BINARY_UNKNOWN,
    BINARY_TRUNCATED,
    BINARY_CUBIN,
    BINARY_FATBIN,
    BINARY_OBJECT, /* a host object file, which may hold device code */
    BINARY_LIBRARY /* an archive of those */
} binary_kind;

binary_kind binary_identify(const void *data, size_t size);

#endif
