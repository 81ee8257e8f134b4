/* Descriptions of native kernels, and the readers that fill them from each format. Nothing here
 * needs the driver. Calls that return a status fail only as they say, and set no message. */
#ifndef CUDA_SIGNATURE_H
#define CUDA_SIGNATURE_H

#include <stdbool.h>
#include <yoke/types.h>

/* It owns its strings, those of `params` too. */
typedef struct signature {
    char *entry; /* the symbol in the module */
    char *name;  /* what users call it; NULL until a name expression or signatures_name sets it */
    yoke_param *params;
    size_t param_count;
    uint64_t required_group[3];
} signature;

typedef struct signature_list {
    signature *items;
    size_t count;
} signature_list;

void signatures_free(signature_list *list);
signature *signatures_find(const signature_list *list, const char *entry);

/* These return NULL or false when memory runs out, and leave the list fit to be freed. */

/* The result is valid until the list grows again. */
signature *signatures_add(signature_list *list, const char *entry, size_t length);
/* Appends a copy of `param`, which is called "argN" if it has no name. */
bool signature_add_param(signature *kernel, const yoke_param *param);
/* Appends a parameter of which only the size is known. */
bool signature_add_bytes(signature *kernel, uint32_t size);
/* Makes `name` a name of the kernel `entry`, if there is one. */
bool signatures_alias(signature_list *list, const char *entry, const char *name);
/* Calls each nameless kernel by its C++ name, or by its symbol where that would be ambiguous. */
bool signatures_name(signature_list *list);

/* ---- C++ types ---- */

/* For a pointer, `type` to `flags` describe what it points to. */
typedef struct c_type {
    char name[96];
    yoke_type type;
    uint32_t width, size, alignment, flags;
    bool is_const, is_pointer, to_const;
} c_type;

c_type c_type_scalar(const char *name, yoke_type type);
/* An integer of 1, 2, 4 or 8 bytes; any other size gives an opaque type. */
c_type c_type_integer(const char *name, uint32_t size, bool is_signed);
/* A class: one of CUDA's vectors, halves or complex numbers, or else opaque. 0 is no size. */
c_type c_type_named(const char *name, uint32_t size);
c_type c_type_const(c_type type);
c_type c_type_pointer(c_type type);
/* Whether a value of this type can be what `param`, as its format describes it, holds. */
bool c_type_fits(const c_type *type, const yoke_param *param);
/* Refines `param` with a type that fits it. False when memory runs out. */
bool c_type_apply(const c_type *type, yoke_param *param);

/* ---- Readers ---- */

/* Appends the kernels that a PTX text defines, with the types that their symbols spell. Fails with
 * YOKE_ERROR_HOST_MEMORY, or YOKE_ERROR_BUILD for a parameter list that is not understood. */
yoke_status ptx_read_kernels(const char *text, signature_list *list);
/* The bytes of a PTX debug section, with zeros for addresses; NULL if there is none. Fails with
 * YOKE_ERROR_HOST_MEMORY. The caller frees them. */
yoke_status ptx_read_section(const char *text, const char *name, uint8_t **bytes, size_t *size);

/* Gives the kernels in `list` the names and types of their parameters, from the PTX of a debug
 * build. Fails with YOKE_ERROR_HOST_MEMORY, or YOKE_ERROR_BUILD if it has no readable DWARF. */
yoke_status dwarf_describe(const char *debug_ptx, signature_list *list);

#define MANGLED_NAME_MAX 256
/* "ns::scale" for _ZN2ns5scaleIfEEvPT_. False if `symbol` is no C++ name that is understood. */
bool mangled_plain_name(const char *symbol, char name[MANGLED_NAME_MAX]);
/* Refines the parameters with the types that the kernel's symbol spells, if it is understood and
 * agrees with them. False when memory runs out. */
bool mangled_describe(signature *kernel);
/* The symbol of a variable in a namespace, "ns::table". False if it does not fit. */
bool mangled_variable(const char *name, char symbol[MANGLED_NAME_MAX]);

#endif
