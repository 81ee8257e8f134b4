/* The interface between yoke's core and a backend. docs/plugins.md walks through it.
 *
 * A plugin is a shared library that exports yoke_plugin_entry, includes this header alone, and
 * imports nothing from libyoke. The core checks every argument, tracks what is valid where, and
 * orders the work; a plugin does what it is told.
 *
 * Errors. An operation that fails returns host->fail(...), and has queued and made nothing.
 * YOKE_ERROR_DEVICE_LOST says that no command of the device runs or ever will; the core then only
 * destroys things. A plugin never exits, aborts or prints.
 *
 * Threads. Operations that take a queue, and memory_import, memory_wrap and the graph operations,
 * are called one at a time per context, under the core's lock: they must not wait for the device,
 * except for room in a full queue. Any other may be called from several threads at once.
 *
 * Lifetime. The core destroys nothing that unfinished commands use, unless the device is lost, and
 * destroys all of a device's objects before it closes the device. */
#ifndef YOKE_PLUGIN_H
#define YOKE_PLUGIN_H

#include <stdarg.h>
#include <stdio.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define YOKE_PLUGIN_ABI 1

/* Each plugin defines these structs as it likes. */
typedef struct yoke_plugin_backend yoke_plugin_backend;
typedef struct yoke_plugin_device yoke_plugin_device;
typedef struct yoke_plugin_program yoke_plugin_program;
typedef struct yoke_plugin_kernel yoke_plugin_kernel;
typedef struct yoke_plugin_memory yoke_plugin_memory;
typedef struct yoke_plugin_queue yoke_plugin_queue;
typedef struct yoke_plugin_fence yoke_plugin_fence;
typedef struct yoke_plugin_graph yoke_plugin_graph;

typedef struct yoke_plugin_ops yoke_plugin_ops;
typedef struct yoke_plugin_build yoke_plugin_build;
typedef struct yoke_plugin_spirv yoke_plugin_spirv;

/* ---- What the core offers ---- */

/* One per plugin and context; valid from `open` to `close`, on any thread. */
typedef struct yoke_host yoke_host;
struct yoke_host {
    size_t struct_size;
    /* Sets the calling thread's error, and returns `status`. `native` is the driver's code or 0. */
    yoke_status (*fail)(yoke_status status, int64_t native, const char *message);
    /* The calling thread's last message. */
    const char *(*last_error)(void);
    /* One of the plugin's own keys: as text, and as a number (0 or 1 for a switch, bytes for a
     * size, the index for a choice). */
    const char *(*setting)(const yoke_host *host, const char *key);
    int64_t (*setting_number)(const yoke_host *host, const char *key);
    yoke_mode (*mode)(const yoke_host *host);
    /* Tells yoke-info what the backend lacks, and what to install. Call it from `open`. */
    void (*advise)(const yoke_host *host, const char *advice);
    /* Another backend's CPU device that takes `language`, opened, and valid until `close`. The
     * caller uses its operations under the rules above. Not to be called from `open`. */
    yoke_status (*delegate)(const yoke_host *host, const char *language,
                            const yoke_plugin_ops **ops, yoke_plugin_device **device,
                            const yoke_device_info **info);

    /* The next four compile OpenCL C for a plugin that takes Kernel SPIR-V. Release 1.0 lacks them,
     * so check `struct_size` first. They use the plugin's keys `clang` and `compile_seconds`, if it
     * declares them. */

    /* What `compiler_id` should return for "opencl". NULL if clang or llvm-spirv is missing;
     * last_error then says what to install. It starts no process. */
    const char *(*opencl_id)(const yoke_host *host);
    /* Does all that `compile` must do for a source in OpenCL C. `features` is YOKE_OPENCL_... */
    yoke_status (*opencl_compile)(const yoke_host *host, const yoke_plugin_build *build,
                                  uint32_t features);
    /* For `load`: decodes that blob. The module lasts until opencl_free, which accepts NULL. */
    yoke_status (*opencl_read)(const yoke_host *host, const void *blob, size_t blob_size,
                               yoke_plugin_spirv **module);
    void (*opencl_free)(yoke_plugin_spirv *module);
};

