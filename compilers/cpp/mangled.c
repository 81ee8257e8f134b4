#include "mangled.h"

#include "common/words.h"
#include "types.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SUBSTITUTIONS = 96, MAX_TEMPLATE_ARGS = 32, MAX_DEPTH = 16 };

typedef struct reader {
    const char *at;
    bool failed;
    unsigned depth;
    c_type substitutions[MAX_SUBSTITUTIONS];
    size_t substitution_count;
    c_type template_args[MAX_TEMPLATE_ARGS]; /* the kernel's own */
    size_t template_arg_count;
} reader;

static c_type read_type(reader *r);

static c_type give_up(reader *r) {
    r->failed = true;
    r->at = "";
    return c_type_named("", 0);
}

static bool take(const char **at, char c) {
    if (**at != c)
        return false;
    ++*at;
    return true;
}

/* A length, then that many characters. Returns the length, or 0 if there is no such name. */
static size_t take_identifier(const char **at, const char **word) {
    const char *next = *at;
    size_t length = 0;
    while (isdigit((unsigned char)*next) && length < 100000)
        length = length * 10 + (size_t)(*next++ - '0');
    if (length == 0 || strnlen(next, length) < length)
        return 0;
    *word = next;
    *at = next + length;
    return length;
}

bool mangled_plain_name(const char *symbol, char name[MANGLED_NAME_MAX]) {
    if (!take(&symbol, '_') || !take(&symbol, 'Z'))
        return false;
    bool nested = take(&symbol, 'N');
    size_t used = 0;
    do {
        const char *word = NULL;
        take(&symbol, 'L');
        size_t length = take_identifier(&symbol, &word);
        if (length == 0 || length + 3 > MANGLED_NAME_MAX - used)
            return false;
        bool anonymous = text_starts(word, "_GLOBAL__N") || text_starts(word, "_INTERNAL");
        if (!anonymous)
            used += (size_t)sprintf(name + used, "%s%.*s", used ? "::" : "", (int)length, word);
    } while (nested && *symbol != 'E' && *symbol != 'I');
    return used > 0;
}

bool mangled_variable(const char *name, char symbol[MANGLED_NAME_MAX]) {
    size_t used = (size_t)sprintf(symbol, "_ZN");
    while (*name) {
        size_t length = strcspn(name, ":");
        if (length + sizeof "255E" > MANGLED_NAME_MAX - used)
            return false;
        if (length > 0)
            used += (size_t)sprintf(symbol + used, "%zu%.*s", length, (int)length, name);
        name += length + strspn(name + length, ":");
    }
    memcpy(symbol + used, "E", sizeof "E");
    return true;
}

static c_type remember(reader *r, c_type type) {
    if (r->substitution_count == MAX_SUBSTITUTIONS)
        return give_up(r);
    r->substitutions[r->substitution_count++] = type;
    return type;
}

/* After S or T: "_" is the first entry, "0_" the second, and so on. */
static c_type read_reference(reader *r, const c_type *table, size_t count, int base) {
    size_t index = 0;
    if (*r->at != '_') {
        char *end = NULL;
        if (!isdigit((unsigned char)*r->at) && !isupper((unsigned char)*r->at))
            return give_up(r);
        index = strtoul(r->at, &end, base);
        if (index >= count)
            return give_up(r);
        index++;
        r->at = end;
    }
    return take(&r->at, '_') && index < count ? table[index] : give_up(r);
}

static c_type read_template_arg(reader *r) {
    if (!take(&r->at, 'L'))
        return read_type(r);
    (void)read_type(r);
    bool negative = take(&r->at, 'n');
    size_t digits = strspn(r->at, "0123456789abcdef");
    char value[24];
    (void)snprintf(value, sizeof value, "%s%.*s", negative ? "-" : "",
                   (int)(digits < 20 ? digits : 20), r->at);
    r->at += digits;
    return take(&r->at, 'E') ? c_type_named(value, 0) : give_up(r);
}

/* After I: the arguments of `template`, which is the kernel itself if `own`. */
static c_type read_instance(reader *r, c_type template, bool own) {
    char name[4 * sizeof template.name];
    size_t used = (size_t)sprintf(name, "%s<", template.name);
    size_t count = 0;
    for (; !r->failed && !take(&r->at, 'E'); count++) {
        c_type arg = read_template_arg(r);
        if (count == MAX_TEMPLATE_ARGS)
            return give_up(r);
        if (own)
            r->template_args[count] = arg;
        if (used < 2 * sizeof template.name)
            used += (size_t)sprintf(name + used, "%s%s", count ? "," : "", arg.name);
    }
    if (own)
        r->template_arg_count = count;
    memcpy(name + used, ">", sizeof ">");
    return c_type_named(name, 0);
}

