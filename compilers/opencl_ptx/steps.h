/* The steps between the runs of clang. Each reads the IR of the user's source, and appends to a
 * text. A text of `errors` gets one line for each mistake in that source. */
#ifndef COMPILERS_OPENCL_PTX_STEPS_H
#define COMPILERS_OPENCL_PTX_STEPS_H

#include "compilers/clang/signature.h"

/* rewrite.c: the IR with each kernel as a plain function, yoke_kernel_N, where N is the index of
 * its symbol. `pointer` is how this clang spells the type of a pointer to an opencl_range. */
void rewrite_module(const ir_module *module, const char *pointer, text *ir);

/* entries.c: CUDA C with an entry point for each kernel. It completes the kernels' signatures. */
void entries_write(const ir_module *module, signature_list *kernels, text *source);

/* printf.c: the opening bracket of the arguments if line `index` calls printf, or else NULL. */
const char *printf_arguments(const ir_module *module, size_t index);
/* For each such line, a function yoke_printf_INDEX with the same arguments: its declaration in IR,
 * and its definition in OpenCL C. */
void printf_write(const ir_module *module, text *ir, text *source, text *errors);

/* mend.c: the PTX as the driver needs it. False if it lacks the entry of one of the kernels. */
bool mend_ptx(const char *ptx, const signature_list *kernels, text *mended);
/* Finds the functions and variables that the PTX uses and nothing defines. */
void check_undefined(const char *ptx, const ir_module *module, text *errors);

#endif
