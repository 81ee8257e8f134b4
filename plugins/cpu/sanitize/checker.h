/* What the sanitizer's files share. */
#ifndef PLUGINS_CPU_CHECKER_H
#define PLUGINS_CPU_CHECKER_H

#include "sanitize.h"

/* One earlier access. Time is a count on the worker, which ticks at each barrier, exchange and
 * fence. */
typedef struct record {
    uint32_t code; /* from the module's start; 0 if there has been no access */
    uint32_t block;
    uint32_t time;
    uint16_t thread;
    uint8_t kind; /* an event_kind */
    /* Only in a record of a write: the state of its whole cell. */
    _Atomic uint8_t state;
} record;

/* The records of a piece of memory. A cell stands for 4 bytes until one access takes only some of
 * them; then each byte gets a cell of its own. Only the pages in use take memory. */
typedef struct shadow {
    record *writes; /* for each cell: the last write, */
    record *reads;  /* a read since then, */
    record *others; /* and one more access that is not ordered before those */
    size_t words;   /* the cells of single bytes come after this many */
} shadow;

typedef enum region_kind { REGION_ARGUMENT, REGION_VARIABLE, REGION_SHARED } region_kind;

/* Memory that a kernel may use. */
typedef struct region {
    unsigned char *start;
    uint64_t bytes;
    region_kind kind;
    bool is_writable;
    bool is_dynamic; /* shared memory whose size the launch gives */
    uint64_t element_size;
    const char *name;
    shadow *shadow;  /* NULL if nothing can write these bytes */
    uint64_t offset; /* of the region in its shadow, which overlapping arguments share */
} region;

typedef struct mapping {
    void *start;
    size_t bytes;
} mapping;

/* A shared variable's memory on one worker. */
typedef struct shared_variable {
    struct shared_variable *next;
    mapping memory;
    region region;
} shared_variable;

typedef struct sanitized_program {
    size_t constant_bytes;      /* from the module's start to its first variable */
    size_t local_storage_bytes; /* of its thread-local variables */
    region *variables;          /* __device__ and __constant__; they share one shadow */
    size_t variable_count, variable_bytes;
    size_t worker_count;
    shared_variable *shared[]; /* a list for each worker */
} sanitized_program;

/* Arguments that overlap, or one by itself. Each has a mapping of its own of the same memory. */
typedef struct argument_group {
    unsigned char *home;
    uint64_t bytes;
    bool is_writable;
    shadow shadow;
} argument_group;

typedef struct sanitized_launch {
    bool is_trial;
    size_t region_count, group_count;
    region regions[YOKE_MAX_PARAMS]; /* one for each buffer, */
    mapping mappings[YOKE_MAX_PARAMS];
    const launch_arg *args[YOKE_MAX_PARAMS];
    argument_group groups[YOKE_MAX_PARAMS];
    shadow variables;
    _Atomic uint32_t *fence_times; /* for each block: when one of its threads last made a fence */
    size_t fence_time_count;
    struct checker *checkers[]; /* for each worker */
} sanitized_launch;

/* A write that meets another thread's is no race if it stores the same value, which is known only
 * once it has been made. */
typedef struct open_write {
    const region *region;
    const unsigned char *address;
    unsigned char before[4];
    uint8_t size;
    record now, earlier;
} open_write;

enum { MAX_REGIONS = 2 * YOKE_MAX_PARAMS, MAX_OPEN_WRITES = 64, NO_THREAD = BLOCK_MAX_THREADS };

typedef struct checker {
    worker *worker;
    sanitized_launch *launch;
    sanitized_program *program;
    uintptr_t local_storage; /* the module's thread-local variables */
    size_t region_count, shadow_count;
    region regions[MAX_REGIONS]; /* the arguments, then each other region as it is met */
    shadow shadows[MAX_REGIONS]; /* of the shared variables */

    uint32_t time, block_time, barrier_time; /* now, at the block's start, at its last barrier */
    uint32_t block;
    uint32_t acquire_time; /* when a thread of the block last read with an atomic or volatile */
    struct {
        uint32_t fence_time, acquire_time;
        uint32_t
            met[WARP_LANES]; /* each lane's accesses before this time are ordered before ours */
    } threads[BLOCK_MAX_THREADS];
    unsigned ended_thread; /* the first to reach the kernel's closing brace, or NO_THREAD */

    size_t open_count;
    open_write open[MAX_OPEN_WRITES];
} checker;

/* An access that is about to be made. */
typedef struct memory_access {
    const unsigned char *address;
    uint64_t size;
    event_kind kind;
    const void *code;
} memory_access;

static inline bool is_read(unsigned kind) {
    return kind == EVENT_READ || kind == EVENT_VOLATILE_READ;
}

static inline bool region_holds(const region *self, const memory_access *access) {
    uint64_t offset = (uintptr_t)access->address - (uintptr_t)self->start;
    return offset <= self->bytes && access->size <= self->bytes - offset;
}

/* regions.c. False when memory runs out. */
bool shadow_create(shadow *self, uint64_t bytes);

/* bounds.c, for messages: "read", "wrote" or "atomically changed"; and "u[350000]". */
const char *access_verb(unsigned kind);
typedef struct element_text {
    char text[144];
} element_text;
element_text element_name(const checker *self, const region *within, const void *address);

/* bounds.c: for an access that is in none of the checker's regions. Returns false after a fault.
 * Otherwise `*found` is a region that it has added, or NULL if the access needs no more checks. */
bool bounds_check(checker *self, const memory_access *access, const region **found);

/* races.c: false after a fault. */
bool races_check(checker *self, const region *within, const memory_access *access);
/* Whether an access to shared memory needs no earlier write of its block, or has one. */
bool races_is_written(const checker *self, const region *within, const memory_access *access);

#endif
