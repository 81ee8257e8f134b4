/* Compiles CUDA C for the machine's own processor, with its C++ compiler. The result is a shared
 * object, a "module", which plugins/cpu runs; abi.h is the contract between the two.
 *
 *     source -> the preprocessor, with include/ -> rewrite.c -> the compiler, with device/
 *
 * No CUDA toolkit is needed: include/ stands in for its headers, and device/ is the language. */
#ifndef COMPILERS_HOST_HOST_H
#define COMPILERS_HOST_HOST_H

#include "common/words.h"
#include "compilers/compiler.h"
#include <limits.h>

/* Among a source's options, this asks for a module that reports each access. The note of its
 * signatures is then HOST_SANITIZED. */
#define HOST_SANITIZE_OPTION "--yoke-sanitize"
enum { HOST_SANITIZED = 1 };

#define HOST_ADVICE "install g++ 11 or clang 14 or later, or name one with [cpu] compiler"

/* Plain data, with nothing to free. */
typedef struct host_target {
    char compiler[PATH_MAX]; /* empty if there is none */
    int seconds;             /* that a build may take */
    phrase id;               /* changes with the compiler and with our headers */
} host_target;

/* `name` is a path, a program on PATH, or empty for the first of g++ and clang++. It starts no
 * process. */
bool host_find_compiler(host_target *target, const char *name);

yoke_status host_compile(const yoke_host *host, const host_target *target,
                         const yoke_plugin_build *build, compiler_output *output);

/* Writes the user's file and line, "heat.cu:12", for a return address in a module, which is given
 * as an offset from its start. It runs addr2line, and leaves `place` empty if that fails. */
void host_find_line(const yoke_host *host, const text *module, uint64_t offset, phrase *place);

#endif
