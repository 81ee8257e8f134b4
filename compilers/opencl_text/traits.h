/* What the text of OpenCL C tells of each kernel, and its driver does not: the dimensions that it
 * never asks about, how much private memory it may need, and what it takes its images' texels for.
 *
 * The text is not preprocessed. So a kernel is taken to use all of it, headers too, except for the
 * bodies of the other kernels that nothing calls. */
#ifndef COMPILERS_OPENCL_TEXT_TRAITS_H
#define COMPILERS_OPENCL_TEXT_TRAITS_H

#include "common/signature.h"

typedef enum traits_wanted {
    TRAITS_TEXELS, /* the images' YOKE_PARAM_..._TEXELS */
    TRAITS_ALL     /* those, YOKE_KERNEL_IGNORES_Y and _Z, and `private_bytes` */
} traits_wanted;

/* Sets them in the kernels that `build` gave. False without memory. */
bool traits_find(const yoke_plugin_build *build, signature_list *kernels, traits_wanted wanted);

#endif
