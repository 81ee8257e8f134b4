/* The opencl plugin's programs: building them, and reading their signatures. */
#ifndef OPENCL_PROGRAM_H
#define OPENCL_PROGRAM_H

#include "common/opencl_c.h"
#include "compilers/compiler.h"
#include "opencl.h"

/* What the driver holds for one parameter, so that an unchanged argument is not set again. */
typedef struct argument {
    bool is_constant; /* the parameter points to __constant memory */
    bool is_set;
    uint64_t key; /* a region's serial, the size of local memory, or a value's place in `values` */
} argument;

struct yoke_plugin_kernel {
    const yoke_plugin_kernel_info *info;
    argument *arguments;
    unsigned char *values;
    cl_kernel handle;
};

struct yoke_plugin_program {
    cl_program handle;
    signature_list signatures;   /* its pool also holds the kernels */
    yoke_plugin_kernel *kernels; /* one for each signature */
};

/* ---- program.c ---- */

/* Releases the programs that `compile` built and no `load` took. */
void programs_forget(yoke_plugin_device *device);

/* ---- source.c ---- */

/* Builds the sources, with `suffix` after the one at `index`, and emits the log. With a suffix,
 * which may be NULL, the build is the plugin's own affair and nothing is emitted. `*handle` starts
 * as NULL, and may need releasing after a failure too. */
yoke_status source_build(yoke_plugin_device *device, const yoke_plugin_build *build, size_t index,
                         const char *suffix, cl_program *handle);
/* Builds a program made from a binary or from SPIR-V, with the source's options. */
yoke_status source_finish(yoke_plugin_device *device, const yoke_plugin_build *build,
                          cl_program handle);

/* ---- alignment.c ---- */

/* The least alignment of buffers that is safe for whatever the build's OpenCL C may do. */
uint32_t build_alignment(const yoke_plugin_build *build);

/* ---- signature.c ---- */

/* `name` as the user wrote it. PoCL's macros put a prefix on any word that is also the name of a
 * built-in function, such as a kernel `step` or a parameter `length`. */
const char *as_written(const yoke_plugin_device *device, const char *name);
/* Appends the kernels of a built OpenCL C program to `list`. */
yoke_status signatures_query(yoke_plugin_device *device, const yoke_plugin_build *build,
                             cl_program handle, signature_list *list);

/* ---- probe.c ---- */

typedef struct probed_type {
    const char *name;
    yoke_type type; /* YOKE_UNKNOWN if the compiler does not tell */
    uint32_t width;
    const yoke_layout *layout; /* of a struct, if its fields could be found */
    bool is_ambiguous;         /* linked sources mean different types by the name */
} probed_type;

/* Asks the compiler what these names of types stand for. Layouts are kept in `pool`. */
yoke_status probe_types(yoke_plugin_device *device, const yoke_plugin_build *build, arena *pool,
                        probed_type *types, size_t count);

/* ---- il.c, in a plugin that is built with SPIRV-Tools ---- */

/* Validates a source of Kernel SPIR-V, and gives its signatures and assembly. */
yoke_status il_read(yoke_plugin_device *device, const yoke_plugin_build *build,
                    compiler_output *output);
yoke_status il_build(yoke_plugin_device *device, const yoke_plugin_build *build,
                     cl_program *handle);

#endif
