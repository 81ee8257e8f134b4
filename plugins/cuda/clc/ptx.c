#include "ptx.h"

#include <stdio.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"

/* Before version 19, LLVM drops the mask from the count of a 64-bit rotation, also of one that the
 * source spells with shifts, and then rotates with shifts that need it. */
static void mask_rotations(const char *ptx, clc_text *out) {
    for (const char *found; (found = strstr(ptx, ".reg .u32 %amt2;"));) {
        found += strlen(".reg .u32 %amt2;");
        clc_text_add(out, ptx, (size_t)(found - ptx));
        char shift[8];
        char value[32];
        char count[32];
        int length = 0;
        (void)sscanf(found, " %7s %%lhs, %31[^,], %31[^;]; sub.u32 %%amt2, 64, %*[^;];%n", shift,
                     value, count, &length);
        if (length)
            clc_text_print(out,
                           "\n\tand.b32 \t%%amt2, %s, 63;\n\t%s \t%%lhs, %s, %%amt2;"
                           "\n\tsub.u32 \t%%amt2, 64, %%amt2;",
                           count, shift, value);
        ptx = found + length;
    }
    clc_text_add(out, ptx, strlen(ptx));
}

static void move_constants(const char *ptx, clc_text *out) {
    for (const char *found; (found = strstr(ptx, ".const"));) {
        const char *after = found + strlen(".const");
        bool is_load = found - ptx >= 2 && clc_starts(found - 2, "ld");
        clc_text_add(out, ptx, (size_t)(found - ptx));
        clc_text_print(out, "%s",
                       strspn(after, NAME_LETTERS) ? ".const"
                       : is_load                   ? ".global.nc"
                                                   : ".global");
        ptx = after;
    }
    clc_text_add(out, ptx, strlen(ptx));
}

void clc_ptx_mend(const char *ptx, clc_text *out) {
    clc_text masked = {0};
    mask_rotations(ptx, &masked);
    out->failed |= masked.failed;
    if (!masked.failed)
        move_constants(masked.data, out);
    clc_text_free(&masked);
}

/* It ends the line, but for an array's bounds and a semicolon. */
static clc_span declared_name(clc_span line) {
    const char *end = line.start + line.length;
    if (end[-1] == ';')
        end = line.start + strcspn(line.start, "[;");
    const char *start = end;
    while (start > line.start && strchr(NAME_LETTERS, start[-1]))
        start--;
    return clc_span_between(start, end);
}

static const char *first_use(const ir_module *module, const ir_symbol *symbol) {
    for (size_t i = 0; symbol && i < module->line_count; i++) {
        const char *line = module->lines[i];
        for (clc_span name; module->lines[i][0] == ' ' && (name = clc_ir_next_name(line)).start;) {
            if (clc_ir_symbol(module, name) == symbol)
                return module->lines[i];
            line = name.start + name.length;
        }
    }
    return "";
}

void clc_ptx_check(const char *ptx, const ir_module *module, clc_text *errors) {
    while ((ptx = strstr(ptx, "\n.extern "))) {
        ptx++;
        clc_span name = declared_name(clc_span_between(ptx, strchrnul(ptx, '\n')));
        if (clc_span_is(name, "vprintf") || clc_span_is(name, "yoke_shared"))
            continue;
        clc_span plain = clc_ir_plain_name(name);
        clc_ir_place(module, first_use(module, clc_ir_symbol(module, name)), errors);
        clc_text_print(errors, "error: '%.*s' is used but not defined", CLC_SPAN(plain));
        if (plain.start != name.start)
            clc_text_print(errors,
                           " (%.*s); the cuda backend has the built-ins of OpenCL C 1.2, and "
                           "backend = opencl may have more",
                           CLC_SPAN(name));
        clc_text_print(errors, "\n");
    }
}
