/* OpenCL C's types, as the parameters of a signature show them. */
#ifndef COMMON_OPENCL_C_H
#define COMMON_OPENCL_C_H

#include "signature.h"

/* The alignments of float4, which malloc gives, and of the widest type, double16. */
enum { OPENCL_C_NARROW_ALIGNMENT = 16, OPENCL_C_WIDE_ALIGNMENT = 128 };

/* Among a parameter's flags: it points to __constant memory. It is not one of yoke's public flags,
 * so a plugin clears it before it hands the parameter to the core. */
#define OPENCL_C_PARAM_CONSTANT 0x80000000U

#define OPENCL_C_NOT_DATA                                                                          \
    "is a pipe, a queue or an image of another kind than image2d_t and image3d_t, which yoke "     \
    "cannot pass"

/* "uchar" for YOKE_U8. NULL for a type that is no scalar of OpenCL C. */
const char *opencl_c_scalar_name(yoke_type type);
/* Sets `type`, `width` and `size`. */
void opencl_c_set_type(yoke_param *param, yoke_type type, uint32_t width);
/* The same, if `spelled` is a scalar, a vector or an atomic type, such as "float4". */
void opencl_c_match_type(yoke_param *param, const char *spelled);

/* Makes the parameter an image or a sampler, and returns true, if `spelled` is image2d_t, image3d_t
 * or sampler_t. It sets `type_name` too. */
bool opencl_c_match_image(yoke_param *param, const char *spelled, bool is_written);

/* The atomic types, as a device with 64-bit addresses has them. The last has no name. */
typedef struct opencl_c_atomic {
    const char *name;
    yoke_type type;
} opencl_c_atomic;
extern const opencl_c_atomic opencl_c_atomics[];

/* These two return false without memory. */

/* Writes type_name from the other fields. `other` names an element that is no scalar or vector. */
bool opencl_c_name_type(arena *pool, yoke_param *param, const char *other);
/* Marks the kernel as impossible to launch. The problem reads "parameter 'NAME' REASON". */
bool opencl_c_refuse(signature_list *list, signature *kernel, size_t index, const char *reason);

#endif