/* The `features` of opencl_compile: what the device has beyond OpenCL C 1.2 with 32-bit atomics. */
enum { YOKE_OPENCL_DOUBLES = 1 << 0, YOKE_OPENCL_LONG_ATOMICS = 1 << 1 };

/* host->fail with a format. */
__attribute__((format(printf, 4, 5))) static inline yoke_status
yoke_plugin_fail(const yoke_host *host, yoke_status status, int64_t native, const char *format,
                 ...) {
    char message[2048];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    (void)host->fail(status, native, message);
    return status;
}

/* ---- Programs ---- */

/* A source in the language "host" is an array of these, which lasts until `unload`. */
typedef struct yoke_plugin_function {
    size_t struct_size;
    const char *name;
    const yoke_param *params;
    size_t param_count;
    yoke_host_function run;
    void *user;
} yoke_plugin_function;

typedef struct yoke_plugin_source {
    size_t struct_size;
    const char *language;
    const char *name; /* for messages: the path as the user gave it, or "<source>" */
    const void *data; /* followed by a NUL; text has no byte-order mark */
    size_t size;
    /* One word each, ending with NULL. -D and -I are joined to their values, each -I is absolute,
     * and the first is the source's own folder if it has one. */
    const char *const *options;
    const char *kernel_name; /* for a shader's `main` */
} yoke_plugin_source;

typedef enum yoke_output_kind {
    YOKE_OUTPUT_BLOB = 1,      /* what `load` needs; the core caches it */
    YOKE_OUTPUT_LOG = 2,       /* what the compiler said */
    YOKE_OUTPUT_CODE = 3,      /* readable code made from the source, for show_code */
    YOKE_OUTPUT_DEPENDENCY = 4 /* the path of a file read, beyond what #include lines name */
} yoke_output_kind;

enum {
    YOKE_BUILD_LINK = 1 << 0,  /* link the sources; without it there is just one */
    YOKE_BUILD_CACHED = 1 << 1 /* the blob will be stored on disk, for other processes to load */
};

struct yoke_plugin_build {
    size_t struct_size;
    const yoke_plugin_source *const *sources;
    size_t source_count;
    const char *const *name_expressions; /* ends with NULL */
    const char *const *constants;        /* "NAME=VALUE" or "ID=VALUE"; ends with NULL */
    const char *fingerprint; /* hex digits that change with any input, included files too */
    uint32_t flags;
    /* Appends to an output; each dependency takes a call of its own. */
    yoke_status (*emit)(const yoke_plugin_build *build, yoke_output_kind kind, const void *data,
                        size_t size);
};

enum {
    /* The language runs whole groups: the core rounds the size up, as CUDA C and GLSL expect. */
    YOKE_KERNEL_WHOLE_GROUPS = 1 << 0,
    /* The plugin runs exactly `size` items even if the group that the core picked leaves a rest. */
    YOKE_KERNEL_MASKS = 1 << 1,
    /* Without a group from the user, the plugin gets zeros and picks one itself. */
    YOKE_KERNEL_PICKS_GROUP = 1 << 2,
    YOKE_KERNEL_TAKES_OFFSET = 1 << 3,
    YOKE_KERNEL_TAKES_SHARED_BYTES = 1 << 4,
    /* The kernel never reads an item's or a group's id along dimension 1 (Y) or 2 (Z), so the core
     * warns of a size that extends there. Set these only when you are sure. */
    YOKE_KERNEL_IGNORES_Y = 1 << 5,
    YOKE_KERNEL_IGNORES_Z = 1 << 6,
    /* Launches may be cooperative. This needs the `occupancy` operation: the core refuses a launch
     * with more groups than `occupancy` times the compute units. */
    YOKE_KERNEL_TAKES_COOPERATIVE = 1 << 7,
    YOKE_KERNEL_NEEDS_COOPERATIVE = 1 << 8, /* the core makes every launch cooperative */
    YOKE_KERNEL_TAKES_CLUSTER = 1 << 9
};

