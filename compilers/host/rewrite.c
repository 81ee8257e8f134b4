#include "rewrite.h"

#include "common/words.h"
#include "compilers/tokens.h"
#include <yoke/plugin.h>

#define NO_LOOP "::__yoke::CALLS"
enum { IGNORES_BOTH = YOKE_KERNEL_IGNORES_Y | YOKE_KERNEL_IGNORES_Z };

typedef struct rewriter {
    rewrite_job *job;
    arena pool;
    bool failed;
    const token *first;
    token *statement;           /* the first token of the one that is being read */
    const token *body_end;      /* of the last kernel that was met */
    unsigned others_ignore;     /* what holds for all code outside the kernels */
    unsigned serial;            /* makes new names unique */
    bool has_std, has_new;      /* the source includes the machine's C++ library, and its <new> */
    const char *templates_loop; /* that of the first kernel template with no barrier */
} rewriter;

/* Frees `edit`, and gives a copy that lasts as long as the tokens. */
static const char *keep(rewriter *self, text *edit) {
    const char *kept = arena_take(&self->pool, edit);
    self->failed |= !kept;
    return kept;
}

static void erase(token *first, const token *last) {
    for (token *each = first; each <= last && each->kind != TOKEN_END; each++)
        each->replacement = "";
}

/* Copies the tokens onto one line. */
static void add_tokens(text *to, const token *first, const token *end) {
    for (const token *each = first; each < end; each++)
        if (each->kind != TOKEN_DIRECTIVE)
            text_add(to, "%s%.*s", each->follows_space ? " " : "", SPAN(each->text));
}

static token *find_token(token *first, const token *end, const char *word) {
    for (token *each = first; each < end; each++)
        if (token_is(each, word))
            return each;
    return NULL;
}

/* The next token of a declaration, past any brackets and attributes that start here. */
static token *step(token *at) {
    if (token_is_one_of(at, "__attribute__ __launch_bounds__ __cluster_dims__ alignas decltype"))
        at++;
    int angles = 0;
    do {
        angles += token_is(at, "<") - token_is(at, ">");
        at = token_skip(at);
    } while (angles > 0 && at->kind != TOKEN_END);
    return at;
}

/* ---- Kernels ---- */

/* Those of YOKE_KERNEL_IGNORES_Y and _Z that can still be true of a kernel which has this token. */
static unsigned ignored_by(const token *at) {
    if (token_is(at, "cooperative_groups"))
        return 0;
    if (!token_is_one_of(at, "threadIdx blockIdx"))
        return IGNORES_BOTH;
    if (!token_is(at + 1, "."))
        return 0;
    return token_is(at + 2, "y")   ? YOKE_KERNEL_IGNORES_Z
           : token_is(at + 2, "z") ? YOKE_KERNEL_IGNORES_Y
                                   : IGNORES_BOTH;
}

static void add_launch_bounds(text *to, token *first, const token *end) {
    token *bounds = find_token(first, end, "__launch_bounds__");
    text_put(to, "::__yoke::first_of");
    if (bounds)
        add_tokens(to, bounds + 1, token_skip(bounds + 1));
    else
        text_put(to, "(0)");
}

/* Puts the kernel's traits at the start of its body, and returns the closing brace. */
static token *rewrite_body(rewriter *self, token *body) {
    token *end = token_closing(body);
    unsigned ignores = IGNORES_BOTH;
    for (const token *each = body; each < end; each++)
        ignores &= ignored_by(each);
    text edit = {0};
    text_put(&edit, " __attribute__((used)) static const unsigned " TRAITS_NAME "[] = {");
    add_launch_bounds(&edit, self->statement, body);
    text_add(&edit, ", %u & YOKE_OTHERS_IGNORE};", ignores);
    body->after = keep(self, &edit);
    if (self->job->is_sanitized && end->kind != TOKEN_END)
        end->replacement = "::__yoke::report(nullptr, 0, ::__yoke::EVENT_KERNEL_END); }";
    self->body_end = end;
    return end;
}

/* Which of the loops in device/launch.cuh suits a kernel's body. Any would give the same result. */
static const char *choose_loop(token *first, const token *end) {
    for (token *at = first; (at = find_token(at, end, "__yoke")); at++)
        if (at + 2 < end && text_starts(at[2].text.start, "barrier"))
            return NO_LOOP;
    const token *start = find_token(first, end, "blockDim");
    while (start && !token_is_one_of(start - 1, "; { }"))
        start--;
    bool is_int = start && token_is(start + token_is(start, "const"), "int");
    return is_int ? "::__yoke::SIGNED_LOOP" : "::__yoke::SMALL_LOOP";
}

