/* An arena owns many allocations, and frees them all at once. */
#ifndef COMMON_ARENA_H
#define COMMON_ARENA_H

#include <stddef.h>

struct text;

/* Start from zeros. Each function that allocates returns NULL when memory runs out. */
typedef struct arena {
    struct arena_block *blocks;
} arena;

/* The memory is zeroed. */
void *arena_array(arena *pool, size_t count, size_t size);
__attribute__((format(printf, 2, 3))) char *arena_format(arena *pool, const char *format, ...);
/* Copies `size` bytes, and puts a NUL after them. */
char *arena_bytes(arena *pool, const void *data, size_t size);
char *arena_copy(arena *pool, const char *string);
/* Copies a list that ends with NULL, and its strings. A NULL list gives an empty one. */
const char **arena_copy_words(arena *pool, const char *const *words);
/* Copies `from` and frees it. Also returns NULL if `from` has failed. */
char *arena_take(arena *pool, struct text *from);
void arena_free(arena *pool);

#endif
