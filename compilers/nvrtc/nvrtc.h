/* Compiles CUDA C with NVRTC, NVIDIA's compiler library, which is opened at run time. */
#ifndef COMPILERS_NVRTC_H
#define COMPILERS_NVRTC_H

#include "api.h"
#include "common/words.h"
#include "compilers/compiler.h"
#include <limits.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a function pointer. */
#define DECLARE_FUNCTION(name, parameters) nvrtcResult(*name) parameters;
/* Plain data, with nothing to free. */
typedef struct nvrtc {
    NVRTC_FUNCTIONS(DECLARE_FUNCTION)
    bool usable;
    int version;            /* as CUDA counts: 12040 for 12.4 */
    char include[PATH_MAX]; /* the toolkit's headers; empty if they were not found */
    phrase id;              /* changes with the compiler, for the cache's key */
    phrase advice;          /* what is lacking and what to install; empty if nothing */
} nvrtc;
#undef DECLARE_FUNCTION

typedef struct nvrtc_settings {
    const char *library; /* a path, or "" for the newest that suits the two numbers below */
    const char *toolkit; /* a folder that holds include/, or "" */
    int driver_major;    /* the driver runs code from this version of CUDA, and from older ones */
    int oldest_sm;       /* of the devices: 61 for compute capability 6.1 */
} nvrtc_settings;

void nvrtc_open(nvrtc *compiler, const nvrtc_settings *settings);
/* The newest architecture that NVRTC can compile for and a device runs; 0 if there is none. */
int nvrtc_architecture(const nvrtc *compiler, int sm);

/* The format of the message for such a device. It takes NVRTC's major version, and `sm`. */
#define NVRTC_TOO_NEW                                                                              \
    "NVRTC %d cannot compile CUDA C for this GPU (sm_%d): install libnvrtc12 or the CUDA 12 "      \
    "toolkit, or set `nvrtc` in [cuda]"

typedef struct nvrtc_target {
    const nvrtc *compiler;
    int sm; /* 90 for compute capability 9.0 */
} nvrtc_target;

/* Compiles the build's first source, and appends to each part of `output`. The code is a cubin. It
 * is PTX with its NUL if NVRTC does not know the device, or if the options ask for PTX alone. */
yoke_status nvrtc_compile(const yoke_host *host, const nvrtc_target *target,
                          const yoke_plugin_build *build, compiler_output *output);

#endif
