#include "ir.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

clc_span clc_ir_next_name(const char *text) {
    for (; *text && *text != '@'; text++)
        if (*text == '"')
            text = string_end(text);
    if (!*text++)
        return (clc_span){NULL, 0};
    if (*text == '"')
        return clc_span_between(text, string_end(text) + 1);
    const char *end = text;
    while ((isascii(*end) && isalnum(*end)) || (*end && strchr("_.$-", *end)))
        end++;
    return clc_span_between(text, end);
}

clc_span clc_ir_plain_name(clc_span name) {
    if (name.length < 3 || !clc_starts(name.start, "_Z") || !isdigit((unsigned char)name.start[2]))
        return name;
    char *start = NULL;
    long length = strtol(name.start + 2, &start, 10);
    return length <= name.start + name.length - start ? (clc_span){start, (int)length} : name;
}

bool clc_ir_next_item(const char **at, clc_span *item) {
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
    *item = clc_span_between(start, end);
    return end > start;
}

const char *clc_ir_field(const char *line, const char *key) {
    for (; *line; line++) {
        if (*line == *key && clc_starts(line, key))
            return line + strlen(key);
        if (*line == '"')
            line = string_end(line);
    }
    return "";
}

static size_t node_number(const char *reference) {
    bool is_number = reference[0] == '!' && isdigit((unsigned char)reference[1]);
    return is_number ? strtoul(reference + 1, NULL, 10) : SIZE_MAX;
}

const char *clc_ir_node(const ir_module *module, const char *reference) {
    size_t number = node_number(reference);
    return number < module->line_count && module->nodes[number] ? module->nodes[number] : "";
}

