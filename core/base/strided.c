#include "base/strided.h"
#include "base/error.h"

#include <string.h>

uint64_t strided_bytes(const strided *self) {
    uint64_t bytes = self->run;
    for (uint32_t axis = 0; axis < self->axes; axis++)
        bytes *= self->shape[axis];
    return bytes;
}

/* From an axis's first run to its last, modulo 2^64. */
static uint64_t reach(const strided *self, copy_end end, uint32_t axis) {
    return (self->shape[axis] - 1) * (uint64_t)self->strides[end][axis];
}

range strided_bounds(const strided *self, copy_end end) {
    range bounds = {self->start[end], self->start[end] + self->run};
    for (uint32_t axis = 0; axis < self->axes; axis++)
        *(self->strides[end][axis] < 0 ? &bounds.begin : &bounds.end) += reach(self, end, axis);
    return bounds;
}

static void copy_axis(strided *to, uint32_t to_axis, const strided *from, uint32_t from_axis) {
    to->shape[to_axis] = from->shape[from_axis];
    to->strides[TO][to_axis] = from->strides[TO][from_axis];
    to->strides[FROM][to_axis] = from->strides[FROM][from_axis];
}

static void reverse_axis(strided *self, uint32_t axis) {
    for (copy_end end = TO; end <= FROM; end++) {
        self->start[end] += reach(self, end, axis);
        self->strides[end][axis] = -self->strides[end][axis];
    }
}

/* Whether, at both ends, each step of `outer` goes on just where `inner` ends. */
static bool continues(const strided *self, uint32_t outer, uint32_t inner) {
    for (copy_end end = TO; end <= FROM; end++)
        if ((uint64_t)self->strides[end][outer] !=
            self->shape[inner] * (uint64_t)self->strides[end][inner])
            return false;
    return true;
}

/* An axis that only repeats comes first, so that it keeps no other from forming a rectangle. */
static uint64_t rank(int64_t stride) {
    return stride ? (uint64_t)stride : UINT64_MAX;
}

void strided_simplify(strided *self, copy_end lead) {
    strided sorted = {0};
    for (uint32_t axis = 0; axis < self->axes; axis++) {
        if (self->shape[axis] == 1)
            continue;
        if (self->strides[lead][axis] < 0)
            reverse_axis(self, axis);
        uint32_t place = sorted.axes++;
        uint64_t own = rank(self->strides[lead][axis]);
        for (; place && rank(sorted.strides[lead][place - 1]) < own; place--)
            copy_axis(&sorted, place, &sorted, place - 1);
        copy_axis(&sorted, place, self, axis);
    }
    self->axes = 0;
    for (uint32_t axis = 0; axis < sorted.axes; axis++) {
        if (axis + 1 < sorted.axes && continues(&sorted, axis, axis + 1)) {
            sorted.shape[axis + 1] *= sorted.shape[axis];
            continue;
        }
        copy_axis(self, self->axes++, &sorted, axis);
    }
    while (self->axes && self->strides[TO][self->axes - 1] == (int64_t)self->run &&
           self->strides[FROM][self->axes - 1] == (int64_t)self->run)
        self->run *= self->shape[--self->axes];
}

void strided_by_way_of(const strided *self, uint64_t offset, strided steps[2]) {
    steps[TO] = steps[FROM] = *self;
    steps[FROM].start[TO] = steps[TO].start[FROM] = offset;
    uint64_t stride = self->run;
    for (uint32_t axis = self->axes; axis-- > 0; stride *= self->shape[axis])
        steps[FROM].strides[TO][axis] = steps[TO].strides[FROM][axis] = (int64_t)stride;
    strided_simplify(&steps[TO], TO);
    strided_simplify(&steps[FROM], FROM);
}

/* Moves both ends on by `steps` along an axis. */
static void advance(strided *self, const strided *along, uint32_t axis, uint64_t steps) {
    for (copy_end end = TO; end <= FROM; end++)
        self->start[end] += steps * (uint64_t)along->strides[end][axis];
}

