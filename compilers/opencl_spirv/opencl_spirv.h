/* OpenCL C to Kernel SPIR-V. clang reads the source, and either llvm-spirv or clang's own SPIR-V
 * target writes the module.
 *
 * The code is not optimised. Its control flow is then the source's own, both writers take it
 * reliably, and whatever reads SPIR-V optimises anyway. */
#ifndef COMPILERS_OPENCL_SPIRV_H
#define COMPILERS_OPENCL_SPIRV_H

#include "common/words.h"
#include "compilers/clang/find.h"
#include "compilers/compiler.h"

/* Plain data, with nothing to free. */
typedef struct opencl_spirv_tools {
    clang_program clang;
    char llvm_spirv[PATH_MAX]; /* empty if clang writes the module itself */
    const char *section;       /* of the configuration, for messages */
    int seconds;
    phrase advice; /* what to install; empty if the tools are there */
    phrase id;     /* for compiler_id */
} opencl_spirv_tools;

/* Looks at files, and starts no process. `clang` is as for clang_find. Returns whether the tools
 * are there. */
bool opencl_spirv_find_tools(opencl_spirv_tools *tools, const char *clang, const char *section,
                             int seconds);

/* The symbol of a function that the source overloads starts with this. Both writers would otherwise
 * take it for the built-in of its name. */
#define OPENCL_SPIRV_OVERLOAD "yoke.overload."
#define OPENCL_SPIRV_FLOAT_EXCHANGE "yoke.exchange."

typedef struct opencl_spirv_target {
    const opencl_spirv_tools *tools;
    bool has_doubles, has_long_atomics;
    /* SPIR-V has no atomic_compare_exchange of floats. With this, each is left as a call of an
     * imported function, whose name starts with OPENCL_SPIRV_FLOAT_EXCHANGE. */
    bool imports_float_exchanges;
    bool is_library; /* see opencl_c_source */
} opencl_spirv_target;

/* See compiler.h; it makes no listing. The signatures are those of the source, and their entries
 * are the names of the module's entry points. output->kernels.note gets what the options ask of
 * later steps: OPENCL_APPROXIMATES and its kin. */
yoke_status opencl_spirv_compile(const yoke_host *host, const opencl_spirv_target *target,
                                 const yoke_plugin_build *build, compiler_output *output);

#endif
