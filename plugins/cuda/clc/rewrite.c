/* Pointer types are written as clang 14 needs them, "i8*", which later ones read as "ptr". */
#include "rewrite.h"
#include "blob.h"
#include "printf.h"
#include "signature.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define RANGE "i64* %yoke.range"
#define SHARED_TYPE "[0 x i8]"

static void add_between(clc_text *out, const char *start, const char *end) {
    clc_text_add(out, start, (size_t)(end - start));
}

static void add_symbol(const ir_module *module, const ir_symbol *symbol, clc_text *out) {
    if (symbol->kind == IR_KERNEL || symbol->name.start[0] == '"')
        clc_text_print(out, "yoke.%td", symbol - module->symbols);
    else if (symbol->kind == IR_DECLARED && (symbol->traits & IR_NEEDS_RANGE))
        clc_text_print(out, "yoke_%.*s", CLC_SPAN(clc_ir_plain_name(symbol->name)));
    else
        clc_text_print(out, "%.*s", CLC_SPAN(symbol->name));
}

/* Copies the rest of a line, with the new names and the range passed on. */
static void add_renamed(const ir_module *module, const char *text, clc_text *out) {
    for (clc_span name; (name = clc_ir_next_name(text)).start;) {
        const ir_symbol *symbol = clc_ir_symbol(module, name);
        add_between(out, text, symbol ? name.start : name.start + name.length);
        text = name.start + name.length;
        if (!symbol)
            continue;
        add_symbol(module, symbol, out);
        if ((symbol->traits & IR_NEEDS_RANGE) && *text == '(') {
            text++;
            clc_text_print(out, "(%s%s", RANGE, *text == ')' ? "" : ", ");
        }
    }
    clc_text_print(out, "%s\n", text);
}

/* Past the words that give a definition's linkage or a kernel's calling convention. */
static const char *past_linkage(const char *text) {
    static const char *const words[] = {
        "private ",      "internal ",  "available_externally ", "weak ",   "weak_odr ",
        "linkonce_odr ", "dso_local ", "spir_kernel ",          "hidden ", "protected "};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (clc_starts(text, words[i]))
            return past_linkage(text + strlen(words[i]));
    return text;
}

enum { KEEP_NOALIAS = 1, KEEP_BYVAL = 2 };

static void add_param(clc_span param, int keep, clc_text *out) {
    const char *at = param.start;
    const char *end = at + param.length;
    const char *noalias = keep & KEEP_NOALIAS ? NULL : clc_span_find(param, " noalias ");
    if (noalias) {
        add_between(out, at, noalias);
        at = noalias + strlen(" noalias");
    }
    const char *byval =
        keep & KEEP_BYVAL ? NULL : clc_span_find(clc_span_between(at, end), " byval(");
    const char *close = byval ? clc_span_find(clc_span_between(byval, end), ") ") : NULL;
    if (close) {
        add_between(out, at, byval);
        at = close + 1;
    }
    add_between(out, at, end);
}

/* LLVM moves accesses through a `restrict` pointer across barriers, as if no other work-item had
 * it. A kernel that only its entry calls works on the entry's structs, and needs no copy. */
static int kept_attributes(const ir_symbol *function) {
    return (function->traits & IR_SYNCS ? 0 : KEEP_NOALIAS) |
           (function->kind == IR_KERNEL && !function->is_called ? 0 : KEEP_BYVAL);
}

/* Internal linkage lets LLVM drop what is unused, and gives C99's `inline` functions a body. */
static void add_definition(const ir_module *module, const ir_symbol *function, clc_text *out) {
    clc_text_print(out, "define internal ");
    add_between(out, past_linkage(module->lines[function->line] + strlen("define ")),
                function->name.start);
    add_symbol(module, function, out);
    bool has_range = function->traits & IR_NEEDS_RANGE;
    clc_text_print(out, "(%s", has_range ? RANGE : "");
    const char *at = function->name.start + function->name.length;
    const char *separator = has_range ? ", " : "";
    for (clc_span param; clc_ir_next_item(&at, &param); separator = ", ") {
        clc_text_print(out, "%s", separator);
        add_param(param, kept_attributes(function), out);
    }
    clc_text_print(out, "%s\n", at);
}

