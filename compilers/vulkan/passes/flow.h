/* The shape of a unit's control flow: the order of its blocks, their dominators and their loops.
 * It describes the unit as it was when flow_read was called. */
#ifndef COMPILERS_VULKAN_FLOW_H
#define COMPILERS_VULKAN_FLOW_H

#include "compilers/vulkan/unit.h"

typedef LIST(block_id) block_list;

typedef struct flow_node {
    uint32_t rank;      /* its place in `order`, from 1; 0 if it cannot be reached */
    block_list sources; /* the blocks that go to it */
    /* How many of those are not before it in `order`. If any, it is the head of a loop. */
    uint32_t back_edges;
    block_id dominator; /* the nearest; set by flow_find_dominators */
} flow_node;

typedef struct flow {
    flow_node *nodes; /* by block */
    block_list order; /* reverse post-order */
} flow;

#define EACH_LISTED(at, list)                                                                      \
    for (const block_id *(at) = (list).items; (at) && (at) < (list).items + (list).count; (at)++)

flow flow_read(unit *u);
void flow_find_dominators(flow *self);
bool flow_dominates(const flow *self, block_id above, block_id below);
/* Whether a loop can also be entered at other blocks than its head. Needs the dominators. */
bool flow_is_irreducible(const flow *self, block_id head);
/* The blocks of the loop that starts at `head`, those of inner loops too. Each gets `head` in
 * `marks`, an array by block in which none has that value yet. */
block_list flow_loop(unit *u, const flow *self, block_id head, block_id *marks);

#endif