typedef struct yoke_plugin_kernel_info {
    size_t struct_size;
    const char *name;
    yoke_plugin_kernel *kernel;
    const yoke_param *params;
    size_t param_count;
    uint32_t flags;
    uint64_t max_group_items;       /* 0: the device's */
    uint64_t preferred_group_items; /* what the core aims at when it picks; 0: 256 */
    uint64_t required_group[3];     /* all 0: any */
    uint64_t local_bytes;           /* that the kernel itself declares */
    const char *problem;            /* why it cannot be launched, or NULL */
    uint64_t required_cluster[3];   /* all 0: any */
} yoke_plugin_kernel_info;

/* A module of Kernel SPIR-V that the core has made from OpenCL C. It has 64-bit pointers and is not
 * optimised. Each kernel is the entry point of its name. */
struct yoke_plugin_spirv {
    size_t struct_size;
    const uint32_t *words;
    size_t word_count;
    /* `load` sets each one's `kernel`, adds its own flags and limits, and returns this array. The
     * core's struct may be larger than yours, so index it with yoke_plugin_spirv_kernel. */
    yoke_plugin_kernel_info *kernels;
    size_t kernel_count;
};

static inline yoke_plugin_kernel_info *yoke_plugin_spirv_kernel(const yoke_plugin_spirv *module,
                                                                size_t index) {
    return (yoke_plugin_kernel_info *)(void *)((char *)module->kernels +
                                               index * module->kernels->struct_size);
}

/* ---- Launches ---- */

/* One per parameter. This struct has no `struct_size`, and never grows. */
typedef struct yoke_plugin_arg {
    yoke_param_kind kind;       /* BUFFER, VALUE or LOCAL */
    yoke_access access;         /* of a buffer: the union over the arguments that overlap it */
    yoke_plugin_memory *memory; /* NULL for an empty buffer or none: pass a null pointer */
    uint64_t offset;            /* meets the device's and the parameter's alignment */
    uint64_t length;            /* bytes: of the buffer, the value or the local memory */
    const void *value;          /* valid during the call */
} yoke_plugin_arg;

/* No size is 0. Past `dims`, size and group are 1 and offset is 0. The group is within the limits
 * that the device and the kernel state, and divides the size unless the kernel MASKS. */
typedef struct yoke_plugin_launch {
    size_t struct_size;
    yoke_plugin_kernel *kernel;
    uint32_t dims;
    uint32_t arg_count;
    uint64_t size[3];
    uint64_t group[3];
    uint64_t offset[3];
    uint64_t shared_bytes;
    const yoke_plugin_arg *args;
    /* These are 0 unless the kernel's flags allow them. A cluster divides the groups evenly. */
    uint64_t flags; /* YOKE_LAUNCH_COOPERATIVE */
    uint64_t cluster[3];
} yoke_plugin_launch;

enum {
    YOKE_LAUNCH_COOPERATIVE = 1 << 0 /* all groups must run at the same time */
};

/* One end of a rectangular copy. Row `y` of slice `z` starts at
 * offset + y * row_pitch + z * slice_pitch. This struct never grows. */
typedef struct yoke_plugin_rect_end {
    yoke_plugin_memory *memory;
    uint64_t offset;
    uint64_t row_pitch;   /* at least the row's bytes */
    uint64_t slice_pitch; /* a multiple of row_pitch, and at least `rows` times it */
} yoke_plugin_rect_end;

/* A rectangular copy. No count is 0, and the two ends are different memory. */
typedef struct yoke_plugin_rect {
    size_t struct_size;
    uint64_t row_bytes;
    uint64_t rows;
    uint64_t slices;
    yoke_plugin_rect_end to;
    yoke_plugin_rect_end from;
} yoke_plugin_rect;

/* ---- Images ----
 *
 * A launch gets an image as a BUFFER argument whose memory is from image_create. It gets a sampler
 * as a VALUE of the parameter's size, 4 or 8, which holds YOKE_SAMPLER_ flags with an address. */

