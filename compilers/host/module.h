/* Reads a compiled module, which is an ELF shared object: its sections, symbols and kernels. An
 * address here is an offset from where the module is loaded. */
#ifndef COMPILERS_HOST_MODULE_H
#define COMPILERS_HOST_MODULE_H

#include "common/span.h"
#include "rewrite.h"
#include <elf.h>

/* It points into the module's bytes, which must be aligned as malloc's are. */
typedef struct module_file {
    span bytes;
    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    span section_names, symbol_names;
} module_file;

/* False if the bytes are no such file. */
bool module_open(module_file *self, const text *bytes);
/* Empty if there is none. */
span module_section(const module_file *self, const char *name);
const char *module_symbol_name(const module_file *self, const Elf64_Sym *symbol);
/* Whether the symbol is a variable that kernels can write: neither a thread-local one, nor the one
 * that C++ keeps in every module for itself. */
bool module_is_variable(const module_file *self, const Elf64_Sym *symbol);
/* The address at which the code and constants end, and the variables start. */
uint64_t module_constants_end(const module_file *self);

/* One module_kernel of abi.h. */
typedef struct module_export {
    const char *name; /* what follows EXPORT_PREFIX */
    uint64_t address;
    const char *kernel; /* its symbol */
    uint64_t kernel_address;
} module_export;

/* Steps through the exports. Start with `*cursor` at 0; false after the last. */
bool module_next_export(const module_file *self, size_t *cursor, module_export *export);
/* What a kernel's own body declares. */
kernel_traits module_kernel_traits(const module_file *self, const char *kernel);
uint64_t module_kernel_shared_bytes(const module_file *self, const char *kernel);

#endif
