/* The MEX function __yoke__ (command, ...), under the classes in inst/.
 *
 * A failure does not return: it raises an Octave error, which unwinds through this code. So all
 * scratch memory comes from mxMalloc, which Octave frees when the call ends. */
#ifndef OCTAVE_BINDING_H
#define OCTAVE_BINDING_H

#include <mex.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/array.h>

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
extern const command launch_commands[], handle_commands[], context_commands[], program_commands[],
    buffer_commands[], queue_commands[], array_commands[], elementwise_commands[],
    indexing_commands[], reduction_commands[];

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

/* ---- interpreter.cpp ---- */

/* Raises an error if this file was built for another release of Octave. */
void check_octave_version(void);
/* A copy of a new object, which sends a launch straight to the commands of launch.c. */
mxArray *object_with_indexing(const mxArray *object);
double object_id(const mxArray *object);
/* Puts `value` in the object's cell `values`, where every copy of the object sees it. */
void object_store(const mxArray *object, const mxArray *value);

/* ---- handle.c ---- */

typedef enum kind { CONTEXT, PROGRAM, KERNEL, BUFFER, QUEUE, EVENT, GRAPH, ARRAY } kind;

/* Gives the number for the `id` of a new Octave object. Its slot retains `object`, and keeps alive
 * the context of the object `parent` or, for a kernel, `parent` itself. A failure closes `object`.
 */
mxArray *handle_add(kind what, void *object, const mxArray *parent);
/* The same, from the parent's slot. */
mxArray *handle_add_under(kind what, void *object, size_t parent);
bool is_handle(const mxArray *value, kind what);
void *handle_of(const mxArray *value, kind what);
/* The two steps of handle_of. */
size_t slot_of(const mxArray *value, kind what);
void *slot_object(size_t index);
/* 0 if no slot has this id. */
size_t slot_with_id(double id);
/* Whether `id` is that of a program with a kernel of this name. It never raises an error. */
bool names_kernel(double id, const char *name);
/* Whether the array in a slot is known to have no negative element. */
bool *slot_is_nonnegative(size_t index);
/* The class of any value, as the user knows it. */
const char *class_of(const mxArray *value);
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
bool is_integer(yoke_type type);
/* The type of a complex number's parts; any other type itself. */
yoke_type real_type(yoke_type type);
/* A real 1x1 zero, of the class of `type`. */
mxArray *zero_of(yoke_type type);
/* Zeros, in memory that nothing else shares. */
mxArray *matrix_new(yoke_type type, size_t rank, const mwSize *dims);
/* The elements of a matrix that type_of has accepted, valid until the call ends. */
const void *data_of(const mxArray *matrix);
/* Makes each element of a logical matrix 0 or 1, whatever bytes a kernel wrote. */
void matrix_settle(mxArray *matrix);
/* A matrix as the argument of a by-value parameter. */
yoke_arg value_arg(const mxArray *matrix, const char *what);

/* A matrix of this size as the layout of a kernel's argument, valid until the call ends. */
const yoke_layout *matrix_layout(yoke_type type, size_t rank, const mwSize *dims);
/* Calls an Octave function for its one result. A matrix that the function keeps must come from
 * matrix_new: Octave 10 only borrows the memory of one from mxCreateDoubleMatrix. */
mxArray *call_octave(const char *name, size_t count, const mxArray *const *args);

/* Sets a field of one element of a struct array, and adds the field if it is new. */
void put(mxArray *structs, size_t index, const char *name, mxArray *value);
void put_number(mxArray *structs, size_t index, const char *name, double value);
void put_text(mxArray *structs, size_t index, const char *name, const char *value);

/* ---- structs.c ---- */

/* A 1x1 struct as the argument of a by-value parameter. */
yoke_arg struct_arg(const mxArray *value, const char *what);
/* A struct array as the bytes of a kernel's structs: a uint8 column for each element. */
mxArray *structs_pack(const yoke_layout *layout, const mxArray *structs, const char *what);
/* The other way round: a struct array of the size `dims`. */
mxArray *structs_unpack(const yoke_layout *layout, const void *bytes, size_t rank,
                        const mwSize *dims);

/* ---- tune.c ---- */

/* Each is NULL if it was not given. */
typedef struct tune_options {
    const mxArray *queue, *defines, *groups, *seconds, *tolerance;
} tune_options;

mxArray *tune_kernel(const mxArray *object, tune_options given, const yoke_geometry *geometry,
                     const yoke_arg *args, size_t count);

/* ---- array.c ---- */

/* A gpuArray has the array's axes in reverse, so that its elements are in Octave's order. No call
 * changes an array once a gpuArray holds it.
 *
 * The arrays that one call makes go to the device of the gpuArray that it last looked up. */

/* Where a call of yoke/array.h puts a result that is closed when this MEX call ends. */
yoke_array **temporary(void);
/* The newest temporary. A MEX call, which may be nested in another, notes it at its start, and at
 * its end closes those that came after. */
extern struct held *temporaries;
void temporaries_close(struct held *const *last_kept);
/* Of a gpuArray. `is_nonnegative` may be NULL. */
yoke_array *array_find(const mxArray *value, bool *is_nonnegative);
/* Finds the first gpuArray among the call's arguments, for its device. */
void array_find_first(const call *with);
/* Of a gpuArray, or else a temporary copy of a matrix. */
yoke_array *array_of(const mxArray *value);
yoke_array *array_converted(yoke_array *array, yoke_type type);
yoke_array *array_flat(yoke_array *array);
/* With leading axes of length 1, up to `rank` axes. */
yoke_array *array_with_rank(yoke_array *array, size_t rank);
/* Reverses Octave's size into `shape`, and gives the number of axes. */
size_t shape_of(const mxArray *dims, int64_t shape[YOKE_MAX_NDIM]);
/* Makes the gpuArray of a temporary. */
mxArray *gpu_array_new(yoke_array *array, bool is_nonnegative);

/* ---- context.c, queue.c ---- */

/* From a value of the `device` key, a number or a device's struct; NULL gives the context's. */
yoke_device *device_of(yoke_context *context, const mxArray *which);
mxArray *describe_device(yoke_device *device);
/* NULL gives NULL. */
yoke_queue *queue_of(const mxArray *value);

#endif