/* The start of the name that ends at `last`, with its namespaces. */
static token *whole_name(const token *statement, token *last) {
    while (last - 2 >= statement && token_is(last - 1, "::") && !token_is(last - 2, "void"))
        last -= 2;
    return last;
}

/* Writes the kernel's module_kernel after it. To tell overloads of its name apart, it declares a
 * function with the same parameters, and casts the kernel's address to that type. */
static void export_kernel(rewriter *self, token *name, token *parameters, token *end) {
    unsigned serial = self->serial++;
    text edit = {0};
    text_add(&edit, " void __yoke_like_%u", serial);
    add_tokens(&edit, parameters, token_skip(parameters));
    text_add(&edit,
             "; __attribute__((used)) static const auto __yoke_kernel_%u asm(\"" EXPORT_PREFIX
             "%zu_%u\") = ::__yoke::export_kernel<static_cast<decltype(&__yoke_like_%u)>(&",
             serial, self->job->number, serial, serial);
    add_tokens(&edit, whole_name(self->statement, name), parameters);
    text_add(&edit, "), %s>();",
             token_is(end, "}") ? choose_loop(parameters, end) : TEMPLATES_LOOP);
    end->after = keep(self, &edit);
}

static void rewrite_kernel(rewriter *self, token *global) {
    global->replacement = "";
    token *name = global, *parameters = global;
    for (; parameters->kind != TOKEN_END && !token_is_one_of(parameters, "( ;");
         parameters = step(parameters))
        if (parameters->kind == TOKEN_WORD)
            name = parameters;
    token *end = parameters;
    while (end->kind != TOKEN_END && !token_is_one_of(end, "{ ;"))
        end = step(end);
    if (end->kind == TOKEN_END || end == parameters)
        return; /* the compiler will say what is wrong */
    bool is_defined = token_is(end, "{");
    if (is_defined)
        end = rewrite_body(self, end);

    const token *template = find_token(self->statement, global, "template");
    bool is_instance = template && !token_is(template + 1, "<");
    if (template && !is_instance && !token_is(template + 2, ">")) {
        if (is_defined && !strcmp(self->templates_loop, NO_LOOP))
            self->templates_loop = choose_loop(parameters, end);
    } else if (is_instance ? !find_token(self->statement, template, "extern") : is_defined) {
        export_kernel(self, name, parameters, end);
    }
}

/* ---- Shared variables ----
 *
 * A block runs on one thread of the machine, so a shared variable is thread-local. Those in dynamic
 * shared memory, and under the sanitizer all, are references to memory that the runtime gives:
 *
 *     extern __shared__ float tile[];
 *
 * becomes
 *
 *     extern float tile_0[];
 *     static thread_local auto &tile = shared<decltype((tile_0))>::dynamic("tile");
 */

/* Whether an earlier declaration in the same scope has made a reference of this name. */
static bool is_repeated(const rewriter *self, const token *name) {
    int depth = 0;
    for (const token *at = name; at-- > self->first && depth >= 0;) {
        depth += token_is(at, "}") - token_is(at, "{");
        if (depth == 0 && at->replacement && spans_match(at->text, name->text))
            return true;
    }
    return false;
}

static void make_reference(rewriter *self, token *name, bool is_dynamic, text *references) {
    text renamed = {0};
    text_add(&renamed, "__yoke_%.*s_%u", SPAN(name->text), self->serial++);
    if (!is_dynamic || !is_repeated(self, name))
        text_add(
            references,
            " static thread_local auto &%.*s = ::__yoke::shared<decltype((%s))>::%s(\"%.*s\");",
            SPAN(name->text), text_string(&renamed), is_dynamic ? "dynamic" : "fixed",
            SPAN(name->text));
    /* Kernels may give dynamic shared memory different names, so each says its own as it runs. */
    if (is_dynamic && self->job->is_sanitized && name < self->body_end)
        text_add(references, " ::__yoke::shared<decltype((%s))>::dynamic(\"%.*s\");",
                 text_string(&renamed), SPAN(name->text));
    name->replacement = keep(self, &renamed);
}