static strided without_first_axis(const strided *self) {
    strided inner = *self;
    inner.axes--;
    for (uint32_t axis = 0; axis < inner.axes; axis++)
        copy_axis(&inner, axis, self, axis + 1);
    return inner;
}

void strided_halve(const strided *self, strided halves[2]) {
    if (!self->axes) {
        uint64_t half = self->run / 2;
        halves[0] = strided_run(self->start[TO], self->start[FROM], half);
        halves[1] = strided_run(self->start[TO] + half, self->start[FROM] + half, self->run - half);
        return;
    }
    halves[0] = halves[1] = *self;
    halves[0].shape[0] /= 2;
    halves[1].shape[0] -= halves[0].shape[0];
    advance(&halves[1], self, 0, halves[0].shape[0]);
    for (int i = 0; i < 2; i++)
        if (halves[i].shape[0] == 1)
            halves[i] = without_first_axis(&halves[i]);
}

static inline void copy_runs(const strided *self, uint32_t axis, char *to, const char *from,
                             uint64_t run) {
    int64_t count = (int64_t)self->shape[axis];
    int64_t to_stride = self->strides[TO][axis], from_stride = self->strides[FROM][axis];
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, run);
}

/* A run of a known size is copied without a call. */
static void copy_from_axis(const strided *self, uint32_t axis, char *to, const char *from) {
    if (axis == self->axes)
        memcpy(to, from, self->run);
    else if (axis + 1 == self->axes && self->run == 4)
        copy_runs(self, axis, to, from, 4);
    else if (axis + 1 == self->axes && self->run == 8)
        copy_runs(self, axis, to, from, 8);
    else
        for (int64_t i = 0; i < (int64_t)self->shape[axis]; i++)
            copy_from_axis(self, axis + 1, to + i * self->strides[TO][axis],
                           from + i * self->strides[FROM][axis]);
}

void strided_copy(const strided *self, void *to, const void *from) {
    copy_from_axis(self, 0, (char *)to + self->start[TO], (const char *)from + self->start[FROM]);
}

static uint32_t rect_axes_at(const strided *self, copy_end end) {
    const int64_t *strides = self->strides[end];
    if (!self->axes || strides[self->axes - 1] < (int64_t)self->run)
        return 0;
    uint32_t rows = self->axes - 1;
    bool has_slices = rows > 0 && strides[rows - 1] % strides[rows] == 0 &&
                      strides[rows - 1] / strides[rows] >= (int64_t)self->shape[rows];
    return has_slices ? 2 : 1;
}

uint32_t strided_rect_axes(const strided *self) {
    uint32_t to = rect_axes_at(self, TO), from = rect_axes_at(self, FROM);
    return to < from ? to : from;
}

yoke_status strided_each(const strided *self, uint32_t axes,
                         yoke_status (*visit)(const strided *part, void *data), void *data) {
    if (self->axes <= axes)
        return visit(self, data);
    strided inner = without_first_axis(self);
    for (uint64_t i = 0; i < self->shape[0]; i++, advance(&inner, self, 0, 1))
        TRY(strided_each(&inner, axes, visit, data));
    return YOKE_OK;
}

static yoke_plugin_rect_end rect_end(const strided *self, copy_end end, yoke_plugin_memory *memory,
                                     uint64_t rows) {
    uint64_t pitch = self->axes ? (uint64_t)self->strides[end][self->axes - 1] : self->run;
    return (yoke_plugin_rect_end){memory, self->start[end], pitch,
                                  self->axes > 1 ? (uint64_t)self->strides[end][0] : rows * pitch};
}

yoke_plugin_rect strided_rect(const strided *self, yoke_plugin_memory *to,
                              yoke_plugin_memory *from) {
    uint64_t rows = self->axes ? self->shape[self->axes - 1] : 1;
    return (yoke_plugin_rect){.struct_size = sizeof(yoke_plugin_rect),
                              .row_bytes = self->run,
                              .rows = rows,
                              .slices = self->axes > 1 ? self->shape[0] : 1,
                              .to = rect_end(self, TO, to, rows),
                              .from = rect_end(self, FROM, from, rows)};
}
