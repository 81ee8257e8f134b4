/* Device memory. Drivers allow as few as 4096 allocations, so small buffers are slots in slabs. */
#ifndef SPIRV_MEMORY_H
#define SPIRV_MEMORY_H

#include "block.h"

/* Four sizes to each doubling: 256, 512, 768, 1024, 1280, ... 4 MiB. */
#define SIZE_CLASSES 52

typedef struct size_class {
    struct slab *roomy; /* its slabs that have a free slot */
    size_t slab_count;
} size_class;

struct yoke_plugin_memory {
    block block;         /* its own, or a copy of its slab's */
    uint64_t offset;     /* within the block */
    struct slab *slab;   /* or NULL */
    struct image *image; /* or NULL */
};

static inline uint64_t memory_address(const yoke_plugin_memory *memory) {
    return memory->block.address + memory->offset;
}

#endif
