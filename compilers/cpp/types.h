/* C++ types, and what they mean as the parameters of a CUDA C kernel. */
#ifndef COMPILERS_CPP_TYPES_H
#define COMPILERS_CPP_TYPES_H

#include "common/signature.h"

/* For a pointer, `type` to `flags` describe what it points to. */
typedef struct c_type {
    char name[96];
    yoke_type type;
    uint32_t width, size, alignment, flags;
    bool is_const, is_pointer, to_const;
} c_type;

c_type c_type_scalar(const char *name, yoke_type type);
/* A class: one of CUDA's vectors, small floats or complex numbers, or else opaque. 0 is no size. */
c_type c_type_named(const char *name, uint32_t size);
c_type c_type_const(c_type type);
c_type c_type_pointer(c_type type);

/* Whether a value of this type can be what `param`, as its format describes it, holds. */
bool c_type_fits(const c_type *type, const yoke_param *param);
/* Refines a parameter of the list with a type that fits it. False when memory runs out. */
bool c_type_apply(const c_type *type, signature_list *list, yoke_param *param);
/* Appends a parameter of which only the size is known. False when memory runs out. */
bool signatures_add_bytes(signature_list *list, signature *kernel, uint32_t size);

#endif
