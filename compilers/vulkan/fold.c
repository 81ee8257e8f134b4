/* Works out the instructions whose result is known before the kernel runs. The aim is to find the
 * constant offsets and branches that later passes need. Drivers do the rest, and all that concerns
 * floating-point numbers. */
#include "unit.h"

#include <string.h>

static bool compute(const unit *u, const instruction *at, uint64_t *result) {
    uint64_t a = VALUE(u, at->args[0]).bits, b = VALUE(u, at->args[1]).bits;
    int64_t signed_a = signed_value(u, at->args[0]), signed_b = signed_value(u, at->args[1]);
#define GIVES(name, expression)                                                                    \
    case OP_##name:                                                                                \
        *result = (uint64_t)(expression);                                                          \
        return true
    switch (at->op) {
        GIVES(ADD, a + b);
        GIVES(SUB, a - b);
        GIVES(MUL, a * b);
        GIVES(UDIV, b ? a / b : 0);
        GIVES(UREM, b ? a % b : 0);
        GIVES(SDIV, signed_b == -1 || !b ? -a : (uint64_t)(signed_a / signed_b));
        GIVES(AND, a & b);
        GIVES(OR, a | b);
        GIVES(XOR, a ^ b);
        GIVES(SHL, a << b % 64);
        GIVES(SHR, a >> b % 64);
        GIVES(SAR, signed_a >> b % 64);
        GIVES(EQ, a == b);
        GIVES(NE, a != b);
        GIVES(ULT, a < b);
        GIVES(ULE, a <= b);
        GIVES(SLT, signed_a < signed_b);
        GIVES(SLE, signed_a <= signed_b);
        GIVES(SIGN_EXTEND, signed_a);
        GIVES(OFFSET, a + (uint64_t)signed_b * at->detail);
    case OP_RESIZE:
    case OP_BITCAST:
    case OP_TO_INTEGER:
        GIVES(TO_POINTER, a);
    default:
        return false;
    }
}

/* The first argument is an address, and any other a constant. */
static value fold_address(unit *u, const instruction *at, scalar type) {
    value_info base = VALUE(u, at->args[0]);
    uint64_t offset = 0;
    switch (at->op) {
    case OP_EQ:
    case OP_NE:
        return VALUE(u, at->args[1]).bits ? 0 : unit_constant(u, T_BOOL, at->op == OP_NE);
    case OP_TO_POINTER:
        return REGION(u, base.region).space == type ? unit_address(u, type, base.region, base.bits)
                                                    : 0;
    case OP_ADD:
    case OP_OFFSET:
    case OP_TO_INTEGER:
        return compute(u, at, &offset) ? unit_address(u, type, base.region, offset) : 0;
    default:
        return 0;
    }
}

static value fold_table_load(unit *u, const instruction *at, scalar type) {
    value_info address = VALUE(u, at->args[0]);
    const region *table = &REGION(u, address.region);
    uint32_t bytes = bytes_of(type);
    if (!table->contents || at->lanes != 1 || address.bits >= table->bytes ||
        bytes > table->bytes - address.bits)
        return 0;
    for (const table_pointer *pointer = table->pointers; pointer; pointer = pointer->next)
        if (pointer->offset < address.bits + bytes && address.bits < pointer->offset + 8)
            return pointer->offset == address.bits && type == T_I64 ? pointer->address : 0;
    uint64_t bits = 0;
    memcpy(&bits, table->contents + address.bits, bytes);
    return unit_constant(u, type, bits);
}

/* Whether `constant` leaves the operation's other argument as it is. */
static bool is_neutral(const unit *u, operation op, value constant, bool is_second) {
    if (!constant || !is_constant(u, constant))
        return false;
    uint64_t bits = VALUE(u, constant).bits;
    if (op == OP_ADD || op == OP_OR || op == OP_XOR)
        return bits == 0;
    if (op == OP_SUB || op == OP_SHL || op == OP_SHR || op == OP_SAR || op == OP_OFFSET)
        return bits == 0 && is_second;
    return op == OP_MUL ? bits == 1 : op == OP_AND && signed_value(u, constant) == -1;
}

value unit_fold(unit *u, const instruction *at, scalar type) {
    value a = at->args[0], b = at->args[1];
    if (!a || at->op > OP_LOAD)
        return 0;
    if (at->op == OP_SELECT)
        return !is_constant(u, a) ? 0 : VALUE(u, a).bits ? b : at->args[2];
    if (is_neutral(u, at->op, b, true))
        return a;
    if (is_neutral(u, at->op, a, false))
        return b;
    if (VALUE(u, a).kind == REGISTER || !is_constant(u, b))
        return 0;
    if (VALUE(u, a).kind == ADDRESS)
        return at->op == OP_LOAD ? fold_table_load(u, at, type) : fold_address(u, at, type);
    uint64_t bits = 0;
    return compute(u, at, &bits) ? unit_constant(u, type, bits) : 0;
}
