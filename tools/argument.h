/* Turns the NAME=VALUE words of yoke-run into a kernel's arguments. */
#ifndef TOOLS_ARGUMENT_H
#define TOOLS_ARGUMENT_H

#include "npy.h"
#include "tool.h"

#define MAX_VECTOR_WIDTH 16

/* `arg` points into the struct, which must stay where it is. */
typedef struct argument {
    yoke_param param;
    const char *text; /* the VALUE; NULL if none was given */
    yoke_arg arg;
    npy_array array;    /* a buffer's type and shape; a file's data, which the buffer wraps */
    yoke_layout layout; /* of `array` */
    union {
        int64_t i;
        uint64_t u;
        double f;
    } vector[MAX_VECTOR_WIDTH];
    bool saved;
} argument;

/* Sets `arg` from `param` and `text`. Free `array` once the context is closed. */
bool argument_make(argument *self, yoke_context *context);
/* Prints a buffer's name, type, shape and first values. */
void argument_print(const argument *self, const void *data);

/* Reads up to `most` lengths from "700,500" or "700x500". Returns where it stopped, or NULL. */
const char *lengths_parse(const char *word, size_t *lengths, size_t most, size_t *count);

#endif
