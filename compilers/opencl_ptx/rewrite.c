/* The edits to the user's IR that no source code can express. Each line is copied to the end of the
 * output, and is then changed there.
 *
 * - Each kernel becomes a plain function, which its entry and other kernels can call.
 * - Each function that asks for its place in the launch gets a pointer to the opencl_range as a
 *   first parameter, and get_global_id and its kin become yoke_get_global_id, ... in builtins.cl.
 * - Each call of printf goes to a function of its own.
 * - A few attributes and alignments change; the functions below say why. */
#include "steps.h"

#include "common/words.h"
#include <stdlib.h>

typedef struct rewriter {
    const ir_module *module;
    const char *pointer;
    text *out;
    size_t line_start; /* in `out`, of the last line */
} rewriter;

static void add_name(const rewriter *r, const ir_symbol *symbol) {
    if (symbol->kind == IR_KERNEL)
        text_add(r->out, "yoke_kernel_%td", symbol - r->module->symbols);
    else if (symbol->name.start[0] == '"') /* PTX has ASCII names only */
        text_add(r->out, "yoke_symbol_%td", symbol - r->module->symbols);
    else if (symbol->kind == IR_DECLARED && (symbol->traits & IR_NEEDS_RANGE))
        text_add(r->out, "yoke_%.*s", SPAN(ir_plain_name(symbol->name)));
    else
        text_add(r->out, "%.*s", SPAN(symbol->name));
}

/* Copies the rest of a line, with the new names and the range passed on. */
static void add_renamed(const rewriter *r, const char *rest) {
    for (span name; (name = ir_next_name(rest)).start;) {
        const ir_symbol *symbol = ir_find(r->module, name);
        text_add(r->out, "%.*s", SPAN(span_between(rest, symbol ? name.start : span_end(name))));
        rest = span_end(name);
        if (!symbol)
            continue;
        add_name(r, symbol);
        if ((symbol->traits & IR_NEEDS_RANGE) && *rest == '(') {
            rest++;
            text_add(r->out, "(%s %%yoke.range%s", r->pointer, *rest == ')' ? "" : ", ");
        }
    }
    text_put(r->out, rest);
}

/* What follows `key` in the last line, outside any string; "" if it is not there. */
static const char *field(const rewriter *r, const char *key) {
    return ir_field(text_string(r->out) + r->line_start, key);
}

/* Overwrites each `word` in the last line with spaces, and with it any bracket that it opens. */
static void erase(const rewriter *r, const char *word) {
    for (const char *after; *(after = field(r, word));) {
        size_t inside = strchr(word, '(') ? strcspn(after, ")") + 1 : 0;
        size_t end = (size_t)(after - r->out->data);
        memset(r->out->data + end - strlen(word), ' ', strlen(word) + strnlen(after, inside));
    }
}

/* Replaces the end of the last line, which is debug information that is not kept. */
static void end_line_at(const rewriter *r, const char *end, const char *instead) {
    r->out->size = (size_t)(end - r->out->data);
    text_put(r->out, instead);
}

/* Kernels in the wild read an array of any type as wider ones, and the GPU faults unless the
 * address suits the widest access, of 16 bytes. */
static void align_array(const rewriter *r) {
    const char *number = field(r, ", align ");
    if (*number && strtoul(number, NULL, 10) < 16)
        end_line_at(r, number, "16");
}

/* LLVM 18 and 19 mislay vectors of bytes that pass to or from a function. */
static void inline_call(const rewriter *r) {
    const char *place = field(r, ", !dbg ");
    if (*place)
        end_line_at(r, place - strlen(", !dbg "), " alwaysinline");
}

static void edit_definition(const rewriter *r, const ir_symbol *function) {
    /* LLVM moves accesses through a `restrict` pointer across barriers, as if no other work-item
     * had it. */
    if (function->traits & IR_SYNCS)
        erase(r, " noalias");
    /* A kernel that only its entry calls works on the entry's structs, and needs no copy. */
    if (function->kind == IR_KERNEL && !function->is_called)
        erase(r, " byval(");
    /* This gives C99's `inline` functions a body. */
    erase(r, " available_externally");
}

static bool is_dropped(const char *line) {
    /* Without the flag that gives its version, LLVM drops the debug information as it reads. The
     * annotations, and their nodes, mark the kernels as entry points before clang 20. */
    return text_starts(line, "!llvm.module.flags ") || text_starts(line, "@llvm.") ||
           text_starts(line, "!nvvm.annotations ") || (line[0] == '!' && ir_next_name(line).start);
}

/* `symbol` is what the line defines or declares, or NULL. */
static void add_line(rewriter *r, size_t index, const ir_symbol *symbol) {
    const char *line = r->module->lines[index];
    const char *arguments = printf_arguments(r->module, index);
    r->line_start = r->out->size;
    if (arguments)
        text_add(r->out, "%.*si32 @yoke_printf_%zu",
                 SPAN(span_between(line, ir_field(line, "call "))), index);
    add_renamed(r, arguments ? arguments : line);
    erase(r, " spir_kernel");
    erase(r, " ptx_kernel");
    if (symbol && symbol->kind >= IR_FUNCTION)
        edit_definition(r, symbol);
    else if (*field(r, symbol && symbol->kind == IR_VARIABLE ? "[" : " = alloca ["))
        align_array(r);
    else if (line[0] == ' ' && *field(r, " call ") && *field(r, " x i8>"))
        inline_call(r);
    text_put(r->out, "\n");
}

void rewrite_module(const ir_module *module, const char *pointer, text *ir) {
    rewriter r = {.module = module, .pointer = pointer, .out = ir};
    const ir_symbol *next = module->symbols;
    for (size_t i = 0; i < module->line_count; i++) {
        bool opens = next < module->symbols + module->symbol_count && next->line == i;
        const ir_symbol *symbol = opens ? next++ : NULL;
        if (symbol && symbol->kind == IR_STUB)
            i = symbol->end_line;
        else if (!is_dropped(module->lines[i]))
            add_line(&r, i, symbol);
    }
}
