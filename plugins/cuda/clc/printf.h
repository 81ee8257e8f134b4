/* OpenCL C's printf on CUDA's vprintf, which has no vectors and takes its values in a buffer. */
#ifndef CLC_PRINTF_H
#define CLC_PRINTF_H

#include "ir.h"

/* The opening bracket of the arguments if line `index` calls printf, or else NULL. */
const char *clc_printf_arguments(const ir_module *module, size_t index);

/* For each such line, defines @yoke.printf.INDEX, which takes the same arguments. A format that
 * does not suit its arguments adds a line to `errors`. */
void clc_printf_define(const ir_module *module, clc_text *out, clc_text *errors);

#endif
