#include "printf.h"

#include <stdlib.h>
#include <string.h>

/* vprintf takes no more values than this, so a longer printf becomes several. */
enum { MAX_VALUES = 32 };

/* One printf on its way to IR. Its parameters are %a0, the format, then %a1, %a2, ... */
typedef struct call {
    size_t line;
    const char *arguments; /* at the comma before the next */
    int argument_count;
    clc_text *out;
    clc_text *constants;
    clc_text format; /* of the vprintf under way */
    int value_count; /* likewise */
    int buffer_bytes;
    int name; /* the newest IR value is %vNAME */
    const char *error;
} call;

typedef struct value {
    int argument;
    clc_span type;
    int width;       /* of a vector, or 0 */
    clc_span scalar; /* the type of one component */
} value;

typedef struct conversion {
    clc_span style; /* flags, width and precision */
    int width;      /* of a vector, or 0 */
    int bits;       /* that the length modifier gives an integer */
    char letter;
} conversion;

const char *clc_printf_arguments(const ir_module *module, size_t index) {
    const char *line = module->lines[index];
    if (line[0] != ' ')
        return NULL;
    const char *after = clc_ir_field(clc_ir_field(line, "call "), ", ...) @printf(");
    return *after ? after - 1 : NULL;
}

static clc_span type_of(clc_span argument) {
    const char *end = clc_span_find(argument, " noundef ");
    return end && !clc_span_find(argument, " byval(") ? clc_span_between(argument.start, end)
                                                      : (clc_span){"", 0};
}

static bool is_pointer(clc_span type) {
    return clc_starts(type.start, "ptr") || clc_span_find(type, "*");
}

static bool next_value(call *in, value *next) {
    clc_span argument;
    if (!clc_ir_next_item(&in->arguments, &argument))
        return false;
    *next = (value){.argument = in->argument_count++, .type = type_of(argument)};
    next->scalar = next->type;
    const char *times = clc_span_find(next->type, " x ");
    const char *end = next->type.start + next->type.length;
    if (next->type.start[0] == '<' && times && end[-1] == '>') {
        next->width = (int)strtol(next->type.start + 1, NULL, 10);
        next->scalar = clc_span_between(times + strlen(" x "), end - 1);
    }
    return true;
}

/* Applies an instruction such as "sext" to the newest value. */
static void cast(call *in, const char *operation, clc_span *type, const char *to) {
    if (clc_span_is(*type, to))
        return;
    clc_text_print(in->out, "  %%v%d = %s %.*s %%v%d to %s\n", in->name + 1, operation,
                   CLC_SPAN(*type), in->name, to);
    in->name++;
    *type = clc_span_between(to, to + strlen(to));
}

static void pick(call *in, value from, int component) {
    in->name++;
    if (from.width)
        clc_text_print(in->out, "  %%v%d = extractelement %.*s %%a%d, i32 %d\n", in->name,
                       CLC_SPAN(from.type), from.argument, component);
    else
        clc_text_print(in->out, "  %%v%d = freeze %.*s %%a%d\n", in->name, CLC_SPAN(from.type),
                       from.argument);
}

static void to_generic_pointer(call *in, clc_span *type) {
    cast(in, clc_span_find(*type, "addrspace") ? "addrspacecast" : "bitcast", type, "i8*");
}

/* Whatever it was, an integer leaves as its conversion's own width extended to 64 bits. */
static void to_integer(call *in, clc_span *type, conversion as) {
    const char *extend = strchr("di", as.letter) ? "sext" : "zext";
    cast(in,
         is_pointer(*type)       ? "ptrtoint"
         : type->start[0] == 'i' ? extend
                                 : "fptosi",
         type, "i64");
    cast(in, "trunc", type,
         as.bits == 8    ? "i8"
         : as.bits == 16 ? "i16"
         : as.bits == 32 ? "i32"
                         : "i64");
    cast(in, extend, type, "i64");
}

static void store(call *in, value from, int component, conversion as) {
    clc_span type = from.scalar;
    pick(in, from, component);
    if (as.letter == 's')
        to_generic_pointer(in, &type);
    else if (strchr("diouxXcp", as.letter))
        to_integer(in, &type, as);
    else
        cast(in, type.start[0] == 'i' ? "sitofp" : "fpext", &type, "double");
    int bytes = as.letter == 'c' ? 4 : 8;
    if (bytes == 4)
        cast(in, "trunc", &type, "i32");
    int offset = (in->buffer_bytes + bytes - 1) / bytes * bytes;
    clc_text_print(in->out,
                   "  %%byte%d = getelementptr i8, i8* %%buffer, i32 %d\n"
                   "  %%slot%d = bitcast i8* %%byte%d to %.*s*\n"
                   "  store %.*s %%v%d, %.*s* %%slot%d\n",
                   in->name, offset, in->name, in->name, CLC_SPAN(type), CLC_SPAN(type), in->name,
                   CLC_SPAN(type), in->name);
    in->buffer_bytes = offset + bytes;
    in->value_count++;
}

/* The newest value is the format, and then becomes what vprintf returned. */
static void call_vprintf(call *in) {
    clc_text_print(in->out, "  %%v%d = call i32 @vprintf(i8* %%v%d, i8* %%buffer)\n", in->name + 1,
                   in->name);
    in->name++;
    in->value_count = in->buffer_bytes = 0;
}