void clc_ir_string(const char *text, clc_text *bytes) {
    clc_text_add(bytes, "", 0);
    text = strchrnul(text, '"');
    for (text += *text != '\0'; *text && *text != '"'; text++) {
        char byte = *text;
        if (byte == '\\' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            byte = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else if (byte == '\\' && text[1] == '\\') {
            text++;
        }
        if (!byte)
            return;
        clc_text_add(bytes, &byte, 1);
    }
}

void clc_ir_place(const ir_module *module, const char *instruction, clc_text *place) {
    const char *location = clc_ir_node(module, clc_ir_field(instruction, "!dbg "));
    const char *scope = clc_ir_node(module, clc_ir_field(location, "scope: "));
    const char *file = clc_ir_node(module, clc_ir_field(scope, "file: "));
    if (!*file)
        return;
    clc_ir_string(file, place);
    clc_text_print(place, ":%lu: ", strtoul(clc_ir_field(location, "line: "), NULL, 10));
}

static int compare_names(const void *left, const void *right) {
    clc_span a = (*(ir_symbol *const *)left)->name;
    clc_span b = (*(ir_symbol *const *)right)->name;
    return a.length != b.length ? a.length - b.length : memcmp(a.start, b.start, (size_t)a.length);
}

ir_symbol *clc_ir_symbol(const ir_module *module, clc_span name) {
    if (!name.start)
        return NULL;
    const ir_symbol *key = &(ir_symbol){.name = name};
    ir_symbol **found = bsearch(&key, module->by_name, module->symbol_count,
                                sizeof *module->by_name, compare_names);
    return found ? *found : NULL;
}

static bool cut_lines(char *text, ir_module *module) {
    size_t count = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        count++;
    module->lines = calloc(count, sizeof *module->lines);
    module->nodes = calloc(count, sizeof *module->nodes);
    if (!module->lines || !module->nodes)
        return false;
    for (char *line; (line = strsep(&text, "\n"));)
        module->lines[module->line_count++] = line;
    return true;
}

static bool opens_symbol(const char *line) {
    return (line[0] == '@' || clc_starts(line, "define ") || clc_starts(line, "declare ")) &&
           clc_ir_next_name(line).start;
}

static unsigned traits_of_builtin(clc_span name) {
    if (clc_span_find(name, "ocl_image") || clc_span_is(name, "__translate_sampler_initializer"))
        return IR_USES_IMAGES;
    if (clc_starts(name.start, "llvm.nvvm."))
        return IR_SEES_GROUP | IR_SYNCS;
    clc_span plain = clc_ir_plain_name(name);
    if (plain.start == name.start) /* built-ins are overloaded, so this is the user's */
        return 0;
    for (size_t i = 0; i < sizeof builtin_traits / sizeof *builtin_traits; i++)
        if (clc_span_is(plain, builtin_traits[i].name))
            return builtin_traits[i].traits;
    return 0;
}

static ir_symbol read_symbol(const ir_module *module, size_t index) {
    const char *line = module->lines[index];
    ir_symbol symbol = {.name = clc_ir_next_name(line), .line = index, .end_line = index + 1};
    if (clc_starts(line, "declare ")) {
        symbol.kind = IR_DECLARED;
        symbol.traits = traits_of_builtin(symbol.name);
    } else if (clc_starts(line, "define ")) {
        symbol.kind = *clc_ir_field(line, " spir_kernel ") ? IR_KERNEL : IR_FUNCTION;
        while (symbol.end_line < module->line_count && module->lines[symbol.end_line][0] != '}' &&
               !opens_symbol(module->lines[symbol.end_line]))
            symbol.end_line++;
    }
    return symbol;
}

static bool index_lines(ir_module *module) {
    size_t count = 1;
    for (size_t i = 0; i < module->line_count; i++)
        count += opens_symbol(module->lines[i]);
    module->symbols = calloc(count, sizeof *module->symbols);
    module->by_name = calloc(count, sizeof *module->by_name);
    if (!module->symbols || !module->by_name)
        return false;
    for (size_t i = 0; i < module->line_count; i++) {
        const char *line = module->lines[i];
        if (node_number(line) < module->line_count)
            module->nodes[node_number(line)] = clc_ir_field(line, " = ");
        if (!opens_symbol(line))
            continue;
        module->symbols[module->symbol_count] = read_symbol(module, i);
        module->by_name[module->symbol_count] = &module->symbols[module->symbol_count];
        module->symbol_count++;
    }
    qsort(module->by_name, module->symbol_count, sizeof *module->by_name, compare_names);
    return true;
}

/* That of a load or store whose pointer, its second operand, is not private; else 0. */
static unsigned shared_alignment(const char *line) {
    const char *pointer = clc_ir_field(line, clc_starts(line, "  store ") ? "store" : "= load");
    clc_span operand;
    for (int i = 0; i < 2; i++)
        if (!clc_ir_next_item(&pointer, &operand))
            return 0;
    if (!clc_span_find(operand, "addrspace("))
        return 0;
    /* A private variable that holds a pointer, as clang 14 spells it. */
    if (clc_span_find(operand, ")** "))
        return 0;
    return (unsigned)strtoul(clc_ir_field(pointer, ", align "), NULL, 10);
}

static void note_own_traits(const ir_module *module, ir_symbol *function) {
    for (size_t i = function->line; i < function->end_line; i++) {
        const char *line = module->lines[i];
        if (strstr(line, "addrspace(3)"))
            function->traits |= IR_SEES_GROUP;
        if (*clc_ir_field(line, " asm "))
            function->traits |= IR_SEES_GROUP | IR_SYNCS;
        function->alignments |= shared_alignment(line);
    }
}

/* Returns whether the function gained anything. */
static bool inherit_traits(const ir_module *module, ir_symbol *function) {
    ir_symbol before = *function;
    for (size_t i = function->line + 1; i < function->end_line; i++) {
        clc_span name = clc_ir_next_name(module->lines[i]);
        for (; name.start; name = clc_ir_next_name(name.start + name.length)) {
            ir_symbol *callee = clc_ir_symbol(module, name);
            if (!callee)
                continue;
            callee->is_called = true;
            function->traits |= callee->traits;
            function->alignments |= callee->alignments;
        }
    }
    return function->traits != before.traits || function->alignments != before.alignments;
}

bool clc_ir_read(char *text, ir_module *module) {
    *module = (ir_module){0};
    if (!cut_lines(text, module) || !index_lines(module))
        return false;
    for (size_t i = 0; i < module->symbol_count; i++)
        if (module->symbols[i].kind >= IR_FUNCTION)
            note_own_traits(module, &module->symbols[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < module->symbol_count; i++)
            changed |= inherit_traits(module, &module->symbols[i]);
    }
    return true;
}

void clc_ir_free(ir_module *module) {
    free(module->lines);
    free(module->nodes);
    free(module->symbols);
    free(module->by_name);
}
