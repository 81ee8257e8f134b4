#include "signature.h"

#include "blob.h"
#include "failure.h"
#include "layout.h"
#include <stdlib.h>
#include <string.h>

enum { CODE_ALIGNMENT = 16 };

/* Makes room for one more element. An array's capacity is its count rounded up to a power of 2. */
static void *grow(void *items, size_t count, size_t size) {
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? reallocarray(items, count ? 2 * count : 1, size) : items;
}

signature *signatures_add(signature_list *list, const char *entry, size_t length) {
    const char *copy = arena_bytes(&list->pool, entry, length);
    signature *items = copy ? grow(list->items, list->count, sizeof *items) : NULL;
    if (!items)
        return NULL;
    list->items = items;
    items[list->count] = (signature){.entry = copy};
    return &items[list->count++];
}

bool signatures_add_param(signature_list *list, signature *kernel, const yoke_param *param) {
    yoke_param copy = *param;
    copy.struct_size = sizeof copy;
    copy.name = param->name ? arena_copy(&list->pool, param->name)
                            : arena_format(&list->pool, "arg%zu", kernel->param_count);
    copy.type_name = arena_copy(&list->pool, param->type_name ? param->type_name : "");
    if (!copy.name || !copy.type_name || !layout_copy(&list->pool, param->layout, &copy.layout))
        return false;
    yoke_param *params = grow(kernel->params, kernel->param_count, sizeof copy);
    if (!params)
        return false;
    kernel->params = params;
    params[kernel->param_count++] = copy;
    return true;
}

signature *signatures_find(const signature_list *list, const char *entry) {
    for (size_t k = 0; k < list->count; k++)
        if (strcmp(list->items[k].entry, entry) == 0)
            return &list->items[k];
    return NULL;
}

yoke_plugin_kernel_info *signatures_describe(signature_list *list) {
    yoke_plugin_kernel_info *infos = arena_array(&list->pool, list->count, sizeof *infos);
    for (size_t k = 0; infos && k < list->count; k++) {
        const signature *kernel = &list->items[k];
        infos[k] = (yoke_plugin_kernel_info){.struct_size = sizeof *infos,
                                             .name = kernel->name ? kernel->name : kernel->entry,
                                             .params = kernel->params,
                                             .param_count = kernel->param_count,
                                             .flags = kernel->flags,
                                             .problem = kernel->problem};
        memcpy(infos[k].required_group, kernel->required_group, sizeof kernel->required_group);
    }
    return infos;
}

void signatures_free(signature_list *list) {
    for (size_t k = 0; k < list->count; k++)
        free(list->items[k].params);
    free(list->items);
    arena_free(&list->pool);
    *list = (signature_list){0};
}

static void put_param(text *blob, const yoke_param *param) {
    blob_put_string(blob, param->name);
    blob_put_string(blob, param->type_name);
    blob_put_number(blob, param->kind);
    blob_put_number(blob, param->access);
    blob_put_number(blob, param->type);
    blob_put_number(blob, param->width);
    blob_put_number(blob, param->size);
    blob_put_number(blob, param->flags);
    blob_put_number(blob, param->alignment);
    blob_put_number(blob, param->min_bytes);
    layout_put(blob, param->layout);
}

static bool take_param(blob_reader *from, signature_list *list, signature *kernel) {
    yoke_param param = {0};
    param.name = blob_take_string(from);
    param.type_name = blob_take_string(from);
    param.kind = (yoke_param_kind)blob_take_number(from);
    param.access = (yoke_access)blob_take_number(from);
    param.type = (yoke_type)blob_take_number(from);
    param.width = (uint32_t)blob_take_number(from);
    param.size = (uint32_t)blob_take_number(from);
    param.flags = (uint32_t)blob_take_number(from);
    param.alignment = blob_take_number(from);
    param.min_bytes = blob_take_number(from);
    arena scratch = {0};
    bool is_whole =
        layout_take(from, &scratch, &param.layout) && signatures_add_param(list, kernel, &param);
    arena_free(&scratch);
    return is_whole;
}

static void put_kernel(text *blob, const signature *kernel) {
    blob_put_string(blob, kernel->entry);
    blob_put_string(blob, kernel->name);
    blob_put_string(blob, kernel->problem);
    blob_put_number(blob, kernel->flags);
    blob_put_number(blob, kernel->private_bytes);
    for (int d = 0; d < 3; d++)
        blob_put_number(blob, kernel->required_group[d]);
    blob_put_number(blob, kernel->param_count);
    for (size_t i = 0; i < kernel->param_count; i++)
        put_param(blob, &kernel->params[i]);
}

static bool take_optional_string(blob_reader *from, arena *pool, const char **copy) {
    const char *string = blob_take_string(from);
    *copy = string ? arena_copy(pool, string) : NULL;
    return *copy || !string;
}

static bool take_kernel(blob_reader *from, signature_list *list) {
    const char *entry = blob_take_string(from);
    from->failed |= !entry;
    signature *kernel = entry ? signatures_add(list, entry, strlen(entry)) : NULL;
    if (!kernel || !take_optional_string(from, &list->pool, &kernel->name) ||
        !take_optional_string(from, &list->pool, &kernel->problem))
        return false;
    kernel->flags = (uint32_t)blob_take_number(from);
    kernel->private_bytes = blob_take_number(from);
    for (int d = 0; d < 3; d++)
        kernel->required_group[d] = blob_take_number(from);
    for (size_t left = blob_take_count(from); left > 0; left--)
        if (!take_param(from, list, kernel))
            return false;
    return true;
}

void signatures_write(const signature_list *list, text *blob) {
    blob_put_number(blob, list->note);
    blob_put_number(blob, list->count);
    for (size_t k = 0; k < list->count; k++)
        put_kernel(blob, &list->items[k]);
    text_append(blob, (char[CODE_ALIGNMENT]){0}, -blob->size % CODE_ALIGNMENT);
}

yoke_status signatures_read(const yoke_host *host, signature_list *list, const void **blob,
                            size_t *size) {
    blob_reader from = {.at = *blob, .left = *size};
    list->note = blob_take_number(&from);
    bool is_whole = true;
    for (size_t left = blob_take_count(&from); left > 0 && is_whole; left--)
        is_whole = take_kernel(&from, list);
    if (is_whole)
        (void)blob_take(&from, -(*size - from.left) % CODE_ALIGNMENT);
    if (from.failed)
        return host->fail(YOKE_ERROR_BUILD, 0, "the compiled program is damaged");
    if (!is_whole)
        return host_out_of_memory(host);
    *blob = from.at;
    *size = from.left;
    return YOKE_OK;
}
