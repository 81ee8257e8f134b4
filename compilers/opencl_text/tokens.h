/* Splits C source into tokens, without preprocessing it. */
#ifndef COMPILERS_OPENCL_TEXT_TOKENS_H
#define COMPILERS_OPENCL_TEXT_TOKENS_H

#include "common/arena.h"
#include "common/span.h"
#include "common/text.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_QUOTED,       /* a string or a character */
    TOKEN_MARK,         /* any other single character */
    TOKEN_DIRECTIVE,    /* the # that starts one */
    TOKEN_DIRECTIVE_END /* where its line ends */
} token_kind;

typedef struct token {
    span text;
    token_kind kind;
    bool follows_space;
} token;

/* An array that ends with a TOKEN_END, or NULL without memory. Comments are dropped, and lines that
 * end in a backslash are joined. It does not point into `source`. */
const token *tokens_read(arena *pool, const char *source, size_t size);

static inline bool token_is(const token *at, const char *spelling) {
    return at->kind != TOKEN_QUOTED && span_is(at->text, spelling);
}

static inline bool tokens_match(const token *a, const token *b) {
    return a->text.length == b->text.length &&
           memcmp(a->text.start, b->text.start, (size_t)a->text.length) == 0;
}

/* `choices` are separated by spaces. */
bool token_is_one_of(const token *at, const char *choices);
/* What follows the bracket that closes the one at `at`, or the end. Any other token is skipped. */
const token *token_skip(const token *at);

#endif
