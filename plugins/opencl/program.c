/* Compiles and loads programs. A blob holds the signatures and, if it is for the disk cache, the
 * driver's binary. `compile` also leaves the built program with the device, where `load` finds it,
 * so that a source is built once. */
#include "program.h"

#include "common/spirv/tools.h"

/* To give a binary, PoCL generates code for every kernel, used or not. Past this many, that costs
 * more than a great many later builds from the source, which PoCL's own cache makes short. */
enum { POCL_MAX_BINARY_KERNELS = 16 };

enum { USUAL_GROUP_ITEMS = 256 };

/* A program between `compile` and `load`. */
typedef struct compiled {
    struct compiled *next;
    cl_program handle;
    char fingerprint[];
} compiled;

static bool is_il(const yoke_plugin_source *source) {
    return strcmp(source->language, "spirv") == 0;
}

int program_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source) {
    (void)backend, (void)index;
#ifdef HAVE_SPIRV_TOOLS
    if (is_il(source))
        return backend->entries[index].create_with_il &&
               spirv_is_kernel_flavour(source->data, source->size);
#endif
    return !is_il(source);
}

const char *program_compiler_id(yoke_plugin_device *device, const char *language) {
    (void)language;
    return device->entry->compiler;
}

/* With an `output`, it also reads the signatures. `handle` may be set after a failure too. */
static yoke_status build_sources(yoke_plugin_device *device, const yoke_plugin_build *build,
                                 compiler_output *output, cl_program *handle) {
    for (size_t i = 0; i < build->source_count && build->source_count > 1; i++)
        if (is_il(build->sources[i]))
            return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, 0,
                                    "%s: opencl links OpenCL C alone: join SPIR-V modules with "
                                    "spirv-link",
                                    build->sources[i]->name);
#ifdef HAVE_SPIRV_TOOLS
    if (is_il(build->sources[0])) {
        yoke_status status = output ? il_read(device, build, output) : YOKE_OK;
        return status == YOKE_OK ? il_build(device, build, handle) : status;
    }
#endif
    yoke_status status = source_build(device, build, 0, NULL, handle);
    if (status == YOKE_OK && output)
        status = signatures_query(device, build, *handle, &output->kernels);
    return status;
}

static yoke_status build_guarded(yoke_plugin_device *device, const yoke_plugin_build *build,
                                 compiler_output *output, cl_program *handle) {
    if (device->has_built)
        return build_sources(device, build, output, handle);
    signals_enter();
    yoke_status status = build_sources(device, build, output, handle);
    signals_leave();
    if (status == YOKE_OK)
        device->has_built = true;
    return status;
}

/* Without a binary the blob still loads, from the sources. */
static void add_binary(text *blob, cl_program handle) {
    size_t size = 0;
    if (clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS ||
        size == 0)
        return;
    unsigned char *binary = malloc(size);
    if (!binary)
        blob->failed = true;
    else if (clGetProgramInfo(handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
             CL_SUCCESS)
        text_append(blob, binary, size);
    free(binary);
}

static yoke_status keep_compiled(yoke_plugin_device *device, const char *fingerprint,
                                 cl_program handle) {
    size_t bytes = strlen(fingerprint) + 1;
    compiled *kept = malloc(sizeof *kept + bytes);
    if (!kept)
        return host_out_of_memory(device->host);
    kept->handle = handle;
    memcpy(kept->fingerprint, fingerprint, bytes);
    pthread_mutex_lock(&device->lock);
    kept->next = device->compiled;
    device->compiled = kept;
    pthread_mutex_unlock(&device->lock);
    return YOKE_OK;
}

/* NULL if there is none. */
static cl_program take_compiled(yoke_plugin_device *device, const char *fingerprint) {
    pthread_mutex_lock(&device->lock);
    compiled **link = &device->compiled;
    while (*link && strcmp((*link)->fingerprint, fingerprint) != 0)
        link = &(*link)->next;
    compiled *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&device->lock);
    cl_program handle = found ? found->handle : NULL;
    free(found);
    return handle;
}

void programs_forget(yoke_plugin_device *device) {
    while (device->compiled)
        clReleaseProgram(take_compiled(device, device->compiled->fingerprint));
}

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    compiler_output output = {0};
    cl_program handle = NULL;
    yoke_status status = build_guarded(device, build, &output, &handle);
    size_t count = output.kernels.count;
    if (status == YOKE_OK && (build->flags & YOKE_BUILD_CACHED) && count > 0 &&
        (!device->entry->is_pocl || count <= POCL_MAX_BINARY_KERNELS))
        add_binary(&output.code, handle);
    status = compiler_output_emit(device->host, build, &output, status);
    if (status == YOKE_OK)
        status = keep_compiled(device, build->fingerprint, handle);
    if (status != YOKE_OK && handle)
        clReleaseProgram(handle);
    return status;
}

static yoke_status restore(yoke_plugin_device *device, const yoke_plugin_build *build,
                           const void *blob, size_t size, yoke_plugin_program *program) {
    yoke_status status = signatures_read(device->host, &program->signatures, &blob, &size);
    if (status != YOKE_OK || program->handle)
        return status;
    if (size == 0)
        return build_guarded(device, build, NULL, &program->handle);
    const unsigned char *binary = blob;
    cl_int code = CL_SUCCESS;
    program->handle = clCreateProgramWithBinary(device->context, 1, &device->entry->id, &size,
                                                &binary, NULL, &code);
    if (code != CL_SUCCESS)
        return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, code,
                                "%s: the driver refuses its own binary: %s (%d)",
                                build->sources[0]->name, code_name(code), code);
    return source_finish(device, build, program->handle);
}

