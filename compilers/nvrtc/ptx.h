/* Reads kernels' parameter lists, and debug sections, out of PTX text. */
#ifndef COMPILERS_NVRTC_PTX_H
#define COMPILERS_NVRTC_PTX_H

#include "compilers/compiler.h"

/* Appends the kernels that a PTX text defines, with the types that their symbols spell. Fails with
 * YOKE_ERROR_HOST_MEMORY, or YOKE_ERROR_BUILD if the last one's parameter list is not understood,
 * and sets no message. */
yoke_status ptx_read_kernels(const char *ptx, signature_list *list);
/* Gives the listed kernels' parameters their names, types and layouts, from the PTX of a debug
 * build. Fails in the same way; YOKE_ERROR_BUILD means that it has no readable DWARF. */
yoke_status ptx_describe(const char *debug_ptx, signature_list *list);

/* traits.c. Sets the flags that follow from the special registers that each kernel reads, itself or
 * in the functions that it calls: YOKE_KERNEL_IGNORES_Y, _IGNORES_Z and _NEEDS_COOPERATIVE. `ptx`
 * is all the program's PTX, in a row. False when memory runs out. */
bool ptx_read_traits(const char *ptx, signature_list *list);

/* flow.c. Tells whether each loop of a compiler's PTX has just one way in. False when memory runs
 * out. */
bool ptx_check_flow(const char *ptx, bool *is_reducible);
/* If the source jumps into a loop, sets output->must_not_be_optimized, logs a warning and returns
 * true. `ptx` is what it compiled to. When memory runs out, the log fails. */
bool ptx_guard_loops(const yoke_plugin_source *source, const char *ptx, compiler_output *output);

#endif
