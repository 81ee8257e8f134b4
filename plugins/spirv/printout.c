#include "printout.h"

#include "compilers/vulkan/printf.h"
#include "device.h"
#include "printer.h"

#include <stdlib.h>
#include <string.h>

#define PRINTOUT_BYTES ((PRINT_WORDS + 2) * sizeof(uint32_t))

/* Makes the buffer unless it is there. The first `zeroed` of its bytes are zeros. */
static yoke_status ensure_buffer(yoke_plugin_device *device, uint64_t bytes, uint64_t zeroed,
                                 yoke_plugin_memory **buffer) {
    void *mapped = NULL;
    yoke_status status = *buffer ? YOKE_OK : memory_create_staging(device, bytes, buffer, &mapped);
    if (mapped)
        memset(mapped, 0, zeroed);
    return status;
}

yoke_status printout_for_shader(yoke_plugin_device *device, printout *self) {
    return ensure_buffer(device, PRINTOUT_BYTES, sizeof(uint32_t), &self->of_shaders);
}

yoke_status printout_for_kernel(yoke_plugin_device *device, printout *self,
                                const vulkan_shader *kernel, uint64_t address) {
    const print_strings *known = self->strings;
    while (known && known->address != address)
        known = known->next;
    if (!known) {
        print_strings *added = arena_array(&self->pool, 1, sizeof *added);
        char *copy = arena_bytes(&self->pool, kernel->tables, kernel->table_bytes);
        if (!added || !copy)
            return host_out_of_memory(device->host);
        *added = (print_strings){self->strings, address, copy, kernel->table_bytes};
        self->strings = added;
    }
    return ensure_buffer(device, sizeof(print_buffer), sizeof(print_buffer), &self->of_kernels);
}

/* The scalars of a record that are still to be printed. */
typedef struct scalars {
    const char *letters;
    const uint32_t *words, *end;
} scalars;

/* Prints the next scalar by `spec`, which is a conversion up to its precision. A number is
 * converted to the kind that `conversion` asks for, where C would misread its bits. */
static void print_scalar(text *line, const char *spec, char conversion, scalars *from) {
    char letter = *from->letters;
    size_t count = strchr("IUF", letter) ? 2 : 1;
    if (!letter || from->words + count > from->end) {
        text_put(line, "(missing)");
        return;
    }
    union {
        uint64_t bits;
        int32_t narrow;
        float single;
        double real;
    } value = {0};
    memcpy(&value, from->words, count * sizeof(uint32_t));
    from->words += count;
    from->letters++;
    bool is_float = letter == 'f' || letter == 'F', wants_float = strchr("aAeEfFgG", conversion);
    bool shows_sign = wants_float || conversion == 'd' || conversion == 'i';
    long long whole = letter == 'i' && shows_sign ? value.narrow : (long long)value.bits;
    double real = letter == 'U' ? (double)value.bits : (double)whole;
    if (is_float)
        real = letter == 'f' ? value.single : value.real;
    char format[32];
    (void)snprintf(format, sizeof format, "%s%s%c", spec, is_float || wants_float ? "" : "ll",
                   is_float && !wants_float ? 'g' : conversion);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    if (is_float || wants_float)
        text_add(line, format, real);
    else
        text_add(line, format, whole);
#pragma GCC diagnostic pop
}

/* Skips a width or a precision of up to three digits. */
static const char *skip_digits(const char *at) {
    return at + smaller(strspn(at, "0123456789"), 3);
}

/* Prints the conversion that starts at `percent`, such as "%8.3v4f", and returns what follows. */
static const char *print_conversion(text *line, const char *percent, scalars *from) {
    const char *at = skip_digits(percent + 1 + smaller(strspn(percent + 1, "-+ #0"), 5));
    if (*at == '.')
        at = skip_digits(at + 1);
    char spec[16];
    (void)snprintf(spec, sizeof spec, "%.*s", (int)(at - percent), percent);
    int lanes = 1;
    if (at[0] == 'v' && at[1] >= '2' && at[1] <= '4') {
        lanes = at[1] - '0';
        at += 2;
    }
    at += strspn(at, "lh");
    if (!*at || !strchr("diouxXaAeEfFgG", *at)) {
        text_put(line, "%");
        return percent + 1 + (percent[1] == '%');
    }
    for (int i = 0; i < lanes; i++) {
        text_put(line, i ? ", " : "");
        print_scalar(line, spec, *at, from);
    }
    /* GL_EXT_debug_printf also spells a 64-bit number %ul. */
    return at + 1 + (at[0] == 'u' && at[1] == 'l' && from->letters[-1] < 'a');
}

/* Each record makes whole lines, as under the validation layer. */
static void print_record(text *lines, const uint32_t *words, uint32_t count) {
    const char *letters = (const char *)(words + 1), *end = (const char *)(words + count);
    const char *format = memchr(letters, 0, (size_t)(end - letters));
    const char *last = format ? memchr(format + 1, 0, (size_t)(end - format - 1)) : NULL;
    if (!last)
        return;
    scalars from = {letters, words + 2 + (size_t)(last - letters) / sizeof *words, words + count};
    for (const char *at = format + 1; *at;) {
        size_t plain = strcspn(at, "%");
        text_append(lines, at, plain);
        at = at[plain] ? print_conversion(lines, at + plain, &from) : at + plain;
    }
    text_put(lines, last[-1] == '\n' ? "" : "\n");
}

/* Each of these two returns whether records were lost. */
static bool format_shaders(text *lines, const uint32_t *words) {
    uint32_t claimed = *words++, end = (uint32_t)smaller(claimed, PRINT_WORDS);
    for (uint32_t at = 0; at < end && words[at] > 0 && words[at] <= end - at; at += words[at])
        print_record(lines, words + at, words[at]);
    return claimed > PRINT_WORDS;
}

static bool format_kernels(text *lines, const printout *self) {
    const print_buffer *buffer = (const void *)self->of_kernels->block.mapped;
    print_records(buffer, self->strings, lines);
    return buffer->asked > PRINT_BUFFER_WORDS;
}

static void print_all(const printout *self) {
    text lines = {0};
    bool lost =
        self->of_shaders && format_shaders(&lines, (const void *)self->of_shaders->block.mapped);
    lost |= self->of_kernels && format_kernels(&lines, self);
    (void)fwrite(text_string(&lines), 1, lines.size, stdout);
    if (lost || lines.failed)
        (void)puts("yoke: the rest of the shaders' output is lost: print less between two waits");
    (void)fflush(stdout);
    text_free(&lines);
}

void printout_finish(yoke_plugin_device *device, printout *self, bool have_ended) {
    if (!self)
        return;
    if (have_ended)
        print_all(self);
    if (self->of_shaders)
        memory_destroy(device, self->of_shaders);
    if (self->of_kernels)
        memory_destroy(device, self->of_kernels);
    arena_free(&self->pool);
    free(self);
}
