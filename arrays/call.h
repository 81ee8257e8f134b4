/* One public call of the array layer, and the state that a context has for that layer.
 *
 * A call holds the engine's lock, which guards all of that state. It also owns every array that is
 * made during it, and remembers its first failure. A function that fails returns NULL or false, and
 * every function takes a NULL array and fails too. So operations nest like an expression, and only
 * the public function looks at the status. */
#ifndef ARRAYS_CALL_H
#define ARRAYS_CALL_H

#include "common/arena.h"
#include "context/services.h"
#include "element.h"

#include <inttypes.h>
#include <pthread.h>

typedef struct array array;

/* A device, and how kernels are written for it. */
typedef struct target {
    struct target *next;
    yoke_device *device;
    yoke_queue *queue;
    yoke_device_info info;
    bool cuda;       /* it gets CUDA C, not OpenCL C */
    bool serial;     /* its groups have one item, which takes a long run of elements */
    bool signals;    /* its groups can hand each other results within one launch */
    int64_t units;   /* compute units */
    uint64_t memory; /* bytes that it may use */
    array *zeros;  /* 16 bytes for a kernel's parameter that has nothing to read; see task_input */
    array *totals; /* where the groups of a reduction leave theirs */

    const yoke_matmul_extension *library; /* NULL if there is none, or none has been sought */
    bool library_sought;
} target;

typedef struct engine {
    layer base;
    yoke_context *context;
    pthread_mutex_t lock; /* recursive, since yoke's calls come back through the hooks */
    target *targets;
    list lazy;        /* cells, oldest first */
    list watched;     /* shared cells that lazy ones read */
    uint64_t writing; /* the storage that an assignment of ours is writing, or 0 */
    uint64_t visits;  /* numbers the walks over cells */
    uint64_t era;     /* grows when any cell may have been written */
    array *bad_index; /* one bool, which replays set; see bounds.c */
    struct kernel_cache *kernels;
    struct user_code *user_codes;
    arena memory; /* holds the targets and the user codes */
} engine;

enum { CALL_FEW = 16 };

typedef struct call {
    engine *engine; /* NULL if the call could not begin */
    const char *name;
    yoke_status status;
    bool recording;
    array **made;
    size_t count, capacity;
    array *few[CALL_FEW];
} call;

/* Each begins a call, which must be ended even if that fails. */
array *call_begin(call *self, const yoke_array *handle, const char *name);
target *call_begin_on(call *self, yoke_device *device, const char *name);
/* For the first array among these arguments, which fails if there is none. */
target *call_begin_among(call *self, const yoke_arg *args, size_t count, const char *name);

/* Gives each value a handle in its place, unless that is NULL or the call has failed. */
yoke_status call_end_with(call *self, array *const *values, yoke_array **const *places,
                          size_t count);
yoke_status call_return(call *self, array *value, yoke_array **place);
yoke_status call_end(call *self);

/* The array of a further handle, and the target of a further device. */
array *call_array(call *self, const yoke_array *handle);
target *call_target(call *self, yoke_device *device);
/* Takes over a reference until the call ends. */
array *call_own(call *self, array *made);
/* Drops the arrays that it took over since its `count` was `mark`, but for these. */
void call_keep_only(call *self, size_t mark, array *const *kept, size_t count);

/* Both record the call's first failure. FAIL gives NULL, which is false in a function that returns
 * a bool. It is a macro so that the static analyser sees that. */
#define FAIL(self, status, ...) (call_fail(self, status, __VA_ARGS__), NULL)
__attribute__((format(printf, 3, 4))) void call_fail(call *self, yoke_status status,
                                                     const char *format, ...);
static inline bool call_ok(call *self, yoke_status status) {
    if (!self->status)
        self->status = status;
    return !self->status;
}

/* malloc and calloc, which fail the call when memory is out. The caller frees the result. */
void *call_reserve(call *self, size_t size);
void *call_allocate(call *self, size_t count, size_t size);

/* An operand: an array, or else a number. */
typedef struct term {
    array *array;
    number number;
} term;
bool call_term(call *self, const yoke_arg *arg, term *found);
bool call_number(call *self, const yoke_arg *arg, const char *what, number *found);

/* Whether the target can hold this type. */
bool call_check_type(call *self, const target *place, yoke_type type);
/* The type that a number of this kind has on its own. */
yoke_type target_default_type(const target *place, kind of);

/* In hooks.c: the engine of a context that has none yet, and a call from one of its hooks. */
layer *engine_create(yoke_context *context);
void call_begin_inside(call *self, layer *found);
yoke_status call_end_inside(call *self);

#endif
