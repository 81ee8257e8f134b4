/* The first step of every compiler for OpenCL C: clang reads the user's source, and prints IR that
 * is not yet optimised. The signatures and the dependencies come from that. */
#ifndef COMPILERS_CLANG_SOURCE_H
#define COMPILERS_CLANG_SOURCE_H

#include "compilers/compiler.h"
#include "compilers/workspace.h"
#include "find.h"
#include "ir.h"

/* What the build options ask of the later steps. */
enum {
    OPENCL_APPROXIMATES = 1 << 0, /* division may be approximate */
    OPENCL_FAST_MATHS = 1 << 1,   /* so may exp, sin and their kin */
    OPENCL_FLUSHES = 1 << 2,      /* denormal floats may be taken for 0 */
    OPENCL_VERSION_3 = 1 << 3     /* the language is OpenCL C 3.0 */
};

/* The option of `clang -cc1` for OPENCL_FLUSHES. */
#define CLANG_FLUSH_FLOATS "-fdenormal-fp-math-f32=preserve-sign,preserve-sign"

/* Those that declare OpenCL C 3.0's atomic functions without `_explicit`. */
#define CLANG_PLAIN_ATOMICS                                                                        \
    "-D__opencl_c_atomic_scope_device",                                                            \
        "-cl-ext=+__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst"

/* Adds the options that make `clang -cc1` read OpenCL C 1.2, with doubles and all atomics, and
 * optimise nothing. A later -cl-ext=... adds to the extensions or takes from them. */
void opencl_c_add_language(text *command);

typedef struct opencl_c_source {
    bool is_library;  /* set by the caller: the source is yoke's own, and overloads no built-in */
    ir_module module; /* of the file "source.ll"; it lasts as long as the workspace */
    unsigned effects; /* OPENCL_APPROXIMATES, ... */
} opencl_c_source;

/* Compiles the build's one source, and fills in output->kernels and output->dependencies.
 * `command` is clang, "-cc1", the target and the language; it is freed. `read` starts zeroed,
 * but for `is_library`.
 * Only OpenCL's own options reach clang, which has others that write files and load plugins.
 * False if the workspace has failed. */
bool opencl_c_read(workspace *space, const clang_program *clang, text *command,
                   const yoke_plugin_build *build, opencl_c_source *read, compiler_output *output);

#endif
