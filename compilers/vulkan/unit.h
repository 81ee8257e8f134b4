/* A unit is one kernel on its way from Kernel SPIR-V to Vulkan's: the one structure that every pass
 * works on.
 *
 * It is a single function, with every call inlined and every vector split into scalars. Blocks hold
 * instructions, which read values and write registers. It is not in SSA form: any instruction may
 * write any register, so a pass can move edges between blocks freely.
 *
 * A function that cannot go on calls unit_refuse, which does not return. All memory belongs to the
 * unit's arena, so nothing is lost. */
#ifndef COMPILERS_VULKAN_UNIT_H
#define COMPILERS_VULKAN_UNIT_H

#include "operations.h"
#include "translate.h"
#include <setjmp.h>

/* A global or constant pointer is a T_I64. Local and private pointers have types of their own,
 * since Vulkan has no addresses for that memory. They take 8 bytes when stored. */
typedef enum scalar {
    T_VOID,
    T_BOOL,
    T_I8,
    T_I16,
    T_I32,
    T_I64,
    T_F32,
    T_F64,
    T_LOCAL,
    T_PRIVATE,
    SCALAR_COUNT
} scalar;

/* Each is an index into one of the unit's lists, in which 0 stands for none. */
typedef uint32_t value, block_id, region_id;

typedef enum value_kind { REGISTER, CONSTANT, ADDRESS } value_kind;

typedef struct value_info {
    value_kind kind;
    scalar type;
    region_id region; /* that an ADDRESS points into */
    uint64_t bits;    /* of a CONSTANT, zero-extended; or an ADDRESS's offset in its region */
} value_info;

enum { MAX_LANES = 4, MAX_ARGS = 1 + MAX_LANES };

typedef struct instruction {
    struct instruction *next;
    operation op;
    value result;         /* or 0; a LOAD of several lanes also writes the registers after it */
    value args[MAX_ARGS]; /* up to the first 0; an access to memory has its pointer first */
    uint32_t detail;      /* see operations.h */
    uint32_t array;       /* if not 0, the pointer is an index into this one of the unit's arrays */
    uint8_t lanes;        /* the results: 0 or 1, or up to MAX_LANES for a LOAD of global memory */
    bool is_volatile;
    bool relaxed; /* the driver may fuse it with others, or reorder them */
} instruction;

/* With no targets a block ends the kernel. With a condition it goes to the first if that holds. */
typedef struct code_block {
    instruction *first, *last;
    value condition;
    block_id targets[2];
    uint32_t loop_control; /* the source's wish to unroll the loop that starts here */
} code_block;

/* A pointer within a table's contents. */
typedef struct table_pointer {
    uint64_t offset;
    value address;
    struct table_pointer *next;
} table_pointer;

/* The memory of a variable, or of a `local` parameter. A table is a region in global memory, which
 * the kernel only reads. */
typedef struct region {
    scalar space; /* the type of its pointers */
    uint32_t bytes, alignment;
    uint32_t parameter;      /* 1 + the index of a `local` parameter, which has no `bytes` */
    unsigned char *contents; /* of a table */
    table_pointer *pointers;
} region;

/* A variable of the shader, which holds some local or private regions. */
typedef struct memory_array {
    scalar space, element;
    uint32_t bytes;       /* without the parameters */
    uint32_t *parameters; /* the `local` ones that follow those bytes, in order */
    uint32_t parameter_count;
} memory_array;

/* A list that grows in a unit's arena. Adding to it moves its items. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }
/* Appends an item, and gives its index. */
#define LIST_ADD(u, list, item)                                                                    \
    ((list).items =                                                                                \
         unit_grow(u, (list).items, (list).count, &(list).capacity, sizeof *(list).items),         \
     (list).items[(list).count] = (item), (list).count++)

typedef struct unit {
    const vulkan_device *device;
    LIST(value_info) values;
    LIST(code_block) blocks;
    LIST(region) regions;
    LIST(memory_array) arrays;
    LIST(shader_input) inputs;
    block_id entry;
    vulkan_shader shader; /* the result, which the passes fill in */

    block_id current; /* where new instructions go */
    bool relaxed;     /* whether they are */

    arena pool;
    char *spare; /* the unused rest of the arena's newest allocation */
    size_t spare_bytes, total_bytes;
    jmp_buf *escape; /* where unit_refuse goes, with a yoke_status */
    text *why;
} unit;

