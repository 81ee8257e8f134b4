/* A kernel's parameters, from clang's debug information, which resolves typedefs and has sizes. */
#ifndef CLC_SIGNATURE_H
#define CLC_SIGNATURE_H

#include "ir.h"

#include <yoke/plugin.h>

/* No type needs more: it is the size of double16. */
#define CLC_MAX_ALIGNMENT 128

/* The strings of `info` and `params` point into `strings`. */
typedef struct clc_signature {
    yoke_plugin_kernel_info info;
    yoke_param params[YOKE_MAX_PARAMS];
    clc_text strings;
} clc_signature;

/* False if memory runs out. Free `strings` either way. */
bool clc_signature_read(const ir_module *module, const ir_symbol *kernel, clc_signature *signature);

#endif
