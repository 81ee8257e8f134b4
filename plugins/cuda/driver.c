#include "driver.h"

#include "common/symbols.h"
#include <pthread.h>

driver_functions cu;

static char problem[512];

static void start(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        (void)snprintf(problem, sizeof problem,
                       "NVIDIA's driver is not installed (%s); on a machine with an NVIDIA GPU, "
                       "install nvidia-driver",
                       dlerror());
        return;
    }
    const char *missing = NULL;
#define REQUIRED(name, version, parameters)                                                        \
    missing = find_symbol(library, "cu" #name #version, &cu.name) ? missing : "cu" #name #version;
#define OPTIONAL(name, version, parameters) find_symbol(library, "cu" #name #version, &cu.name);
    DRIVER_FUNCTIONS(REQUIRED)
    DRIVER_BANK_FUNCTIONS(OPTIONAL)
    DRIVER_REFLECTION_FUNCTIONS(OPTIONAL)
    if (missing) {
        (void)snprintf(problem, sizeof problem,
                       "NVIDIA's driver is too old: it lacks %s; install release 525 or later",
                       missing);
        return;
    }
    CUresult result = cu.Init(0);
    if (result != CUDA_SUCCESS)
        (void)snprintf(problem, sizeof problem, "NVIDIA's driver does not start: %s (%s); %s",
                       driver_error_text(result), driver_error_name(result),
                       result == CUDA_ERROR_NO_DEVICE ? "check nvidia-smi and CUDA_VISIBLE_DEVICES"
                                                      : "see what nvidia-smi says");
}

const char *driver_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, start);
    return *problem ? problem : NULL;
}

const char *driver_error_name(CUresult result) {
    const char *name = NULL;
    (void)cu.GetErrorName(result, &name);
    return name ? name : "an unknown code";
}

const char *driver_error_text(CUresult result) {
    const char *text = NULL;
    (void)cu.GetErrorString(result, &text);
    return text ? text : "no reason given";
}

/* After one of these, every call in the context gives the same result. */
static bool is_sticky(CUresult result) {
    /* Newer than the oldest headers that the declarations are compared with. */
    enum { ERROR_CONTAINED = 226, ERROR_TENSOR_MEMORY_LEAK = 721 };
    switch (result) {
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case ERROR_CONTAINED:
    case ERROR_TENSOR_MEMORY_LEAK:
        return true;
    default:
        return false;
    }
}

yoke_status driver_status(CUresult result, yoke_status otherwise) {
    if (is_sticky(result))
        return YOKE_ERROR_DEVICE_LOST;
    return result == CUDA_ERROR_OUT_OF_MEMORY ? YOKE_ERROR_DEVICE_MEMORY : otherwise;
}

yoke_status driver_fail(const yoke_host *host, CUresult result, const char *action) {
    yoke_status status = driver_status(result, YOKE_ERROR_DEVICE);
    /* The call that meets a sticky error is not its cause, so naming it would mislead. */
    if (status == YOKE_ERROR_DEVICE_LOST)
        return yoke_plugin_fail(host, status, result,
                                "cuda: %s (%s); the GPU takes no more work from this process",
                                driver_error_text(result), driver_error_name(result));
    return yoke_plugin_fail(host, status, result, "cuda: cannot %s: %s (%s)", action,
                            driver_error_text(result), driver_error_name(result));
}
