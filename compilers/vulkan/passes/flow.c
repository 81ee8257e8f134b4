#include "flow.h"

static block_list post_order(unit *u) {
    block_list path = {0}, order = {0};
    uint8_t *visits = unit_allocate(u, u->blocks.count, 1);
    LIST_ADD(u, path, u->entry);
    visits[0] = visits[u->entry] = 1;
    while (path.count) {
        block_id top = path.items[path.count - 1];
        if (visits[top] == 3) {
            LIST_ADD(u, order, top);
            path.count--;
            continue;
        }
        /* The second target is walked first, so that the first comes first in the end. */
        block_id next = BLOCK(u, top).targets[2 - visits[top]++];
        if (!visits[next]) {
            visits[next] = 1;
            LIST_ADD(u, path, next);
        }
    }
    return order;
}

flow flow_read(unit *u) {
    flow self = {.nodes = unit_allocate(u, u->blocks.count, sizeof *self.nodes)};
    block_list backwards = post_order(u);
    while (backwards.count) {
        block_id id = backwards.items[--backwards.count];
        self.nodes[id].rank = LIST_ADD(u, self.order, id) + 1;
    }
    EACH_LISTED(from, self.order) {
        for (int i = 0; i < 2 && BLOCK(u, *from).targets[i]; i++) {
            flow_node *to = &self.nodes[BLOCK(u, *from).targets[i]];
            LIST_ADD(u, to->sources, *from);
            to->back_edges += self.nodes[*from].rank >= to->rank;
        }
    }
    return self;
}

static block_id common_dominator(const flow_node *nodes, block_id a, block_id b) {
    while (a != b) {
        if (nodes[a].rank > nodes[b].rank)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    }
    return a;
}

/* By the iteration of Cooper, Harvey and Kennedy. */
void flow_find_dominators(flow *self) {
    flow_node *nodes = self->nodes;
    for (bool changed = true; changed;) {
        changed = false;
        EACH_LISTED(id, self->order) {
            block_id found = nodes[*id].rank == 1 ? *id : 0;
            EACH_LISTED(source, nodes[*id].sources) {
                if (nodes[*source].dominator)
                    found = found ? common_dominator(nodes, found, *source) : *source;
            }
            changed |= nodes[*id].dominator != found;
            nodes[*id].dominator = found;
        }
    }
}

bool flow_dominates(const flow *self, block_id above, block_id below) {
    while (self->nodes[below].rank > self->nodes[above].rank)
        below = self->nodes[below].dominator;
    return below == above;
}

bool flow_is_irreducible(const flow *self, block_id head) {
    EACH_LISTED(source, self->nodes[head].sources) {
        if (self->nodes[*source].rank >= self->nodes[head].rank &&
            !flow_dominates(self, head, *source))
            return true;
    }
    return false;
}

/* The loop is the blocks that lie on a cycle through `head`, and through no block before it. */
block_list flow_loop(unit *u, const flow *self, block_id head, block_id *marks) {
    const block_id reaches_head = ~head;
    block_list found = {0};
    LIST_ADD(u, found, head);
    for (uint32_t i = 0; i < found.count; i++) {
        EACH_LISTED(source, self->nodes[found.items[i]].sources) {
            if (self->nodes[*source].rank > self->nodes[head].rank &&
                marks[*source] != reaches_head) {
                marks[*source] = reaches_head;
                LIST_ADD(u, found, *source);
            }
        }
    }
    found.count = 1;
    marks[head] = head;
    for (uint32_t i = 0; i < found.count; i++) {
        for (int side = 0; side < 2; side++) {
            block_id target = BLOCK(u, found.items[i]).targets[side];
            if (marks[target] == reaches_head) {
                marks[target] = head;
                LIST_ADD(u, found, target);
            }
        }
    }
    return found;
}