/* A function, so that working out `id` may add values. */
static inline value_info *info_of(const unit *u, value id) {
    return &u->values.items[id];
}

#define VALUE(u, id) (*info_of(u, id))
#define BLOCK(u, id) ((u)->blocks.items[id])
#define REGION(u, id) ((u)->regions.items[id])
#define EACH_BLOCK(id, u) for (block_id id = 1; (id) < (u)->blocks.count; (id)++)
#define EACH_IN(at, first) for (instruction * (at) = (first); (at); (at) = (at)->next)
#define EACH_INSTRUCTION(at, u) EACH_BLOCK(at##_block, u) EACH_IN(at, BLOCK(u, at##_block).first)
#define EACH_ARG(arg, at)                                                                          \
    for (value * (arg) = (at)->args; (arg) < (at)->args + MAX_ARGS && *(arg); (arg)++)

/* Gives a unit with `device`, `escape` and `why` its empty entry block. Free `pool` at the end. */
void unit_start(unit *u);
__attribute__((noreturn, format(printf, 2, 3))) void unit_refuse(unit *u, const char *format, ...);
/* Zeroed memory that lasts as long as the unit. */
void *unit_allocate(unit *u, size_t count, size_t size);
void *unit_grow(unit *u, void *items, uint32_t count, uint32_t *capacity, size_t size);

value unit_register(unit *u, scalar type);
value unit_constant(unit *u, scalar type, uint64_t bits);
value unit_address(unit *u, scalar type, region_id in, uint64_t offset);
block_id unit_block(unit *u);

/* The value that an instruction gives without running: a constant, an address or one of its own
 * arguments. 0 if there is none. */
value unit_fold(unit *u, const instruction *at, scalar type);
/* Appends the unit as text. */
void unit_print(const unit *u, text *out);

static inline scalar type_of(const unit *u, value of) {
    return VALUE(u, of).type;
}

static inline bool is_constant(const unit *u, value of) {
    return VALUE(u, of).kind == CONSTANT;
}

static inline bool is_float(scalar type) {
    return type == T_F32 || type == T_F64;
}

static inline bool is_pointer(scalar type) {
    return type == T_LOCAL || type == T_PRIVATE;
}

static inline bool is_access(const instruction *at) {
    return at->op == OP_LOAD || at->op == OP_STORE || at->op == OP_ATOMIC;
}

/* What an access reads or writes in each lane. */
static inline scalar accessed_type(const unit *u, const instruction *at) {
    return type_of(u, at->op == OP_STORE ? at->args[1] : at->result);
}

static inline uint32_t bytes_of(scalar type) {
    static const uint8_t bytes[SCALAR_COUNT] = {1, 1, 1, 2, 4, 8, 4, 8, 8, 8};
    return bytes[type];
}

static inline uint32_t bits_of(scalar type) {
    return type == T_BOOL ? 1 : 8 * bytes_of(type);
}

static inline uint64_t ones_of(scalar type) {
    return UINT64_MAX >> (64 - bits_of(type)) % 64;
}

static inline scalar integer_of(uint32_t bytes) {
    return bytes == 1 ? T_I8 : bytes == 2 ? T_I16 : bytes == 4 ? T_I32 : T_I64;
}

/* A constant's value with its sign. */
static inline int64_t signed_value(const unit *u, value of) {
    uint32_t unused = 64 - bits_of(type_of(u, of));
    return (int64_t)(VALUE(u, of).bits << unused) >> unused;
}

/* The largest power of two that divides `offset` and is at most `limit`, itself a power of two. */
static inline uint32_t alignment_at(uint64_t offset, uint32_t limit) {
    return (uint32_t)((offset | limit) & -(offset | limit));
}

static inline uint64_t aligned_up(uint64_t offset, uint64_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

#endif
