#include "parameters.h"

#include "common/words.h"
#include "types.h"

enum { MAX_TYPE_DEPTH = 64 };

/* g++ says "long unsigned int" where NVRTC and people say "unsigned long". */
static const char *usual_spelling(const char *name) {
    static const char *const pairs[][2] = {
        {"short int", "short"},         {"short unsigned int", "unsigned short"},
        {"long int", "long"},           {"long unsigned int", "unsigned long"},
        {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(name, pairs[i][0]) == 0)
            return pairs[i][1];
    return name;
}

static c_type number_type(const char *name, const debug_node *number) {
    yoke_type scalar = debug_number_type(number);
    c_type type = scalar ? c_type_scalar(name, scalar) : c_type_named(name, (uint32_t)number->size);
    if (number->tag == DEBUG_ENUMERATION || strcmp(name, "char") == 0)
        type.flags = YOKE_PARAM_SIGNLESS;
    return type;
}

/* `alias` names the type if it has no name of its own. */
static c_type type_of(const debug_node *node, const char *alias, unsigned depth) {
    if (!node || depth == MAX_TYPE_DEPTH)
        return c_type_named("void", 0);
    const char *name = node->name ? node->name : alias;
    uint32_t size = node->size <= UINT32_MAX ? (uint32_t)node->size : 0;
    switch (node->tag) {
    case DEBUG_NUMBER:
    case DEBUG_ENUMERATION:
        return number_type(usual_spelling(name), node);
    case DEBUG_STRUCT:
    case DEBUG_CLASS:
    case DEBUG_UNION:
        return c_type_named(name, size);
    case DEBUG_CONST:
        return c_type_const(type_of(node->type, alias, depth + 1));
    case DEBUG_POINTER:
        if (node->type && node->type->tag == DEBUG_FUNCTION_TYPE)
            return c_type_scalar("function pointer", YOKE_U64);
        return c_type_pointer(type_of(node->type, alias, depth + 1));
    case DEBUG_TYPEDEF:
    case DEBUG_ARRAY: /* a pointer to rows takes a buffer of their elements */
    case DEBUG_VOLATILE:
    case DEBUG_RESTRICT:
    case DEBUG_ATOMIC:
        return type_of(node->type, name, depth + 1);
    default:
        return c_type_named("void", 0);
    }
}

/* The type behind a parameter's pointer and array bounds, with its typedefs. */
static const debug_node *element_of(const debug_node *type) {
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        const debug_node *plain = debug_resolve(type, &(const char *){NULL});
        if (!plain || (plain->tag != DEBUG_POINTER && plain->tag != DEBUG_ARRAY))
            break;
        type = plain->type;
    }
    return type;
}

/* CUDA's vectors, small floats and complex numbers are classes, and so are C++'s atomics. */
static void unwrap_class(yoke_layout *layout) {
    uint64_t size = layout_size(layout);
    c_type known = c_type_named(layout->tag, (uint32_t)size);
    if (known.type && !YOKE_IS_STRUCT(known.type))
        *layout = layout_of_vector(known.type, known.width, size);
    else if (text_starts(layout->tag, "atomic<")) {
        const yoke_layout *value = layout;
        while (value->field_count == 1)
            value = value->fields;
        if (!YOKE_IS_STRUCT(value->type) && layout_size(value) == size)
            *layout = *value;
    }
}

static bool add_layout(signature_list *list, const debug_node *type, yoke_param *param) {
    arena scratch = {0};
    yoke_layout layout;
    bool is_made = debug_layout(&scratch, element_of(type), unwrap_class, &layout);
    if (is_made && YOKE_IS_STRUCT(layout.type)) {
        is_made = layout_copy(&list->pool, &layout, &param->layout);
    } else if (is_made && layout.axes == 0) { /* an atomic */
        param->type = layout.type;
        param->flags =
            YOKE_PARAM_WRAPPED | (layout.flags & YOKE_LAYOUT_SIGNLESS ? YOKE_PARAM_SIGNLESS : 0);
    }
    arena_free(&scratch);
    return is_made;
}

/* The members of a parameter pack share one name, and keep their numbers after the first. */
static bool rename_param(signature_list *list, signature *kernel, size_t index, const char *name) {
    for (size_t i = 0; name && i < kernel->param_count; i++)
        if (strcmp(kernel->params[i].name, name) == 0)
            return true;
    const char *copy = name ? arena_copy(&list->pool, name) : kernel->params[index].name;
    kernel->params[index].name = copy;
    return copy != NULL;
}

/* To the compiler these are plain integers, so only the name of their typedef tells. */
static void describe_handle(const debug_node *type, yoke_param *param) {
    for (int depth = 0; type && depth < MAX_TYPE_DEPTH; depth++, type = type->type) {
        const char *name = type->tag == DEBUG_TYPEDEF && type->name ? type->name : "";
        bool is_texture = strcmp(name, "cudaTextureObject_t") == 0;
        if (is_texture || strcmp(name, "cudaSurfaceObject_t") == 0) {
            param->type_name = is_texture ? "cudaTextureObject_t" : "cudaSurfaceObject_t";
            param->access = is_texture ? YOKE_READ : YOKE_READ_WRITE;
            param->flags |= YOKE_PARAM_2D | YOKE_PARAM_3D | (is_texture ? YOKE_PARAM_SAMPLED : 0);
            return;
        }
    }
}

static bool describe_param(signature_list *list, signature *kernel, size_t index,
                           const debug_node *node) {
    c_type type = type_of(node->type, "struct", 0);
    if (index == kernel->param_count &&
        !signatures_add_bytes(list, kernel, type.is_pointer ? sizeof(uint64_t) : type.size))
        return false;
    yoke_param *param = &kernel->params[index];
    if (c_type_fits(&type, param) &&
        (!c_type_apply(&type, list, param) ||
         (YOKE_IS_STRUCT(type.type) && !add_layout(list, node->type, param))))
        return false;
    if (param->kind == YOKE_PARAM_VALUE && param->type == YOKE_U64)
        describe_handle(node->type, param);
    return rename_param(list, kernel, index, node->name);
}

bool dwarf_describe_kernel(signature_list *list, signature *kernel, const debug_node *function) {
    size_t count = 0;
    for (size_t i = 0; i < function->child_count; i++)
        count += function->children[i]->tag == DEBUG_PARAMETER;
    if (kernel->param_count && count != kernel->param_count)
        return true;
    for (size_t i = 0, index = 0; i < function->child_count; i++)
        if (function->children[i]->tag == DEBUG_PARAMETER &&
            !describe_param(list, kernel, index++, function->children[i]))
            return false;
    return true;
}

yoke_status dwarf_describe(const dwarf_sections *sections, signature_list *list) {
    arena pool = {0};
    const debug_node *nodes = NULL;
    size_t count = 0;
    yoke_status status = dwarf_read(sections, &pool, &nodes, &count);
    for (size_t i = 0; status == YOKE_OK && i < count; i++) {
        const char *symbol = nodes[i].symbol ? nodes[i].symbol : nodes[i].name;
        signature *kernel =
            nodes[i].tag == DEBUG_FUNCTION && symbol ? signatures_find(list, symbol) : NULL;
        if (kernel && kernel->param_count && !dwarf_describe_kernel(list, kernel, &nodes[i]))
            status = YOKE_ERROR_HOST_MEMORY;
    }
    arena_free(&pool);
    return status;
}
