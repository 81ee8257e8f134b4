/* Public calls that read and set a kernel's attributes, and ask for its occupancy. The core answers
 * for max_group_items and local_bytes, and passes other names on to the plugin. */
#include "program.h"

#include "queue/queue.h"
#include <string.h>

static const char *const own_names[] = {"max_group_items", "local_bytes", NULL};
#define OWN_COUNT (COUNT_OF(own_names) - 1)

const char *attribute_name(yoke_device *device, const yoke_plugin_kernel_info *info, size_t index) {
    if (index < OWN_COUNT)
        return own_names[index];
    if (!device->ops->attribute_name)
        return NULL;
    const char *name;
    for (size_t i = 0; (name = device->ops->attribute_name(device->native, info->kernel, i)); i++)
        if (!words_have(own_names, name) && index-- == OWN_COUNT)
            break;
    return name;
}

static yoke_status unknown(yoke_device *device, const yoke_plugin_kernel_info *info,
                           const char *name) {
    phrase names = {0};
    const char *known;
    for (size_t i = 0; (known = attribute_name(device, info, i)); i++)
        phrase_add(&names, "%s%s", i ? ", " : "", known);
    return error_set(YOKE_ERROR_NOT_FOUND, "%s has no attribute '%s' on %s; it has %s", info->name,
                     name, device->label, names.text);
}

yoke_status attribute_get(yoke_device *device, const yoke_plugin_kernel_info *info,
                          const char *name, int64_t *value) {
    if (words_have(own_names, name)) {
        *value =
            (int64_t)(strcmp(name, own_names[0]) == 0 ? info->max_group_items : info->local_bytes);
        return YOKE_OK;
    }
    yoke_status status = device->ops->attribute_get
                             ? device->ops->attribute_get(device->native, info->kernel, name, value)
                             : YOKE_ERROR_NOT_FOUND;
    return status == YOKE_ERROR_NOT_FOUND ? unknown(device, info, name) : status;
}

static yoke_status attribute_set(yoke_device *device, const yoke_plugin_kernel_info *info,
                                 const char *name, int64_t value) {
    if (device->ops->attribute_set && !words_have(own_names, name)) {
        yoke_status status = device->ops->attribute_set(device->native, info->kernel, name, value);
        if (status != YOKE_ERROR_NOT_FOUND)
            return status;
    }
    TRY(attribute_get(device, info, name, &value));
    return error_set(YOKE_ERROR_UNSUPPORTED, "%s: the attribute '%s' can be read, not set",
                     info->name, name);
}

/* Enters, finds the kernel's build for `device`, and unlocks for a call to the plugin. */
static yoke_status begin(yoke_kernel *kernel, yoke_device *device, const char *call,
                         kernel_target **target) {
    if (!kernel)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: kernel is NULL", call);
    yoke_program *program = (yoke_program *)kernel->program;
    TRY(program_enter(program, &device, call));
    yoke_status status = kernel_target_for(kernel, device, target);
    if (status != YOKE_OK) {
        (void)program_leave(program, status);
        return status;
    }
    context_unlock(device->context);
    return YOKE_OK;
}

static yoke_status end(yoke_kernel *kernel, const kernel_target *target, yoke_status status) {
    context_lock(target->device->context);
    return program_leave((yoke_program *)kernel->program, device_note(target->device, status));
}

yoke_status yoke_kernel_attribute_name(yoke_kernel *kernel, yoke_device *device, size_t index,
                                       const char **name) {
    if (!name)
        return error_null("name");
    kernel_target *target;
    TRY(begin(kernel, device, __func__, &target));
    *name = attribute_name(target->device, &target->info, index);
    return end(
        kernel, target,
        *name ? YOKE_OK
              : error_set(YOKE_ERROR_NOT_FOUND, "%s has no attribute %zu", kernel->name, index));
}

yoke_status yoke_kernel_attribute(yoke_kernel *kernel, yoke_device *device, const char *name,
                                  int64_t *value) {
    if (!name || !value)
        return error_null(name ? "value" : "name");
    kernel_target *target;
    TRY(begin(kernel, device, __func__, &target));
    return end(kernel, target, attribute_get(target->device, &target->info, name, value));
}

yoke_status yoke_kernel_set_attribute(yoke_kernel *kernel, yoke_device *device, const char *name,
                                      int64_t value) {
    if (!name)
        return error_null("name");
    kernel_target *target;
    TRY(begin(kernel, device, __func__, &target));
    device = target->device;
    /* Launches that are held come before the change, and a native graph has the old value in it. */
    context_lock(device->context);
    queues_flush(device);
    context_unlock(device->context);
    yoke_status status = attribute_set(device, &target->info, name, value);
    context_lock(device->context);
    device->generation++;
    return program_leave((yoke_program *)kernel->program, device_note(device, status));
}

static yoke_status occupancy(const kernel_target *target, uint64_t group_items,
                             uint64_t shared_bytes, uint32_t *groups) {
    yoke_device *device = target->device;
    if (group_items == 0 || group_items > target->info.max_group_items)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: a group has 1 to %llu items on %s, not %llu",
                         target->info.name, (unsigned long long)target->info.max_group_items,
                         device->label, (unsigned long long)group_items);
    if (!device->ops->occupancy)
        return error_set(YOKE_ERROR_UNSUPPORTED, "%s: the %s backend does not tell occupancy",
                         target->info.name, device->info.backend);
    return device->ops->occupancy(device->native, target->info.kernel, group_items, shared_bytes,
                                  groups);
}

yoke_status yoke_kernel_occupancy(yoke_kernel *kernel, yoke_device *device, uint64_t group_items,
                                  uint64_t shared_bytes, uint32_t *groups) {
    if (!groups)
        return error_null("groups");
    kernel_target *target;
    TRY(begin(kernel, device, __func__, &target));
    return end(kernel, target, occupancy(target, group_items, shared_bytes, groups));
}
