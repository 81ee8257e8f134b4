/* What the files of this folder share. They read one instruction of Kernel SPIR-V at a time, and
 * build its scalar equivalent in the unit. A call is read by reading the function in its place. */
#ifndef COMPILERS_VULKAN_READER_H
#define COMPILERS_VULKAN_READER_H

#include "compilers/vulkan/build.h"

/* The scalars that a value of SPIR-V consists of: those of a struct or an array in a row. */
typedef struct bundle {
    value *lanes;
    uint32_t count;
} bundle;

typedef struct type_part {
    scalar type;
    uint32_t offset;
} type_part;

/* A type as OpenCL C lays it out. */
typedef struct type_shape {
    uint32_t bytes, alignment;
    uint32_t count;   /* of scalars */
    type_part *parts; /* one for each; use parts_of */
} type_shape;

/* One step into a composite type. */
typedef struct type_member {
    uint32_t type, offset;
    uint32_t first_lane;
} type_member;

typedef struct id_state {
    bundle value;    /* in the newest reading of its function */
    bundle incoming; /* of an OpPhi: registers that the blocks before it write */
    type_shape *shape;
    block_id block; /* of an OpLabel */
    bool is_being_read;
} id_state;

/* There is one for the program, and one for each library. */
typedef struct reader {
    unit *u;
    const translation *request;
    const spirv_module *module; /* NULL for a library that nothing has needed yet */
    id_state *ids;
    LIST(const spirv_instruction *) exports; /* of a library: the decorations that name them */
    struct reader *libraries;
    bool is_library;
    uint32_t depth; /* of calls, types and constants within each other */
} reader;

typedef const spirv_instruction *spirv;

/* ---- ids.c: each refuses a module that lacks what is asked for ---- */

void reader_open(reader *r, const spirv_module *module);
/* Bracket a step that may recurse. */
void reader_enter(reader *r);
void reader_leave(reader *r);
__attribute__((noreturn)) void refuse_instruction(reader *r, spirv at);
uint32_t word(reader *r, spirv at, uint32_t index);
spirv definition(reader *r, uint32_t id);
/* Of a function or a variable; "" if it has none. */
const char *name_of(reader *r, spirv at);
bundle get(reader *r, uint32_t id);
/* The value whose id is at that word, and its first scalar. */
bundle operand(reader *r, spirv at, uint32_t index);
value scalar_operand(reader *r, spirv at, uint32_t index);
/* A scalar stands for a vector of any width. */
value lane(reader *r, bundle from, uint32_t index);
bundle new_bundle(reader *r, uint32_t count);
bundle single(reader *r, value only);
/* New registers for a value of that type. */
bundle registers_for(reader *r, uint32_t type);

/* ---- types.c ---- */

const type_shape *shape_of(reader *r, uint32_t type);
const type_part *parts_of(reader *r, uint32_t type);
/* The type of the first scalar of an instruction's result. */
scalar result_scalar(reader *r, spirv at);
type_member member_of(reader *r, uint32_t type, uint32_t index);
/* The type that the pointer with this id points to. */
uint32_t pointee_of(reader *r, uint32_t pointer);

/* ---- variables.c ---- */

value new_variable(reader *r, scalar space, uint32_t bytes, uint32_t alignment);
bundle read_constant(reader *r, spirv at);
bundle read_variable(reader *r, spirv at);

/* ---- memory.c ---- */

/* The id of a pointer that is about to be followed. */
value pointer_operand(reader *r, spirv at, uint32_t index);
value load_scalar(reader *r, scalar type, value pointer, uint32_t alignment);
void store_scalar(reader *r, value pointer, value stored, uint32_t alignment);
void store_bundle(reader *r, value pointer, uint32_t type, bundle stored);
void copy_bytes(reader *r, value to, value from, value bytes, uint32_t alignment);
bundle read_load(reader *r, spirv at);
void read_store(reader *r, spirv at);
void read_copy(reader *r, spirv at);
bundle read_access_chain(reader *r, spirv at);

/* ---- work_items.c ---- */

/* The value of a variable such as GlobalInvocationId; no lanes for any other id. */
bundle read_built_in(reader *r, uint32_t variable);
void read_barrier(reader *r, spirv at);
bundle read_atomic(reader *r, spirv at);
/* LLVM's own SPIR-V target leaves some atomics of OpenCL C 1.2 as calls of functions that it does
 * not define. This gives the instruction for such a symbol, or 0. */
SpvOp old_atomic(const char *symbol);
value call_old_atomic(reader *r, const char *symbol, const bundle *args, uint32_t count);
/* atomic_compare_exchange of a float or a double, in the strongest memory order. */
value call_float_exchange(reader *r, const bundle *args);
bundle read_group_copy(reader *r, spirv at);

/* ---- functions.c ---- */

bundle call_function(reader *r, spirv function, const bundle *args, uint32_t count);

/* ---- instructions.c ---- */

/* Any instruction but those of control flow. */
bundle read_instruction(reader *r, spirv at);

/* ---- composites.c ---- */

bundle read_composite(reader *r, spirv at);
bundle read_bitcast(reader *r, spirv at);
/* An index past the end gives the last lane. */
value pick_lane(reader *r, bundle from, value index);

/* ---- conversions.c ---- */

value read_conversion(reader *r, spirv at, value from);

/* ---- integers.c: one lane of a function of OpenCL.std, or 0 if it is not for integers ---- */

value integer_function(unit *u, uint32_t which, scalar type, const value args[3]);
value count_bits(unit *u, value of);

/* ---- floats.c ---- */

/* Refuses a half. */
value checked_float(unit *u, value number);
value divide_floats(unit *u, value x, value y);
/* One lane of a function of OpenCL.std that takes a few instructions, or 0. */
value float_function(unit *u, uint32_t which, const value args[3]);

/* ---- images.c ---- */

bundle read_constant_sampler(reader *r, spirv at);
bundle read_image_operation(reader *r, spirv at);

/* ---- library.c ---- */

/* Calls the library's function of that name for such arguments. `pointee` is T_VOID, or the type
 * that the last argument points to. */
bundle call_library(reader *r, const char *name, const bundle *args, uint32_t count,
                    scalar pointee);
/* Any function of OpenCL.std that a library has. */
bundle read_library_call(reader *r, spirv at, uint32_t which, uint32_t first_operand);

/* ---- built_ins.c and printf.c ---- */

bundle read_extended(reader *r, spirv at);
bundle read_printf(reader *r, spirv at);

enum { FIRST_EXTENDED_OPERAND = 5 };

#endif
