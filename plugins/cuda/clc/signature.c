#include "signature.h"

#include <stdlib.h>
#include <string.h>

/* As kernel_arg_addr_space numbers them. */
enum { SPACE_PRIVATE = 0, SPACE_CONSTANT = 2, SPACE_LOCAL = 3 };

/* No real chain of typedefs and qualifiers is longer, and a circle must end. */
enum { MAX_TYPE_DEPTH = 1024 };

static const struct {
    const char *encoding;
    unsigned bytes;
    yoke_type type;
    const char *name;
} scalars[] = {
    {"DW_ATE_boolean", 1, YOKE_BOOL, "bool"},   {"DW_ATE_signed", 1, YOKE_I8, "char"},
    {"DW_ATE_unsigned", 1, YOKE_U8, "uchar"},   {"DW_ATE_signed", 2, YOKE_I16, "short"},
    {"DW_ATE_unsigned", 2, YOKE_U16, "ushort"}, {"DW_ATE_signed", 4, YOKE_I32, "int"},
    {"DW_ATE_unsigned", 4, YOKE_U32, "uint"},   {"DW_ATE_signed", 8, YOKE_I64, "long"},
    {"DW_ATE_unsigned", 8, YOKE_U64, "ulong"},  {"DW_ATE_float", 2, YOKE_F16, "half"},
    {"DW_ATE_float", 4, YOKE_F32, "float"},     {"DW_ATE_float", 8, YOKE_F64, "double"},
};

/* What is left of a type without its pointer, typedefs, qualifiers and array bounds. */
typedef struct element {
    const char *node; /* a scalar, struct or union; "" for void */
    const char *typedef_node;
    const char *vector_node;
    bool is_const;
} element;

static bool has_tag(const char *node, const char *tag) {
    return clc_starts(clc_ir_field(node, "tag: DW_TAG_"), tag);
}

static uint32_t bytes_of(const char *node) {
    unsigned long long bytes = strtoull(clc_ir_field(node, " size: "), NULL, 10) / 8;
    return bytes < YOKE_STRUCT_FLAG ? (uint32_t)bytes : 0;
}

static element element_of(const ir_module *module, const char *node) {
    element found = {.node = node};
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        const char *base = clc_ir_field(found.node, "baseType: ");
        if (!*base)
            break;
        if (has_tag(found.node, "pointer_type"))
            found = (element){0}; /* what came before spoke of the pointer itself */
        else if (has_tag(found.node, "const_type"))
            found.is_const = true;
        else if (has_tag(found.node, "typedef"))
            found.typedef_node = found.node;
        else if (*clc_ir_field(found.node, "DIFlagVector"))
            found.vector_node = found.node;
        found.node = clc_ir_node(module, base);
    }
    return found;
}

/* The `index`th item of a node such as "!{a, b}", with the rest of the line; "" if none. */
static const char *item_of(const char *node, size_t index) {
    const char *at = strchrnul(node, '{');
    clc_span item;
    while (clc_ir_next_item(&at, &item))
        if (!index--)
            return item.start;
    return "";
}

static uint64_t number_of(const char *node, size_t index) {
    return strtoull(clc_ir_field(item_of(node, index), "i32 "), NULL, 10);
}

static bool describe_scalar(const ir_module *module, element of, yoke_param *param,
                            clc_text *name) {
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        if (scalars[i].bytes != bytes_of(of.node) ||
            !clc_starts(clc_ir_field(of.node, "encoding: "), scalars[i].encoding))
            continue;
        param->type = scalars[i].type;
        param->size = bytes_of(of.vector_node ? of.vector_node : of.node);
        clc_text_print(name, "%s", scalars[i].name);
        if (of.vector_node) {
            const char *bounds = clc_ir_node(module, clc_ir_field(of.vector_node, "elements: "));
            const char *range = clc_ir_node(module, item_of(bounds, 0));
            param->width = (uint32_t)strtoul(clc_ir_field(range, "count: "), NULL, 10);
            clc_text_print(name, "%u", param->width);
        }
        return true;
    }
    return false;
}

static void describe_record(element of, yoke_param *param, clc_text *name) {
    param->size = bytes_of(of.node);
    param->type = param->size ? YOKE_STRUCT(param->size) : YOKE_UNKNOWN;
    const char *tag = clc_ir_field(of.node, " name: ");
    if (!*of.node) {
        clc_text_print(name, "void");
    } else if (!*tag && of.typedef_node) {
        clc_ir_string(of.typedef_node, name);
    } else {
        clc_text_print(name, has_tag(of.node, "union_type") ? "union " : "struct ");
        clc_ir_string(tag, name);
    }
}

/* OpenCL lets a kernel cast a pointer to a wider type, since buffers start well aligned there. So
 * each pointer must suit the widest access that the kernel makes through any. */
