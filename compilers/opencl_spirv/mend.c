#include "mend.h"

#include "common/words.h"
#include "opencl_spirv.h"
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* IR writes a float as a double: in decimal, or as its bits in hex. */
static uint64_t real_bits(const char *number, bool is_single, char **end) {
    union {
        uint64_t bits;
        double real;
        float single;
    } value = {0};
    if (text_starts(number, "0x")) {
        value.bits = strtoull(number, end, 16);
    } else {
        locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* which allocates nothing */
        value.real = strtod_l(number, end, plain);
        freelocale(plain);
    }
    if (is_single)
        value.single = (float)value.real;
    return value.bits;
}

/* clang makes as_uchar4(7) a cast of "<1 x i32> <i32 7>", and SPIR-V has no vector of one element.
 * If such a constant starts at `at`, this appends it as a vector of bytes, and returns its end. */
static const char *mend_short_vector(const char *at, text *out) {
    static const struct {
        const char *name;
        unsigned bytes;
    } types[] = {{"i16 ", 2}, {"i32 ", 4}, {"i64 ", 8}, {"float ", 4}, {"double ", 8}};
    const char *element = at + strcspn(at, ">");
    element += text_starts(element, "> <") ? 3 : text_starts(element, "> splat (") ? 9 : 0;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!text_starts(element, types[i].name))
            continue;
        const char *number = element + strlen(types[i].name);
        char *end = NULL;
        uint64_t bits = *element == 'i' ? (uint64_t)strtoll(number, &end, 10)
                                        : real_bits(number, types[i].bytes == 4, &end);
        if (*end != '>' && *end != ')')
            break;
        text_add(out, "<%u x i8> ", types[i].bytes);
        for (unsigned byte = 0; byte < types[i].bytes; byte++)
            text_add(out, "%si8 %u", byte ? ", " : "<", (unsigned)(bits >> 8 * byte & 0xff));
        text_put(out, ">");
        return end + 1;
    }
    return at;
}

bool opencl_spirv_exchanges_floats(span name) {
    return span_find(name, "atomic_compare_exchange_") &&
           (span_find(name, "U7_Atomicf") || span_find(name, "U7_Atomicd"));
}

/* What goes before a mangled name, to keep the writers from taking it for a built-in. */
static const char *prefix_of(const ir_module *module, span name, bool imports_float_exchanges) {
    const ir_symbol *symbol = ir_find(module, name);
    if (symbol && symbol->kind == IR_FUNCTION)
        return OPENCL_SPIRV_OVERLOAD;
    return imports_float_exchanges && opencl_spirv_exchanges_floats(name)
               ? OPENCL_SPIRV_FLOAT_EXCHANGE
               : "";
}

void opencl_spirv_mend(const char *ir, const ir_module *module, bool imports_float_exchanges,
                       text *mended) {
    bool in_string = false, has_sampler_type = strstr(ir, "\n%opencl.sampler_t = type");
    for (const char *at = ir; *at;) {
        size_t plain = 1 + strcspn(at + 1, "\"<!@\n");
        in_string = *at != '\n' && in_string != (*at == '"');
        const char *end =
            !in_string && text_starts(at, "<1 x ") ? mend_short_vector(at, mended) : at;
        /* LLVM drops debug information that has no version. */
        if (!in_string && text_starts(at, "!\"Debug Info Version\"")) {
            text_put(mended, "!\"unused\"");
            end = at + strlen("!\"Debug Info Version\"");
        }
        /* llvm-spirv would give a kernel's sampler a second type, and crash where the two meet. */
        if (!in_string && has_sampler_type && text_starts(at, "!\"sampler_t\"")) {
            text_put(mended, "!\"sampler\"");
            end = at + strlen("!\"sampler_t\"");
        }
        if (!in_string && text_starts(at, "@_Z")) {
            text_add(mended, "@%s", prefix_of(module, ir_next_name(at), imports_float_exchanges));
            end = at + 1;
        }
        if (end == at)
            text_append(mended, at, plain);
        at = end == at ? at + plain : end;
    }
}

/* llvm-spirv gives the functions that it adds, as for a memory order that is no constant, a type of
 * linkage that SPIR-V does not have. It does likewise for a sampler that names no filter. */
void opencl_spirv_mend_module(text *code) {
    enum { HEADER_WORDS = 5, DECORATE = 71, LINKAGE = 41, EXPORT = 0, INTERNAL = 0x7ffffffe };
    enum { CONSTANT_SAMPLER = 45, FILTER_WORD = 5, NEAREST = 0, LINEAR = 1 };
    uint32_t *words = (uint32_t *)(void *)code->data;
    size_t total = code->size / sizeof *words;
    for (size_t at = HEADER_WORDS, count; at < total; at += count) {
        count = words[at] >> 16;
        if (count == 0 || count > total - at)
            return;
        if ((words[at] & 0xffff) == DECORATE && count > 4 && words[at + 2] == LINKAGE &&
            words[at + count - 1] == INTERNAL)
            words[at + count - 1] = EXPORT;
        if ((words[at] & 0xffff) == CONSTANT_SAMPLER && count > FILTER_WORD &&
            words[at + FILTER_WORD] != LINEAR)
            words[at + FILTER_WORD] = NEAREST;
    }
}
