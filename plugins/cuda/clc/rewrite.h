/* Turns clang's IR for an OpenCL C source into IR that CUDA can launch.
 *
 * Each kernel becomes a plain function, which other kernels can call, and gets an entry of its
 * name. The entry takes each __local pointer as an offset into the dynamic shared memory, takes a
 * clc_range last, and skips the items that only pad a group. Every function that asks for its place
 * in the range gets a pointer to that as a first parameter. */
#ifndef CLC_REWRITE_H
#define CLC_REWRITE_H

#include "ir.h"

/* All start zeroed. */
typedef struct clc_rewritten {
    clc_text ir;
    clc_text head;   /* of the blob */
    clc_text errors; /* in the user's source, one a line */
} clc_rewritten;

/* False if memory runs out. Free the result either way. */
bool clc_rewrite(const ir_module *module, clc_rewritten *result);
void clc_rewritten_free(clc_rewritten *result);

#endif
