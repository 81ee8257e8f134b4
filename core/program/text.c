#include "text.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool reserve(text *self, size_t more) {
    if (self->failed || more > SIZE_MAX / 4 - self->size) {
        self->failed = true;
        return false;
    }
    size_t needed = self->size + more + 1;
    if (self->data && needed <= self->capacity)
        return true;
    size_t capacity = needed + self->capacity + 128;
    char *data = realloc(self->data, capacity);
    if (!data) {
        self->failed = true;
        return false;
    }
    data[self->size] = '\0';
    self->data = data;
    self->capacity = capacity;
    return true;
}

void text_append(text *self, const void *data, size_t size) {
    if (size == 0 || !reserve(self, size))
        return;
    memcpy(self->data + self->size, data, size);
    self->size += size;
    self->data[self->size] = '\0';
}

void text_add_list(text *self, const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (!reserve(self, length < 0 ? SIZE_MAX : (size_t)length))
        return;
    (void)vsnprintf(self->data + self->size, (size_t)length + 1, format, values);
    self->size += (size_t)length;
}

void text_add(text *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    text_add_list(self, format, values);
    va_end(values);
}

int text_read(text *self, int file, size_t limit) {
    while (self->size <= limit) {
        if (!reserve(self, 16384))
            return ENOMEM;
        ssize_t count = read(file, self->data + self->size, self->capacity - self->size - 1);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return errno;
        self->size += count < 0 ? 0 : (size_t)count;
        self->data[self->size] = '\0';
    }
    return EFBIG;
}

const char *text_string(const text *self) {
    return self->data ? self->data : "";
}

void text_free(text *self) {
    free(self->data);
    *self = (text){0};
}

union block {
    union block *older;
    max_align_t alignment;
};

void *arena_zeroed(arena *self, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    union block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        return NULL;
    block->older = self->newest;
    self->newest = block;
    return block + 1;
}

char *arena_bytes(arena *self, const void *data, size_t size) {
    char *copy = size < SIZE_MAX ? arena_zeroed(self, size + 1, 1) : NULL;
    return copy ? memcpy(copy, data, size) : NULL;
}

char *arena_string(arena *self, const char *string) {
    return arena_bytes(self, string, strlen(string));
}

char *arena_take(arena *self, text *from) {
    char *copy = from->failed ? NULL : arena_bytes(self, text_string(from), from->size);
    text_free(from);
    return copy;
}

void arena_clear(arena *self) {
    while (self->newest) {
        union block *block = self->newest;
        self->newest = block->older;
        free(block);
    }
}
