/* Reads the LLVM assembly that clang prints before it optimises: one definition, instruction or
 * metadata node a line. Any other text is safe to read, and gives nothing of use. */
#ifndef CLC_IR_H
#define CLC_IR_H

#include "text.h"

#include <stdint.h>

/* What a function does, itself or through those that it calls. */
enum {
    IR_NEEDS_RANGE = 1 << 0, /* asks what only the launch's clc_range tells */
    IR_SEES_GROUP = 1 << 1,  /* could tell if its group were padded */
    IR_SYNCS = 1 << 2,       /* has a barrier or a fence */
    IR_USES_IMAGES = 1 << 3
};

typedef enum ir_kind { IR_VARIABLE, IR_DECLARED, IR_FUNCTION, IR_KERNEL } ir_kind;

typedef struct ir_symbol {
    clc_span name; /* without its @ */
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
    ir_symbol **by_name;
    size_t symbol_count;
    const char **nodes; /* by number; there are fewer than lines */
} ir_module;

/* Cuts `text` into lines in place, and keeps pointers into it. False if memory runs out; the
 * module is to be freed either way. */
bool clc_ir_read(char *text, ir_module *module);
void clc_ir_free(ir_module *module);

ir_symbol *clc_ir_symbol(const ir_module *module, clc_span name);
/* The first @name in the rest of a line. Its `start` is NULL if there is none. */
clc_span clc_ir_next_name(const char *text);
/* What the user calls a symbol: "exp" for "_Z3expf". */
clc_span clc_ir_plain_name(clc_span name);

/* Steps through a list such as "(a, b(c, d))" or "{a, b}", whose opening bracket (or a space) `*at`
 * starts on. After the last item it returns false, with `*at` on the closing bracket. */
bool clc_ir_next_item(const char **at, clc_span *item);

/* What follows `key`, such as " size: ", in a line, outside any string; "" if it is not there. */
const char *clc_ir_field(const char *line, const char *key);
/* The text of the node that a reference such as "!12" names; "" if it is none. */
const char *clc_ir_node(const ir_module *module, const char *reference);
/* Appends the bytes of the first quoted string in `text`, up to any NUL among them. */
void clc_ir_string(const char *text, clc_text *bytes);
/* Appends "file:line: " for an instruction of the user's source, if it tells. */
void clc_ir_place(const ir_module *module, const char *instruction, clc_text *place);

#endif
