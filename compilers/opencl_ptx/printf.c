/* OpenCL C's printf on CUDA's vprintf, which has no vectors and takes its values in a buffer. Each
 * call gets a function in OpenCL C that fills such a buffer. A format that does not suit its
 * arguments is an error of the build. */
#include "steps.h"

#include "common/words.h"
#include <stdlib.h>

/* vprintf takes no more values than this, so a longer printf becomes several. */
enum { MAX_VALUES = 32 };

/* One printf. The parameters of its function are a0, the format, then a1, a2, ... */
typedef struct call {
    const char *arguments; /* in the IR, at the comma before the next */
    int argument_count;
    text *out;
    text format;     /* of the vprintf under way */
    int value_count; /* likewise */
    int buffer_bytes;
    const char *error;
} call;

typedef enum value_kind { OTHER, INTEGER, REAL, POINTER } value_kind;

typedef struct value {
    int argument;
    span ir_type;
    value_kind kind;
    const char *type; /* in OpenCL C, of one component */
    int width;        /* of a vector, or 0 */
} value;

typedef struct conversion {
    span style; /* flags, width and precision */
    int width;  /* of a vector, or 0 */
    int bits;   /* that the length modifier gives an integer */
    char letter;
} conversion;

const char *printf_arguments(const ir_module *module, size_t index) {
    const char *line = module->lines[index];
    if (line[0] != ' ')
        return NULL;
    const char *after = ir_field(ir_field(line, "call "), ", ...) @printf(");
    return *after ? after - 1 : NULL;
}

static void read_type(value *of) {
    static const struct {
        const char *part; /* of the type in the IR */
        value_kind kind;
        const char *type;
    } types[] = {{"addrspace(1)", POINTER, "global void *"},
                 {"addrspace(3)", POINTER, "local void *"},
                 {"addrspace(4)", POINTER, "constant void *"},
                 {"ptr", POINTER, "void *"},
                 {"*", POINTER, "void *"},
                 {"i8", INTEGER, "char"},
                 {"i16", INTEGER, "short"},
                 {"i32", INTEGER, "int"},
                 {"i64", INTEGER, "long"},
                 {"float", REAL, "float"},
                 {"double", REAL, "double"}};
    for (size_t i = 0; i < COUNT_OF(types) && !of->type; i++) {
        if (span_find(of->ir_type, types[i].part)) {
            of->kind = types[i].kind;
            of->type = types[i].type;
        }
    }
    if (of->ir_type.start[0] == '<' && of->kind != POINTER)
        of->width = (int)strtol(of->ir_type.start + 1, NULL, 10);
}

static bool next_value(call *in, value *next) {
    span argument;
    if (!ir_next_item(&in->arguments, &argument))
        return false;
    *next = (value){.argument = in->argument_count++};
    const char *end = span_find(argument, " noundef ");
    if (end && !span_find(argument, " byval(")) {
        next->ir_type = span_between(argument.start, end);
        read_type(next);
    }
    return true;
}

/* An integer is cut to its conversion's own width, and then extended to 64 bits. */
static void store(call *in, value from, int component, conversion as) {
    int bytes = as.letter == 'c' ? 4 : 8;
    int offset = (in->buffer_bytes + bytes - 1) / bytes * bytes;
    const char *sign = strchr("di", as.letter) ? "" : "u";
    const char *cut = as.bits == 8    ? "char"
                      : as.bits == 16 ? "short"
                      : as.bits == 32 ? "int"
                                      : "long";
    if (as.letter == 's')
        text_add(in->out, "*(const char **)(values + %d) = generic_address(", offset);
    else if (strchr("diouxXcp", as.letter))
        text_add(in->out, "*(%s *)(values + %d) = (%s%s)(%s%s)(", bytes == 4 ? "int" : "long",
                 offset, sign, cut, from.kind == INTEGER ? sign : "",
                 from.kind == INTEGER ? from.type : "long");
    else
        text_add(in->out, "*(double *)(values + %d) = (", offset);
    text_add(in->out, "a%d", from.argument);
    if (from.width)
        text_add(in->out, "[%d]", component);
    text_put(in->out, ");\n");
    in->buffer_bytes = offset + bytes;
    in->value_count++;
}

static void flush(call *in) {
    text_put(in->out, "result = vprintf(generic_address(\"");
    for (size_t i = 0; i < in->format.size; i++)
        text_add(in->out, "\\%03o", (unsigned char)in->format.data[i]);
    text_put(in->out, "\"), values);\n");
    in->format.size = 0;
    in->value_count = in->buffer_bytes = 0;
}

/* From just past a % to past its conversion, whose letter is NUL if it is none. */
static const char *read_conversion(const char *at, conversion *found) {
    *found = (conversion){.style = {at, (int)strspn(at, "-+ #0123456789.*")}, .bits = 32};
    at += found->style.length;
    if (*at == 'v') {
        char *end = NULL;
        long width = strtol(at + 1, &end, 10);
        found->width = width >= 2 && width <= 16 ? (int)width : -1;
        at = end;
    }
    span length = {at, (int)strspn(at, "hlz")};
    at += length.length;
    if (length.length && !span_is(length, "hl"))
        found->bits = span_is(length, "hh") ? 8 : span_is(length, "h") ? 16 : 64;
    if (!*at || !strchr("diouxXfFeEgGaAcsp", *at))
        return at;
    found->letter = *at;
    if (*at == 'p')
        found->bits = 64;
    return at + 1;
}

