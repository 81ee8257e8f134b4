#include "arena.h"

#include "text.h"
#include "words.h"
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

void *arena_array(arena *pool, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, sizeof(struct arena_block), &bytes))
        return NULL;
    struct arena_block *block = calloc(1, bytes);
    if (!block)
        return NULL;
    block->next = pool->blocks;
    pool->blocks = block;
    return block->data;
}

char *arena_format(arena *pool, const char *format, ...) {
    text made = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&made, format, values);
    va_end(values);
    return arena_take(pool, &made);
}

char *arena_bytes(arena *pool, const void *data, size_t size) {
    char *copy = size < SIZE_MAX ? arena_array(pool, size + 1, 1) : NULL;
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena_copy(arena *pool, const char *string) {
    return arena_bytes(pool, string, strlen(string));
}

const char **arena_copy_words(arena *pool, const char *const *words) {
    size_t count = words_count(words);
    const char **copy = arena_array(pool, count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (!(copy[i] = arena_copy(pool, words[i])))
            return NULL;
    return copy;
}

char *arena_take(arena *pool, text *from) {
    char *copy = from->failed ? NULL : arena_bytes(pool, from->data, from->size);
    text_free(from);
    return copy;
}

void arena_free(arena *pool) {
    while (pool->blocks) {
        struct arena_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
}
