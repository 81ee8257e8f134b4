/* The driver's own compiler and linker, with their options and logs. */
#ifndef CUDA_JIT_H
#define CUDA_JIT_H

#include "device.h"

enum { JIT_MAX_OPTIONS = 16, JIT_LOG_BYTES = 16384 };

/* Options in the driver's form. They point into the struct, so it must not be copied. */
typedef struct jit_options {
    unsigned count;
    CUjit_option keys[JIT_MAX_OPTIONS];
    void *values[JIT_MAX_OPTIONS];
    char info[JIT_LOG_BYTES];
    char errors[JIT_LOG_BYTES];
} jit_options;

/* Takes what the sources' options ask of the JIT compiler. A word that it does not know is an
 * error, unless one of the sources has another compiler that the word may be meant for. */
yoke_status jit_options_read(const yoke_host *host, const yoke_plugin_build *build,
                             jit_options *options);

void jit_options_turn_optimizer_off(jit_options *options);

typedef struct jit_input {
    CUjitInputType type;
    const void *data; /* PTX with its NUL */
    size_t size;
    const char *name;
} jit_input;

/* Links one input for each of the build's sources. It appends the driver's messages to the output's
 * log, and a cubin for the device to its code. */
yoke_status jit_link(yoke_plugin_device *device, const yoke_plugin_build *build,
                     const jit_input *inputs, compiler_output *output);
/* Emits the driver's messages. It needs the device's context current, and leaves a `*module` to
 * unload unless that is NULL. */
yoke_status jit_load(yoke_plugin_device *device, const yoke_plugin_build *build, const void *code,
                     CUmodule *module);

#endif
