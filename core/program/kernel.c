/* Finds a program's kernels by name, and makes a kernel_target for each device that one is launched
 * on. Kernels and targets are allocated in the program's arena. */
#include "program.h"

#include "base/abi.h"
#include "common/spelling.h"
#include "fields.h"
#include "signature.h"
#include "tuned.h"
#include <stdlib.h>

#define LISTED_NAMES 40

typedef struct handle {
    yoke_kernel kernel;
    struct handle *next_order; /* the same kernel, with its parameters in another order */
    bool by_name; /* the caller gave the order, so variants are matched by their names */
} handle;

/* What has been given out for one kernel of the home device's module. It lasts as long as the
 * program's handle, so the name is a copy. */
struct given_kernel {
    const char *name;
    handle *handles;
};

/* A layout that yoke_program_layout has given out. */
struct given_layout {
    struct given_layout *next;
    const yoke_layout *original, *layout;
};

/* The caller's order of parameters; NULL `names` means the source's. */
typedef struct order {
    const char *const *names;
    size_t count;
} order;

static void explain_absence(const module *built, const char *name) {
    text message = {0};
    text_add(&message, built->kernel_count ? "; it has "
                                           : ", nor any other (is a function marked as a kernel?)");
    for (size_t i = 0; i < built->kernel_count && i < LISTED_NAMES; i++)
        text_add(&message, "%s%s", i ? ", " : "", built->kernels[i].name);
    if (built->kernel_count > LISTED_NAMES)
        text_add(&message, " and %zu more", built->kernel_count - LISTED_NAMES);
    const char **names = calloc(built->kernel_count + 1, sizeof *names);
    for (size_t i = 0; names && i < built->kernel_count; i++)
        names[i] = built->kernels[i].name;
    const char *nearest = names ? spelling_nearest(name, names, built->kernel_count) : NULL;
    if (nearest)
        text_add(&message, "; did you mean '%s'?", nearest);
    error_format("%s has no kernel '%s'%s", built->sources[0]->name, name, text_string(&message));
    text_free(&message);
    free(names);
}

static yoke_status find_usable(const module *built, const char *name,
                               const yoke_plugin_kernel_info **found) {
    const yoke_plugin_kernel_info *info = module_kernel(built, name);
    if (!info) {
        explain_absence(built, name);
        return YOKE_ERROR_NOT_FOUND;
    }
    if (info->problem)
        return error_set(YOKE_ERROR_UNSUPPORTED, "%s cannot run on %s: %s", name,
                         built->device->label, info->problem);
    *found = info;
    return signature_check_size(YOKE_ERROR_BUILD, name, info->params, info->param_count);
}

static kernel_target *find_target(const yoke_kernel *kernel, const yoke_device *device) {
    kernel_target *target = kernel->targets;
    while (target && target->device != device)
        target = target->next;
    return target;
}

static yoke_status add_target(yoke_kernel *kernel, const module *built, kernel_target **made) {
    const yoke_plugin_kernel_info *info = NULL;
    yoke_status status = find_usable(built, kernel->name, &info);
    if (status == YOKE_ERROR_NOT_FOUND)
        return error_wrap(YOKE_ERROR_BUILD, "the variant for %s differs from that for %s: %s",
                          built->device->label, kernel->home->label, yoke_last_error());
    TRY(status);
    uint16_t slots[YOKE_MAX_PARAMS];
    TRY(variants_match(kernel, ((handle *)kernel)->by_name, built, info, slots));
    arena *memory = &((yoke_program *)kernel->program)->memory;
    kernel_target *target = arena_array(memory, 1, sizeof *target);
    void *kept = arena_bytes(memory, slots, kernel->param_count * sizeof *slots);
    known_number *numbers = arena_array(memory, kernel->param_count, sizeof *numbers);
    tuned_table *tuned = arena_array(memory, 1, sizeof *tuned);
    if (!target || !kept || !numbers || !tuned)
        return error_host_memory();
    tuned->key = built->key;
    tuned->is_cached = built->is_reusable;
    digest_add_string(&tuned->key, kernel->name);
    tuned_load(tuned, built->device->context);
    *target = (kernel_target){.next = kernel->targets,
                              .device = built->device,
                              .info = *info,
                              .slots = kept,
                              .tuned = tuned,
                              .is_host_function = source_is_host(built->sources[0]),
                              .numbers = numbers};
    *made = kernel->targets = target;
    return YOKE_OK;
}

