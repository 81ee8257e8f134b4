/* A strided copy: equal runs of bytes, laid out along some axes at each of its two ends. This file
 * has the arithmetic, and knows nothing of where the bytes are. */
#ifndef CORE_BASE_STRIDED_H
#define CORE_BASE_STRIDED_H

#include "base/ranges.h"
#include <yoke/plugin.h>

typedef enum copy_end { TO, FROM } copy_end;

/* Run [i, j] starts at start[end] + i * strides[end][0] + j * strides[end][1]. No count is 0. */
typedef struct strided {
    uint64_t run; /* bytes */
    uint32_t axes;
    uint64_t shape[YOKE_MAX_AXES];
    uint64_t start[2];
    int64_t strides[2][YOKE_MAX_AXES];
} strided;

static inline strided strided_run(uint64_t to, uint64_t from, uint64_t bytes) {
    return (strided){.run = bytes, .start = {to, from}};
}

uint64_t strided_bytes(const strided *self);
/* From the first byte at that end to the last, with the gaps. */
range strided_bounds(const strided *self, copy_end end);
/* Describes the same copy with the fewest axes and the longest runs, and so that the strides at the
 * `lead` end are not negative, and fall from the first axis to the last. */
void strided_simplify(strided *self, copy_end lead);
/* Cuts it into two steps, by way of a place from `offset` on that has the runs without gaps, in
 * the order of the axes. steps[FROM] fills that place, and steps[TO] empties it. */
void strided_by_way_of(const strided *self, uint64_t offset, strided steps[2]);
/* Halves the first axis, or else the run. */
void strided_halve(const strided *self, strided halves[2]);
/* Makes the copy in host memory. The two ends do not overlap. */
void strided_copy(const strided *self, void *to, const void *from);

/* How many of the last axes, up to 2, a plugin's rectangle can cover. */
uint32_t strided_rect_axes(const strided *self);
/* Calls `visit` for each part that has only the last `axes` axes, until one fails. */
yoke_status strided_each(const strided *self, uint32_t axes,
                         yoke_status (*visit)(const strided *part, void *data), void *data);
/* For a copy that one rectangle covers. */
yoke_plugin_rect strided_rect(const strided *self, yoke_plugin_memory *to,
                              yoke_plugin_memory *from);

#endif
