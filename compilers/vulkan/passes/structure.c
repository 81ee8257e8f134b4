/* Makes the blocks one, in which control flow is nested IF and LOOP instructions.
 *
 * Each block is written once, after all that lead to it. One with a single way in goes inside the
 * IF that leads there. To reach any other, an item notes the block's number in a register and falls
 * out of the constructs that it is in. Where items with different aims can arrive, a block is put
 * under a test of that register. Code without `goto` seldom needs one, and the driver drops the
 * register. Items that took different ways thus meet again as early as they can, which barriers
 * rely on. */
#include "flow.h"
#include "passes.h"

/* Deeper blocks follow each other under tests. lavapipe miscompiles more than 80 levels. */
enum { MAX_IF_DEPTH = 24, MAX_LOOP_DEPTH = 24 };

typedef struct structurer {
    unit *u;
    flow shape;
    block_id *loop_of;  /* by block: the head of the innermost loop that holds it, or 0 */
    block_id *outer_of; /* by head: the head of the loop around its own, or 0 */
    value aim;          /* the register */
    uint32_t if_depth, loop_depth;
    bool needs_alarm;
} structurer;

/* A loop that is being written, or with `head` 0 the kernel itself. */
typedef struct open_loop {
    block_id head;
    block_list exits; /* the aims of the items that break out */
} open_loop;

static void add(structurer *s, operation op, value arg) {
    s->if_depth += (op == OP_IF) - (op == OP_END_IF);
    build_as_is(s->u, (instruction){.op = op, .args = {arg}});
}

static void add_aim(structurer *s, block_list *aims, block_id aim) {
    EACH_LISTED(at, *aims) {
        if (*at == aim)
            return;
    }
    LIST_ADD(s->u, *aims, aim);
}

static bool is_inside(const structurer *s, block_id id, block_id head) {
    block_id loop = s->loop_of[id];
    while (loop && loop != head)
        loop = s->outer_of[loop];
    return loop == head;
}

static void write_dominated(structurer *s, open_loop *loop, block_id root, block_list *aims);

/* Each function that writes adds to `aims` where the items that fall out of its code are going. */
static void write_jump(structurer *s, open_loop *loop, block_id target, block_list *aims) {
    assign(s->u, s->aim, unit_constant(s->u, T_I32, target));
    if (is_inside(s, target, loop->head) || s->u->device->cuts_loops) {
        add_aim(s, aims, target);
    } else {
        add_aim(s, &loop->exits, target);
        add(s, OP_BREAK, 0);
    }
}

static void write_side(structurer *s, open_loop *loop, block_id target, bool may_nest,
                       block_list *aims) {
    const flow_node *node = &s->shape.nodes[target];
    if (may_nest && target != loop->head && is_inside(s, target, loop->head) &&
        node->sources.count - node->back_edges == 1)
        write_dominated(s, loop, target, aims);
    else
        write_jump(s, loop, target, aims);
}

static void write_block(structurer *s, open_loop *loop, block_id id, block_list *aims) {
    code_block block = BLOCK(s->u, id);
    EACH_IN(at, block.first) {
        build_as_is(s->u, *at);
    }
    if (!block.condition) {
        if (block.targets[0])
            write_jump(s, loop, block.targets[0], aims);
        else
            add_aim(s, aims, 0); /* nowhere: whatever follows is not for these items */
        return;
    }
    /* After a test that leaves the loop, the other side follows without nesting. */
    bool breaks = !s->u->device->cuts_loops && !(is_inside(s, block.targets[0], loop->head) &&
                                                 is_inside(s, block.targets[1], loop->head));
    bool may_nest = s->if_depth < MAX_IF_DEPTH && !breaks;
    add(s, OP_IF, block.condition);
    write_side(s, loop, block.targets[0], may_nest, aims);
    add(s, OP_ELSE, 0);
    write_side(s, loop, block.targets[1], may_nest, aims);
    add(s, OP_END_IF, 0);
}

static void break_unless_equal(structurer *s, value aim, block_id head) {
    add(s, OP_IF, op2k(s->u, OP_NE, aim, head));
    add(s, OP_BREAK, 0);
    add(s, OP_END_IF, 0);
}

/* On lavapipe a loop has a single way out: a test at its very start, through a zero that the
 * driver's compiler cannot know. Whatever is read after the loop has then been carried round it,
 * which matters twice:
 *  - Mesa 22 goes on computing a loop's other values for the items that have left, and so gives
 *    them those of an iteration that they never ran.
 *  - When the driver cuts the loop short, an item's aim is still the head. No later block is for
 *    that item, and write_alarm finds it. */
