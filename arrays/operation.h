/* The element-wise operations, and the C that each becomes. */
#ifndef ARRAYS_OPERATION_H
#define ARRAYS_OPERATION_H

#include "element.h"

/* How the operands' types give the type to work in, and the result's. */
typedef enum typing {
    TYPING_SAME,    /* their promoted type */
    TYPING_REAL,    /* the same, but integers become reals */
    TYPING_TEST,    /* the promoted type, and a bool */
    TYPING_LOGICAL, /* bools */
    TYPING_PART,    /* the promoted type; a complex one gives a real */
    TYPING_OWN      /* elementwise.c has a rule for it */
} typing;

typedef struct operation {
    const char *name;
    unsigned arity;
    typing typing;
    /* By the kind of the last input. NULL: it takes no such type. "": it is the function of its
     * name in kernels/. Else C, in which $0 to $9 are inputs, $S and $T the C types of the last
     * input and the result, $s and $t their suffixes, $P the type of the result's parts, and $L and
     * $M the result's limits. */
    const char *code[KINDS];
    const char *symbol;     /* between its two operands, in a kernel's title */
    bool has_table;         /* the first input is a pointer, to be indexed */
    const char *definition; /* of the function, if it is the user's */
} operation;

/* NULL if there is none. */
const operation *operation_for(yoke_op op);
/* The form that stops at the limits of an integer type, or NULL if it needs none. */
const operation *operation_saturated(yoke_op op);
const operation *operation_conversion(yoke_type from, yoke_type to, bool saturate);

/* These have no inputs. */
extern const operation operation_number, operation_counter, operation_lost;
extern const operation operation_copy;
/* (index, length, stride): the offset, or NOWHERE if the index is out of range. */
extern const operation operation_offset;
/* (table, offset): the element, or any for a negative offset. */
extern const operation operation_gather;
/* (table, count, right, value): where the value belongs. */
extern const operation operation_search;

/* Stays negative when every other axis's offset is added, even if those are NOWHERE too. */
#define NOWHERE (-((int64_t)1 << 57))

#endif