/* One component of a name. `*fresh` tells whether it is yet to be remembered. */
static c_type read_component(reader *r, bool *fresh) {
    *fresh = true;
    if (take(&r->at, 'S') && !take(&r->at, 't')) {
        *fresh = false;
        return read_reference(r, r->substitutions, r->substitution_count, 36);
    }
    const char *word = NULL;
    take(&r->at, 'L');
    size_t length = take_identifier(&r->at, &word);
    if (length == 0)
        return give_up(r);
    char name[128];
    (void)snprintf(name, sizeof name, "%.*s", (int)length, word);
    return c_type_named(name, 0);
}

/* A class's name or, if `own`, the kernel's, which is the one name that is not remembered whole. */
static c_type read_name(reader *r, bool own) {
    bool nested = take(&r->at, 'N');
    bool fresh = false;
    c_type type;
    do {
        if (fresh)
            remember(r, type);
        type = read_component(r, &fresh);
        if (take(&r->at, 'I')) {
            if (fresh)
                remember(r, type);
            type = read_instance(r, type, own);
            fresh = true;
        }
    } while (nested && !r->failed && !take(&r->at, 'E'));
    return fresh && !own ? remember(r, type) : type;
}

static bool read_builtin(reader *r, c_type *type) {
    static const struct {
        const char *name;
        yoke_type type;
        char code;
    } builtins[] = {
        {"void", YOKE_UNKNOWN, 'v'},
        {"bool", YOKE_BOOL, 'b'},
        {"char", YOKE_I8, 'c'},
        {"signed char", YOKE_I8, 'a'},
        {"unsigned char", YOKE_U8, 'h'},
        {"short", YOKE_I16, 's'},
        {"unsigned short", YOKE_U16, 't'},
        {"int", YOKE_I32, 'i'},
        {"unsigned int", YOKE_U32, 'j'},
        {"long", YOKE_I64, 'l'},
        {"unsigned long", YOKE_U64, 'm'},
        {"long long", YOKE_I64, 'x'},
        {"float", YOKE_F32, 'f'},
        {"unsigned long long", YOKE_U64, 'y'},
        {"double", YOKE_F64, 'd'},
    };
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (take(&r->at, builtins[i].code)) {
            *type = c_type_scalar(builtins[i].name, builtins[i].type);
            type->flags = builtins[i].code == 'c' ? YOKE_PARAM_SIGNLESS : 0;
            return true;
        }
    }
    return false;
}

static c_type read_compound(reader *r) {
    size_t qualifiers = strspn(r->at, "rVK");
    if (qualifiers > 0) {
        r->at += qualifiers;
        bool is_const = r->at[-1] == 'K';
        c_type type = read_type(r);
        return remember(r, is_const ? c_type_const(type) : type);
    }
    if (take(&r->at, 'P'))
        return remember(r, c_type_pointer(read_type(r)));
    if (take(&r->at, 'T'))
        return remember(r, read_reference(r, r->template_args, r->template_arg_count, 10));
    if (take(&r->at, 'A')) {
        /* A pointer to rows takes a buffer of their elements. */
        r->at += strspn(r->at, "0123456789");
        return take(&r->at, '_') ? remember(r, read_type(r)) : give_up(r);
    }
    return read_name(r, false);
}

static c_type read_type(reader *r) {
    c_type type;
    if (read_builtin(r, &type))
        return type;
    if (r->depth == MAX_DEPTH)
        return give_up(r);
    r->depth++;
    type = read_compound(r);
    r->depth--;
    return type;
}

/* Leaves `r` at the first parameter. */
static void start(reader *r, const char *symbol) {
    *r = (reader){.at = symbol + strlen("_Z")};
    (void)read_name(r, true);
    if (r->template_arg_count > 0)
        (void)read_type(r); /* a template's symbol spells its result too */
}

static bool agrees(reader *r, const signature *kernel) {
    start(r, kernel->entry);
    for (size_t i = 0; i < kernel->param_count; i++) {
        c_type type = read_type(r);
        if (r->failed || !c_type_fits(&type, &kernel->params[i]))
            return false;
    }
    return *r->at == '\0';
}

bool mangled_describe(signature_list *list, signature *kernel) {
    reader r;
    if (!text_starts(kernel->entry, "_Z") || !agrees(&r, kernel))
        return true;
    start(&r, kernel->entry);
    for (size_t i = 0; i < kernel->param_count; i++) {
        c_type type = read_type(&r);
        if (!c_type_apply(&type, list, &kernel->params[i]))
            return false;
    }
    return true;
}