/* Kernels in the wild read an array of any type as wider ones, and the GPU faults unless the
 * address suits those. This changes the line that was added last, from `start` on. */
static void align_array(clc_text *out, size_t start) {
    enum { WIDEST_ACCESS = 16 };
    const char *number = out->failed ? "" : clc_ir_field(out->data + start, ", align ");
    if (!*number || strtoul(number, NULL, 10) >= WIDEST_ACCESS)
        return;
    /* All that can follow is debug information, which is not kept. */
    out->size = (size_t)(number - out->data);
    clc_text_print(out, "%d\n", WIDEST_ACCESS);
}

/* LLVM 18 and 19 mislay vectors of bytes that pass to or from a function. Like align_array, this
 * changes the line that was added last. */
static void inline_call(clc_text *out, size_t start) {
    const char *place = out->failed ? NULL : strstr(out->data + start, ", !dbg ");
    if (!place)
        return;
    out->size = (size_t)(place - out->data);
    clc_text_print(out, " alwaysinline\n");
}

static void add_variable(const ir_module *module, const ir_symbol *variable, clc_text *out) {
    const char *value = clc_ir_field(module->lines[variable->line], " = ");
    clc_text_print(out, "@");
    add_symbol(module, variable, out);
    clc_text_print(out, " = %s", clc_starts(value, "external ") ? "" : "internal ");
    size_t start = out->size;
    add_renamed(module, past_linkage(value), out);
    if (*clc_ir_field(value, "["))
        align_array(out, start);
}

static void add_line(const ir_module *module, size_t index, clc_text *out) {
    const char *line = module->lines[index];
    /* Without the flag that gives its version, LLVM drops the debug information as it reads. */
    if (clc_starts(line, "!llvm.module.flags ") || clc_starts(line, "!nvvm.annotations "))
        return;
    if (line[0] == '!' && clc_ir_next_name(line).start) /* a node of those annotations */
        return;
    const char *arguments = clc_printf_arguments(module, index);
    const char *callee = clc_ir_field(line, " spir_kernel ");
    if (arguments) {
        add_between(out, line, clc_ir_field(line, "call "));
        clc_text_print(out, "i32 @yoke.printf.%zu", index);
        line = arguments;
    } else if (*callee) {
        add_between(out, line, callee - strlen("spir_kernel "));
        line = callee;
    }
    size_t start = out->size;
    add_renamed(module, line, out);
    if (*clc_ir_field(line, " = alloca ["))
        align_array(out, start);
    else if (line[0] == ' ' && strstr(line, " call ") && strstr(line, " x i8>"))
        inline_call(out, start);
}

static void add_module(const ir_module *module, clc_text *out) {
    const ir_symbol *next = module->symbols;
    for (size_t i = 0; i < module->line_count; i++) {
        bool opens = next < module->symbols + module->symbol_count && next->line == i;
        const ir_symbol *symbol = opens ? next++ : NULL;
        if (symbol && symbol->kind >= IR_FUNCTION)
            add_definition(module, symbol, out);
        else if (symbol && symbol->kind == IR_VARIABLE && !clc_starts(symbol->name.start, "llvm."))
            add_variable(module, symbol, out);
        else if (!symbol || symbol->kind == IR_DECLARED)
            add_line(module, i, out);
    }
}

