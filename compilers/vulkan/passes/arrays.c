/* Puts the local and private regions into arrays, and makes their pointers integers.
 *
 * Vulkan cannot cast such a pointer, or choose between two. So all regions that one pointer may
 * point to form a family and share an array. The array's elements are as wide as the family's
 * narrowest access, and a wider access takes several. A pointer counts elements where it can, and
 * bytes otherwise. The regions whose address is ever seen as a number are one family. */
#include "passes.h"

/* Where a family starts if its addresses are seen. It is not null, and suits any alignment. */
enum { FIRST_ADDRESS = 4096, MAX_PRIVATE_BYTES = 1 << 20 };

/* There is one for each value and each region. The facts are those of a family's root. */
typedef struct family {
    struct family *parent;
    scalar accessed;  /* the type of its accesses, or SCALAR_COUNT if they differ */
    uint32_t widths;  /* the sizes of those accesses, as a set of bits */
    uint32_t atomics; /* likewise */
    uint64_t steps;   /* every distance that a pointer moves by, joined by OR */
    uint32_t array;   /* in the unit */
    uint32_t step;    /* the bytes that a pointer counts in */
    uint32_t origin;  /* the pointer to the array's start */
} family;

typedef struct families {
    unit *u;
    family *of_value, *of_region;
    family seen[2];    /* local and private */
    uint32_t *offsets; /* by region: where it is in its array, if it is in use */
    bool *is_placed;
} families;

static family *root_of(family *member) {
    while (member->parent) {
        if (member->parent->parent)
            member->parent = member->parent->parent;
        member = member->parent;
    }
    return member;
}

static family *family_of(families *all, value pointer) {
    const value_info *info = &VALUE(all->u, pointer);
    return root_of(info->kind == ADDRESS ? &all->of_region[info->region] : &all->of_value[pointer]);
}

static family *seen_family(families *all, scalar space) {
    return root_of(&all->seen[space == T_PRIVATE]);
}

static void join(family *a, family *b) {
    if (a != b)
        a->parent = b;
}

/* The kind of pointer that a value is, or is the number of; T_VOID for all others. */
static scalar space_of(const unit *u, value of) {
    const value_info *info = &VALUE(u, of);
    scalar space = info->kind == ADDRESS ? REGION(u, info->region).space : info->type;
    return is_pointer(space) ? space : T_VOID;
}

static void join_families(families *all, instruction *at) {
    const unit *u = all->u;
    bool passes_on = at->op == OP_COPY || at->op == OP_SELECT || at->op == OP_OFFSET;
    scalar space = space_of(u, at->result);
    if (space && !passes_on)
        join(family_of(all, at->result), seen_family(all, space));
    EACH_ARG(arg, at) {
        space = space_of(u, *arg);
        if (!space || (is_access(at) && arg == at->args))
            continue;
        if (passes_on && is_pointer(type_of(u, at->result)))
            join(family_of(all, *arg), family_of(all, at->result));
        else
            join(family_of(all, *arg), seen_family(all, space));
    }
}

static void note_uses(families *all, instruction *at) {
    const unit *u = all->u;
    EACH_ARG(arg, at) {
        if (space_of(u, *arg) && VALUE(u, *arg).kind == ADDRESS)
            family_of(all, *arg)->steps |= VALUE(u, *arg).bits;
    }
    if (at->op == OP_OFFSET) {
        uint64_t times = is_constant(u, at->args[1]) ? VALUE(u, at->args[1]).bits : 1;
        family_of(all, at->result)->steps |= times * at->detail;
    }
    if (!is_access(at) || !is_pointer(type_of(u, at->args[0])))
        return;
    family *used = family_of(all, at->args[0]);
    scalar type = accessed_type(u, at);
    used->accessed = used->accessed && used->accessed != type ? SCALAR_COUNT : type;
    used->widths |= bytes_of(type);
    if (at->op == OP_ATOMIC)
        used->atomics |= bytes_of(type);
}

static memory_array *array_of(families *all, family *of, scalar space) {
    unit *u = all->u;
    if (of->array)
        return &u->arrays.items[of->array];
    if (of->atomics & (of->atomics - 1))
        unit_refuse(u, "it uses both 32-bit and 64-bit atomics on the same local memory");
    uint32_t bytes = of->atomics ? of->atomics : of->widths ? alignment_at(of->widths, 8) : 4;
    memory_array made = {.space = space,
                         .element = is_float(of->accessed) ? of->accessed : integer_of(bytes)};
    made.parameters =
        unit_allocate(u, space == T_LOCAL ? YOKE_MAX_PARAMS : 0, sizeof *made.parameters);
    bool is_seen = of == seen_family(all, space);
    of->step = is_seen || of->steps % bytes ? 1 : bytes;
    of->origin = is_seen ? FIRST_ADDRESS : 0;
    of->array = LIST_ADD(u, u->arrays, made);
    return &u->arrays.items[of->array];
}

