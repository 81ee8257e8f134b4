#include "text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So that any piece's length fits a span. */
#define MAX_TEXT ((size_t)INT_MAX)

static bool reserve(clc_text *text, size_t more) {
    if (text->failed || more >= MAX_TEXT - text->size) {
        text->failed = true;
        return false;
    }
    if (text->size + more < text->capacity)
        return true;
    size_t capacity = 2 * (text->size + more) + 1;
    char *data = realloc(text->data, capacity);
    text->failed = !data;
    if (data) {
        text->data = data;
        text->capacity = capacity;
    }
    return data != NULL;
}

void clc_text_add(clc_text *text, const void *data, size_t size) {
    if (!reserve(text, size))
        return;
    if (size)
        memcpy(text->data + text->size, data, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void clc_text_print(clc_text *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values);
    va_end(values);
    if (!reserve(text, size))
        return;
    va_start(values, format);
    (void)vsnprintf(text->data + text->size, size + 1, format, values);
    va_end(values);
    text->size += size;
}

void clc_text_free(clc_text *text) {
    free(text->data);
    *text = (clc_text){0};
}

clc_span clc_span_between(const char *start, const char *end) {
    return (clc_span){start, (int)(end - start)};
}

bool clc_span_is(clc_span span, const char *word) {
    return strlen(word) == (size_t)span.length && !memcmp(span.start, word, (size_t)span.length);
}

const char *clc_span_find(clc_span span, const char *word) {
    return memmem(span.start, (size_t)span.length, word, strlen(word));
}

bool clc_starts(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}
