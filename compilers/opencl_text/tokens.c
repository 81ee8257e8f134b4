#include "tokens.h"

#include "common/words.h"

/* A copy in which every line ends in a plain newline, and none in a backslash. */
static char *join_lines(arena *pool, const char *source, size_t size) {
    char *copy = arena_bytes(pool, source, size), *to = copy;
    if (!copy)
        return NULL;
    for (const char *at = copy; at < copy + size; at++) {
        const char *end = *at == '\\' ? at + 1 + strspn(at + 1, " \t") : at;
        if (end > at && (*end == '\n' || *end == '\r'))
            at = end + text_starts(end, "\r\n");
        else
            *to++ = (char)(*at == '\r' ? '\n' : *at ? *at : ' ');
    }
    *to = '\0';
    return text_starts(copy, "\xef\xbb\xbf") ? copy + 3 : copy;
}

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

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_part(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

/* A quote that is not closed, as in the prose of an #if 0, ends with its line. */
static token read_token(const char *start) {
    const char *at = start + 1;
    token_kind kind = TOKEN_MARK;
    if (is_word_part(*start)) {
        kind = is_digit(*start) ? TOKEN_NUMBER : TOKEN_WORD;
        while (is_word_part(*at) || (kind == TOKEN_NUMBER && *at == '.'))
            at++;
    } else if (*start == '"' || *start == '\'') {
        kind = TOKEN_QUOTED;
        while (*at && *at != '\n' && *at != *start)
            at += *at == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
        at += *at == *start;
    }
    return (token){span_between(start, at), kind, false};
}

const token *tokens_read(arena *pool, const char *source, size_t size) {
    const char *at = join_lines(pool, source, size);
    if (!at)
        return NULL;
    text all = {0};
    bool starts_line = true, in_directive = false;
    for (;;) {
        const char *start = skip_blanks(at);
        token next = {{start, 0}, TOKEN_DIRECTIVE_END, false};
        if (*start == '\n' || !*start) {
            if (in_directive)
                text_append(&all, &next, sizeof next);
            if (!*start)
                break;
            in_directive = false;
            starts_line = true;
            at = start + 1;
            continue;
        }
        next = read_token(start);
        next.follows_space = starts_line || start > at;
        if (starts_line && *start == '#') {
            next.kind = TOKEN_DIRECTIVE;
            in_directive = true;
        }
        text_append(&all, &next, sizeof next);
        starts_line = false;
        at = span_end(next.text);
    }
    /* Several ends, so that a reader may look a few tokens ahead. */
    for (int i = 0; i < 4; i++)
        text_append(&all, &(token){{"", 0}, TOKEN_END, false}, sizeof(token));
    return (const token *)(void *)arena_take(pool, &all);
}

bool token_is_one_of(const token *at, const char *choices) {
    for (const char *end = choices; *end; choices = end + 1) {
        end = strchrnul(choices, ' ');
        if (tokens_match(at, &(token){span_between(choices, end), TOKEN_WORD, false}))
            return true;
    }
    return false;
}

const token *token_skip(const token *at) {
    size_t depth = 0;
    for (; at->kind != TOKEN_END; at++) {
        if (at->kind == TOKEN_MARK && strchr("([{", at->text.start[0]))
            depth++;
        else if (at->kind == TOKEN_MARK && strchr(")]}", at->text.start[0]) && depth > 0)
            depth--;
        if (depth == 0)
            return at + 1;
    }
    return at;
}
