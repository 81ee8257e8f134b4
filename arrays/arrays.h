/* The operations on arrays, as the files of this folder use each other. They take and give arrays
 * as call.h describes. Axes are in range, unless they are signed. */
#ifndef ARRAYS_ARRAYS_H
#define ARRAYS_ARRAYS_H

#include "cell.h"

/* ---- view.c ---- */

/* A view if it can be one, and else a copy. */
array *array_reshape(call *c, array *self, const int64_t *shape, size_t ndim);
array *array_flatten(call *c, array *self);
array *array_broadcast(call *c, array *self, const int64_t *shape, size_t ndim);
array *array_move_axis(call *c, array *self, size_t from, size_t to);
/* Puts `count` axes of length 1 before this one. */
array *array_insert_axes(call *c, array *self, size_t axis, size_t count);
array *array_slice(call *c, array *self, size_t axis, int64_t start, int64_t count);
/* Each element's index along one axis of `like`, in a shape that broadcasts with it. */
array *array_indices(call *c, const array *like, size_t axis);
/* call_return, for a result that may be a view of `parent`, and is then as writable as that. */
yoke_status call_return_view(call *c, const array *parent, array *made, yoke_array **result);
/* Fails unless these strides stay within a cell. */
array *array_checked_view(call *c, cell *of, int64_t offset, const int64_t *shape,
                          const int64_t *strides, size_t ndim);

/* ---- elementwise.c ---- */

array *array_apply(call *c, yoke_op op, const term *operands, uint32_t flags);
array *array_unary(call *c, yoke_op op, array *a);
array *array_binary(call *c, yoke_op op, array *a, array *b);
array *array_with(call *c, yoke_op op, array *a, number b);
array *array_where(call *c, array *condition, array *a, array *b);
/* Converts the array, or returns it as it is if it has that type. */
array *array_as(call *c, array *self, yoke_type type);
array *array_convert(call *c, array *self, yoke_type type, bool saturate);
array *array_copy(call *c, array *self);
/* A number as an array with no axes, on the same target as `like`. */
array *array_number(call *c, const array *like, number value, yoke_type type);
array *array_integer(call *c, const array *like, int64_t value);
array *term_as(call *c, const target *place, term value, yoke_type type);
/* YOKE_UNKNOWN if it fails. */
yoke_type terms_promote(call *c, const target *place, const term *operands, size_t count);
/* The type, if it is real or complex, and else the target's widest real one. */
yoke_type array_real_type(const array *self);

/* ---- map.c: the caller must first have evaluated the lazy readers of `to` ---- */

/* `value` has the type and the shape of `to`. With a NULL `to`, it only builds the kernel. */
bool array_store(call *c, const array *to, array *value, yoke_access access);
/* Writes each value at its offset in the cell of `to`, unless that is negative. */
bool array_scatter(call *c, const array *to, array *offsets, array *values, bool keep_greatest);

/* ---- assign.c ---- */

/* Fails for a view that may not be written. */
bool array_check_writable(call *c, const array *self);
/* The value in the array's type, if its kind allows. */
array *array_assignable(call *c, const array *to, term value);
/* Also drops leading axes of length 1. */
array *array_broadcast_value(call *c, array *value, const int64_t *shape, size_t ndim);
bool array_assign(call *c, array *to, array *value);

/* ---- index.c ---- */

/* The elements at these offsets from the start of the array's cell. */
array *array_gather(call *c, array *from, array *offsets);
/* Along one axis, by indices that are known to be in range. */
array *array_take(call *c, array *from, array *indices, size_t axis);
/* Indices with as many axes as the array, that are known to be in range. */
array *array_take_along(call *c, array *from, array *indices, size_t axis);

/* ---- bounds.c ---- */

