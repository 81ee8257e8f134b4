/* The MEX function __yoke__ (command, ...), under the classes in inst/+yoke.
 *
 * A failure does not return: it raises an Octave error, which unwinds through this code. So all
 * scratch memory comes from mxMalloc, which Octave frees when the call ends. */
#ifndef OCTAVE_BINDING_H
#define OCTAVE_BINDING_H

#include <mex.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/yoke.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* One call, without the command's name. `out` has room for one result even if `wanted` is 0. */
typedef struct call {
    const mxArray **in;
    size_t count;
    mxArray **out;
    size_t wanted;
} call;

typedef struct command {
    const char *name;
    size_t least; /* arguments */
    void (*run)(const call *with);
} command;

/* Each ends with an entry that has no name. */
extern const command handle_commands[], context_commands[], program_commands[], buffer_commands[],
    queue_commands[];

/* In launch.c: indexing a program or a kernel. It gets the object and the index. */
void run_subsref(const call *with);

/* ---- gateway.c ---- */

/* Raises yoke:argument. */
__attribute__((noreturn, format(printf, 1, 2))) void refuse(const char *format, ...);
__attribute__((noreturn)) void raise_error(yoke_status status, const char *message);

static inline void check(yoke_status status) {
    if (status != YOKE_OK)
        raise_error(status, yoke_last_error());
}

/* Sends the context's trace to Octave's stderr, and lets Ctrl-C end its waits. */
yoke_status attach_context(yoke_context *context);
/* For the rest of this call, Ctrl-C ends no wait. */
void defer_interrupts(void);

/* ---- handle.c ---- */

typedef enum kind { CONTEXT, PROGRAM, KERNEL, BUFFER, QUEUE, EVENT, GRAPH } kind;

/* Makes room, so that the next handle_add cannot fail. Call it before making the object. */
void handle_reserve(void);
/* Retains `object`, keeps what `parent` stands for (or its context) alive for as long, and gives
 * the number for the Octave object's `id`. */
mxArray *handle_add(kind what, void *object, const mxArray *parent);
bool is_handle(const mxArray *value, kind what);
void *handle_of(const mxArray *value, kind what);
void handles_free(void);

/* ---- convert.c ---- */

/* Name-value pairs. */
typedef struct options {
    const mxArray **pairs;
    size_t count; /* of names and values together */
} options;

/* The arguments from `first` on, whose names must be among `known`, which ends with NULL. */
options options_of(const call *with, size_t first, const char *const *known);
/* NULL if it was not given. */
const mxArray *option(options given, const char *name);
bool is_among(const char *name, const char *const *names);

/* In these, `what` names the value for the error. A NULL `value` gives NULL. */
char *text_of(const mxArray *value, const char *what);
char *path_of(const mxArray *value);
/* Ends with NULL. */
const char **texts_of(const mxArray *value, const char *what, size_t *count);
uint64_t whole_at(const mxArray *value, size_t index, const char *what);
uint64_t whole_of(const mxArray *value, const char *what);
double real_of(const mxArray *value, const char *what);

/* Refuses all but a full numeric or logical matrix. */
yoke_type type_of(const mxArray *matrix, const char *what);
/* Octave's name for a type or its components; NULL if it has none. */
const char *class_name(yoke_type type);
bool is_complex(yoke_type type);
/* Zeros, in memory that nothing else shares. */
mxArray *matrix_new(yoke_type type, size_t rank, const mwSize *dims);
/* The elements of a matrix that type_of has accepted, valid until the call ends. */
const void *data_of(const mxArray *matrix);
/* Makes each element of a logical matrix 0 or 1, whatever bytes a kernel wrote. */
void matrix_settle(mxArray *matrix);
/* A matrix as the argument of a by-value parameter. */
yoke_arg value_arg(const mxArray *matrix, const char *what);

/* Sets a field of one element of a struct array, and adds the field if it is new. */
void put(mxArray *structs, size_t index, const char *name, mxArray *value);
void put_number(mxArray *structs, size_t index, const char *name, double value);
void put_text(mxArray *structs, size_t index, const char *name, const char *value);

/* ---- context.c, queue.c ---- */

/* From a value of the `device` key, a number or a device's struct; NULL gives the context's. */
yoke_device *device_of(yoke_context *context, const mxArray *which);
mxArray *describe_device(yoke_device *device);
/* NULL gives NULL. */
yoke_queue *queue_of(const mxArray *value);

#endif
