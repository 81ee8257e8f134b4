/* Changes the things in clang's IR that the writers of SPIR-V trip on, and what they write wrong.
 */
#ifndef COMPILERS_OPENCL_SPIRV_MEND_H
#define COMPILERS_OPENCL_SPIRV_MEND_H

#include "compilers/clang/ir.h"

/* `module` is `ir`, as read. See opencl_spirv_target for `imports_float_exchanges`. */
void opencl_spirv_mend(const char *ir, const ir_module *module, bool imports_float_exchanges,
                       text *mended);
void opencl_spirv_mend_module(text *code);
/* Whether the symbol is that of an atomic_compare_exchange of a float or a double. */
bool opencl_spirv_exchanges_floats(span name);

#endif
