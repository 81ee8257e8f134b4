/* Parses the signature of a host function: a parameter list in OpenCL C or in C, such as "global
 * float *y, const float *x, int n". */
#include "signature.h"

#include "common/layout.h"
#include "common/opencl_c.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* A token is a run of name characters, or one other character; the last is empty. */
typedef struct parser {
    const char *function, *signature;
    const char *token;
    size_t length;
    arena *memory;
    struct named_struct *structs; /* those defined so far */
    unsigned depth;
} parser;

/* A struct as C lays it out. */
typedef struct named_struct {
    struct named_struct *next;
    yoke_layout layout;
    uint64_t alignment;
} named_struct;

typedef struct declaration {
    bool constant, local, global, pointer;
    const char *base; /* the type's name, without its width; NULL for a struct */
    yoke_type type;
    uint32_t width;
    const named_struct *record; /* NULL unless its fields are known */
} declaration;

/* The types beside OpenCL C's numbers, which alone have vectors. */
static const struct {
    const char *name;
    yoke_type type;
} other_types[] = {
    {"bfloat16", YOKE_BF16},
    {"float8_e4m3fn", YOKE_F8_E4M3},
    {"float8_e5m2", YOKE_F8_E5M2},
    {"void", YOKE_UNKNOWN},
    {"bool", YOKE_BOOL},
    {"_Bool", YOKE_BOOL},
    {"int8_t", YOKE_I8},
    {"uint8_t", YOKE_U8},
    {"int16_t", YOKE_I16},
    {"uint16_t", YOKE_U16},
    {"int32_t", YOKE_I32},
    {"uint32_t", YOKE_U32},
    {"int64_t", YOKE_I64},
    {"uint64_t", YOKE_U64},
    {"size_t", sizeof(size_t) == 8 ? YOKE_U64 : YOKE_U32},
    {"ptrdiff_t", sizeof(ptrdiff_t) == 8 ? YOKE_I64 : YOKE_I32},
    {"uintptr_t", sizeof(uintptr_t) == 8 ? YOKE_U64 : YOKE_U32},
    {"intptr_t", sizeof(intptr_t) == 8 ? YOKE_I64 : YOKE_I32},
};

static void advance(parser *p) {
    p->token += p->length;
    p->token += strspn(p->token, " \t\r\n");
    p->length = strspn(p->token, NAME_CHARACTERS);
    if (p->length == 0 && *p->token)
        p->length = 1;
}

static bool is(const parser *p, const char *word) {
    return strlen(word) == p->length && memcmp(p->token, word, p->length) == 0;
}

static bool take(parser *p, const char *word) {
    if (!is(p, word))
        return false;
    advance(p);
    return true;
}

static yoke_status expected(const parser *p, const char *what) {
    if (!*p->token)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: expected %s at the end of the signature \"%s\"",
                         p->function, what, p->signature);
    return error_set(YOKE_ERROR_ARGUMENT, "%s: expected %s, found '%.*s' in the signature \"%s\"",
                     p->function, what, (int)(p->length < 80 ? p->length : 80), p->token,
                     p->signature);
}

static bool take_idle_qualifier(parser *p) {
    return take(p, "volatile") || take(p, "restrict") || take(p, "__restrict") ||
           take(p, "__restrict__") || take(p, "private") || take(p, "__private");
}

static void read_qualifiers(parser *p, declaration *d) {
    for (;;) {
        if (take(p, "const"))
            d->constant = true;
        else if (take(p, "constant") || take(p, "__constant"))
            d->constant = d->global = true;
        else if (take(p, "global") || take(p, "__global"))
            d->global = true;
        else if (take(p, "local") || take(p, "__local"))
            d->local = true;
        else if (!take_idle_qualifier(p))
            return;
    }
}

static yoke_status read_type(parser *p, declaration *d);

static bool at_name(const parser *p) {
    return strspn(p->token, NAME_CHARACTERS) > 0 && (*p->token < '0' || *p->token > '9');
}

static yoke_status read_size(parser *p, unsigned long *size) {
    bool number = p->length <= 9 && strspn(p->token, "0123456789") == p->length;
    *size = number ? strtoul(p->token, NULL, 10) : 0;
    if (*size == 0)
        return expected(p, "a size of 1 to 999999999 bytes or elements");
    advance(p);
    return YOKE_OK;
}

static uint32_t element_size(const declaration *d) {
    return (uint32_t)type_size(d->type) * (d->width == 3 ? 4 : d->width);
}

