/* Writes the shader's words from a structured unit. A register that is written once, before all its
 * reads, becomes an id. Any other becomes a variable, which the driver puts into SSA form. */
#include "passes.h"
#include "writer.h"

#include <spirv/unified1/GLSL.std.450.h>

#define ORDERS_ALL                                                                                 \
    (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsMakeAvailableMask |                  \
     SpvMemorySemanticsMakeVisibleMask)

typedef struct register_home {
    uint32_t scope; /* the branch or loop body of the instruction that writes it */
    bool is_variable;
    uint32_t id;
} register_home;

/* An IF or a LOOP that is open. */
typedef struct construct {
    uint32_t merge;
    uint32_t other; /* an IF's second branch until that is written, or a loop's continue target */
    uint32_t head;  /* of a loop */
} construct;

typedef struct emitter {
    writer w;
    register_home *homes;                                             /* by value */
    uint32_t *arrays;                                                 /* their variables */
    uint32_t specialized[FIRST_PARAMETER_CONSTANT + YOKE_MAX_PARAMS]; /* by their ids */
    uint32_t built_ins[OPERATION_COUNT];
    uint32_t push_constants;
    bool synchronizes; /* items may read what others wrote */
    bool has_ended;    /* the current block has its last instruction */
    LIST(construct) open;
} emitter;

#define PUT(e, op, ...) writer_put(&(e)->w, &(e)->w.code, op, WORDS(__VA_ARGS__))
#define MAKE(e, op, type, ...) writer_make(&(e)->w, &(e)->w.code, op, type, WORDS(__VA_ARGS__))
#define DECORATE(e, ...) writer_put(&(e)->w, &(e)->w.decorations, SpvOpDecorate, WORDS(__VA_ARGS__))

static void find_variables(emitter *e) {
    unit *u = e->w.u;
    LIST(bool) is_open = {0};
    word_list scopes = {0};
    LIST_ADD(u, is_open, false);
    LIST_ADD(u, scopes, LIST_ADD(u, is_open, true));
    EACH_INSTRUCTION(at, u) {
        EACH_ARG(arg, at) {
            e->homes[*arg].is_variable |= !is_open.items[e->homes[*arg].scope];
        }
        for (register_home *home = e->homes + at->result; home < e->homes + at->result + at->lanes;
             home++) {
            home->is_variable |= home->scope != 0;
            home->scope = scopes.items[scopes.count - 1];
        }
        if (at->op == OP_ELSE || at->op == OP_END_IF || at->op == OP_END_LOOP)
            is_open.items[scopes.items[--scopes.count]] = false;
        if (at->op == OP_ELSE || at->op == OP_IF || at->op == OP_LOOP)
            LIST_ADD(u, scopes, LIST_ADD(u, is_open, true));
        e->synchronizes |= at->op == OP_BARRIER || at->op == OP_FENCE;
    }
}

static uint32_t type_id(emitter *e, value of) {
    return writer_type(&e->w, type_of(e->w.u, of), 1);
}

static uint32_t number(emitter *e, uint32_t bits) {
    return writer_constant(&e->w, T_I32, bits);
}

static uint32_t variable_of(emitter *e, value of) {
    if (!e->homes[of].id)
        e->homes[of].id = writer_variable(&e->w, SpvStorageClassFunction, type_id(e, of));
    return e->homes[of].id;
}

static uint32_t fetch(emitter *e, value from) {
    const value_info *info = &VALUE(e->w.u, from);
    if (info->kind == CONSTANT)
        return writer_constant(&e->w, info->type, info->bits);
    if (!e->homes[from].is_variable)
        return e->homes[from].id;
    return MAKE(e, SpvOpLoad, type_id(e, from), variable_of(e, from));
}

static void keep(emitter *e, value to, uint32_t id) {
    if (e->homes[to].is_variable)
        PUT(e, SpvOpStore, variable_of(e, to), id);
    else
        e->homes[to].id = id;
}

/* ---- Arithmetic and inputs ---- */

