/* The opencl plugin's programs: building them, reading their signatures, and their blobs. */
#ifndef OPENCL_PROGRAM_H
#define OPENCL_PROGRAM_H

#include "opencl.h"
#include "text.h"

/* The alignments of OpenCL C's float4, which malloc gives, and of its widest type, double16. */
enum { NARROW_ALIGNMENT = 16, WIDE_ALIGNMENT = 128 };

/* What the driver holds for one parameter, so that an unchanged argument is not set again. */
typedef struct binding {
    bool is_constant; /* the parameter points to __constant memory */
    bool is_set;
    uint64_t key; /* a region's serial, the size of local memory, or a value's place in `values` */
} binding;

/* Owns its strings and those of its parameters. */
struct yoke_plugin_kernel {
    char *name;            /* the driver's */
    const char *user_name; /* the end of `name`, once the kernel is loaded */
    char *problem;
    size_t param_count;
    yoke_param *params;
    binding *bindings;
    unsigned char *values;
    cl_kernel handle;
};

struct yoke_plugin_program {
    yoke_plugin_program *next; /* in the device's `compiled` */
    char *fingerprint;
    cl_program handle;
    uint32_t alignment; /* that its buffers need */
    size_t kernel_count;
    yoke_plugin_kernel *kernels;
    yoke_plugin_kernel_info *infos;
};

/* ---- program.c ---- */

yoke_status opencl_compile(yoke_plugin_device *device, const yoke_plugin_build *build);
const char *opencl_compiler_id(yoke_plugin_device *device, const char *language);
int opencl_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source);
yoke_status opencl_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                        const void *blob, size_t blob_size, yoke_plugin_program **program,
                        const yoke_plugin_kernel_info **kernels, size_t *count);
void opencl_unload(yoke_plugin_device *device, yoke_plugin_program *program);

/* ---- source.c ---- */

/* Builds the sources, with `suffix` after the one at `index`, and emits the log. With a suffix,
 * which may be NULL, the build is the plugin's own affair and nothing is emitted. */
yoke_status source_build(yoke_plugin_device *device, const yoke_plugin_build *build, size_t index,
                         const char *suffix, cl_program *handle);
/* Builds a program made from a binary or from SPIR-V, with the source's options. */
yoke_status source_finish(yoke_plugin_device *device, const yoke_plugin_build *build,
                          cl_program handle);

/* ---- alignment.c ---- */

/* The least alignment of buffers that is safe for whatever an OpenCL C source may do. */
uint32_t source_alignment(const yoke_plugin_source *source);

/* ---- signature.c ---- */

#define NOT_PLAIN_DATA "is an image, a sampler, a pipe or a queue, which yoke cannot pass"

/* The ones that return a bool give false when the host's memory is full. */
bool program_reserve(yoke_plugin_program *program, size_t kernel_count);
bool kernel_reserve(yoke_plugin_kernel *kernel, size_t param_count);
/* Notes that the kernel cannot be launched, because its parameter `index` `reason`. */
bool kernel_refuse(yoke_plugin_kernel *kernel, size_t index, const char *reason);
/* `name` as the user wrote it. PoCL's macros put a prefix on any word that is also the name of a
 * built-in function, such as a kernel `step` or a parameter `length`. */
const char *as_written(const yoke_plugin_device *device, const char *name);
/* OpenCL C's name for a scalar type, or NULL. */
const char *scalar_name(yoke_type type);
void param_set_type(yoke_param *param, yoke_type type, uint32_t width);
/* Writes type_name from the other fields; `other` names an element that is no scalar or vector. */
bool param_name_type(yoke_param *param, const char *other);
/* Fills in the kernels of a built OpenCL C program. */
yoke_status signature_read(yoke_plugin_device *device, const yoke_plugin_build *build,
                           yoke_plugin_program *program);

/* ---- probe.c ---- */

typedef struct probed_type {
    const char *name;
    yoke_type type; /* YOKE_UNKNOWN if the compiler does not tell */
    uint32_t width;
    bool is_ambiguous; /* linked sources mean different types by the name */
} probed_type;

/* Asks the compiler what these names of types stand for. */
yoke_status probe_types(yoke_plugin_device *device, const yoke_plugin_build *build,
                        probed_type *types, size_t count);

/* ---- blob.c ---- */

/* Part of the cache's key: it changes whenever the blob's layout or meaning does. */
#define BLOB_LAYOUT "layout 1"

/* Adds the program's signatures to `blob`. The driver's binary, if any, follows them. */
void blob_write(text *blob, const yoke_plugin_program *program);
/* Fills in the signatures, and leaves `*blob` and `*size` at what follows them. */
yoke_status blob_read(const yoke_host *host, const char **blob, size_t *size,
                      yoke_plugin_program *program);

#endif
