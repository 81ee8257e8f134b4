/* Turns preprocessed CUDA C into C++ for device/device.cuh. It edits the few things that a macro
 * cannot: it exports each kernel, places shared variables, and marks inline PTX. */
#ifndef COMPILERS_HOST_REWRITE_H
#define COMPILERS_HOST_REWRITE_H

#include "common/text.h"

/* The symbols of a module_kernel start with this. A name expression's has "named_N" next. */
#define EXPORT_PREFIX "__yoke_export_"
/* The name of a static variable in each kernel, which holds its kernel_traits. */
#define TRAITS_NAME "__yoke_traits"
/* A macro that names the loop for instances of kernel templates. */
#define TEMPLATES_LOOP "YOKE_TEMPLATES_LOOP"

typedef struct kernel_traits {
    unsigned max_threads; /* from __launch_bounds__; 0 for none */
    unsigned flags;       /* YOKE_KERNEL_IGNORES_Y and _Z */
} kernel_traits;

typedef struct rewrite_job {
    size_t number; /* of the source in its build */
    bool is_sanitized, is_linked;
    /* What the rewriting finds out. */
    bool uses_volatile, is_for_clang;
} rewrite_job;

/* Appends to `result`, which fails if memory runs out. */
void rewrite_source(rewrite_job *job, const char *source, text *result);

#endif
