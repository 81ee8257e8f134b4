/* The mock backend is a simulated discrete GPU for tests; docs/mock.md describes it for users. This
 * header has what the plugin's files share.
 *
 * queue.c and graph.c turn each call into a command (command.c). schedule.c decides when a command
 * runs, and run.c runs it. A kernel is a host function, or is run by a delegate: another backend's
 * CPU device (delegate.c). checks.c and oclgrind.c look for the kernel's mistakes. */
#ifndef PLUGINS_MOCK_MOCK_H
#define PLUGINS_MOCK_MOCK_H

#include "common/arena.h"
#include "common/operations.h"
#include "common/sized.h"
#include "common/text.h"
#include "common/workers.h"
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/plugin.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        yoke_status try_status = (call);                                                           \
        if (try_status != YOKE_OK)                                                                 \
            return try_status;                                                                     \
    } while (0)

#define FAIL(device, status, ...) yoke_plugin_fail((device)->backend->host, status, 0, __VA_ARGS__)
#define NO_MEMORY(device) FAIL(device, YOKE_ERROR_HOST_MEMORY, "mock: the host is out of memory")

enum {
    MAX_DEVICES = 16,
    MAX_FAULTS = 64,
    MAX_WORKERS = 32,
    BASE_ALIGNMENT = 256, /* the most that a parameter asks for */
    GUARD_BYTES = 1024,
    GARBAGE_BYTES = 4096
};

/* What `fail` counts. FAULT_CALL counts every operation that can fail. */
typedef enum fault_kind {
    FAULT_CALL,
    FAULT_ALLOC,
    FAULT_UPLOAD,
    FAULT_DOWNLOAD,
    FAULT_LAUNCH,
    FAULT_COMPILE,
    FAULT_LOST,
    FAULT_LATE,
    FAULT_KINDS
} fault_kind;

typedef struct fault_plan {
    size_t count;
    struct {
        fault_kind kind;
        uint64_t nth;
    } faults[MAX_FAULTS];
} fault_plan;

/* A failure that is reported later, and on another thread. */
typedef struct outcome {
    yoke_status status;
    char message[512];
} outcome;

typedef enum delegate_language { DELEGATE_OPENCL, DELEGATE_CUDA, DELEGATES } delegate_language;

/* The CPU device of another backend, which builds and runs the kernels of one language. */
typedef struct delegate {
    delegate_language language;
    pthread_mutex_t lock; /* held for the operations that expect the core's lock */
    yoke_plugin_ops ops;  /* a copy; those that the delegate lacks are NULL */
    yoke_plugin_device *device;
    yoke_device_info info;
    text compiler_id;
} delegate;

/* The process that checks launches of OpenCL C, started by the first of them. */
typedef struct oclgrind {
    pthread_mutex_t lock; /* held from a request to its answer */
    bool is_running;
    pid_t helper;
    int socket;
} oclgrind;

struct yoke_plugin_backend {
    const yoke_host *host;
    yoke_device_info infos[MAX_DEVICES];
    char names[MAX_DEVICES][32];
    uint64_t seed;
    bool checks, sanitize, optional;
    unsigned char garbage[GARBAGE_BYTES];
    char build_id[64];
    fault_plan plan;
    _Atomic uint64_t seen[FAULT_KINDS];
    _Atomic uint64_t injected;
    delegate delegates[DELEGATES];
    oclgrind oclgrind;
};

/* The first six count objects that are alive. */
typedef enum counter {
    COUNT_ALLOCATIONS,
    COUNT_PROGRAMS,
    COUNT_QUEUES,
    COUNT_FENCES,
    COUNT_GRAPHS,
    COUNT_PINNED,
    COUNT_BYTES,
    COUNT_PENDING,
    COUNT_VIOLATIONS,
    COUNT_STAGING,
    COUNT_MOVED_BYTES,
    COUNTERS
} counter;

struct yoke_plugin_device {
    yoke_plugin_backend *backend;
    const yoke_device_info *info;
    _Atomic int64_t counts[COUNTERS];
    atomic_bool lost;

    pthread_mutex_t lock;    /* guards the rest, and the queues and fences */
    pthread_cond_t work;     /* workers wait here */
    pthread_cond_t progress; /* callers wait here */
    yoke_plugin_queue *queues;
    yoke_plugin_memory *addresses; /* all of them, for memory_locate; made on first use */
    struct pin *pins;
    pthread_t workers[MAX_WORKERS];
    size_t worker_count;
    size_t running;
    uint64_t last_start;
    uint64_t random;
    bool closing;
};

/* Commands and graphs hold references to memory and programs, so that destroying one too early
 * gives a report and not a crash. */