typedef struct yoke_plugin_image {
    size_t struct_size;
    uint64_t size[3];      /* width, height and depth, which is 1 in two dimensions */
    uint32_t dims;         /* 2 or 3 */
    uint32_t channels;     /* 1, 2 or 4 */
    yoke_type type;        /* of a channel: YOKE_F32, YOKE_F16, or an integer of up to 32 bits */
    uint32_t gives_floats; /* kernels see floats: integers are scaled to 0..1 or -1..1 */
    yoke_access access;    /* of the parameter that it is for: YOKE_READ or YOKE_READ_WRITE */
    uint32_t is_sampled;   /* 1 if that parameter has YOKE_PARAM_SAMPLED */
    uint32_t sampler;      /* then its YOKE_SAMPLER_ flags; 0: the language's default */
    uint32_t reserved;     /* 0 */
} yoke_plugin_image;

/* A parameter with YOKE_PARAM_FLAT needs no image_create. It gets ordinary memory, which holds this
 * header and then the rows, with no gaps. This struct never grows. */
typedef struct yoke_plugin_flat_image {
    uint32_t size[3];
    uint8_t type;
    uint8_t channels;
    uint16_t sampler;
} yoke_plugin_flat_image;

/* ---- Operations ---- */

enum {
    YOKE_TRANSFER_PINNED = 1 << 0 /* the host memory lies in a range given to host_pin */
};
enum {
    YOKE_FENCE_TIMED = 1 << 0 /* fence_time will be asked */
};

typedef enum yoke_order {
    YOKE_ORDER_QUEUE_WAITS = 1, /* later commands of the queue wait for the stream's work so far */
    YOKE_ORDER_STREAM_WAITS = 2 /* and the other way round */
} yoke_order;

struct yoke_plugin_ops {
    size_t struct_size;

    /* Required. */

    /* Starts the driver and lists the devices, whose `infos` last until `close`. With no device,
     * fail with YOKE_ERROR_NO_DEVICE, and say why and what to install. */
    yoke_status (*open)(const yoke_host *host, yoke_plugin_backend **backend,
                        const yoke_device_info **infos, size_t *count);
    void (*close)(yoke_plugin_backend *backend);
    yoke_status (*device_open)(yoke_plugin_backend *backend, size_t index,
                               yoke_plugin_device **device);
    void (*device_close)(yoke_plugin_device *device);

    /* Turns the blob from `compile`, or without `compile` the sources, into kernels, whose
     * descriptions last until `unload`. It may emit a log. */
    yoke_status (*load)(yoke_plugin_device *device, const yoke_plugin_build *build,
                        const void *blob, size_t blob_size, yoke_plugin_program **program,
                        const yoke_plugin_kernel_info **kernels, size_t *count);
    void (*unload)(yoke_plugin_device *device, yoke_plugin_program *program);

    /* `bytes` is never 0; the contents are unspecified, and offset 0 suits every parameter. When
     * there is no room, fail with YOKE_ERROR_DEVICE_MEMORY: the core makes some and asks again. */
    yoke_status (*memory_create)(yoke_plugin_device *device, uint64_t bytes,
                                 yoke_plugin_memory **memory);
    void (*memory_destroy)(yoke_plugin_device *device, yoke_plugin_memory *memory);

    /* Both return when the bytes have arrived, at any offset and length, and belong to no queue.
     * The core has waited for the commands that conflict; others may be running, on other parts
     * of this memory too. A failure may spoil the destination range, and nothing else. */
    yoke_status (*upload)(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags);
    yoke_status (*download)(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags);

    /* A queue runs its commands in order, each seeing what the earlier ones wrote. */
    yoke_status (*queue_create)(yoke_plugin_device *device, int priority,
                                yoke_plugin_queue **queue);
    void (*queue_destroy)(yoke_plugin_device *device, yoke_plugin_queue *queue);
    yoke_status (*launch)(yoke_plugin_queue *queue, const yoke_plugin_launch *launch);
    /* Starts the commands that the plugin has gathered. */
    yoke_status (*flush)(yoke_plugin_queue *queue);

