#include "contract.h"

#include "sized.h"
#include "words.h"

#define USUAL_GROUP_ITEMS 256

const char *contract_missing_operation(const yoke_plugin_ops *ops) {
#define NEED(name)                                                                                 \
    { #name, ops->name != NULL }
    const struct {
        const char *name;
        bool present;
    } required[] = {
        NEED(open),       NEED(close),    NEED(device_open),   NEED(device_close),
        NEED(load),       NEED(unload),   NEED(memory_create), NEED(memory_destroy),
        NEED(upload),     NEED(download), NEED(queue_create),  NEED(queue_destroy),
        NEED(launch),     NEED(flush),    NEED(fence_create),  NEED(fence_destroy),
        NEED(fence_wait),
    };
#undef NEED
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (!required[i].present)
            return required[i].name;
    return NULL;
}

void contract_read_device(const yoke_plugin *plugin, const yoke_device_info *list, size_t index,
                          yoke_device_info *info) {
    sized_read(info, sizeof *info, list, index);
    info->backend = plugin->name;
    info->index = (uint32_t)index;
    if (!info->languages)
        info->languages = plugin->languages;
    if (!info->max_allocation_bytes)
        info->max_allocation_bytes = info->memory_bytes;
    if (!info->max_group_items)
        info->max_group_items = USUAL_GROUP_ITEMS;
    for (size_t i = 0; i < COUNT_OF(info->max_group); i++)
        if (!info->max_group[i])
            info->max_group[i] = info->max_group_items;
}
