/* yoke runs your compute kernels on whatever device the machine has. docs/c-api.md is the guide.
 *
 * Errors. A call that can fail returns a yoke_status, and yoke_last_error() has its message. A
 * refused call changes nothing. Unknown flags are refused.
 *
 * Threads. Any thread may use any handle. Scopes, compute brackets and recordings belong to the
 * thread that began them.
 *
 * Lifetime. A new program, buffer, array, queue, event or graph belongs to the calling thread's
 * innermost scope, or else to the context, and is closed when that ends. Each has four calls:
 *
 *   close    frees its resources now. The handle is then invalid, unless it was retained.
 *   retain   takes a reference, which keeps the handle valid but does not keep it open. Once it
 *            is closed, calls give YOKE_ERROR_RELEASED.
 *   release  drops a reference taken by retain or, if there is none, closes the handle.
 *   keep     moves it from the scope that owns it to that scope's parent.
 *
 * Close and release accept NULL. Devices and kernels are never closed: they last as long as the
 * context or program that gave them. Strings and structs that a call returns belong to yoke, and
 * last as long as the handle that gave them, unless the call's comment says otherwise. */
#ifndef YOKE_YOKE_H
#define YOKE_YOKE_H

#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yoke_context yoke_context;
typedef struct yoke_device yoke_device;
typedef struct yoke_program yoke_program;
typedef struct yoke_kernel yoke_kernel;
typedef struct yoke_buffer yoke_buffer;
typedef struct yoke_queue yoke_queue;
typedef struct yoke_event yoke_event;
typedef struct yoke_graph yoke_graph;
typedef struct yoke_loan yoke_loan;
typedef struct yoke_array yoke_array; /* see array.h */

/* ---- Errors and names ---- */

/* The release of the library, such as "1.1.0". */
YOKE_API const char *yoke_version(void);
/* The message of this thread's last failure. It lasts until its next call that can fail. */
YOKE_API const char *yoke_last_error(void);
/* The driver's own code for that failure, or 0. */
YOKE_API int64_t yoke_last_native_error(void);
/* Returns and clears this thread's last warning; NULL if there is none. A call leaves a warning
 * when it succeeds but was probably a mistake. The text lasts until the thread's next warning. */
YOKE_API const char *yoke_take_warning(void);
/* The enumerator's name, such as "YOKE_ERROR_BUILD". */
YOKE_API const char *yoke_status_name(yoke_status status);
/* A name such as "float32" or "struct". */
YOKE_API const char *yoke_type_name(yoke_type type);
/* Bytes per element; 0 if `type` is not an element type. */
YOKE_API size_t yoke_type_size(yoke_type type);

/* ---- Contexts ---- */

/* Reads the configuration and chooses a device. `options` is NULL or a list of config keys, such as
 * "backend=cuda,opencl, mock.devices=2, config='my, own.conf'". A plugin's key has its section's
 * name in front. `config` names one more file, which is read just before the other options. */
YOKE_API yoke_status yoke_context_open(const char *options, yoke_context **context);

enum {
    /* Chooses no device, so that plugins and settings can be listed on any machine. */
    YOKE_OPEN_NO_DEVICE = 1 << 0
};
/* As yoke_context_open, from `count` keys and values, which need no quoting. */
YOKE_API yoke_status yoke_context_open_with(const char *const *keys, const char *const *values,
                                            size_t count, uint32_t flags, yoke_context **context);

/* Waits for all work, writes wrapped memory back, and closes all that the context owns. It returns
 * any failure that no earlier call has reported, and the context is closed even then. Only
 * YOKE_ERROR_INTERRUPTED and YOKE_ERROR_STATE (from a close inside another call) leave it open. */
YOKE_API yoke_status yoke_context_close(yoke_context *context);
YOKE_API void yoke_context_retain(yoke_context *context);
YOKE_API yoke_status yoke_context_release(yoke_context *context);

/* Waits for every queue, and reports the first failure that one of them holds. */
YOKE_API yoke_status yoke_context_finish(yoke_context *context);
/* Gives the memory that the pool holds back to the system. */
YOKE_API yoke_status yoke_context_trim(yoke_context *context);

/* The on/off settings now in force. */
YOKE_API yoke_mode yoke_context_mode(const yoke_context *context);
/* Changes them. GPU, CPU and REQUIRE_FP64 describe the device already chosen, and do not change. */
YOKE_API yoke_status yoke_context_set_mode(yoke_context *context, yoke_mode mode);