static void flush(call *in) {
    size_t size = in->format.size + 1;
    in->name++;
    clc_text_print(in->constants, "@yoke.format.%zu.%d = internal addrspace(1) constant ", in->line,
                   in->name);
    clc_text_print(in->constants, "[%zu x i8] c\"", size);
    for (size_t i = 0; i < in->format.size; i++)
        clc_text_print(in->constants, "\\%02X", (unsigned char)in->format.data[i]);
    clc_text_print(in->constants, "\\00\"\n");
    clc_text_print(in->out,
                   "  %%v%d = addrspacecast [%zu x i8] addrspace(1)* @yoke.format.%zu.%d to i8*\n",
                   in->name, size, in->line, in->name);
    in->format.size = 0;
    call_vprintf(in);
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
    clc_span length = {at, (int)strspn(at, "hlz")};
    at += length.length;
    if (length.length && !clc_span_is(length, "hl"))
        found->bits = clc_span_is(length, "hh") ? 8 : clc_span_is(length, "h") ? 16 : 64;
    if (!*at || !strchr("diouxXfFeEgGaAcsp", *at))
        return at;
    found->letter = *at;
    if (*at == 'p')
        found->bits = 64;
    return at + 1;
}

static bool suits(value given, conversion as) {
    if (!given.type.length || given.width != as.width)
        return false;
    bool is_address = is_pointer(given.scalar);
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
        clc_text_print(&in->format, "%s%%%.*s%s%c", component ? "," : "", CLC_SPAN(as.style),
                       strchr("diouxX", as.letter) ? "ll" : "", as.letter);
        for (int i = 0; i < star_count; i++)
            store(in, stars[i], 0, star);
        store(in, given, component, as);
    }
}

static void print_literal(call *in, const char *format) {
    while (*format && !in->error) {
        size_t plain = clc_starts(format, "%%") ? 2 : strcspn(format, "%");
        clc_text_add(&in->format, format, plain);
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
static void print_computed(call *in, value format) {
    for (value given; !in->error && next_value(in, &given);) {
        conversion as = {.letter = 'f', .bits = 64};
        if (is_pointer(given.type))
            as.letter = 's';
        else if (given.type.start[0] == 'i')
            as.letter = clc_span_is(given.type, "i64") ? 'd' : 'c';
        if (!suits(given, as) || in->value_count == MAX_VALUES)
            in->error = "printf needs a literal format to print vectors or more than 32 values";
        else
            store(in, given, 0, as);
    }
    pick(in, format, 0);
    to_generic_pointer(in, &format.type);
    call_vprintf(in);
}

/* The definition of the string that the first argument points to the start of, or NULL. */
static const char *literal_of(const ir_module *module, const char *arguments) {
    clc_span first;
    if (!clc_ir_next_item(&arguments, &first) || !clc_span_find(first, "@") ||
        (clc_span_find(first, "getelementptr") && !clc_span_find(first, ", i64 0, i64 0)")))
        return NULL;
    const ir_symbol *variable = clc_ir_symbol(module, clc_ir_next_name(first.start));
    const char *string = variable ? clc_ir_field(module->lines[variable->line], " x i8] c") : "";
    return *string ? string : NULL;
}

static void define(const ir_module *module, call *in) {
    clc_text_print(in->out, "define internal i32 @yoke.printf.%zu(", in->line);
    call listing = *in;
    for (value each; next_value(&listing, &each);) {
        if (!each.type.length)
            in->error = "printf cannot take a struct";
        clc_text_print(in->out, "%s%.*s %%a%d", each.argument ? ", " : "", CLC_SPAN(each.type),
                       each.argument);
    }
    clc_text_print(in->out, ") {\n  %%buffer = alloca i8, i32 %d, align 8\n", 8 * MAX_VALUES);

    const char *literal = literal_of(module, in->arguments);
    value format;
    if (!next_value(in, &format))
        return;
    clc_text text = {0};
    clc_ir_string(literal ? literal : "", &text);
    if (!literal)
        print_computed(in, format);
    else if (!text.failed)
        print_literal(in, text.data);
    in->out->failed |= text.failed || in->format.failed;
    clc_text_free(&text);
    clc_text_free(&in->format);
    /* vprintf gives a count or something negative, and OpenCL's printf 0 or -1. */
    clc_text_print(in->out, "  %%result = ashr i32 %%v%d, 31\n  ret i32 %%result\n}\n", in->name);
}

void clc_printf_define(const ir_module *module, clc_text *out, clc_text *errors) {
    clc_text constants = {0};
    clc_text_print(&constants, "declare i32 @vprintf(i8*, i8*)\n");
    bool prints = false;
    for (size_t i = 0; i < module->line_count; i++) {
        call in = {.line = i, .out = out, .constants = &constants};
        in.arguments = clc_printf_arguments(module, i);
        if (!in.arguments)
            continue;
        prints = true;
        define(module, &in);
        if (in.error) {
            clc_ir_place(module, module->lines[i], errors);
            clc_text_print(errors, "error: %s\n", in.error);
        }
    }
    out->failed |= constants.failed;
    if (prints)
        clc_text_add(out, constants.data, constants.size);
    clc_text_free(&constants);
}
