/* Builds, copies and stores yoke_layout, the tree that tells where a value's numbers lie.
 *
 * A compiler builds layouts on its stack or in memory of its own, and signatures_add_param copies
 * them. The functions that read one also take a caller's, whose size and strides may be 0. */
#ifndef COMMON_LAYOUT_H
#define COMMON_LAYOUT_H

#include "arena.h"
#include "blob.h"
#include <yoke/types.h>

/* Structs that are nested more deeply than this are treated as plain bytes. */
#define LAYOUT_MAX_DEPTH 32

/* As yoke_type_size, which a plugin cannot call. */
size_t type_size(yoke_type type);

/* One number, or with YOKE_STRUCT(bytes) a struct that has no fields yet. */
yoke_layout layout_of(yoke_type type);
/* `width` numbers in `size` bytes. A width of 1 gives one number, with or without padding. */
yoke_layout layout_of_vector(yoke_type type, uint32_t width, uint64_t size);
/* Turns the layout into an array of `count` of what it was, each `stride` bytes after the last. A
 * stride of 0 leaves no gaps. Past YOKE_MAX_AXES, it becomes plain bytes. */
void layout_repeat(yoke_layout *self, uint64_t count, uint64_t stride);

uint64_t layout_stride(const yoke_layout *self, uint32_t axis);
uint64_t layout_size(const yoke_layout *self);
/* The number of elements, over all axes. */
uint64_t layout_count(const yoke_layout *self);
/* Where the element with this number, in memory order, starts within the value. */
uint64_t layout_element_offset(const yoke_layout *self, uint64_t index);

/* Makes a deep copy, with every default filled in. `from` may be NULL, and then `*copy` is too.
 * False when memory runs out. */
bool layout_copy(arena *pool, const yoke_layout *from, const yoke_layout **copy);

/* Stores a layout that layout_copy made, or NULL. */
void layout_put(text *blob, const yoke_layout *self);
/* The layout is in `pool`, but its names point into the blob. False if the blob is damaged, which
 * also sets from->failed, or if memory runs out. */
bool layout_take(blob_reader *from, arena *pool, const yoke_layout **taken);

#endif
