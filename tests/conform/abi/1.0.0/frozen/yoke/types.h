/* The types that yoke's users and its plugins share. Include yoke.h or plugin.h, not this file.
 *
 * Every struct starts with `struct_size`, which whoever fills it sets to its sizeof. Fields are
 * only ever appended, never in the padding at the end, and a field that is zero or past
 * `struct_size` takes its default. In an array of structs, the first element's `struct_size` is the
 * stride. Enumerations only grow. */
#ifndef YOKE_TYPES_H
#define YOKE_TYPES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define YOKE_API __attribute__((visibility("default")))

/* A timeout that never passes. Timeouts are in nanoseconds. */
#define YOKE_FOREVER UINT64_MAX

/* The most parameters that a kernel has, and the most bytes that its by-value ones take. */
#define YOKE_MAX_PARAMS 256
#define YOKE_MAX_VALUE_BYTES 4096

typedef enum yoke_status {
    YOKE_OK = 0,
    YOKE_ERROR_CONFIG = 1,        /* a bad key, value or config file */
    YOKE_ERROR_BUILD = 2,         /* a program does not compile, link or load */
    YOKE_ERROR_ARGUMENT = 3,      /* a bad argument, to a call or to a kernel */
    YOKE_ERROR_DEVICE = 4,        /* a driver call or a command failed; the device still works */
    YOKE_ERROR_NO_DEVICE = 5,     /* no backend has the device that was asked for */
    YOKE_ERROR_DEVICE_LOST = 6,   /* the device takes no more work */
    YOKE_ERROR_DEVICE_MEMORY = 7, /* the device's memory is full */
    YOKE_ERROR_HOST_MEMORY = 8,   /* the host's memory is full */
    YOKE_ERROR_DATA_LOST = 9,     /* failed work wrote these bytes; overwrite them to go on */
    YOKE_ERROR_RELEASED = 10,     /* a retained handle outlived its scope or context */
    YOKE_ERROR_STATE = 11,        /* not allowed now: a map inside a recording, say */
    YOKE_ERROR_UNSUPPORTED = 12,  /* this backend or device does not have the feature */
    YOKE_ERROR_NOT_FOUND = 13,    /* no such kernel, global, attribute or index */
    YOKE_ERROR_IO = 14,           /* a file cannot be read or written */
    YOKE_ERROR_TIMEOUT = 15,      /* the work is still running */
    YOKE_ERROR_INTERRUPTED = 16,  /* the caller's own callback ended a wait or a stream */
    YOKE_ERROR_FORKED = 17        /* the handle or the driver belongs to the parent process */
} yoke_status;

/* An element type: one of the names below, or YOKE_STRUCT(sizeof(T)). */
typedef uint32_t yoke_type;
enum {
    YOKE_UNKNOWN = 0, /* in a signature only: `void *`, or a format that does not tell */
    YOKE_BOOL = 1,    /* one byte, 0 or 1 */
    YOKE_I8 = 2,
    YOKE_U8 = 3,
    YOKE_I16 = 4,
    YOKE_U16 = 5,
    YOKE_I32 = 6,
    YOKE_U32 = 7,
    YOKE_I64 = 8,
    YOKE_U64 = 9,
    YOKE_F16 = 10,
    YOKE_F32 = 11,
    YOKE_F64 = 12,
    YOKE_C64 = 13, /* complex; a kernel sees float2 */
    YOKE_C128 = 14 /* complex; a kernel sees double2 */
};
#define YOKE_STRUCT_FLAG 0x80000000U
#define YOKE_STRUCT(bytes) ((yoke_type)(YOKE_STRUCT_FLAG | (uint32_t)(bytes)))
#define YOKE_IS_STRUCT(type) (((type)&YOKE_STRUCT_FLAG) != 0)

typedef enum yoke_access {
    YOKE_READ = 1,
    YOKE_WRITE = 2, /* write-only: nothing is fetched, and bytes left unwritten are unspecified */
    YOKE_READ_WRITE = 3
} yoke_access;