static uint32_t emit_arithmetic(emitter *e, instruction *at) {
#define AS_CORE(name, spirv) [OP_##name] = SpvOp##spirv,
#define AS_GLSL(name, glsl) [OP_##name] = GLSLstd450##glsl,
    static const SpvOp core[OPERATION_COUNT] = {CORE_OPERATIONS(AS_CORE)};
    static const uint32_t glsl[OPERATION_COUNT] = {GLSL_OPERATIONS(AS_GLSL)};
    static const SpvOp logical[OPERATION_COUNT] = {[OP_AND] = SpvOpLogicalAnd,
                                                   [OP_OR] = SpvOpLogicalOr,
                                                   [OP_XOR] = SpvOpLogicalNotEqual,
                                                   [OP_NE] = SpvOpLogicalNotEqual,
                                                   [OP_EQ] = SpvOpLogicalEqual};
    const unit *u = e->w.u;
    SpvOp op = core[at->op];
    if (logical[at->op] && type_of(u, at->args[0]) == T_BOOL)
        op = logical[at->op];
    uint32_t operands[2 + MAX_ARGS] = {e->w.glsl, glsl[at->op]}, count = op ? 0 : 2;
    EACH_ARG(arg, at) {
        operands[count++] = fetch(e, *arg);
    }
    uint32_t id = writer_make(&e->w, &e->w.code, op ? op : SpvOpExtInst, type_id(e, at->result),
                              operands, count);
    /* Vulkan would let the driver regroup sums, and Mesa would drop a conversion there and back. */
    bool rounds = (at->op >= OP_FADD && at->op <= OP_FNEG) || at->op == OP_FMA ||
                  (at->op >= OP_FCONVERT && at->op <= OP_FTOS);
    if (rounds && !at->relaxed)
        DECORATE(e, id, SpvDecorationNoContraction);
    return id;
}

static void declare_push_constants(emitter *e) {
    const vulkan_shader *shader = &e->w.u->shader;
    word_list members = {0}, places = {0};
    for (size_t i = 0; i < shader->input_count; i++) {
        if (shader->inputs[i].place >= shader->facts.push_bytes)
            continue;
        LIST_ADD(e->w.u, members, writer_type(&e->w, integer_of(shader->inputs[i].bytes), 1));
        LIST_ADD(e->w.u, places, shader->inputs[i].place);
    }
    if (!members.count)
        return;
    uint32_t type = writer_declare(&e->w, SpvOpTypeStruct, 0, members.items, members.count);
    DECORATE(e, type, SpvDecorationBlock);
    for (uint32_t i = 0; i < places.count; i++)
        writer_put(&e->w, &e->w.decorations, SpvOpMemberDecorate,
                   WORDS(type, i, SpvDecorationOffset, places.items[i]));
    e->push_constants = writer_variable(&e->w, SpvStorageClassPushConstant, type);
}

static uint32_t load_member(emitter *e, SpvStorageClass storage, uint32_t variable, uint32_t member,
                            value result) {
    uint32_t type = type_id(e, result), pointer_type = writer_pointer(&e->w, storage, type);
    uint32_t pointer = MAKE(e, SpvOpAccessChain, pointer_type, variable, number(e, member));
    return MAKE(e, SpvOpLoad, type, pointer);
}

static uint32_t emit_input(emitter *e, const instruction *at) {
    const unit *u = e->w.u;
    uint32_t member = 0, place = u->inputs.items[at->detail].place;
    for (const shader_input *other = u->shader.inputs; other->place != place; other++)
        member += other->place < u->shader.facts.push_bytes;
    return load_member(e, SpvStorageClassPushConstant, e->push_constants, member, at->result);
}

static uint32_t emit_built_in(emitter *e, const instruction *at, SpvBuiltIn which) {
    uint32_t *variable = &e->built_ins[at->op], lanes = at->op == OP_LANE_ID ? 1 : 3;
    if (!*variable) {
        *variable = writer_variable(&e->w, SpvStorageClassInput, writer_type(&e->w, T_I32, lanes));
        DECORATE(e, *variable, SpvDecorationBuiltIn, which);
    }
    if (lanes == 1)
        return MAKE(e, SpvOpLoad, type_id(e, at->result), *variable);
    return load_member(e, SpvStorageClassInput, *variable, at->detail, at->result);
}

static uint32_t specialized(emitter *e, uint32_t id) {
    if (!e->specialized[id])
        e->specialized[id] =
            writer_specialized(&e->w, id, id == PLAIN_CONSTANT ? 0 : LOCAL_ALIGNMENT);
    return e->specialized[id];
}

/* ---- Memory ---- */

static SpvStorageClass storage_of(const emitter *e, uint32_t array) {
    if (!array)
        return SpvStorageClassPhysicalStorageBuffer;
    return e->w.u->arrays.items[array].space == T_LOCAL ? SpvStorageClassWorkgroup
                                                        : SpvStorageClassFunction;
}

static uint32_t declare_array(emitter *e, uint32_t index) {
    const memory_array *array = &e->w.u->arrays.items[index];
    uint32_t element = bytes_of(array->element), word = writer_type(&e->w, T_I32, 1);
    uint32_t length = number(e, array->bytes ? array->bytes / element : 1);
    if (array->parameter_count) {
        length = number(e, array->bytes);
        for (uint32_t i = 0; i < array->parameter_count; i++)
            length = writer_declare(
                &e->w, SpvOpSpecConstantOp, word,
                WORDS(SpvOpIAdd, length,
                      specialized(e, FIRST_PARAMETER_CONSTANT + array->parameters[i])));
        length = writer_declare(&e->w, SpvOpSpecConstantOp, word,
                                WORDS(SpvOpUDiv, length, number(e, element)));
    }
    uint32_t type = writer_declare(&e->w, SpvOpTypeArray, 0,
                                   WORDS(writer_type(&e->w, array->element, 1), length));
    return writer_variable(&e->w, storage_of(e, index), type);
}

