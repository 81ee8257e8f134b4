#include "run/scalar.h"

#include "common/numeric.h"
#include "common/small_float.h"
#include "run/struct_value.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "integers are cut to size by their first bytes");

/* An integer by sign and magnitude, or a floating-point number. */
typedef struct number {
    bool is_float, negative;
    uint64_t magnitude;
    double real;
} number;

static number of_signed(int64_t value) {
    return (number){.negative = value < 0,
                    .magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value};
}

static number of_real(double value) {
    return (number){.is_float = true, .real = value};
}

static number load(yoke_type type, const void *data) {
    if (type >= YOKE_F16)
        return of_real(numeric_read_real(type, data));
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * type_size(type) - 1);
    memcpy(&bits, data, type_size(type));
    return type_is_signed(type) ? of_signed((int64_t)((bits ^ sign) - sign))
                                : (number){.magnitude = bits};
}

static yoke_status refuse(number value, const char *why) {
    if (value.is_float)
        return error_set(YOKE_ERROR_ARGUMENT, "got %.17g, which %s", value.real, why);
    return error_set(YOKE_ERROR_ARGUMENT, "got %s%" PRIu64 ", which %s", value.negative ? "-" : "",
                     value.magnitude, why);
}

static yoke_status store_integer(number value, yoke_type type, bool signless, void *to) {
    number whole = value;
    if (value.is_float) {
        if (value.real != floor(value.real))
            return refuse(value, "is not a whole number");
        if (fabs(value.real) >= 0x1p64)
            return refuse(value, "does not fit");
        whole = (number){.negative = value.real < 0, .magnitude = (uint64_t)fabs(value.real)};
    }
    size_t size = yoke_type_size(type);
    uint64_t half = (uint64_t)1 << (8 * size - 1);
    uint64_t most = type == YOKE_BOOL                   ? 1
                    : type_is_signed(type) && !signless ? half - 1
                                                        : 2 * half - 1;
    uint64_t least = type != YOKE_BOOL && (type_is_signed(type) || signless) ? half : 0;
    if (whole.magnitude > (whole.negative ? least : most))
        return refuse(value, "does not fit");
    uint64_t bits = whole.negative ? -whole.magnitude : whole.magnitude;
    memcpy(to, &bits, size);
    return YOKE_OK;
}

static yoke_status store_real(number value, yoke_type type, void *to) {
    double sign = value.negative ? -1 : 1;
    double real = value.is_float ? value.real : sign * (double)value.magnitude;
    bool overflows = false;
    if (type == YOKE_F64) {
        memcpy(to, &real, sizeof real);
    } else if (type == YOKE_F32) { /* an integer is rounded once, not by way of a double */
        float single = value.is_float ? (float)real : (float)sign * (float)value.magnitude;
        overflows = isinf(single);
        memcpy(to, &single, sizeof single);
    } else {
        uint16_t bits = small_float_from_double(type, real);
        double stored = small_float_to_double(type, bits);
        if (isnan(stored) && !isnan(real)) /* it has no infinity */
            return refuse(value, "does not fit");
        overflows = isinf(stored);
        memcpy(to, &bits, yoke_type_size(type));
    }
    return overflows && !isinf(real) ? refuse(value, "does not fit") : YOKE_OK;
}

static yoke_status store(number value, yoke_type type, bool signless, void *to) {
    return type >= YOKE_F16 ? store_real(value, type, to)
                            : store_integer(value, type, signless, to);
}

static number of_arg(const yoke_arg *arg) {
    if (arg->kind == YOKE_ARG_FLOAT)
        return of_real(arg->value.f);
    return arg->kind == YOKE_ARG_INT ? of_signed(arg->value.i)
                                     : (number){.magnitude = arg->value.u};
}

static bool is_number(yoke_type type) {
    return (type >= YOKE_BOOL && type <= YOKE_F64) || is_small_float(type);
}

const char *arg_kind_name(yoke_arg_kind kind) {
    switch (kind) {
    case YOKE_ARG_BUFFER:
        return "a buffer";
    case YOKE_ARG_INT:
    case YOKE_ARG_UINT:
    case YOKE_ARG_FLOAT:
        return "a number";
    case YOKE_ARG_VECTOR:
        return "a sequence of numbers";
    case YOKE_ARG_BYTES:
        return "bytes";
    case YOKE_ARG_SAMPLER:
        return "a sampler";
    case YOKE_ARG_LOCAL:
        return "local memory";
    case YOKE_ARG_NATIVE:
        return "device memory";
    case YOKE_ARG_ARRAY:
    case YOKE_ARG_NDARRAY:
        return "an array";
    case YOKE_ARG_NULL:
        return "a null pointer";
    case YOKE_ARG_FIELDS:
        return "a struct's fields";
    case YOKE_ARG_CHUNK_SIZE:
    case YOKE_ARG_CHUNK_START:
        return "a chunk's size or start, which only a stream has";
    }
    return "an argument of an unknown kind";
}

/* What the parameter holds: `width` numbers of `type`. */
typedef struct shape {
    yoke_type type;
    size_t width;
    bool signless;
} shape;

