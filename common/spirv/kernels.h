/* The signatures of a valid SPIR-V module of the Kernel flavour, as clang and SYCL compilers emit
 * it. Drivers tell too little of such kernels' parameters. */
#ifndef COMMON_SPIRV_KERNELS_H
#define COMMON_SPIRV_KERNELS_H

#include "common/signature.h"
#include "module.h"

/* Appends each kernel to `list`, in the order of the entry points. Returns false without memory.
 *
 * Integers have no sign, and a pointer to bytes is `void *`. An image, a sampler or a pipe becomes
 * the kernel's `problem`. Buffers get the alignment that the module's code relies on. */
bool spirv_kernel_signatures(const spirv_module *in, signature_list *list);

#endif