/* Makes room for what the driver holds of each parameter, and for the last value of each that is
 * passed by value. */
static bool reserve_arguments(arena *pool, signature *declared, yoke_plugin_kernel *kernel) {
    kernel->arguments = arena_array(pool, declared->param_count, sizeof *kernel->arguments);
    size_t bytes = 0;
    for (size_t i = 0; kernel->arguments && i < declared->param_count; i++) {
        yoke_param *param = &declared->params[i];
        kernel->arguments[i].is_constant = param->flags & OPENCL_C_PARAM_CONSTANT;
        param->flags &= ~OPENCL_C_PARAM_CONSTANT;
        if (param->kind == YOKE_PARAM_VALUE) {
            kernel->arguments[i].key = bytes;
            bytes += param->size;
        }
    }
    kernel->values = arena_array(pool, bytes, 1);
    return kernel->arguments && kernel->values;
}

static cl_int read_limits(const yoke_plugin_device *device, cl_kernel handle,
                          yoke_plugin_kernel_info *info) {
    cl_device_id id = device->entry->id;
    size_t items = 0, required[3] = {0};
    cl_ulong local_bytes = 0;
    cl_int code =
        clGetKernelWorkGroupInfo(handle, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(handle, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                        sizeof required, required, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(handle, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                        &local_bytes, NULL);
    /* NVIDIA's driver answers 256 for kernels that run well in the device's largest groups. */
    info->max_group_items = device->entry->is_nvidia ? 0 : items;
    info->preferred_group_items = items < USUAL_GROUP_ITEMS ? items : 0;
    info->local_bytes = local_bytes;
    for (int axis = 0; axis < 3; axis++)
        info->required_group[axis] = required[axis];
    return code;
}

/* PoCL keeps the private memory of a whole group on one thread's stack, and does not check that it
 * fits. Gives the items that surely fit, in half of the stack. */
static uint64_t items_that_fit_the_stack(uint64_t private_bytes) {
    size_t stack_bytes = 2 << 20;
    pthread_attr_t usual;
    if (pthread_getattr_default_np(&usual) == 0) {
        pthread_attr_getstacksize(&usual, &stack_bytes);
        pthread_attr_destroy(&usual);
    }
    uint64_t items = 1;
    while (2 * items * (private_bytes + 1) <= stack_bytes / 2)
        items *= 2;
    return items;
}

static cl_int create_kernel(const yoke_plugin_device *device, yoke_plugin_program *program,
                            size_t index, yoke_plugin_kernel_info *info) {
    signature *declared = &program->signatures.items[index];
    yoke_plugin_kernel *kernel = &program->kernels[index];
    kernel->info = info;
    info->kernel = kernel;
    info->flags |= YOKE_KERNEL_TAKES_OFFSET;
    if (!reserve_arguments(&program->signatures.pool, declared, kernel))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code = CL_SUCCESS;
    kernel->handle = clCreateKernel(program->handle, declared->entry, &code);
    if (code == CL_SUCCESS)
        code = read_limits(device, kernel->handle, info);

    bool shapes_group = info->required_group[0] != 0 || info->local_bytes != 0;
    for (size_t i = 0; i < info->param_count; i++)
        shapes_group |= info->params[i].kind == YOKE_PARAM_LOCAL;
    if (device->entry->is_pocl && device->info->kind == YOKE_DEVICE_CPU) {
        uint64_t fitting = items_that_fit_the_stack(declared->private_bytes);
        shapes_group |= fitting < info->max_group_items;
        if (fitting < USUAL_GROUP_ITEMS)
            info->preferred_group_items = fitting;
    }
    /* A CPU driver knows its vectors and threads best. Its groups reach thousands of items,
     * though, which is more than code that uses local memory expects. */
    if (device->info->kind == YOKE_DEVICE_CPU && !shapes_group)
        info->flags |= YOKE_KERNEL_PICKS_GROUP;
    return code;
}

static yoke_status create_kernels(yoke_plugin_device *device, yoke_plugin_program *program,
                                  const yoke_plugin_kernel_info **described) {
    signature_list *list = &program->signatures;
    yoke_plugin_kernel_info *infos = signatures_describe(list);
    program->kernels = arena_array(&list->pool, list->count, sizeof *program->kernels);
    cl_int code = infos && program->kernels ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (size_t k = 0; k < list->count && code == CL_SUCCESS; k++)
        code = create_kernel(device, program, k, &infos[k]);
    *described = infos;
    return driver_check(device->host, code, "make a kernel");
}

yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count) {
    yoke_plugin_program *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    made->handle = take_compiled(device, build->fingerprint);
    yoke_status status = restore(device, build, blob, blob_size, made);
    if (status == YOKE_OK)
        status = create_kernels(device, made, kernels);
    if (status != YOKE_OK) {
        program_unload(device, made);
        return status;
    }
    *program = made;
    *count = made->signatures.count;
    return YOKE_OK;
}

void program_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    (void)device;
    for (size_t k = 0; program->kernels && k < program->signatures.count; k++)
        if (program->kernels[k].handle)
            clReleaseKernel(program->kernels[k].handle);
    if (program->handle)
        clReleaseProgram(program->handle);
    signatures_free(&program->signatures);
    free(program);
}
