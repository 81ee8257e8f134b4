#include "quote.h"

#include "common/includes.h"
#include "common/words.h"

#include <limits.h>
#include <sys/stat.h>

/* Brackets are added around a piece of code so that it is one argument. These words enclose the
 * piece itself. The third stands for a header that is missing. */
#define BEGIN "yoke_begins"
#define END "yoke_ends"
#define GAP "yoke_gap"

enum {
    MAX_DEPTH = 64,
    MAX_BYTES = 16 << 20,
    /* The string lies in __constant memory, of which a device may have only 64 KiB. So the bodies
     * of functions and tables are left out where they have more tokens than this. */
    LONGEST_BODY = 16
};

/* A header that is being pasted in. */
typedef struct header {
    const struct header *parent;
    const char *path;
    uint64_t device, inode;
    unsigned depth;
} header;

typedef struct quoter {
    const char *const *options;
    text *to;
} quoter;

static void quote_file(const quoter *self, const char *data, size_t size, const header *file);

static const token *put_token(text *to, const token *at) {
    text_put(to, at->follows_space ? " " : "");
    text_append(to, at->text.start, (size_t)at->text.length);
    return at + 1;
}

static const token *next_directive(const token *at) {
    while (at->kind != TOKEN_END && at->kind != TOKEN_DIRECTIVE)
        at++;
    return at;
}

/* Whether `at` opens the body of a function or an initializer: it follows a parameter list or an
 * equals sign, in a declaration that is not `struct ALIGNED(16) {`. */
static bool opens_body(const token *first, const token *at) {
    if (at == first || !token_is(at, "{") || !token_is_one_of(at - 1, ") ="))
        return false;
    unsigned depth = 0, words = 0;
    for (at--; at >= first && !token_is_one_of(at, "; { }"); at--) {
        depth += token_is(at, ")") - token_is(at, "(");
        if (depth == 0 && token_is_one_of(at, "struct union typedef"))
            return false;
        words += depth == 0 && at->kind == TOKEN_WORD;
    }
    return words >= 2; /* a macro alone may stand for the head of a struct */
}

static void quote_code(text *to, const token *first, const token *end) {
    long depth = 0, lowest = 0;
    text code = {0};
    for (const token *at = first; at < end;) {
        const token *after = opens_body(first, at) ? token_skip(at) : at;
        if (after - at > LONGEST_BODY && after <= end && token_is(after - 1, "}")) {
            text_put(&code, "{}");
            at = after;
            continue;
        }
        depth += token_is(at, "(") - token_is(at, ")");
        lowest = depth < lowest ? depth : lowest;
        at = put_token(&code, at);
    }
    text_put(to, "YOKE_QUOTE((");
    for (long i = lowest; i < 0; i++)
        text_put(to, "(");
    text_add(to, BEGIN " %s\n" END, text_string(&code));
    for (long i = lowest; i < depth; i++)
        text_put(to, ")");
    text_put(to, "))\n");
    to->failed |= code.failed;
    text_free(&code);
}

static void paste_header(const quoter *self, const char *path, const header *parent) {
    struct stat facts = {0};
    (void)stat(path, &facts);
    header file = {parent, path, facts.st_dev, facts.st_ino, parent ? parent->depth + 1 : 1};
    /* A header that includes itself has a guard, or the source would not have compiled. */
    for (; parent; parent = parent->parent)
        if (parent->device == file.device && parent->inode == file.inode)
            return;
    text contents = {0};
    if (file.depth > MAX_DEPTH || self->to->size > MAX_BYTES ||
        text_load(&contents, path, MAX_BYTES) != 0) {
        text_put(self->to, "\" " GAP " \"\n");
    } else {
        text_add(self->to, "#ifndef YOKE_ONCE_%jx_%jx\n", (uintmax_t)file.device,
                 (uintmax_t)file.inode);
        quote_file(self, text_string(&contents), contents.size, &file);
        text_put(self->to, "#endif\n");
    }
    text_free(&contents);
}

/* `at` is the first token after the word `include`. */
static void quote_include(const quoter *self, const token *at, const header *file) {
    char name[PATH_MAX] = "", path[PATH_MAX];
    const char *start = at->text.start;
    if (*start == '"' || *start == '<')
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(start + 1, "\">\n"), start + 1);
    const char *beside = file && *start == '"' ? file->path : NULL;
    if (includes_find(name, beside, self->options, path) ||
        includes_find(name, NULL, (const char *const[]){"-I.", NULL}, path))
        paste_header(self, path, file);
    else
        text_put(self->to, "\" " GAP " \"\n");
}

static const token *quote_directive(const quoter *self, const token *at, const header *file) {
    if (token_is_one_of(at + 1, "include include_next import"))
        quote_include(self, at + 2, file);
    if (file && token_is(at + 1, "pragma") && token_is(at + 2, "once"))
        text_add(self->to, "#define YOKE_ONCE_%jx_%jx\n", (uintmax_t)file->device,
                 (uintmax_t)file->inode);
    bool stays =
        token_is_one_of(at + 1, "define undef if ifdef ifndef elif elifdef elifndef else endif");
    while (at->kind != TOKEN_DIRECTIVE_END)
        at = stays ? put_token(self->to, at) : at + 1;
    text_put(self->to, "\n");
    return at + 1;
}

static void quote_file(const quoter *self, const char *data, size_t size, const header *file) {
    arena pool = {0};
    const token *at = tokens_read(&pool, data, size);
    self->to->failed |= !at;
    while (at && at->kind != TOKEN_END) {
        const token *directive = next_directive(at);
        if (directive > at)
            quote_code(self->to, at, directive);
        at = directive->kind == TOKEN_END ? directive : quote_directive(self, directive, file);
    }
    arena_free(&pool);
}

void quote_source(const yoke_plugin_source *source, text *to) {
    text_put(to, "\n#define YOKE_QUOTE_AS_IS(code) #code\n"
                 "#define YOKE_QUOTE(code) YOKE_QUOTE_AS_IS(code)\n\"\"\n");
    quote_file(&(quoter){source->options, to}, source->data, source->size, NULL);
}

const token *quote_read(arena *pool, const char *string) {
    token *all = tokens_read(pool, string, strlen(string)), *kept = all;
    if (!all)
        return NULL;
    bool is_inside = false, has_gap = false;
    const token *at = all;
    for (; at->kind != TOKEN_END; at++) {
        has_gap |= token_is(at, GAP);
        if (token_is_one_of(at, BEGIN " " END))
            is_inside = token_is(at, BEGIN);
        else if (is_inside)
            *kept++ = *at;
    }
    while (kept < at)
        *kept++ = *at;
    return has_gap ? at : all;
}
