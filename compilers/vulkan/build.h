/* Adds instructions to the end of a unit's current block. A function that gives a value may give a
 * constant or one of its own arguments, if the result is already known. */
#ifndef COMPILERS_VULKAN_BUILD_H
#define COMPILERS_VULKAN_BUILD_H

#include "unit.h"

/* Adds a copy of `model` as it is. */
instruction *build_as_is(unit *u, instruction model);
/* Adds `model` with a new register of `type` for its result. */
value build(unit *u, scalar type, instruction model);
/* Empties a block and makes it current, so that a pass can fill it anew from the list returned. */
instruction *build_again(unit *u, block_id block);
/* Does that to every block. The body builds what takes the place of each instruction. */
#define EACH_REBUILT(at, u) EACH_BLOCK(at##_block, u) EACH_IN(at, build_again(u, at##_block))

/* The result is a boolean for a comparison, and otherwise has the type of the arguments. */
value op1(unit *u, operation op, value a);
value op2(unit *u, operation op, value a, value b);
value op3(unit *u, operation op, value a, value b, value c);
/* The second argument is a constant of the first's type. */
value op2k(unit *u, operation op, value a, uint64_t bits);
/* Does nothing if `a` has that type already. */
value convert(unit *u, operation op, scalar type, value a);
value choose(unit *u, value condition, value if_true, value if_false);
value negation(unit *u, value condition);
void assign(unit *u, value target, value source);
value float_constant(unit *u, scalar type, double number);

/* A value as the integer that memory holds for it, and back. */
value to_bits(unit *u, value from);
value from_bits(unit *u, scalar type, value bits);
/* The integer `whole`, or zeros if that is 0, with the integer `part` put in at a byte. */
value insert_bits(unit *u, scalar type, value whole, value part, uint32_t byte);
value extract_bits(unit *u, scalar type, value whole, uint32_t byte);

/* `pointer`, of any kind, moved by a signed `index` times `stride` bytes. */
value build_offset(unit *u, value pointer, value index, uint32_t stride);
value build_offset_bytes(unit *u, value pointer, uint64_t bytes);
/* Reads a T_I32 or a T_I64 that the launch gives. */
value build_input(unit *u, scalar type, input_source source, uint32_t index, uint32_t offset);

/* Whether the launch is a plain one (see shader.h), which the driver knows as it compiles. */
value build_is_plain(unit *u);

/* Each of these ends the current block. */
void build_jump(unit *u, block_id target);
void build_branch(unit *u, value condition, block_id if_true, block_id if_false);

typedef struct switch_case {
    uint64_t key;
    block_id target;
} switch_case;

/* Sorts the cases. With `otherwise` 0, the selector must be one of the keys. */
void build_switch(unit *u, value selector, switch_case *cases, uint32_t count, block_id otherwise);

/* for (counter = first; counter < end; counter += step), with the body built between the calls. */
typedef struct counted_loop {
    value counter;
    block_id head, after;
} counted_loop;

counted_loop build_loop(unit *u, value first, value end);
void build_loop_end(unit *u, counted_loop loop, value step);

#endif
