/* Arrays that follow from a few numbers. They are lazy, so they often take no memory at all. */
#include "arrays.h"

#include <math.h>

static yoke_type chosen_type(const target *place, yoke_type asked, kind a, kind b) {
    return asked ? asked : target_default_type(place, a > b ? a : b);
}

yoke_status yoke_array_full(yoke_device *device, const yoke_arg *value, yoke_type type,
                            const int64_t *shape, size_t ndim, yoke_array **result) {
    call c;
    number fill;
    target *place = call_begin_on(&c, device, __func__);
    array *made = NULL;
    if (place && call_number(&c, value, "the value", &fill))
        made = array_full(&c, place, fill, chosen_type(place, type, fill.kind, fill.kind), shape,
                          ndim);
    return call_return(&c, made, result);
}

yoke_status yoke_array_zeros(yoke_device *device, yoke_type type, const int64_t *shape, size_t ndim,
                             yoke_array **result) {
    call c;
    target *place = call_begin_on(&c, device, __func__);
    type = place ? chosen_type(place, type, KIND_REAL, KIND_REAL) : type;
    return call_return(&c, array_zeros(&c, place, type, shape, ndim), result);
}

/* start + i * step, in this type. */
static array *steps(call *c, target *place, number start, number step, int64_t count,
                    yoke_type type) {
    array *places = array_as(c, array_counter(c, place, 0, &count, NULL, 1), type);
    return array_with(c, YOKE_OP_ADD, array_with(c, YOKE_OP_MULTIPLY, places, step), start);
}

__extension__ typedef __int128 wide_integer;

static wide_integer widened(number whole) {
    return whole.negative ? (wide_integer)(int64_t)whole.bits : (wide_integer)whole.bits;
}

static bool to_whole(call *c, number *value, yoke_type type) {
    number given = *value;
    yoke_status status = number_convert(given, given.real < 0 ? YOKE_I64 : YOKE_U64, value);
    if (status)
        call_fail(c, status, "a sequence of %s cannot start at or step by %s", yoke_type_name(type),
                  number_spell(given).text);
    return !status;
}

/* It is worked out modulo 2^64, which is exact since every element fits. */
static array *integer_sequence(call *c, target *place, number start, number step, int64_t count,
                               yoke_type type) {
    if (!to_whole(c, &start, type) || !to_whole(c, &step, type))
        return NULL;
    wide_integer first = widened(start), last = first + widened(step) * (count - 1);
    wide_integer least = first < last ? first : last, most = first < last ? last : first;
    if (count > 0 && (least < element_of(type)->least || most > element_of(type)->most))
        return FAIL(c, YOKE_ERROR_RANGE, "%" PRId64 " numbers from %s in steps of %s do not fit %s",
                    count, number_spell(start).text, number_spell(step).text, yoke_type_name(type));
    array *made = steps(c, place, number_integer((int64_t)start.bits),
                        number_integer((int64_t)step.bits), count, YOKE_I64);
    made = array_as(c, made, type);
    return count > 0 && most <= INT64_MAX
               ? array_note_bounds(c, made, (int64_t)least, (int64_t)most)
               : made;
}

yoke_status yoke_array_sequence(yoke_device *device, const yoke_arg *start, const yoke_arg *step,
                                int64_t count, yoke_type type, yoke_array **result) {
    call c;
    number first, gap;
    target *place = call_begin_on(&c, device, __func__);
    if (!place || !call_number(&c, start, "the start", &first) ||
        !call_number(&c, step, "the step", &gap) || shape_count(&c, &count, 1) < 0 ||
        !call_check_type(&c, place, type = chosen_type(place, type, first.kind, gap.kind)))
        return call_return(&c, NULL, result);
    if (kind_of(type) <= KIND_INTEGER)
        return call_return(&c, integer_sequence(&c, place, first, gap, count, type), result);
    array *wide = steps(&c, place, first, gap, count, target_default_type(place, kind_of(type)));
    return call_return(&c, array_as(&c, wide, type), result);
}