struct yoke_plugin_memory {
    yoke_plugin_device *device;
    unsigned char *data;
    uint64_t bytes;
    void *block; /* `data` with its guards; NULL if the bytes are someone else's */
    bool imported, readonly, staging;
    yoke_plugin_image image; /* zeros, unless it is one; `data` then holds its rows */
    atomic_size_t references;
    atomic_bool destroyed;
};

struct yoke_plugin_kernel {
    yoke_plugin_program *program;
    const yoke_plugin_kernel_info *info;
    yoke_param *params;
    yoke_host_function run;
    void *user;
    yoke_plugin_kernel *delegated;
};

struct yoke_plugin_program {
    arena pool; /* for its kernels and their descriptions */
    yoke_plugin_device *device;
    delegate *delegate; /* NULL for host functions */
    yoke_plugin_program *delegated;
    text oclgrind_sources; /* empty unless Oclgrind checks its launches */
    yoke_plugin_kernel *kernels;
    yoke_plugin_kernel_info *infos;
    size_t count;
    atomic_size_t references;
    atomic_bool unloaded;
};

struct yoke_plugin_fence {
    yoke_plugin_device *device;
    yoke_plugin_queue *queue; /* NULL once it has passed */
    uint64_t sequence;
    uint64_t time;
    bool timed;
    bool internal; /* nobody waits for it, so it leaves a failure to the next */
    outcome outcome;
    atomic_size_t references;
};

typedef enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_COPY, /* arguments: to, from */
    COMMAND_RECT, /* arguments: the bounds of to and from, the yoke_plugin_rect */
    COMMAND_FILL, /* arguments: to, pattern */
    COMMAND_SIGNAL,
    COMMAND_WAIT
} command_kind;

/* One allocation, with the bytes of the by-value arguments after `args`. */
typedef struct command {
    struct command *next;
    command_kind kind;
    bool fails_late; /* as `fail = late:N` asks */
    uint64_t sequence;
    yoke_plugin_fence *fence;
    yoke_plugin_launch launch; /* of a copy or a fill, only the arguments */
    yoke_plugin_arg args[];
} command;

struct yoke_plugin_queue {
    yoke_plugin_queue *next;
    yoke_plugin_device *device;
    command *head, *tail; /* unfinished; the head stays here while it runs */
    size_t length;
    uint64_t queued;   /* the last command's sequence number */
    uint64_t released; /* commands up to this one may run */
    bool busy;
    bool is_default_stream;
    size_t wraps;                            /* by queue_wrap, each of which a queue_destroy ends */
    outcome failure;                         /* the first since the last fence */
    yoke_plugin_queue *delegated[DELEGATES]; /* each made by the first launch that needs it */
};

/* Bytes that a running kernel works on: one argument's, or those of several that overlap. */
typedef struct region {
    unsigned char *data;
    uint64_t bytes;
    uint64_t guard;      /* bytes on either side */
    unsigned char *home; /* the device memory that `data` is or copies; NULL for local memory */
    void *block;         /* the allocation behind a copy */
    bool written;
    size_t first, last; /* the arguments at its two ends */
} region;

/* A launch while it runs. */
typedef struct frame {
    yoke_plugin_queue *queue;
    const yoke_plugin_launch *launch;
    outcome *outcome;
    size_t region_count;
    region regions[YOKE_MAX_PARAMS];
    region *region_of[YOKE_MAX_PARAMS]; /* per argument; NULL if it has no memory */
    void *pointers[YOKE_MAX_PARAMS];
} frame;

static inline bool ranges_overlap(uint64_t a, uint64_t a_bytes, uint64_t b, uint64_t b_bytes) {
    return a < b + b_bytes && b < a + a_bytes;
}

static inline bool args_overlap(const yoke_plugin_arg *a, const yoke_plugin_arg *b) {
    return a->memory && a->memory == b->memory &&
           ranges_overlap(a->offset, a->length, b->offset, b->length);
}

/* ---- faults.c ---- */

/* NULL, or else what was expected. */
const char *faults_parse(const char *list, fault_plan *plan);
bool faults_planned(const fault_plan *plan, fault_kind kind);
/* Counts one call of this kind, and tells whether it is to fail. */
bool faults_due(yoke_plugin_backend *backend, fault_kind kind);
/* The start of each operation that can fail. Call it with the device unlocked. */
yoke_status faults_enter(yoke_plugin_device *device, fault_kind kind, const char *operation);
/* Counts a launch that is about to be queued, and may refuse it, make it fail later, or lose the
 * device. */
