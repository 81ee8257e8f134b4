/* Hides swaps of two bytes from a driver that gets them wrong.
 *
 * NVIDIA's 580 recognises any expression that swaps the bytes of a 16-bit number, and then gives 0
 * for it. Each such expression moves a number right by 8 bits. So what may be moved by that much is
 * first combined with a zero that the driver cannot know. */
#include "passes.h"

static bool may_drop_a_byte(const unit *u, const instruction *at) {
    bool is_known = is_constant(u, at->args[1]);
    uint64_t by = VALUE(u, at->args[1]).bits;
    if (at->op == OP_SHR || at->op == OP_SAR)
        return !is_known || by == 8;
    return (at->op == OP_UDIV || at->op == OP_SDIV) && is_known && by == 256;
}

void pass_swaps(unit *u) {
    if (!u->device->breaks_byte_swaps)
        return;
    EACH_REBUILT(at, u) {
        if (may_drop_a_byte(u, at) && !is_constant(u, at->args[0])) {
            value zero = build_input(u, T_I32, INPUT_ZERO, 0, 0);
            zero = convert(u, OP_RESIZE, type_of(u, at->result), zero);
            at->args[0] = op2(u, OP_XOR, at->args[0], zero);
        }
        build_as_is(u, *at);
    }
}
