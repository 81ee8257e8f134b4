#include "blob.h"

#include "driver.h"

#include <string.h>

enum { IMAGE_ALIGNMENT = 16 };

typedef struct list_record {
    uint64_t kernel_count, has_more;
} list_record;

/* Followed by its entry and its name, which may be empty. */
typedef struct kernel_record {
    uint64_t param_count, required_group[3];
} kernel_record;

/* Followed by its name and its type's. */
typedef struct param_record {
    uint64_t kind, access, type, width, size, flags, alignment;
} param_record;

typedef struct writer {
    const yoke_plugin_build *build;
    size_t size;
    yoke_status status;
} writer;

static void put(writer *w, const void *data, size_t size) {
    if (w->status == YOKE_OK)
        w->status = w->build->emit(w->build, YOKE_OUTPUT_BLOB, data, size);
    w->size += size;
}

static void put_text(writer *w, const char *text) {
    put(w, text, strlen(text) + 1);
}

static void put_kernel(writer *w, const signature *kernel) {
    kernel_record record = {.param_count = kernel->param_count};
    memcpy(record.required_group, kernel->required_group, sizeof record.required_group);
    put(w, &record, sizeof record);
    put_text(w, kernel->entry);
    put_text(w, kernel->name ? kernel->name : "");
    for (size_t i = 0; i < kernel->param_count; i++) {
        const yoke_param *p = &kernel->params[i];
        param_record param = {p->kind, p->access, p->type,     p->width,
                              p->size, p->flags,  p->alignment};
        put(w, &param, sizeof param);
        put_text(w, p->name);
        put_text(w, p->type_name);
    }
}

static size_t padding_after(size_t size) {
    return IMAGE_ALIGNMENT - size % IMAGE_ALIGNMENT;
}

yoke_status blob_emit_head(const yoke_plugin_build *build, const signature_list *kernels,
                           bool has_more) {
    static const char zeros[IMAGE_ALIGNMENT];
    writer w = {.build = build};
    list_record record = {kernels->count, has_more};
    put(&w, &record, sizeof record);
    for (size_t k = 0; k < kernels->count; k++)
        put_kernel(&w, &kernels->items[k]);
    put(&w, zeros, padding_after(w.size));
    return w.status;
}

typedef struct reader {
    const char *at, *end;
} reader;

static bool get(reader *r, void *data, size_t size) {
    if (size > (size_t)(r->end - r->at))
        return false;
    memcpy(data, r->at, size);
    r->at += size;
    return true;
}

static bool get_text(reader *r, const char **text) {
    const char *end = memchr(r->at, '\0', (size_t)(r->end - r->at));
    if (!end)
        return false;
    *text = r->at;
    r->at = end + 1;
    return true;
}

static yoke_status get_param(reader *r, signature *kernel) {
    param_record record;
    yoke_param param = {0};
    if (!get(r, &record, sizeof record) || !get_text(r, &param.name) ||
        !get_text(r, &param.type_name))
        return YOKE_ERROR_BUILD;
    param.kind = (yoke_param_kind)record.kind;
    param.access = (yoke_access)record.access;
    param.type = (yoke_type)record.type;
    param.width = (uint32_t)record.width;
    param.size = (uint32_t)record.size;
    param.flags = (uint32_t)record.flags;
    param.alignment = record.alignment;
    return signature_add_param(kernel, &param) ? YOKE_OK : YOKE_ERROR_HOST_MEMORY;
}

static yoke_status get_kernel(reader *r, signature_list *kernels) {
    kernel_record record;
    const char *entry = NULL;
    const char *name = NULL;
    if (!get(r, &record, sizeof record) || !get_text(r, &entry) || !get_text(r, &name))
        return YOKE_ERROR_BUILD;
    signature *kernel = signatures_add(kernels, entry, strlen(entry));
    if (kernel && *name)
        kernel->name = strdup(name);
    if (!kernel || (*name && !kernel->name))
        return YOKE_ERROR_HOST_MEMORY;
    memcpy(kernel->required_group, record.required_group, sizeof record.required_group);
    yoke_status status = YOKE_OK;
    for (uint64_t i = 0; i < record.param_count && status == YOKE_OK; i++)
        status = get_param(r, kernel);
    return status;
}

yoke_status blob_read(const yoke_host *host, const void *blob, size_t size,
                      blob_contents *contents) {
    reader r = {blob, (const char *)blob + size};
    list_record record = {0};
    yoke_status status = get(&r, &record, sizeof record) ? YOKE_OK : YOKE_ERROR_BUILD;
    for (uint64_t k = 0; k < record.kernel_count && status == YOKE_OK; k++)
        status = get_kernel(&r, &contents->kernels);
    if (status == YOKE_ERROR_HOST_MEMORY)
        return out_of_memory(host);
    size_t padding = padding_after((size_t)(r.at - (const char *)blob));
    if (status != YOKE_OK || padding >= (size_t)(r.end - r.at))
        return host->fail(YOKE_ERROR_BUILD, 0, "cuda: the compiled program is damaged");
    contents->has_more = record.has_more != 0;
    contents->image = r.at + padding;
    return YOKE_OK;
}
