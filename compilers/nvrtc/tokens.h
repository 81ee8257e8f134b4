/* Splits PTX into tokens, for the readers in this folder. */
#ifndef COMPILERS_NVRTC_TOKENS_H
#define COMPILERS_NVRTC_TOKENS_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A word, a string or one mark of punctuation. Its length is 0 at the end of the text. */
typedef struct token {
    const char *text;
    size_t length;
} token;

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
static inline token next(token previous) {
    const char *start = skip_blanks(previous.text + previous.length);
    const char *end = *start ? start + 1 : start;
    if (*start == '"') {
        end += strcspn(end, "\"\n");
        end += *end == '"';
    } else if (*start == '.' || in_word(*start)) {
        while (in_word(*end))
            end++;
    }
    return (token){start, (size_t)(end - start)};
}

static inline bool is(token word, const char *wanted) {
    return word.length == strlen(wanted) && memcmp(word.text, wanted, word.length) == 0;
}

static inline bool take(token *word, const char *wanted) {
    if (!is(*word, wanted))
        return false;
    *word = next(*word);
    return true;
}

/* 0 for what is no number. */
static inline uint64_t take_number(token *word) {
    if (!isdigit((unsigned char)*word->text))
        return 0;
    uint64_t value = strtoull(word->text, NULL, 0);
    *word = next(*word);
    return value;
}

/* Whether the function whose name is `word` has a body, and is not just declared. */
static inline bool is_defined(token word) {
    bool in_pragma = false;
    for (; word.length && !is(word, "{") && !is(word, ".entry"); word = next(word)) {
        if (is(word, ";") && !in_pragma)
            return false;
        in_pragma = is(word, ".pragma") || (in_pragma && !is(word, ";"));
    }
    return is(word, "{");
}

#endif
