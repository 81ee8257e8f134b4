/* Compiles OpenCL C to PTX, for the cuda backend: clang does the work, with libclc and libdevice
 * for the built-in functions. compile.c lists the steps. */
#ifndef COMPILERS_OPENCL_PTX_H
#define COMPILERS_OPENCL_PTX_H

#include "common/words.h"
#include "compilers/clang/find.h"
#include "compilers/compiler.h"

/* The values of the [cuda] keys of these names. An empty one means "look in the usual places". */
typedef struct opencl_ptx_settings {
    const char *clang, *libclc, *libdevice, *toolkit;
    int compile_seconds;
} opencl_ptx_settings;

/* Plain data, with nothing to free. A path is empty if the file was not found. */
typedef struct opencl_ptx_tools {
    bool usable;
    clang_program clang;
    char libclc[PATH_MAX];
    int libclc_version;
    char libdevice[PATH_MAX];
    int seconds;
    phrase advice; /* what is lacking and what to install; empty if nothing */
    phrase id;     /* changes with the tools, for the cache's key */
} opencl_ptx_tools;

/* Looks at files, and starts no process. */
void opencl_ptx_find_tools(opencl_ptx_tools *tools, const opencl_ptx_settings *settings);

typedef struct opencl_ptx_target {
    const opencl_ptx_tools *tools;
    int sm;  /* the device's compute capability: 90 for 9.0 */
    int ptx; /* the newest PTX that the driver takes: 78 for 7.8; 0: any */
} opencl_ptx_target;

/* The code is PTX with its NUL. Each kernel without a `problem` is an entry there, which takes a
 * __local pointer as a 32-bit offset into the dynamic shared memory, and an opencl_range last. */
yoke_status opencl_ptx_compile(const yoke_host *host, const opencl_ptx_target *target,
                               const yoke_plugin_build *build, compiler_output *output);

/* What a work-item needs to know of the launch, beyond CUDA's own registers. builtins.cl has the
 * same layout. Each byte adds to the cost of a launch, so an entry takes only as much of it as its
 * program reads, and the rare fields come last. */
typedef struct opencl_range {
    uint32_t is_padded; /* the last group of some dimension passes the end of the range */
    uint32_t dims;
    uint64_t left[3];       /* items from this grid's first to the end of the range */
    uint64_t first_item[3]; /* the global id of this grid's first item */
    uint64_t size[3];
    uint64_t first_group[3];
    uint64_t groups[3];
    uint64_t offset[3];
} opencl_range;

/* An entry takes an image as the address of one of these in device memory, and a sampler as its
 * 32-bit CLK_ flags. images.cl has the same layout. */
enum { OPENCL_ADDRESSINGS = YOKE_SAMPLER_MIRROR + YOKE_SAMPLER_NORMALIZED + 1 };
typedef struct opencl_image {
    /* Texture objects, nearest and then linear, by a sampler's other flags. */
    unsigned long long textures[2][OPENCL_ADDRESSINGS];
    unsigned long long surface; /* a writable image has only this */
    int size[3], channels;
    int type; /* a yoke_type */
    int gives_floats;
} opencl_image;

#endif
