/* Makes the address of each load of global memory seem to differ from item to item.
 *
 * Where all items have one address, Mesa 26's lavapipe loads from it even if none of them takes the
 * branch, so `p ? *p : 0` would end the process. Its gathers do heed which items are active. */
#include "passes.h"

void pass_gathers(unit *u) {
    if (!u->device->loads_for_idle_items)
        return;
    EACH_REBUILT(at, u) {
        if (at->op == OP_LOAD && !at->array) {
            value lane = build(u, T_I32, (instruction){.op = OP_LANE_ID});
            value zero = op2(u, OP_AND, lane, build_input(u, T_I32, INPUT_ZERO, 0, 0));
            at->args[0] = op2(u, OP_ADD, at->args[0], convert(u, OP_RESIZE, T_I64, zero));
        }
        build_as_is(u, *at);
    }
}
