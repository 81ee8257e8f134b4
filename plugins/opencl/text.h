/* Bytes that grow. A failed allocation sets `failed` and later additions do nothing, so that a
 * writer checks once, at its end. Start from zeros, and free `data`. */
#ifndef OPENCL_TEXT_H
#define OPENCL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct text {
    char *data; /* followed by a NUL, once anything was added */
    size_t size;
    size_t capacity;
    bool failed;
} text;

void text_add(text *to, const void *data, size_t size);
void text_put(text *to, const char *string);
__attribute__((format(printf, 2, 3))) void text_format(text *to, const char *format, ...);

#endif
