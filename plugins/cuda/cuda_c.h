/* CUDA C through NVRTC, which is opened at run time. Nothing here needs the driver. */
#ifndef CUDA_C_H
#define CUDA_C_H

#include "api.h"
#include "signature.h"

#include <limits.h>
#include <yoke/plugin.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a function pointer. */
#define DECLARE_FUNCTION(name, parameters) nvrtcResult(*name) parameters;
/* Plain data, with nothing to free. */
typedef struct nvrtc {
    NVRTC_FUNCTIONS(DECLARE_FUNCTION)
    bool usable;
    char include[PATH_MAX];      /* the toolkit's headers; empty if they were not found */
    char id[2 * PATH_MAX + 128]; /* changes with the compiler */
    char advice[1024];           /* what is lacking and what to install; empty if nothing */
} nvrtc;
#undef DECLARE_FUNCTION

/* Opens `library` or, if that is empty, the newest NVRTC whose code a driver for CUDA
 * `driver_major` runs. `toolkit` is a folder that holds include/, or empty. */
void nvrtc_open(nvrtc *compiler, const char *library, const char *toolkit, int driver_major);

typedef struct nvrtc_job {
    const yoke_host *host;
    const yoke_plugin_build *build;
    const yoke_plugin_source *source;
    const char *const *name_expressions; /* ends with NULL */
    int sm;                              /* 90 for compute capability 9.0 */
} nvrtc_job;

/* The caller frees both, also after a failure. */
typedef struct nvrtc_output {
    char *ptx;
    char *cubin; /* NULL if NVRTC does not know the device, or the options ask for PTX alone */
    size_t cubin_size;
} nvrtc_output;

/* Compiles one source, emits its log, and appends its kernels. */
yoke_status nvrtc_compile(const nvrtc *compiler, const nvrtc_job *job, nvrtc_output *output,
                          signature_list *kernels);

#endif
