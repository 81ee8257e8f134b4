/* Reads the LLVM assembly (IR) that clang prints for OpenCL C before it optimises. That text has
 * one definition, instruction or metadata node on each line. Any other text is safe to read, and
 * gives nothing of use. */
#ifndef COMPILERS_CLANG_IR_H
#define COMPILERS_CLANG_IR_H

#include "common/name_table.h"
#include "common/text.h"

/* What a function does, itself or through those that it calls. */
enum {
    IR_NEEDS_RANGE = 1 << 0, /* asks about the whole launch: get_global_id and its kin */
    IR_SEES_GROUP = 1 << 1,  /* could tell if its group were padded with idle work-items */
    IR_SYNCS = 1 << 2,       /* has a barrier or a fence */
    IR_USES_IMAGES = 1 << 3,
    IR_ASKS_Y = 1 << 4, /* may ask for a work-item's or a group's number along dimension 1 */
    IR_ASKS_Z = 1 << 5
};

typedef enum ir_kind {
    IR_VARIABLE,
    IR_DECLARED, /* a function without a body, such as a built-in */
    IR_STUB,     /* from clang 21 on, a kernel's entry point, which only calls the IR_KERNEL */
    IR_FUNCTION,
    IR_KERNEL
} ir_kind;

typedef struct ir_symbol {
    span name; /* without its @ */
    ir_kind kind;
    size_t line;
    size_t end_line; /* one past its body */
    unsigned traits;
    unsigned alignments; /* the bitwise or of those of its accesses outside private memory */
    bool is_called;
} ir_symbol;

typedef struct ir_module {
    char **lines;
    size_t line_count;
    ir_symbol *symbols; /* in the order of their lines */
    size_t symbol_count;
    const char **nodes; /* the metadata, by number; there are fewer nodes than lines */
    name_table by_name;
} ir_module;

/* Cuts `source` into lines, and indexes them in `pool`. The module starts zeroed. False if memory
 * runs out. */
bool ir_read(ir_module *module, arena *pool, char *source);

ir_symbol *ir_find(const ir_module *module, span name);
/* The first @name in the rest of a line. Its `start` is NULL if there is none. */
span ir_next_name(const char *line);
/* What the user calls a built-in: "exp" for "_Z3expf". */
span ir_plain_name(span name);
/* Appends what the user calls a kernel. */
void ir_kernel_name(const ir_symbol *kernel, text *name);

/* Steps through a list such as "(a, b(c, d))" or "{a, b}", whose opening bracket (or a space) `*at`
 * starts on. After the last item it returns false, with `*at` on the closing bracket. */
bool ir_next_item(const char **at, span *item);

/* What follows `key`, such as " size: ", in a line, outside any string; "" if it is not there. */
const char *ir_field(const char *line, const char *key);
/* The number of the node that a reference such as "!12" names; SIZE_MAX if it is none. */
size_t ir_node_number(const char *reference);
/* The text of that node; "" if it is none. */
const char *ir_node(const ir_module *module, const char *reference);
/* Appends the bytes of the first quoted string in `line`, up to any NUL among them. */
void ir_string(const char *line, text *bytes);
/* Appends "file:line: " for an instruction of the user's source, if it tells. */
void ir_place(const ir_module *module, const char *instruction, text *place);

#endif
