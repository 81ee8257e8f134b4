/* Growing text, and arenas. Neither needs a lock of its own. */
#ifndef CORE_PROGRAM_TEXT_H
#define CORE_PROGRAM_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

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
/* Never NULL. */
const char *text_string(const text *self);
void text_free(text *self);

/* Allocations that are freed together; starts as zeros. Each call gives NULL when memory is out. */
typedef struct arena {
    union block *newest;
} arena;

/* Zeroed. */
void *arena_zeroed(arena *self, size_t count, size_t size);
/* With a NUL after it. */
char *arena_bytes(arena *self, const void *data, size_t size);
char *arena_string(arena *self, const char *string);
/* Copies `from` unless it has failed, and frees it. */
char *arena_take(arena *self, text *from);
void arena_clear(arena *self);

#endif
