/* Estimates the private memory of OpenCL C from text that is not preprocessed. It errs upwards:
 * every branch of an #if counts, and a name with several definitions has the largest. */
#ifndef COMPILERS_OPENCL_TEXT_SIZES_H
#define COMPILERS_OPENCL_TEXT_SIZES_H

#include "compilers/tokens.h"

#include <stdint.h>

/* The macros, constants and types of a text, by name. */
typedef struct sizes sizes;

/* NULL without memory. */
sizes *sizes_create(arena *pool, const token *first);
/* The bytes of the private arrays and structs that are declared from `at` up to `end`. */
uint64_t sizes_declared(sizes *self, const token *at, const token *end);

#endif