static void write_loop(structurer *s, block_id head, block_list *aims) {
    unit *u = s->u;
    bool may_be_cut = u->device->cuts_loops;
    if (++s->loop_depth > MAX_LOOP_DEPTH)
        unit_refuse(u, "its loops are nested more than %d deep", MAX_LOOP_DEPTH);
    open_loop loop = {.head = head};
    block_list at_end = {0};
    if (may_be_cut)
        assign(u, s->aim, unit_constant(u, T_I32, head));
    build_as_is(u, (instruction){.op = OP_LOOP, .detail = BLOCK(u, head).loop_control});
    if (may_be_cut) {
        break_unless_equal(s, op2(u, OP_XOR, s->aim, build_input(u, T_I32, INPUT_ZERO, 0, 0)),
                           head);
        add_aim(s, aims, 0);
        s->needs_alarm = true;
    }
    write_dominated(s, &loop, head, &at_end);
    if (!may_be_cut && at_end.count > 1)
        break_unless_equal(s, s->aim, head);
    add(s, OP_END_LOOP, 0);
    s->loop_depth--;
    EACH_LISTED(at, at_end) {
        if (*at != head)
            add_aim(s, aims, *at);
    }
    EACH_LISTED(at, loop.exits) {
        add_aim(s, aims, *at);
    }
}

static void write_block_or_loop(structurer *s, open_loop *loop, block_id id, block_list *aims) {
    if (s->loop_of[id] == id && id != loop->head)
        write_loop(s, id, aims);
    else
        write_block(s, loop, id, aims);
}

/* Takes from `aims` the first block that `root` dominates within the loop, or gives 0. */
static block_id take_next(const structurer *s, const open_loop *loop, block_id root,
                          block_list *aims) {
    block_id *best = NULL;
    for (uint32_t i = 0; i < aims->count; i++) {
        block_id *at = &aims->items[i];
        if (*at != loop->head && (!best || s->shape.nodes[*at].rank < s->shape.nodes[*best].rank) &&
            is_inside(s, *at, loop->head) && flow_dominates(&s->shape, root, *at))
            best = at;
    }
    if (!best)
        return 0;
    block_id taken = *best;
    *best = aims->items[--aims->count];
    return taken;
}

/* Writes `root`, and all the blocks of the loop that it dominates. */
static void write_dominated(structurer *s, open_loop *loop, block_id root, block_list *aims) {
    block_list pending = {0};
    for (block_id id = root; id; id = take_next(s, loop, root, &pending)) {
        if (pending.count == 0) {
            write_block_or_loop(s, loop, id, &pending);
            continue;
        }
        add(s, OP_IF, op2k(s->u, OP_EQ, s->aim, id));
        if (s->if_depth < MAX_IF_DEPTH)
            write_dominated(s, loop, id, &pending);
        else
            write_block_or_loop(s, loop, id, &pending);
        add(s, OP_END_IF, 0);
    }
    EACH_LISTED(at, pending) {
        add_aim(s, aims, *at);
    }
}

/* So that an item that has finished has an aim like any other. */
static block_id give_one_exit(unit *u) {
    block_id exit = unit_block(u);
    for (block_id id = 1; id < exit; id++)
        if (!BLOCK(u, id).targets[0])
            BLOCK(u, id).targets[0] = exit;
    return exit;
}

/* An item that has not reached the exit was in a loop that the driver cut short. */
static void write_alarm(structurer *s, block_id exit) {
    unit *u = s->u;
    add(s, OP_IF, op2k(u, OP_NE, s->aim, exit));
    instruction store = {.op = OP_STORE, .detail = sizeof(uint32_t)};
    store.args[0] = build_input(u, T_I64, INPUT_ALARM, 0, 0);
    store.args[1] = unit_constant(u, T_I32, 1);
    build_as_is(u, store);
    add(s, OP_END_IF, 0);
}

static void find_loops(structurer *s) {
    unit *u = s->u;
    s->loop_of = unit_allocate(u, u->blocks.count, sizeof *s->loop_of);
    s->outer_of = unit_allocate(u, u->blocks.count, sizeof *s->outer_of);
    EACH_LISTED(head, s->shape.order) {
        if (!s->shape.nodes[*head].back_edges)
            continue;
        s->outer_of[*head] = s->loop_of[*head];
        (void)flow_loop(u, &s->shape, *head, s->loop_of);
    }
}

void pass_structure(unit *u) {
    block_id exit = give_one_exit(u);
    structurer s = {.u = u, .shape = flow_read(u), .aim = unit_register(u, T_I32)};
    flow_find_dominators(&s.shape);
    find_loops(&s);
    u->current = unit_block(u);
    write_dominated(&s, &(open_loop){0}, u->entry, &(block_list){0});
    if (s.needs_alarm)
        write_alarm(&s, exit);
    BLOCK(u, 1) = BLOCK(u, u->current);
    u->entry = u->current = 1;
    u->blocks.count = 2;
}