/* Reads "name", "name[3]" or "name[2][3]". */
static yoke_status read_field(parser *p, const declaration *d, yoke_layout *field) {
    if (!at_name(p))
        return expected(p, "a field's name");
    *field = d->record ? d->record->layout : layout_of_vector(d->type, d->width, element_size(d));
    field->name = arena_bytes(p->memory, p->token, p->length);
    advance(p);
    unsigned long lengths[YOKE_MAX_AXES - 1];
    size_t axes = 0;
    for (; axes < COUNT_OF(lengths) && take(p, "["); axes++) {
        TRY(read_size(p, &lengths[axes]));
        if (!take(p, "]"))
            return expected(p, "']'");
    }
    while (axes > 0 && field->size < YOKE_STRUCT_FLAG)
        layout_repeat(field, lengths[--axes], 0);
    return field->name ? YOKE_OK : error_host_memory();
}

/* Reads "float x, y;" and places the fields as C would. A vector is aligned to its size. */
static yoke_status read_members(parser *p, named_struct *record, text *fields) {
    declaration d = {.width = 1};
    TRY(read_type(p, &d));
    if (d.pointer || d.type == YOKE_UNKNOWN || (YOKE_IS_STRUCT(d.type) && !d.record))
        return expected(
            p, "a number, a vector or a struct with fields as the field's type, before this");
    uint64_t alignment = d.record ? d.record->alignment : element_size(&d);
    record->alignment = MAX(record->alignment, alignment);
    do {
        yoke_layout field;
        TRY(read_field(p, &d, &field));
        field.offset = roundup(record->layout.size, alignment);
        record->layout.size = field.offset + field.size;
        if (record->layout.size >= YOKE_STRUCT_FLAG / 2)
            return expected(p, "a struct of less than 1 GiB");
        record->layout.field_count++;
        text_append(fields, &field, sizeof field);
    } while (take(p, ","));
    return take(p, ";") ? YOKE_OK : expected(p, "';'");
}

static yoke_status define_struct(parser *p, const char *name, declaration *d) {
    named_struct *record = arena_array(p->memory, 1, sizeof *record);
    if (!record)
        return error_host_memory();
    if (++p->depth > LAYOUT_MAX_DEPTH)
        return expected(p, "structs that nest less deeply");
    text fields = {0};
    yoke_status status;
    do
        status = read_members(p, record, &fields);
    while (status == YOKE_OK && !take(p, "}"));
    p->depth--;
    record->layout.fields = (const void *)arena_take(p->memory, &fields);
    TRY(status);
    record->layout.struct_size = sizeof record->layout;
    record->layout.type_name = name;
    record->layout.size = roundup(record->layout.size, record->alignment);
    d->type = record->layout.type = YOKE_STRUCT(record->layout.size);
    record->next = p->structs;
    d->record = p->structs = record;
    return record->layout.fields ? YOKE_OK : error_host_memory();
}

/* After "struct": "(24)", "body { ... }", "{ ... }", or "body" if that has been defined. */
static yoke_status read_struct(parser *p, declaration *d) {
    if (take(p, "(")) {
        unsigned long bytes;
        TRY(read_size(p, &bytes));
        d->type = YOKE_STRUCT(bytes);
        return take(p, ")") ? YOKE_OK : expected(p, "')'");
    }
    parser at_tag = *p;
    const char *name = arena_bytes(p->memory, p->token, at_name(p) ? p->length : 0);
    if (!name)
        return error_host_memory();
    if (*name)
        advance(p);
    if (take(p, "{"))
        return define_struct(p, name, d);
    for (d->record = p->structs; d->record && *name; d->record = d->record->next) {
        d->type = d->record->layout.type;
        if (strcmp(d->record->layout.type_name, name) == 0)
            return YOKE_OK;
    }
    return expected(&at_tag, "the struct's size in bytes, as in struct(24), or its fields in { }");
}

/* C's integers of one word or several, such as "unsigned long long int". */
static bool read_integer(parser *p, declaration *d) {
    const char *start = p->token;
    bool is_unsigned = take(p, "unsigned");
    if (!is_unsigned)
        take(p, "signed");
    unsigned rank = take(p, "char") ? 0 : take(p, "short") ? 1 : take(p, "long") ? 3 : 2;
    if (rank == 3)
        take(p, "long");
    if (rank > 0 && p->token != start && !is_unsigned)
        is_unsigned = take(p, "unsigned");
    if (rank > 0)
        take(p, "int");
    d->type = YOKE_I8 + 2 * rank + is_unsigned;
    d->base = opencl_c_scalar_name(d->type);
    return p->token != start;
}

