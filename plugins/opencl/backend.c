/* Lists the platforms and their devices. */
#include "program.h"

enum { MAX_PLATFORMS = 32, NVIDIA_VENDOR_ID = 0x10DE };

static const char *const source_only[] = {"opencl", NULL};
static const char *const source_and_il[] = {"opencl", "spirv", NULL};

/* These give "" or 0 for a query that the driver does not answer. */
static void device_text(cl_device_id id, cl_device_info what, char *to, size_t size) {
    if (clGetDeviceInfo(id, what, size, to, NULL) != CL_SUCCESS)
        to[0] = '\0';
}

#define DEVICE_NUMBER(function, type)                                                              \
    static type function(cl_device_id id, cl_device_info what) {                                   \
        type value = 0;                                                                            \
        return clGetDeviceInfo(id, what, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;    \
    }
DEVICE_NUMBER(device_uint, cl_uint)
DEVICE_NUMBER(device_ulong, cl_ulong)
DEVICE_NUMBER(device_size, size_t)

static bool is_usable(cl_device_id id) {
    char version[256];
    device_text(id, CL_DEVICE_VERSION, version, sizeof version);
    return strverscmp(version, "OpenCL 1.2") >= 0 && device_uint(id, CL_DEVICE_AVAILABLE) &&
           device_uint(id, CL_DEVICE_COMPILER_AVAILABLE) &&
           device_ulong(id, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CUSTOM;
}

static void find_il(const yoke_host *host, device_entry *entry) {
    char versions[1024];
    device_text(entry->id, CL_DEVICE_IL_VERSION_KHR, versions, sizeof versions);
    if (!strstr(versions, "SPIR-V"))
        return;
#ifdef HAVE_SPIRV_TOOLS
    (void)host;
    void *function =
        clGetExtensionFunctionAddressForPlatform(entry->platform, "clCreateProgramWithILKHR");
    memcpy(&entry->create_with_il, &function, sizeof function);
#else
    host->advise(host, "the driver takes Kernel SPIR-V, but this plugin cannot validate it: "
                       "install spirv-tools and spirv-headers, and build yoke again");
#endif
}

static yoke_device_kind kind_of(cl_device_id id) {
    cl_device_type type = device_ulong(id, CL_DEVICE_TYPE);
    if (type & CL_DEVICE_TYPE_CPU)
        return YOKE_DEVICE_CPU;
    return type & CL_DEVICE_TYPE_GPU ? YOKE_DEVICE_GPU : YOKE_DEVICE_OTHER;
}

static void describe(const yoke_host *host, device_entry *entry, yoke_device_info *info) {
    cl_device_id id = entry->id;
    device_text(id, CL_DEVICE_NAME, entry->name, sizeof entry->name);
    device_text(id, CL_DEVICE_VENDOR, entry->vendor, sizeof entry->vendor);
    device_text(id, CL_DRIVER_VERSION, entry->driver, sizeof entry->driver);
    entry->is_nvidia = !entry->is_pocl && device_uint(id, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR_ID;
    entry->max_constant_bytes = device_ulong(id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    find_il(host, entry);
    char version[sizeof entry->compiler - sizeof SIGNATURE_FORMAT] = "";
    clGetPlatformInfo(entry->platform, CL_PLATFORM_VERSION, sizeof version, version, NULL);
    (void)snprintf(entry->compiler, sizeof entry->compiler, SIGNATURE_FORMAT " %s", version);

    size_t sides[16] = {1, 1, 1};
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    *info = (yoke_device_info){
        .struct_size = sizeof *info,
        .name = entry->name,
        .vendor = entry->vendor,
        .driver = entry->driver,
        .languages = entry->create_with_il ? source_and_il : source_only,
        .kind = kind_of(id),
        .flags = YOKE_DEVICE_NATIVE_HANDLES | YOKE_DEVICE_QUEUED_TRANSFERS,
        .compute_units = device_uint(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory_bytes = device_ulong(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_allocation_bytes = device_ulong(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_bytes = device_ulong(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .max_group_items = device_size(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .max_group = {sides[0], sides[1], sides[2]},
        .offset_alignment = device_uint(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
    };
    if (device_ulong(id, CL_DEVICE_DOUBLE_FP_CONFIG))
        info->flags |= YOKE_DEVICE_FP64;
    if (info->kind == YOKE_DEVICE_CPU && host->setting_number(host, "zero_copy") &&
        device_works_in_place(entry))
        info->flags |= YOKE_DEVICE_SHARES_HOST_MEMORY;
}

static void add_devices(yoke_plugin_backend *backend, cl_platform_id platform, const char *name) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && backend->count < MAX_DEVICES; i++) {
        if (!is_usable(ids[i]))
            continue;
        device_entry *entry = &backend->entries[backend->count];
        entry->platform = platform;
        entry->id = ids[i];
        entry->is_pocl = strcmp(name, "Portable Computing Language") == 0;
        describe(backend->host, entry, &backend->infos[backend->count++]);
    }
}

static bool is_wanted(const char *wanted, cl_uint index, const char *name) {
    if (!*wanted || strcasecmp(wanted, "all") == 0)
        return true;
    if (!wanted[strspn(wanted, "0123456789")])
        return strtoull(wanted, NULL, 10) == index;
    /* PoCL goes by a name that its platform does not have. */
    if (strcasecmp(wanted, "pocl") == 0)
        wanted = "Portable Computing Language";
    return strcasestr(name, wanted) != NULL;
}

static yoke_status list_devices(yoke_plugin_backend *backend) {
    const yoke_host *host = backend->host;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    count = code != CL_SUCCESS ? 0 : count < MAX_PLATFORMS ? count : MAX_PLATFORMS;
    phrase problem = {0};
    count = environment_add_platforms(platforms, count, MAX_PLATFORMS, &problem);
    if (count == 0 && problem.length)
        return host->fail(YOKE_ERROR_NO_DEVICE, code, problem.text);
    if (count == 0)
        return host->fail(YOKE_ERROR_NO_DEVICE, code,
                          "no OpenCL driver is installed: install your GPU's, or pocl-opencl-icd "
                          "to run on the CPU");

    const char *wanted = host->setting(host, "platform");
    bool matched = false;
    text seen = {0};
    for (cl_uint i = 0; i < count; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        text_add(&seen, "%s%u (%s)", i ? ", " : "", i, name);
        if (is_wanted(wanted, i, name)) {
            matched = true;
            add_devices(backend, platforms[i], name);
        }
    }

    yoke_status status = YOKE_OK;
    if (seen.failed)
        status = host_out_of_memory(host);
    else if (!matched)
        status = yoke_plugin_fail(host, YOKE_ERROR_NO_DEVICE, 0,
                                  "[opencl] platform is '%s', but the platforms are %s", wanted,
                                  seen.data);
    else if (backend->count == 0)
        status = yoke_plugin_fail(host, YOKE_ERROR_NO_DEVICE, 0,
                                  "no device has OpenCL 1.2 and a compiler, with [opencl] platform "
                                  "= %s among %s: install pocl-opencl-icd to run on the CPU",
                                  wanted, seen.data);
    free(seen.data);
    return status;
}

yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **backend,
                         const yoke_device_info **infos, size_t *count) {
    /* Loaders and drivers are not all safe to start from two threads at once. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;

    yoke_plugin_backend *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(host);
    made->host = host;

    pthread_mutex_lock(&starting);
    signals_enter();
    yoke_status status = list_devices(made);
    signals_leave();
    pthread_mutex_unlock(&starting);
    if (status != YOKE_OK) {
        backend_close(made);
        return status;
    }
    *backend = made;
    *infos = made->infos;
    *count = made->count;
    return YOKE_OK;
}

void backend_close(yoke_plugin_backend *backend) {
    free(backend);
}