yoke_status faults_launch(yoke_plugin_device *device, command *launch);
/* Counts and reports a breach of plugin.h's rules by the caller. */
__attribute__((format(printf, 2, 3))) yoke_status violation(yoke_plugin_device *device,
                                                            const char *format, ...);
int64_t violations_in_process(void);
/* Records a failure, unless there is one already. */
__attribute__((format(printf, 3, 4))) void outcome_set(outcome *self, yoke_status status,
                                                       const char *format, ...);

/* ---- device.c ---- */

/* YOKE_ERROR_UNSUPPORTED if `optional` is off, and else as faults_enter. */
yoke_status device_enter_optional(yoke_plugin_device *device, const char *operation);

/* ---- memory.c ---- */

void garbage_init(yoke_plugin_backend *backend);
/* Garbage depends on the address, and on `variety`. */
static inline size_t garbage_index(const void *at, size_t variety) {
    return ((uintptr_t)at + variety * 8) % GARBAGE_BYTES;
}
void garbage_fill(const yoke_plugin_backend *backend, void *to, uint64_t bytes, size_t variety);
bool garbage_intact(const yoke_plugin_backend *backend, const void *at, uint64_t bytes,
                    size_t variety);
/* A violation unless the range lies in live memory of this device that allows this access. */
yoke_status memory_check(yoke_plugin_device *device, const yoke_plugin_arg *range,
                         const char *operation);
void memory_drop(yoke_plugin_memory *memory);

static inline yoke_plugin_arg memory_range(yoke_plugin_memory *memory, uint64_t offset,
                                           uint64_t bytes, yoke_access access) {
    return (yoke_plugin_arg){YOKE_PARAM_BUFFER, access, memory, offset, bytes, NULL};
}

/* ---- program.c ---- */

void program_drop(yoke_plugin_program *program);

/* ---- delegate.c ---- */

/* The delegate for "opencl" or "cuda", which is opened the first time. */
yoke_status delegate_open(yoke_plugin_backend *backend, const char *language, delegate **opened);
/* Runs the launch to its end. */
void delegate_run(frame *self);
void delegate_close_queue(yoke_plugin_queue *queue);

/* ---- oclgrind.c ---- */

/* Keeps the program's sources for its launches. Says what to install if Oclgrind is absent. */
yoke_status oclgrind_load(yoke_plugin_program *program, const yoke_plugin_build *build);
/* False, with the launch's outcome set, if the launch has a fault. */
bool oclgrind_check(frame *self);
void oclgrind_stop(oclgrind *self);

/* ---- command.c ---- */

/* A copy of `launch`, which has a kernel only for COMMAND_LAUNCH. NULL if memory is short. */
command *command_new(command_kind kind, const yoke_plugin_launch *launch);
/* Checks the launch against plugin.h's rules first. */
yoke_status command_from_launch(yoke_plugin_device *device, const yoke_plugin_launch *launch,
                                command **made);
/* Frees it and those that follow it. */
void command_free(command *first);
void fence_drop(yoke_plugin_fence *fence);

/* ---- schedule.c: call these with the device locked, except schedule_lose ---- */

/* Drops what is queued, and returns once nothing runs. */
void schedule_lose(yoke_plugin_device *device);
/* Starts one more worker if the device has more queues than workers. */
yoke_status schedule_add_worker(yoke_plugin_device *device);
/* Takes over a list of commands. */
void schedule_append(yoke_plugin_queue *queue, command *first);
/* Lets the commands up to `sequence` run. */
void schedule_release(yoke_plugin_queue *queue, uint64_t sequence);
/* Waits for a queue to advance; false once the deadline has passed. */
bool schedule_await(yoke_plugin_device *device, uint64_t deadline);
/* Whether an unfinished command conflicts with this use of a range. */
bool schedule_conflicts(const yoke_plugin_device *device, const yoke_plugin_arg *range);
bool schedule_uses_program(const yoke_plugin_device *device, const yoke_plugin_program *program);

/* ---- queue.c ---- */

/* Queues what command_new gave, NULL included. */
yoke_status queue_submit(yoke_plugin_queue *queue, command *first);
/* Queues a list of launches or, on failure, frees it. */
yoke_status queue_submit_launches(yoke_plugin_queue *queue, command *first);

/* ---- rect.c ---- */

void rect_run(const yoke_plugin_rect *rect);

/* ---- run.c and checks.c: on a worker, with the device unlocked ---- */

void run_command(yoke_plugin_queue *queue, const command *self, outcome *result);
/* Calls the kernel once, on the regions as they are. */
void run_kernel(frame *self);
/* Runs the kernel on regions that are guarded copies, reports what it does wrong, and stores what
 * it may write in the device's memory. */
void checks_run(frame *self);

#endif
