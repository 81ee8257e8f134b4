/* Moves private variables into registers, if all their accesses are at known offsets.
 *
 * A variable is cut into cells wherever an access starts or ends, and each cell gets a register. An
 * access that covers several cells, as in a union or a copy of a struct, is made of shifts. */
#include "passes.h"

enum { MAX_PROMOTED_BYTES = 4096 };

/* There is one for each byte of a variable, and one for its end. */
typedef struct cell {
    bool starts;
    scalar type; /* of an access that starts here; one that is no integer, if there is one */
    value holder;
} cell;

typedef struct variable {
    bool stays; /* in memory */
    cell *cells;
} variable;

static region_id private_region(const unit *u, value address) {
    const value_info *info = &VALUE(u, address);
    return info->kind == ADDRESS && REGION(u, info->region).space == T_PRIVATE ? info->region : 0;
}

static void note_use(unit *u, variable *variables, const instruction *at, const value *arg) {
    region_id id = private_region(u, *arg);
    if (!id)
        return;
    uint64_t offset = VALUE(u, *arg).bits, bytes = REGION(u, id).bytes;
    scalar type = accessed_type(u, at);
    variable *used = &variables[id];
    used->stays |= (at->op != OP_LOAD && at->op != OP_STORE) || arg != at->args ||
                   bytes > MAX_PROMOTED_BYTES || offset > bytes || bytes_of(type) > bytes - offset;
    if (used->stays)
        return;
    if (!used->cells)
        used->cells = unit_allocate(u, bytes + 1, sizeof *used->cells);
    cell *first = &used->cells[offset];
    first->starts = first[bytes_of(type)].starts = true;
    if (type > first->type)
        first->type = type;
}

/* Gives the register of the cell that starts at `first`. Its size is a power of two. */
static value holder_of(unit *u, cell *first) {
    if (first->holder)
        return first->holder;
    uint32_t bytes = 1;
    while (!first[bytes].starts)
        bytes++;
    while (bytes & (bytes - 1))
        bytes--;
    first[bytes].starts = true;
    bool fits = first->type && bytes_of(first->type) == bytes;
    return first->holder = unit_register(u, fits ? first->type : integer_of(bytes));
}

static value as_type(unit *u, scalar type, value from) {
    return type_of(u, from) == type ? from : from_bits(u, type, to_bits(u, from));
}

static void replace_access(unit *u, const instruction *at, cell *first) {
    scalar type = accessed_type(u, at), integer = integer_of(bytes_of(type));
    value holder = holder_of(u, first), whole = 0;
    if (bytes_of(type_of(u, holder)) == bytes_of(type)) {
        if (at->op == OP_LOAD)
            assign(u, at->result, as_type(u, type, holder));
        else
            assign(u, holder, as_type(u, type_of(u, holder), at->args[1]));
        return;
    }
    if (at->op == OP_STORE)
        whole = to_bits(u, at->args[1]);
    for (uint32_t byte = 0; byte < bytes_of(type); byte += bytes_of(type_of(u, holder))) {
        holder = holder_of(u, first + byte);
        scalar held = type_of(u, holder);
        if (at->op == OP_LOAD)
            whole = insert_bits(u, integer, whole, to_bits(u, holder), byte);
        else
            assign(u, holder,
                   from_bits(u, held, extract_bits(u, integer_of(bytes_of(held)), whole, byte)));
    }
    if (at->op == OP_LOAD)
        assign(u, at->result, from_bits(u, type, whole));
}

/* Returns whether any variable has moved. */
static bool promote_once(unit *u) {
    variable *variables = unit_allocate(u, u->regions.count, sizeof *variables);
    EACH_INSTRUCTION(at, u) {
        EACH_ARG(arg, at) {
            note_use(u, variables, at, arg);
        }
    }
    bool moved = false;
    EACH_REBUILT(at, u) {
        const variable *used = &variables[private_region(u, at->args[0])];
        if (used->stays || !used->cells) {
            build_as_is(u, *at);
            continue;
        }
        replace_access(u, at, &used->cells[VALUE(u, at->args[0]).bits]);
        moved = true;
    }
    return moved;
}

/* A variable whose address was held in another can move once that one has. */
void pass_promote(unit *u) {
    while (promote_once(u))
        pass_simplify(u);
}
