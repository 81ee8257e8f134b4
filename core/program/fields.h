/* Compares the fields of a caller's struct with those of a kernel's, and describes layouts. */
#ifndef CORE_PROGRAM_FIELDS_H
#define CORE_PROGRAM_FIELDS_H

#include "base/error.h"
#include "common/layout.h"
#include "common/numeric.h"
#include "common/words.h"

/* Refuses a layout that cannot be walked safely: it has too many axes, or nests without end, or a
 * field lies outside its struct. Apart from fields_check, which does it for `given`, the other
 * functions here take only layouts that have passed. */
yoke_status fields_validate(const yoke_layout *layout);

/* Checks that `given` has a number of the right type wherever the kernel's `wanted` reads one. The
 * axes of `given` itself are ignored: it is taken as elements that repeat over `bytes` bytes. Names
 * and nesting may differ, but two names may not have changed places. On failure the message
 * continues "parameter 'x' is body*, ". */
yoke_status fields_check(const yoke_layout *wanted, const yoke_layout *given, uint64_t bytes);

/* Where the last element ends, counted as `offset` is; UINT64_MAX if that is past 64 bits. */
uint64_t fields_end(const yoke_layout *layout);
/* True for names such as "pad0" and "_reserved", but not for "pad", which may be a number that
 * matters, as in a convolution. */
bool field_is_surely_padding(const yoke_layout *field);
/* Adds "float32[3]", or "{int32 id at 0, float32 mass at 4} (8 bytes)". */
void fields_describe(phrase *to, const yoke_layout *layout);
/* The struct with this typedef or tag, which is `layout` itself or one within it; or NULL. */
const yoke_layout *fields_find_struct(const yoke_layout *layout, const char *name);

/* Whether numbers of one type may be passed as the other. */
static inline bool type_suits(yoke_type wanted, yoke_type given, bool signless) {
    return wanted == given || (signless && type_is_integer(wanted) && type_is_integer(given) &&
                               type_size(wanted) == type_size(given));
}

static inline const char *field_name(const yoke_layout *field) {
    return field->name ? field->name : "";
}

#endif
