#include "ptx.h"
#include "tokens.h"

#include "common/words.h"
#include "compilers/cpp/mangled.h"
#include "compilers/cpp/parameters.h"
#include "compilers/cpp/types.h"
#include <ctype.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

typedef struct ptx_type {
    const char *name;
    yoke_type type;
    uint32_t size;
} ptx_type;

/* Compilers write .u32 for an int as well, and .b32 for anything. */
static const ptx_type *find_type(span word) {
    static const ptx_type types[] = {
        {".b8", YOKE_UNKNOWN, 1},      {".b16", YOKE_UNKNOWN, 2},
        {".b32", YOKE_UNKNOWN, 4},     {".b64", YOKE_UNKNOWN, 8},
        {".b128", YOKE_UNKNOWN, 16},   {".u8", YOKE_U8, 1},
        {".u16", YOKE_U16, 2},         {".u32", YOKE_U32, 4},
        {".u64", YOKE_UNKNOWN, 8},     {".s8", YOKE_I8, 1},
        {".s16", YOKE_I16, 2},         {".s32", YOKE_I32, 4},
        {".s64", YOKE_I64, 8},         {".f16", YOKE_F16, 2},
        {".f32", YOKE_F32, 4},         {".f64", YOKE_F64, 8},
        {".f16x2", YOKE_UNKNOWN, 4},   {".texref", YOKE_UNKNOWN, 8},
        {".surfref", YOKE_UNKNOWN, 8}, {".samplerref", YOKE_UNKNOWN, 8},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (span_is(word, types[i].name))
            return &types[i];
    return NULL;
}

typedef struct declaration {
    const ptx_type *type;
    span name;
    uint64_t elements; /* 0 unless it is an array */
    uint64_t alignment;
    bool is_pointer;
} declaration;

static bool read_declaration(span *word, declaration *found) {
    if (!take(word, ".param"))
        return false;
    while (*word->start == '.') {
        span attribute = *word;
        *word = next(*word);
        if (span_is(attribute, ".align"))
            found->alignment = take_number(word);
        else if (span_is(attribute, ".ptr"))
            found->is_pointer = true;
        else if (!found->type)
            found->type = find_type(attribute);
    }
    if (!found->type || !in_word(*word->start))
        return false;
    found->name = *word;
    *word = next(*word);
    if (!take(word, "["))
        return true;
    found->elements = take_number(word);
    return found->elements > 0 && found->elements < 1U << 20 && take(word, "]");
}

static bool add_typed(signature_list *list, signature *kernel, const declaration *found) {
    const ptx_type *type = found->type;
    uint64_t alignment = found->alignment;
    yoke_param param = {.type_name = type->name + 1, .kind = YOKE_PARAM_VALUE, .width = 1};
    if (found->is_pointer && type->size == 8) {
        param.kind = YOKE_PARAM_BUFFER;
        param.type_name = "void*";
        param.access = YOKE_READ_WRITE;
        param.alignment = alignment <= 256 && (alignment & (alignment - 1)) == 0 ? alignment : 0;
    } else if (type->type == YOKE_UNKNOWN) {
        return signatures_add_bytes(list, kernel, type->size);
    } else {
        param.type = type->type;
        param.size = type->size;
        param.flags = type->name[1] == 'u' ? YOKE_PARAM_SIGNLESS : 0;
    }
    return signatures_add_param(list, kernel, &param);
}

static bool add_param(signature_list *list, signature *kernel, const declaration *found) {
    uint32_t bytes = (uint32_t)found->elements * found->type->size;
    if (!(bytes ? signatures_add_bytes(list, kernel, bytes) : add_typed(list, kernel, found)))
        return false;
    /* Compilers number their parameters, as KERNEL_param_0; people name theirs. */
    if (span_find(found->name, "_param_"))
        return true;
    yoke_param *param = &kernel->params[kernel->param_count - 1];
    param->name = arena_bytes(&list->pool, found->name.start, (size_t)found->name.length);
    return param->name != NULL;
}

static yoke_status read_params(span *word, signature_list *list, signature *kernel) {
    if (!take(word, "(") || take(word, ")"))
        return YOKE_OK;
    do {
        declaration found = {0};
        if (!read_declaration(word, &found))
            return YOKE_ERROR_BUILD;
        if (!add_param(list, kernel, &found))
            return YOKE_ERROR_HOST_MEMORY;
    } while (take(word, ","));
    return take(word, ")") ? YOKE_OK : YOKE_ERROR_BUILD;
}

static void read_required_group(span *word, signature *kernel) {
    kernel->required_group[0] = take_number(word);
    for (int axis = 1; axis < 3; axis++)
        kernel->required_group[axis] = take(word, ",") ? take_number(word) : 1;
}

static yoke_status read_kernel(span *word, signature_list *list) {
    signature *kernel = signatures_add(list, word->start, (size_t)word->length);
    if (!kernel)
        return YOKE_ERROR_HOST_MEMORY;
    *word = next(*word);
    yoke_status status = read_params(word, list, kernel);
    if (status != YOKE_OK)
        return status;
    while (word->length && !span_is(*word, "{")) {
        if (take(word, ".reqntid"))
            read_required_group(word, kernel);
        else
            *word = next(*word);
    }
    return mangled_describe(list, kernel) ? YOKE_OK : YOKE_ERROR_HOST_MEMORY;
}

/* Each linked part that uses a template has its own copy of it. */
static bool is_listed(const signature_list *list, span name) {
    for (size_t k = 0; k < list->count; k++)
        if (span_is(name, list->items[k].entry))
            return true;
    return false;
}

yoke_status ptx_read_kernels(const char *ptx, signature_list *list) {
    yoke_status status = YOKE_OK;
    for (span word = first_token(ptx); word.length && status == YOKE_OK;) {
        if (!take(&word, ".entry"))
            word = next(word);
        else if (is_defined(word) && !is_listed(list, word))
            status = read_kernel(&word, list);
    }
    return status;
}

/* Addresses become zeros. A value is a number or a label, which may have an offset. */
static void read_section(const char *ptx, const char *name, text *bytes) {
    span word = first_token(ptx);
    while (word.length && !(span_is(word, ".section") && span_is(next(word), name)))
        word = next(word);
    uint32_t width = 0;
    while (word.length && !span_is(word, "}")) {
        const ptx_type *type = find_type(word);
        bool has_value = type || span_is(word, ",");
        width = type ? type->size : width;
        word = next(word);
        if (!has_value || width > sizeof(uint64_t))
            continue;
        if (span_is(next(word), "+"))
            word = next(next(word));
        uint64_t value = htole64(take_number(&word));
        text_append(bytes, &value, width);
    }
}

yoke_status ptx_describe(const char *debug_ptx, signature_list *list) {
    text info = {0};
    text abbreviations = {0};
    read_section(debug_ptx, ".debug_info", &info);
    read_section(debug_ptx, ".debug_abbrev", &abbreviations);
    dwarf_sections sections = {.info = {info.data, (int)info.size},
                               .abbreviations = {abbreviations.data, (int)abbreviations.size}};
    bool failed = info.failed || abbreviations.failed;
    yoke_status status = failed ? YOKE_ERROR_HOST_MEMORY : dwarf_describe(&sections, list);
    text_free(&info);
    text_free(&abbreviations);
    return status;
}
