/* Chooses the names by which users call C++ kernels. Both return false when memory runs out. */
#ifndef COMPILERS_CPP_NAMES_H
#define COMPILERS_CPP_NAMES_H

#include "common/signature.h"

/* Makes `name` a name of the kernel `entry`, if there is one. A second name lists it twice. */
bool signatures_alias(signature_list *list, const char *entry, const char *name);
/* Calls each nameless kernel by its C++ name, or by its symbol where that would be ambiguous. */
bool signatures_name(signature_list *list);

#endif
