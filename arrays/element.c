#include "element.h"

#include "common/numeric.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const element element_table[YOKE_C128 + 1] = {
    [YOKE_BOOL] = {"unsigned char", "bool", KIND_BOOL, 1, YOKE_BOOL, 0, 1},
    [YOKE_I8] = {"SIGNED_CHAR", "int8", KIND_INTEGER, 1, YOKE_I8, INT8_MIN, INT8_MAX},
    [YOKE_U8] = {"unsigned char", "uint8", KIND_INTEGER, 1, YOKE_U8, 0, UINT8_MAX},
    [YOKE_I16] = {"short", "int16", KIND_INTEGER, 2, YOKE_I16, INT16_MIN, INT16_MAX},
    [YOKE_U16] = {"unsigned short", "uint16", KIND_INTEGER, 2, YOKE_U16, 0, UINT16_MAX},
    [YOKE_I32] = {"int", "int32", KIND_INTEGER, 4, YOKE_I32, INT32_MIN, INT32_MAX},
    [YOKE_U32] = {"unsigned int", "uint32", KIND_INTEGER, 4, YOKE_U32, 0, UINT32_MAX},
    [YOKE_I64] = {"long", "int64", KIND_INTEGER, 8, YOKE_I64, INT64_MIN, INT64_MAX},
    [YOKE_U64] = {"unsigned long", "uint64", KIND_INTEGER, 8, YOKE_U64, 0, UINT64_MAX},
    [YOKE_F32] = {"float", "float32", KIND_REAL, 4, YOKE_F32, 0, 0},
    [YOKE_F64] = {"double", "float64", KIND_REAL, 8, YOKE_F64, 0, 0},
    [YOKE_C64] = {"float2", "complex64", KIND_COMPLEX, 8, YOKE_F32, 0, 0},
    [YOKE_C128] = {"double2", "complex128", KIND_COMPLEX, 16, YOKE_F64, 0, 0},
};

static yoke_type promote_integers(yoke_type a, yoke_type b) {
    yoke_type wider = a > b ? a : b, other = a > b ? b : a;
    if (element_of(wider)->least < 0 || element_of(other)->least == 0)
        return wider;
    return wider == YOKE_U64 ? YOKE_UNKNOWN : wider + 1;
}

static bool needs_double(yoke_type type) {
    return kind_of(type) == KIND_INTEGER ? element_of(type)->size > 2
                                         : element_of(type)->part == YOKE_F64;
}

yoke_type yoke_type_promote(yoke_type a, yoke_type b) {
    if (!element_exists(a) || !element_exists(b))
        return YOKE_UNKNOWN;
    if (a == b || a == YOKE_BOOL || b == YOKE_BOOL)
        return a == YOKE_BOOL ? b : a;
    kind highest = kind_of(a) > kind_of(b) ? kind_of(a) : kind_of(b);
    if (highest == KIND_INTEGER)
        return promote_integers(a, b);
    yoke_type real = needs_double(a) || needs_double(b) ? YOKE_F64 : YOKE_F32;
    return highest == KIND_REAL ? real : element_complex(real);
}

number number_integer(int64_t value) {
    return (number){KIND_INTEGER, value < 0, (uint64_t)value, (double)value, 0};
}

static number number_unsigned(uint64_t value) {
    return (number){KIND_INTEGER, false, value, (double)value, 0};
}

number number_real(double value) {
    return (number){.kind = KIND_REAL, .real = value};
}

