#include "build.h"

#include <stdlib.h>
#include <string.h>

instruction *build_as_is(unit *u, instruction model) {
    instruction *added = unit_allocate(u, 1, sizeof *added);
    *added = model;
    added->next = NULL;
    code_block *block = &BLOCK(u, u->current);
    *(block->last ? &block->last->next : &block->first) = added;
    return block->last = added;
}

value build(unit *u, scalar type, instruction model) {
    model.lanes = model.lanes ? model.lanes : 1;
    model.relaxed = u->relaxed;
    value known = unit_fold(u, &model, type);
    if (known)
        return known;
    model.result = unit_register(u, type);
    for (uint32_t i = 1; i < model.lanes; i++)
        (void)unit_register(u, type);
    return build_as_is(u, model)->result;
}

instruction *build_again(unit *u, block_id block) {
    instruction *first = BLOCK(u, block).first;
    BLOCK(u, block).first = BLOCK(u, block).last = NULL;
    u->current = block;
    return first;
}

value op3(unit *u, operation op, value a, value b, value c) {
    scalar type = op >= OP_EQ && op <= OP_ISNAN ? T_BOOL : type_of(u, op == OP_SELECT ? b : a);
    return build(u, type, (instruction){.op = op, .args = {a, b, c}});
}

value op2(unit *u, operation op, value a, value b) {
    return op3(u, op, a, b, 0);
}

value op1(unit *u, operation op, value a) {
    return op3(u, op, a, 0, 0);
}

value op2k(unit *u, operation op, value a, uint64_t bits) {
    return op2(u, op, a, unit_constant(u, type_of(u, a), bits));
}

value convert(unit *u, operation op, scalar type, value a) {
    return type_of(u, a) == type ? a : build(u, type, (instruction){.op = op, .args = {a}});
}

value choose(unit *u, value condition, value if_true, value if_false) {
    return op3(u, OP_SELECT, condition, if_true, if_false);
}

value negation(unit *u, value condition) {
    return op2k(u, OP_XOR, condition, 1);
}

void assign(unit *u, value target, value source) {
    build_as_is(u, (instruction){.op = OP_COPY, .result = target, .lanes = 1, .args = {source}});
}

value float_constant(unit *u, scalar type, double number) {
    uint64_t bits = 0;
    if (type == T_F32)
        memcpy(&bits, &(float){(float)number}, sizeof(float));
    else
        memcpy(&bits, &number, sizeof number);
    return unit_constant(u, type, bits);
}

value to_bits(unit *u, value from) {
    scalar type = type_of(u, from);
    if (type == T_BOOL)
        return choose(u, from, unit_constant(u, T_I8, 1), unit_constant(u, T_I8, 0));
    return convert(u, is_pointer(type) ? OP_TO_INTEGER : OP_BITCAST, integer_of(bytes_of(type)),
                   from);
}

value from_bits(unit *u, scalar type, value bits) {
    if (type == T_BOOL)
        return op2k(u, OP_NE, bits, 0);
    return convert(u, is_pointer(type) ? OP_TO_POINTER : OP_BITCAST, type, bits);
}

value insert_bits(unit *u, scalar type, value whole, value part, uint32_t byte) {
    value placed = op2k(u, OP_SHL, convert(u, OP_RESIZE, type, part), 8ULL * byte);
    return whole ? op2(u, OP_OR, whole, placed) : placed;
}

value extract_bits(unit *u, scalar type, value whole, uint32_t byte) {
    return convert(u, OP_RESIZE, type, op2k(u, OP_SHR, whole, 8ULL * byte));
}

value build_offset(unit *u, value pointer, value index, uint32_t stride) {
    scalar type = type_of(u, pointer);
    if (!is_pointer(type))
        return op2(u, OP_ADD, pointer,
                   op2k(u, OP_MUL, convert(u, OP_SIGN_EXTEND, T_I64, index), stride));
    index = convert(u, OP_SIGN_EXTEND, T_I32, index);
    return build(u, type,
                 (instruction){.op = OP_OFFSET, .args = {pointer, index}, .detail = stride});
}

value build_offset_bytes(unit *u, value pointer, uint64_t bytes) {
    return build_offset(u, pointer, unit_constant(u, T_I64, bytes), 1);
}

value build_input(unit *u, scalar type, input_source source, uint32_t index, uint32_t offset) {
    shader_input wanted = {(uint16_t)source, (uint16_t)index, offset, bytes_of(type), 0};
    uint32_t at = 0;
    while (at < u->inputs.count && memcmp(&u->inputs.items[at], &wanted, sizeof wanted) != 0)
        at++;
    if (at == u->inputs.count)
        LIST_ADD(u, u->inputs, wanted);
    return build(u, type, (instruction){.op = OP_INPUT, .detail = at});
}

value build_is_plain(unit *u) {
    instruction constant = {.op = OP_SPECIALIZED, .detail = PLAIN_CONSTANT};
    return op2k(u, OP_NE, build(u, T_I32, constant), 0);
}

void build_jump(unit *u, block_id target) {
    code_block *block = &BLOCK(u, u->current);
    block->condition = block->targets[1] = 0;
    block->targets[0] = target;
}

void build_branch(unit *u, value condition, block_id if_true, block_id if_false) {
    if (if_true == if_false || is_constant(u, condition)) {
        build_jump(u, VALUE(u, condition).bits ? if_true : if_false);
        return;
    }
    code_block *block = &BLOCK(u, u->current);
    block->condition = condition;
    block->targets[0] = if_true;
    block->targets[1] = if_false;
}

/* A binary search, so that many cases do not nest deeply. */
static void search_cases(unit *u, value selector, const switch_case *cases, uint32_t count,
                         block_id otherwise) {
    if (count == 0) {
        build_jump(u, otherwise);
    } else if (count == 1) {
        build_branch(u, op2k(u, OP_EQ, selector, cases->key), cases->target,
                     otherwise ? otherwise : cases->target);
    } else {
        uint32_t half = count / 2;
        block_id low = unit_block(u), high = unit_block(u);
        build_branch(u, op2k(u, OP_ULT, selector, cases[half].key), low, high);
        u->current = low;
        search_cases(u, selector, cases, half, otherwise);
        u->current = high;
        search_cases(u, selector, cases + half, count - half, otherwise);
    }
}

static int compare_cases(const void *a, const void *b) {
    uint64_t left = ((const switch_case *)a)->key, right = ((const switch_case *)b)->key;
    return (left > right) - (left < right);
}

void build_switch(unit *u, value selector, switch_case *cases, uint32_t count, block_id otherwise) {
    qsort(cases, count, sizeof *cases, compare_cases);
    search_cases(u, selector, cases, count, otherwise);
}

counted_loop build_loop(unit *u, value first, value end) {
    counted_loop loop = {.counter = unit_register(u, type_of(u, first))};
    loop.head = unit_block(u);
    loop.after = unit_block(u);
    block_id body = unit_block(u);
    assign(u, loop.counter, first);
    build_jump(u, loop.head);
    u->current = loop.head;
    build_branch(u, op2(u, OP_ULT, loop.counter, end), body, loop.after);
    u->current = body;
    return loop;
}

void build_loop_end(unit *u, counted_loop loop, value step) {
    assign(u, loop.counter, op2(u, OP_ADD, loop.counter, step));
    build_jump(u, loop.head);
    u->current = loop.after;
}