/* How much of a clc_range the module reads. */
static size_t range_words(const ir_module *module) {
    static const struct {
        const char *builtin;
        size_t field;
    } reads[] = {{"get_global_id", offsetof(clc_range, first_item)},
                 {"get_global_size", offsetof(clc_range, size)},
                 {"get_group_id", offsetof(clc_range, first_group)},
                 {"get_num_groups", offsetof(clc_range, groups)},
                 {"get_global_offset", offsetof(clc_range, offset)}};
    size_t last = offsetof(clc_range, left);
    for (size_t i = 0; i < module->symbol_count; i++)
        for (size_t j = 0; j < sizeof reads / sizeof *reads; j++)
            if (reads[j].field > last &&
                clc_span_is(clc_ir_plain_name(module->symbols[i].name), reads[j].builtin))
                last = reads[j].field;
    return last / sizeof(uint64_t) + 3;
}

/* The pieces of an entry that each parameter adds to. */
typedef struct entry {
    clc_text params;
    clc_text types;
    clc_text setup;
    clc_text arguments;
    size_t range_words;
} entry;

/* The type alone, of a parameter such as "ptr addrspace(1) noalias noundef align 4 %0". */
static clc_span type_of(clc_span param) {
    static const char *const after[] = {" noalias", " noundef", " signext", " zeroext",
                                        " byval(",  " align ",  " %"};
    for (size_t i = 0; i < sizeof after / sizeof *after; i++) {
        const char *found = clc_span_find(param, after[i]);
        if (found)
            param = clc_span_between(param.start, found);
    }
    return param;
}

static void add_entry_param(entry *to, const ir_symbol *kernel, const yoke_param *param,
                            size_t index, clc_span text) {
    clc_span type = type_of(text);
    const char *name = memrchr(text.start, '%', (size_t)text.length);
    clc_span unnamed = name ? clc_span_between(text.start, name) : text;
    if (param->kind == YOKE_PARAM_LOCAL) {
        clc_text_print(&to->params, "i32 %%offset%zu, ", index);
        clc_text_print(&to->types, "i32, ");
        clc_text_print(&to->setup,
                       "  %%byte%zu = getelementptr " SHARED_TYPE ", " SHARED_TYPE
                       " addrspace(3)* @yoke_shared, i32 0, i32 %%offset%zu\n"
                       "  %%p%zu = bitcast i8 addrspace(3)* %%byte%zu to %.*s\n",
                       index, index, index, index, CLC_SPAN(type));
    } else if (clc_span_find(type, " x i8>") && param->kind == YOKE_PARAM_VALUE) {
        /* See inline_call. */
        clc_text_print(&to->params, "%.*s* byval(%.*s) align %u %%bytes%zu, ", CLC_SPAN(type),
                       CLC_SPAN(type), param->size, index);
        clc_text_print(&to->types, "%.*s*, ", CLC_SPAN(type));
        clc_text_print(&to->setup, "  %%p%zu = load %.*s, %.*s* %%bytes%zu\n", index,
                       CLC_SPAN(type), CLC_SPAN(type), index);
    } else {
        int keep = kept_attributes(kernel) | (param->access == YOKE_READ ? KEEP_NOALIAS : 0);
        add_param(unnamed, keep | KEEP_BYVAL, &to->params);
        clc_text_print(&to->params, "%%p%zu, ", index);
        clc_text_print(&to->types, "%.*s, ", CLC_SPAN(type));
    }
    clc_text_print(&to->arguments, "%s", to->arguments.size ? ", " : "");
    add_param(unnamed, kept_attributes(kernel), &to->arguments);
    clc_text_print(&to->arguments, "%%p%zu", index);
}

static void add_entry_body(const ir_module *module, const ir_symbol *kernel, const entry *pieces,
                           bool masks, clc_text *out) {
    clc_text_print(out, "start:\n  %%yoke.range = bitcast [%zu x i64]* %%range to i64*\n%s",
                   pieces->range_words, pieces->setup.data);
    if (masks)
        clc_text_print(out,
                       "  %%outside = call i32 @yoke_is_padding(%s)\n"
                       "  %%skip = icmp ne i32 %%outside, 0\n"
                       "  br i1 %%skip, label %%end, label %%run\nrun:\n",
                       RANGE);
    clc_text_print(out, "  call void @");
    add_symbol(module, kernel, out);
    clc_text_print(out, "(%s) alwaysinline\n  br label %%end\nend:\n  ret void\n}\n",
                   pieces->arguments.data);
}

