/* Programs: host functions, or the kernels of a program that the delegate holds. */
#include "mock.h"

static bool is_host(const yoke_plugin_build *build) {
    return !strcmp(build->sources[0]->language, "host");
}

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    TRY(faults_enter(device, FAULT_COMPILE, "a compile"));
    const delegate *other = &device->backend->delegate;
    if (!is_host(build)) {
        TRY(delegate_open(device->backend));
        if (other->ops.compile)
            return other->ops.compile(other->device, build);
    }
    /* `load` works from the sources, so any blob will do. */
    return build->emit(build, YOKE_OUTPUT_BLOB, "mock", 4);
}

const char *program_compiler_id(yoke_plugin_device *device, const char *language) {
    yoke_plugin_backend *backend = device->backend;
    if (!strcmp(language, "host") || delegate_open(backend) != YOKE_OK)
        return backend->build_id;
    return backend->delegate.compiler_id;
}

static void free_kernel(yoke_plugin_kernel *kernel, yoke_plugin_kernel_info *info) {
    for (size_t i = 0; i < info->param_count; i++) {
        free((char *)kernel->params[i].name);
        free((char *)kernel->params[i].type_name);
    }
    free(kernel->params);
    free((char *)info->name);
}

void program_drop(yoke_plugin_program *program) {
    if (--program->references)
        return;
    const delegate *other = &program->device->backend->delegate;
    if (program->delegated)
        other->ops.unload(other->device, program->delegated);
    for (size_t i = 0; i < program->count; i++)
        free_kernel(&program->kernels[i], &program->infos[i]);
    free(program->kernels);
    free(program->infos);
    free(program);
}

static yoke_status make_room(yoke_plugin_program *program, size_t count) {
    program->kernels = calloc(count + 1, sizeof *program->kernels);
    program->infos = calloc(count + 1, sizeof *program->infos);
    return program->kernels && program->infos ? YOKE_OK : NO_MEMORY(program->device);
}

/* Appends `kernel`, with a copy of `model` that shares only its `problem`. */
static yoke_status add_kernel(yoke_plugin_program *program, yoke_plugin_kernel kernel,
                              const yoke_plugin_kernel_info *model) {
    yoke_plugin_kernel_info *info = &program->infos[program->count];
    kernel.program = program;
    kernel.info = info;
    kernel.params = calloc(model->param_count + 1, sizeof *kernel.params);
    *info = *model;
    info->kernel = &program->kernels[program->count++];
    *info->kernel = kernel;
    info->name = strdup(model->name);
    info->params = kernel.params;
    info->param_count = 0;
    if (!info->name || !kernel.params)
        return NO_MEMORY(program->device);
    while (info->param_count < model->param_count) {
        yoke_param *param = &kernel.params[info->param_count];
        read_element(param, sizeof *param, model->params, info->param_count++);
        param->name = strdup(param->name ? param->name : "");
        param->type_name = strdup(param->type_name ? param->type_name : "");
        if (!param->name || !param->type_name)
            return NO_MEMORY(program->device);
    }
    return YOKE_OK;
}

static yoke_status load_functions(yoke_plugin_program *program, const yoke_plugin_source *source) {
    size_t count = source->size ? source->size / *(const size_t *)source->data : 0;
    TRY(make_room(program, count));
    for (size_t i = 0; i < count; i++) {
        yoke_plugin_function function;
        read_element(&function, sizeof function, source->data, i);
        yoke_plugin_kernel_info model = {.struct_size = sizeof model,
                                         .name = function.name,
                                         .params = function.params,
                                         .param_count = function.param_count,
                                         .flags = YOKE_KERNEL_TAKES_OFFSET};
        /* A host function gets the whole launch, so nothing keeps its groups apart. */
        if (program->device->backend->optional)
            model.flags |= YOKE_KERNEL_TAKES_COOPERATIVE | YOKE_KERNEL_TAKES_CLUSTER;
        yoke_plugin_kernel kernel = {.run = function.run, .user = function.user};
        TRY(add_kernel(program, kernel, &model));
    }
    return YOKE_OK;
}

static yoke_status load_delegated(yoke_plugin_program *program, const yoke_plugin_build *build,
                                  const void *blob, size_t blob_size) {
    yoke_plugin_device *device = program->device;
    TRY(delegate_open(device->backend));
    const delegate *other = &device->backend->delegate;
    yoke_plugin_program *loaded = NULL;
    const yoke_plugin_kernel_info *kernels = NULL;
    size_t count = 0;
    TRY(other->ops.load(other->device, build, other->ops.compile ? blob : NULL,
                        other->ops.compile ? blob_size : 0, &loaded, &kernels, &count));
    program->delegated = loaded;
    TRY(make_room(program, count));
    for (size_t i = 0; i < count; i++) {
        yoke_plugin_kernel_info model;
        read_element(&model, sizeof model, kernels, i);
        if (!model.max_group_items)
            model.max_group_items = other->info.max_group_items;
        if (model.max_group_items > device->info->max_group_items)
            model.max_group_items = device->info->max_group_items;
        TRY(add_kernel(program, (yoke_plugin_kernel){.delegated = model.kernel}, &model));
    }
    return YOKE_OK;
}

yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **loaded,
                         const yoke_plugin_kernel_info **kernels, size_t *count) {
    /* With no blob, this is the whole build. */
    TRY(faults_enter(device, blob_size ? FAULT_CALL : FAULT_COMPILE, "a program's load"));
    yoke_plugin_program *program = calloc(1, sizeof *program);
    if (!program)
        return NO_MEMORY(device);
    program->device = device;
    program->references = 1;
    yoke_status status = is_host(build) ? load_functions(program, build->sources[0])
                                        : load_delegated(program, build, blob, blob_size);
    if (status != YOKE_OK) {
        program_drop(program);
        return status;
    }
    device->counts[COUNT_PROGRAMS]++;
    *loaded = program;
    *kernels = program->infos;
    *count = program->count;
    return YOKE_OK;
}

void program_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    pthread_mutex_lock(&device->lock);
    bool used = program->references > 1 && schedule_uses_program(device, program);
    pthread_mutex_unlock(&device->lock);
    if (used)
        (void)violation(device, "unload of a program that an unfinished command uses");
    program->unloaded = true;
    device->counts[COUNT_PROGRAMS]--;
    program_drop(program);
}

/* A compute unit holds 2,048 work-items in at most 32 groups, and the local memory of one group of
 * the largest kind. */
yoke_status kernel_occupancy(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t group_items, uint64_t shared_bytes, uint32_t *groups) {
    TRY(device_enter_optional(device, "occupancy"));
    uint64_t local_bytes = kernel->info->local_bytes + shared_bytes;
    uint64_t most = group_items <= 64 ? 32 : group_items <= 2048 ? 2048 / group_items : 1;
    if (local_bytes && device->info->local_bytes / local_bytes < most)
        most = device->info->local_bytes / local_bytes;
    *groups = (uint32_t)most;
    return YOKE_OK;
}
