/* Keeps length() exact for arrays of 8- and 16-bit elements.
 *
 * A shader works out a length from the range that is bound, and that can be longer than the buffer:
 * RADV rounds a range up to 4 bytes, and an empty range cannot be bound at all. So each such
 * length() is patched to subtract a specialization constant, the array's excess. It is nearly
 * always 0, and a launch that needs another value gets a pipeline of its own. */
#ifndef SPIRV_LENGTHS_H
#define SPIRV_LENGTHS_H

#include "constants.h"
#include "patch.h"

/* An excess is at most 3, so those of all arrays fit in a uint64_t. */
#define EXCESS_BITS 2
#define MAX_NARROW_ARRAYS 32

/* The runtime array at the end of one variable's block. */
typedef struct narrow_array {
    uint32_t variable, binding;
    uint32_t excess; /* the id of its constant */
    uint64_t offset, stride;
} narrow_array;

/* Start from zeros. */
typedef struct lengths {
    narrow_array arrays[MAX_NARROW_ARRAYS];
    uint32_t count;
    uint32_t first_spec_id; /* the arrays' constants follow in order */
} lengths;

/* If `at` is the OpArrayLength of such an array, emits its replacement and returns true. */
bool lengths_patch(lengths *self, patch *into, const spirv_type *types,
                   const spirv_instruction *at);
/* The excesses of the arrays on one binding, whose buffer has `bytes` and is bound as `range`. */
uint64_t lengths_excess(const lengths *self, uint32_t binding, uint64_t bytes, uint64_t range);
/* Sets the constants, for which `given` has room, from the excesses of all bindings together. */
void lengths_specialize(const lengths *self, uint64_t excess, constants *given);

#endif
