/* Splits PTX into tokens, for the readers in this folder. A token is a span: a word, a string or
 * one mark of punctuation. Its length is 0 at the end of the text. */
#ifndef COMPILERS_NVRTC_TOKENS_H
#define COMPILERS_NVRTC_TOKENS_H

#include "common/span.h"
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>

static inline const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static inline bool in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%';
}

/* A dot starts a new word, so ".ptr.global" reads as ".ptr .global" does. */
static inline span next(span previous) {
    const char *start = skip_blanks(span_end(previous));
    const char *end = *start ? start + 1 : start;
    if (*start == '"') {
        end += strcspn(end, "\"\n");
        end += *end == '"';
    } else if (*start == '.' || in_word(*start)) {
        while (in_word(*end))
            end++;
    }
    return span_between(start, end);
}

static inline span first_token(const char *ptx) {
    return next((span){ptx, 0});
}

static inline bool take(span *word, const char *wanted) {
    if (!span_is(*word, wanted))
        return false;
    *word = next(*word);
    return true;
}

/* 0 for what is no number. */
static inline uint64_t take_number(span *word) {
    if (!isdigit((unsigned char)*word->start))
        return 0;
    uint64_t value = strtoull(word->start, NULL, 0);
    *word = next(*word);
    return value;
}

/* Whether the function whose name is `word` has a body, and is not just declared. */
static inline bool is_defined(span word) {
    bool in_pragma = false;
    for (; word.length && !span_is(word, "{") && !span_is(word, ".entry"); word = next(word)) {
        if (span_is(word, ";") && !in_pragma)
            return false;
        in_pragma = span_is(word, ".pragma") || (in_pragma && !span_is(word, ";"));
    }
    return span_is(word, "{");
}

#endif