/* The on/off settings as one word. GPU and CPU tell the kind of the context's device. */
typedef uint64_t yoke_mode;
enum {
    YOKE_MODE_GPU = 1 << 0,
    YOKE_MODE_CPU = 1 << 1,
    YOKE_MODE_REQUIRE_FP64 = 1 << 2,
    YOKE_MODE_MINIMIZE_COPIES = 1 << 3,
    YOKE_MODE_TRACE_COPIES = 1 << 4,
    YOKE_MODE_TRACE_LAUNCHES = 1 << 5,
    YOKE_MODE_TRACE_CALLS = 1 << 6,
    YOKE_MODE_TRACE = YOKE_MODE_TRACE_COPIES | YOKE_MODE_TRACE_LAUNCHES | YOKE_MODE_TRACE_CALLS,
    YOKE_MODE_PROFILE = 1 << 7,
    YOKE_MODE_SHOW_CODE = 1 << 8,
    YOKE_MODE_SHOW_KERNEL_MODEL = 1 << 9,
    YOKE_MODE_SHOW_COMPUTE_MODEL = 1 << 10,
    YOKE_MODE_INFO = 1 << 11,
    YOKE_MODE_SYNCHRONOUS = 1 << 12
};

typedef enum yoke_device_kind {
    YOKE_DEVICE_OTHER = 0,
    YOKE_DEVICE_CPU = 1,
    YOKE_DEVICE_GPU = 2
} yoke_device_kind;

enum {
    YOKE_DEVICE_FP64 = 1 << 0,
    YOKE_DEVICE_SHARES_HOST_MEMORY = 1 << 1 /* kernels can work on host memory in place */
};

typedef struct yoke_device_info {
    size_t struct_size;
    const char *backend; /* set by the core */
    const char *name;
    const char *vendor;
    const char *driver;           /* its version; part of the kernel cache's key */
    const char *const *languages; /* what this device takes here and now; ends with NULL */
    uint32_t index;               /* within its backend; set by the core */
    yoke_device_kind kind;
    uint32_t flags; /* YOKE_DEVICE_FP64, ... */
    uint32_t compute_units;
    uint64_t memory_bytes;
    uint64_t max_allocation_bytes;
    uint64_t local_bytes;      /* the most that one group can have */
    uint64_t max_group_items;  /* in one group */
    uint64_t max_group[3];     /* in each of its dimensions */
    uint64_t offset_alignment; /* a kernel's buffer starts at a multiple of this; 0: anywhere */
    int32_t dlpack_type;       /* the DLDeviceType of its native pointers; 0 if it has none */
    int32_t dlpack_id;
} yoke_device_info;

typedef enum yoke_param_kind {
    YOKE_PARAM_BUFFER = 1,
    YOKE_PARAM_VALUE = 2,
    YOKE_PARAM_LOCAL = 3,
    YOKE_PARAM_WORD = 4 /* 64 bits that the format cannot tell apart: a buffer or a number */
} yoke_param_kind;

enum {
    YOKE_PARAM_SIGNLESS = 1 << 0 /* the format does not tell signed integers from unsigned */
};

/* One parameter of a kernel. For a pointer, `type`, `width` and `size` describe one element. */
typedef struct yoke_param {
    size_t struct_size;
    const char *name;      /* "arg0", "arg1", ... where the format has no names */
    const char *type_name; /* for messages, with typedefs resolved: "const float*" */
    yoke_param_kind kind;
    yoke_access access; /* of a buffer: YOKE_READ or YOKE_READ_WRITE */
    yoke_type type;     /* of one component: YOKE_F32 for float4 */
    uint32_t width;     /* components: 1, or a vector's 2, 3, 4, 8 or 16 */
    uint32_t size;      /* bytes with padding: 16 for OpenCL's float3; 0 if not known */
    uint32_t flags;     /* YOKE_PARAM_SIGNLESS */
    uint64_t alignment; /* of a buffer's address, a power of two up to 256; 0: any */
    uint64_t min_bytes; /* the shortest buffer that the kernel can take */
} yoke_param;

/* What a host function gets: the whole launch, over whose items it loops itself. */
typedef struct yoke_call {
    size_t struct_size;
    void *user;
    void *const *args;       /* per parameter: the memory of a pointer, the address of a value */
    const uint64_t *lengths; /* per parameter, in bytes */
    uint32_t arg_count;
    uint32_t dims;
    uint64_t size[3];
    uint64_t group[3];
    uint64_t offset[3];
} yoke_call;

/* Runs on a thread of the backend. It must not call yoke. Non-zero fails the launch. */
typedef int (*yoke_host_function)(const yoke_call *call);

#ifdef __cplusplus
}
#endif
#endif
