#include "signature.h"

#include "common/opencl_c.h"
#include "common/words.h"
#include "compilers/debug_info.h"
#include <stdlib.h>

/* As kernel_arg_addr_space numbers them. */
enum { SPACE_PRIVATE = 0, SPACE_CONSTANT = 2, SPACE_LOCAL = 3 };

typedef struct reader {
    const ir_module *module;
    debug_node *nodes; /* by the metadata's numbers; the tag is 0 for what is no type */
    arena pool;
} reader;

typedef struct spelling {
    const char *word;
    unsigned number;
} spelling;

/* The number of the first word that the field `key` starts with, or 0. */
static unsigned look_up(const char *line, const char *key, const spelling *table) {
    const char *field = ir_field(line, key);
    while (table->word && !text_starts(field, table->word))
        table++;
    return table->number;
}

static unsigned tag_of(const char *line) {
    static const spelling tags[] = {
        {"array_type", DEBUG_ARRAY},       {"enumeration_type", DEBUG_ENUMERATION},
        {"member", DEBUG_MEMBER},          {"pointer_type", DEBUG_POINTER},
        {"structure_type", DEBUG_STRUCT},  {"typedef", DEBUG_TYPEDEF},
        {"union_type", DEBUG_UNION},       {"const_type", DEBUG_CONST},
        {"volatile_type", DEBUG_VOLATILE}, {"restrict_type", DEBUG_RESTRICT},
        {"atomic_type", DEBUG_ATOMIC},     {0}};
    return text_starts(line, "!DIBasicType(")  ? DEBUG_NUMBER
           : text_starts(line, "!DISubrange(") ? DEBUG_BOUND
                                               : look_up(line, "tag: DW_TAG_", tags);
}

static uint64_t number_after(const char *line, const char *key) {
    long long number = strtoll(ir_field(line, key), NULL, 10);
    return number > 0 ? (uint64_t)number : 0; /* an array of any length has the count -1 */
}

static const debug_node *node_at(const reader *r, const char *reference) {
    size_t number = ir_node_number(reference);
    return number < r->module->line_count ? &r->nodes[number] : NULL;
}

/* The `index`th item of a node such as "!{a, b}", with the rest of the line; "" if none. */
static const char *item_of(const char *node, size_t index) {
    const char *at = strchrnul(node, '{');
    span item;
    while (ir_next_item(&at, &item))
        if (!index--)
            return item.start;
    return "";
}

static bool read_children(reader *r, const char *list, debug_node *node) {
    size_t most = 0;
    for (const char *at = list; (at = strchr(at, '!')); at++)
        most++;
    node->children = arena_array(&r->pool, most, sizeof *node->children);
    const char *at = strchrnul(list, '{');
    for (span item; node->children && ir_next_item(&at, &item);)
        if (node_at(r, item.start))
            node->children[node->child_count++] = node_at(r, item.start);
    return node->children != NULL;
}

static bool read_node(reader *r, const char *line, debug_node *node) {
    static const spelling encodings[] = {
        {"boolean", DEBUG_BOOL}, {"float", DEBUG_FLOAT}, {"signed", DEBUG_SIGNED}, {0}};
    node->tag = tag_of(line);
    if (!node->tag)
        return true;
    node->encoding = look_up(line, "encoding: DW_ATE_", encodings);
    node->size = number_after(line, " size: ") / 8;
    node->count = number_after(line, "count: ");
    node->bit_offset = number_after(line, " offset: ");
    node->bit_size = *ir_field(line, "DIFlagBitField") ? number_after(line, " size: ") : 0;
    node->is_vector = *ir_field(line, "DIFlagVector");
    node->type = node_at(r, ir_field(line, "baseType: "));
    text name = {0};
    ir_string(ir_field(line, "name: "), &name);
    if ((name.size || name.failed) && !(node->name = arena_take(&r->pool, &name)))
        return false;
    const char *elements = ir_node(r->module, ir_field(line, "elements: "));
    return !*elements || read_children(r, elements, node);
}

static bool read_nodes(reader *r) {
    r->nodes = arena_array(&r->pool, r->module->line_count, sizeof *r->nodes);
    for (size_t i = 0; r->nodes && i < r->module->line_count; i++)
        if (r->module->nodes[i] && !read_node(r, r->module->nodes[i], &r->nodes[i]))
            return false;
    return r->nodes != NULL;
}

/* What is left of a parameter's type without its pointer, typedefs, qualifiers and array bounds. */
typedef struct element {
    const debug_node *node;  /* a number, struct or union; NULL for void */
    const debug_node *alias; /* the last typedef */
    const debug_node *vector;
    bool is_const;
} element;

static element element_of(const debug_node *type) {
    element found = {.node = type};
    for (int depth = 0; depth < DEBUG_MAX_CHAIN && found.node; depth++) {
        const debug_node *node = found.node;
        if (node->tag == DEBUG_POINTER)
            found = (element){0}; /* what came before spoke of the pointer itself */
        else if (node->tag == DEBUG_CONST)
            found.is_const = true;
        else if (node->tag == DEBUG_TYPEDEF)
            found.alias = node;
        else if (node->is_vector)
            found.vector = node;
        else if (!node->type && node->tag != DEBUG_VOLATILE)
            break;
        found.node = node->type;
    }
    return found;
}

