/* The driver's attributes, limits and preferences, by name. */
#include "attribute_names.h"
#include "device.h"

#include <yoke/cuda.h>

typedef enum source { DEVICE, LIMIT, FUNCTION, HANDLE, CACHE, BANK } source;

typedef struct attribute {
    const char *name;
    source source;
    unsigned code;
    int64_t min, max; /* of what can be set; equal if it is read-only */
} attribute;

static const attribute device_controls[] = {
    {YOKE_CUDA_CACHE_PREFERENCE, CACHE, 0, YOKE_CUDA_PREFER_NONE, YOKE_CUDA_PREFER_EQUAL},
    {YOKE_CUDA_SHARED_BANK_BYTES, BANK, 0, 0, 8},
    {YOKE_CUDA_STACK_BYTES, LIMIT, CU_LIMIT_STACK_SIZE, 0, INT64_MAX},
    {YOKE_CUDA_PRINTF_BYTES, LIMIT, CU_LIMIT_PRINTF_FIFO_SIZE, 0, INT64_MAX},
    {YOKE_CUDA_HEAP_BYTES, LIMIT, CU_LIMIT_MALLOC_HEAP_SIZE, 0, INT64_MAX},
    {YOKE_CUDA_PENDING_LAUNCHES, LIMIT, CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 0, INT64_MAX},
    {YOKE_CUDA_L2_FETCH_BYTES, LIMIT, CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 0, 128},
    {YOKE_CUDA_PERSISTING_L2_BYTES, LIMIT, CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0, INT64_MAX},
};

static const attribute kernel_attributes[] = {
    {"max_group_items", FUNCTION, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0, 0},
    {"local_bytes", FUNCTION, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 0, 0},
    {YOKE_CUDA_CONSTANT_BYTES, FUNCTION, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 0, 0},
    {YOKE_CUDA_PRIVATE_BYTES, FUNCTION, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 0, 0},
    {YOKE_CUDA_REGISTERS, FUNCTION, CU_FUNC_ATTRIBUTE_NUM_REGS, 0, 0},
    {YOKE_CUDA_PTX_VERSION, FUNCTION, CU_FUNC_ATTRIBUTE_PTX_VERSION, 0, 0},
    {YOKE_CUDA_BINARY_VERSION, FUNCTION, CU_FUNC_ATTRIBUTE_BINARY_VERSION, 0, 0},
    {YOKE_CUDA_CACHE_MODE_CA, FUNCTION, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA, 0, 0},
    {YOKE_CUDA_FUNCTION, HANDLE, 0, 0, 0},
    {YOKE_CUDA_MAX_DYNAMIC_SHARED_BYTES, FUNCTION, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
     0, INT_MAX},
    {YOKE_CUDA_SHARED_CARVEOUT, FUNCTION, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1,
     100},
    {YOKE_CUDA_NON_PORTABLE_CLUSTERS, FUNCTION, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
     0, 1},
    {YOKE_CUDA_CACHE_PREFERENCE, CACHE, 0, YOKE_CUDA_PREFER_NONE, YOKE_CUDA_PREFER_EQUAL},
    {YOKE_CUDA_SHARED_BANK_BYTES, BANK, 0, 0, 8},
};

/* The driver's bank configurations count in fours. */
enum { BANK_STEP = 4 };

/* Every attribute that some driver has; false after the last. */
static bool attribute_at(const yoke_plugin_kernel *kernel, size_t index, attribute *found) {
    const attribute *table = kernel ? kernel_attributes : device_controls;
    size_t count = kernel ? COUNT_OF(kernel_attributes) : COUNT_OF(device_controls);
    size_t code = index - count + 1;
    if (index < count)
        *found = table[index];
    else if (!kernel && code < DEVICE_ATTRIBUTE_COUNT)
        *found = (attribute){device_attribute_names[code], DEVICE, (unsigned)code, 0, 0};
    else
        return false;
    return true;
}

static CUresult read_of_kernel(yoke_plugin_kernel *kernel, const attribute *a, int64_t *value) {
    int number = 0;
    CUresult result = CUDA_SUCCESS;
    if (a->source == FUNCTION)
        result = cu.FuncGetAttribute(&number, a->code, kernel->function);
    *value = a->source == HANDLE  ? (int64_t)(intptr_t)kernel->function
             : a->source == CACHE ? (int64_t)atomic_load(&kernel->cache_preference)
             : a->source == BANK  ? (int64_t)atomic_load(&kernel->bank_configuration) * BANK_STEP
                                  : number;
    return result;
}

static CUresult read_of_device(CUdevice device, const attribute *a, int64_t *value) {
    int number = 0;
    size_t size = 0;
    unsigned choice = 0;
    CUresult result = CUDA_ERROR_NOT_SUPPORTED;
    if (a->source == DEVICE) {
        result = cu.DeviceGetAttribute(&number, a->code, device);
        *value = number;
    } else if (a->source == LIMIT) {
        result = cu.CtxGetLimit(&size, a->code);
        *value = (int64_t)size;
    } else if (a->source == CACHE) {
        result = cu.CtxGetCacheConfig(&choice);
        *value = choice;
    } else if (cu.CtxGetSharedMemConfig) {
        result = cu.CtxGetSharedMemConfig(&choice);
        *value = (int64_t)choice * BANK_STEP;
    }
    return result;
}

static CUresult read_value(const yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                           const attribute *a, int64_t *value) {
    CUcontext previous = device_enter(device);
    CUresult result =
        kernel ? read_of_kernel(kernel, a, value) : read_of_device(device->handle, a, value);
    device_leave(device, previous);
    return result;
}

