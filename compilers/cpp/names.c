#include "names.h"

#include "mangled.h"
#include <string.h>

static signature *duplicate(signature_list *list, signature original) {
    signature *copy = signatures_add(list, original.entry, strlen(original.entry));
    if (!copy)
        return NULL;
    copy->flags = original.flags;
    memcpy(copy->required_group, original.required_group, sizeof copy->required_group);
    for (size_t i = 0; i < original.param_count; i++)
        if (!signatures_add_param(list, copy, &original.params[i]))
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
    kernel->name = arena_copy(&list->pool, name);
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
        kernel->name = usable ? arena_copy(&list->pool, plain) : kernel->entry;
        if (!kernel->name)
            return false;
    }
    return true;
}