/* Lets waits be interrupted, as by Ctrl-C. A waiting thread calls `check` about 20 times a second.
 * Non-zero ends the wait with YOKE_ERROR_INTERRUPTED, while the work goes on. `check` may call
 * yoke, but gets YOKE_ERROR_STATE if it closes the context, or if the waiting call is moving data.
 *
 * The plain arrays of an interrupted launch must stay allocated until yoke_context_finish or
 * yoke_context_close has waited for it, and the contents of those that it writes are unspecified.
 *
 * Closing a queue or a wrapped buffer waits too. If that is interrupted, the handle stays open. An
 * interrupted yoke_scope_end leaves what is still open to the parent scope. A release is never
 * interrupted. */
YOKE_API yoke_status yoke_context_set_interrupt(yoke_context *context, int (*check)(void *user),
                                                void *user);

/* Sends what `trace`, `profile`, `info` and the `show_` settings print to `write`, a line at a
 * time without its newline, in place of stderr. NULL goes back to stderr. */
YOKE_API yoke_status yoke_context_set_log(yoke_context *context,
                                          void (*write)(const char *line, void *user), void *user);

typedef struct yoke_stats {
    size_t struct_size;
    uint64_t launches;
    uint64_t uploads;
    uint64_t upload_bytes;
    uint64_t downloads;
    uint64_t download_bytes;
    uint64_t skipped_copies; /* reads, by a command or the host, of data that was already there */
    uint64_t compiles;
    uint64_t cache_hits;
    uint64_t evictions;
    uint64_t device_copies; /* between replicas, on one device or directly between two */
    uint64_t device_copy_bytes;
    uint64_t allocations;      /* of device memory, from the driver and not from the pool */
    uint64_t fences;           /* native events made */
    uint64_t batched_launches; /* of `launches`, those sent as part of a native graph */
    uint64_t device_bytes;     /* held by buffers now, over all devices */
} yoke_stats;
/* Fills in the counters, which start when the context opens. Set `struct_size` first. */
YOKE_API yoke_status yoke_context_stats(yoke_context *context, yoke_stats *stats);

typedef struct yoke_setting {
    size_t struct_size;
    const char *section; /* "yoke", or a plugin's name */
    const char *key;
    const char *value;  /* in its standard spelling */
    const char *origin; /* "default", a file's path, a variable's name or "option" */
    const char *help;
} yoke_setting;
/* Lists the settings with which the context was opened. Past the last, YOKE_ERROR_NOT_FOUND. */
YOKE_API yoke_status yoke_context_setting(yoke_context *context, size_t index,
                                          yoke_setting *setting);
/* Lists the keys that were ignored because no installed plugin has their section. `origin` includes
 * the line number, and `help` is the name of an installed section that is spelt alike, or "". */
YOKE_API yoke_status yoke_context_ignored_setting(yoke_context *context, size_t index,
                                                  yoke_setting *setting);

typedef struct yoke_backend_info {
    size_t struct_size;
    const char *name; /* the file's name, if it did not load */
    const char *path;
    const char *description;
    const char *problem;          /* why it is unusable and what to install; NULL if it works */
    const char *advice;           /* what a working one lacks and what to install, or NULL */
    const char *const *languages; /* ends with NULL */
    int32_t priority;
    uint32_t explicit_only; /* `backend = auto` passes over it */
    uint32_t device_count;
} yoke_backend_info;
/* Lists the files in the plugin folders, and starts each one's driver. Past the last,
 * YOKE_ERROR_NOT_FOUND. */
YOKE_API yoke_status yoke_context_backend(yoke_context *context, size_t index,
                                          yoke_backend_info *info);

/* ---- Devices ---- */

/* Finds a device. `which` is a value of the `device` key, such as "1", "spirv:0", "cpu" or part of
 * a name. NULL gives the context's own device. */
YOKE_API yoke_status yoke_context_device(yoke_context *context, const char *which,
                                         yoke_device **device);
/* Fills in its name, kind and limits. Set `struct_size` first. */
YOKE_API yoke_status yoke_device_describe(yoke_device *device, yoke_device_info *info);
/* Free and total bytes, as the driver counts them where it can. */
YOKE_API yoke_status yoke_device_memory(yoke_device *device, uint64_t *free_bytes,
                                        uint64_t *total_bytes);
/* Attributes are named numbers, which differ by backend; a few can be set. The first call lists the
 * names. Past the last, it gives YOKE_ERROR_NOT_FOUND. */
YOKE_API yoke_status yoke_device_attribute_name(yoke_device *device, size_t index,
                                                const char **name);
YOKE_API yoke_status yoke_device_attribute(yoke_device *device, const char *name, int64_t *value);
YOKE_API yoke_status yoke_device_set_attribute(yoke_device *device, const char *name,
                                               int64_t value);
/* Gives a backend's table of extra functions, such as those of cuda.h and opencl.h, and the
 * `native_device` to pass to them. */
YOKE_API yoke_status yoke_device_extension(yoke_device *device, const char *name,
                                           const void **table, void **native_device);

/* ---- Programs and kernels ---- */