static uint32_t pointer_for(emitter *e, const instruction *at, uint32_t type) {
    uint32_t pointer_type = writer_pointer(&e->w, storage_of(e, at->array), type);
    uint32_t place = fetch(e, at->args[0]);
    if (at->array)
        return MAKE(e, SpvOpAccessChain, pointer_type, e->arrays[at->array], place);
    scalar accessed = accessed_type(e->w.u, at);
    if (accessed == T_I8)
        writer_need(&e->w, FEATURE_STORAGE8, "8-bit accesses to global memory");
    if (accessed == T_I16)
        writer_need(&e->w, FEATURE_STORAGE16, "16-bit accesses to global memory");
    return MAKE(e, SpvOpConvertUToPtr, pointer_type, place);
}

static uint32_t scope_for(emitter *e, const instruction *at) {
    return number(e, at->array ? SpvScopeWorkgroup : SpvScopeQueueFamily);
}

/* Appends the memory operands of a load or a store, and returns the new count. */
static uint32_t add_access(emitter *e, const instruction *at, uint32_t *operands, uint32_t count) {
    if (storage_of(e, at->array) == SpvStorageClassFunction)
        return count;
    uint32_t *mask = &operands[count++];
    *mask = e->synchronizes ? SpvMemoryAccessNonPrivatePointerMask : 0;
    if (!at->array) {
        *mask |= SpvMemoryAccessAlignedMask;
        operands[count++] = at->detail;
    }
    if (at->is_volatile) {
        *mask |= SpvMemoryAccessVolatileMask | SpvMemoryAccessNonPrivatePointerMask |
                 (at->op == OP_LOAD ? SpvMemoryAccessMakePointerVisibleMask
                                    : SpvMemoryAccessMakePointerAvailableMask);
        operands[count++] = scope_for(e, at);
    }
    return count;
}

static void emit_load(emitter *e, const instruction *at) {
    uint32_t type = writer_type(&e->w, accessed_type(e->w.u, at), at->lanes);
    uint32_t operands[4] = {pointer_for(e, at, type)};
    uint32_t count = add_access(e, at, operands, 1);
    uint32_t loaded = writer_make(&e->w, &e->w.code, SpvOpLoad, type, operands, count);
    for (uint32_t i = 0; i < at->lanes; i++)
        keep(e, at->result + i,
             at->lanes == 1 ? loaded
                            : MAKE(e, SpvOpCompositeExtract, type_id(e, at->result), loaded, i));
}

/* Orders the item's accesses to `memory`, as its group sees them or as all items do. */
static void emit_fence(emitter *e, uint32_t memory, bool for_all) {
    for_all |= e->w.u->device->waits_at_group_fences;
    PUT(e, SpvOpMemoryBarrier, number(e, for_all ? SpvScopeQueueFamily : SpvScopeWorkgroup),
        number(e, memory | ORDERS_ALL));
}

static void emit_store(emitter *e, const instruction *at) {
    uint32_t parts[MAX_LANES] = {0}, lanes = 0;
    for (; lanes < MAX_LANES && at->args[1 + lanes]; lanes++)
        parts[lanes] = fetch(e, at->args[1 + lanes]);
    uint32_t type = writer_type(&e->w, accessed_type(e->w.u, at), lanes);
    uint32_t operands[5] = {pointer_for(e, at, type), parts[0]};
    if (lanes > 1)
        operands[1] = writer_make(&e->w, &e->w.code, SpvOpCompositeConstruct, type, parts, lanes);
    uint32_t count = add_access(e, at, operands, 2);
    writer_put(&e->w, &e->w.code, SpvOpStore, operands, count);
    /* Vulkan lets a volatile load pass a volatile store to another address, and C does not. Code
     * that counts on a warp's items running in step needs that order. */
    if (at->is_volatile && storage_of(e, at->array) != SpvStorageClassFunction)
        emit_fence(e,
                   at->array ? SpvMemorySemanticsWorkgroupMemoryMask
                             : SpvMemorySemanticsUniformMemoryMask,
                   false);
}

