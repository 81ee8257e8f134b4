/* The types that yoke's users and its plugins share. Include yoke.h or plugin.h, not this file.
 *
 * Every struct starts with `struct_size`. The side that allocates the struct sets this to its
 * sizeof, also where the other side fills in the rest. Later releases only append fields, and never
 * into the padding at the end. A field that is zero, or lies past `struct_size`, takes its default.
 * In an array of structs, the first element's `struct_size` is the stride. Enumerators keep their
 * values, and later releases may add more. */
#ifndef YOKE_TYPES_H
#define YOKE_TYPES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The release of these headers. yoke_version() gives that of the library. */
#define YOKE_VERSION_MAJOR 1
#define YOKE_VERSION_MINOR 1
#define YOKE_VERSION_PATCH 0
#define YOKE_VERSION_AT_LEAST(major, minor)                                                        \
    (YOKE_VERSION_MAJOR * 1000 + YOKE_VERSION_MINOR >= (major)*1000 + (minor))

#define YOKE_API __attribute__((visibility("default")))

/* A timeout that never expires. Timeouts are in nanoseconds. */
#define YOKE_FOREVER UINT64_MAX

/* The most parameters that a kernel may have, and the most bytes of its by-value ones together. */
#define YOKE_MAX_PARAMS 256
#define YOKE_MAX_VALUE_BYTES 4096
/* The largest source or binary that a program accepts. */
#define YOKE_MAX_SOURCE_BYTES ((size_t)256 << 20)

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
    YOKE_ERROR_FORKED = 17,       /* the handle or the driver belongs to the parent process */
    YOKE_ERROR_TYPE = 18,         /* an array's type does not suit the operation */
    YOKE_ERROR_INDEX = 19,        /* an array's index or axis is out of range */
    YOKE_ERROR_RANGE = 20         /* a number does not fit the type of the array that it meets */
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
    YOKE_C64 = 13,     /* complex; a kernel sees float2 */
    YOKE_C128 = 14,    /* complex; a kernel sees double2 */
    YOKE_BF16 = 15,    /* bfloat16: the upper half of a float */
    YOKE_F8_E4M3 = 16, /* 4 bits of exponent and 3 of fraction; up to 448, and no infinity */
    YOKE_F8_E5M2 = 17  /* the upper half of a YOKE_F16 */
};
#define YOKE_STRUCT_FLAG 0x80000000U
#define YOKE_STRUCT(bytes) ((yoke_type)(YOKE_STRUCT_FLAG | (uint32_t)(bytes)))
#define YOKE_IS_STRUCT(type) (((type)&YOKE_STRUCT_FLAG) != 0)

typedef enum yoke_access {
    YOKE_READ = 1,
    YOKE_WRITE = 2, /* write-only: nothing is fetched, and bytes left unwritten are unspecified */
    YOKE_READ_WRITE = 3
} yoke_access;

/* The on/off settings as bits. GPU and CPU are read-only, and give the kind of the device. */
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
    YOKE_MODE_SYNCHRONOUS = 1 << 12,
    YOKE_MODE_TUNE = 1 << 13
};

typedef enum yoke_device_kind {
    YOKE_DEVICE_OTHER = 0,
    YOKE_DEVICE_CPU = 1,
    YOKE_DEVICE_GPU = 2
} yoke_device_kind;

enum {
    YOKE_DEVICE_FP64 = 1 << 0,
    YOKE_DEVICE_SHARES_HOST_MEMORY = 1 << 1, /* kernels can work on host memory in place */
    YOKE_DEVICE_QUEUED_TRANSFERS = 1 << 2,   /* its plugin has staging_create and copy_rect */
    YOKE_DEVICE_GRAPH_FILLS = 1 << 3,        /* its graphs take fills between their launches */
    YOKE_DEVICE_NATIVE_HANDLES = 1 << 4,     /* its native pointers are handles, such as cl_mem */
    YOKE_DEVICE_SLOW_ROWS = 1 << 5 /* each row of a copy_rect costs as much as a small copy */
};