/* Both make a program, and build it for its home device. `options` is NULL or compiler options,
 * which are split at spaces outside quotes. A file's ending gives its language. A NULL `language`
 * is "opencl". */
YOKE_API yoke_status yoke_program_load(yoke_context *context, const char *path, const char *options,
                                       yoke_program **program);
YOKE_API yoke_status yoke_program_from_source(yoke_context *context, const char *text,
                                              const char *language, const char *options,
                                              yoke_program **program);

typedef struct yoke_source {
    size_t struct_size;
    const char *path; /* read if `data` is NULL; else only names it in messages and for #include */
    const void *data;
    size_t size;
    const char *language;    /* opencl, cuda, ptx, cubin, spirv, spirv-asm, glsl, or a vendor's */
    const char *options;     /* for this source alone, after the program's */
    const char *kernel_name; /* of a shader's `main`; by default the file's stem */
} yoke_source;

enum {
    YOKE_PROGRAM_DEFER = 1 << 0, /* build at yoke_program_build or at first use */
    YOKE_PROGRAM_LINK = 1 << 1   /* the sources are parts to link, not variants */
};

typedef struct yoke_program_params {
    size_t struct_size;
    const yoke_source *sources; /* variants: each device builds the first that it takes */
    size_t source_count;
    const char *options;
    const char *const *name_expressions; /* CUDA C templates, "scale<float>"; ends with NULL */
    const char *const *constants;        /* specialization, "NAME=4" or "3=4"; ends with NULL */
    uint32_t flags;
} yoke_program_params;
/* The general way to make a program. It copies all that `params` points to. */
YOKE_API yoke_status yoke_program_create(yoke_context *context, const yoke_program_params *params,
                                         yoke_program **program);

typedef struct yoke_function {
    size_t struct_size;
    const char *name;
    /* Parameters as in OpenCL C or C: "float *y, const float *x, float4 a, local int *scratch".
     * Write a struct with its fields, which are laid out as in C: "struct body { int id; float
     * x[3]; } *a, const struct body *b". Or give only its size in bytes: "struct(16) *a". */
    const char *signature;
    yoke_host_function run;
    void *user;
} yoke_function;
/* Makes a program of C functions. Its language is "host", which the mock backend runs. */
YOKE_API yoke_status yoke_program_from_functions(yoke_context *context,
                                                 const yoke_function *functions, size_t count,
                                                 yoke_program **program);

YOKE_API yoke_status yoke_program_close(yoke_program *program);
YOKE_API void yoke_program_retain(yoke_program *program);
YOKE_API yoke_status yoke_program_release(yoke_program *program);
YOKE_API yoke_status yoke_program_keep(yoke_program *program);

typedef enum yoke_build_status {
    YOKE_BUILD_NONE = 0,
    YOKE_BUILD_RUNNING = 1,
    YOKE_BUILD_DONE = 2,
    YOKE_BUILD_FAILED = 3
} yoke_build_status;

/* The home device, where launches without a queue go. In the calls below, a NULL `device` means
 * this one. */
YOKE_API yoke_status yoke_program_device(yoke_program *program, yoke_device **device);
/* Builds it for a device now, and not at the first launch there. */
YOKE_API yoke_status yoke_program_build(yoke_program *program, yoke_device *device);
YOKE_API yoke_status yoke_program_status(yoke_program *program, yoke_device *device,
                                         yoke_build_status *status);
/* What the compiler said, and the PTX or SPIR-V assembly that it made; "" if there is none. Both
 * last until the program is closed. */
YOKE_API yoke_status yoke_program_log(yoke_program *program, yoke_device *device, const char **log);
YOKE_API yoke_status yoke_program_code(yoke_program *program, yoke_device *device,
                                       const char **code);
/* A program's global variable as a buffer, which behaves like one from yoke_buffer_wrap_native. */
YOKE_API yoke_status yoke_program_global(yoke_program *program, yoke_device *device,
                                         const char *name, yoke_type type, yoke_buffer **buffer);

/* Lists the kernels. Past the last, YOKE_ERROR_NOT_FOUND. */
YOKE_API yoke_status yoke_program_kernel_name(yoke_program *program, size_t index,
                                              const char **name);
/* Finds a kernel by name. It lasts as long as the program. */
YOKE_API yoke_status yoke_program_kernel(yoke_program *program, const char *name,
                                         yoke_kernel **kernel);
/* A kernel that takes its arguments in the order of these `count` parameter names, whatever order
 * each variant lists them in. */
YOKE_API yoke_status yoke_program_kernel_ordered(yoke_program *program, const char *name,
                                                 const char *const *order, size_t count,
                                                 yoke_kernel **kernel);

/* The compiler's layout of a struct, by its typedef or its tag. Only the structs that the kernels'
 * parameters use are found, nested ones too. The layout lasts until the program is closed. */
