/* The types in a compiler's debug information, as a graph of nodes, and the layouts that follow
 * from them. It is the compiler's own account, so it holds through macros, includes, typedefs and
 * templates. cpp/dwarf.c builds the graph from DWARF, and clang/signature.c from LLVM's metadata.
 */
#ifndef COMPILERS_DEBUG_INFO_H
#define COMPILERS_DEBUG_INFO_H

#include "common/layout.h"

/* DWARF's numbers. */
enum {
    DEBUG_ARRAY = 0x01,
    DEBUG_CLASS = 0x02,
    DEBUG_ENUMERATION = 0x04,
    DEBUG_PARAMETER = 0x05,
    DEBUG_MEMBER = 0x0d,
    DEBUG_POINTER = 0x0f,
    DEBUG_REFERENCE = 0x10,
    DEBUG_STRUCT = 0x13,
    DEBUG_FUNCTION_TYPE = 0x15,
    DEBUG_TYPEDEF = 0x16,
    DEBUG_UNION = 0x17,
    DEBUG_BASE_CLASS = 0x1c,
    DEBUG_BOUND = 0x21,
    DEBUG_NUMBER = 0x24,
    DEBUG_CONST = 0x26,
    DEBUG_FUNCTION = 0x2e,
    DEBUG_VOLATILE = 0x35,
    DEBUG_RESTRICT = 0x37,
    DEBUG_ATOMIC = 0x47
};
enum { DEBUG_BOOL = 2, DEBUG_FLOAT = 4, DEBUG_SIGNED = 5, DEBUG_SIGNED_CHAR = 6 };

/* No real chain of typedefs and qualifiers is longer, and a circle must end. */
enum { DEBUG_MAX_CHAIN = 1024 };

typedef struct debug_node debug_node;
struct debug_node {
    unsigned tag;
    unsigned encoding;   /* of a number: DEBUG_FLOAT, ...; any other is unsigned */
    const char *name;    /* NULL if it has none */
    const char *symbol;  /* of a C++ function */
    uint64_t size;       /* in bytes */
    uint64_t count;      /* of a bound: the elements along it */
    uint64_t bit_offset; /* of a member or a base class */
    uint64_t bit_size;   /* of a bit-field; 0 for any other member */
    bool is_vector;      /* an array that is one of OpenCL C's vectors */
    bool is_static;      /* a member that is not stored in the object */
    /* The type that this one is made of: what a member holds or a pointer points to. NULL: void. */
    const debug_node *type;
    /* Of a function with code: where that starts, and the node that describes it, if another. */
    uint64_t address;
    const debug_node *origin;
    const debug_node **children; /* members, bounds or parameters, among others */
    size_t child_count;
};

/* Passes over typedefs and qualifiers. Sets `*alias` to the name of the last typedef, if any. */
const debug_node *debug_resolve(const debug_node *type, const char **alias);
/* For a DEBUG_NUMBER, or a DEBUG_ENUMERATION, which counts as signed; YOKE_UNKNOWN if yoke has no
 * such type. */
yoke_type debug_number_type(const debug_node *number);

/* Lets a language describe the classes that stand for numbers, such as CUDA's float4. It is given a
 * class's layout, and may replace it. */
typedef void debug_class_hook(yoke_layout *layout);

/* Its fields are in `pool`, and its names in the graph. `hook` may be NULL. False when memory runs
 * out. */
bool debug_layout(arena *pool, const debug_node *type, debug_class_hook *hook, yoke_layout *layout);

#endif
