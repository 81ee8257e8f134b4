/* Sets the kernel's flags, and lets it run in any group if it cannot tell which it is in. Vulkan
 * runs whole groups, so the items past the launch's size must then end at once. */
#include "passes.h"

static bool sees_group(const unit *u, const instruction *at) {
    if (at->op == OP_INPUT)
        return u->inputs.items[at->detail].source == INPUT_GROUPS;
    return at->op == OP_LOCAL_ID || at->op == OP_GROUP_ID || at->op == OP_GROUP_SIZE ||
           at->op == OP_BARRIER || (is_access(at) && type_of(u, at->args[0]) == T_LOCAL);
}

void pass_mask(unit *u) {
    static const uint32_t ignores[3] = {0, YOKE_KERNEL_IGNORES_Y, YOKE_KERNEL_IGNORES_Z};
    uint32_t flags = YOKE_KERNEL_TAKES_OFFSET | YOKE_KERNEL_MASKS | ignores[1] | ignores[2];
    EACH_INSTRUCTION(at, u) {
        if (sees_group(u, at))
            flags &= ~(uint32_t)YOKE_KERNEL_MASKS;
        if (at->op == OP_ITEM_ID || at->op == OP_LOCAL_ID || at->op == OP_GROUP_ID)
            flags &= ~ignores[at->detail];
    }
    u->shader.facts.flags = flags;
    if (!(flags & YOKE_KERNEL_MASKS))
        return;
    block_id body = u->entry;
    u->entry = u->current = unit_block(u);
    value inside = unit_constant(u, T_BOOL, true);
    for (uint32_t d = 0; d < 3; d++) {
        value item = build(u, T_I32, (instruction){.op = OP_ITEM_ID, .detail = d});
        value last = build_input(u, T_I32, INPUT_LAST_ITEM, d, 0);
        inside = op2(u, OP_AND, inside, op2(u, OP_ULE, item, last));
    }
    build_branch(u, op2(u, OP_OR, build_is_plain(u), inside), body, unit_block(u));
}
