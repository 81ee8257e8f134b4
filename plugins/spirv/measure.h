/* The sizes of a module's types and the values of its integer constants, once specialized. */
#ifndef SPIRV_MEASURE_H
#define SPIRV_MEASURE_H

#include "constants.h"

/* By id: a type's bytes, without trailing padding or a runtime array, or a constant's value, which
 * is 0 if it cannot be worked out. The caller frees it. NULL without memory. */
uint64_t *measure_module(const module *in, const constants *given);
/* The bytes of one member of a struct with an explicit layout. */
uint64_t measure_member(const module *in, const uint64_t *measures, const instruction *parent,
                        uint32_t member);
uint32_t measure_group(const module *in, const uint64_t *measures, uint32_t function,
                       int dimension);
/* The bytes of the shared variables among the ids `used`. */
uint64_t measure_shared(const module *in, const uint64_t *measures, const bool *used);

#endif