static bool is_refusal(CUresult result) {
    return result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_UNSUPPORTED_LIMIT ||
           result == CUDA_ERROR_NOT_SUPPORTED;
}

/* Lists only those that this driver and device have. */
const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel, size_t index) {
    attribute found;
    int64_t value = 0;
    for (size_t i = 0; attribute_at(kernel, i, &found); i++)
        if (!is_refusal(read_value(device, kernel, &found, &value)) && index-- == 0)
            return found.name;
    return NULL;
}

static yoke_status fail_unknown(const yoke_plugin_device *device, const yoke_plugin_kernel *kernel,
                                const char *name) {
    return yoke_plugin_fail(device->host, YOKE_ERROR_NOT_FOUND, 0, "%s has no attribute '%s'",
                            kernel ? kernel->info->name : device->info->name, name);
}

static bool find(const yoke_plugin_kernel *kernel, const char *name, attribute *found) {
    for (size_t i = 0; attribute_at(kernel, i, found); i++)
        if (strcmp(found->name, name) == 0)
            return true;
    return false;
}

yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t *value) {
    attribute found;
    if (!find(kernel, name, &found))
        return fail_unknown(device, kernel, name);
    CUresult result = read_value(device, kernel, &found, value);
    return is_refusal(result) ? fail_unknown(device, kernel, name)
                              : driver_check(device->host, result, "read an attribute");
}

static CUresult write_to_kernel(yoke_plugin_kernel *kernel, const attribute *a, int64_t value) {
    CUresult result = CUDA_ERROR_NOT_SUPPORTED;
    atomic_uint *copy = NULL;
    if (a->source == FUNCTION) {
        result = cu.FuncSetAttribute(kernel->function, a->code, (int)value);
        if (a->code == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
            copy = &kernel->dynamic_shared_limit;
    } else if (a->source == CACHE) {
        result = cu.FuncSetCacheConfig(kernel->function, (CUfunc_cache)value);
        copy = &kernel->cache_preference;
    } else if (cu.FuncSetSharedMemConfig) {
        value /= BANK_STEP;
        result = cu.FuncSetSharedMemConfig(kernel->function, (CUsharedconfig)value);
        copy = &kernel->bank_configuration;
    }
    if (copy && result == CUDA_SUCCESS)
        atomic_store(copy, (unsigned)value);
    return result;
}

static CUresult write_to_device(const attribute *a, int64_t value) {
    if (a->source == LIMIT)
        return cu.CtxSetLimit(a->code, (size_t)value);
    if (a->source == CACHE)
        return cu.CtxSetCacheConfig((CUfunc_cache)value);
    return cu.CtxSetSharedMemConfig ? cu.CtxSetSharedMemConfig((CUsharedconfig)(value / BANK_STEP))
                                    : CUDA_ERROR_NOT_SUPPORTED;
}

static yoke_status check_value(const yoke_host *host, const attribute *a, long long value) {
    if (a->min == a->max)
        return yoke_plugin_fail(host, YOKE_ERROR_ARGUMENT, 0, "attribute '%s' is read-only",
                                a->name);
    if (a->source == BANK && value != 0 && value != 4 && value != 8)
        return yoke_plugin_fail(host, YOKE_ERROR_ARGUMENT, 0,
                                "attribute '%s' takes 0, 4 or 8, got %lld", a->name, value);
    if (value < a->min || value > a->max)
        return yoke_plugin_fail(host, YOKE_ERROR_ARGUMENT, 0,
                                "attribute '%s' takes %lld to %lld, got %lld", a->name,
                                (long long)a->min, (long long)a->max, value);
    return YOKE_OK;
}

yoke_status attribute_set(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t value) {
    attribute found;
    if (!find(kernel, name, &found))
        return fail_unknown(device, kernel, name);
    if (kernel && strcmp(name, YOKE_CUDA_MAX_DYNAMIC_SHARED_BYTES) == 0)
        found.max = (int64_t)(device->info->local_bytes - kernel->info->local_bytes);
    yoke_status status = check_value(device->host, &found, value);
    if (status != YOKE_OK)
        return status;
    CUcontext previous = device_enter(device);
    CUresult result =
        kernel ? write_to_kernel(kernel, &found, value) : write_to_device(&found, value);
    device_leave(device, previous);
    if (is_refusal(result))
        return yoke_plugin_fail(device->host,
                                result == CUDA_ERROR_INVALID_VALUE ? YOKE_ERROR_ARGUMENT
                                                                   : YOKE_ERROR_UNSUPPORTED,
                                result, "the driver refuses %lld for attribute '%s': %s",
                                (long long)value, name, driver_error_text(result));
    return driver_check(device->host, result, "set an attribute");
}

yoke_status kernel_occupancy(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t group_items, uint64_t shared_bytes, uint32_t *groups) {
    *groups = 0;
    if (group_items > kernel->info->max_group_items ||
        shared_bytes > device->info->local_bytes - kernel->info->local_bytes)
        return YOKE_OK;
    int count = 0;
    CUcontext previous = device_enter(device);
    CUresult result = kernel_allow_shared(device, kernel, shared_bytes);
    if (result == CUDA_SUCCESS)
        result = cu.OccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel->function,
                                                              (int)group_items, shared_bytes);
    *groups = (uint32_t)count;
    return device_done(device, previous, result, "work out the occupancy");
}