static void place_region(families *all, region_id id) {
    unit *u = all->u;
    const region *placed = &REGION(u, id);
    family *owner = root_of(&all->of_region[id]);
    memory_array *array = array_of(all, owner, placed->space);
    all->is_placed[id] = true;
    if (placed->parameter) {
        array->parameters[array->parameter_count++] = placed->parameter - 1;
        return;
    }
    uint32_t element = bytes_of(array->element);
    all->offsets[id] = (uint32_t)aligned_up(array->bytes, placed->alignment);
    uint64_t end = aligned_up((uint64_t)all->offsets[id] + placed->bytes, element);
    if (end > MAX_PRIVATE_BYTES)
        unit_refuse(u, "it has a %s variable of %u bytes, which is too large for Vulkan",
                    placed->space == T_LOCAL ? "local" : "private", placed->bytes);
    array->bytes = (uint32_t)end;
}

static void place_regions(families *all) {
    unit *u = all->u;
    EACH_INSTRUCTION(at, u) {
        EACH_ARG(arg, at) {
            region_id id = VALUE(u, *arg).region;
            if (id && space_of(u, *arg) && !all->is_placed[id])
                place_region(all, id);
        }
    }
    uint64_t local_bytes = 0;
    for (memory_array *at = u->arrays.items; at < u->arrays.items + u->arrays.count; at++) {
        if (at->space != T_LOCAL)
            continue;
        if (at->parameter_count)
            at->bytes = (uint32_t)aligned_up(at->bytes, LOCAL_ALIGNMENT);
        local_bytes += at->bytes;
    }
    if (local_bytes > u->device->local_bytes)
        unit_refuse(u,
                    "it declares %llu bytes of local memory, and the device's "
                    "maxComputeSharedMemorySize is %u",
                    (unsigned long long)local_bytes, u->device->local_bytes);
    u->shader.facts.local_bytes = (uint32_t)local_bytes;
}

static value number_of_address(families *all, value address) {
    unit *u = all->u;
    value_info info = VALUE(u, address);
    family *owner = family_of(all, address);
    const region *in = &REGION(u, info.region);
    const memory_array *array = array_of(all, owner, in->space);
    int64_t start = in->parameter ? array->bytes : all->offsets[info.region];
    value number = unit_constant(
        u, T_I32, (uint64_t)((owner->origin + start + (int64_t)info.bits) / owner->step));
    for (uint32_t i = 0; in->parameter && array->parameters[i] != in->parameter - 1; i++) {
        instruction size = {.op = OP_SPECIALIZED,
                            .detail = FIRST_PARAMETER_CONSTANT + array->parameters[i]};
        number = op2(u, OP_ADD, number, op2k(u, OP_UDIV, build(u, T_I32, size), owner->step));
    }
    return info.type == T_I64 ? convert(u, OP_RESIZE, T_I64, number) : number;
}

/* A copy of a pointer register as an integer. The register itself changes its type at the end. */
static value as_number(unit *u, value pointer) {
    if (VALUE(u, pointer).kind != REGISTER)
        return unit_constant(u, T_I32, VALUE(u, pointer).bits);
    return convert(u, OP_COPY, T_I32, pointer);
}

static value stored_bits(unit *u, value stored, scalar type) {
    return is_pointer(type) ? convert(u, OP_RESIZE, T_I64, stored) : to_bits(u, stored);
}

static void assign_loaded(unit *u, value target, value bits) {
    scalar type = type_of(u, target);
    assign(u, target,
           is_pointer(type) ? convert(u, OP_RESIZE, T_I32, bits) : from_bits(u, type, bits));
}

/* `access` is to an element. The access that it replaces is `at`, to a part of that element. Other
 * items may be writing the other parts. */
