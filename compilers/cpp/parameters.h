/* Describes the parameters of C++ kernels from the DWARF of a debug build. */
#ifndef COMPILERS_CPP_PARAMETERS_H
#define COMPILERS_CPP_PARAMETERS_H

#include "common/signature.h"
#include "dwarf.h"

/* Finds each kernel of the list by its `entry`, and gives its parameters their names, types and
 * layouts. Fails as dwarf_read does. */
yoke_status dwarf_describe(const dwarf_sections *sections, signature_list *list);
/* The same for one kernel, whose function has been found. False when memory runs out. */
bool dwarf_describe_kernel(signature_list *list, signature *kernel, const debug_node *function);

#endif