static bool read_named_type(parser *p, declaration *d) {
    static const uint32_t widths[] = {1, 2, 3, 4, 8, 16};
    for (d->type = YOKE_I8; d->type <= YOKE_F64; d->type++) {
        d->base = opencl_c_scalar_name(d->type);
        for (size_t w = 0; w < COUNT_OF(widths); w++) {
            char vector[32];
            d->width = widths[w];
            (void)snprintf(vector, sizeof vector, "%s%u", d->base, d->width);
            if (take(p, w ? vector : d->base))
                return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(other_types); i++) {
        d->base = other_types[i].name;
        d->type = other_types[i].type;
        d->width = 1;
        if (take(p, d->base))
            return true;
    }
    return false;
}

static yoke_status read_type(parser *p, declaration *d) {
    read_qualifiers(p, d);
    if (take(p, "struct"))
        TRY(read_struct(p, d));
    else if (!read_integer(p, d) && !read_named_type(p, d))
        return expected(p, "a type such as float, uint4, int64_t or struct(24)");
    read_qualifiers(p, d);
    d->pointer = take(p, "*");
    while (d->pointer && (take(p, "const") || take_idle_qualifier(p)))
        continue;
    return YOKE_OK;
}

static yoke_status read_name(parser *p, size_t index, const char **name) {
    declaration ignored;
    parser ahead = *p;
    if (read_named_type(&ahead, &ignored))
        return expected(p, "a parameter's name");
    *name = at_name(p) ? arena_bytes(p->memory, p->token, p->length)
                       : arena_format(p->memory, "arg%zu", index);
    if (at_name(p))
        advance(p);
    return *name ? YOKE_OK : error_host_memory();
}

static const char *type_name(arena *memory, const declaration *d) {
    text name = {0};
    text_add(&name, "%s%s", d->local ? "local " : "", d->pointer && d->constant ? "const " : "");
    if (!d->base)
        text_add(&name, "struct(%zu)", yoke_type_size(d->type));
    else if (d->width > 1)
        text_add(&name, "%s%u", d->base, d->width);
    else
        text_add(&name, "%s", d->base);
    text_append(&name, "*", d->pointer);
    return arena_take(memory, &name);
}

static yoke_status describe(arena *memory, const declaration *d, yoke_param *param) {
    uint32_t component = (uint32_t)yoke_type_size(d->type);
    param->struct_size = sizeof *param;
    param->kind = d->local ? YOKE_PARAM_LOCAL : d->pointer ? YOKE_PARAM_BUFFER : YOKE_PARAM_VALUE;
    param->type = d->type;
    param->width = d->width;
    param->size = element_size(d);
    param->layout = d->record ? &d->record->layout : NULL;
    if (param->kind == YOKE_PARAM_BUFFER) {
        param->access = d->constant ? YOKE_READ : YOKE_READ_WRITE;
        /* The largest power of two, up to 8, that divides the size: what C may assume. */
        param->alignment = component ? 1U << __builtin_ctz(component | 8) : 0;
    }
    param->type_name = type_name(memory, d);
    return param->type_name ? YOKE_OK : error_host_memory();
}

static yoke_status read_param(parser *p, yoke_param *params, size_t index) {
    declaration d = {.width = 1};
    TRY(read_type(p, &d));
    parser before_name = *p;
    TRY(read_name(p, index, &params[index].name));
    if (!d.pointer && take(p, "[")) {
        if (!take(p, "]"))
            return expected(p, "']'");
        d.pointer = true;
    }
    if (!d.pointer && (d.local || d.global || d.type == YOKE_UNKNOWN))
        return expected(&before_name, "'*'");
    if (d.local && d.global)
        return expected(&before_name, "local or global, not both, before the name");
    if (signature_find(params, index, params[index].name) < index)
        return expected(&before_name, "a name that no earlier parameter has");
    return describe(p->memory, &d, &params[index]);
}

static yoke_status read_params(parser *p, yoke_param *params, size_t *count) {
    parser ahead = *p;
    take(&ahead, "void");
    if (!*ahead.token)
        return YOKE_OK;
    do {
        TRY(read_param(p, params, (*count)++));
    } while (take(p, ","));
    return *p->token ? expected(p, "',' or the end") : YOKE_OK;
}

yoke_status signature_parse(arena *memory, const char *function, const char *spelled,
                            const yoke_param **params, size_t *count) {
    size_t most = 1, braces = 0;
    for (const char *at = spelled; *at; at++) {
        braces += *at == '{' ? 1 : *at == '}' ? -1 : 0;
        most += *at == ',' && braces == 0;
    }
    if (most > YOKE_MAX_PARAMS) /* refused by their number alone, before any is read */
        return signature_check_size(YOKE_ERROR_ARGUMENT, function, NULL, most);
    yoke_param *found = arena_array(memory, most, sizeof *found);
    if (!found)
        return error_host_memory();
    parser p = {.function = function, .signature = spelled, .token = spelled, .memory = memory};
    advance(&p);
    *params = found;
    *count = 0;
    TRY(read_params(&p, found, count));
    return signature_check_size(YOKE_ERROR_ARGUMENT, function, found, *count);
}
