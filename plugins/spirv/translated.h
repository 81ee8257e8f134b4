/* Programs in OpenCL C or Kernel SPIR-V, which compilers/vulkan translates. Each kernel is a shader
 * of its own, with no descriptors: a launch pushes the addresses of its buffers. */
#ifndef SPIRV_TRANSLATED_H
#define SPIRV_TRANSLATED_H

#include "compilers/compiler.h"
#include "compilers/vulkan/shader.h"
#include "kernel.h"
#include "printout.h"
#include "recorder.h"

typedef struct translated_kernel {
    yoke_plugin_kernel handle; /* what the core holds */
    vulkan_shader shader;
    VkShaderModule module;
    yoke_plugin_memory *tables; /* or NULL */
    bool takes_local;           /* it has a `local` parameter */
} translated_kernel;

/* Start from zeros. */
typedef struct translated_program {
    translated_kernel *kernels;
    size_t count;
} translated_program;

/* Translates a source in OpenCL C, or else the Kernel SPIR-V that is in output->code. */
yoke_status translated_compile(yoke_plugin_device *device, const yoke_plugin_build *build,
                               compiler_output *output);
/* Loads the code that follows the `signatures` in a blob, and describes the kernels. Memory comes
 * from the list's pool. Call translated_unload also after a failure. */
yoke_status translated_load(yoke_plugin_device *device, signature_list *signatures,
                            blob_reader code, translated_program *self,
                            yoke_plugin_kernel_info **infos);
void translated_unload(yoke_plugin_device *device, translated_program *self);

/* Finds or builds the pipeline for a launch's group and local memory. Any number of threads may
 * call it at once. The launch needs its arguments only if the kernel `takes_local`. */
yoke_status translated_pipeline(yoke_plugin_device *device, const yoke_plugin_launch *launch,
                                VkPipeline *handle);
/* `prints` may be NULL if the kernel does not print. A failure records nothing. */
yoke_status translated_record(recorder *into, const yoke_plugin_launch *launch, printout *prints);

#endif