bool number_from_arg(const yoke_arg *arg, number *value) {
    if (arg->kind == YOKE_ARG_FLOAT) {
        *value = number_real(arg->value.f);
    } else if (arg->kind == YOKE_ARG_INT || arg->kind == YOKE_ARG_UINT) {
        *value = arg->type == YOKE_BOOL      ? number_unsigned(arg->value.u != 0)
                 : arg->kind == YOKE_ARG_INT ? number_integer(arg->value.i)
                                             : number_unsigned(arg->value.u);
        value->kind = arg->type == YOKE_BOOL ? KIND_BOOL : KIND_INTEGER;
    } else if (arg->kind == YOKE_ARG_VECTOR && arg->type == YOKE_F64 && arg->count == 2 &&
               arg->value.data) {
        const double *parts = arg->value.data;
        *value = (number){.kind = KIND_COMPLEX, .real = parts[0], .imaginary = parts[1]};
    } else {
        return false;
    }
    return true;
}

static yoke_status to_integer(number value, const element *type, number *converted) {
    if (value.kind > KIND_INTEGER) {
        if (value.real != floor(value.real))
            return YOKE_ERROR_TYPE;
        if (value.real < -0x1p63 || value.real >= 0x1p64)
            return YOKE_ERROR_RANGE;
        value = value.real < 0 ? number_integer((int64_t)value.real)
                               : number_unsigned((uint64_t)value.real);
    }
    *converted = value;
    converted->kind = KIND_INTEGER;
    bool fits = value.negative ? (int64_t)value.bits >= type->least : value.bits <= type->most;
    return fits ? YOKE_OK : YOKE_ERROR_RANGE;
}

yoke_status number_convert(number value, yoke_type type, number *converted) {
    const element *to = element_of(type);
    if (to->kind == KIND_BOOL) {
        *converted = number_unsigned(value.real != 0 || value.imaginary != 0);
        converted->kind = KIND_BOOL;
        return YOKE_OK;
    }
    if (value.kind == KIND_COMPLEX && to->kind != KIND_COMPLEX)
        return YOKE_ERROR_TYPE;
    if (to->kind == KIND_INTEGER)
        return to_integer(value, to, converted);
    *converted = (number){.kind = to->kind, .real = value.real, .imaginary = value.imaginary};
    if (to->part == YOKE_F32) { /* an integer is rounded once, not by way of a double */
        converted->real = value.kind > KIND_INTEGER ? (float)value.real
                          : value.negative          ? (float)(int64_t)value.bits
                                                    : (float)value.bits;
        converted->imaginary = (float)value.imaginary;
    }
    return YOKE_OK;
}

number number_limit(yoke_type type, bool greatest) {
    if (kind_of(type) == KIND_REAL)
        return number_real(greatest ? INFINITY : -INFINITY);
    return greatest ? number_unsigned(element_of(type)->most)
                    : number_integer(element_of(type)->least);
}

void number_store(number value, yoke_type type, void *to) {
    const float singles[] = {(float)value.real, (float)value.imaginary};
    const double doubles[] = {value.real, value.imaginary};
    const element *facts = element_of(type);
    const void *from = facts->kind <= KIND_INTEGER ? (const void *)&value.bits
                       : facts->part == YOKE_F32   ? (const void *)singles
                                                   : doubles;
    memcpy(to, from, (size_t)facts->size);
}

number number_load(const void *from, yoke_type type) {
    if (kind_of(type) == KIND_REAL)
        return number_real(numeric_read_real(type, from));
    uint64_t bits = 0, sign = 0 - (uint64_t)element_of(type)->least;
    memcpy(&bits, from, (size_t)element_of(type)->size);
    return sign ? number_integer((int64_t)((bits ^ sign) - sign)) : number_unsigned(bits);
}

number_text number_spell(number value) {
    number_text made;
    if (value.kind <= KIND_INTEGER)
        (void)snprintf(made.text, sizeof made.text, "%s%" PRIu64, value.negative ? "-" : "",
                       value.negative ? 0 - value.bits : value.bits);
    else if (value.kind == KIND_REAL)
        (void)snprintf(made.text, sizeof made.text, "%.15g", value.real);
    else
        (void)snprintf(made.text, sizeof made.text, "%.15g%+.15gi", value.real, value.imaginary);
    return made;
}
