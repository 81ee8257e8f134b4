/* Loads blobs as modules, and describes their kernels. */
#include "blob.h"
#include "jit.h"

#include <stdlib.h>

struct yoke_plugin_program {
    CUmodule module;
    clc_program opencl;    /* one of these two */
    signature_list native; /* describes the kernels */
    yoke_plugin_kernel_info *infos;
    yoke_plugin_kernel *kernels;
    size_t count;
};

static yoke_status allocate_kernels(const yoke_host *host, yoke_plugin_program *program,
                                    size_t count) {
    program->infos = calloc(count + 1, sizeof *program->infos);
    program->kernels = calloc(count + 1, sizeof *program->kernels);
    program->count = count;
    return program->infos && program->kernels ? YOKE_OK : out_of_memory(host);
}

/* Completes kernel `index` with what the driver says of `entry`. Looking it up also loads it, which
 * the driver would otherwise do in the first launch, waiting for the device. */
static yoke_status bind_kernel(const yoke_host *host, yoke_plugin_program *program, size_t index,
                               const char *entry) {
    yoke_plugin_kernel_info *info = &program->infos[index];
    yoke_plugin_kernel *kernel = &program->kernels[index];
    kernel->info = info;
    info->kernel = kernel;
    if (info->problem)
        return YOKE_OK;

    int items = 0;
    int shared = 0;
    int dynamic = 0;
    CUresult result = cu.ModuleGetFunction(&kernel->function, program->module, entry);
    if (result == CUDA_ERROR_NOT_FOUND) {
        info->problem = "the linked module does not have it: give it external linkage";
        return YOKE_OK;
    }
    if (result == CUDA_SUCCESS)
        result =
            cu.FuncGetAttribute(&items, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function);
    if (result == CUDA_SUCCESS)
        result =
            cu.FuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel->function);
    if (result == CUDA_SUCCESS)
        result = cu.FuncGetAttribute(&dynamic, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                     kernel->function);
    info->max_group_items = (uint64_t)items;
    info->local_bytes = (uint64_t)shared;
    atomic_init(&kernel->dynamic_shared_limit, (unsigned)dynamic);
    return driver_check(host, result, "load a kernel");
}

static yoke_status load_opencl(yoke_plugin_device *device, const yoke_plugin_build *build,
                               const void *blob, size_t size, yoke_plugin_program *program) {
    yoke_status status = clc_program_read(device->host, blob, size, &program->opencl);
    if (status == YOKE_OK)
        status = jit_load(device, build, program->opencl.image, &program->module);
    if (status == YOKE_OK)
        status = allocate_kernels(device->host, program, program->opencl.kernel_count);
    for (size_t k = 0; k < program->count && status == YOKE_OK; k++) {
        program->infos[k] = program->opencl.kernels[k];
        program->kernels[k].is_opencl = true;
        status = bind_kernel(device->host, program, k, program->infos[k].name);
    }
    return status;
}

/* A binary tells the size of each parameter, and a C++ symbol their types. */
static yoke_status reflect_kernel(const yoke_host *host, yoke_plugin_program *program,
                                  CUfunction function) {
    const char *entry = NULL;
    CUresult result = cu.FuncGetName(&entry, function);
    if (result == CUDA_SUCCESS && signatures_find(&program->native, entry))
        return YOKE_OK;
    if (result == CUDA_SUCCESS)
        result = cu.ModuleGetFunction(&function, program->module, entry);
    if (result != CUDA_SUCCESS)
        return driver_fail(host, result, "load a kernel");

    signature *kernel = signatures_add(&program->native, entry, strlen(entry));
    if (!kernel)
        return out_of_memory(host);
    for (;;) {
        size_t offset = 0;
        size_t size = 0;
        result = cu.FuncGetParamInfo(function, kernel->param_count, &offset, &size);
        if (result != CUDA_SUCCESS)
            break;
        if (!signature_add_bytes(kernel, (uint32_t)size))
            return out_of_memory(host);
    }
    if (result != CUDA_ERROR_INVALID_VALUE) /* which follows the last */
        return driver_fail(host, result, "read a kernel's parameters");
    return mangled_describe(kernel) ? YOKE_OK : out_of_memory(host);
}