static bool suits(value given, conversion as) {
    if (given.kind == OTHER || given.width != as.width)
        return false;
    bool is_address = given.kind == POINTER;
    return as.letter == 's' ? is_address : !is_address || strchr("diouxXp", as.letter);
}

static bool take_value(call *in, conversion as, value *taken) {
    if (!next_value(in, taken))
        in->error = "printf has fewer arguments than its format has conversions";
    else if (!suits(*taken, as))
        in->error = "printf has an argument that does not suit its conversion";
    return !in->error;
}

static void convert(call *in, conversion as) {
    static const conversion star = {.letter = 'c', .bits = 32};
    value stars[2];
    int star_count = 0;
    for (int i = 0; i < as.style.length && star_count < 2; i++)
        if (as.style.start[i] == '*' && !take_value(in, star, &stars[star_count++]))
            return;
    value given;
    if (!take_value(in, as, &given))
        return;
    for (int component = 0; component == 0 || component < as.width; component++) {
        if (in->value_count + star_count >= MAX_VALUES)
            flush(in);
        text_add(&in->format, "%s%%%.*s%s%c", component ? "," : "", SPAN(as.style),
                 strchr("diouxX", as.letter) ? "ll" : "", as.letter);
        for (int i = 0; i < star_count; i++)
            store(in, stars[i], 0, star);
        store(in, given, component, as);
    }
}

static void print_literal(call *in, const char *format) {
    while (*format && !in->error) {
        size_t plain = text_starts(format, "%%") ? 2 : strcspn(format, "%");
        text_append(&in->format, format, plain);
        format += plain;
        if (plain)
            continue;
        conversion as;
        format = read_conversion(format + 1, &as);
        if (as.letter)
            convert(in, as);
        else
            in->error = "printf's format has a conversion that OpenCL C does not know";
    }
    flush(in);
}

/* A format that is chosen as the kernel runs reaches vprintf as it is, with C's promotions. */
static void print_computed(call *in) {
    for (value given; !in->error && next_value(in, &given);) {
        conversion as = {.letter = 'f', .bits = 64};
        if (given.kind == POINTER)
            as.letter = 's';
        else if (given.kind == INTEGER)
            as.letter = strcmp(given.type, "long") == 0 ? 'd' : 'c';
        if (!suits(given, as) || in->value_count == MAX_VALUES)
            in->error = "printf needs a literal format to print vectors or more than 32 values";
        else
            store(in, given, 0, as);
    }
    text_put(in->out, "result = vprintf(generic_address(a0), values);\n");
}

/* The definition of the string that the first argument points to the start of, or NULL. */
static const char *literal_of(const ir_module *module, const char *arguments) {
    span first;
    if (!ir_next_item(&arguments, &first) || !span_find(first, "@") ||
        (span_find(first, "getelementptr") && !span_find(first, ", i64 0, i64 0)")))
        return NULL;
    const ir_symbol *variable = ir_find(module, ir_next_name(first.start));
    const char *string = variable ? ir_field(module->lines[variable->line], " x i8] c") : "";
    return *string ? string : NULL;
}

static void declare(call in, size_t line, text *ir, const char **error) {
    text_add(ir, "declare i32 @yoke_printf_%zu(", line);
    text_add(in.out, "int yoke_printf_%zu(", line);
    for (value each; next_value(&in, &each);) {
        if (each.kind == OTHER) {
            *error = "printf cannot take a struct";
            return;
        }
        const char *comma = each.argument ? ", " : "";
        text_add(ir, "%s%.*s", comma, SPAN(each.ir_type));
        /* A precision of 0 prints no digit for a width of 0. */
        text_add(in.out, "%s%s%.0d a%d", comma, each.type, each.width, each.argument);
    }
    text_put(ir, ")\n");
    text_put(in.out, ")");
}

static void define(const ir_module *module, call *in) {
    text_add(in->out, " {\nchar values[%d] __attribute__((aligned(8)));\nint result;\n",
             8 * MAX_VALUES);
    const char *literal = literal_of(module, in->arguments);
    (void)next_value(in, &(value){0});
    text format = {0};
    ir_string(literal ? literal : "", &format);
    if (literal)
        print_literal(in, text_string(&format));
    else
        print_computed(in);
    in->out->failed |= format.failed || in->format.failed;
    text_free(&format);
    text_free(&in->format);
    /* vprintf gives a count or something negative, and OpenCL's printf 0 or -1. */
    text_put(in->out, "return result < 0 ? -1 : 0;\n}\n");
}

void printf_write(const ir_module *module, text *ir, text *source, text *errors) {
    for (size_t i = 0; i < module->line_count; i++) {
        call in = {.arguments = printf_arguments(module, i), .out = source};
        if (!in.arguments)
            continue;
        declare(in, i, ir, &in.error);
        define(module, &in);
        if (in.error) {
            ir_place(module, module->lines[i], errors);
            text_add(errors, "error: %s\n", in.error);
        }
    }
}
