/* Reads and fills public structs. Each begins with its size, since the caller may have been
 * compiled against an older or a newer header, in which it has fewer or more fields. */
#ifndef CORE_BASE_ABI_H
#define CORE_BASE_ABI_H

#include "base/error.h"
#include "common/sized.h"

static inline size_t abi_size(const void *theirs) {
    size_t size;
    memcpy(&size, theirs, sizeof size);
    return size;
}

/* Element `index` of a caller's array. */
static inline const void *abi_element(const void *array, size_t index) {
    return (const char *)array + index * abi_size(array);
}

static inline yoke_status abi_check(const void *theirs, const char *type) {
    if (!theirs)
        return error_set(YOKE_ERROR_ARGUMENT, "the %s is NULL", type);
    if (abi_size(theirs) <= sizeof(size_t) || abi_size(theirs) > 4096)
        return error_set(YOKE_ERROR_ARGUMENT, "struct_size is %zu; set it to sizeof(%s)",
                         abi_size(theirs), type);
    return YOKE_OK;
}

/* Copies their struct into ours; the fields that theirs lacks become zero. */
static inline yoke_status abi_read(void *ours, size_t size, const void *theirs, const char *type) {
    TRY(abi_check(theirs, type));
    sized_read(ours, size, theirs, 0);
    return YOKE_OK;
}

/* Fills their struct from ours, and leaves its struct_size. */
static inline yoke_status abi_write(void *theirs, const void *ours, size_t size, const char *type) {
    TRY(abi_check(theirs, type));
    size_t their_size = abi_size(theirs);
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < size ? their_size : size);
    memcpy(theirs, &their_size, sizeof their_size);
    return YOKE_OK;
}

/* Unknown flags are refused, so that a later release can give them a meaning. */
static inline yoke_status abi_check_flags(uint32_t flags, uint32_t known) {
    if (flags & ~known)
        return error_set(YOKE_ERROR_ARGUMENT, "got the unknown flags %#x", flags & ~known);
    return YOKE_OK;
}

#define ABI_READ(type, ours, theirs) abi_read(ours, sizeof(type), theirs, #type)
#define ABI_WRITE(type, theirs, ours) abi_write(theirs, ours, sizeof(type), #type)

#endif
