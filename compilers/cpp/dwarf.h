/* Reads DWARF, versions 2 to 4, into a graph of debug_nodes. */
#ifndef COMPILERS_CPP_DWARF_H
#define COMPILERS_CPP_DWARF_H

#include "common/span.h"
#include "compilers/debug_info.h"

/* The sections .debug_info, .debug_abbrev and .debug_str, with their relocations applied. */
typedef struct dwarf_sections {
    span info, abbreviations, strings;
} dwarf_sections;

/* Gives a node for every entry, in `pool`; their names point into the sections. Fails with
 * YOKE_ERROR_HOST_MEMORY, or YOKE_ERROR_BUILD if the DWARF is unreadable, and sets no message. */
yoke_status dwarf_read(const dwarf_sections *sections, arena *pool, const debug_node **nodes,
                       size_t *count);

#endif