/* Also adds the entry's annotation, as node `node`. */
static void add_entry(const ir_module *module, const ir_symbol *kernel,
                      const yoke_plugin_kernel_info *info, size_t words, size_t node,
                      clc_text *out) {
    entry pieces = {.range_words = words};
    clc_text_add(&pieces.setup, "", 0);
    clc_text_print(&pieces.arguments, "%s", kernel->traits & IR_NEEDS_RANGE ? RANGE : "");
    const char *at = kernel->name.start + kernel->name.length;
    clc_span text;
    for (size_t i = 0; i < info->param_count && clc_ir_next_item(&at, &text); i++)
        add_entry_param(&pieces, kernel, &info->params[i], i, text);
    clc_text_print(&pieces.params, "[%zu x i64]* byval([%zu x i64]) align 8 %%range",
                   pieces.range_words, pieces.range_words);
    clc_text_print(&pieces.types, "[%zu x i64]*", pieces.range_words);

    out->failed |= pieces.params.failed || pieces.types.failed || pieces.setup.failed ||
                   pieces.arguments.failed;
    if (!out->failed) {
        clc_text_print(out, "define void @%s(%s) #%lu {\n", info->name, pieces.params.data,
                       strtoul(clc_ir_field(at, " #"), NULL, 10));
        add_entry_body(module, kernel, &pieces, info->flags & YOKE_KERNEL_MASKS, out);
        clc_text_print(out, "!nvvm.annotations = !{!%zu}\n", node);
        clc_text_print(out, "!%zu = !{void (%s)* @%s, !\"kernel\", i32 1", node, pieces.types.data,
                       info->name);
        for (int dim = 0; dim < 3 && info->required_group[0]; dim++)
            clc_text_print(out, ", !\"reqntid%c\", i32 %" PRIu64, "xyz"[dim],
                           info -> required_group[dim]);
        clc_text_print(out, "}\n");
    }
    clc_text_free(&pieces.params);
    clc_text_free(&pieces.types);
    clc_text_free(&pieces.setup);
    clc_text_free(&pieces.arguments);
}

static bool add_kernels(const ir_module *module, clc_rewritten *result) {
    clc_signature *signature = malloc(sizeof *signature);
    bool ok = signature != NULL;
    size_t words = range_words(module);
    clc_blob_begin(&result->head);
    for (size_t i = 0; ok && i < module->symbol_count; i++) {
        const ir_symbol *kernel = &module->symbols[i];
        if (kernel->kind != IR_KERNEL)
            continue;
        ok = clc_signature_read(module, kernel, signature);
        if (ok)
            clc_blob_add(&result->head, &signature->info);
        if (ok && !signature->info.problem)
            add_entry(module, kernel, &signature->info, words, module->line_count + i, &result->ir);
        clc_text_free(&signature->strings);
    }
    clc_blob_end(&result->head);
    free(signature);
    return ok;
}

bool clc_rewrite(const ir_module *module, clc_rewritten *result) {
    add_module(module, &result->ir);
    clc_printf_define(module, &result->ir, &result->errors);
    clc_text_print(&result->ir,
                   "@yoke_shared = external addrspace(3) global " SHARED_TYPE ", align %d\n"
                   "declare i32 @yoke_is_padding(i64*)\n",
                   CLC_MAX_ALIGNMENT);
    return add_kernels(module, result) && !result->ir.failed && !result->head.failed &&
           !result->errors.failed;
}

void clc_rewritten_free(clc_rewritten *result) {
    clc_text_free(&result->ir);
    clc_text_free(&result->head);
    clc_text_free(&result->errors);
}
