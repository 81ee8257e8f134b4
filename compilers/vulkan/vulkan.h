/* The compiler from OpenCL C or Kernel SPIR-V to Vulkan's compute shaders. See compiler.h.
 *
 * The output's code holds one vulkan_shader for each signature, as shader_write stores it. */
#ifndef COMPILERS_VULKAN_VULKAN_H
#define COMPILERS_VULKAN_VULKAN_H

#include "compilers/opencl_spirv/opencl_spirv.h"
#include "translate.h"
#include <pthread.h>

/* The programs and libraries that a build needs. A library is loaded by the first that calls it. */
typedef struct vulkan_tools {
    opencl_spirv_tools front;
    char libclc[PATH_MAX];
    phrase advice; /* what to install; empty if nothing is lacking */
    phrase id;     /* for compiler_id */

    pthread_mutex_t lock; /* guards the libraries */
    spirv_module libraries[LIBRARY_COUNT];
} vulkan_tools;

/* Looks at files, and starts no process. `clang` and `libclc` may be empty. */
void vulkan_find_tools(vulkan_tools *tools, const char *clang, const char *libclc, int seconds);
void vulkan_free_tools(vulkan_tools *tools);
/* Fails with YOKE_ERROR_BUILD, or for lack of memory. The module lasts as long as the tools. */
yoke_status vulkan_load_library(const yoke_host *host, vulkan_tools *tools, vulkan_library which,
                                const spirv_module **module);

typedef struct vulkan_target {
    vulkan_tools *tools;
    vulkan_device device;
} vulkan_target;

yoke_status vulkan_compile(const yoke_host *host, const vulkan_target *target,
                           const yoke_plugin_build *build, compiler_output *output);
/* The same for a module of Kernel SPIR-V. `name` is for messages. */
yoke_status vulkan_compile_module(const yoke_host *host, const vulkan_target *target,
                                  const char *name, const spirv_module *module,
                                  compiler_output *output);

#endif
