/* What launches print: the host's half of debugPrintfEXT (printer.h) and of OpenCL C's printf. A
 * queue makes a printout for its first launch that prints, and hands it to its next fence, which
 * prints it. */
#ifndef SPIRV_PRINTOUT_H
#define SPIRV_PRINTOUT_H

#include "compilers/vulkan/shader.h"
#include "memory.h"

/* Allocate it as zeros. The two languages write records of different forms. */
typedef struct printout {
    yoke_plugin_memory *of_shaders, *of_kernels;
    const struct print_strings *strings; /* of those kernels */
    arena pool;
} printout;

/* These make sure of `of_shaders` and of `of_kernels`. A kernel's tables lie at `address`. */
yoke_status printout_for_shader(yoke_plugin_device *device, printout *self);
yoke_status printout_for_kernel(yoke_plugin_device *device, printout *self,
                                const vulkan_shader *kernel, uint64_t address);
/* Writes the records to stdout if the launches `have_ended`, and frees it. It may be NULL. */
void printout_finish(yoke_plugin_device *device, printout *self, bool have_ended);

#endif