static uint64_t alignment_of(const yoke_param *param, const ir_symbol *kernel) {
    unsigned wanted = kernel->alignments | (param->size & -param->size);
    if (param->kind == YOKE_PARAM_LOCAL)
        wanted |= sizeof(uint64_t);
    uint64_t alignment = 1;
    while (alignment < CLC_MAX_ALIGNMENT && 2 * alignment <= wanted)
        alignment *= 2;
    return alignment;
}

/* Appends the parameter's type name to `name`. */
static yoke_param describe_param(const ir_module *module, const ir_symbol *kernel, size_t index,
                                 clc_text *name) {
    const char *line = module->lines[kernel->line];
    const char *function = clc_ir_node(module, clc_ir_field(line, "!dbg "));
    const char *prototype = clc_ir_node(module, clc_ir_field(function, " type: "));
    const char *types = clc_ir_node(module, clc_ir_field(prototype, "types: "));
    element of = element_of(module, clc_ir_node(module, item_of(types, index + 1)));
    uint64_t space =
        number_of(clc_ir_node(module, clc_ir_field(line, "!kernel_arg_addr_space ")), index);

    yoke_param param = {.struct_size = sizeof param, .width = 1};
    param.kind = space == SPACE_PRIVATE ? YOKE_PARAM_VALUE
                 : space == SPACE_LOCAL ? YOKE_PARAM_LOCAL
                                        : YOKE_PARAM_BUFFER;
    if (param.kind == YOKE_PARAM_BUFFER)
        param.access = of.is_const || space == SPACE_CONSTANT ? YOKE_READ : YOKE_READ_WRITE;
    clc_text_print(name, "%s%s", param.kind == YOKE_PARAM_LOCAL ? "local " : "",
                   param.access == YOKE_READ ? "const " : "");
    if (!describe_scalar(module, of, &param, name))
        describe_record(of, &param, name);
    if (param.kind != YOKE_PARAM_VALUE) {
        clc_text_print(name, "*");
        param.alignment = alignment_of(&param, kernel);
    }
    return param;
}

static const char *problem_of(const ir_module *module, const ir_symbol *kernel) {
    const char *line = module->lines[kernel->line];
    const char *types = clc_ir_node(module, clc_ir_field(line, "!kernel_arg_base_type "));
    const char *access = clc_ir_node(module, clc_ir_field(line, "!kernel_arg_access_qual "));
    if ((kernel->traits & IR_USES_IMAGES) || strstr(access, "_only\"") ||
        strstr(types, "\"sampler_t\""))
        return "it uses images or samplers, which the cuda backend does not have; "
               "backend = opencl runs it on the same GPU";
    if (kernel->name.start[0] == '"')
        return "the cuda backend needs a kernel's name to be ASCII";
    if (*item_of(types, YOKE_MAX_PARAMS))
        return "it has more than 256 parameters";
    return NULL;
}

static const char *take_string(const char **strings) {
    const char *string = *strings;
    *strings += strlen(string) + 1;
    return string;
}

bool clc_signature_read(const ir_module *module, const ir_symbol *kernel,
                        clc_signature *signature) {
    const char *line = module->lines[kernel->line];
    const char *names = clc_ir_node(module, clc_ir_field(line, "!kernel_arg_name "));
    const char *group = clc_ir_node(module, clc_ir_field(line, "!reqd_work_group_size "));
    yoke_plugin_kernel_info *info = &signature->info;
    *info = (yoke_plugin_kernel_info){
        .struct_size = sizeof *info,
        .params = signature->params,
        .flags = YOKE_KERNEL_TAKES_OFFSET,
        .required_group = {number_of(group, 0), number_of(group, 1), number_of(group, 2)},
        .problem = problem_of(module, kernel),
    };
    if (!(kernel->traits & IR_SEES_GROUP) && !*group)
        info->flags |= YOKE_KERNEL_MASKS;

    clc_text *strings = &signature->strings;
    *strings = (clc_text){0};
    if (kernel->name.start[0] == '"')
        clc_ir_string(kernel->name.start, strings);
    else
        clc_text_print(strings, "%.*s", CLC_SPAN(kernel->name));
    for (size_t i = 0; !info->problem && i < YOKE_MAX_PARAMS && *item_of(names, i); i++) {
        clc_text_add(strings, "", 1);
        clc_ir_string(item_of(names, i), strings);
        clc_text_add(strings, "", 1);
        signature->params[info->param_count++] = describe_param(module, kernel, i, strings);
    }
    if (strings->failed)
        return false;

    const char *next = strings->data;
    info->name = take_string(&next);
    for (size_t i = 0; i < info->param_count; i++) {
        signature->params[i].name = take_string(&next);
        signature->params[i].type_name = take_string(&next);
    }
    return true;
}