/* Notes that all values of the array's cell lie within these. It returns the array. */
array *array_note_bounds(call *c, array *self, int64_t least, int64_t most);
/* Whether that is known without asking the device. */
bool array_is_within(const call *c, const array *self, int64_t least, int64_t most);
/* Note, and ask, whether a row of reals is known to be in ascending order. */
array *array_note_rising(call *c, array *self);
bool array_is_rising(const call *c, const array *self);
/* Waits for the least or the greatest element, as `which` says. */
bool array_read_extreme(call *c, array *self, yoke_reduction which, number *found);
/* Waits for the range of an integer array that is not empty. `least` is only exact if it is
 * negative, and is otherwise 0. */
bool array_measure(call *c, array *self, int64_t *least, int64_t *most);
/* Fails the call with the message for an index that is out of range. */
void call_refuse_index(call *c, int64_t index, int64_t length, size_t axis, bool from_one);
/* An index array as int64 from 0, checked against the length of its axis. */
array *array_checked_indices(call *c, array *indices, int64_t length, size_t axis, bool from_one);
/* Records a check of the range, for call_check_replays to report. */
bool array_check_later(call *c, array *self, int64_t least, int64_t most);
/* Fails, once, if a replay has met an index out of range. */
bool call_check_replays(call *c);

/* ---- reduce.c, reductions.c and scan.c ---- */

/* How a reduction or a scan combines two elements. */
typedef struct combiner {
    const char *title;
    const operation *op;
    number identity;
    bool commutes;
} combiner;
combiner combiner_for(yoke_reduction reduction, yoke_type type, bool skip_nan);

/* Reduces the axes whose bits are set in `axes`; they stay in the result, with length 1. With
 * `places`, the result is the index of the element that the combiner picks, as for argmax. */
array *array_fold(call *c, array *self, uint32_t axes, const combiner *how, bool places);
/* A sum, product, minimum, maximum, all or any, in the array's own type. The axes go. */
array *array_reduce(call *c, array *self, yoke_reduction reduction, uint32_t axes);
array *array_drop_axes(call *c, array *self, uint32_t axes);

/* What the yoke_reduce_params of a public call ask for. */
typedef struct reduce_request {
    uint32_t axes, flags;
    yoke_type type;
    double correction;
} reduce_request;
/* call_begin, for a call with such params, which may be NULL. The array that it returns has been
 * converted to the type that they ask for. */
array *reduce_begin(call *c, const yoke_array *handle, const char *name,
                    const yoke_reduce_params *given, uint32_t known_flags, reduce_request *asked);
/* call_return, which first drops the reduced axes unless the caller asked to keep them. */
yoke_status reduce_return(call *c, array *made, const reduce_request *asked, yoke_array **result);
#define ALL_AXES(array) ((uint32_t)(((uint64_t)1 << (array)->ndim) - 1))

array *array_scan(call *c, array *self, size_t axis, const combiner *how, bool initial);
/* The scan that the caller's params ask for. `self` is not NULL. */
array *array_scan_as_asked(call *c, array *self, const combiner *how, const reduce_request *asked);
array *array_running_sum(call *c, array *self, size_t axis);
/* The values where the mask, of the same shape, is true. It waits for their number. */
array *array_select(call *c, array *mask, array *values);

/* ---- sort.c and sets.c ---- */

/* Along the last axis. `places` may be NULL. */
array *array_sort(call *c, array *self, bool descending, array **places);
array *array_search(call *c, array *sorted, array *values, bool right);

/* ---- create.c ---- */

array *array_linspace(call *c, target *place, number start, number stop, int64_t count,
                      bool endpoint, yoke_type type);

/* ---- library.c ---- */

/* `a` and `b` are evaluated, and have three axes. False also if no library takes the product. */
bool array_multiply_by_library(call *c, const array *made, array *a, array *b);

/* ---- data.c ---- */

/* Waits; `data` gets the elements in row-major order. */
bool array_read(call *c, array *self, void *data);
array *array_from(call *c, target *place, const void *data, yoke_type type, const int64_t *shape,
                  size_t ndim);

/* ---- launch.c ---- */

yoke_status launch_with_arrays(layer *found, yoke_kernel *kernel, const yoke_arg *given,
                               size_t count, layer_launcher *run, void *user);

#endif
