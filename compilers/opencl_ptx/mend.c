/* The last changes to the PTX that clang writes, and the last check of it. */
#include "steps.h"

#include "common/words.h"
#include <inttypes.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"

/* Before version 19, LLVM drops the mask from the count of a 64-bit rotation, also of one that the
 * source spells with shifts, and then rotates with shifts that need it. */
static void mask_rotations(const char *ptx, text *out) {
    for (const char *found; (found = strstr(ptx, ".reg .u32 %amt2;"));) {
        found += strlen(".reg .u32 %amt2;");
        text_append(out, ptx, (size_t)(found - ptx));
        char shift[8];
        char value[32];
        char count[32];
        int length = 0;
        (void)sscanf(found, " %7s %%lhs, %31[^,], %31[^;]; sub.u32 %%amt2, 64, %*[^;];%n", shift,
                     value, count, &length);
        if (length)
            text_add(out,
                     "\n\tand.b32 \t%%amt2, %s, 63;\n\t%s \t%%lhs, %s, %%amt2;"
                     "\n\tsub.u32 \t%%amt2, 64, %%amt2;",
                     count, shift, value);
        ptx = found + length;
    }
    text_put(out, ptx);
}

/* Makes all constant memory global: a __constant parameter is an ordinary buffer, and one pointer
 * may hold either that or a program-scope constant. */
static void move_constants(const char *ptx, text *out) {
    for (const char *found; (found = strstr(ptx, ".const"));) {
        const char *after = found + strlen(".const");
        bool is_load = found - ptx >= 2 && text_starts(found - 2, "ld");
        text_append(out, ptx, (size_t)(found - ptx));
        text_add(out, "%s",
                 strspn(after, NAME_LETTERS) ? ".const"
                 : is_load                   ? ".global.nc"
                                             : ".global");
        ptx = after;
    }
    text_put(out, ptx);
}

/* CUDA C cannot state a group's exact size, so it is added here. The entries are in the kernels'
 * order. */
static bool require_groups(const char *ptx, const signature_list *kernels, text *out) {
    for (size_t k = 0; k < kernels->count; k++) {
        const signature *kernel = &kernels->items[k];
        if (kernel->problem)
            continue;
        const char *entry = strstr(ptx, ".entry ");
        const char *name = entry ? entry + strlen(".entry ") : "";
        const char *end = strchr(name, ')');
        if (!end || !span_is((span){name, (int)strcspn(name, "(")}, kernel->entry))
            return false;
        text_append(out, ptx, (size_t)(end + 1 - ptx));
        ptx = end + 1;
        const uint64_t *group = kernel->required_group;
        if (group[0])
            text_add(out, "\n.reqntid %" PRIu64 ", %" PRIu64 ", %" PRIu64, group[0], group[1],
                     group[2]);
    }
    text_put(out, ptx);
    return true;
}

bool mend_ptx(const char *ptx, const signature_list *kernels, text *mended) {
    text grouped = {0};
    text masked = {0};
    bool has_entries = require_groups(ptx, kernels, &grouped);
    mask_rotations(text_string(&grouped), &masked);
    move_constants(text_string(&masked), mended);
    mended->failed |= grouped.failed || masked.failed;
    text_free(&grouped);
    text_free(&masked);
    return has_entries;
}

/* The name that a line of PTX declares: its last word, before any array bounds or semicolon. */
static span declared_name(span line) {
    const char *end = span_end(line);
    if (end[-1] == ';')
        end = line.start + strcspn(line.start, "[;");
    const char *start = end;
    while (start > line.start && strchr(NAME_LETTERS, start[-1]))
        start--;
    return span_between(start, end);
}

static const char *first_use(const ir_module *module, const ir_symbol *symbol) {
    for (size_t i = 0; symbol && i < module->line_count; i++) {
        const char *line = module->lines[i];
        for (span name; module->lines[i][0] == ' ' && (name = ir_next_name(line)).start;) {
            if (ir_find(module, name) == symbol)
                return module->lines[i];
            line = span_end(name);
        }
    }
    return "";
}

void check_undefined(const char *ptx, const ir_module *module, text *errors) {
    while ((ptx = strstr(ptx, "\n.extern "))) {
        ptx++;
        span name = declared_name(span_between(ptx, strchrnul(ptx, '\n')));
        if (span_is(name, "vprintf") || span_is(name, "yoke_shared"))
            continue;
        span plain = ir_plain_name(name);
        ir_place(module, first_use(module, ir_find(module, name)), errors);
        text_add(errors, "error: '%.*s' is used but not defined", SPAN(plain));
        if (plain.start != name.start)
            text_add(errors,
                     " (%.*s); the cuda backend has the built-ins of OpenCL C 1.2, and "
                     "backend = opencl may have more",
                     SPAN(name));
        text_add(errors, "\n");
    }
}