    /* Flushes, and makes a fence that passes when every command queued so far has ended. */
    yoke_status (*fence_create)(yoke_plugin_queue *queue, uint32_t flags,
                                yoke_plugin_fence **fence);
    /* The core may destroy a fence after its queue. */
    void (*fence_destroy)(yoke_plugin_device *device, yoke_plugin_fence *fence);
    /* Returns YOKE_ERROR_TIMEOUT, with no message, while the fence has not passed; a timeout of 0
     * never blocks. A command that failed is reported by every wait on the first fence after it,
     * and the queue goes on. The core waits for a queue's fences in order. */
    yoke_status (*fence_wait)(yoke_plugin_device *device, yoke_plugin_fence *fence,
                              uint64_t timeout_ns);

    /* Optional: NULL or past `struct_size` if absent. */

    /* Emits a blob that `load` takes on any device of this name and driver. On failure, emit the
     * log and fail with YOKE_ERROR_BUILD; the core adds the log to the message. */
    yoke_status (*compile)(yoke_plugin_device *device, const yoke_plugin_build *build);
    /* What else decides the blob for this language, such as the compiler's path and version. It
     * goes into the cache's key, lasts until `device_close`, and must not start a compiler. */
    const char *(*compiler_id)(yoke_plugin_device *device, const char *language);
    /* Whether device `index` takes this source, in a language that it lists. */
    int (*accepts)(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source);

    /* Queued commands, at any offset. Copied ranges do not overlap. A pattern has 1, 2, 4, 8 or 16
     * bytes, which divide `offset` and `bytes`. */
    yoke_status (*copy)(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                        yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes);
    yoke_status (*fill)(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                        uint64_t bytes, const void *pattern, size_t pattern_size);
    /* Later commands wait for a fence of another queue of this device, failed or not. The core
     * may destroy the fence as soon as it has passed. */
    yoke_status (*queue_wait)(yoke_plugin_queue *queue, yoke_plugin_fence *fence);
    /* Between two devices of this backend, under the rules of `upload`. YOKE_ERROR_UNSUPPORTED
     * sends the bytes through the host. */
    yoke_status (*peer_copy)(yoke_plugin_device *to_device, yoke_plugin_memory *to,
                             uint64_t to_offset, yoke_plugin_device *from_device,
                             yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes);
    /* When a timed fence passed, in nanoseconds from any origin that is fixed for the device. */
    yoke_status (*fence_time)(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns);

    /* For YOKE_DEVICE_SHARES_HOST_MEMORY: memory that is `host` itself, at any address. Commands
     * see what the host wrote before they were queued, and the host sees what they wrote once
     * their fence has passed. With YOKE_READ nothing may write it. The core never passes it to
     * `upload` or `download`. YOKE_ERROR_UNSUPPORTED makes the core copy instead. */
    yoke_status (*memory_import)(yoke_plugin_device *device, void *host, uint64_t bytes,
                                 yoke_access access, yoke_plugin_memory **memory);
    /* Speeds up the transfers of host memory that the core copies again and again. */
    yoke_status (*host_pin)(yoke_plugin_device *device, void *host, uint64_t bytes);
    void (*host_unpin)(yoke_plugin_device *device, void *host);
    yoke_status (*memory_info)(yoke_plugin_device *device, uint64_t *free_bytes,
                               uint64_t *total_bytes);

    /* A graph is `count` launches in order, sent to its queue as one command, maybe again before
     * the last has ended. The core sends the launches singly if graph_create fails. graph_update
     * gives the same kernels other arguments, for the graph_launch calls that follow. With
     * YOKE_DEVICE_GRAPH_FILLS, a launch with no kernel is a fill: its first argument is the range,
     * and its second a pattern of 4 bytes. */
    yoke_status (*graph_create)(yoke_plugin_queue *queue, const yoke_plugin_launch *const *launches,
                                size_t count, yoke_plugin_graph **graph);
    yoke_status (*graph_update)(yoke_plugin_graph *graph, const yoke_plugin_launch *const *launches,
                                size_t count);
    yoke_status (*graph_launch)(yoke_plugin_queue *queue, yoke_plugin_graph *graph);
    /* May come after the graph's queue, kernels and memory are gone. */
    void (*graph_destroy)(yoke_plugin_device *device, yoke_plugin_graph *graph);