static void rewrite_shared(rewriter *self, token *shared) {
    token *end = shared;
    while (end->kind != TOKEN_END && !token_is(end, ";"))
        end = step(end);
    bool is_dynamic = false;
    for (token *at = self->statement; at < end; at = step(at)) {
        is_dynamic |= token_is(at, "extern");
        if (token_is(at, "static"))
            at->replacement = "";
    }
    /* Kernels often read an array of floats as float4. */
    shared->replacement = is_dynamic                ? ""
                          : self->job->is_sanitized ? "static thread_local __attribute__((used))"
                                                    : "static thread_local "
                                                      "__attribute__((aligned(16)))";
    if (!is_dynamic && !self->job->is_sanitized)
        return;
    text references = {0};
    for (token *at = shared + 1, *name = NULL; at <= end; at = at < end ? step(at) : end + 1) {
        if (token_is_one_of(at, ", ;") && name)
            make_reference(self, name, is_dynamic, &references);
        if (token_is_one_of(at, ", ( {"))
            name = NULL;
        else if (at->kind == TOKEN_WORD && !token_is_one_of(at, "__attribute__ alignas"))
            name = at;
    }
    end->after = keep(self, &references);
}

/* ---- The rest ---- */

/* Returns the statement's last token. An empty statement is only a barrier to the optimiser. */
static token *rewrite_asm(token *keyword) {
    token *open = keyword + 1;
    while (open->kind == TOKEN_WORD)
        open++;
    if (!token_is(open, "("))
        return keyword;
    token *close = token_closing(open);
    if (!token_is(open + 1, "\"\"") || !token_is_one_of(open + 2, ": :: )")) {
        erase(keyword, close);
        keyword->replacement = "::__yoke::inline_ptx()";
    }
    return close - (close->kind == TOKEN_END);
}

/* Carries out `#pragma yoke`, and keeps `#pragma pack` and those of system headers. The rest, such
 * as `unroll`, are for NVIDIA's compiler and are erased: after preprocessing, clang would not know
 * the macros in them. */
static void rewrite_pragma(rewriter *self, token *pragma) {
    static const char include[] = "#pragma yoke include";
    const char *line = pragma->text.start;
    if (text_starts(line, include)) {
        text edit = {0};
        text_add(&edit, "#include%.*s",
                 SPAN(span_between(line + strlen(include), span_end(pragma->text))));
        pragma->replacement = keep(self, &edit);
    } else if (!pragma->is_system && !text_starts(line, "#pragma pack")) {
        self->job->is_for_clang |= token_is(pragma, "#pragma yoke clang");
        pragma->replacement = "";
    }
}

static void note_library(rewriter *self, const token *at) {
    self->has_std |= token_is_one_of(at, "initializer_list remove_reference");
    self->has_new |= token_is(at, "nothrow_t");
}

static void rewrite_tokens(rewriter *self, token *first) {
    self->first = self->statement = first;
    self->body_end = first;
    for (token *at = first; at->kind != TOKEN_END; at++) {
        if (at->kind == TOKEN_DIRECTIVE)
            rewrite_pragma(self, at);
        else if (token_is_one_of(at, "; { }"))
            self->statement = at + 1;
        else if (token_is(at, "__global__"))
            rewrite_kernel(self, at);
        else if (token_is(at, "__shared__"))
            rewrite_shared(self, at);
        else if (token_is(at, "__launch_bounds__"))
            erase(at, step(at) - 1);
        else if (at->is_system)
            note_library(self, at);
        else if (token_is_one_of(at, "asm __asm __asm__"))
            at = rewrite_asm(at);
        else if (token_is(at, "volatile"))
            self->job->uses_volatile = true;
        else if (at > self->body_end)
            self->others_ignore &= ignored_by(at);
    }
}

void rewrite_source(rewrite_job *job, const char *source, text *result) {
    rewriter self = {
        .job = job, .others_ignore = job->is_linked ? 0 : IGNORES_BOTH, .templates_loop = NO_LOOP};
    token *first = tokens_read_preprocessed(&self.pool, source);
    if (first) {
        rewrite_tokens(&self, first);
        text_add(result, "#define YOKE_OTHERS_IGNORE %u\n#define " TEMPLATES_LOOP " %s\n",
                 self.others_ignore, self.templates_loop);
        text_add(result, "%s%s#include \"device.cuh\"\n",
                 self.has_std ? "#define YOKE_HAS_STD\n" : "",
                 self.has_new ? "#define YOKE_HAS_NEW\n" : "");
        tokens_join(source, first, result);
    }
    result->failed |= !first || self.failed;
    arena_free(&self.pool);
}
