/* Text of any length: gathered, read from a file, or saved to one. */
#ifndef CORE_PROGRAM_TEXT_H
#define CORE_PROGRAM_TEXT_H

#include "setup/text.h"
#include <stdarg.h>

/* Bytes with a NUL after them; starts as zeros. Once an append has failed the rest do nothing, so
 * one look at `failed` checks them all. (open_memstream does not report such a failure.) */
typedef struct text {
    char *data;
    size_t size, capacity;
    bool failed;
} text;

void text_append(text *self, const void *data, size_t size);
__attribute__((format(printf, 2, 3))) void text_add(text *self, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_add_list(text *self, const char *format,
                                                         va_list values);
/* Appends a file up to its end, or until the text is longer than `limit`. Returns 0 or an errno. */
int text_read(text *self, int file, size_t limit);
/* Puts it in place of the file at `path`, whole or not at all; a relative path starts at the open
 * `folder`. Returns 0 or an errno. */
int text_save(const text *self, int folder, const char *path, unsigned mode);
/* Never NULL. */
const char *text_string(const text *self);
void text_free(text *self);

/* Both give NULL when memory is out. The first puts a NUL after its copy; the second copies `from`
 * unless it has failed, and frees it. */
char *arena_bytes(arena *pool, const void *data, size_t size);
char *arena_take(arena *pool, text *from);

#endif
