/* Builds and loads programs. One of host functions needs no compiler; any other is built by the
 * delegate for its language, whose kernels mock then presents as its own. */
#include "mock.h"

#include "compilers/host/host.h"

static bool is_host(const yoke_plugin_build *build) {
    return !strcmp(build->sources[0]->language, "host");
}

/* A build whose sources each have one more option. */
typedef struct sanitized_build {
    yoke_plugin_build build;
    const yoke_plugin_build *original;
} sanitized_build;

static yoke_status emit_as_original(const yoke_plugin_build *build, yoke_output_kind kind,
                                    const void *data, size_t size) {
    const yoke_plugin_build *original = ((const sanitized_build *)build)->original;
    return original->emit(original, kind, data, size);
}

/* NULL when memory runs out. */
static const yoke_plugin_source *with_sanitizer(arena *pool, const yoke_plugin_source *source) {
    size_t count = words_count(source->options);
    yoke_plugin_source *copy = arena_array(pool, 1, sizeof *copy);
    const char **options = arena_array(pool, count + 2, sizeof *options);
    if (!copy || !options)
        return NULL;
    options[0] = HOST_SANITIZE_OPTION;
    memcpy(options + 1, source->options, count * sizeof *options);
    sized_read(copy, sizeof *copy, source, 0);
    copy->options = options;
    return copy;
}

static yoke_status compile_sanitized(yoke_plugin_device *device, const delegate *other,
                                     const yoke_plugin_build *build) {
    arena pool = {0};
    sanitized_build changed = {.original = build};
    const yoke_plugin_source **sources = arena_array(&pool, build->source_count, sizeof *sources);
    size_t copied = 0;
    while (sources && copied < build->source_count &&
           (sources[copied] = with_sanitizer(&pool, build->sources[copied])))
        copied++;
    sized_read(&changed.build, sizeof changed.build, build, 0);
    changed.build.sources = sources;
    changed.build.emit = emit_as_original;
    yoke_status status = copied < build->source_count
                             ? NO_MEMORY(device)
                             : other->ops.compile(other->device, &changed.build);
    arena_free(&pool);
    return status;
}

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    TRY(faults_enter(device, FAULT_COMPILE, "a compile"));
    delegate *other = NULL;
    if (!is_host(build))
        TRY(delegate_open(device->backend, build->sources[0]->language, &other));
    if (!other || !other->ops.compile) /* `load` works from the sources, so any blob will do */
        return build->emit(build, YOKE_OUTPUT_BLOB, "mock", 4);
    return device->backend->sanitize && other->language == DELEGATE_CUDA
               ? compile_sanitized(device, other, build)
               : other->ops.compile(other->device, build);
}

const char *program_compiler_id(yoke_plugin_device *device, const char *language) {
    delegate *other = NULL;
    if (!strcmp(language, "host") || delegate_open(device->backend, language, &other) != YOKE_OK)
        return device->backend->build_id;
    return other->compiler_id.data;
}

/* Where nothing runs CUDA C, a program's other variants get their turn. */
int program_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source) {
    (void)index;
    delegate *other = NULL;
    return strcmp(source->language, "cuda") != 0 ||
           delegate_open(backend, source->language, &other) == YOKE_OK;
}

/* It gets no backend, and so no key: a source asks for it in a comment. */
int program_translates(const yoke_plugin_source *source) {
    static const char mark[] = "mock: translated";
    return strcmp(source->language, "host") != 0 &&
           memmem(source->data, source->size, mark, strlen(mark));
}

yoke_status program_global(yoke_plugin_device *device, yoke_plugin_program *program,
                           const char *name, void **pointer, uint64_t *bytes) {
    TRY(faults_enter(device, FAULT_CALL, "program_global"));
    const delegate *other = program->delegate;
    if (!other || !other->ops.program_global)
        return FAIL(device, YOKE_ERROR_UNSUPPORTED, "on mock, only CUDA C has global variables");
    return other->ops.program_global(other->device, program->delegated, name, pointer, bytes);
}

void program_drop(yoke_plugin_program *program) {
    if (--program->references)
        return;
    if (program->delegated)
        program->delegate->ops.unload(program->delegate->device, program->delegated);
    text_free(&program->oclgrind_sources);
    arena_free(&program->pool);
    free(program);
}

static yoke_status make_room(yoke_plugin_program *program, size_t count) {
    program->kernels = arena_array(&program->pool, count + 1, sizeof *program->kernels);
    program->infos = arena_array(&program->pool, count + 1, sizeof *program->infos);
    return program->kernels && program->infos ? YOKE_OK : NO_MEMORY(program->device);
}

/* Appends `kernel`, with a copy of `model` that shares only its `problem`. */
static yoke_status add_kernel(yoke_plugin_program *program, yoke_plugin_kernel kernel,
                              const yoke_plugin_kernel_info *model) {
    yoke_plugin_kernel_info *info = &program->infos[program->count];
    kernel.program = program;
    kernel.info = info;
    kernel.params = arena_array(&program->pool, model->param_count + 1, sizeof *kernel.params);
    *info = *model;
    info->kernel = &program->kernels[program->count++];
    *info->kernel = kernel;
    info->name = arena_copy(&program->pool, model->name);
    info->params = kernel.params;
    if (!info->name || !kernel.params)
        return NO_MEMORY(program->device);
    for (size_t i = 0; i < model->param_count; i++) {
        yoke_param *param = &kernel.params[i];
        sized_read(param, sizeof *param, model->params, i);
        param->name = arena_copy(&program->pool, param->name ? param->name : "");
        param->type_name = arena_copy(&program->pool, param->type_name ? param->type_name : "");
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
        sized_read(&function, sizeof function, source->data, i);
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
    TRY(delegate_open(device->backend, build->sources[0]->language, &program->delegate));
    const delegate *other = program->delegate;
    if (device->backend->sanitize && other->language == DELEGATE_OPENCL)
        TRY(oclgrind_load(program, build));
    yoke_plugin_program *loaded = NULL;
    const yoke_plugin_kernel_info *kernels = NULL;
    size_t count = 0;
    TRY(other->ops.load(other->device, build, other->ops.compile ? blob : NULL,
                        other->ops.compile ? blob_size : 0, &loaded, &kernels, &count));
    program->delegated = loaded;
    TRY(make_room(program, count));
    for (size_t i = 0; i < count; i++) {
        yoke_plugin_kernel_info model;
        sized_read(&model, sizeof model, kernels, i);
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