static yoke_status shape_of(const yoke_param *param, const yoke_arg *arg, shape *found) {
    *found = (shape){type_component(param->type), param->width ? param->width : 1,
                     param->flags & YOKE_PARAM_SIGNLESS};
    found->width *= found->type != param->type ? 2 : 1;
    if (param->kind == YOKE_PARAM_WORD && !is_number(found->type) && arg->type != YOKE_F64)
        *found = (shape){YOKE_U64, 1, true};
    found->signless |= param->kind == YOKE_PARAM_WORD;
    if (is_number(found->type))
        return YOKE_OK;
    /* With no type from the format, only the caller's own can tell 2 from 2.0. */
    size_t count = arg->kind == YOKE_ARG_VECTOR ? arg->count : 1;
    if (param->type == YOKE_UNKNOWN && is_number(arg->type) && count <= 16 &&
        count * yoke_type_size(arg->type) == param->size) {
        *found = (shape){arg->type, count, false};
        return YOKE_OK;
    }
    return error_set(YOKE_ERROR_ARGUMENT, "got %s; pass its %" PRIu32 " bytes%s",
                     arg_kind_name(arg->kind), param->size,
                     param->type == YOKE_UNKNOWN ? ", or a number of a type of that size" : "");
}

/* With a `layout`, the numbers go where it says; without one, side by side. */
static yoke_status convert_numbers(const shape *wanted, const yoke_layout *layout,
                                   const yoke_arg *arg, char *value) {
    if (arg->kind != YOKE_ARG_VECTOR)
        return wanted->width == 1 ? store(of_arg(arg), wanted->type, wanted->signless, value)
                                  : error_set(YOKE_ERROR_ARGUMENT,
                                              "got one number where it takes %zu", wanted->width);
    yoke_type given = type_component(arg->type);
    size_t count = given != arg->type ? 2 * arg->count : arg->count;
    if (!is_number(given) || (count && !arg->value.data))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "got a vector with no numbers in it, or whose pointer is of another type");
    if (count != wanted->width)
        return error_set(YOKE_ERROR_ARGUMENT, "got %zu numbers where it takes %zu", count,
                         wanted->width);
    size_t size = type_size(wanted->type), parts = layout ? type_size(layout->type) / size : 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset =
            layout ? layout_element_offset(layout, i / parts) + i % parts * size : i * size;
        TRY(store(load(given, (const char *)arg->value.data + i * type_size(given)), wanted->type,
                  wanted->signless, value + offset));
    }
    return YOKE_OK;
}

static yoke_status expect_numbers(const yoke_arg *arg) {
    if (arg->kind < YOKE_ARG_INT || arg->kind > YOKE_ARG_VECTOR)
        return error_set(YOKE_ERROR_ARGUMENT, "got %s", arg_kind_name(arg->kind));
    return YOKE_OK;
}

yoke_status scalar_store_numbers(const yoke_layout *layout, const yoke_arg *arg, char *to) {
    TRY(expect_numbers(arg));
    yoke_type type = type_component(layout->type);
    shape wanted = {type, layout_count(layout) * (type == layout->type ? 1 : 2),
                    layout->flags & YOKE_LAYOUT_SIGNLESS};
    return convert_numbers(&wanted, layout, arg, to);
}

static yoke_status check_room(uint64_t size, size_t room) {
    if (size <= room)
        return YOKE_OK;
    return error_set(YOKE_ERROR_ARGUMENT, "and the values together take more than %d bytes",
                     YOKE_MAX_VALUE_BYTES);
}

static yoke_status convert_bytes(const yoke_param *param, const yoke_arg *arg, void *value,
                                 size_t room) {
    if (!arg->value.data || !arg->count || (param->size && arg->count != param->size))
        return error_set(YOKE_ERROR_ARGUMENT, "of %" PRIu32 " bytes, got %zu bytes", param->size,
                         arg->value.data ? arg->count : 0);
    TRY(check_room(arg->count, room));
    if (param->layout && arg->layout && !(arg->marks & YOKE_MARK_RAW))
        TRY(fields_check(param->layout, arg->layout, arg->count));
    memcpy(value, arg->value.data, arg->count);
    return YOKE_OK;
}

/* A struct, a matrix or an array, from its parts. */
static yoke_status convert_record(const yoke_param *param, const yoke_arg *arg, void *value,
                                  size_t room) {
    TRY(check_room(param->size, room));
    memset(value, 0, param->size);
    yoke_layout bytes = layout_of(YOKE_STRUCT(param->size));
    bool is_known = param->layout && fields_end(param->layout) <= param->size;
    return struct_value_store(is_known ? param->layout : &bytes, arg, value);
}

yoke_status scalar_convert(const yoke_param *param, const yoke_arg *arg, void *value, size_t room,
                           uint64_t *size) {
    if (arg->kind == YOKE_ARG_BYTES) {
        *size = arg->count;
        return convert_bytes(param, arg, value, room);
    }
    if (YOKE_IS_STRUCT(param->type) && (param->layout || arg->kind == YOKE_ARG_FIELDS)) {
        *size = param->size;
        return convert_record(param, arg, value, room);
    }
    TRY(expect_numbers(arg));
    shape wanted;
    TRY(shape_of(param, arg, &wanted));
    size_t packed = wanted.width * yoke_type_size(wanted.type);
    *size = param->size > packed ? param->size : packed;
    TRY(check_room(*size, room));
    if (*size > packed)
        memset(value, 0, *size);
    return convert_numbers(&wanted, NULL, arg, value);
}
