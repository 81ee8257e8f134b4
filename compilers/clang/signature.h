/* Reads the signatures of OpenCL C kernels from clang's IR. The types come from its debug
 * information, which resolves typedefs and has the sizes and the fields of structs. */
#ifndef COMPILERS_CLANG_SIGNATURE_H
#define COMPILERS_CLANG_SIGNATURE_H

#include "common/signature.h"
#include "ir.h"

/* Appends one signature for each IR_KERNEL of the module, in their order. It has the parameters,
 * the required group, the flags YOKE_KERNEL_IGNORES_Y and _Z, and a `problem` for a kernel that
 * takes other images than 2-D and 3-D ones, or has too many parameters. False when memory runs out.
 */
bool ir_read_signatures(const ir_module *module, signature_list *list);

#endif