YOKE_API yoke_status yoke_program_layout(yoke_program *program, yoke_device *device,
                                         const char *name, const yoke_layout **layout);

YOKE_API const char *yoke_kernel_name(const yoke_kernel *kernel);
/* Text such as "saxpy(float* y, const float* x, float a)". */
YOKE_API const char *yoke_kernel_signature(const yoke_kernel *kernel);
YOKE_API size_t yoke_kernel_param_count(const yoke_kernel *kernel);
/* Describes one parameter. Set `struct_size` first. */
YOKE_API yoke_status yoke_kernel_param(const yoke_kernel *kernel, size_t index, yoke_param *param);
/* Attributes, as for devices. Every backend has "max_group_items" and "local_bytes". */
YOKE_API yoke_status yoke_kernel_attribute_name(yoke_kernel *kernel, yoke_device *device,
                                                size_t index, const char **name);
YOKE_API yoke_status yoke_kernel_attribute(yoke_kernel *kernel, yoke_device *device,
                                           const char *name, int64_t *value);
YOKE_API yoke_status yoke_kernel_set_attribute(yoke_kernel *kernel, yoke_device *device,
                                               const char *name, int64_t value);
/* How many groups of this size one compute unit runs at once. */
YOKE_API yoke_status yoke_kernel_occupancy(yoke_kernel *kernel, yoke_device *device,
                                           uint64_t group_items, uint64_t shared_bytes,
                                           uint32_t *groups);

/* ---- Buffers ----
 * Starts and counts are in elements. */

/* As a count: up to the buffer's end. */
#define YOKE_ALL SIZE_MAX

/* A new buffer reads as zeros. */
YOKE_API yoke_status yoke_buffer_new(yoke_context *context, size_t count, yoke_type type,
                                     yoke_buffer **buffer);
/* Takes a copy of `data`. */
YOKE_API yoke_status yoke_buffer_from(yoke_context *context, const void *data, size_t count,
                                      yoke_type type, yoke_buffer **buffer);
/* Uses `data` as the host's copy. Until the buffer is closed, write `data` only while it is mapped,
 * and read it only then or after yoke_buffer_sync. Closing the buffer brings `data` up to date and
 * closes its views. Two wrapped ranges may not overlap. */
YOKE_API yoke_status yoke_buffer_wrap(yoke_context *context, void *data, size_t count,
                                      yoke_type type, yoke_buffer **buffer);
/* The same for memory that yoke must never write; the buffer is read-only. */
YOKE_API yoke_status yoke_buffer_wrap_readonly(yoke_context *context, const void *data,
                                               size_t count, yoke_type type, yoke_buffer **buffer);
/* A buffer over a range of `parent`. They share their data, which the view keeps alive. */
YOKE_API yoke_status yoke_buffer_view(yoke_buffer *parent, size_t start, size_t count,
                                      yoke_buffer **view);

YOKE_API yoke_status yoke_buffer_close(yoke_buffer *buffer);
YOKE_API void yoke_buffer_retain(yoke_buffer *buffer);
YOKE_API yoke_status yoke_buffer_release(yoke_buffer *buffer);
YOKE_API yoke_status yoke_buffer_keep(yoke_buffer *buffer);

YOKE_API size_t yoke_buffer_count(const yoke_buffer *buffer);
YOKE_API yoke_type yoke_buffer_type(const yoke_buffer *buffer);
/* Names the buffer and its views in messages, traces and profiles. */
YOKE_API yoke_status yoke_buffer_set_label(yoke_buffer *buffer, const char *label);
/* From now on, writes through this handle and its later views are refused. */
YOKE_API yoke_status yoke_buffer_set_readonly(yoke_buffer *buffer);

/* Gives a pointer to the host's copy of a range. While it is mapped, no command may write the
 * range, nor read it if it is mapped for writing. After the unmap, memory that yoke owns stays
 * allocated for as long as the handle is valid, but is not kept up to date. */
YOKE_API yoke_status yoke_buffer_map(yoke_buffer *buffer, size_t start, size_t count,
                                     yoke_access access, void **data);
YOKE_API yoke_status yoke_buffer_unmap(yoke_buffer *buffer, void *data);
/* Copy a range to or from `data`, which is no longer in use when they return. */
YOKE_API yoke_status yoke_buffer_read(yoke_buffer *buffer, size_t start, size_t count, void *data);
YOKE_API yoke_status yoke_buffer_write(yoke_buffer *buffer, size_t start, size_t count,
                                       const void *data);
/* Queued commands. A NULL `queue` means the device that last used the buffer, or the context's.
 * `element` points to one element. Copied buffers have one type and count, and may overlap. */
