#include "ir.h"

#include "common/words.h"
#include <ctype.h>
#include <stdlib.h>

#define KERNEL_BODY "__clang_ocl_kern_imp_"

/* What must be assumed of inline assembly and of the hardware's own intrinsics. */
enum { UNKNOWN_TRAITS = IR_SEES_GROUP | IR_SYNCS | IR_ASKS_Y | IR_ASKS_Z };

static const struct {
    const char *name;
    unsigned traits;
} builtin_traits[] = {
    {"get_work_dim", IR_NEEDS_RANGE},
    {"get_global_id", IR_NEEDS_RANGE},
    {"get_global_size", IR_NEEDS_RANGE},
    {"get_global_offset", IR_NEEDS_RANGE},
    {"get_group_id", IR_NEEDS_RANGE | IR_SEES_GROUP},
    {"get_num_groups", IR_NEEDS_RANGE | IR_SEES_GROUP},
    {"get_local_id", IR_SEES_GROUP},
    {"get_local_size", IR_SEES_GROUP},
    {"barrier", IR_SEES_GROUP | IR_SYNCS},
    {"wait_group_events", IR_SEES_GROUP | IR_SYNCS},
    {"mem_fence", IR_SYNCS},
    {"read_mem_fence", IR_SYNCS},
    {"write_mem_fence", IR_SYNCS},
};

/* From an opening quote to the closing one, or to the line's last character. */
static const char *string_end(const char *quote) {
    const char *end = strchrnul(quote + 1, '"');
    return *end ? end : end - 1;
}

span ir_next_name(const char *line) {
    for (; *line && *line != '@'; line++)
        if (*line == '"')
            line = string_end(line);
    if (!*line++)
        return (span){NULL, 0};
    if (*line == '"')
        return span_between(line, string_end(line) + 1);
    const char *end = line;
    while ((isascii(*end) && isalnum(*end)) || (*end && strchr("_.$-", *end)))
        end++;
    return span_between(line, end);
}

span ir_plain_name(span name) {
    if (name.length < 3 || !text_starts(name.start, "_Z") || !isdigit((unsigned char)name.start[2]))
        return name;
    char *start = NULL;
    long length = strtol(name.start + 2, &start, 10);
    return length <= span_end(name) - start ? (span){start, (int)length} : name;
}

bool ir_next_item(const char **at, span *item) {
    const char *end = *at;
    if (!*end || !strchr("({, ", *end))
        return false;
    const char *start = end + 1 + (end[1] == ' ');
    int depth = 0;
    for (end = start; *end && (depth || !strchr(",)}", *end)); end++) {
        if (*end == '"')
            end = string_end(end);
        else
            depth += (strchr("([{<", *end) != NULL) - (strchr(")]}>", *end) != NULL);
    }
    *at = end;
    *item = span_between(start, end);
    return end > start;
}

const char *ir_field(const char *line, const char *key) {
    for (; *line; line++) {
        if (*line == *key && text_starts(line, key))
            return line + strlen(key);
        if (*line == '"')
            line = string_end(line);
    }
    return "";
}

size_t ir_node_number(const char *reference) {
    bool is_number = reference[0] == '!' && isdigit((unsigned char)reference[1]);
    return is_number ? strtoul(reference + 1, NULL, 10) : SIZE_MAX;
}

const char *ir_node(const ir_module *module, const char *reference) {
    size_t number = ir_node_number(reference);
    return number < module->line_count && module->nodes[number] ? module->nodes[number] : "";
}