static void access_part(unit *u, const instruction *at, instruction access, scalar type,
                        scalar element, value byte) {
    value shift = convert(u, OP_RESIZE, element, op2k(u, OP_MUL, byte, 8));
    if (at->op == OP_LOAD) {
        value bits = op2(u, OP_SHR, build(u, element, access), shift);
        assign_loaded(u, at->result, convert(u, OP_RESIZE, integer_of(bytes_of(type)), bits));
        return;
    }
    value ones = unit_constant(u, element, ones_of(type));
    access.op = OP_ATOMIC;
    access.detail = SpvOpAtomicAnd;
    access.args[1] = op2k(u, OP_XOR, op2(u, OP_SHL, ones, shift), UINT64_MAX);
    (void)build(u, element, access);
    access.detail = SpvOpAtomicOr;
    access.args[1] = op2(u, OP_SHL, convert(u, OP_RESIZE, element, to_bits(u, at->args[1])), shift);
    (void)build(u, element, access);
}

/* Likewise, where `at` covers one element or more. */
static void access_elements(unit *u, const instruction *at, instruction access, scalar type,
                            scalar element) {
    value first = access.args[0];
    value whole = at->op == OP_STORE ? stored_bits(u, at->args[1], type) : 0;
    for (uint32_t byte = 0; byte < bytes_of(type); byte += bytes_of(element)) {
        access.args[0] = op2k(u, OP_ADD, first, byte / bytes_of(element));
        if (at->op == OP_LOAD) {
            value part = build(u, element, access);
            whole = insert_bits(u, integer_of(bytes_of(type)), whole, part, byte);
        } else {
            access.args[1] = extract_bits(u, element, whole, byte);
            build_as_is(u, access);
        }
    }
    if (at->op == OP_LOAD)
        assign_loaded(u, at->result, whole);
}

static void lower_access(unit *u, const instruction *at, const family *owner, scalar type) {
    scalar element = u->arrays.items[owner->array].element;
    uint32_t per_element = bytes_of(element) / owner->step;
    value position = op2k(u, OP_SUB, at->args[0], owner->origin);
    instruction access = *at;
    access.array = owner->array;
    access.args[0] = op2k(u, OP_SHR, position, (uint64_t)__builtin_ctz(per_element));
    if (type == element)
        build_as_is(u, access);
    else if (bytes_of(type) < bytes_of(element))
        access_part(u, at, access, type, element, op2k(u, OP_AND, position, per_element - 1));
    else
        access_elements(u, at, access, type, element);
}

static void lower(families *all, instruction *at) {
    unit *u = all->u;
    scalar space = type_of(u, at->args[0]), type = accessed_type(u, at);
    family *owner = NULL;
    if (is_pointer(space) && (is_access(at) || at->op == OP_OFFSET)) {
        owner = family_of(all, at->args[0]);
        (void)array_of(all, owner, space);
    }
    EACH_ARG(arg, at) {
        if (space_of(u, *arg))
            *arg =
                VALUE(u, *arg).kind == ADDRESS ? number_of_address(all, *arg) : as_number(u, *arg);
    }
    if (owner && at->op == OP_OFFSET) {
        value index = at->args[1];
        value distance =
            is_constant(u, index)
                ? unit_constant(u, T_I32,
                                (uint64_t)(signed_value(u, index) * at->detail / owner->step))
                : op2k(u, OP_MUL, index, at->detail / owner->step);
        assign(u, at->result, op2(u, OP_ADD, at->args[0], distance));
    } else if (owner) {
        lower_access(u, at, owner, type);
    } else if (at->op == OP_TO_INTEGER || at->op == OP_TO_POINTER) {
        scalar integer = at->op == OP_TO_INTEGER ? T_I64 : T_I32;
        assign(u, at->result, convert(u, OP_RESIZE, integer, at->args[0]));
    } else {
        build_as_is(u, *at);
    }
}

void pass_arrays(unit *u) {
    families all = {.u = u};
    all.of_value = unit_allocate(u, u->values.count, sizeof *all.of_value);
    all.of_region = unit_allocate(u, u->regions.count, sizeof *all.of_region);
    all.offsets = unit_allocate(u, u->regions.count, sizeof *all.offsets);
    all.is_placed = unit_allocate(u, u->regions.count, sizeof *all.is_placed);
    EACH_INSTRUCTION(at, u) {
        join_families(&all, at);
    }
    EACH_INSTRUCTION(at, u) {
        note_uses(&all, at);
    }
    place_regions(&all);
    EACH_REBUILT(at, u) {
        lower(&all, at);
    }
    for (value id = 1; id < u->values.count; id++)
        if (is_pointer(type_of(u, id)))
            VALUE(u, id).type = T_I32;
}
