#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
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

void text_put(text *self, const char *string) {
    text_append(self, string, strlen(string));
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
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && (uint64_t)facts.st_size > limit)
        return EFBIG;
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

int text_load(text *self, const char *path, size_t limit) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return errno;
    int problem = text_read(self, file, limit);
    (void)close(file);
    return problem;
}

static int write_all(int file, const char *data, size_t size) {
    while (size > 0) {
        ssize_t count = write(file, data, size);
        if (count < 0 && errno != EINTR)
            return errno;
        data += count < 0 ? 0 : count;
        size -= count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

int text_save(const text *self, int folder, const char *path, unsigned mode) {
    if (self->failed)
        return ENOMEM;
    /* Writing past `ulimit -f` would end the process with a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && self->size > limit.rlim_cur)
        return EFBIG;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.%ld.%ld", path, (long)gettid(), now.tv_nsec) >=
        (int)sizeof temporary)
        return ENAMETOOLONG;
    int file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return errno;
    int problem = write_all(file, self->data, self->size);
    if (close(file) != 0 && !problem)
        problem = errno;
    if (!problem && renameat(folder, temporary, folder, path) != 0)
        problem = errno;
    if (problem)
        (void)unlinkat(folder, temporary, 0);
    return problem;
}

const char *text_string(const text *self) {
    return self->data ? self->data : "";
}

void text_free(text *self) {
    free(self->data);
    *self = (text){0};
}