YOKE_API yoke_status yoke_buffer_fill(yoke_buffer *buffer, const void *element, yoke_queue *queue);
YOKE_API yoke_status yoke_buffer_copy(yoke_buffer *to, yoke_buffer *from, yoke_queue *queue);

/* A block: the elements of a buffer that a shape and strides pick, such as a column of a grid.
 * Element [i, j] of the block is the buffer's element start + i * strides[0] + j * strides[1].
 * Strides count elements, and may be negative. In a block that is only read, they may be 0 and the
 * elements may overlap. In one that is written, each stride must be large enough to step over all
 * the elements that the smaller strides reach. */
typedef struct yoke_block {
    size_t struct_size;
    uint64_t start;
    uint64_t axes; /* 0, for one element, to YOKE_MAX_AXES */
    uint64_t shape[YOKE_MAX_AXES];
    int64_t strides[YOKE_MAX_AXES];
} yoke_block;

/* These copy only the block's own elements, and leave those between them alone, so threads may
 * write disjoint blocks at once. `data` holds the elements without gaps, with the last axis
 * fastest. It is no longer in use when they return. */
YOKE_API yoke_status yoke_buffer_read_block(yoke_buffer *buffer, const yoke_block *block,
                                            void *data);
YOKE_API yoke_status yoke_buffer_write_block(yoke_buffer *buffer, const yoke_block *block,
                                             const void *data);
/* Queues a copy, as yoke_buffer_copy does, within a device or between two. The blocks must have the
 * same shape, and may overlap. A NULL block means all of its buffer, in the other block's shape. */
YOKE_API yoke_status yoke_buffer_copy_block(yoke_buffer *to, const yoke_block *to_block,
                                            yoke_buffer *from, const yoke_block *from_block,
                                            yoke_queue *queue);

/* Makes a device's copy current ahead of its use. NULL is the context's device. */
YOKE_API yoke_status yoke_buffer_prefetch(yoke_buffer *buffer, yoke_device *device);
/* Makes the host's copy current. */
YOKE_API yoke_status yoke_buffer_sync(yoke_buffer *buffer);
/* Frees its device memory, after writing back what only a device holds. */
YOKE_API yoke_status yoke_buffer_evict(yoke_buffer *buffer);
/* Syncs it, evicts it and keeps it, so that a result outlives its scope but not on the device. */
YOKE_API yoke_status yoke_buffer_export(yoke_buffer *buffer);

/* ---- Launches ---- */

/* `size` counts work-items, x first; entries past `dims` are ignored. */
typedef struct yoke_geometry {
    size_t struct_size;
    uint32_t dims;  /* 1 to 3 */
    uint32_t flags; /* YOKE_GEOMETRY_GRID, ... */
    uint64_t size[3];
    uint64_t group[3];     /* all 0: yoke picks one */
    uint64_t offset[3];    /* OpenCL's global offset */
    uint64_t shared_bytes; /* CUDA's dynamic shared memory */
    uint64_t cluster[3];   /* the groups in each of CUDA's thread block clusters; all 0: none */
} yoke_geometry;

enum {
    YOKE_GEOMETRY_GRID = 1 << 0, /* `size` counts groups, as CUDA's grid does */
    /* All groups run at the same time, so they can wait for each other. A launch with more groups
     * than fit is refused. yoke sets this itself where it sees that a kernel calls grid.sync(). */
    YOKE_GEOMETRY_COOPERATIVE = 1 << 1
};

typedef enum yoke_arg_kind {
    YOKE_ARG_BUFFER = 1,       /* value.buffer */
    YOKE_ARG_INT = 2,          /* value.i */
    YOKE_ARG_UINT = 3,         /* value.u */
    YOKE_ARG_FLOAT = 4,        /* value.f */
    YOKE_ARG_VECTOR = 5,       /* `count` numbers of `type` at value.data, each converted */
    YOKE_ARG_BYTES = 6,        /* `count` bytes at value.data, for any by-value parameter */
    YOKE_ARG_LOCAL = 7,        /* `count` bytes of local memory */
    YOKE_ARG_ARRAY = 8,        /* a plain array: `count` elements of `type` at value.data */
    YOKE_ARG_CHUNK_SIZE = 9,   /* in yoke_stream: the number of items in this chunk */
    YOKE_ARG_CHUNK_START = 10, /* in yoke_stream: the index of this chunk's first item */
    YOKE_ARG_NULL = 11,        /* a null pointer */
    /* A struct by value: `count` yoke_args at value.data, one for each field, by name or in order.
     * Each is converted as a parameter would be. An array of numbers takes a YOKE_ARG_VECTOR, in
     * memory order and without padding. An array of structs takes a YOKE_ARG_FIELDS of its
     * elements. */
    YOKE_ARG_FIELDS = 12,
    YOKE_ARG_NDARRAY = 13, /* value.array; see array.h */
    /* `count` elements of `type` at value.data, in another library's memory on the launch's device.
     * The launch runs after the work on that device's default stream and is waited for, unless its
     * queue is from yoke_queue_wrap_native. If the backend takes no pointers, or this one is
     * misaligned for the kernel, the launch does nothing and gives YOKE_ERROR_UNSUPPORTED. Use
     * yoke_buffer_wrap_native then. */
    YOKE_ARG_NATIVE = 14,
    YOKE_ARG_SAMPLER = 15 /* `marks` is YOKE_MARK_SAMPLER(flags) */
} yoke_arg_kind;

