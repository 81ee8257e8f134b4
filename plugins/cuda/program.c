/* Loads blobs as modules, and describes their kernels. */
#include "jit.h"

#include "compilers/cpp/mangled.h"
#include "compilers/cpp/names.h"
#include "compilers/cpp/types.h"
#include <stdlib.h>

struct yoke_plugin_program {
    CUmodule module;
    signature_list signatures; /* its pool holds the two arrays below */
    yoke_plugin_kernel_info *infos;
    yoke_plugin_kernel *kernels;
};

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

/* A binary tells the size of each parameter, and a C++ symbol their types. */
static yoke_status reflect_kernel(const yoke_host *host, yoke_plugin_program *program,
                                  CUfunction function) {
    const char *entry = NULL;
    CUresult result = cu.FuncGetName(&entry, function);
    if (result == CUDA_SUCCESS && signatures_find(&program->signatures, entry))
        return YOKE_OK;
    if (result == CUDA_SUCCESS)
        result = cu.ModuleGetFunction(&function, program->module, entry);
    if (result != CUDA_SUCCESS)
        return driver_fail(host, result, "load a kernel");

    signature *kernel = signatures_add(&program->signatures, entry, strlen(entry));
    if (!kernel)
        return host_out_of_memory(host);
    for (;;) {
        size_t offset = 0;
        size_t size = 0;
        result = cu.FuncGetParamInfo(function, kernel->param_count, &offset, &size);
        if (result != CUDA_SUCCESS)
            break;
        if (!signatures_add_bytes(&program->signatures, kernel, (uint32_t)size))
            return host_out_of_memory(host);
    }
    if (result != CUDA_ERROR_INVALID_VALUE) /* which follows the last */
        return driver_fail(host, result, "read a kernel's parameters");
    return mangled_describe(&program->signatures, kernel) ? YOKE_OK : host_out_of_memory(host);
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
        return host_out_of_memory(host);
    if (result == CUDA_SUCCESS && count > 0)
        result = cu.ModuleEnumerateFunctions(functions, count, program->module);
    yoke_status status = driver_check(host, result, "list a module's kernels");
    for (unsigned i = 0; i < count && status == YOKE_OK; i++)
        status = reflect_kernel(host, program, functions[i]);
    free(functions);
    return status;
}

/* The driver tells what __cluster_dims__ asks for, whatever the format. */
static void describe_clusters(yoke_plugin_kernel *kernel, yoke_plugin_kernel_info *info) {
    int value = 0;
    for (unsigned axis = 0; axis < 3; axis++)
        if (cu.FuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + axis,
                                kernel->function) == CUDA_SUCCESS)
            info->required_cluster[axis] = (uint64_t)value;
    kernel->needs_cluster = cu.FuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET,
                                                kernel->function) == CUDA_SUCCESS &&
                            value;
    info->flags |= YOKE_KERNEL_TAKES_CLUSTER;
}

static void describe_native(yoke_plugin_kernel_info *info) {
    info->flags |= YOKE_KERNEL_WHOLE_GROUPS | YOKE_KERNEL_TAKES_SHARED_BYTES;
    if (info->param_count > YOKE_MAX_PARAMS) {
        info->problem = "it has more than 256 parameters: gather some in a struct";
        info->param_count = 0;
    }
}

static yoke_status bind_kernels(const yoke_plugin_device *device, yoke_plugin_program *program,
                                bool is_opencl) {
    const yoke_host *host = device->host;
    signature_list *list = &program->signatures;
    if (!is_opencl && !signatures_name(list))
        return host_out_of_memory(host);
    program->infos = signatures_describe(list);
    program->kernels = arena_array(&list->pool, list->count, sizeof *program->kernels);
    yoke_status status = program->infos && program->kernels ? YOKE_OK : host_out_of_memory(host);
    for (size_t k = 0; k < list->count && status == YOKE_OK; k++) {
        program->kernels[k].is_opencl = is_opencl;
        if (!is_opencl)
            describe_native(&program->infos[k]);
        status = bind_kernel(host, program, k, list->items[k].entry);
        if (device->has_cooperative)
            program->infos[k].flags |= YOKE_KERNEL_TAKES_COOPERATIVE;
        if (device->has_clusters && !is_opencl && program->kernels[k].function)
            describe_clusters(&program->kernels[k], &program->infos[k]);
    }
    return status;
}

static yoke_status load(yoke_plugin_device *device, const yoke_plugin_build *build,
                        const void *blob, size_t size, yoke_plugin_program *program) {
    const yoke_host *host = device->host;
    yoke_status status = signatures_read(host, &program->signatures, &blob, &size);
    if (status == YOKE_OK && size == 0)
        status = host->fail(YOKE_ERROR_BUILD, 0, "the compiled program is damaged");
    if (status == YOKE_OK)
        status = jit_load(device, build, blob, &program->module);
    if (status == YOKE_OK && program->signatures.note == NOTE_HAS_UNLISTED_KERNELS)
        status = reflect_module(host, build, program);
    if (status == YOKE_OK)
        status = bind_kernels(device, program, is_language(build->sources[0], "opencl"));
    return status;
}

/* PTX and cubins name the function that printf calls. A fat binary may be compressed. */
static bool may_print(const void *code, size_t size) {
    static const char fat_binary[] = "\x50\xED\x55\xBA", function[] = "vprintf";
    return memmem(code, size, function, strlen(function)) ||
           memmem(code, size, fat_binary, strlen(fat_binary));
}

yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count) {
    yoke_plugin_program *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return host_out_of_memory(device->host);
    CUcontext previous = device_enter(device);
    yoke_status status = load(device, build, blob, blob_size, loaded);
    device_leave(device, previous);
    if (status != YOKE_OK) {
        program_unload(device, loaded);
        return status;
    }
    if (may_print(blob, blob_size))
        device->prints = true;
    *program = loaded;
    *kernels = loaded->infos;
    *count = loaded->signatures.count;
    return YOKE_OK;
}

void program_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    if (program->module) {
        CUcontext previous = device_enter(device);
        (void)cu.ModuleUnload(program->module);
        device_leave(device, previous);
    }
    signatures_free(&program->signatures);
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
