/* The user's own C as an operation: map, reduce and scan. */
#include "arrays.h"
#include "common/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { TITLE_BYTES = 48 };

/* It lasts as long as the context, since cells and the keys of kernels point to its operation. */
typedef struct user_code {
    struct user_code *next;
    operation op;
    bool compiles;
    char function[24], title[TITLE_BYTES + 8];
} user_code;

static bool is_word_character(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter & 0x80;
}

static bool has_return(const char *code) {
    for (const char *at = code; (at = strstr(at, "return")); at++)
        if ((at == code || !is_word_character(at[-1])) && !is_word_character(at[strlen("return")]))
            return true;
    return false;
}

/* On one line, in quotes, and cut short. */
static void write_title(char *title, const char *code) {
    size_t size = 0;
    title[size++] = '"';
    for (; *code && size < TITLE_BYTES; code++)
        if (isgraph((unsigned char)*code) || (size > 1 && title[size - 1] != ' '))
            title[size++] = isgraph((unsigned char)*code) ? *code : ' ';
    (void)stpcpy(title + size, *code ? "...\"" : "\"");
}

/* `rest` is the function from its parameters on. Its name follows from its text, so that the disk
 * cache knows it again in another run. */
static user_code *intern(call *c, const char *code, yoke_type type, const text *rest,
                         size_t arity) {
    char function[24];
    (void)snprintf(function, sizeof function, "code_%016" PRIx64,
                   (uint64_t)XXH3_64bits_withSeed(rest->data, rest->size, type));
    user_code *self = c->engine->user_codes;
    while (self && strcmp(self->function, function) != 0)
        self = self->next;
    if (self)
        return self;
    self = arena_array(&c->engine->memory, 1, sizeof *self);
    const char *definition =
        arena_format(&c->engine->memory, "#line 1 \"operands\"\nFUNCTION %s %s%s",
                     type == YOKE_BOOL ? "bool" : element_of(type)->c_name, function, rest->data);
    if (!self || !definition)
        return FAIL(c, YOKE_ERROR_HOST_MEMORY, "out of host memory");
    memcpy(self->function, function, sizeof function);
    write_title(self->title, code);
    self->op = (operation){.name = self->title, .arity = (unsigned)arity, .definition = definition};
    for (size_t i = 0; i < KINDS; i++)
        self->op.code[i] = self->function;
    self->next = c->engine->user_codes;
    return c->engine->user_codes = self;
}

static user_code *define(call *c, const char *code, yoke_type type, const char *const *names,
                         const yoke_type *types, size_t count) {
    if (!code)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "%s: the code is NULL", c->name);
    text rest = {0};
    for (size_t i = 0; i < count; i++)
        text_add(&rest, "%s%s %s", i ? ", " : "(", element_of(types[i])->c_name, names[i]);
    /* The code starts a line and ends one, so columns are the user's and a comment can end it. */
    size_t size = strlen(code);
    bool statements = has_return(code);
    while (!statements && size && (code[size - 1] == ';' || isspace((unsigned char)code[size - 1])))
        size--;
    text_add(&rest, ") {%s\n#line 1 \"code\"\n", statements ? "" : " return (");
    text_append(&rest, code, size);
    /* C leaves the result undefined where statements end with no return, and need not object. */
    static const char *const nothing[KINDS] = {"0", "0", "NAN", "NAN, NAN"};
    if (statements)
        text_add(&rest, "\n%s no_result_ = {%s}; return no_result_;}\n", element_of(type)->c_name,
                 nothing[kind_of(type)]);
    else
        text_put(&rest, "\n);}\n");
    user_code *made = rest.failed ? FAIL(c, YOKE_ERROR_HOST_MEMORY, "out of host memory")
                                  : intern(c, code, type, &rest, count);
    text_free(&rest);
    return made;
}

/* NVIDIA's OpenCL compiler ignores #line, but like the others quotes the line at fault. This is the
 * number of the first line of the code that the log quotes, or 0. */
static int find_quoted_line(const char *code, const char *log) {
    for (int line = 1; *code; line++) {
        size_t length = strcspn(code, "\n");
        for (const char *at = log; length && (at = strchr(at, '\n')); at++)
            if (strncmp(at + 1, code, length) == 0 && (!at[1 + length] || at[1 + length] == '\n'))
                return line;
        code += length + (code[length] != '\0');
    }
    return 0;
}

static void blame_code(call *c, const char *code) {
    if (c->status != YOKE_ERROR_BUILD || !code)
        return;
    char place[32] = "";
    int line = find_quoted_line(code, yoke_last_error());
    if (line)
        (void)snprintf(place, sizeof place, " (at code:%d)", line);
    c->status = error_wrap(c->status, "the code \"%.400s\" does not compile%s: %s", code, place,
                           yoke_last_error());
}