/* Marks on a buffer or an array. The first three override the access that the signature gives. */
enum {
    YOKE_MARK_READONLY = YOKE_READ,
    YOKE_MARK_OUT = YOKE_WRITE,
    YOKE_MARK_INOUT = YOKE_READ_WRITE,
    YOKE_MARK_RAW = 1 << 2,      /* any element type will do */
    YOKE_MARK_CONSTANT = 1 << 3, /* the array is in read-only memory: refuse a write to it */
    YOKE_MARK_WHOLE = 1 << 4     /* in yoke_stream: each chunk gets all of this array */
};
/* Turns YOKE_SAMPLER_ flags into marks, for a sampler or for an image that has its own. */
#define YOKE_MARK_SAMPLER(flags) ((uint32_t)(flags) << 8)

typedef struct yoke_arg {
    size_t struct_size;
    yoke_arg_kind kind;
    uint32_t marks;
    const char *name; /* the parameter's; NULL: by position. Named arguments come last */
    union {
        yoke_buffer *buffer;
        yoke_array *array;
        int64_t i;
        uint64_t u;
        double f;
        const void *data;
    } value;
    size_t count;
    yoke_type type; /* of the elements. A number needs one only for an untyped parameter (cubin) */
    /* Optional, for a buffer, a plain array or bytes. It gives the caller's element type with its
     * fields, which are checked against the kernel's, and the shape of the whole argument or of its
     * last axes. If those are the axes of a padded type, such as float3, a plain array is padded
     * for the kernel and unpadded afterwards, and a buffer is refused. YOKE_MARK_RAW turns off both
     * the check and the padding. */
    const yoke_layout *layout;
} yoke_arg;

/* Converts `value`, as a launch would for a by-value parameter of this layout, and writes
 * layout->size bytes to `to`. Use it to fill an array of the kernel's structs. */
YOKE_API yoke_status yoke_layout_store(const yoke_layout *layout, const yoke_arg *value, void *to);

/* Checks and converts the arguments, copies the data that is stale on the device, and queues the
 * kernel. With a plain array among the arguments it also waits, so that the array holds the result.
 * A NULL `queue` is the default queue of the program's home device. YOKE_LAUNCH, in launch.h, is a
 * shorter way to call it. */
YOKE_API yoke_status yoke_launch(yoke_kernel *kernel, yoke_queue *queue,
                                 const yoke_geometry *geometry, const yoke_arg *args, size_t count);

typedef struct yoke_stream_params {
    size_t struct_size;
    uint64_t items;
    uint64_t chunk_items; /* 0: chosen from the device's memory */
    yoke_device *device;  /* NULL: the program's home device */
    /* Called on the caller's thread after each chunk. Non-zero stops the stream. */
    int (*progress)(uint64_t done, uint64_t items, void *user);
    void *user;
} yoke_stream_params;
/* Runs a kernel over plain arrays of any size, in chunks whose uploads, kernels and downloads
 * overlap. The kernel's items must be independent, and each array must hold a fixed whole number of
 * elements per item. The kernel sees one chunk of each array, and its items count from 0. After a
 * failure, the chunks that were in flight are unspecified, and every other is done or untouched. */
YOKE_API yoke_status yoke_stream(yoke_kernel *kernel, const yoke_stream_params *params,
                                 const yoke_arg *args, size_t count);

/* ---- Tuning ---- */

/* One candidate of a tuning: a group, and a build of the kernel. */
typedef struct yoke_trial {
    size_t struct_size;
    uint64_t group[3];          /* all 0: the group that yoke picks without tuning */
    const char *const *defines; /* "TILE=16", in the order that they were given; ends with NULL */
    double seconds;             /* of its fastest run; 0 if it did not run */
    double untuned_seconds;     /* of the launch as it was given */
    const char *problem;        /* why it was rejected, or NULL */
    yoke_program *program;      /* a new program built with `defines`; NULL if there are none */
    yoke_kernel *kernel;        /* of that program, or else the one being tuned */
} yoke_trial;

