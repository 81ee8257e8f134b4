/* Reads the symbols of C++ kernels: the part of the Itanium C++ ABI's name mangling that they
 * commonly use. For the rest, such as expressions and packs, the caller keeps what it knew. */
#ifndef COMPILERS_CPP_MANGLED_H
#define COMPILERS_CPP_MANGLED_H

#include "common/signature.h"

#define MANGLED_NAME_MAX 256

/* "ns::scale" for _ZN2ns5scaleIfEEvPT_. False if `symbol` is no C++ name that is understood. */
bool mangled_plain_name(const char *symbol, char name[MANGLED_NAME_MAX]);
/* The symbol of a variable in a namespace, "ns::table". False if it does not fit. */
bool mangled_variable(const char *name, char symbol[MANGLED_NAME_MAX]);
/* Refines the parameters of a kernel of the list with the types that its symbol spells, if it is
 * understood and agrees with them. False when memory runs out. */
bool mangled_describe(signature_list *list, signature *kernel);

#endif
