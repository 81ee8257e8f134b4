/* Compiles and loads programs. `compile` leaves its program with the device, where `load` finds
 * it, so a source is built once; a blob from the disk cache has the driver's binary instead. */
#include "program.h"

#ifdef HAVE_SPIRV_TOOLS
#include "il.h"
#endif

/* To give a binary, PoCL generates code for every kernel, used or not. Past this many, that costs
 * more than a great many later builds from the source, which PoCL's own cache makes short. */
enum { POCL_MAX_BINARY_KERNELS = 16 };

enum { USUAL_GROUP_ITEMS = 256 };

static bool is_il(const yoke_plugin_source *source) {
    return strcmp(source->language, "spirv") == 0;
}

int opencl_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source) {
    (void)backend, (void)index;
#ifdef HAVE_SPIRV_TOOLS
    if (is_il(source))
        return backend->entries[index].create_with_il && il_is_kernel_flavour(source);
#endif
    return !is_il(source);
}

const char *opencl_compiler_id(yoke_plugin_device *device, const char *language) {
    (void)language;
    return device->entry->compiler;
}

/* Builds from the sources, and reads the signatures unless a blob has given them. */
static yoke_status build_sources(yoke_plugin_device *device, const yoke_plugin_build *build,
                                 yoke_plugin_program *program) {
    for (size_t i = 0; i < build->source_count && build->source_count > 1; i++)
        if (is_il(build->sources[i]))
            return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, 0,
                                    "%s: opencl links OpenCL C alone: join SPIR-V modules with "
                                    "spirv-link",
                                    build->sources[i]->name);
#ifdef HAVE_SPIRV_TOOLS
    if (is_il(build->sources[0]))
        return il_build(device, build, program);
#endif
    yoke_status status = source_build(device, build, 0, NULL, &program->handle);
    if (status != YOKE_OK || program->kernels)
        return status;
    program->alignment = NARROW_ALIGNMENT;
    for (size_t i = 0; i < build->source_count && program->alignment == NARROW_ALIGNMENT; i++)
        program->alignment = source_alignment(build->sources[i]);
    return signature_read(device, build, program);
}

static yoke_status build_guarded(yoke_plugin_device *device, const yoke_plugin_build *build,
                                 yoke_plugin_program *program) {
    if (device->has_built)
        return build_sources(device, build, program);
    signals_enter();
    yoke_status status = build_sources(device, build, program);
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
        text_add(blob, binary, size);
    free(binary);
}

static yoke_status emit_blob(yoke_plugin_device *device, const yoke_plugin_build *build,
                             const yoke_plugin_program *program) {
    text blob = {0};
    blob_write(&blob, program);
    if ((build->flags & YOKE_BUILD_CACHED) && program->kernel_count > 0 &&
        (!device->entry->is_pocl || program->kernel_count <= POCL_MAX_BINARY_KERNELS))
        add_binary(&blob, program->handle);
    yoke_status status = blob.failed ? out_of_memory(device->host)
                                     : build->emit(build, YOKE_OUTPUT_BLOB, blob.data, blob.size);
    free(blob.data);
    return status;
}

yoke_status opencl_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    yoke_plugin_program *program = calloc(1, sizeof *program);
    if (!program)
        return out_of_memory(device->host);
    program->fingerprint = strdup(build->fingerprint);
    yoke_status status =
        program->fingerprint ? build_guarded(device, build, program) : out_of_memory(device->host);
    if (status == YOKE_OK)
        status = emit_blob(device, build, program);
    if (status != YOKE_OK) {
        opencl_unload(device, program);
        return status;
    }
    pthread_mutex_lock(&device->lock);
    program->next = device->compiled;
    device->compiled = program;
    pthread_mutex_unlock(&device->lock);
    return YOKE_OK;
}

static yoke_plugin_program *take_compiled(yoke_plugin_device *device, const char *fingerprint) {
    pthread_mutex_lock(&device->lock);
    yoke_plugin_program **link = &device->compiled;
    while (*link && strcmp((*link)->fingerprint, fingerprint) != 0)
        link = &(*link)->next;
    yoke_plugin_program *program = *link;
    if (program)
        *link = program->next;
    pthread_mutex_unlock(&device->lock);
    return program;
}

