/* Parses the signature of a host function: a parameter list in OpenCL C or in C, such as "global
 * float *y, const float *x, int n". */
#include "signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* A token is a run of name characters, or one other character; the last is empty. */
typedef struct parser {
    const char *function, *signature;
    const char *token;
    size_t length;
} parser;

typedef struct declaration {
    bool constant, local, global, pointer;
    const char *base; /* the type's name, without its width; NULL for a struct */
    yoke_type type;
    uint32_t width;
} declaration;

static const struct {
    const char *name;
    yoke_type type;
    bool has_vectors;
} type_names[] = {
    {"char", YOKE_I8, true},
    {"uchar", YOKE_U8, true},
    {"short", YOKE_I16, true},
    {"ushort", YOKE_U16, true},
    {"int", YOKE_I32, true},
    {"uint", YOKE_U32, true},
    {"long", YOKE_I64, true},
    {"ulong", YOKE_U64, true},
    {"half", YOKE_F16, true},
    {"float", YOKE_F32, true},
    {"double", YOKE_F64, true},
    {"void", YOKE_UNKNOWN, false},
    {"bool", YOKE_BOOL, false},
    {"_Bool", YOKE_BOOL, false},
    {"int8_t", YOKE_I8, false},
    {"uint8_t", YOKE_U8, false},
    {"int16_t", YOKE_I16, false},
    {"uint16_t", YOKE_U16, false},
    {"int32_t", YOKE_I32, false},
    {"uint32_t", YOKE_U32, false},
    {"int64_t", YOKE_I64, false},
    {"uint64_t", YOKE_U64, false},
    {"size_t", sizeof(size_t) == 8 ? YOKE_U64 : YOKE_U32, false},
    {"ptrdiff_t", sizeof(ptrdiff_t) == 8 ? YOKE_I64 : YOKE_I32, false},
    {"uintptr_t", sizeof(uintptr_t) == 8 ? YOKE_U64 : YOKE_U32, false},
    {"intptr_t", sizeof(intptr_t) == 8 ? YOKE_I64 : YOKE_I32, false},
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

static yoke_status read_struct(parser *p, declaration *d) {
    if (!take(p, "("))
        return expected(p, "the struct's size in bytes, as in struct(24)");
    bool number = p->length <= 9 && strspn(p->token, "0123456789") == p->length;
    unsigned long bytes = number ? strtoul(p->token, NULL, 10) : 0;
    if (bytes == 0)
        return expected(p, "a size of 1 to 999999999 bytes");
    d->type = YOKE_STRUCT(bytes);
    advance(p);
    return take(p, ")") ? YOKE_OK : expected(p, "')'");
}

/* C's integers of one word or several, such as "unsigned long long int". */
static bool read_integer(parser *p, declaration *d) {
    const char *start = p->token;
    bool is_unsigned = take(p, "unsigned");
    if (!is_unsigned)
        take(p, "signed");
    size_t rank = take(p, "char") ? 0 : take(p, "short") ? 1 : take(p, "long") ? 3 : 2;
    if (rank == 3)
        take(p, "long");
    if (rank > 0 && p->token != start && !is_unsigned)
        is_unsigned = take(p, "unsigned");
    if (rank > 0)
        take(p, "int");
    /* type_names starts with these, in this order. */
    d->base = type_names[2 * rank + is_unsigned].name;
    d->type = type_names[2 * rank + is_unsigned].type;
    return p->token != start;
}

static bool read_named_type(parser *p, declaration *d) {
    static const uint32_t widths[] = {1, 2, 3, 4, 8, 16};
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        for (size_t w = 0; w < (type_names[i].has_vectors ? COUNT_OF(widths) : 1); w++) {
            char vector[32];
            (void)snprintf(vector, sizeof vector, "%s%u", type_names[i].name, widths[w]);
            if (!take(p, w ? vector : type_names[i].name))
                continue;
            d->base = type_names[i].name;
            d->type = type_names[i].type;
            d->width = widths[w];
            return true;
        }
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

static yoke_status read_name(parser *p, arena *memory, size_t index, const char **name) {
    declaration ignored;
    parser ahead = *p;
    if (read_named_type(&ahead, &ignored))
        return expected(p, "a parameter's name");
    text found = {0};
    if (strspn(p->token, NAME_CHARACTERS) > 0 && (*p->token < '0' || *p->token > '9')) {
        text_append(&found, p->token, p->length);
        advance(p);
    } else {
        text_add(&found, "arg%zu", index);
    }
    *name = arena_take(memory, &found);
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
    param->size = component * (d->width == 3 ? 4 : d->width);
    if (param->kind == YOKE_PARAM_BUFFER) {
        param->access = d->constant ? YOKE_READ : YOKE_READ_WRITE;
        /* The largest power of two, up to 8, that divides the size: what C may assume. */
        param->alignment = component ? 1U << __builtin_ctz(component | 8) : 0;
    }
    param->type_name = type_name(memory, d);
    return param->type_name ? YOKE_OK : error_host_memory();
}

static yoke_status read_param(parser *p, arena *memory, yoke_param *params, size_t index) {
    declaration d = {.width = 1};
    TRY(read_type(p, &d));
    parser at_name = *p;
    TRY(read_name(p, memory, index, &params[index].name));
    if (!d.pointer && take(p, "[")) {
        if (!take(p, "]"))
            return expected(p, "']'");
        d.pointer = true;
    }
    if (!d.pointer && (d.local || d.global || d.type == YOKE_UNKNOWN))
        return expected(&at_name, "'*'");
    if (d.local && d.global)
        return expected(&at_name, "local or global, not both, before the name");
    if (signature_find(params, index, params[index].name) < index)
        return expected(&at_name, "a name that no earlier parameter has");
    return describe(memory, &d, &params[index]);
}

static yoke_status read_params(parser *p, arena *memory, yoke_param *params, size_t *count) {
    parser ahead = *p;
    take(&ahead, "void");
    if (!*ahead.token)
        return YOKE_OK;
    do {
        TRY(read_param(p, memory, params, (*count)++));
    } while (take(p, ","));
    return *p->token ? expected(p, "',' or the end") : YOKE_OK;
}

yoke_status signature_parse(arena *memory, const char *function, const char *signature,
                            const yoke_param **params, size_t *count) {
    size_t most = 1;
    for (const char *at = signature; *at; at++)
        most += *at == ',';
    if (most > YOKE_MAX_PARAMS)
        return error_set(YOKE_ERROR_ARGUMENT, "%s has %zu parameters, and a kernel may have %d",
                         function, most, YOKE_MAX_PARAMS);
    yoke_param *found = arena_array(memory, most, sizeof *found);
    if (!found)
        return error_host_memory();
    parser p = {function, signature, signature, 0};
    advance(&p);
    *params = found;
    *count = 0;
    TRY(read_params(&p, memory, found, count));
    uint64_t bytes = signature_value_bytes(found, *count);
    if (bytes > YOKE_MAX_VALUE_BYTES)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "%s takes %llu bytes by value, and a kernel may take %d; pass a buffer",
                         function, (unsigned long long)bytes, YOKE_MAX_VALUE_BYTES);
    return YOKE_OK;
}
