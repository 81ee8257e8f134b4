/* A buffer of text or bytes that grows as needed, and can be read from a file or saved to one. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Start from zeros. `data` is NULL until something is added, and is then followed by a NUL.
 * When memory runs out, `failed` is set and later additions do nothing, so one check at the end is
 * enough. (open_memstream does not report such a failure.) */
typedef struct text {
    char *data;
    size_t size, capacity;
    bool failed;
} text;

void text_append(text *self, const void *data, size_t size);
/* Appends a string, without its NUL. */
void text_put(text *self, const char *string);
__attribute__((format(printf, 2, 3))) void text_add(text *self, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_add_list(text *self, const char *format,
                                                         va_list values);

/* Both append a whole file, and return 0 or an errno: EFBIG once the text passes `limit` bytes. */
int text_read(text *self, int file, size_t limit);
int text_load(text *self, const char *path, size_t limit);
/* Replaces the file at `path` with the text, whole or not at all. A relative path starts at the
 * open `folder`. Returns 0 or an errno. */
int text_save(const text *self, int folder, const char *path, unsigned mode);

/* Never NULL. */
const char *text_string(const text *self);
void text_free(text *self);

#endif
