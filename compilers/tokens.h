/* Splits C and C++ into tokens, before or after preprocessing. */
#ifndef COMPILERS_TOKENS_H
#define COMPILERS_TOKENS_H

#include "common/arena.h"
#include "common/span.h"
#include "common/text.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_QUOTED,       /* a string or a character */
    TOKEN_MARK,         /* :: -> << <= >=, or any other single character */
    TOKEN_DIRECTIVE,    /* the # that starts one; in preprocessed text, a whole #pragma line */
    TOKEN_DIRECTIVE_END /* where its line ends; preprocessed text has none */
} token_kind;

typedef struct token {
    span text;
    token_kind kind;
    bool follows_space;
    bool is_system; /* the preprocessor says that it comes from a system header */
    /* Edits, which tokens_join makes; NULL for none. */
    const char *replacement, *after;
} token;

/* Both give an array in `pool`, or NULL without memory. It ends with four TOKEN_ENDs, so a reader
 * may look three tokens ahead. */

/* For a source as it was written. Comments are dropped, and lines that end in a backslash are
 * joined. The tokens do not point into `source`. */
token *tokens_read(arena *pool, const char *source, size_t size);
/* For a preprocessor's output, into which the tokens point. Line markers count as white space. */
token *tokens_read_preprocessed(arena *pool, const char *source);
/* Appends that output again with the tokens' edits. Each token stays on its line. */
void tokens_join(const char *source, const token *first, text *edited);

static inline bool token_is(const token *at, const char *spelling) {
    return span_is(at->text, spelling);
}

/* `choices` are separated by spaces. */
static inline bool token_is_one_of(const token *at, const char *choices) {
    return span_is_one_of(at->text, choices);
}

/* For one of ( [ {, the token that closes it, or else the end. Any other token closes itself. */
token *token_closing(const token *at);
/* What follows token_closing, or the end. */
token *token_skip(const token *at);

#endif
