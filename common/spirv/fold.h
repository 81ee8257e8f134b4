/* The values of a SPIR-V module's integer and Boolean constants, once it is specialized. The
 * lengths of arrays and the size of a group are such constants.
 *
 * SPIRV-Tools' optimizer also folds constants, but only those of 32 bits, and only from C++. */
#ifndef COMMON_SPIRV_FOLD_H
#define COMMON_SPIRV_FOLD_H

#include "common/arena.h"
#include "module.h"

#define SPIRV_FOLDED_LANES 4

/* A scalar, in lane 0, or a short vector. */
typedef struct spirv_value {
    uint64_t lanes[SPIRV_FOLDED_LANES]; /* the bits above the type's width are 0 */
    uint32_t known; /* a bit for each lane; not set for what is undefined, such as 1 / 0 */
} spirv_value;

/* The value that the user gave a specialization constant. */
typedef struct spirv_setting {
    uint32_t spec_id;
    uint32_t bytes;
    uint64_t bits;
} spirv_setting;

/* An array by id, or NULL without memory. Constants without a setting keep their defaults. */
const spirv_value *spirv_fold(const spirv_module *in, const spirv_setting *settings, size_t count,
                              arena *pool);

#endif
