/* Puts a fence between a branch that stores to local memory and the next load from it, if no
 * barrier comes between them.
 *
 * Old reductions leave out the barriers of their last steps, as in `if (i < 8) s[i] += s[i + 8];`,
 * because a warp's items run in step. That is a race, but it works on NVIDIA's OpenCL. Without the
 * fence, its Vulkan driver does the loads of all such steps first. */
#include "passes.h"

void pass_steps(unit *u) {
    uint32_t depth = 0, store_depth = 0; /* in open branches: now, and at the last store */
    bool branch_has_ended = false;       /* one that has such a store */
    EACH_IN(at, build_again(u, u->entry)) {
        bool is_local = at->array && u->arrays.items[at->array].space == T_LOCAL;
        bool needs_fence = is_local && at->op == OP_LOAD && branch_has_ended;
        if (needs_fence)
            build_as_is(
                u, (instruction){.op = OP_FENCE, .detail = SpvMemorySemanticsWorkgroupMemoryMask});
        if (needs_fence || at->op == OP_BARRIER) {
            store_depth = 0;
            branch_has_ended = false;
        }
        if (is_local && at->op == OP_STORE)
            store_depth = depth;
        if (at->op == OP_IF)
            depth++;
        else if (at->op == OP_END_IF)
            branch_has_ended |= --depth < store_depth;
        build_as_is(u, *at);
    }
}
