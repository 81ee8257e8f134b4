/* Values for a module's specialization constants. */
#ifndef SPIRV_CONSTANTS_H
#define SPIRV_CONSTANTS_H

#include "common/spirv/types.h"
#include "loader.h"

typedef struct constants {
    spirv_setting *settings;
    uint32_t count;
} constants;

/* Reads "NAME=VALUE" and "ID=VALUE" settings into memory from `pool`. `file` is for messages. */
yoke_status constants_parse(const yoke_host *host, const spirv_module *in, const char *file,
                            const char *const *settings, arena *pool, constants *self);
/* Whether the user gave this specialization id a value. */
bool constants_have(const constants *self, uint32_t spec_id);
/* `settings` must have room for one more. */
void constants_set(constants *self, uint32_t spec_id, uint32_t bytes, uint64_t bits);

/* What decides an entry point's group size in one dimension. */
typedef struct group_source {
    uint32_t constant; /* the id of a constant, or 0 */
    uint32_t literal;
} group_source;
group_source constants_group_source(const spirv_module *in, uint32_t function, int dimension);
/* Where the specialization id of a constant lies; NULL if `constant` is 0 or has none. */
const uint32_t *constants_spec_id(const spirv_module *in, uint32_t constant);

#endif
