/* Makes a barrier order global memory too, if the item may have written some before it.
 *
 * CLK_LOCAL_MEM_FENCE does not promise that. But a barrier on NVIDIA's OpenCL or on a CPU orders
 * all memory whatever its flags say, and well-known kernels rely on it. */
#include "flow.h"
#include "passes.h"

static bool writes_global_memory(const unit *u, const instruction *at) {
    return (at->op == OP_STORE || at->op == OP_ATOMIC) && !is_pointer(type_of(u, at->args[0]));
}

/* Returns whether a write may come before the block's end. */
static bool widen_barriers(unit *u, block_id id, bool follows_write) {
    EACH_IN(at, BLOCK(u, id).first) {
        follows_write |= writes_global_memory(u, at);
        if (follows_write && at->op == OP_BARRIER)
            at->detail |= SpvMemorySemanticsUniformMemoryMask;
    }
    return follows_write;
}

void pass_fences(unit *u) {
    bool *follows_write = unit_allocate(u, u->blocks.count, sizeof *follows_write);
    block_list unvisited = {0};
    EACH_BLOCK(id, u) {
        LIST_ADD(u, unvisited, id);
    }
    while (unvisited.count) {
        block_id id = unvisited.items[--unvisited.count];
        if (!widen_barriers(u, id, follows_write[id]))
            continue;
        for (int i = 0; i < 2; i++) {
            block_id next = BLOCK(u, id).targets[i];
            if (next && !follows_write[next])
                LIST_ADD(u, unvisited, next);
            follows_write[next] = true;
        }
    }
}