static bool check_name(call *c, const char *const *names, size_t index) {
    const char *name = names[index];
    bool valid = name && *name && !isdigit((unsigned char)*name);
    for (const char *at = name; valid && *at; at++)
        valid = is_word_character(*at);
    if (!valid)
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "each operand of a map needs a name that C takes, got '%s'", name ? name : "");
    for (size_t i = 0; i < index; i++)
        if (strcmp(names[i], name) == 0)
            call_fail(c, YOKE_ERROR_ARGUMENT, "two operands are called '%s'", name);
    return !c->status;
}

/* The C type of a number in the user's code. An integer stays an integer if some operand is an
 * array of integers, and otherwise becomes a real. */
static yoke_type number_type(const term *operands, size_t count, number value, yoke_type common) {
    number converted;
    if (value.kind == KIND_BOOL)
        return YOKE_BOOL;
    for (size_t i = 0; i < count && value.kind == KIND_INTEGER; i++) {
        yoke_type own = operands[i].array ? operands[i].array->type : common;
        if (kind_of(own) == KIND_INTEGER)
            return !number_convert(value, own, &converted)     ? own
                   : value.negative || value.bits <= INT64_MAX ? YOKE_I64
                                                               : YOKE_U64;
    }
    return value.kind == KIND_COMPLEX ? common : element_of(common)->part;
}

static array *map(call *c, target *place, const char *code, const yoke_arg *args, size_t count,
                  yoke_type type) {
    term operands[MAX_OPERANDS];
    const char *names[MAX_OPERANDS];
    yoke_type types[MAX_OPERANDS];
    array *inputs[MAX_OPERANDS];
    if (count > MAX_OPERANDS)
        return FAIL(c, YOKE_ERROR_ARGUMENT, "a map takes %d operands at most, got %zu",
                    MAX_OPERANDS, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = ((const yoke_arg *)abi_element(args, i))->name;
        if (!call_term(c, abi_element(args, i), &operands[i]) || !check_name(c, names, i))
            return NULL;
    }
    yoke_type common = terms_promote(c, place, operands, count);
    if (!common || !call_check_type(c, place, type = type ? type : common))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        types[i] = operands[i].array ? operands[i].array->type
                                     : number_type(operands, count, operands[i].number, common);
        inputs[i] = term_as(c, place, operands[i], types[i]);
    }
    user_code *own = define(c, code, type, names, types, count);
    array *made = own ? array_lazy(c, &own->op, type, inputs, count) : NULL;
    if (made && !own->compiles && cell_is_computed(made->cell))
        own->compiles = array_store(c, NULL, made, YOKE_WRITE);
    blame_code(c, code);
    return made;
}

yoke_status yoke_array_map(const char *code, const yoke_arg *operands, size_t count, yoke_type type,
                           yoke_array **result) {
    call c;
    target *place = call_begin_among(&c, operands, count, __func__);
    return call_return(&c, place ? map(&c, place, code, operands, count, type) : NULL, result);
}

static bool define_combiner(call *c, const char *code, const yoke_arg *identity, const array *self,
                            combiner *how) {
    static const char *const names[] = {"a", "b"};
    number given;
    if (!self || !call_number(c, identity, "the identity", &given))
        return false;
    yoke_status status = number_convert(given, self->type, &how->identity);
    if (status)
        call_fail(c, status, "the identity %s does not fit %s", number_spell(given).text,
                  yoke_type_name(self->type));
    const user_code *own =
        define(c, code, self->type, names, (yoke_type[]){self->type, self->type}, 2);
    how->op = own ? &own->op : NULL;
    return !c->status;
}

yoke_status yoke_array_reduce_with(const char *code, const yoke_arg *identity, yoke_array *handle,
                                   const yoke_reduce_params *given, yoke_array **result) {
    call c;
    reduce_request asked;
    combiner how = {.title = "reduce", .commutes = true};
    array *self = reduce_begin(&c, handle, __func__, given, YOKE_KEEP_AXES, &asked), *made = NULL;
    if (define_combiner(&c, code, identity, self, &how))
        made = array_fold(&c, self, asked.axes, &how, false);
    blame_code(&c, code);
    return reduce_return(&c, made, &asked, result);
}

yoke_status yoke_array_scan_with(const char *code, const yoke_arg *identity, yoke_array *handle,
                                 const yoke_reduce_params *given, yoke_array **result) {
    call c;
    reduce_request asked;
    combiner how = {.title = "scan"};
    array *self = reduce_begin(&c, handle, __func__, given, YOKE_INCLUDE_INITIAL, &asked),
          *made = NULL;
    if (define_combiner(&c, code, identity, self, &how))
        made = array_scan_as_asked(&c, self, &how, &asked);
    blame_code(&c, code);
    return call_return(&c, made, result);
}
