/* The interface between yoke's core and a backend. docs/plugins.md walks through it.
 *
 * A plugin is a shared module that exports yoke_plugin_entry, includes this header alone, and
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
 * destroys all that it made of a device before closing it. */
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
};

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

typedef struct yoke_plugin_build yoke_plugin_build;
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
    YOKE_KERNEL_TAKES_SHARED_BYTES = 1 << 4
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
} yoke_plugin_kernel_info;

/* ---- Launches ---- */

/* One per parameter. Unlike the other structs, this one never grows. */
typedef struct yoke_plugin_arg {
    yoke_param_kind kind;       /* BUFFER, VALUE or LOCAL */
    yoke_access access;         /* of a buffer, as the user marked it, over all that alias it */
    yoke_plugin_memory *memory; /* NULL for an empty buffer */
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
} yoke_plugin_launch;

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

/* ---- Operations ---- */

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
     * gives the same kernels other arguments, for the graph_launch calls that follow. */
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
    /* A module's global variable, as a pointer for memory_wrap. */
    yoke_status (*program_global)(yoke_plugin_device *device, yoke_plugin_program *program,
                                  const char *name, void **pointer, uint64_t *bytes);

    /* A named table of the vendor's own, which starts with its size; NULL if there is none. */
    const void *(*extension)(yoke_plugin_device *device, const char *name);
};

/* ---- The descriptor ---- */

typedef enum yoke_key_type {
    YOKE_KEY_TEXT = 1,
    YOKE_KEY_SWITCH = 2,  /* on, off */
    YOKE_KEY_INTEGER = 3, /* decimal, from `min` to `max` unless both are 0 */
    YOKE_KEY_SIZE = 4,    /* bytes: 4096, 512M */
    YOKE_KEY_CHOICE = 5,  /* one of `choices` */
    YOKE_KEY_PATH = 6     /* in a config file, a relative one starts at that file's folder;
 the plugin gets it absolute, unless it is "" or "off" */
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
    int32_t priority;             /* cuda has 30, opencl 20 and spirv 10 */
    const char *const *languages; /* all that a device of its could take; ends with NULL */
    const yoke_plugin_key *keys;
    size_t key_count;
    const yoke_plugin_ops *ops;
} yoke_plugin;

/* The one function that a plugin exports. It must not start the driver. */
YOKE_API const yoke_plugin *yoke_plugin_entry(void);

#ifdef __cplusplus
}
#endif
#endif
