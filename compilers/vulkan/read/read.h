/* The first step of a translation: from Kernel SPIR-V to a unit. */
#ifndef COMPILERS_VULKAN_READ_H
#define COMPILERS_VULKAN_READ_H

#include "compilers/vulkan/unit.h"

/* Fills a unit that has just been started with the kernel of an OpEntryPoint. */
void read_kernel(unit *u, const translation *request, const spirv_instruction *entry);

#endif