typedef struct yoke_tune_params {
    size_t struct_size;
    yoke_device *device;         /* NULL: the program's home device */
    const char *const *defines;  /* "TILE=8,16,32"; ends with NULL. Each combination is built */
    const uint64_t (*groups)[3]; /* the groups to try, in place of yoke's choice */
    size_t group_count;
    double seconds; /* the time for trying groups, not counting the builds; 0: about a second */
    /* How far floating-point results may differ, relatively. 0 gives the type's default, which is
     * 1e-5 for float and 1e-12 for double. A negative value demands identical results. */
    double tolerance;
    /* Called on the caller's thread after each candidate. The trial's strings and handles last
     * until it returns, and the handles that it makes are closed when the tuning ends. Non-zero
     * stops the tuning. */
    int (*progress)(const yoke_trial *trial, size_t done, size_t total, void *user);
    void *user;
} yoke_tune_params;

/* Times a launch with other groups and -D values, and fills `best` with the fastest candidate whose
 * results match those of the launch as given. It works on copies, so the arguments do not change.
 * Later launches of best->kernel with no group and about this size use best->group, in other
 * processes too. best->program belongs to the caller's scope, and best->defines lasts as long as it
 * does. `params` may be NULL. Set best->struct_size first. */
YOKE_API yoke_status yoke_kernel_tune(yoke_kernel *kernel, const yoke_tune_params *params,
                                      const yoke_geometry *geometry, const yoke_arg *args,
                                      size_t count, yoke_trial *best);

/* ---- Queues and events ---- */

/* A queue runs its commands in order; yoke orders those of different queues that share data. A
 * NULL `device` is the context's. A higher `priority` runs sooner; 0 is the usual. */
YOKE_API yoke_status yoke_queue_create(yoke_context *context, yoke_device *device, int priority,
                                       yoke_queue **queue);
/* The device's default queue. It lasts as long as the context, and closing it does nothing. */
YOKE_API yoke_status yoke_device_queue(yoke_device *device, yoke_queue **queue);
YOKE_API yoke_device *yoke_queue_device(const yoke_queue *queue);

YOKE_API yoke_status yoke_queue_close(yoke_queue *queue);
YOKE_API void yoke_queue_retain(yoke_queue *queue);
YOKE_API yoke_status yoke_queue_release(yoke_queue *queue);
YOKE_API yoke_status yoke_queue_keep(yoke_queue *queue);

/* Sends the commands that yoke or the driver has held back, without waiting for them. */
YOKE_API yoke_status yoke_queue_flush(yoke_queue *queue);
/* Waits for its commands and callbacks. The failure of a queued command stays on the queue until
 * this call, yoke_context_finish or yoke_compute_end has reported it. */
YOKE_API yoke_status yoke_queue_finish(yoke_queue *queue);
/* Calls `done` on a thread of yoke's once the commands queued so far have ended. Later commands
 * do not wait for it, and it may call yoke. */
YOKE_API yoke_status yoke_queue_callback(yoke_queue *queue,
                                         void (*done)(yoke_status status, void *user), void *user);
/* Puts a named marker in the profile. */
YOKE_API yoke_status yoke_queue_mark(yoke_queue *queue, const char *name);

enum { YOKE_EVENT_TIMED = 1 << 0 };
/* An event that happens when the commands queued so far have ended. */
YOKE_API yoke_status yoke_queue_record(yoke_queue *queue, uint32_t flags, yoke_event **event);
/* Later commands wait for `event`. For an event of another device, this call itself may wait.
 * A failure of the event's work stays on the event's own queue. */
YOKE_API yoke_status yoke_queue_wait(yoke_queue *queue, yoke_event *event);
/* Waits for it, or gives YOKE_ERROR_TIMEOUT. A timeout of 0 polls. */
YOKE_API yoke_status yoke_event_wait(yoke_event *event, uint64_t timeout_ns);
/* Waits for two timed events of one device, and gives the time between them. */
YOKE_API yoke_status yoke_event_elapsed(yoke_event *start, yoke_event *end, double *seconds);

YOKE_API yoke_status yoke_event_close(yoke_event *event);
YOKE_API void yoke_event_retain(yoke_event *event);
YOKE_API yoke_status yoke_event_release(yoke_event *event);
YOKE_API yoke_status yoke_event_keep(yoke_event *event);

/* ---- Scopes, compute brackets and graphs ---- */

/* Starts a scope, which owns the handles that this thread makes from now on. Scopes nest. */
YOKE_API yoke_status yoke_scope_begin(yoke_context *context);
/* Closes what this thread made since the matching begin, and did not keep. */
YOKE_API yoke_status yoke_scope_end(yoke_context *context);

/* Begin and end a compute bracket, within which yoke may hold launches back and batch them. `name`
 * is for the profile, and may be NULL. The end waits for the work, and that of the outermost
 * bracket reports the profile. */
YOKE_API yoke_status yoke_compute_begin(yoke_context *context, const char *name);
YOKE_API yoke_status yoke_compute_end(yoke_context *context);

