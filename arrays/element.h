/* The types of elements, how they combine, and numbers on their way into one. */
#ifndef ARRAYS_ELEMENT_H
#define ARRAYS_ELEMENT_H

#include <stdbool.h>
#include <yoke/array.h>

/* Each kind can hold the values of those before it. */
typedef enum kind { KIND_BOOL, KIND_INTEGER, KIND_REAL, KIND_COMPLEX, KINDS } kind;

typedef struct element {
    const char *c_name; /* in kernels */
    const char *suffix; /* of the functions for it there */
    kind kind;
    int size;
    yoke_type part; /* of a complex number; else the type itself */
    int64_t least;  /* of an integer */
    uint64_t most;
} element;

extern const element element_table[YOKE_C128 + 1];

static inline bool element_exists(yoke_type type) {
    return type <= YOKE_C128 && element_table[type].c_name;
}

static inline const element *element_of(yoke_type type) {
    return &element_table[type];
}

static inline kind kind_of(yoke_type type) {
    return element_table[type].kind;
}

static inline yoke_type element_unsigned(yoke_type integer) {
    return element_table[integer].least < 0 ? integer + 1 : integer;
}

static inline yoke_type element_complex(yoke_type real) {
    return real == YOKE_F32 ? YOKE_C64 : YOKE_C128;
}

/* A number that has a kind and no type. */
typedef struct number {
    kind kind;
    bool negative; /* a bool or an integer: its sign, and its low 64 bits */
    uint64_t bits;
    double real, imaginary; /* of every kind */
} number;

number number_integer(int64_t value);
number number_real(double value);
/* False if the argument is no number. */
bool number_from_arg(const yoke_arg *arg, number *value);
/* Converts it, rounding reals. Fails with YOKE_ERROR_TYPE where that would drop a fraction or an
 * imaginary part, and with YOKE_ERROR_RANGE where an integer does not fit. It sets no message. */
yoke_status number_convert(number value, yoke_type type, number *converted);
/* The least or greatest value of an ordered type. */
number number_limit(yoke_type type, bool greatest);
/* Writes one element, of a number that has been converted to this type. */
void number_store(number value, yoke_type type, void *to);
/* Reads an element of any type but a complex one. */
number number_load(const void *from, yoke_type type);

typedef struct number_text {
    char text[64];
} number_text;
number_text number_spell(number value);

#endif
