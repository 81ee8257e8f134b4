#include "binary.h"

#include <ar.h>
#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define FATBIN_MAGIC "\x50\xed\x55\xba"

typedef struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t body_size;
} fatbin_header;

static bool within(uint64_t offset, uint64_t bytes, size_t size) {
    return offset <= size && bytes <= size - offset;
}

static bool starts_with(const void *data, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

static binary_kind identify_elf(const char *data, size_t size) {
    Elf64_Ehdr header;
    if (size < sizeof header)
        return BINARY_TRUNCATED;
    memcpy(&header, data, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shentsize != sizeof(Elf64_Shdr))
        return BINARY_UNKNOWN;
    if (!within(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), size) ||
        !within(header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize, size))
        return BINARY_TRUNCATED;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, data + header.e_shoff + i * sizeof section, sizeof section);
        /* Some of NVIDIA's own section types have a size but, as NOBITS, no bytes in the file. */
        bool stored = section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC;
        if (stored && !within(section.sh_offset, section.sh_size, size))
            return BINARY_TRUNCATED;
    }
    return header.e_machine == EM_CUDA ? BINARY_CUBIN : BINARY_OBJECT;
}

static binary_kind identify_fatbin(const void *data, size_t size) {
    fatbin_header header;
    if (size < sizeof header)
        return BINARY_TRUNCATED;
    memcpy(&header, data, sizeof header);
    return within(header.header_size, header.body_size, size) ? BINARY_FATBIN : BINARY_TRUNCATED;
}

binary_kind binary_identify(const void *data, size_t size) {
    if (starts_with(data, size, ELFMAG))
        return identify_elf(data, size);
    if (starts_with(data, size, FATBIN_MAGIC))
        return identify_fatbin(data, size);
    return starts_with(data, size, ARMAG) ? BINARY_LIBRARY : BINARY_UNKNOWN;
}