    /* Attributes of `kernel`, or of the device if that is NULL. attribute_name gives NULL after
     * the last; an unknown name is YOKE_ERROR_NOT_FOUND. */
    const char *(*attribute_name)(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                                  size_t index);
    yoke_status (*attribute_get)(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                                 const char *name, int64_t *value);
    yoke_status (*attribute_set)(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                                 const char *name, int64_t value);
    yoke_status (*occupancy)(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t group_items, uint64_t shared_bytes, uint32_t *groups);

    /* Sharing with other libraries: all five or none. Streams are numbered as in DLPack.
     * memory_destroy does not free what memory_wrap was given. device_sync waits for all work on
     * the device, that of other libraries included. */
    yoke_status (*memory_wrap)(yoke_plugin_device *device, void *pointer, uint64_t bytes,
                               yoke_plugin_memory **memory);
    void *(*memory_pointer)(yoke_plugin_device *device, yoke_plugin_memory *memory);
    intptr_t (*queue_native)(yoke_plugin_queue *queue);
    yoke_status (*queue_order)(yoke_plugin_queue *queue, intptr_t stream, yoke_order order);
    yoke_status (*device_sync)(yoke_plugin_device *device);
    /* A program's global variable, as a pointer for memory_wrap. */
    yoke_status (*program_global)(yoke_plugin_device *device, yoke_plugin_program *program,
                                  const char *name, void **pointer, uint64_t *bytes);

    /* A named table of the vendor's own, which starts with its size; NULL if there is none. */
    const void *(*extension)(yoke_plugin_device *device, const char *name);

    /* For YOKE_DEVICE_QUEUED_TRANSFERS: both or none. staging_create makes host memory, at `host`,
     * that can be one end of a copy_rect. No other command gets it, and memory_destroy frees it.
     * copy_rect is a queued command. It sees what the host wrote before it was queued, and the host
     * sees what it wrote once its fence has passed. After it has been queued, it may fail only if
     * an earlier command or the device does. */
    yoke_status (*staging_create)(yoke_plugin_device *device, uint64_t bytes,
                                  yoke_plugin_memory **memory, void **host);
    yoke_status (*copy_rect)(yoke_plugin_queue *queue, const yoke_plugin_rect *rect);

    /* For launches on other libraries' memory and streams; they need the five for sharing, above.
     * memory_locate checks a pointer, and gives it as an offset in a memory object that lasts until
     * device_close. It is called under the core's lock. queue_wrap makes a queue of a stream, which
     * queue_destroy must not destroy. queue_captures tells whether the stream's owner is capturing
     * its commands in a graph. */
    yoke_status (*memory_locate)(yoke_plugin_device *device, const void *pointer, uint64_t bytes,
                                 yoke_plugin_memory **memory, uint64_t *offset);
    yoke_status (*queue_wrap)(yoke_plugin_device *device, intptr_t stream,
                              yoke_plugin_queue **queue);
    int (*queue_captures)(yoke_plugin_queue *queue);

    /* As memory_pointer, for a range. YOKE_DEVICE_NATIVE_HANDLES needs it, since no offset can be
     * added to a handle. The result lasts as long as the memory. Called under the core's lock. */
    yoke_status (*memory_handle)(yoke_plugin_device *device, yoke_plugin_memory *memory,
                                 uint64_t offset, uint64_t bytes, void **handle);

    /* Comes before a launch with a new geometry, outside the core's lock, so that slow work such as
     * compiling for its group can be done there. `args` is NULL. The launch itself reports any
     * failure, and must also work without this call. */
    void (*launch_prepare)(yoke_plugin_device *device, const yoke_plugin_launch *launch);

    /* Whether the plugin runs such a source only by translating it, which may fail on valid code.
     * The core then prefers the program's other variants and, with `backend = auto`, moves a
     * program that fails to build to another device. It must not start the driver. The source's
     * data may be empty. */
    int (*translates)(const yoke_plugin_source *source);

