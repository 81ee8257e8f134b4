/* Propagates constants and copies, joins blocks, and removes what has no effect.
 *
 * It never sends an edge past an empty block. That could make two loops one, and the items of a
 * group would then no longer agree on which iteration they are in. */
#include "flow.h"
#include "passes.h"

typedef struct register_facts {
    uint32_t writers; /* instructions that write it */
    uint32_t version; /* how many of those the walk has passed */
    value copy_of;    /* what the last of those copied into it, if anything */
    uint32_t copied_version;
    block_id copied_in;
} register_facts;

/* What can be read in place of `read`, at this point of the current block. */
static value forwarded(const unit *u, const register_facts *facts, value read) {
    if (VALUE(u, read).kind != REGISTER || !facts[read].copy_of)
        return read;
    const register_facts *known = &facts[read];
    bool is_here = known->copied_in == u->current;
    if (VALUE(u, known->copy_of).kind != REGISTER)
        return is_here || known->writers == 1 ? known->copy_of : read;
    return is_here && facts[known->copy_of].version == known->copied_version ? known->copy_of
                                                                             : read;
}

static void propagate_through(unit *u, register_facts *facts, instruction *at) {
    EACH_ARG(arg, at) {
        *arg = forwarded(u, facts, *arg);
    }
    value known = unit_fold(u, at, type_of(u, at->result));
    if (known)
        *at = (instruction){at->next, OP_COPY, at->result, {known}, .lanes = 1};
    for (uint32_t i = 0; i < at->lanes; i++) {
        facts[at->result + i].version++;
        facts[at->result + i].copy_of = 0;
    }
    if (at->op != OP_COPY)
        return;
    register_facts *target = &facts[at->result];
    target->copy_of = at->args[0];
    target->copied_in = u->current;
    if (VALUE(u, at->args[0]).kind == REGISTER)
        target->copied_version = facts[at->args[0]].version;
}

/* Returns whether a branch has become a jump. */
static bool propagate(unit *u, const flow *shape) {
    register_facts *facts = unit_allocate(u, u->values.count, sizeof *facts);
    EACH_INSTRUCTION(at, u) {
        for (uint32_t i = 0; i < at->lanes; i++)
            facts[at->result + i].writers++;
    }
    bool changed = false;
    EACH_LISTED(id, shape->order) {
        u->current = *id;
        code_block *block = &BLOCK(u, *id);
        EACH_IN(at, block->first) {
            propagate_through(u, facts, at);
        }
        if (!block->condition)
            continue;
        build_branch(u, forwarded(u, facts, block->condition), block->targets[0],
                     block->targets[1]);
        changed |= !block->condition;
    }
    return changed;
}

/* Also empties the blocks that cannot be reached. */
static void join_blocks(unit *u, const flow *shape) {
    EACH_BLOCK(id, u) {
        if (!shape->nodes[id].rank)
            BLOCK(u, id) = (code_block){0};
    }
    EACH_LISTED(id, shape->order) {
        code_block *block = &BLOCK(u, *id);
        while (!block->condition && shape->nodes[block->targets[0]].sources.count == 1) {
            code_block *next = &BLOCK(u, block->targets[0]);
            *(block->last ? &block->last->next : &block->first) = next->first;
            *block = (code_block){block->first,
                                  next->last ? next->last : block->last,
                                  next->condition,
                                  {next->targets[0], next->targets[1]},
                                  block->loop_control};
            *next = (code_block){0};
        }
    }
}

/* One of the instructions that write a register. */
typedef struct writer {
    instruction *at;
    struct writer *next;
} writer;

typedef struct liveness {
    bool *is_read; /* by value */
    LIST(value) unvisited;
} liveness;

static void mark_read(unit *u, liveness *live, value read) {
    if (!live->is_read[read])
        LIST_ADD(u, live->unvisited, read);
    live->is_read[read] = true;
}

static void mark_args(unit *u, liveness *live, instruction *at) {
    EACH_ARG(arg, at) {
        mark_read(u, live, *arg);
    }
}

static bool has_effect(const instruction *at) {
    return at->op > OP_LOAD || at->is_volatile;
}

static const bool *find_read_values(unit *u) {
    liveness live = {.is_read = unit_allocate(u, u->values.count, sizeof(bool))};
    writer **writers = unit_allocate(u, u->values.count, sizeof *writers);
    EACH_BLOCK(id, u) {
        mark_read(u, &live, BLOCK(u, id).condition);
    }
    EACH_INSTRUCTION(at, u) {
        if (has_effect(at))
            mark_args(u, &live, at);
        for (uint32_t i = 0; i < at->lanes; i++) {
            writer *added = unit_allocate(u, 1, sizeof *added);
            *added = (writer){at, writers[at->result + i]};
            writers[at->result + i] = added;
        }
    }
    while (live.unvisited.count) {
        value read = live.unvisited.items[--live.unvisited.count];
        for (const writer *each = writers[read]; each; each = each->next)
            mark_args(u, &live, each->at);
    }
    return live.is_read;
}

static void remove_unused(unit *u) {
    const bool *is_read = find_read_values(u);
    EACH_BLOCK(id, u) {
        code_block *block = &BLOCK(u, id);
        instruction **link = &block->first;
        block->last = NULL;
        EACH_IN(at, block->first) {
            bool is_needed = has_effect(at);
            for (uint32_t i = 0; i < at->lanes; i++)
                is_needed |= is_read[at->result + i];
            if (is_needed) {
                block->last = *link = at;
                link = &at->next;
            }
        }
        *link = NULL;
    }
}

void pass_simplify(unit *u) {
    for (bool changed = true; changed;) {
        flow shape = flow_read(u);
        join_blocks(u, &shape);
        changed = propagate(u, &shape);
    }
    remove_unused(u);
}
