/* Writes each kernel's entry point, as a CUDA C kernel that calls it. So clang itself spells what
 * makes a function an entry point, which differs between its versions.
 *
 * An entry takes each __local pointer as an offset into the dynamic shared memory, takes an
 * opencl_range last, and skips the work-items that only pad a group. */
#include "opencl_ptx.h"
#include "steps.h"

#include "common/opencl_c.h"
#include <stdlib.h>

/* A vector is passed inside a struct, because LLVM 18 and 19 mislay a bare vector of bytes. */
static const char prelude[] =
    "#define DEVICE extern \"C\" __attribute__((device))\n"
    "#define ENTRY extern \"C\" __attribute__((global, flatten))\n"
    "template <int N> using pointer = __attribute__((address_space(N))) char *;\n"
    "template <class T, int N> using vector = T __attribute__((ext_vector_type(N)));\n"
    "template <class T> struct boxed { T value; };\n"
    "template <int N, int A> struct alignas(A) bytes { char value[N]; };\n"
    "extern __attribute__((shared, aligned(%d))) char yoke_shared[];\n"
    "DEVICE int yoke_is_padding(const unsigned long *range);\n"
    "struct range { unsigned long words[%zu]; };\n";

/* How much of an opencl_range the module reads. */
static size_t range_words(const ir_module *module) {
    static const struct {
        const char *builtin;
        size_t field;
    } reads[] = {{"get_global_id", offsetof(opencl_range, first_item)},
                 {"get_global_size", offsetof(opencl_range, size)},
                 {"get_group_id", offsetof(opencl_range, first_group)},
                 {"get_num_groups", offsetof(opencl_range, groups)},
                 {"get_global_offset", offsetof(opencl_range, offset)}};
    size_t last = offsetof(opencl_range, left);
    for (size_t i = 0; i < module->symbol_count; i++)
        for (size_t j = 0; j < COUNT_OF(reads); j++)
            if (reads[j].field > last &&
                span_is(ir_plain_name(module->symbols[i].name), reads[j].builtin))
                last = reads[j].field;
    return last / sizeof(uint64_t) + 3;
}

/* Three lists, in which each item is followed by a comma. */
typedef struct entry {
    text params;        /* of the entry */
    text kernel_params; /* of the kernel that it calls */
    text arguments;
} entry;

static unsigned long number_after(span declaration, const char *key) {
    const char *found = span_find(declaration, key);
    return found ? strtoul(found + strlen(key), NULL, 10) : 0;
}

/* `declaration` is the parameter in the IR. False if an entry cannot pass its type. */
static bool add_param(entry *to, const ir_symbol *kernel, const yoke_param *param, size_t index,
                      span declaration) {
    unsigned long space = number_after(declaration, "addrspace(");
    const char *number = opencl_c_scalar_name(param->type);
    if (number && number[0] == 'u')
        number++; /* the sign makes no difference to a copy */
    if (param->kind == YOKE_PARAM_LOCAL) {
        text_add(&to->params, "unsigned p%zu,", index);
        text_add(&to->kernel_params, "pointer<%lu>,", space);
        text_add(&to->arguments, "(pointer<%lu>)(yoke_shared + p%zu),", space, index);
    } else if (param->kind == YOKE_PARAM_SAMPLER) {
        text_add(&to->params, "unsigned p%zu,", index);
        text_add(&to->kernel_params, "pointer<%lu>,", space);
        text_add(&to->arguments, "(pointer<%lu>)(unsigned long)p%zu,", space, index);
    } else if (param->kind == YOKE_PARAM_BUFFER || param->kind == YOKE_PARAM_IMAGE) {
        /* rewrite.c tells why `restrict` does not hold across barriers. */
        bool restricts = span_find(declaration, " noalias ") &&
                         (param->access == YOKE_READ || !(kernel->traits & IR_SYNCS));
        text_add(&to->params, "pointer<%lu> %s p%zu,", space, restricts ? "__restrict" : "", index);
        text_add(&to->kernel_params, "pointer<%lu>,", space);
        text_add(&to->arguments, "p%zu,", index);
    } else if (span_find(declaration, " byval(")) {
        text_add(&to->params, "bytes<%u, %lu> p%zu,", param->size,
                 number_after(declaration, " align "), index);
        text_put(&to->kernel_params, "char *,");
        text_add(&to->arguments, "p%zu.value,", index);
    } else if (number && param->width > 1) {
        text_add(&to->params, "boxed<vector<%s, %u>> p%zu,", number, param->width, index);
        text_add(&to->kernel_params, "vector<%s, %u>,", number, param->width);
        text_add(&to->arguments, "p%zu.value,", index);
    } else if (number) {
        text_add(&to->params, "%s p%zu,", number, index);
        text_add(&to->kernel_params, "%s,", number);
        text_add(&to->arguments, "p%zu,", index);
    } else {
        return false;
    }
    return true;
}

static span without_last_comma(const text *list) {
    return (span){text_string(list), list->size ? (int)list->size - 1 : 0};
}

static void add_entry(const ir_symbol *kernel, size_t number, signature *described, text *out) {
    entry pieces = {0};
    if (kernel->traits & IR_NEEDS_RANGE) {
        text_put(&pieces.kernel_params, "const unsigned long *,");
        text_put(&pieces.arguments, "launch.words,");
    }
    const char *at = span_end(kernel->name);
    span declaration;
    for (size_t i = 0; i < described->param_count && ir_next_item(&at, &declaration); i++)
        if (!add_param(&pieces, kernel, &described->params[i], i, declaration))
            described->problem = "the cuda backend cannot pass the type of one of its parameters";
    const char *params = text_string(&pieces.params);
    if (!described->problem)
        text_add(out,
                 "DEVICE void yoke_kernel_%zu(%.*s);\n"
                 "ENTRY void entry_%zu(%s range launch) asm(\"%s\");\n"
                 "ENTRY void entry_%zu(%s range launch) {\n"
                 "    %s yoke_kernel_%zu(%.*s);\n"
                 "}\n",
                 number, SPAN(without_last_comma(&pieces.kernel_params)), number, params,
                 described->entry, number, params,
                 described->flags & YOKE_KERNEL_MASKS ? "if (!yoke_is_padding(launch.words))" : "",
                 number, SPAN(without_last_comma(&pieces.arguments)));
    out->failed |= pieces.params.failed || pieces.kernel_params.failed || pieces.arguments.failed;
    text_free(&pieces.params);
    text_free(&pieces.kernel_params);
    text_free(&pieces.arguments);
}

void entries_write(const ir_module *module, signature_list *kernels, text *source) {
    text_add(source, prelude, OPENCL_C_WIDE_ALIGNMENT, range_words(module));
    signature *described = kernels->items;
    for (size_t i = 0; i < module->symbol_count; i++) {
        const ir_symbol *kernel = &module->symbols[i];
        if (kernel->kind != IR_KERNEL)
            continue;
        described->flags |= YOKE_KERNEL_TAKES_OFFSET;
        if (!(kernel->traits & IR_SEES_GROUP) && !described->required_group[0])
            described->flags |= YOKE_KERNEL_MASKS;
        if (kernel->name.start[0] == '"')
            described->problem = "the cuda backend needs a kernel's name to be ASCII";
        add_entry(kernel, i, described++, source);
    }
}