yoke_status kernel_target_for(yoke_kernel *kernel, yoke_device *device, kernel_target **target) {
    *target = find_target(kernel, device);
    if (*target)
        return YOKE_OK;
    module *built;
    TRY(program_module((yoke_program *)kernel->program, device, &built));
    *target = find_target(kernel, device);
    return *target ? YOKE_OK : add_target(kernel, built, target);
}

static yoke_status bad_order(const yoke_plugin_kernel_info *info, const char *fault,
                             const char *name) {
    text signature = {0};
    signature_write(&signature, info->name, info->params, info->param_count);
    error_format("%s: the order %s '%s'; it must name each parameter of %s once", info->name, fault,
                 name, text_string(&signature));
    text_free(&signature);
    return YOKE_ERROR_ARGUMENT;
}

static yoke_status check_order(const yoke_plugin_kernel_info *info, order wanted) {
    bool named[YOKE_MAX_PARAMS] = {false};
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = wanted.names[i] ? wanted.names[i] : "(NULL)";
        size_t index = signature_find(info->params, info->param_count, name);
        if (index == info->param_count || named[index])
            return bad_order(info, index == info->param_count ? "has the unknown" : "repeats",
                             name);
        named[index] = true;
    }
    for (size_t i = 0; i < info->param_count; i++)
        if (!named[i])
            return bad_order(info, "leaves out", info->params[i].name);
    return YOKE_OK;
}

static bool has_order(const handle *self, order wanted) {
    const yoke_kernel *kernel = &self->kernel;
    if (self->by_name != !!wanted.names)
        return false;
    for (size_t i = 0; i < wanted.count; i++)
        if (strcmp(kernel->params[i].name, wanted.names[i]) != 0)
            return false;
    return true;
}

/* The strings and layouts are copied, since the handle outlives the build. */
static yoke_param *copy_params(arena *memory, const yoke_plugin_kernel_info *info, order wanted) {
    yoke_param *params = arena_array(memory, info->param_count, sizeof *params);
    for (size_t i = 0; params && i < info->param_count; i++) {
        size_t from =
            i < wanted.count ? signature_find(info->params, info->param_count, wanted.names[i]) : i;
        params[i] = info->params[from];
        params[i].name = arena_copy(memory, params[i].name);
        params[i].type_name = arena_copy(memory, params[i].type_name);
        if (!params[i].name || !params[i].type_name ||
            !layout_copy(memory, params[i].layout, &params[i].layout))
            return NULL;
    }
    return params;
}

static yoke_status add_kernel(yoke_program *program, const yoke_plugin_kernel_info *info,
                              order wanted, struct given_kernel *given) {
    handle *self = arena_array(&program->memory, 1, sizeof *self);
    yoke_param *params = copy_params(&program->memory, info, wanted);
    if (!self || !params)
        return error_host_memory();
    text signature = {0};
    signature_write(&signature, info->name, params, info->param_count);
    self->by_name = wanted.names;
    self->kernel = (yoke_kernel){.next = program->kernels,
                                 .program = &program->base,
                                 .home = program->home,
                                 .name = given->name,
                                 .signature = arena_take(&program->memory, &signature),
                                 .params = params,
                                 .param_count = info->param_count};
    if (!self->kernel.signature)
        return error_host_memory();
    program->kernels = &self->kernel;
    self->next_order = given->handles;
    given->handles = self;
    return YOKE_OK;
}

static yoke_status find_given(yoke_program *program, const module *built, size_t index,
                              struct given_kernel **given) {
    if (!program->given)
        program->given = arena_array(&program->memory, built->kernel_count, sizeof *program->given);
    if (!program->given)
        return error_host_memory();
    *given = &program->given[index];
    if (!(*given)->name)
        (*given)->name = arena_copy(&program->memory, built->kernels[index].name);
    return (*given)->name ? YOKE_OK : error_host_memory();
}

static yoke_status find_kernel(yoke_program *program, const char *name, order wanted,
                               yoke_kernel **kernel) {
    module *built;
    const yoke_plugin_kernel_info *info = NULL;
    TRY(program_module(program, program->home, &built));
    TRY(find_usable(built, name, &info));
    if (wanted.names)
        TRY(check_order(info, wanted));
    struct given_kernel *given;
    TRY(find_given(program, built, (size_t)(info - built->kernels), &given));
    handle *found = given->handles;
    while (found && !has_order(found, wanted))
        found = found->next_order;
    if (!found)
        TRY(add_kernel(program, info, wanted, given));
    *kernel = &(found ? found : given->handles)->kernel;
    return YOKE_OK;
}

