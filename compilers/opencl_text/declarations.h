/* Finds the names of structs' fields in preprocessed OpenCL C that is known to compile. What lies
 * where is for the compiler to say, which can be asked once the names are known. */
#ifndef COMPILERS_OPENCL_TEXT_DECLARATIONS_H
#define COMPILERS_OPENCL_TEXT_DECLARATIONS_H

#include "compilers/tokens.h"

typedef struct record record;

/* A field, a typedef or a tag, with its type as far as the text shows it. */
typedef struct declaration {
    struct declaration *next;
    const char *name;      /* NULL for a nameless struct or union within another */
    const char *type_name; /* the typedef that it was declared with, or NULL */
    record *record;        /* of the elements, if they are structs or unions */
    unsigned axes;         /* of an array */
    bool is_signless;      /* the elements are pointers or enums */
} declaration;

struct record {
    const char *tag; /* or NULL */
    bool is_union;
    declaration *fields; /* in order; NULL if it is not defined */
};

/* Start from zeros. */
typedef struct declarations {
    declaration *typedefs, *tags;
} declarations;

/* Reads the declarations at file scope. False without memory. */
bool declarations_read(arena *pool, const token *first, declarations *self);
/* The type that is spelled as a typedef's name, or as "struct tag" or "union tag"; or NULL. */
const declaration *declarations_find(const declarations *self, const char *spelled);

#endif
