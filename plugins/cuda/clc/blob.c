/* A blob is a header, then each kernel followed by its parameters, then padding and the image.
 * Each record is followed by its two strings. The cache's key keeps other versions' blobs away. */
#include "blob.h"
#include "clang.h"

#include <stdlib.h>
#include <string.h>

enum { IMAGE_ALIGNMENT = 16 };

typedef struct header {
    uint32_t head_bytes, kernel_count, param_count;
} header;

typedef struct kernel_record {
    uint32_t flags, param_count;
    uint64_t required_group[3];
} kernel_record;

typedef struct param_record {
    uint32_t kind, access, type, width, size, alignment;
} param_record;

void clc_blob_begin(clc_text *head) {
    clc_text_add(head, &(header){0}, sizeof(header));
}

void clc_blob_add(clc_text *head, const yoke_plugin_kernel_info *kernel) {
    kernel_record record = {.flags = kernel->flags, .param_count = (uint32_t)kernel->param_count};
    memcpy(record.required_group, kernel->required_group, sizeof record.required_group);
    clc_text_add(head, &record, sizeof record);
    CLC_WORDS(head, kernel->name, kernel->problem ? kernel->problem : "");
    for (size_t i = 0; i < kernel->param_count; i++) {
        const yoke_param *param = &kernel->params[i];
        param_record fields = {param->kind,  param->access, param->type,
                               param->width, param->size,   (uint32_t)param->alignment};
        clc_text_add(head, &fields, sizeof fields);
        CLC_WORDS(head, param->name, param->type_name);
    }
    if (head->failed)
        return;
    header *counts = (header *)head->data;
    counts->kernel_count++;
    counts->param_count += record.param_count;
}

void clc_blob_end(clc_text *head) {
    clc_text_add(head, (char[IMAGE_ALIGNMENT]){0}, -head->size % IMAGE_ALIGNMENT);
    if (!head->failed)
        ((header *)head->data)->head_bytes = (uint32_t)head->size;
}

typedef struct reader {
    const char *at;
    const char *end;
} reader;

static bool take(reader *from, void *record, size_t size, const char **first, const char **second) {
    if ((size_t)(from->end - from->at) < size)
        return false;
    memcpy(record, from->at, size);
    from->at += size;
    const char **strings[] = {first, second};
    for (int i = 0; i < 2; i++) {
        const char *nul = memchr(from->at, '\0', (size_t)(from->end - from->at));
        if (!nul)
            return false;
        *strings[i] = from->at;
        from->at = nul + 1;
    }
    return true;
}

static bool take_param(reader *from, yoke_param *param) {
    param_record record;
    if (!take(from, &record, sizeof record, &param->name, &param->type_name))
        return false;
    param->struct_size = sizeof *param;
    param->kind = record.kind;
    param->access = record.access;
    param->type = record.type;
    param->width = record.width;
    param->size = record.size;
    param->alignment = record.alignment;
    return true;
}

static bool take_kernel(reader *from, yoke_plugin_kernel_info *kernel, yoke_param *params,
                        size_t params_left) {
    kernel_record record;
    if (!take(from, &record, sizeof record, &kernel->name, &kernel->problem) ||
        record.param_count > params_left || record.param_count > YOKE_MAX_PARAMS)
        return false;
    kernel->struct_size = sizeof *kernel;
    kernel->flags = record.flags;
    kernel->params = params;
    kernel->param_count = record.param_count;
    memcpy(kernel->required_group, record.required_group, sizeof record.required_group);
    if (!*kernel->problem)
        kernel->problem = NULL;
    for (size_t i = 0; i < kernel->param_count; i++)
        if (!take_param(from, &params[i]))
            return false;
    return true;
}

static yoke_status damaged(const yoke_host *host, clc_program *program) {
    clc_program_free(program);
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "the compiled OpenCL C program is damaged");
}

yoke_status clc_program_read(const yoke_host *host, const void *blob, size_t size,
                             clc_program *program) {
    *program = (clc_program){0};
    header counts = {0};
    if (size >= sizeof counts)
        memcpy(&counts, blob, sizeof counts);
    if (counts.head_bytes < sizeof counts || counts.head_bytes > size ||
        counts.kernel_count > counts.head_bytes / sizeof(kernel_record) ||
        counts.param_count > counts.head_bytes / sizeof(param_record))
        return damaged(host, program);

    program->storage = calloc(1, counts.kernel_count * sizeof(yoke_plugin_kernel_info) +
                                     counts.param_count * sizeof(yoke_param) + counts.head_bytes);
    if (!program->storage)
        return clc_no_memory(host);
    program->kernels = program->storage;
    yoke_param *params = (yoke_param *)(program->kernels + counts.kernel_count);
    yoke_param *params_end = params + counts.param_count;
    const char *head = memcpy(params_end, blob, counts.head_bytes);
    reader from = {head + sizeof counts, head + counts.head_bytes};
    for (size_t i = 0; i < counts.kernel_count; i++) {
        if (!take_kernel(&from, &program->kernels[i], params, (size_t)(params_end - params)))
            return damaged(host, program);
        params += program->kernels[i].param_count;
    }
    program->kernel_count = counts.kernel_count;
    program->image = (const char *)blob + counts.head_bytes;
    program->image_size = size - counts.head_bytes;
    return YOKE_OK;
}

void clc_program_free(clc_program *program) {
    free(program->storage);
    *program = (clc_program){0};
}
