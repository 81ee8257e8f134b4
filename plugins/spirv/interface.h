/* A shader's interface: the parameters of one entry point, and where each argument goes. Buffers,
 * images and samplers come first, by set and binding, and then the members of the push constants.
 */
#ifndef SPIRV_INTERFACE_H
#define SPIRV_INTERFACE_H

#include "common/spirv/types.h"
#include "loader.h"

/* Where an argument goes. */
typedef struct slot {
    uint32_t place;              /* a binding, or a value's offset among the push constants */
    uint32_t bytes;              /* of a value */
    VkDescriptorType descriptor; /* of anything but a value */
} slot;

/* Its names may point into the module. */
typedef struct interface {
    const char *name;
    yoke_param *params;
    slot *slots;
    uint32_t param_count, buffer_count; /* the second counts images and samplers too */
    bool has_images;                    /* or samplers */
    uint64_t push_bytes;                /* a multiple of 4 */
} interface;

/* What interface_read works from. */
typedef struct entry_point {
    const spirv_module *in;
    const spirv_type *types;
    arena *pool;      /* for the results */
    const bool *used; /* by id */
    bool alone;       /* in its module, so that it also takes the buffers that it does not use */
} entry_point;

/* Moves every binding into set 0, numbered in order from 0. Any module then needs one descriptor
 * set, however many sets it names and however sparse they are. */
yoke_status interface_renumber(const yoke_host *host, spirv_module *in);

/* Fills an interface that is zeroed but for `name`, from a renumbered module. */
yoke_status interface_read(const yoke_host *host, const entry_point *entry, interface *self);

#endif
