#include "tokens.h"

#include "common/words.h"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_in_name(char c) {
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || c & 0x80;
}

/* Passes over white space and line markers, such as `# 12 "file" 3`, where 3 is a system header. */
static const char *skip_space(const char *source, const char *at, bool *is_system) {
    for (;;) {
        at += strspn(at, SPACES);
        if (!text_starts(at, "# ") || (at > source && at[-1] != '\n'))
            return at;
        const char *end = strchrnul(at, '\n');
        const char *quote = memrchr(at, '"', (size_t)(end - at));
        *is_system = quote && memchr(quote, '3', (size_t)(end - quote));
        at = end;
    }
}

static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

/* From the quote of R"mark(...)mark". */
static const char *skip_raw_string(const char *at) {
    const char *mark = at + 1;
    size_t length = strcspn(mark, "(");
    for (at = mark + length; (at = strchr(at, ')')); at++)
        if (!strncmp(at + 1, mark, length) && at[1 + length] == '"')
            return at + length + 2;
    return strchr(mark, '\0');
}

static const char *skip_token(const char *at, token_kind *kind) {
    static const char *const pairs[] = {"::", "->", "<<", "<=", ">="};
    const char *start = at;
    *kind = !*at ? TOKEN_END : text_starts(at, "#pragma") ? TOKEN_PRAGMA : TOKEN_OTHER;
    if (*kind != TOKEN_OTHER)
        return strchrnul(at, '\n');
    if (*at == '"' || *at == '\'')
        return skip_quoted(at);
    while (is_in_name(*at) || (is_digit(*start) && (*at == '\'' || *at == '.')))
        at++;
    if (at > start && *at == '"' && at[-1] == 'R')
        return skip_raw_string(at);
    if (at > start && !is_digit(*start))
        *kind = TOKEN_NAME;
    for (size_t i = 0; at == start && i < COUNT_OF(pairs); i++)
        if (text_starts(at, pairs[i]))
            at += 2;
    return at + (at == start);
}

void tokens_split(const char *source, text *tokens) {
    token next = {0};
    const char *at = source;
    do {
        const char *start = skip_space(source, at, &next.is_system);
        next.space = span_between(at, start);
        at = skip_token(start, &next.kind);
        next.text = span_between(start, at);
        text_append(tokens, &next, sizeof next);
    } while (next.kind != TOKEN_END);
}

void tokens_join(const token *first, text *source) {
    for (const token *each = first;; each++) {
        text_append(source, each->space.start, (size_t)each->space.length);
        if (each->replacement)
            text_put(source, each->replacement);
        else
            text_append(source, each->text.start, (size_t)each->text.length);
        if (each->after)
            text_put(source, each->after);
        if (each->kind == TOKEN_END)
            return;
    }
}

/* The token's character, if it has just one. */
static char symbol_of(const token *self) {
    return (char)(self->text.length == 1 ? *self->text.start : ' ');
}

token *token_closing(token *open) {
    bool counts_angles = symbol_of(open) == '<';
    size_t depth = 0, angles = 0;
    token *at = open;
    for (; at->kind != TOKEN_END; at++) {
        char symbol = symbol_of(at);
        if (strchr("([{", symbol))
            depth++;
        else if (strchr(")]}", symbol) && depth > 0)
            depth--;
        else if (counts_angles && depth == 0 && strchr("<>", symbol))
            angles = symbol == '<' ? angles + 1 : angles - 1;
        if (depth == 0 && angles == 0)
            break;
    }
    return at;
}
