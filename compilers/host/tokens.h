/* Splits preprocessed C++ into tokens, which can be edited and joined again. Line markers and white
 * space are kept, so each token stays on the user's line. */
#ifndef COMPILERS_HOST_TOKENS_H
#define COMPILERS_HOST_TOKENS_H

#include "common/span.h"
#include "common/text.h"

typedef enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_PRAGMA, TOKEN_OTHER } token_kind;

typedef struct token {
    token_kind kind;
    bool is_system; /* it comes from a system header */
    span space;     /* what lies before it */
    span text;      /* of a pragma: its whole line */
    /* The edits; NULL for none. */
    const char *replacement, *after;
} token;

/* Fills `tokens` with an array of them, which ends with a TOKEN_END, and points into `source`. */
void tokens_split(const char *source, text *tokens);
void tokens_join(const token *first, text *source);

static inline bool token_is(const token *self, const char *word) {
    return span_is(self->text, word);
}

/* The token that closes the bracket `open`, which is one of ( [ { <, or else the TOKEN_END. */
token *token_closing(token *open);

#endif