typedef struct yoke_device_info {
    size_t struct_size;
    const char *backend; /* set by the core */
    const char *name;
    const char *vendor;
    const char *driver;           /* its version; part of the kernel cache's key */
    const char *const *languages; /* those usable on this machine; ends with NULL */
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

/* The most axes of a yoke_layout or a yoke_block. Arrays have their own limit, YOKE_MAX_NDIM. */
#define YOKE_MAX_AXES 8

enum {
    YOKE_LAYOUT_SIGNLESS = 1 << 0, /* either sign matches: enums, pointers, SPIR-V integers */
    YOKE_LAYOUT_UNION = 1 << 1     /* the fields share their bytes */
};

/* Where the numbers of a value lie in memory. A value is one element, which is a number or a
 * struct, or an array of them. Vectors and matrices are arrays, with the slowest axis first:
 *
 *                    type             shape    strides    size
 *     float3         YOKE_F32         {3}      {4}        16
 *     mat3           YOKE_F32         {3, 3}   {16, 4}    48
 *     float3 p[5]    YOKE_F32         {5, 3}   {16, 4}    80
 *     body b[2]      YOKE_STRUCT(24)  {2}      {24}       48     and the fields of body
 *
 * A struct without fields stands for bytes of unknown meaning, such as bit-fields. A last field
 * whose shape[0] is 0 is an array of any length. In the layouts that yoke gives out, `size` and
 * `strides` are always filled in, and no name is NULL. */
typedef struct yoke_layout yoke_layout;
struct yoke_layout {
    size_t struct_size;
    const char *name;          /* of a field */
    const char *type_name;     /* of a struct, as the source spells it, without "struct" */
    const char *tag;           /* its name after "struct", where `type_name` is a typedef */
    const yoke_layout *fields; /* of a struct; read them with yoke_layout_field */
    uint32_t field_count;
    yoke_type type; /* of one element */
    uint32_t flags; /* YOKE_LAYOUT_SIGNLESS, ... */
    uint32_t axes;  /* 0 for one element */
    uint64_t shape[YOKE_MAX_AXES];
    uint64_t strides[YOKE_MAX_AXES]; /* in bytes; 0: no gaps along this axis */
    uint64_t offset;                 /* of a field, within its struct */
    uint64_t size;                   /* total bytes, with padding; 0: no padding at the end */
};

/* Field `index` of a struct. Do not index `fields` yourself, since yoke_layout may grow. */
static inline const yoke_layout *yoke_layout_field(const yoke_layout *layout, size_t index) {
    const char *first = (const char *)layout->fields;
    return (const yoke_layout *)(const void *)(first + index * layout->fields->struct_size);
}

typedef enum yoke_param_kind {
    YOKE_PARAM_BUFFER = 1,
    YOKE_PARAM_VALUE = 2,
    YOKE_PARAM_LOCAL = 3,
    YOKE_PARAM_WORD = 4, /* 64 bits that may be a pointer or a number, as in PTX */
    YOKE_PARAM_IMAGE = 5,
    YOKE_PARAM_SAMPLER = 6
} yoke_param_kind;

enum {
    YOKE_PARAM_SIGNLESS = 1 << 0, /* the format does not tell signed integers from unsigned */
    YOKE_PARAM_WRAPPED = 1 << 1,  /* a class around one number: it takes structs of its size too */
    /* The dimensions of the image that it takes. Both are set if the code allows either. A VALUE
     * parameter with these, such as a cudaTextureObject_t, takes an image or a native handle. */
    YOKE_PARAM_2D = 1 << 2,
    YOKE_PARAM_3D = 1 << 3,
    YOKE_PARAM_SAMPLED = 1 << 4, /* the image brings its own sampler, as GLSL's sampler2D does */
    YOKE_PARAM_FLAT = 1 << 5,    /* the kernel samples it in software; see plugin.h */
    /* The type in which the kernel reads or writes texels. None or several: it is not known. */
    YOKE_PARAM_FLOAT_TEXELS = 1 << 6,
    YOKE_PARAM_INT_TEXELS = 1 << 7,
    YOKE_PARAM_UINT_TEXELS = 1 << 8
};

/* How an image is read. The defaults are coordinates in texels, the nearest texel, and EDGE.
 * EDGE, BORDER, REPEAT and MIRROR say what lies outside the image; give at most one of them. */
enum {
    YOKE_SAMPLER_NORMALIZED = 0x01, /* coordinates run from 0 to 1 */
    YOKE_SAMPLER_EDGE = 0x02,       /* the nearest texel of the edge */
    YOKE_SAMPLER_BORDER = 0x04,     /* zero */
    YOKE_SAMPLER_REPEAT = 0x06,     /* the image again; needs NORMALIZED */
    YOKE_SAMPLER_MIRROR = 0x08,     /* its mirror image; needs NORMALIZED */
    YOKE_SAMPLER_ADDRESS = 0x0e,    /* the mask of those four */
    YOKE_SAMPLER_LINEAR = 0x20      /* interpolate between texels */
};

/* One parameter of a kernel. For a pointer, `type`, `width` and `size` describe one element. */
typedef struct yoke_param {
    size_t struct_size;
    const char *name;      /* "arg0", "arg1", ... where the format has no names */
    const char *type_name; /* for messages, with typedefs resolved: "const float*" */
    yoke_param_kind kind;
    yoke_access access; /* of a buffer or an image: YOKE_READ or YOKE_READ_WRITE */
    yoke_type type;     /* of one component: YOKE_F32 for float4 */
    uint32_t width;     /* components: 1, or a vector's 2, 3, 4, 8 or 16 */
    uint32_t size;      /* bytes with padding: 16 for OpenCL's float3; 0 if not known */
    uint32_t flags;     /* YOKE_PARAM_SIGNLESS, ... */
    uint64_t alignment; /* of a buffer's address, a power of two up to 256; 0: any */
    uint64_t min_bytes; /* the shortest buffer that the kernel can take */
    /* The layout of the value or of one element, if that is a struct, a vector, a matrix or a
     * padded number. It is NULL for a plain number and where the format does not tell, and a
     * plugin may leave out a vector's. For a shader's block of several members, whose `type` is
     * YOKE_UNKNOWN, it describes the whole block. For an image whose format the kernel fixes, it
     * describes one stored texel. */
    const yoke_layout *layout;
} yoke_param;

/* The launch that a host function gets. It is called once, and loops over the items itself. */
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
