/* Lists of kernel descriptions. */
#include "signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void signatures_free(signature_list *list) {
    for (size_t k = 0; k < list->count; k++) {
        signature *kernel = &list->items[k];
        for (size_t i = 0; i < kernel->param_count; i++) {
            free((char *)kernel->params[i].name);
            free((char *)kernel->params[i].type_name);
        }
        free(kernel->params);
        free(kernel->entry);
        free(kernel->name);
    }
    free(list->items);
    *list = (signature_list){0};
}

signature *signatures_find(const signature_list *list, const char *entry) {
    for (size_t k = 0; k < list->count; k++)
        if (strcmp(list->items[k].entry, entry) == 0)
            return &list->items[k];
    return NULL;
}

signature *signatures_add(signature_list *list, const char *entry, size_t length) {
    char *copy = strndup(entry, length);
    signature *items = copy ? reallocarray(list->items, list->count + 1, sizeof *items) : NULL;
    if (!items) {
        free(copy);
        return NULL;
    }
    list->items = items;
    items[list->count] = (signature){.entry = copy};
    return &items[list->count++];
}

bool signature_add_param(signature *kernel, const yoke_param *param) {
    yoke_param *params = reallocarray(kernel->params, kernel->param_count + 1, sizeof *params);
    if (!params)
        return false;
    kernel->params = params;

    char numbered[32];
    (void)snprintf(numbered, sizeof numbered, "arg%zu", kernel->param_count);
    yoke_param *copy = &params[kernel->param_count++];
    *copy = *param;
    copy->struct_size = sizeof *copy;
    copy->name = strdup(param->name ? param->name : numbered);
    copy->type_name = strdup(param->type_name);
    return copy->name && copy->type_name;
}

bool signature_add_bytes(signature *kernel, uint32_t size) {
    char type_name[32];
    yoke_param param = {.type_name = type_name, .kind = YOKE_PARAM_VALUE, .width = 1, .size = size};
    if (size == 1 || size == 2 || size == 4 || size == 8) {
        (void)snprintf(type_name, sizeof type_name, "b%u", size * 8);
    } else {
        (void)snprintf(type_name, sizeof type_name, "struct(%u)", size);
        param.type = YOKE_STRUCT(size);
    }
    if (size == 8) {
        param.kind = YOKE_PARAM_WORD;
        param.access = YOKE_READ_WRITE;
    }
    return signature_add_param(kernel, &param);
}

static signature *duplicate(signature_list *list, signature original) {
    signature *copy = signatures_add(list, original.entry, strlen(original.entry));
    if (!copy)
        return NULL;
    memcpy(copy->required_group, original.required_group, sizeof copy->required_group);
    for (size_t i = 0; i < original.param_count; i++)
        if (!signature_add_param(copy, &original.params[i]))
            return NULL;
    return copy;
}

static bool has_name(const signature_list *list, const char *name) {
    for (size_t k = 0; k < list->count; k++)
        if (list->items[k].name && strcmp(list->items[k].name, name) == 0)
            return true;
    return false;
}

bool signatures_alias(signature_list *list, const char *entry, const char *name) {
    signature *kernel = signatures_find(list, entry);
    if (!kernel || has_name(list, name))
        return true;
    if (kernel->name)
        kernel = duplicate(list, *kernel);
    if (!kernel)
        return false;
    kernel->name = strdup(name);
    return kernel->name != NULL;
}

static bool is_ambiguous(const signature_list *list, const signature *kernel, const char *name) {
    char other[MANGLED_NAME_MAX];
    for (size_t k = 0; k < list->count; k++) {
        const char *entry = list->items[k].entry;
        if (&list->items[k] != kernel &&
            strcmp(mangled_plain_name(entry, other) ? other : entry, name) == 0)
            return true;
    }
    return false;
}

bool signatures_name(signature_list *list) {
    for (size_t k = 0; k < list->count; k++) {
        signature *kernel = &list->items[k];
        if (kernel->name)
            continue;
        char plain[MANGLED_NAME_MAX];
        bool usable =
            mangled_plain_name(kernel->entry, plain) && !is_ambiguous(list, kernel, plain);
        kernel->name = strdup(usable ? plain : kernel->entry);
        if (!kernel->name)
            return false;
    }
    return true;
}
