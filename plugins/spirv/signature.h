/* An entry point's parameters: its buffers by set and binding, then its push constants. */
#ifndef SPIRV_SIGNATURE_H
#define SPIRV_SIGNATURE_H

#include "module.h"

/* Where an argument goes. */
typedef struct slot {
    uint32_t place; /* a buffer's binding, or a value's offset among the push constants */
    uint32_t bytes; /* of a value */
    bool uniform;
    char name[16]; /* for a parameter that has none in the module */
    char type_name[48];
} slot;

/* Its names point into the module. */
typedef struct signature {
    const char *name;
    yoke_param *params;
    slot *slots;
    uint32_t param_count, buffer_count;
    uint64_t push_bytes; /* a multiple of 4 */
} signature;

/* What signature_read works from. */
typedef struct entry_point {
    const module *in;
    const uint64_t *measures;
    const bool *used; /* by id */
    bool alone;       /* in its module, so that it also takes the buffers that it does not use */
} entry_point;

/* Moves every binding into set 0, numbered in order from 0. Any module then needs one descriptor
 * set, however many sets it names and however sparse they are. */
yoke_status signature_renumber(const yoke_host *host, module *in);

/* Fills a signature that is zeroed but for `name`, from a renumbered module. Call signature_free
 * also after a failure. */
yoke_status signature_read(const yoke_host *host, const entry_point *entry, signature *self);
void signature_free(signature *self);

#endif
