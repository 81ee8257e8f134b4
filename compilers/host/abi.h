/* The contract between a compiled CUDA C module and the runtime that runs it, plugins/cpu.
 *
 * Both sides read this file: the runtime as C, and each module as C++, which is why it includes
 * nothing. The module owns every switch between fibers. The runtime only says which is next, so
 * each of its functions returns in the ordinary way. */
#ifndef COMPILERS_HOST_ABI_H
#define COMPILERS_HOST_ABI_H

enum { WARP_LANES = 32, BLOCK_MAX_THREADS = 1024 };

/* Where a suspended fiber goes on. */
typedef struct fiber {
    void *stack;
    void *frame;
    const void *code;
} fiber;

typedef enum wait_kind {
    WAIT_END,      /* the thread has ended */
    WAIT_BARRIER,  /* for the block's other live threads; `value` is a vote */
    WAIT_EXCHANGE, /* for the live lanes in `mask`, with whom it shares `value` */
    WAIT_CONVERGE, /* until its warp can do nothing else; the lanes of the lowest `order` go first
                    */
    WAIT_PAUSE     /* until the block's other warps have had a turn */
} wait_kind;

/* Why a thread is suspended. It lies on that thread's stack. */
typedef struct thread_wait {
    fiber resume;
    wait_kind kind;
    unsigned mask; /* afterwards: the lanes that took part */
    unsigned long value;
    unsigned long order; /* also tells one barrier from another */
    const char *place;   /* of a barrier, "heat.cu:12"; NULL if only its code tells */
    const void *caller;  /* a return address in the user's code; NULL if `resume` is in it */
} thread_wait;

/* What a module that was built for the sanitizer reports. The first seven are memory accesses. */
typedef enum event_kind {
    EVENT_READ,
    EVENT_WRITE,
    EVENT_ATOMIC_CHANGE,
    EVENT_ATOMIC_SWAP,
    EVENT_COMPARE_SWAP,
    EVENT_VOLATILE_READ,
    EVENT_VOLATILE_WRITE,
    EVENT_FENCE,
    EVENT_BLOCK_START,
    EVENT_KERNEL_END, /* a thread reached the kernel's closing brace */
    EVENT_KIND_MASK = 15,
    EVENT_ALIGNED = 16 /* a flag: on a GPU, the address must be a multiple of the size */
} event_kind;

typedef enum rounding { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_UP, ROUND_DOWN } rounding;

/* yoke_plugin_flat_image, with the values of its type and its sampler. */
typedef struct image_header {
    unsigned size[3];
    unsigned char type, channels;
    unsigned short sampler;
} image_header;
enum { TEXEL_I8 = 2, TEXEL_U8, TEXEL_I16, TEXEL_U16, TEXEL_F16 = 10, TEXEL_F32 };
enum {
    SAMPLER_NORMALIZED = 0x01,
    SAMPLER_BORDER = 0x04,
    SAMPLER_REPEAT = 0x06,
    SAMPLER_MIRROR = 0x08,
    SAMPLER_ADDRESS = 0x0e,
    SAMPLER_LINEAR = 0x20
};

typedef struct module_worker module_worker;

/* What the runtime offers. After a failure the module abandons the launch, by going `home`. `code`
 * is a return address in the user's code, which names a line. */
typedef struct module_services {
    /* Suspends the running thread, and returns the fiber to go on with. */
    fiber *(*wait)(module_worker *worker, thread_wait *wait);
    /* Returns 0 after a failure: the access must not be made. */
    int (*event)(module_worker *worker, const void *address, unsigned long size, unsigned kind,
                 const void *code);
    /* `place` may be NULL, as in thread_wait. `what` goes after the thread's name. */
    void (*fail)(module_worker *worker, const char *place, const void *code, const char *what);
    /* These three give 0 after a failure. */
    int (*print)(module_worker *worker, const char *format, __builtin_va_list *values);
    int (*allocate)(module_worker *worker, unsigned long size, void **memory);
    int (*release)(module_worker *worker, void *memory, const void *code);
    /* Under the sanitizer, each shared variable gets memory of its own. `size` is 0 for dynamic
     * shared memory. The memory lasts as long as the module; NULL is a failure. */
    void *(*place_shared)(module_worker *worker, const char *name, unsigned long size,
                          unsigned long element_size);
    void (*set_rounding)(rounding mode);
    unsigned long (*nanoseconds)(void);
} module_services;

/* One thread of the runtime's pool, while it runs some blocks of a launch. */
struct module_worker {
    const module_services *services;
    void *const *args; /* the address of each argument's value */
    unsigned grid[3], block[3];
    unsigned long block_number, end_block; /* the blocks that are left, x fastest */
    unsigned thread;                       /* the running one's number in its block */
    unsigned votes, voters;                /* at the last barrier */
    const unsigned long *lane_values;      /* of the running warp's last exchange */
    void *dynamic_shared;                  /* the same for as long as the worker lives */
    void *first_stack;                     /* the top of the stack on which blocks start */
    const void *thread_start;              /* set by the module: the code of a new fiber */
    fiber home;
};

/* A module exports one of these for each kernel, under the name that its signature's `entry` has.
 */
typedef struct module_kernel {
    const void *function; /* the kernel itself, by which the compiler finds its signature */
    void (*run)(module_worker *worker);
} module_kernel;

#endif
