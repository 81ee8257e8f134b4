/* A program's signatures as bytes: native 32-bit numbers, and strings that end with a NUL. */
#include "program.h"

typedef struct reader {
    const char *at;
    size_t left;
    bool is_short;
    bool is_out_of_memory;
} reader;

static void put_number(text *blob, size_t value) {
    uint32_t number = (uint32_t)value;
    text_add(blob, &number, sizeof number);
}

static void put_string(text *blob, const char *string) {
    text_add(blob, string, strlen(string) + 1);
}

void blob_write(text *blob, const yoke_plugin_program *program) {
    put_number(blob, program->alignment);
    put_number(blob, program->kernel_count);
    for (size_t k = 0; k < program->kernel_count; k++) {
        const yoke_plugin_kernel *kernel = &program->kernels[k];
        put_string(blob, kernel->name);
        put_number(blob, kernel->problem != NULL);
        if (kernel->problem)
            put_string(blob, kernel->problem);
        put_number(blob, kernel->param_count);
        for (size_t i = 0; i < kernel->param_count; i++) {
            const yoke_param *param = &kernel->params[i];
            put_string(blob, param->name);
            put_string(blob, param->type_name);
            put_number(blob, param->kind);
            put_number(blob, param->access);
            put_number(blob, param->type);
            put_number(blob, param->width);
            put_number(blob, param->size);
            put_number(blob, param->flags);
            put_number(blob, kernel->bindings[i].is_constant);
        }
    }
}

static const char *take(reader *from, size_t size) {
    from->is_short |= size > from->left;
    if (from->is_short)
        return NULL;
    from->at += size;
    from->left -= size;
    return from->at - size;
}

static uint32_t take_number(reader *from) {
    uint32_t number = 0;
    const char *bytes = take(from, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return number;
}

/* Each counted thing takes a byte at least. */
static uint32_t take_count(reader *from) {
    uint32_t count = take_number(from);
    from->is_short |= count > from->left;
    return from->is_short ? 0 : count;
}

static char *take_string(reader *from) {
    const char *string = take(from, strnlen(from->at, from->left) + 1);
    char *copy = string ? strdup(string) : NULL;
    from->is_out_of_memory |= string && !copy;
    return copy;
}

static void take_kernel(reader *from, yoke_plugin_kernel *kernel) {
    kernel->name = take_string(from);
    if (take_number(from))
        kernel->problem = take_string(from);
    from->is_out_of_memory |= !kernel_reserve(kernel, take_count(from));
    for (size_t i = 0; i < kernel->param_count; i++) {
        yoke_param *param = &kernel->params[i];
        param->name = take_string(from);
        param->type_name = take_string(from);
        param->kind = (yoke_param_kind)take_number(from);
        param->access = (yoke_access)take_number(from);
        param->type = take_number(from);
        param->width = take_number(from);
        param->size = take_number(from);
        param->flags = take_number(from);
        kernel->bindings[i].is_constant = take_number(from);
    }
}

yoke_status blob_read(const yoke_host *host, const char **blob, size_t *size,
                      yoke_plugin_program *program) {
    reader from = {.at = *blob, .left = *size};
    program->alignment = take_number(&from);
    from.is_out_of_memory = !program_reserve(program, take_count(&from));
    for (size_t k = 0; k < program->kernel_count && !from.is_out_of_memory; k++)
        take_kernel(&from, &program->kernels[k]);
    if (from.is_out_of_memory)
        return out_of_memory(host);
    if (from.is_short)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "opencl: a compiled program is damaged");
    *blob = from.at;
    *size = from.left;
    return YOKE_OK;
}
