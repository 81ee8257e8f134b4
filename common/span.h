/* A span is a piece of a longer text, which it does not own. */
#ifndef COMMON_SPAN_H
#define COMMON_SPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct span {
    const char *start;
    int length;
} span;

/* The arguments for "%.*s". */
#define SPAN(piece) (piece).length, (piece).start

static inline span span_between(const char *start, const char *end) {
    return (span){start, (int)(end - start)};
}

static inline span span_of(const char *string) {
    return (span){string, (int)strlen(string)};
}

static inline const char *span_end(span piece) {
    return piece.start + piece.length;
}

static inline bool spans_match(span a, span b) {
    return a.length == b.length && !memcmp(a.start, b.start, (size_t)a.length);
}

static inline bool span_is(span piece, const char *word) {
    return strlen(word) == (size_t)piece.length && !memcmp(piece.start, word, strlen(word));
}

/* `choices` are separated by spaces. */
static inline bool span_is_one_of(span piece, const char *choices) {
    for (const char *end = choices; *end; choices = end + 1) {
        end = strchrnul(choices, ' ');
        if (spans_match(piece, span_between(choices, end)))
            return true;
    }
    return false;
}

/* Where `word` first occurs in the span, or NULL. */
static inline const char *span_find(span piece, const char *word) {
    return piece.start ? memmem(piece.start, (size_t)piece.length, word, strlen(word)) : NULL;
}

#endif
