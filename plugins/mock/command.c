/* Makes commands. Each is a copy of what the core asked for, checked against plugin.h's rules, and
 * holds a reference to the memory and the program that it uses. */
#include "mock.h"

static size_t padded(size_t bytes) {
    return (bytes + 15) / 16 * 16;
}

command *command_new(command_kind kind, const yoke_plugin_launch *launch) {
    size_t used = padded(sizeof(command) + launch->arg_count * sizeof(yoke_plugin_arg));
    size_t size = used;
    for (size_t i = 0; i < launch->arg_count; i++)
        if (launch->args[i].kind == YOKE_PARAM_VALUE)
            size += padded(launch->args[i].length);
    command *self = calloc(1, size);
    if (!self)
        return NULL;
    self->kind = kind;
    sized_read(&self->launch, sizeof self->launch, launch, 0);
    self->launch.args = self->args;
    if (launch->kernel)
        launch->kernel->program->references++;
    for (size_t i = 0; i < launch->arg_count; i++) {
        yoke_plugin_arg *arg = &self->args[i];
        *arg = launch->args[i];
        if (arg->kind != YOKE_PARAM_BUFFER || arg->length == 0)
            arg->memory = NULL;
        if (arg->memory)
            arg->memory->references++;
        if (arg->kind == YOKE_PARAM_VALUE) {
            arg->value = memcpy((char *)self + used, arg->value, arg->length);
            used += padded(arg->length);
        }
    }
    return self;
}

void fence_drop(yoke_plugin_fence *fence) {
    if (--fence->references == 0)
        free(fence);
}

void command_free(command *first) {
    while (first) {
        command *self = first;
        first = self->next;
        for (size_t i = 0; i < self->launch.arg_count; i++)
            if (self->args[i].memory)
                memory_drop(self->args[i].memory);
        if (self->launch.kernel)
            program_drop(self->launch.kernel->program);
        if (self->fence)
            fence_drop(self->fence);
        free(self);
    }
}

static yoke_status check_geometry(yoke_plugin_device *device, const yoke_plugin_launch *given) {
    yoke_plugin_launch whole;
    sized_read(&whole, sizeof whole, given, 0);
    const yoke_plugin_launch *launch = &whole;
    const yoke_plugin_kernel_info *info = launch->kernel->info;
    if (launch->dims < 1 || launch->dims > 3)
        return violation(device, "%s has %" PRIu32 " dimensions", info->name, launch->dims);
    bool picks = launch->group[0] == 0 && (info->flags & YOKE_KERNEL_PICKS_GROUP);
    uint64_t room = info->max_group_items ? info->max_group_items : device->info->max_group_items;
    for (uint32_t d = 0; d < 3; d++) {
        uint64_t size = launch->size[d];
        uint64_t group = picks ? 1 : launch->group[d];
        bool fits = size && group && group <= room &&
                    (size % group == 0 || (info->flags & YOKE_KERNEL_MASKS));
        if (!fits || (d >= launch->dims && (size != 1 || group != 1 || launch->offset[d])))
            return violation(device, "%s has size %" PRIu64 " and group %" PRIu64 " along %c",
                             info->name, size, group, "xyz"[d]);
        if (launch->cluster[0] && (!launch->cluster[d] || size / group % launch->cluster[d]))
            return violation(device, "%s has a cluster that does not divide its groups",
                             info->name);
        room /= group;
    }
    if ((launch->flags && !(info->flags & YOKE_KERNEL_TAKES_COOPERATIVE)) ||
        (launch->cluster[0] && !(info->flags & YOKE_KERNEL_TAKES_CLUSTER)))
        return violation(device, "%s is cooperative or in clusters, and cannot be", info->name);
    return YOKE_OK;
}

static yoke_status check_arg(yoke_plugin_device *device, const char *kernel,
                             const yoke_param *param, const yoke_plugin_arg *arg) {
    bool is_image =
        arg->kind == YOKE_PARAM_BUFFER && (param->flags & (YOKE_PARAM_2D | YOKE_PARAM_3D));
    yoke_param_kind wanted = is_image                            ? YOKE_PARAM_BUFFER
                             : param->kind == YOKE_PARAM_SAMPLER ? YOKE_PARAM_VALUE
                                                                 : param->kind;
    if (arg->kind == YOKE_PARAM_BUFFER && arg->memory &&
        (arg->memory->image.dims != 0) != (is_image && !(param->flags & YOKE_PARAM_FLAT)))
        return violation(device, "%s: parameter '%s' confuses an image and a buffer", kernel,
                         param->name);
    if (arg->kind != wanted && param->kind != YOKE_PARAM_WORD)
        return violation(device, "%s: parameter '%s' gets the wrong kind", kernel, param->name);
    if (arg->kind == YOKE_PARAM_VALUE &&
        (param->size ? arg->length != param->size : arg->length > YOKE_MAX_VALUE_BYTES))
        return violation(device, "%s: parameter '%s' gets %" PRIu64 " bytes", kernel, param->name,
                         arg->length);
    if (arg->kind == YOKE_PARAM_LOCAL && arg->length > device->info->local_bytes)
        return violation(device, "%s: parameter '%s' gets %" PRIu64 " bytes of local memory",
                         kernel, param->name, arg->length);
    if (arg->kind != YOKE_PARAM_BUFFER || arg->length == 0)
        return YOKE_OK;
    TRY(memory_check(device, arg, kernel));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): memory_check refuses NULL */
    uintptr_t address = (uintptr_t)arg->memory->data + arg->offset;
    if (arg->offset % device->info->offset_alignment ||
        (param->alignment && address % param->alignment))
        return violation(device, "%s: parameter '%s' gets the misaligned offset %" PRIu64, kernel,
                         param->name, arg->offset);
    return YOKE_OK;
}

static yoke_status command_from_fill(yoke_plugin_device *device, const yoke_plugin_launch *fill,
                                     command **made) {
    const yoke_plugin_arg *args = fill->args;
    if (fill->arg_count != 2 || args[1].length != 4 || (args[0].offset | args[0].length) % 4)
        return violation(device, "a fill in a graph is not of whole words");
    TRY(memory_check(device, args, "fill"));
    *made = command_new(COMMAND_FILL, fill);
    return *made ? YOKE_OK : NO_MEMORY(device);
}

yoke_status command_from_launch(yoke_plugin_device *device, const yoke_plugin_launch *launch,
                                command **made) {
    const yoke_plugin_kernel *kernel = launch->kernel;
    if (!kernel)
        return command_from_fill(device, launch, made);
    const char *name = kernel->info->name;
    if (kernel->program->device != device || kernel->program->unloaded)
        return violation(device, "%s is not loaded on this device", name);
    if (launch->arg_count != kernel->info->param_count || launch->arg_count > YOKE_MAX_PARAMS)
        return violation(device, "%s gets %" PRIu32 " arguments", name, launch->arg_count);
    TRY(check_geometry(device, launch));
    for (size_t i = 0; i < launch->arg_count; i++)
        TRY(check_arg(device, name, &kernel->params[i], &launch->args[i]));
    *made = command_new(COMMAND_LAUNCH, launch);
    return *made ? YOKE_OK : NO_MEMORY(device);
}