static yoke_status restore(yoke_plugin_device *device, const yoke_plugin_build *build,
                           const char *blob, size_t size, yoke_plugin_program *program) {
    yoke_status status = blob_read(device->host, &blob, &size, program);
    if (status != YOKE_OK)
        return status;
    if (size == 0)
        return build_guarded(device, build, program);
    const unsigned char *binary = (const unsigned char *)blob;
    cl_int code = CL_SUCCESS;
    program->handle = clCreateProgramWithBinary(device->context, 1, &device->entry->id, &size,
                                                &binary, NULL, &code);
    if (code != CL_SUCCESS)
        return yoke_plugin_fail(device->host, YOKE_ERROR_BUILD, code,
                                "%s: the driver refuses its own binary: %s (%d)",
                                build->sources[0]->name, code_name(code), code);
    return source_finish(device, build, program->handle);
}

/* Makes room for the last value of each by-value parameter. */
static bool reserve_values(yoke_plugin_kernel *kernel) {
    size_t bytes = 0;
    for (size_t i = 0; i < kernel->param_count; i++) {
        if (kernel->params[i].kind == YOKE_PARAM_VALUE) {
            kernel->bindings[i].key = bytes;
            bytes += kernel->params[i].size;
        }
    }
    kernel->values = calloc(bytes + 1, 1);
    return kernel->values != NULL;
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

static cl_int describe_kernel(const yoke_plugin_device *device, yoke_plugin_program *program,
                              yoke_plugin_kernel *kernel, yoke_plugin_kernel_info *info) {
    kernel->user_name = as_written(device, kernel->name);
    *info = (yoke_plugin_kernel_info){.struct_size = sizeof *info,
                                      .name = kernel->user_name,
                                      .kernel = kernel,
                                      .params = kernel->params,
                                      .param_count = kernel->param_count,
                                      .flags = YOKE_KERNEL_TAKES_OFFSET,
                                      .problem = kernel->problem};
    cl_int code = reserve_values(kernel) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS && !kernel->handle)
        kernel->handle = clCreateKernel(program->handle, kernel->name, &code);
    if (code == CL_SUCCESS)
        code = read_limits(device, kernel->handle, info);

    bool shapes_group = info->required_group[0] != 0 || info->local_bytes != 0;
    for (size_t i = 0; i < kernel->param_count; i++) {
        shapes_group |= kernel->params[i].kind == YOKE_PARAM_LOCAL;
        if (kernel->params[i].kind == YOKE_PARAM_BUFFER)
            kernel->params[i].alignment = program->alignment;
    }
    /* A CPU driver knows its vectors and threads best. Its groups reach thousands of items,
     * though, which is more than code that uses local memory expects. */
    if (device->info->kind == YOKE_DEVICE_CPU && !shapes_group)
        info->flags |= YOKE_KERNEL_PICKS_GROUP;
    return code;
}

static yoke_status describe_kernels(yoke_plugin_device *device, yoke_plugin_program *program) {
    program->infos = calloc(program->kernel_count + 1, sizeof *program->infos);
    cl_int code = program->infos ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (size_t k = 0; k < program->kernel_count && code == CL_SUCCESS; k++)
        code = describe_kernel(device, program, &program->kernels[k], &program->infos[k]);
    return code == CL_SUCCESS ? YOKE_OK : driver_fail(device->host, code, "make a kernel");
}

yoke_status opencl_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                        const void *blob, size_t blob_size, yoke_plugin_program **program,
                        const yoke_plugin_kernel_info **kernels, size_t *count) {
    yoke_status status = YOKE_OK;
    yoke_plugin_program *made = take_compiled(device, build->fingerprint);
    if (!made) {
        made = calloc(1, sizeof *made);
        if (!made)
            return out_of_memory(device->host);
        status = restore(device, build, blob, blob_size, made);
    }
    if (status == YOKE_OK)
        status = describe_kernels(device, made);
    if (status != YOKE_OK) {
        opencl_unload(device, made);
        return status;
    }
    *program = made;
    *kernels = made->infos;
    *count = made->kernel_count;
    return YOKE_OK;
}

static void kernel_free(yoke_plugin_kernel *kernel) {
    if (kernel->handle)
        clReleaseKernel(kernel->handle);
    for (size_t i = 0; i < kernel->param_count; i++) {
        free((char *)kernel->params[i].name);
        free((char *)kernel->params[i].type_name);
    }
    free(kernel->name);
    free(kernel->problem);
    free(kernel->params);
    free(kernel->bindings);
    free(kernel->values);
}

void opencl_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    (void)device;
    for (size_t k = 0; k < program->kernel_count; k++)
        kernel_free(&program->kernels[k]);
    if (program->handle)
        clReleaseProgram(program->handle);
    free(program->fingerprint);
    free(program->kernels);
    free(program->infos);
    free(program);
}
