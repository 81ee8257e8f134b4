#include "text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_add(text *to, const void *data, size_t size) {
    if (to->failed || size >= SIZE_MAX / 4 - to->size) {
        to->failed = true;
        return;
    }
    if (to->size + size >= to->capacity) {
        size_t capacity = 2 * (to->size + size) + 256;
        char *grown = realloc(to->data, capacity);
        if (!grown) {
            to->failed = true;
            return;
        }
        to->data = grown;
        to->capacity = capacity;
    }
    memcpy(to->data + to->size, data, size);
    to->size += size;
    to->data[to->size] = '\0';
}

void text_put(text *to, const char *string) {
    text_add(to, string, strlen(string));
}

void text_format(text *to, const char *format, ...) {
    char *piece = NULL;
    va_list values;
    va_start(values, format);
    int size = vasprintf(&piece, format, values);
    va_end(values);
    if (size < 0) {
        to->failed = true;
        return;
    }
    text_add(to, piece, (size_t)size);
    free(piece);
}
