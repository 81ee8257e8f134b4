/* If items might reach a barrier in different iterations of a loop, makes all barriers one.
 *
 * Vulkan needs a group's items to reach a barrier together, in the same iteration of every loop
 * around it. They do if each such loop has one entry and one way back. Otherwise one item may go
 * round a loop more often than another before they meet. The kernel then becomes
 *
 *     for (;;) { go on from where this item stopped, to its next barrier; barrier; }
 *
 * which is right for any control flow, but slower. */
#include "flow.h"
#include "passes.h"

static bool has_barrier(const unit *u, block_list blocks) {
    EACH_LISTED(id, blocks) {
        EACH_IN(at, BLOCK(u, *id).first) {
            if (at->op == OP_BARRIER)
                return true;
        }
    }
    return false;
}

static bool may_fall_out_of_step(unit *u) {
    flow shape = flow_read(u);
    flow_find_dominators(&shape);
    block_id *marks = unit_allocate(u, u->blocks.count, sizeof *marks);
    EACH_LISTED(head, shape.order) {
        if ((shape.nodes[*head].back_edges > 1 || flow_is_irreducible(&shape, *head)) &&
            has_barrier(u, flow_loop(u, &shape, *head, marks)))
            return true;
    }
    return false;
}

void pass_barriers(unit *u) {
    if (!may_fall_out_of_step(u))
        return;
    value stop = unit_register(u, T_I32);
    LIST(switch_case) stops = {0};
    LIST_ADD(u, stops, ((switch_case){u->entry, u->entry}));
    instruction barrier = {.op = OP_BARRIER};
    block_id meeting = unit_block(u);
    for (block_id id = 1; id < meeting; id++) {
        code_block ending = BLOCK(u, id);
        EACH_IN(at, build_again(u, id)) {
            if (at->op != OP_BARRIER) {
                build_as_is(u, *at);
                continue;
            }
            block_id rest = unit_block(u);
            barrier.detail |= at->detail;
            LIST_ADD(u, stops, ((switch_case){rest, rest}));
            assign(u, stop, unit_constant(u, T_I32, rest));
            build_jump(u, meeting);
            u->current = rest;
        }
        if (ending.condition)
            build_branch(u, ending.condition, ending.targets[0], ending.targets[1]);
        else
            build_jump(u, ending.targets[0]);
    }
    block_id head = unit_block(u), start = unit_block(u);
    u->current = start;
    assign(u, stop, unit_constant(u, T_I32, u->entry));
    build_jump(u, head);
    u->current = meeting;
    build_as_is(u, barrier);
    build_jump(u, head);
    u->current = head;
    build_switch(u, stop, stops.items, stops.count, 0);
    u->entry = start;
}
