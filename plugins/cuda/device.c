/* Lists and opens devices. */
#include "device.h"

#include "common/staging.h"

#include <stdlib.h>
#include <yoke/cuda.h>

enum { DLPACK_CUDA = 2 };

static uint64_t query(CUdevice device, CUdevice_attribute attribute) {
    int value = 0;
    return cu.DeviceGetAttribute(&value, attribute, device) == CUDA_SUCCESS ? (uint64_t)value : 0;
}

static CUresult describe(yoke_plugin_backend *backend, int index) {
    CUdevice device = 0;
    size_t bytes = 0;
    CUresult result = cu.DeviceGet(&device, index);
    if (result == CUDA_SUCCESS)
        result = cu.DeviceGetName(backend->names[index], sizeof(device_name) - 1, device);
    if (result == CUDA_SUCCESS)
        result = cu.DeviceTotalMem(&bytes, device);
    if (result != CUDA_SUCCESS)
        return result;

    yoke_device_info *info = &backend->infos[index];
    *info = (yoke_device_info){
        .struct_size = sizeof *info,
        .name = backend->names[index],
        .vendor = "NVIDIA",
        .driver = backend->driver,
        .languages = backend->languages,
        .kind = YOKE_DEVICE_GPU,
        .flags = YOKE_DEVICE_QUEUED_TRANSFERS | YOKE_DEVICE_GRAPH_FILLS | YOKE_DEVICE_FP64,
        .compute_units = (uint32_t)query(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .memory_bytes = bytes,
        .max_allocation_bytes = bytes,
        .local_bytes = query(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .max_group_items = query(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .dlpack_type = DLPACK_CUDA,
        .dlpack_id = index,
    };
    for (unsigned axis = 0; axis < 3; axis++)
        info->max_group[axis] = query(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
    return CUDA_SUCCESS;
}

static int compute_capability(CUdevice device) {
    return (int)(10 * query(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                 query(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

static int oldest_capability(int count) {
    int oldest = INT_MAX;
    for (int i = 0, device = 0; i < count && cu.DeviceGet(&device, i) == CUDA_SUCCESS; i++)
        if (compute_capability(device) < oldest)
            oldest = compute_capability(device);
    return oldest;
}

static void find_compilers(yoke_plugin_backend *backend, int count) {
    const yoke_host *host = backend->host;
    opencl_ptx_settings opencl = {.clang = host->setting(host, "clang"),
                                  .libclc = host->setting(host, "libclc"),
                                  .libdevice = host->setting(host, "libdevice"),
                                  .toolkit = host->setting(host, "toolkit"),
                                  .compile_seconds =
                                      (int)host->setting_number(host, "compile_seconds")};
    opencl_ptx_find_tools(&backend->opencl, &opencl);
    nvrtc_settings cuda = {.library = host->setting(host, "nvrtc"),
                           .toolkit = opencl.toolkit,
                           .driver_major = backend->version / 1000,
                           .oldest_sm = oldest_capability(count)};
    nvrtc_open(&backend->nvrtc, &cuda);
    phrase_add(&backend->native_id, "yoke " PACKAGE_VERSION ", " SIGNATURE_FORMAT ", %s",
               backend->nvrtc.id.text);

    const char **language = backend->languages;
    if (backend->opencl.usable)
        *language++ = "opencl";
    if (backend->nvrtc.usable)
        *language++ = "cuda";
    *language++ = "ptx";
    *language = "cubin";

    phrase advice = backend->opencl.advice;
    const phrase *more = &backend->nvrtc.advice;
    phrase_add(&advice, "%s%s", advice.length && more->length ? "; " : "", more->text);
    if (advice.length)
        host->advise(host, advice.text);
}

static yoke_status list_devices(yoke_plugin_backend *backend, int count) {
    backend->infos = calloc((size_t)count, sizeof *backend->infos);
    backend->names = calloc((size_t)count, sizeof *backend->names);
    if (!backend->infos || !backend->names)
        return host_out_of_memory(backend->host);
    CUresult result = cu.DriverGetVersion(&backend->version);
    (void)snprintf(backend->driver, sizeof backend->driver, "CUDA %d.%d", backend->version / 1000,
                   backend->version % 1000 / 10);
    for (int i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = describe(backend, i);
    return driver_check(backend->host, result, "list the devices");
}

yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **backend,
                         const yoke_device_info **infos, size_t *count) {
    const char *problem = driver_start();
    if (problem)
        return host->fail(YOKE_ERROR_NO_DEVICE, 0, problem);
    int devices = 0;
    CUresult result = cu.DeviceGetCount(&devices);
    if (result != CUDA_SUCCESS || devices < 1)
        return host->fail(YOKE_ERROR_NO_DEVICE, result,
                          "NVIDIA's driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");

    yoke_plugin_backend *opened = calloc(1, sizeof *opened);
    if (!opened)
        return host_out_of_memory(host);
    opened->host = host;
    yoke_status status = list_devices(opened, devices);
    if (status != YOKE_OK) {
        backend_close(opened);
        return status;
    }
    find_compilers(opened, devices);
    *backend = opened;
    *infos = opened->infos;
    *count = (size_t)devices;
    return YOKE_OK;
}

void backend_close(yoke_plugin_backend *backend) {
    free(backend->names);
    free(backend->infos);
    free(backend);
}

yoke_status device_open(yoke_plugin_backend *backend, size_t index, yoke_plugin_device **device) {
    yoke_plugin_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return host_out_of_memory(backend->host);
    *opened = (yoke_plugin_device){.host = backend->host,
                                   .backend = backend,
                                   .info = &backend->infos[index],
                                   .fence_lock = PTHREAD_MUTEX_INITIALIZER};
    CUresult result = cu.DeviceGet(&opened->handle, (int)index);
    if (result == CUDA_SUCCESS)
        result = cu.DevicePrimaryCtxRetain(&opened->context, opened->handle);
    if (result != CUDA_SUCCESS) {
        free(opened);
        return driver_fail(backend->host, result, "open the device");
    }
    opened->sm = compute_capability(opened->handle);
    opened->has_cooperative = query(opened->handle, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
    opened->has_clusters = query(opened->handle, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
    for (unsigned axis = 0; axis < 3; axis++)
        opened->max_grid[axis] = query(opened->handle, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
    opened->staging = transfer_create_staging(opened);
    if (!opened->staging) {
        device_close(opened);
        return host_out_of_memory(backend->host);
    }
    copy_kernel_load(opened);
    *device = opened;
    return YOKE_OK;
}

void device_close(yoke_plugin_device *device) {
    CUcontext previous = device_enter(device);
    if (device->staging)
        staging_destroy(device->staging);
    matmul_close(device);
    fences_free(device);
    if (device->copy_module)
        (void)cu.ModuleUnload(device->copy_module);
    device_leave(device, previous);
    (void)cu.DevicePrimaryCtxRelease(device->handle);
    (void)pthread_mutex_destroy(&device->fence_lock);
    free(device);
}

yoke_status device_sync(yoke_plugin_device *device) {
    CUcontext previous = device_enter(device);
    return device_done(device, previous, cu.CtxSynchronize(), "wait for the device");
}

static int native_handle(void *device) {
    return ((yoke_plugin_device *)device)->handle;
}

static void *native_context(void *device) {
    return ((yoke_plugin_device *)device)->context;
}

const void *device_extension(yoke_plugin_device *device, const char *name) {
    static const yoke_cuda_extension table = {sizeof table, native_handle, native_context};
    (void)device;
    if (strcmp(name, YOKE_MATMUL_EXTENSION) == 0)
        return &matmul_extension;
    return strcmp(name, YOKE_CUDA_EXTENSION) == 0 ? &table : NULL;
}