static yoke_status reflect_module(const yoke_host *host, const yoke_plugin_build *build,
                                  yoke_plugin_program *program) {
    if (!cu.ModuleGetFunctionCount || !cu.ModuleEnumerateFunctions || !cu.FuncGetName ||
        !cu.FuncGetParamInfo)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s: this driver cannot list the kernels of compiled code; install "
                                "release 550 or later, or give PTX or CUDA C",
                                build->sources[0]->name);
    unsigned count = 0;
    CUresult result = cu.ModuleGetFunctionCount(&count, program->module);
    CUfunction *functions = calloc((size_t)count + 1, sizeof *functions);
    if (!functions)
        return out_of_memory(host);
    if (result == CUDA_SUCCESS && count > 0)
        result = cu.ModuleEnumerateFunctions(functions, count, program->module);
    yoke_status status = driver_check(host, result, "list a module's kernels");
    for (unsigned i = 0; i < count && status == YOKE_OK; i++)
        status = reflect_kernel(host, program, functions[i]);
    free(functions);
    return status;
}

static void describe_native(const signature *kernel, yoke_plugin_kernel_info *info) {
    *info = (yoke_plugin_kernel_info){
        .struct_size = sizeof *info,
        .name = kernel->name,
        .params = kernel->params,
        .param_count = kernel->param_count,
        .flags = YOKE_KERNEL_WHOLE_GROUPS | YOKE_KERNEL_TAKES_SHARED_BYTES,
    };
    memcpy(info->required_group, kernel->required_group, sizeof info->required_group);
    if (kernel->param_count > YOKE_MAX_PARAMS) {
        info->problem = "it has more than 256 parameters: gather some in a struct";
        info->param_count = 0;
    }
}

static yoke_status load_native(yoke_plugin_device *device, const yoke_plugin_build *build,
                               const void *blob, size_t size, yoke_plugin_program *program) {
    const yoke_host *host = device->host;
    blob_contents contents = {0};
    yoke_status status = blob_read(host, blob, size, &contents);
    program->native = contents.kernels;
    if (status == YOKE_OK)
        status = jit_load(device, build, contents.image, &program->module);
    if (status == YOKE_OK && contents.has_more)
        status = reflect_module(host, build, program);
    if (status == YOKE_OK && !signatures_name(&program->native))
        status = out_of_memory(host);
    if (status == YOKE_OK)
        status = allocate_kernels(host, program, program->native.count);
    for (size_t k = 0; k < program->count && status == YOKE_OK; k++) {
        describe_native(&program->native.items[k], &program->infos[k]);
        status = bind_kernel(host, program, k, program->native.items[k].entry);
    }
    return status;
}

yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count) {
    yoke_plugin_program *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return out_of_memory(device->host);
    CUcontext previous = device_enter(device);
    yoke_status status = is_language(build->sources[0], "opencl")
                             ? load_opencl(device, build, blob, blob_size, loaded)
                             : load_native(device, build, blob, blob_size, loaded);
    device_leave(device, previous);
    if (status != YOKE_OK) {
        program_unload(device, loaded);
        return status;
    }
    *program = loaded;
    *kernels = loaded->infos;
    *count = loaded->count;
    return YOKE_OK;
}

void program_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    if (program->module) {
        CUcontext previous = device_enter(device);
        (void)cu.ModuleUnload(program->module);
        device_leave(device, previous);
    }
    clc_program_free(&program->opencl);
    signatures_free(&program->native);
    free(program->kernels);
    free(program->infos);
    free(program);
}

yoke_status program_global(yoke_plugin_device *device, yoke_plugin_program *program,
                           const char *name, void **pointer, uint64_t *bytes) {
    char symbol[MANGLED_NAME_MAX];
    bool qualified = strstr(name, "::") && mangled_variable(name, symbol);
    CUdeviceptr address = 0;
    size_t size = 0;
    CUcontext previous = device_enter(device);
    CUresult result =
        cu.ModuleGetGlobal(&address, &size, program->module, qualified ? symbol : name);
    device_leave(device, previous);
    if (result == CUDA_ERROR_NOT_FOUND || result == CUDA_ERROR_INVALID_VALUE)
        return yoke_plugin_fail(device->host, YOKE_ERROR_NOT_FOUND, result,
                                "the program has no __device__ or __constant__ variable '%s'",
                                name);
    *pointer = as_pointer(address);
    *bytes = size;
    return driver_check(device->host, result, "find a global variable");
}