    /* Makes memory that is an image. The plugin must have `copy`. The core passes an image only to
     * launches, memory_destroy and `copy`. Such a copy moves the whole image to or from ordinary
     * memory, in which the rows start at an offset that is a multiple of 16. A format or a size
     * that the device lacks is YOKE_ERROR_UNSUPPORTED. */
    yoke_status (*image_create)(yoke_plugin_device *device, const yoke_plugin_image *image,
                                yoke_plugin_memory **memory);
};

/* ---- Matrix products ----
 * Arrays ask `extension` for this table, to multiply large matrices with a vendor's library. */

#define YOKE_MATMUL_EXTENSION "matmul"

/* A batch of row-major matrices. This struct never grows. */
typedef struct yoke_plugin_matrix {
    yoke_plugin_memory *memory;
    uint64_t offset;    /* bytes */
    int64_t stride;     /* elements from one matrix to the next; 0 or more */
    int32_t leading;    /* elements from one stored row to the next */
    int32_t transposed; /* 1 if the stored rows are the matrix's columns */
} yoke_plugin_matrix;

/* c = a b, `count` times. a is m x k and b is k x n, and no length is 0. c is contiguous, starts as
 * garbage, and overlaps neither. */
typedef struct yoke_plugin_matmul {
    size_t struct_size;
    yoke_type type; /* YOKE_F32, YOKE_F64, YOKE_C64 or YOKE_C128 */
    int32_t count;
    int32_t m;
    int32_t n;
    int32_t k;
    yoke_plugin_matrix a;
    yoke_plugin_matrix b;
    yoke_plugin_matrix c;
} yoke_plugin_matmul;

typedef struct yoke_matmul_extension {
    size_t struct_size;
    const char *name; /* for traces and profiles */
    /* Comes before the first product, outside the core's lock, and not again once it has succeeded.
     * After YOKE_ERROR_UNSUPPORTED, arrays use a kernel of their own. */
    yoke_status (*prepare)(yoke_plugin_device *device);
    /* A queued command, under the rules of `launch`. */
    yoke_status (*multiply)(yoke_plugin_queue *queue, const yoke_plugin_matmul *work);
} yoke_matmul_extension;

/* ---- The descriptor ---- */

typedef enum yoke_key_type {
    YOKE_KEY_TEXT = 1,
    YOKE_KEY_SWITCH = 2,  /* on, off */
    YOKE_KEY_INTEGER = 3, /* decimal, from `min` to `max` unless both are 0 */
    YOKE_KEY_SIZE = 4,    /* bytes: 4096, 512M */
    YOKE_KEY_CHOICE = 5,  /* one of `choices` */
    /* The plugin gets an absolute path, or "" or "off". A relative one in a config file starts at
     * that file's folder. */
    YOKE_KEY_PATH = 6
} yoke_key_type;

typedef struct yoke_plugin_key {
    size_t struct_size;
    const char *name;
    yoke_key_type type;
    const char *default_value;
    const char *help;
    const char *const *choices; /* ends with NULL */
    int64_t min;
    int64_t max;
    /* Optional: NULL for a good value, or else what was expected. */
    const char *(*check)(const char *value);
} yoke_plugin_key;

enum {
    YOKE_PLUGIN_EXPLICIT_ONLY = 1 << 0, /* `backend = auto` passes over it */
    YOKE_PLUGIN_FORK_SAFE = 1 << 1      /* a forked child can open it after its parent did */
};

typedef struct yoke_plugin {
    uint32_t abi; /* YOKE_PLUGIN_ABI */
    uint32_t flags;
    size_t struct_size;
    const char *name; /* lower-case letters and digits; also its section of the config */
    const char *description;
    int32_t priority;             /* cuda has 30, opencl 20, spirv 10 and cpu -1000 */
    const char *const *languages; /* all that any of its devices could take; ends with NULL */
    const yoke_plugin_key *keys;
    size_t key_count;
    const yoke_plugin_ops *ops;
    /* The file endings of its own languages, such as ".toy=toy", ending with NULL; or NULL. */
    const char *const *endings;
} yoke_plugin;

/* The one function that a plugin exports. It must not start the driver. */
YOKE_API const yoke_plugin *yoke_plugin_entry(void);

#ifdef __cplusplus
}
#endif
#endif