yoke_status yoke_program_kernel(yoke_program *program, const char *name, yoke_kernel **kernel) {
    if (!name || !kernel)
        return error_null(name ? "kernel" : "name");
    *kernel = NULL;
    TRY(program_enter(program, NULL, __func__));
    return program_leave(program, find_kernel(program, name, (order){0}, kernel));
}

yoke_status yoke_program_kernel_ordered(yoke_program *program, const char *name,
                                        const char *const *names, size_t count,
                                        yoke_kernel **kernel) {
    if (!name || !kernel || (!names && count > 0))
        return error_null(!name ? "name" : !kernel ? "kernel" : "order");
    *kernel = NULL;
    TRY(program_enter(program, NULL, __func__));
    return program_leave(program, find_kernel(program, name, (order){names, count}, kernel));
}

static yoke_status name_at(yoke_program *program, size_t index, const char **name) {
    module *built;
    TRY(program_module(program, program->home, &built));
    if (index >= built->kernel_count)
        return error_set(YOKE_ERROR_NOT_FOUND, "%s has %zu kernels, so none at index %zu",
                         built->sources[0]->name, built->kernel_count, index);
    struct given_kernel *given;
    TRY(find_given(program, built, index, &given));
    *name = given->name;
    return YOKE_OK;
}

yoke_status yoke_program_kernel_name(yoke_program *program, size_t index, const char **name) {
    if (!name)
        return error_null("name");
    TRY(program_enter(program, NULL, __func__));
    return program_leave(program, name_at(program, index, name));
}

static const yoke_layout *find_struct(const module *built, const char *name) {
    const yoke_layout *found = NULL;
    for (size_t k = 0; k < built->kernel_count && *name; k++)
        for (size_t i = 0; i < built->kernels[k].param_count && !found; i++)
            found = fields_find_struct(built->kernels[k].params[i].layout, name);
    return found;
}

/* The layout must last as long as the program's handle, so it is copied, once. */
static yoke_status find_layout(yoke_program *program, yoke_device *device, const char *name,
                               const yoke_layout **layout) {
    module *built;
    TRY(program_module(program, device, &built));
    const yoke_layout *found = find_struct(built, text_starts(name, "struct ") ? name + 7 : name);
    if (!found)
        return error_set(YOKE_ERROR_NOT_FOUND,
                         "%s: no kernel has a parameter that is, points to or holds a struct '%s'",
                         built->sources[0]->name, name);
    struct given_layout *copy = program->layouts;
    while (copy && copy->original != found)
        copy = copy->next;
    if (!copy) {
        yoke_layout element = *found;
        element.name = NULL;
        element.offset = element.size = element.axes = 0;
        copy = arena_array(&program->memory, 1, sizeof *copy);
        if (!copy || !layout_copy(&program->memory, &element, &copy->layout))
            return error_host_memory();
        copy->original = found;
        copy->next = program->layouts;
        program->layouts = copy;
    }
    *layout = copy->layout;
    return YOKE_OK;
}

yoke_status yoke_program_layout(yoke_program *program, yoke_device *device, const char *name,
                                const yoke_layout **layout) {
    if (!name || !layout)
        return error_null(name ? "layout" : "name");
    TRY(program_enter(program, &device, __func__));
    return program_leave(program, find_layout(program, device, name, layout));
}

const char *yoke_kernel_name(const yoke_kernel *kernel) {
    return kernel ? kernel->name : "";
}

const char *yoke_kernel_signature(const yoke_kernel *kernel) {
    return kernel ? kernel->signature : "";
}

size_t yoke_kernel_param_count(const yoke_kernel *kernel) {
    return kernel ? kernel->param_count : 0;
}

yoke_status yoke_kernel_param(const yoke_kernel *kernel, size_t index, yoke_param *param) {
    if (!kernel)
        return error_null("kernel");
    if (index >= kernel->param_count)
        return error_set(YOKE_ERROR_NOT_FOUND, "%s has %zu parameters, so none at index %zu",
                         kernel->name, kernel->param_count, index);
    return ABI_WRITE(yoke_param, param, &kernel->params[index]);
}