void ir_string(const char *line, text *bytes) {
    const char *at = strchrnul(line, '"');
    for (at += *at != '\0'; *at && *at != '"'; at++) {
        char byte = *at;
        if (byte == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else if (byte == '\\' && at[1] == '\\') {
            at++;
        }
        if (!byte)
            return;
        text_append(bytes, &byte, 1);
    }
}

void ir_kernel_name(const ir_symbol *kernel, text *name) {
    text symbol = {0};
    if (kernel->name.start[0] == '"')
        ir_string(kernel->name.start, &symbol);
    else
        text_add(&symbol, "%.*s", SPAN(kernel->name));
    const char *whole = text_string(&symbol);
    text_put(name, whole + (text_starts(whole, KERNEL_BODY) ? strlen(KERNEL_BODY) : 0));
    name->failed |= symbol.failed;
    text_free(&symbol);
}

void ir_place(const ir_module *module, const char *instruction, text *place) {
    const char *location = ir_node(module, ir_field(instruction, "!dbg "));
    const char *scope = ir_node(module, ir_field(location, "scope: "));
    const char *file = ir_node(module, ir_field(scope, "file: "));
    if (!*file)
        return;
    ir_string(file, place);
    text_add(place, ":%lu: ", strtoul(ir_field(location, "line: "), NULL, 10));
}

ir_symbol *ir_find(const ir_module *module, span name) {
    return name.start ? name_table_find(&module->by_name, name) : NULL;
}

static bool cut_lines(ir_module *module, arena *pool, char *source) {
    size_t count = 1;
    for (const char *at = source; (at = strchr(at, '\n')); at++)
        count++;
    module->lines = arena_array(pool, count, sizeof *module->lines);
    module->nodes = arena_array(pool, count, sizeof *module->nodes);
    if (!module->lines || !module->nodes)
        return false;
    for (char *line; (line = strsep(&source, "\n"));)
        module->lines[module->line_count++] = line;
    return true;
}

static bool opens_symbol(const char *line) {
    return (line[0] == '@' || text_starts(line, "define ") || text_starts(line, "declare ")) &&
           ir_next_name(line).start;
}

static unsigned traits_of_builtin(span name) {
    if (span_find(name, "ocl_image") || span_is(name, "__translate_sampler_initializer"))
        return IR_USES_IMAGES;
    if (text_starts(name.start, "llvm.nvvm."))
        return UNKNOWN_TRAITS;
    span plain = ir_plain_name(name);
    if (plain.start == name.start) /* built-ins are overloaded, so this is the user's */
        return 0;
    if (span_find(plain, "_linear_id") || span_find(plain, "work_group_") ||
        span_find(plain, "sub_group_"))
        return IR_SEES_GROUP | IR_ASKS_Y | IR_ASKS_Z;
    for (size_t i = 0; i < COUNT_OF(builtin_traits); i++)
        if (span_is(plain, builtin_traits[i].name))
            return builtin_traits[i].traits;
    return 0;
}

static ir_symbol read_symbol(const ir_module *module, size_t index, bool has_stubs) {
    const char *line = module->lines[index];
    ir_symbol symbol = {.name = ir_next_name(line), .line = index, .end_line = index + 1};
    if (text_starts(line, "declare ")) {
        symbol.kind = IR_DECLARED;
        symbol.traits = traits_of_builtin(symbol.name);
    } else if (text_starts(line, "define ")) {
        symbol.kind = !*ir_field(line, "!kernel_arg_addr_space ")         ? IR_FUNCTION
                      : has_stubs && !span_find(symbol.name, KERNEL_BODY) ? IR_STUB
                                                                          : IR_KERNEL;
        while (symbol.end_line < module->line_count && module->lines[symbol.end_line][0] != '}' &&
               !opens_symbol(module->lines[symbol.end_line]))
            symbol.end_line++;
    }
    return symbol;
}

static bool index_lines(ir_module *module, arena *pool) {
    size_t count = 1;
    bool has_stubs = false;
    for (size_t i = 0; i < module->line_count; i++) {
        if (!opens_symbol(module->lines[i]))
            continue;
        count++;
        has_stubs |= span_find(ir_next_name(module->lines[i]), KERNEL_BODY) != NULL;
    }
    module->symbols = arena_array(pool, count, sizeof *module->symbols);
    if (!module->symbols)
        return false;
    for (size_t i = 0; i < module->line_count; i++) {
        const char *line = module->lines[i];
        if (ir_node_number(line) < module->line_count)
            module->nodes[ir_node_number(line)] = ir_field(line, " = ");
        if (!opens_symbol(line))
            continue;
        ir_symbol *symbol = &module->symbols[module->symbol_count++];
        *symbol = read_symbol(module, i, has_stubs);
        if (!name_table_add(&module->by_name, pool, symbol->name, symbol))
            return false;
    }
    return true;
}

/* The alignment that a load or store needs, if its pointer (the second operand) is not to private
 * memory. 0 for any other line. */
static unsigned shared_alignment(const char *line) {
    const char *pointer = ir_field(line, text_starts(line, "  store ") ? "store" : "= load");
    span operand;
    for (int i = 0; i < 2; i++)
        if (!ir_next_item(&pointer, &operand))
            return 0;
    if (!span_find(operand, "addrspace("))
        return 0;
    /* A private variable that holds a pointer, as clang 14 spells it. */
    if (span_find(operand, ")** "))
        return 0;
    return (unsigned)strtoul(ir_field(pointer, ", align "), NULL, 10);
}

static void note_own_traits(const ir_module *module, ir_symbol *function) {
    for (size_t i = function->line; i < function->end_line; i++) {
        const char *line = module->lines[i];
        if (strstr(line, "addrspace(3)"))
            function->traits |= IR_SEES_GROUP;
        if (*ir_field(line, " asm "))
            function->traits |= UNKNOWN_TRAITS;
        function->alignments |= shared_alignment(line);
    }
}

/* The dimensions that a call of get_global_id or its kin may ask about. */
static unsigned dimensions_asked(span callee) {
    span plain = ir_plain_name(callee);
    if (!span_is_one_of(plain, "get_global_id get_local_id get_group_id"))
        return 0;
    span argument = span_between(span_end(callee), strchrnul(span_end(callee), ')'));
    const char *space = memrchr(argument.start, ' ', (size_t)argument.length);
    span value = span_between(space ? space + 1 : argument.start, span_end(argument));
    return span_is(value, "0")   ? 0
           : span_is(value, "1") ? IR_ASKS_Y
           : span_is(value, "2") ? IR_ASKS_Z
                                 : IR_ASKS_Y | IR_ASKS_Z;
}

/* Returns whether the function gained anything. */
static bool inherit_traits(const ir_module *module, ir_symbol *function) {
    ir_symbol before = *function;
    for (size_t i = function->line + 1; i < function->end_line; i++) {
        span name = ir_next_name(module->lines[i]);
        for (; name.start; name = ir_next_name(span_end(name))) {
            ir_symbol *callee = ir_find(module, name);
            if (!callee)
                continue;
            callee->is_called = true;
            function->traits |= callee->traits | dimensions_asked(name);
            function->alignments |= callee->alignments;
        }
    }
    return function->traits != before.traits || function->alignments != before.alignments;
}

bool ir_read(ir_module *module, arena *pool, char *source) {
    if (!cut_lines(module, pool, source) || !index_lines(module, pool))
        return false;
    for (size_t i = 0; i < module->symbol_count; i++)
        if (module->symbols[i].kind >= IR_FUNCTION)
            note_own_traits(module, &module->symbols[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < module->symbol_count; i++)
            if (module->symbols[i].kind >= IR_FUNCTION)
                changed |= inherit_traits(module, &module->symbols[i]);
    }
    return true;
}
