/* The interface of every compiler in this folder: source and options in; code, signatures, log and
 * dependencies out. A compiler calls no driver and needs no device, so it can be tested anywhere.
 *
 * Each one has a function of this form, where `target` is a plain struct of its own that names the
 * tools to run and the kind of device to compile for:
 *
 *     yoke_status NAME_compile(const yoke_host *host, const NAME_target *target,
 *                              const yoke_plugin_build *build, compiler_output *output);
 *
 * It reads the sources and options from `build`, and never calls build->emit. It reports a failure
 * through host->fail, and fills in the log then too. Any number of threads may compile at once. */
#ifndef COMPILERS_COMPILER_H
#define COMPILERS_COMPILER_H

#include "common/signature.h"

/* Start from zeros. */
typedef struct compiler_output {
    text code;    /* what the driver loads */
    text listing; /* the code in a readable form, for show_code */
    signature_list kernels;
    text log;
    text dependencies; /* the paths of files read, beyond those in #include lines; NUL after each */
    bool must_not_be_optimized; /* the driver's optimizer could give wrong results for the code */
} compiler_output;

/* The end of a plugin's `compile`: hands the output to the core, and frees it. `status` is the
 * compiler's result. After a failure only the log is handed over, and `status` is returned. The
 * blob is the signatures and then the code; signatures_read takes it apart. */
yoke_status compiler_output_emit(const yoke_host *host, const yoke_plugin_build *build,
                                 compiler_output *output, yoke_status status);
void compiler_output_free(compiler_output *output);

#endif
