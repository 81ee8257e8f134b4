/* Within a block, gives a load of local memory the value that the item has just stored there.
 *
 * Another item's store may only be relied on after a barrier, so this is right. It saves a trip to
 * local memory, and it is what kernels that share a scratch variable by mistake get elsewhere. */
#include "passes.h"

enum { REMEMBERED = 32 };

typedef struct recent_store {
    value address, stored; /* both 0 if the entry is empty */
} recent_store;

static bool overlap(const unit *u, const recent_store *known, value address, scalar type) {
    const value_info *a = &VALUE(u, known->address), *b = &VALUE(u, address);
    return b->kind != ADDRESS || (a->region == b->region && a->bits < b->bits + bytes_of(type) &&
                                  b->bits < a->bits + bytes_of(type_of(u, known->stored)));
}

static value known_value(const unit *u, const recent_store *stores, const instruction *load) {
    const value_info *wanted = &VALUE(u, load->args[0]);
    for (const recent_store *at = stores; at < stores + REMEMBERED; at++)
        if (at->address && VALUE(u, at->address).region == wanted->region &&
            VALUE(u, at->address).bits == wanted->bits &&
            type_of(u, at->stored) == type_of(u, load->result))
            return at->stored;
    return 0;
}

static void forward_in_block(unit *u, block_id id) {
    recent_store stores[REMEMBERED] = {0};
    uint32_t count = 0;
    EACH_IN(at, build_again(u, id)) {
        bool is_local = is_access(at) && type_of(u, at->args[0]) == T_LOCAL;
        value known =
            is_local && at->op == OP_LOAD && !at->is_volatile ? known_value(u, stores, at) : 0;
        if (known) {
            assign(u, at->result, known);
            continue;
        }
        bool is_store = is_local && at->op == OP_STORE;
        for (recent_store *each = stores; each < stores + REMEMBERED; each++)
            if (at->op > OP_STORE || at->is_volatile ||
                (is_store && overlap(u, each, at->args[0], accessed_type(u, at))))
                *each = (recent_store){0};
        if (is_store && !at->is_volatile && VALUE(u, at->args[0]).kind == ADDRESS)
            stores[count++ % REMEMBERED] =
                (recent_store){at->args[0], op1(u, OP_COPY, at->args[1])};
        build_as_is(u, *at);
    }
}

void pass_forward(unit *u) {
    EACH_BLOCK(id, u) {
        forward_in_block(u, id);
    }
}
