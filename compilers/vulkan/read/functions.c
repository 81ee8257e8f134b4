/* Reads a kernel, and each function that it calls in the place of the call. */
#include "compilers/opencl_spirv/opencl_spirv.h"
#include "compilers/vulkan/passes/passes.h"
#include "reader.h"

#include <string.h>

/* One reading of a function. */
typedef struct frame {
    bundle result;
    block_id after;
    LIST(spirv) unread; /* the labels that a block has been seen to go to */
} frame;

static void assign_all(reader *r, bundle to, bundle from) {
    for (uint32_t i = 0; i < to.count; i++)
        assign(r->u, to.lanes[i], lane(r, from, i));
}

static spirv next_in_function(reader *r, spirv at) {
    if (at + 1 == r->module->instructions + r->module->instruction_count ||
        at->opcode == SpvOpFunctionEnd)
        unit_refuse(r->u, "its SPIR-V has a function that breaks off");
    return at + 1;
}

/* The OpExtInst is for debugging information. */
static bool may_precede_phi(spirv at) {
    return at->opcode == SpvOpPhi || at->opcode == SpvOpLine || at->opcode == SpvOpNoLine ||
           at->opcode == SpvOpExtInst;
}

/* Prepares the edge from the block with the label `from` to that with the id `to`. */
static block_id edge_to(reader *r, frame *call, spirv from, uint32_t to) {
    spirv label = definition(r, to);
    id_state *target = &r->ids[to];
    bool is_new = !target->block;
    if (is_new) {
        target->block = unit_block(r->u);
        LIST_ADD(r->u, call->unread, label);
    }
    for (spirv at = next_in_function(r, label); may_precede_phi(at); at = next_in_function(r, at)) {
        if (at->opcode != SpvOpPhi)
            continue;
        if (is_new)
            r->ids[at->result].incoming = registers_for(r, at->type);
        for (uint32_t i = 3; i + 1 < at->count; i += 2)
            if (at->words[i + 1] == from->result)
                assign_all(r, r->ids[at->result].incoming, operand(r, at, i));
    }
    return target->block;
}

static void read_switch(reader *r, frame *call, spirv label, spirv at) {
    value selector = scalar_operand(r, at, 1);
    uint32_t key_words = type_of(r->u, selector) == T_I64 ? 2 : 1, count = 0;
    switch_case *cases = unit_allocate(r->u, at->count, sizeof *cases);
    for (uint32_t i = 3; i + key_words < at->count; i += key_words + 1) {
        uint64_t key = (key_words == 2 ? (uint64_t)at->words[i + 1] << 32 : 0) | at->words[i];
        key &= ones_of(type_of(r->u, selector));
        cases[count++] = (switch_case){key, edge_to(r, call, label, at->words[i + key_words])};
    }
    build_switch(r->u, selector, cases, count, edge_to(r, call, label, word(r, at, 2)));
}

static void read_branch(reader *r, frame *call, spirv label, spirv at) {
    value condition = scalar_operand(r, at, 1);
    if (is_constant(r->u, condition)) {
        uint32_t taken = word(r, at, VALUE(r->u, condition).bits ? 2 : 3);
        build_jump(r->u, edge_to(r, call, label, taken));
        return;
    }
    block_id if_true = edge_to(r, call, label, word(r, at, 2));
    build_branch(r->u, condition, if_true, edge_to(r, call, label, word(r, at, 3)));
}

static bundle read_call(reader *r, spirv at) {
    spirv function = definition(r, word(r, at, 3));
    uint32_t count = at->count - 4;
    bundle *args = unit_allocate(r->u, count, sizeof *args);
    for (uint32_t i = 0; i < count; i++)
        args[i] = operand(r, at, 4 + i);
    return call_function(r, function, args, count);
}

static void read_block(reader *r, frame *call, spirv label) {
    unit *u = r->u;
    block_id start = u->current = r->ids[label->result].block;
    for (spirv at = next_in_function(r, label);; at = next_in_function(r, at)) {
        bundle result = {0};
        switch (at->opcode) {
        case SpvOpBranch:
            build_jump(u, edge_to(r, call, label, word(r, at, 1)));
            return;
        case SpvOpBranchConditional:
            read_branch(r, call, label, at);
            return;
        case SpvOpSwitch:
            read_switch(r, call, label, at);
            return;
        case SpvOpReturnValue:
            assign_all(r, call->result, operand(r, at, 1));
            build_jump(u, call->after);
            return;
        case SpvOpReturn:
        case SpvOpUnreachable:
            build_jump(u, call->after);
            return;
        case SpvOpLoopMerge: {
            uint32_t wish = word(r, at, 3);
            BLOCK(u, start).loop_control = wish & SpvLoopControlUnrollMask
                                               ? SpvLoopControlUnrollMask
                                               : wish & SpvLoopControlDontUnrollMask;
            break;
        }
        case SpvOpPhi:
            result = registers_for(r, at->type);
            assign_all(r, result, r->ids[at->result].incoming);
            break;
        case SpvOpFunctionCall:
            result = read_call(r, at);
            break;
        default:
            result = read_instruction(r, at);
        }
        r->ids[at->result].value = result;
    }
}

static bool is_by_value(reader *r, spirv parameter) {
    return spirv_has_attribute(r->module, parameter->result, SpvFunctionParameterAttributeByVal);
}

static bundle private_copy(reader *r, spirv parameter, bundle pointer) {
    const type_shape *shape = shape_of(r, pointee_of(r, parameter->result));
    value copy = new_variable(r, T_PRIVATE, shape->bytes, shape->alignment);
    copy_bytes(r, copy, lane(r, pointer, 0), unit_constant(r->u, T_I64, shape->bytes),
               shape->alignment);
    return single(r, copy);
}

