#include "text.h"

#include "spelling.h"
#include <stdarg.h>
#include <stdio.h>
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
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *text = length < 0 ? NULL : arena_array(pool, (size_t)length + 1, 1);
    if (text) {
        va_start(values, format);
        (void)vsnprintf(text, (size_t)length + 1, format, values);
        va_end(values);
    }
    return text;
}

char *arena_copy(arena *pool, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = arena_array(pool, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void arena_free(arena *pool) {
    while (pool->blocks) {
        struct arena_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
}

void phrase_add(phrase *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(self->text + self->length, sizeof self->text - self->length, format, values);
    va_end(values);
    self->length += strlen(self->text + self->length);
}

void phrase_add_list(phrase *self, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        phrase_add(self, "%s%s", i ? ", " : "", words[i]);
}

bool phrase_add_nearest(phrase *self, const char *word, const char *const *words, size_t count) {
    const char *nearest = spelling_nearest(word, words, count);
    if (nearest)
        phrase_add(self, "; did you mean '%s'?", nearest);
    return nearest != NULL;
}

char *text_trim(char *text) {
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length && strchr(SPACES, text[length - 1]))
        text[--length] = '\0';
    return text;
}

static char *change_case(char *text, char from, char to) {
    for (char *at = text; *at; at++)
        if (*at >= from && *at < from + 26)
            *at = (char)(*at - from + to);
    return text;
}

char *text_lower(char *text) {
    return change_case(text, 'A', 'a');
}

char *text_upper(char *text) {
    return change_case(text, 'a', 'A');
}

bool text_number(const char *text, uint64_t *number) {
    *number = 0;
    for (const char *at = text; *at; at++)
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *at - '0', number))
            return false;
    return *text != '\0';
}

bool text_is_name(const char *text, const char *extra) {
    for (const char *at = text; *at; at++)
        if (!(*at >= 'a' && *at <= 'z') && !(*at >= '0' && *at <= '9') && !strchr(extra, *at))
            return false;
    return *text != '\0';
}

size_t words_count(const char *const *words) {
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

bool words_have(const char *const *words, const char *word) {
    for (; words && *words; words++)
        if (strcmp(*words, word) == 0)
            return true;
    return false;
}
