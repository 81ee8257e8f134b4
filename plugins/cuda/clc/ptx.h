/* The last changes to the PTX that clang writes, and the last check of it. */
#ifndef CLC_PTX_H
#define CLC_PTX_H

#include "ir.h"

/* Copies `ptx` with all constant memory made global: a __constant parameter is an ordinary buffer,
 * and one pointer may hold either that or a program-scope constant. It also mends what
 * LLVM gets wrong in 64-bit rotations. */
void clc_ptx_mend(const char *ptx, clc_text *out);

/* Adds a line to `errors` for each function or variable that `ptx` uses and nothing defines. */
void clc_ptx_check(const char *ptx, const ir_module *module, clc_text *errors);

#endif