/* Returns the first label, or NULL if the function is only declared. */
static spirv start_function(reader *r, spirv function, const bundle *args, uint32_t count) {
    spirv first = NULL;
    uint32_t taken = 0;
    for (spirv at = function; at->opcode != SpvOpFunctionEnd; at = next_in_function(r, at)) {
        if (at->opcode == SpvOpFunctionParameter && taken < count) {
            bundle given = args[taken++];
            r->ids[at->result].value = is_by_value(r, at) ? private_copy(r, at, given) : given;
        } else if (at->opcode == SpvOpLabel) {
            r->ids[at->result].block = 0;
            first = first ? first : at;
        }
    }
    return first;
}

bundle call_function(reader *r, spirv function, const bundle *args, uint32_t count) {
    unit *u = r->u;
    id_state *state = &r->ids[function->result];
    const char *name = name_of(r, function);
    /* libclc was built to give 0 for denormals, even where it works on their bits. */
    if (r->is_library && strstr(name, "_subnormals_supported"))
        return single(r, unit_constant(u, T_BOOL, true));
    if (state->is_being_read)
        unit_refuse(u, "the function '%s' is recursive, which OpenCL C and Vulkan forbid", name);
    spirv first = start_function(r, function, args, count);
    if (!first && count && count <= 3 && old_atomic(name))
        return single(r, call_old_atomic(r, name, args, count));
    if (!first && count >= 3 && text_starts(name, OPENCL_SPIRV_FLOAT_EXCHANGE))
        return single(r, call_float_exchange(r, args));
    if (!first)
        unit_refuse(u, "it calls the function '%s', which is declared but not defined", name);
    bool was_relaxed = u->relaxed;
    u->relaxed &= !r->is_library;
    state->is_being_read = true;
    reader_enter(r);
    frame call = {.result = registers_for(r, function->type)};
    call.after = unit_block(u);
    build_jump(u, edge_to(r, &call, first, first->result));
    /* A block is found from one that has been read, so all that dominate it have been too. */
    for (uint32_t i = 0; i < call.unread.count; i++)
        read_block(r, &call, call.unread.items[i]);
    reader_leave(r);
    state->is_being_read = false;
    u->relaxed = was_relaxed;
    u->current = call.after;
    return call.result;
}

/* ---- The kernel's own parameters ---- */

static value argument_part(unit *u, uint32_t index, type_part part) {
    uint32_t bytes = bytes_of(part.type), in_word = bytes < 4 ? part.offset % 4 : 0;
    value word =
        build_input(u, bytes == 8 ? T_I64 : T_I32, INPUT_ARGUMENT, index, part.offset - in_word);
    return from_bits(u, part.type, extract_bits(u, integer_of(bytes), word, in_word));
}

static value struct_argument(reader *r, spirv parameter, uint32_t index) {
    const type_shape *shape = shape_of(r, pointee_of(r, parameter->result));
    uint32_t bytes = (uint32_t)aligned_up(shape->bytes, 4);
    if (bytes > YOKE_MAX_VALUE_BYTES)
        unit_refuse(r->u, "it takes a struct of %u bytes by value, and the limit is %d",
                    shape->bytes, YOKE_MAX_VALUE_BYTES);
    value copy = new_variable(r, T_PRIVATE, bytes, shape->alignment);
    for (uint32_t offset = 0; offset < bytes; offset += 4)
        store_scalar(r, build_offset_bytes(r->u, copy, offset),
                     argument_part(r->u, index, (type_part){T_I32, offset}), 4);
    return copy;
}

static bundle kernel_argument(reader *r, spirv parameter, uint32_t index) {
    const type_part *parts = parts_of(r, parameter->type);
    if (definition(r, parameter->type)->opcode == SpvOpTypePointer && parts->type == T_LOCAL) {
        value address = new_variable(r, T_LOCAL, 0, LOCAL_ALIGNMENT);
        REGION(r->u, VALUE(r->u, address).region).parameter = index + 1;
        return single(r, address);
    }
    if (is_by_value(r, parameter))
        return single(r, struct_argument(r, parameter, index));
    bundle made = new_bundle(r, shape_of(r, parameter->type)->count);
    for (uint32_t i = 0; i < made.count; i++)
        made.lanes[i] = argument_part(r->u, index, parts[i]);
    return made;
}

void read_kernel(unit *u, const translation *request, const spirv_instruction *entry) {
    reader libraries[LIBRARY_COUNT];
    reader program = {.u = u, .request = request, .libraries = libraries}, *r = &program;
    for (int i = 0; i < LIBRARY_COUNT; i++) {
        libraries[i] = program;
        libraries[i].is_library = true;
    }
    reader_open(r, request->program);
    SPIRV_EACH_GLOBAL(at, r->module) {
        if (at->opcode == SpvOpMemoryModel && at->words[1] != SpvAddressingModelPhysical64)
            unit_refuse(u, "its SPIR-V has 32-bit pointers; compile it for spir64 or spirv64");
    }
    u->relaxed = request->relaxed;
    spirv function = definition(r, word(r, entry, 2));
    bundle args[YOKE_MAX_PARAMS] = {0};
    uint32_t count = 0;
    for (spirv at = function; at->opcode != SpvOpLabel; at = next_in_function(r, at)) {
        if (at->opcode != SpvOpFunctionParameter)
            continue;
        if (count == YOKE_MAX_PARAMS)
            unit_refuse(u, "it has more than %d parameters", YOKE_MAX_PARAMS);
        args[count] = kernel_argument(r, at, count);
        count++;
    }
    (void)call_function(r, function, args, count);
}