/* The real or the imaginary parts of a linspace. If stop - start overflows, it works with their
 * halves. */
static array *spaced_part(call *c, target *place, double start, double stop, int64_t count,
                          bool endpoint) {
    double gaps = (double)(count - endpoint > 0 ? count - endpoint : 1);
    double scale = isinf(stop - start) ? 2 : 1, step = (stop / scale - start / scale) / gaps;
    yoke_type real = target_default_type(place, KIND_REAL);
    array *all = steps(c, place, number_real(start / scale), number_real(step), count, real);
    all = array_with(c, YOKE_OP_MULTIPLY, all, number_real(scale));
    array *is_last = array_with(c, YOKE_OP_EQUAL, array_indices(c, all, 0),
                                number_integer(endpoint && count > 1 ? count - 1 : -1));
    return array_where(c, is_last, array_number(c, all, number_real(stop), real), all);
}

array *array_linspace(call *c, target *place, number start, number stop, int64_t count,
                      bool endpoint, yoke_type type) {
    if (!call_check_type(c, place, type))
        return NULL;
    array *made = spaced_part(c, place, start.real, stop.real, count, endpoint);
    if (start.kind == KIND_COMPLEX || stop.kind == KIND_COMPLEX)
        made =
            array_binary(c, YOKE_OP_COMPLEX, made,
                         spaced_part(c, place, start.imaginary, stop.imaginary, count, endpoint));
    return array_as(c, kind_of(type) == KIND_INTEGER ? array_unary(c, YOKE_OP_FLOOR, made) : made,
                    type);
}

yoke_status yoke_array_linspace(yoke_device *device, const yoke_arg *start, const yoke_arg *stop,
                                int64_t count, int endpoint, yoke_type type, yoke_array **result) {
    call c;
    number first, last;
    target *place = call_begin_on(&c, device, __func__);
    array *made = NULL;
    if (place && call_number(&c, start, "the start", &first) &&
        call_number(&c, stop, "the stop", &last) && shape_count(&c, &count, 1) >= 0) {
        kind highest = first.kind > last.kind ? first.kind : last.kind;
        made = array_linspace(&c, place, first, last, count, endpoint,
                              chosen_type(place, type, highest, KIND_REAL));
    }
    return call_return(&c, made, result);
}

/* A matrix in which each element is its column less its row. */
static array *diagonals(call *c, target *place, int64_t rows, int64_t columns) {
    return array_counter(c, place, 0, (int64_t[]){rows, columns}, (int64_t[]){-1, 1}, 2);
}

yoke_status yoke_array_eye(yoke_device *device, int64_t rows, int64_t columns, int64_t diagonal,
                           yoke_type type, yoke_array **result) {
    call c;
    target *place = call_begin_on(&c, device, __func__);
    if (!place)
        return call_return(&c, NULL, result);
    array *ones = array_with(&c, YOKE_OP_EQUAL, diagonals(&c, place, rows, columns),
                             number_integer(diagonal));
    return call_return(&c, array_as(&c, ones, chosen_type(place, type, KIND_REAL, KIND_REAL)),
                       result);
}

yoke_status yoke_array_band(yoke_array *handle, int64_t least, int64_t most, yoke_array **result) {
    call c;
    array *self = call_begin(&c, handle, __func__);
    if (self && self->ndim < 2)
        call_fail(&c, YOKE_ERROR_ARGUMENT, "a band needs two axes, got the shape %s",
                  SHAPE_OF(self));
    if (!self || c.status)
        return call_return(&c, NULL, result);
    const int64_t *last = self->shape + self->ndim - 2;
    array *places = diagonals(&c, self->cell->target, last[0], last[1]);
    array *inside =
        array_binary(&c, YOKE_OP_LOGICAL_AND,
                     array_with(&c, YOKE_OP_GREATER_EQUAL, places, number_integer(least)),
                     array_with(&c, YOKE_OP_LESS_EQUAL, places, number_integer(most)));
    array *zero = array_number(&c, self, number_integer(0), self->type);
    return call_return(&c, array_where(&c, inside, self, zero), result);
}
