/* Reads size-prefixed structs, which code built for another release may have made shorter or
 * longer than ours. */
#ifndef COMMON_SIZED_H
#define COMMON_SIZED_H

#include <string.h>

/* Copies element `index` of their array into ours, which has `size` bytes. The fields that theirs
 * lacks become zero, and struct_size becomes ours. */
static inline void sized_read(void *ours, size_t size, const void *array, size_t index) {
    size_t stride;
    memcpy(&stride, array, sizeof stride);
    memset(ours, 0, size);
    memcpy(ours, (const char *)array + index * stride, stride < size ? stride : size);
    memcpy(ours, &size, sizeof size);
}

#endif
