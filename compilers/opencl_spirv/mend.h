/* Changes the things in clang's IR that the writers of SPIR-V trip on. */
#ifndef COMPILERS_OPENCL_SPIRV_MEND_H
#define COMPILERS_OPENCL_SPIRV_MEND_H

#include "common/text.h"

void opencl_spirv_mend(const char *ir, text *mended);

#endif