/* Sets `type`, `width`, `size` and `type_name`. False when memory runs out. */
static bool describe_type(reader *r, element of, yoke_param *param) {
    const debug_node *node = of.node;
    const char *other = "void";
    if (node && node->tag == DEBUG_NUMBER && debug_number_type(node)) {
        bool is_vector = of.vector && of.vector->child_count;
        opencl_c_set_type(param, debug_number_type(node),
                          is_vector ? (uint32_t)of.vector->children[0]->count : 1);
    } else if (node) {
        if (node->size && node->size < YOKE_STRUCT_FLAG)
            opencl_c_set_type(param, YOKE_STRUCT(node->size), 1);
        other = !node->name && of.alias
                    ? of.alias->name
                    : arena_format(&r->pool, "%s %s", node->tag == DEBUG_UNION ? "union" : "struct",
                                   node->name ? node->name : "");
    }
    return other && opencl_c_name_type(&r->pool, param, other);
}

/* OpenCL lets a kernel cast a pointer to a wider type, since buffers start well aligned there. So
 * each pointer must suit the widest access that the kernel makes through any. */
static uint64_t alignment_of(const yoke_param *param, const ir_symbol *kernel) {
    unsigned wanted = kernel->alignments | (param->size & -param->size);
    if (param->kind == YOKE_PARAM_LOCAL)
        wanted |= sizeof(uint64_t);
    uint64_t alignment = 1;
    while (alignment < OPENCL_C_WIDE_ALIGNMENT && 2 * alignment <= wanted)
        alignment *= 2;
    return alignment;
}

/* The `index`th item of a list that is attached to the kernel, such as "!kernel_arg_name ". */
static const char *attached(const reader *r, const ir_symbol *kernel, const char *key,
                            size_t index) {
    return item_of(ir_node(r->module, ir_field(r->module->lines[kernel->line], key)), index);
}

static element element_of_param(const reader *r, const ir_symbol *kernel, size_t index) {
    const ir_module *module = r->module;
    const char *function = ir_node(module, ir_field(module->lines[kernel->line], "!dbg "));
    const char *prototype = ir_node(module, ir_field(function, " type: "));
    const char *types = ir_node(module, ir_field(prototype, "types: "));
    return element_of(node_at(r, item_of(types, index + 1))); /* the result comes first */
}

/* False if the parameter is no image or sampler. */
static bool describe_image(const reader *r, const ir_symbol *kernel, size_t index,
                           yoke_param *param) {
    const char *item = attached(r, kernel, "!kernel_arg_base_type ", index);
    char spelled[16] = "";
    (void)sscanf(item, "!\"%15[^\"]", spelled);
    const char *access = attached(r, kernel, "!kernel_arg_access_qual ", index);
    return opencl_c_match_image(param, spelled, !text_starts(access, "!\"read_only"));
}

static bool add_param(reader *r, const ir_symbol *kernel, signature_list *list, signature *to) {
    size_t index = to->param_count;
    element of = element_of_param(r, kernel, index);
    uint64_t space = number_after(attached(r, kernel, "!kernel_arg_addr_space ", index), "i32 ");
    yoke_param param = {.width = 1};
    param.kind = space == SPACE_PRIVATE ? YOKE_PARAM_VALUE
                 : space == SPACE_LOCAL ? YOKE_PARAM_LOCAL
                                        : YOKE_PARAM_BUFFER;
    if (param.kind == YOKE_PARAM_BUFFER)
        param.access = of.is_const || space == SPACE_CONSTANT ? YOKE_READ : YOKE_READ_WRITE;
    if (!describe_image(r, kernel, index, &param) && !describe_type(r, of, &param))
        return false;
    if (param.kind == YOKE_PARAM_BUFFER || param.kind == YOKE_PARAM_LOCAL)
        param.alignment = alignment_of(&param, kernel);

    text name = {0};
    ir_string(attached(r, kernel, "!kernel_arg_name ", index), &name);
    param.name = arena_take(&r->pool, &name);

    yoke_layout layout;
    if (YOKE_IS_STRUCT(param.type)) {
        bool is_aliased = of.alias && debug_resolve(of.alias, &(const char *){NULL}) == of.node;
        if (!debug_layout(&r->pool, is_aliased ? of.alias : of.node, NULL, &layout))
            return false;
        param.layout = &layout;
    }
    return param.name && signatures_add_param(list, to, &param);
}

static const char *problem_of(const reader *r, const ir_symbol *kernel) {
    const char *types = attached(r, kernel, "!kernel_arg_base_type ", 0);
    if (strstr(types, "\"image1d_") || strstr(types, "\"image2d_array_"))
        return "it takes a 1-D image or an array of images; use image2d_t or image3d_t";
    if (*attached(r, kernel, "!kernel_arg_base_type ", YOKE_MAX_PARAMS))
        return "it has more than 256 parameters";
    return NULL;
}

static bool add_kernel(reader *r, const ir_symbol *kernel, signature_list *list) {
    text name = {0};
    ir_kernel_name(kernel, &name);
    signature *added = name.failed ? NULL : signatures_add(list, text_string(&name), name.size);
    text_free(&name);
    if (!added)
        return false;
    added->problem = problem_of(r, kernel);
    added->flags = (kernel->traits & IR_ASKS_Y ? 0 : YOKE_KERNEL_IGNORES_Y) |
                   (kernel->traits & IR_ASKS_Z ? 0 : YOKE_KERNEL_IGNORES_Z);
    for (size_t dim = 0; dim < 3; dim++)
        added->required_group[dim] =
            number_after(attached(r, kernel, "!reqd_work_group_size ", dim), "i32 ");
    while (!added->problem && *attached(r, kernel, "!kernel_arg_name ", added->param_count))
        if (!add_param(r, kernel, list, added))
            return false;
    return true;
}

bool ir_read_signatures(const ir_module *module, signature_list *list) {
    reader r = {.module = module};
    bool is_read = read_nodes(&r);
    for (size_t i = 0; is_read && i < module->symbol_count; i++)
        if (module->symbols[i].kind == IR_KERNEL)
            is_read = add_kernel(&r, &module->symbols[i], list);
    arena_free(&r.pool);
    return is_read;
}
