/* A unit as text, for tests and for whoever changes a pass. */
#include "unit.h"

#include <inttypes.h>

static const char *const type_names[SCALAR_COUNT] = {"void", "bool", "i8",  "i16",   "i32",
                                                     "i64",  "f32",  "f64", "local", "private"};

static void print_value(const unit *u, value id, text *out) {
    const value_info *info = &VALUE(u, id);
    if (info->kind == REGISTER)
        text_add(out, " r%u", id);
    else if (info->kind == ADDRESS)
        text_add(out, " &%u%+" PRId64, info->region, (int64_t)info->bits);
    else if (is_float(info->type))
        text_add(out, " %#" PRIx64, info->bits);
    else
        text_add(out, " %" PRIu64, info->bits);
}

static void print_instruction(const unit *u, instruction *at, text *out) {
#define AS_NAME(name, more) [OP_##name] = #name,
    static const char *const names[] = {OPERATIONS(AS_NAME)};
    text_put(out, "   ");
    for (uint32_t i = 0; i < at->lanes; i++)
        print_value(u, at->result + i, out);
    if (at->lanes)
        text_add(out, " = %s", type_names[type_of(u, at->result)]);
    text_add(out, " %s", names[at->op]);
    if (at->array)
        text_add(out, " array%u", at->array);
    EACH_ARG(arg, at) {
        print_value(u, *arg, out);
    }
    text_add(out, at->detail ? " (%u)\n" : "\n", at->detail);
}

void unit_print(const unit *u, text *out) {
    for (uint32_t i = 1; i < u->arrays.count; i++) {
        const memory_array *array = &u->arrays.items[i];
        text_add(out, "array%u: %s %s, %u bytes and %u parameters\n", i, type_names[array->space],
                 type_names[array->element], array->bytes, array->parameter_count);
    }
    EACH_BLOCK(id, u) {
        const code_block *block = &BLOCK(u, id);
        if (!block->first && !block->targets[0] && id != u->entry)
            continue;
        text_add(out, "block%u:%s\n", id, id == u->entry ? " entry" : "");
        EACH_IN(at, block->first) {
            print_instruction(u, at, out);
        }
        if (block->condition) {
            text_put(out, "    branch");
            print_value(u, block->condition, out);
            text_add(out, " block%u block%u\n", block->targets[0], block->targets[1]);
        } else if (block->targets[0]) {
            text_add(out, "    jump block%u\n", block->targets[0]);
        }
    }
}
