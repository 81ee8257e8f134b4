/* How a SPIR-V module's types lie in memory.
 *
 * A shader states its offsets and strides in decorations; without them, as in shared memory,
 * nothing is padded. A module of the Kernel flavour follows the rules of OpenCL C. */
#ifndef COMMON_SPIRV_TYPES_H
#define COMMON_SPIRV_TYPES_H

#include "fold.h"

typedef struct spirv_type {
    /* In a shader, `size` leaves out a runtime array and the padding at a struct's end. A size past
     * every device's limits is cut to 2^44, so that no sum of sizes overflows. */
    yoke_layout layout;
    uint32_t alignment; /* 1 in a shader; 0 if the type is no data, or a length in it is unknown */
} spirv_type;

/* An array by id, or NULL without memory. Its names may point into the module. */
const spirv_type *spirv_lay_out(const spirv_module *in, const spirv_value *values, arena *pool);

/* What is left of an array's layout without its first axis: one element, with its padding. */
yoke_layout spirv_element_of(const yoke_layout *array);

#endif
