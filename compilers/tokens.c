#include "tokens.h"

#include "common/includes.h"
#include "common/words.h"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_part(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

/* A quote that is not closed, as in the prose of an #if 0, ends with its line. */
static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != '\n' && *at != quote)
        at += *at == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
    return at + (*at == quote);
}

/* The token at `start`, which is no white space. */
static token read_token(const char *start) {
    const char *at = start + 1;
    token_kind kind = TOKEN_MARK;
    if (is_word_part(*start)) {
        kind = is_digit(*start) ? TOKEN_NUMBER : TOKEN_WORD;
        while (is_word_part(*at) || (kind == TOKEN_NUMBER && (*at == '.' || *at == '\'')))
            at++;
    } else if (*start == '"' || *start == '\'') {
        kind = TOKEN_QUOTED;
        at = skip_quoted(start);
    } else if (*at && span_is_one_of((span){start, 2}, ":: -> << <= >=")) {
        at++;
    }
    return (token){.text = span_between(start, at), .kind = kind};
}

/* Ends an array of tokens, and moves it to the pool. */
static token *finish(arena *pool, text *all, const char *end) {
    for (int i = 0; i < 4; i++)
        text_append(all, &(token){.text = {end, 0}}, sizeof(token));
    return (token *)(void *)arena_take(pool, all);
}

/* ---- Source as it was written ---- */

/* A copy in which every line ends in a plain newline, and none in a backslash. */
static char *join_lines(arena *pool, const char *source, size_t size) {
    char *copy = arena_bytes(pool, source, size);
    if (!copy)
        return NULL;
    includes_splice_lines(copy, size);
    return text_starts(copy, "\xef\xbb\xbf") ? copy + 3 : copy;
}

/* Passes over blanks and comments, but not over the end of a line. */
static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\v\f");
        if (text_starts(at, "//"))
            return strchrnul(at, '\n');
        if (!text_starts(at, "/*"))
            return at;
        const char *end = strstr(at + 2, "*/");
        at = end ? end + 2 : strchr(at, '\0');
    }
}

/* Appends the tokens of the line at `at`, and returns its end. */
static const char *read_line(const char *at, text *all) {
    const char *first = skip_blanks(at), *start = first;
    for (; *start && *start != '\n'; start = skip_blanks(at)) {
        token next = read_token(start);
        next.follows_space = start == first || start > at;
        if (start == first && *first == '#')
            next.kind = TOKEN_DIRECTIVE;
        text_append(all, &next, sizeof next);
        at = span_end(next.text);
    }
    if (*first == '#')
        text_append(all, &(token){.text = {start, 0}, .kind = TOKEN_DIRECTIVE_END}, sizeof(token));
    return start;
}

token *tokens_read(arena *pool, const char *source, size_t size) {
    const char *at = join_lines(pool, source, size);
    if (!at)
        return NULL;
    text all = {0};
    while (*(at = read_line(at, &all)))
        at++;
    return finish(pool, &all, at);
}

/* ---- A preprocessor's output ---- */

/* Passes over white space and line markers, such as `# 12 "file" 3`, where 3 is a system header. */
static const char *skip_markers(const char *source, const char *at, bool *is_system) {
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

/* From the quote of R"mark(...)mark". */
static const char *skip_raw_string(const char *at) {
    const char *mark = at + 1;
    size_t length = strcspn(mark, "(");
    for (at = mark + length; (at = strchr(at, ')')); at++)
        if (!strncmp(at + 1, mark, length) && at[1 + length] == '"')
            return at + length + 2;
    return strchr(mark, '\0');
}

token *tokens_read_preprocessed(arena *pool, const char *source) {
    text all = {0};
    bool is_system = false;
    const char *at = source, *start;
    while (*(start = skip_markers(source, at, &is_system))) {
        token next = read_token(start);
        const char *end = span_end(next.text);
        if (text_starts(start, "#pragma"))
            next = (token){.text = span_between(start, strchrnul(start, '\n')),
                           .kind = TOKEN_DIRECTIVE};
        else if (next.kind == TOKEN_WORD && end[-1] == 'R' && *end == '"')
            next = (token){.text = span_between(start, skip_raw_string(end)), .kind = TOKEN_QUOTED};
        next.follows_space = start > at;
        next.is_system = is_system;
        text_append(&all, &next, sizeof next);
        at = span_end(next.text);
    }
    return finish(pool, &all, start);
}

void tokens_join(const char *source, const token *first, text *edited) {
    for (const token *each = first; each->kind != TOKEN_END; each++) {
        const char *kept_end = each->replacement ? each->text.start : span_end(each->text);
        text_append(edited, source, (size_t)(kept_end - source));
        text_put(edited, each->replacement ? each->replacement : "");
        text_put(edited, each->after ? each->after : "");
        source = span_end(each->text);
    }
    text_put(edited, source);
}

/* ---- Brackets ---- */

token *token_closing(const token *at) {
    size_t depth = 0;
    for (; at->kind != TOKEN_END; at++) {
        if (at->kind == TOKEN_MARK && strchr("([{", at->text.start[0]))
            depth++;
        else if (at->kind == TOKEN_MARK && strchr(")]}", at->text.start[0]) && depth > 0)
            depth--;
        if (depth == 0)
            break;
    }
    return (token *)at;
}

token *token_skip(const token *at) {
    token *last = token_closing(at);
    return last + (last->kind != TOKEN_END);
}
