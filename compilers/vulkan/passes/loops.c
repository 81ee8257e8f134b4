/* Gives each loop a single entry, which `goto` and `switch` can take from it.
 *
 * Such a loop gets a new head. Each edge into the loop notes its target in a register and goes to
 * that head, which sends it on. No code is copied, so the kernel grows by little. */
#include "flow.h"
#include "passes.h"

static void send_through(unit *u, block_id source, block_id target, block_id new_head,
                         value wanted) {
    u->current = unit_block(u);
    assign(u, wanted, unit_constant(u, T_I32, target));
    build_jump(u, new_head);
    code_block *from = &BLOCK(u, source);
    from->targets[from->targets[0] != target] = u->current;
}

static void give_one_entry(unit *u, const flow *shape, block_id head) {
    block_id *marks = unit_allocate(u, u->blocks.count, sizeof *marks);
    block_list members = flow_loop(u, shape, head, marks);
    block_id new_head = unit_block(u);
    value wanted = unit_register(u, T_I32);
    LIST(switch_case) entries = {0};
    EACH_LISTED(member, members) {
        bool is_entry = false;
        EACH_LISTED(source, shape->nodes[*member].sources) {
            if (marks[*source] != head || *member == head) {
                send_through(u, *source, *member, new_head, wanted);
                is_entry = true;
            }
        }
        if (is_entry)
            LIST_ADD(u, entries, ((switch_case){*member, *member}));
    }
    u->current = new_head;
    build_switch(u, wanted, entries.items, entries.count, 0);
}

/* Mends the outermost loop that needs it, if any. */
static bool mend_a_loop(unit *u) {
    flow shape = flow_read(u);
    flow_find_dominators(&shape);
    EACH_LISTED(head, shape.order) {
        if (flow_is_irreducible(&shape, *head)) {
            give_one_entry(u, &shape, *head);
            return true;
        }
    }
    return false;
}

void pass_loops(unit *u) {
    while (mend_a_loop(u))
        continue;
}
