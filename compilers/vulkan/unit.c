#include "unit.h"

#include <string.h>

enum { CHUNK_BYTES = 1 << 16, FIRST_CAPACITY = 8 };

/* Inlining can make a short source grow without bound. No driver would compile so much. */
#define MAX_TOTAL_BYTES ((size_t)1 << 30)

void unit_start(unit *u) {
    LIST_ADD(u, u->values, (value_info){.kind = CONSTANT});
    LIST_ADD(u, u->regions, (region){0});
    LIST_ADD(u, u->arrays, (memory_array){0});
    LIST_ADD(u, u->blocks, (code_block){0});
    u->entry = u->current = unit_block(u);
}

void unit_refuse(unit *u, const char *format, ...) {
    va_list values;
    va_start(values, format);
    text_add_list(u->why, format, values);
    va_end(values);
    longjmp(*u->escape, YOKE_ERROR_BUILD);
}

void *unit_allocate(unit *u, size_t count, size_t size) {
    size_t bytes = aligned_up(count * size + 1, sizeof(uint64_t));
    u->total_bytes += bytes;
    if (u->total_bytes > MAX_TOTAL_BYTES)
        unit_refuse(u, "it is too large once every call is inlined, as Vulkan needs");
    if (bytes > u->spare_bytes) {
        u->spare_bytes = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        u->spare = arena_array(&u->pool, u->spare_bytes, 1);
        if (!u->spare)
            longjmp(*u->escape, YOKE_ERROR_HOST_MEMORY);
    }
    u->spare_bytes -= bytes;
    return u->spare + u->spare_bytes;
}

void *unit_grow(unit *u, void *items, uint32_t count, uint32_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : FIRST_CAPACITY;
    void *larger = unit_allocate(u, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

value unit_register(unit *u, scalar type) {
    return LIST_ADD(u, u->values, ((value_info){.kind = REGISTER, .type = type}));
}

value unit_constant(unit *u, scalar type, uint64_t bits) {
    bits &= ones_of(type);
    return LIST_ADD(u, u->values, ((value_info){CONSTANT, type, 0, bits}));
}

value unit_address(unit *u, scalar type, region_id in, uint64_t offset) {
    return LIST_ADD(u, u->values, ((value_info){ADDRESS, type, in, offset}));
}

block_id unit_block(unit *u) {
    return LIST_ADD(u, u->blocks, (code_block){0});
}