/* Between these two, this thread's launches, fills and copies are checked and added to `graph`, and
 * none runs. Host access, waits, events and plain arrays are errors meanwhile. */
YOKE_API yoke_status yoke_record_begin(yoke_context *context, yoke_graph **graph);
YOKE_API yoke_status yoke_record_end(yoke_graph *graph);
/* Queues the recorded commands `times` times, on the data that their buffers hold now. */
YOKE_API yoke_status yoke_graph_replay(yoke_graph *graph, uint64_t times);
/* Changes the by-value parameter that `value->name` names, in the launch with this index or, with
 * YOKE_ALL, in every launch that has it. A launch of no items is not recorded, and has no index. */
YOKE_API yoke_status yoke_graph_set(yoke_graph *graph, size_t launch, const yoke_arg *value);

YOKE_API yoke_status yoke_graph_close(yoke_graph *graph);
YOKE_API void yoke_graph_retain(yoke_graph *graph);
YOKE_API yoke_status yoke_graph_release(yoke_graph *graph);
YOKE_API yoke_status yoke_graph_keep(yoke_graph *graph);

/* ---- Sharing memory with other libraries ----
 * Streams are numbered as in DLPack: a native handle, or one of these. */

#define YOKE_STREAM_NONE ((intptr_t)-1)
#define YOKE_STREAM_DEFAULT ((intptr_t)1)

/* Lends the buffer's memory on `device`, or on the host if that is NULL, and makes `stream` wait
 * for yoke's work on it. Until the loan is returned, that memory does not move and is the master
 * copy, from which every other is refreshed. The loan may outlive its scope and its context.
 * Meanwhile yoke orders its commands on the buffer with the device's default stream, and waits for
 * the whole device before a host access. The borrower of a read-only buffer must not write it. */
YOKE_API yoke_status yoke_buffer_lend(yoke_buffer *buffer, yoke_device *device, intptr_t stream,
                                      void **pointer, yoke_loan **loan);
YOKE_API yoke_status yoke_loan_return(yoke_loan *loan);
/* A buffer over device memory that the caller owns. That memory is the master copy, and is ordered
 * as lent memory is. Closing the buffer waits for its commands, and closes its views. */
YOKE_API yoke_status yoke_buffer_wrap_native(yoke_device *device, void *pointer, size_t count,
                                             yoke_type type, yoke_buffer **buffer);
/* The device that last used the buffer or holds it on loan; else the context's. */
YOKE_API yoke_status yoke_buffer_device(yoke_buffer *buffer, yoke_device **device);
/* The queue's native stream, such as a CUstream on cuda. From then on, yoke does not batch the
 * queue's launches. */
YOKE_API yoke_status yoke_queue_native(yoke_queue *queue, intptr_t *stream);

/* Makes a queue of another library's stream, which must outlive the queue. 0 is the default stream.
 * A launch on it whose memory is all YOKE_ARG_NATIVE returns at once and touches no other stream,
 * so that library can capture it in a graph. During a capture, buffers are refused. */
YOKE_API yoke_status yoke_queue_wrap_native(yoke_device *device, intptr_t stream,
                                            yoke_queue **queue);

/* ---- The profile ---- */

typedef enum yoke_record_kind {
    YOKE_RECORD_KERNEL = 1,
    YOKE_RECORD_UPLOAD = 2,
    YOKE_RECORD_DOWNLOAD = 3,
    YOKE_RECORD_COPY = 4, /* within a device, or directly between two */
    YOKE_RECORD_FILL = 5,
    YOKE_RECORD_BRACKET = 6,
    YOKE_RECORD_MARKER = 7
} yoke_record_kind;

/* Times are nanoseconds since the context was opened. */
typedef struct yoke_profile_record {
    size_t struct_size;
    yoke_record_kind kind;
    const char *name;
    const char *lane; /* the queue or transfer direction: "cuda:0 queue 1" */
    uint64_t bytes;
    uint64_t queued;
    uint64_t submitted;
    uint64_t started;
    uint64_t ended;
} yoke_profile_record;

/* Waits, then counts the records that are kept and the older ones dropped to bound memory. */
YOKE_API yoke_status yoke_profile_count(yoke_context *context, size_t *kept, uint64_t *dropped);
/* Gives a record; 0 is the oldest. Its strings last until yoke_profile_clear or the context's
 * close. */
YOKE_API yoke_status yoke_profile_get(yoke_context *context, size_t index,
                                      yoke_profile_record *record);
/* Waits, then writes Chrome trace JSON or one HTML page, by the ending of `path`. */
YOKE_API yoke_status yoke_profile_save(yoke_context *context, const char *path);
YOKE_API yoke_status yoke_profile_clear(yoke_context *context);

#ifdef __cplusplus
}
#endif

#include <yoke/launch.h>

#endif
