#include "module.h"

#include "common/words.h"
#include <stdlib.h>

static span bytes_of(const module_file *self, uint64_t offset, uint64_t size) {
    uint64_t length = (uint64_t)self->bytes.length;
    bool fits = offset <= length && size <= length - offset;
    return fits ? (span){self->bytes.start + offset, (int)size} : (span){0};
}

static span section_at(const module_file *self, size_t index) {
    if (index >= self->section_count || self->sections[index].sh_type == SHT_NOBITS)
        return (span){0};
    return bytes_of(self, self->sections[index].sh_offset, self->sections[index].sh_size);
}

/* The module's bytes are followed by a NUL, as in every `text`, so no string runs past them. */
static const char *string_at(span table, size_t offset) {
    return offset < (size_t)table.length ? table.start + offset : "";
}

span module_section(const module_file *self, const char *name) {
    for (size_t i = 0; i < self->section_count; i++)
        if (!strcmp(string_at(self->section_names, self->sections[i].sh_name), name))
            return section_at(self, i);
    return (span){0};
}

bool module_open(module_file *self, const text *bytes) {
    *self = (module_file){.bytes = {bytes->data, (int)bytes->size}};
    const Elf64_Ehdr *header = (const void *)bytes_of(self, 0, sizeof *header).start;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    span sections = bytes_of(self, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    self->sections = (const void *)sections.start;
    self->section_count = (size_t)sections.length / sizeof(Elf64_Shdr);
    self->section_names = section_at(self, header->e_shstrndx);
    span symbols = module_section(self, ".symtab");
    self->symbols = (const void *)symbols.start;
    self->symbol_count = (size_t)symbols.length / sizeof(Elf64_Sym);
    self->symbol_names = module_section(self, ".strtab");
    return self->symbol_count > 0;
}

const char *module_symbol_name(const module_file *self, const Elf64_Sym *symbol) {
    return string_at(self->symbol_names, symbol->st_name);
}

static bool holds_variables(const module_file *self, size_t section) {
    const char *name = string_at(self->section_names, self->sections[section].sh_name);
    return !strcmp(name, ".data") || !strcmp(name, ".bss");
}

bool module_is_variable(const module_file *self, const Elf64_Sym *symbol) {
    return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size > 0 &&
           symbol->st_shndx < self->section_count && holds_variables(self, symbol->st_shndx) &&
           strcmp(module_symbol_name(self, symbol), "__dso_handle") != 0;
}

uint64_t module_constants_end(const module_file *self) {
    uint64_t end = 0;
    for (size_t i = 0; i < self->section_count && !holds_variables(self, i); i++)
        if (self->sections[i].sh_flags & SHF_ALLOC)
            end = self->sections[i].sh_addr + self->sections[i].sh_size;
    return end;
}

/* Copies the start of a symbol's value as the file has it, or leaves `value` alone. */
static void read_value(const module_file *self, const Elf64_Sym *symbol, void *value, size_t size) {
    span section = section_at(self, symbol->st_shndx);
    uint64_t offset =
        section.start ? symbol->st_value - self->sections[symbol->st_shndx].sh_addr : 0;
    if (section.start && offset + size <= (uint64_t)section.length)
        memcpy(value, section.start + offset, size);
}

/* The linker leaves a pointer's value in its place, or in a relocation. */
static uint64_t read_pointer(const module_file *self, const Elf64_Sym *symbol) {
    span table = module_section(self, ".rela.dyn");
    const Elf64_Rela *relocations = (const void *)table.start;
    for (size_t i = 0; i < (size_t)table.length / sizeof *relocations; i++)
        if (relocations[i].r_offset == symbol->st_value)
            return (uint64_t)relocations[i].r_addend;
    uint64_t pointer = 0;
    read_value(self, symbol, &pointer, sizeof pointer);
    return pointer;
}

static const char *function_at(const module_file *self, uint64_t address) {
    for (const Elf64_Sym *each = self->symbols; each < self->symbols + self->symbol_count; each++)
        if (each->st_value == address && ELF64_ST_TYPE(each->st_info) == STT_FUNC &&
            !strchr(module_symbol_name(self, each), '.')) /* skips copies, such as f.part.0 */
            return module_symbol_name(self, each);
    return NULL;
}

bool module_next_export(const module_file *self, size_t *cursor, module_export *export) {
    while (*cursor < self->symbol_count) {
        const Elf64_Sym *symbol = &self->symbols[(*cursor)++];
        const char *name = module_symbol_name(self, symbol);
        if (!text_starts(name, EXPORT_PREFIX))
            continue;
        uint64_t function = read_pointer(self, symbol);
        *export = (module_export){name + strlen(EXPORT_PREFIX), symbol->st_value,
                                  function_at(self, function), function};
        if (export->kernel)
            return true;
    }
    return false;
}

/* The symbol of a static variable in a function is _ZZ, the function's own without its _Z, E, and
 * the variable's name. Returns that last part, or NULL for any other symbol. */
static const char *name_within(const char *symbol, const char *kernel) {
    if (!text_starts(symbol, "_ZZ"))
        return NULL;
    symbol += strlen("_ZZ");
    char *after_length = NULL;
    if (text_starts(kernel, "_Z"))
        kernel += strlen("_Z");
    else if (strtoul(symbol, &after_length, 10) == strlen(kernel))
        symbol = after_length;
    bool matches = text_starts(symbol, kernel) && symbol[strlen(kernel)] == 'E';
    return matches ? symbol + strlen(kernel) + 1 : NULL;
}

kernel_traits module_kernel_traits(const module_file *self, const char *kernel) {
    kernel_traits traits = {0};
    for (size_t i = 0; i < self->symbol_count; i++) {
        const char *name = name_within(module_symbol_name(self, &self->symbols[i]), kernel);
        if (name && strstr(name, TRAITS_NAME))
            read_value(self, &self->symbols[i], &traits, sizeof traits);
    }
    return traits;
}

/* A reference to shared memory has a guard variable, and takes none of that memory itself. */
static bool is_reference(const module_file *self, const char *symbol) {
    for (size_t i = 0; i < self->symbol_count; i++) {
        const char *other = module_symbol_name(self, &self->symbols[i]);
        if (text_starts(other, "_ZGV") && !strcmp(other + strlen("_ZGV"), symbol + strlen("_Z")))
            return true;
    }
    return false;
}

uint64_t module_kernel_shared_bytes(const module_file *self, const char *kernel) {
    uint64_t bytes = 0;
    for (const Elf64_Sym *each = self->symbols; each < self->symbols + self->symbol_count; each++) {
        const char *symbol = module_symbol_name(self, each);
        if (ELF64_ST_TYPE(each->st_info) == STT_TLS && name_within(symbol, kernel) &&
            !(each->st_size == sizeof(void *) && is_reference(self, symbol)))
            bytes += each->st_size;
    }
    return bytes;
}
