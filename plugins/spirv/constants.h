/* Values for a module's specialization constants. */
#ifndef SPIRV_CONSTANTS_H
#define SPIRV_CONSTANTS_H

#include "module.h"

/* Laid out as VkSpecializationInfo takes it: entry i describes values[i]. */
typedef struct constants {
    VkSpecializationMapEntry *entries;
    uint64_t *values;
    uint32_t count;
} constants;

/* Reads "NAME=VALUE" and "ID=VALUE" settings, and leaves room for the three of a group's size.
 * `file` is for messages. Call constants_free also after a failure. */
yoke_status constants_parse(const yoke_host *host, const module *in, const char *file,
                            const char *const *settings, constants *self);
void constants_free(constants *self);

/* The value given for a specialization id, or NULL. */
const uint64_t *constants_find(const constants *self, uint32_t spec_id);
void constants_set(constants *self, uint32_t spec_id, size_t bytes, uint64_t value);

/* What decides an entry point's group size in one dimension. */
typedef struct group_source {
    uint32_t constant; /* the id of a constant, or 0 */
    uint32_t literal;
} group_source;
group_source constants_group_source(const module *in, uint32_t function, int dimension);
/* Where the specialization id of a constant lies; NULL if `constant` is 0 or has none. */
const uint32_t *constants_spec_id(const module *in, uint32_t constant);

#endif