static uint32_t emit_atomic(emitter *e, const instruction *at) {
    if (type_of(e->w.u, at->result) == T_I64)
        writer_need(&e->w, at->array ? FEATURE_LOCAL_ATOMICS64 : FEATURE_GLOBAL_ATOMICS64,
                    "64-bit atomics");
    uint32_t type = type_id(e, at->result), relaxed = number(e, SpvMemorySemanticsMaskNone);
    uint32_t operands[6] = {pointer_for(e, at, type), scope_for(e, at), relaxed, relaxed};
    uint32_t count = at->detail == SpvOpAtomicCompareExchange ? 4 : 3;
    for (int i = 1; i <= 2 && at->args[i]; i++)
        operands[count++] = fetch(e, at->args[i]);
    return writer_make(&e->w, &e->w.code, at->detail, type, operands, count);
}

/* ---- Control flow ---- */

static void jump(emitter *e, uint32_t label) {
    if (!e->has_ended)
        PUT(e, SpvOpBranch, label);
    e->has_ended = true;
}

/* Goes to `from_here`, unless the current block has ended, and starts the block `label`. */
static void start_block(emitter *e, uint32_t from_here, uint32_t label) {
    jump(e, from_here);
    PUT(e, SpvOpLabel, label);
    e->has_ended = false;
}

static void open_construct(emitter *e, const instruction *at) {
    construct opened = {.merge = writer_id(&e->w)};
    opened.other = writer_id(&e->w);
    uint32_t body = writer_id(&e->w);
    if (at->op == OP_IF) {
        uint32_t condition = fetch(e, at->args[0]);
        PUT(e, SpvOpSelectionMerge, opened.merge, SpvSelectionControlMaskNone);
        PUT(e, SpvOpBranchConditional, condition, body, opened.other);
        e->has_ended = true;
    } else {
        opened.head = writer_id(&e->w);
        start_block(e, opened.head, opened.head);
        PUT(e, SpvOpLoopMerge, opened.merge, opened.other, at->detail);
    }
    start_block(e, body, body);
    LIST_ADD(e->w.u, e->open, opened);
}

static void go_on_in_construct(emitter *e, operation op) {
    construct *inner = &e->open.items[e->open.count - 1];
    if (op == OP_BREAK) {
        while (!inner->head)
            inner--;
        jump(e, inner->merge);
        return;
    }
    if (inner->other)
        start_block(e, inner->head ? inner->other : inner->merge, inner->other);
    inner->other = 0;
    if (op == OP_ELSE)
        return;
    start_block(e, inner->head ? inner->head : inner->merge, inner->merge);
    e->open.count--;
}

/* Returns the id of the instruction's result, unless it has none or has kept it. */
static uint32_t emit(emitter *e, instruction *at) {
    switch (at->op) {
    case OP_COPY:
        return fetch(e, at->args[0]);
    case OP_INPUT:
        return emit_input(e, at);
    case OP_SPECIALIZED:
        return specialized(e, at->detail);
    case OP_ITEM_ID:
        return emit_built_in(e, at, SpvBuiltInGlobalInvocationId);
    case OP_LOCAL_ID:
        return emit_built_in(e, at, SpvBuiltInLocalInvocationId);
    case OP_GROUP_ID:
        return emit_built_in(e, at, SpvBuiltInWorkgroupId);
    case OP_LANE_ID:
        e->w.uses_subgroups = true;
        return emit_built_in(e, at, SpvBuiltInSubgroupLocalInvocationId);
    case OP_GROUP_SIZE:
        return e->w.group_size[at->detail];
    case OP_LOAD:
        emit_load(e, at);
        return 0;
    case OP_STORE:
        emit_store(e, at);
        return 0;
    case OP_ATOMIC:
        return emit_atomic(e, at);
    case OP_BARRIER:
        PUT(e, SpvOpControlBarrier, number(e, SpvScopeWorkgroup), number(e, SpvScopeWorkgroup),
            number(e, at->detail | ORDERS_ALL));
        return 0;
    case OP_FENCE:
        emit_fence(e, at->detail, at->detail & SpvMemorySemanticsUniformMemoryMask);
        return 0;
    case OP_IF:
    case OP_LOOP:
        open_construct(e, at);
        return 0;
    case OP_ELSE:
    case OP_END_IF:
    case OP_BREAK:
    case OP_END_LOOP:
        go_on_in_construct(e, at->op);
        return 0;
    default:
        return emit_arithmetic(e, at);
    }
}

void pass_emit(unit *u) {
    emitter e = {.w = {.u = u}, .homes = unit_allocate(u, u->values.count, sizeof *e.homes)};
    writer_start(&e.w);
    declare_push_constants(&e);
    e.arrays = unit_allocate(u, u->arrays.count, sizeof *e.arrays);
    for (uint32_t i = 1; i < u->arrays.count; i++)
        e.arrays[i] = declare_array(&e, i);
    find_variables(&e);
    EACH_INSTRUCTION(at, u) {
        uint32_t id = emit(&e, at);
        if (id)
            keep(&e, at->result, id);
    }
    writer_finish(&e.w);
}
